"""``allowed_domains``: hosts with their subdomains."""

import re
from collections.abc import Iterable

from urlrules.rules.lists import entry_error, split_list
from urlrules.urls.normal import normalize
from urlrules.urls.parts import hostname

_BEFORE_HOST = re.compile(r"(?:[^/]*//)?(?:\*?\.)?")
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[.*\]")


class Domains:
    """A set of domains. False when it is empty."""

    def __init__(self, entries: str | Iterable[str] = ()) -> None:
        self._names = frozenset(
            _read(entry, position) for position, entry in enumerate(split_list(entries), 1)
        )

    def __bool__(self) -> bool:
        return bool(self._names)

    def covers(self, hostname: str) -> bool:
        """Whether a normalized host, without its port, is one of the domains or under one."""
        while hostname:
            if hostname in self._names:
                return True
            hostname = hostname.partition(".")[2]
        return False


def _read(entry: str, position: int) -> str:
    host = hostname(normalize("https://" + _BEFORE_HOST.sub("", entry, count=1)) or "")
    if not _HOST.fullmatch(host):
        raise entry_error(
            entry,
            "allowed_domains entry",
            position,
            "it names no host. Type a domain such as 'example.com'; it covers its subdomains.",
        )
    return host
