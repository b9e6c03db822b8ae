"""From the keywords of a call to the job that a worker process is sent."""

import io
import logging
import pickle
from collections.abc import Iterator, KeysView, Mapping, ValuesView
from types import FunctionType
from typing import Any

from urlrules.api.messages import Kind, frame
from urlrules.errors import InputError
from urlrules.options.definition import OPTIONS, Options
from urlrules.options.sources import from_settings, load, make_rules, nearest
from urlrules.options.typed_urls import parse_typed

#: The options that may be dicts and that their readers take as lines, and what joins each pair.
_JOINED_BY = {"header": ": ", "login_data": "="}


def make_job(keywords: Mapping[str, Any], settings: Mapping[str, Any] | None) -> bytes:
    """Raises InputError for what can be found wrong without Scrapy, the state or the network."""
    if not isinstance(settings, Mapping | None):
        raise InputError("settings: expected a dict of Scrapy settings.")
    # Scrapy's own Settings object knows which of its values are mere defaults. A dict would not.
    if settings is None or not hasattr(settings, "getpriority"):
        settings = dict(settings or {})
    arguments = {name: _argument(name, value) for name, value in keywords.items()}
    _check(load(from_settings(settings), {name: [it] for name, it in arguments.items()}))
    level = logging.getLogger("urlrules").getEffectiveLevel()
    pickled = io.BytesIO()
    try:
        _Pickler(pickled).dump((arguments, settings, level))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"settings: a value cannot be sent to the crawl's own process ({error}). "
            "Define classes and functions at the top level of a module that can be imported."
        ) from None
    return frame(Kind.JOB, pickled.getvalue())


def _check(options: Options) -> None:
    make_rules(options)
    for name in ("url", "sitemap"):
        for url in getattr(options, name):
            parse_typed(url, name)
    if options.selector or options.drop_selector or options.fields:
        from urlrules.parse.parser import ParseConfig  # It takes long to import.

        ParseConfig("text", options.selector, options.drop_selector, fields=options.fields)


def _argument(name: str, value: Any) -> Any:
    if name not in OPTIONS:
        near = nearest(name)
        raise InputError(f"unknown option {name!r}." + (f" Did you mean {near!r}?" if near else ""))
    if isinstance(value, Iterator | KeysView | ValuesView):
        return list(value)
    if not isinstance(value, Mapping):
        return value
    if name not in (*_JOINED_BY, "fields"):
        raise InputError(f"{name}: a dict is for fields, header and login_data only.")
    for key, text in value.items():
        if not isinstance(key, str) or not isinstance(text, str):
            raise InputError(f"{name}: expected text for {key!r}, not {type(text).__name__}.")
    if name in _JOINED_BY:
        return [_JOINED_BY[name].join(pair) for pair in value.items()]
    return dict(value)


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """The worker does not run the caller's script, so it would not find what that defines."""
        if isinstance(obj, type | FunctionType) and obj.__module__ == "__main__":
            raise pickle.PicklingError(f"{obj.__qualname__} is defined in the script or notebook")
        return NotImplemented
