"""Choosing a store by the ``state`` option."""

from urlrules.storage.sqlite import SqliteStore
from urlrules.storage.store import StateError, Store


def open_store(
    location: str | None, *, create: bool = True, verify: bool = True, max_wait: float = 0
) -> Store:
    """Open a folder, a ``redis://`` URL, or with None a store that ends with the process.

    A Redis that goes away later is waited for, up to ``max_wait`` seconds. Without ``verify``, a
    folder's file is not read through first, so damage shows only where it is met.
    """
    if location and location.startswith(("redis://", "rediss://")):
        try:
            from urlrules.storage.redis import RedisStore
        except ModuleNotFoundError as error:
            raise StateError(
                "a redis:// state needs the 'redis' extra: pip install 'urlrules[redis]'"
            ) from error
        return RedisStore(location, create=create, max_wait=max_wait)
    if location and "://" in location:
        scheme = location.partition("://")[0]
        raise StateError(f"state: give a folder or a redis:// URL, not a {scheme}:// URL.")
    return SqliteStore(location, create=create, verify=verify)
