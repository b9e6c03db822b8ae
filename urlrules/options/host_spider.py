"""The options of a spider that is not ours, and which may use the same names for its own ends."""

import dis
import inspect
import logging
from collections.abc import Mapping
from os import PathLike
from typing import Any, NamedTuple

from urlrules.options.definition import OPTIONS, Options
from urlrules.options.sources import from_command_line, from_settings, load, nearest

logger = logging.getLogger("urlrules")

_RULES = [name for name, option in OPTIONS.items() if option.role == "rules"]
_NAMES = _RULES + [name for name, option in OPTIONS.items() if option.role == "explain"]


class HostSpiderOptions(NamedTuple):
    """What the user has asked of a project's own spider."""

    options: Options
    #: False when the user asks only to be told about the crawl.
    has_rules: bool


def host_spider_options(settings: Mapping[Any, Any], spider: Any) -> HostSpiderOptions | None:
    """The options that any spider takes, or None if none is given."""
    typed, own = from_command_line(), _own_attributes(type(spider))
    for name in typed.keys() - OPTIONS.keys() - own:
        if near := nearest(name, _NAMES, 0.85):
            logger.warning(f"-a {name}= is not a urlrules option. Did you mean {near!r}?")
    # A program's keyword arguments arrive as attributes. allowed_domains is Scrapy's to enforce.
    arguments = {
        name: [value]
        for name, value in vars(spider).items()
        if name in _NAMES and name not in own | {"allowed_domains"} and _fits(name, value)
    }
    arguments |= {
        name: values
        for name, values in typed.items()
        if name in _RULES or (name in _NAMES and name not in own)
    }
    if "allowed_domains" in typed and isinstance(getattr(spider, "allowed_domains", None), str):
        # Scrapy would take each letter of the argument for a domain.
        spider.allowed_domains = []
    configured = {name: it for name, it in from_settings(settings).items() if name in _NAMES}
    options = load(configured, arguments)
    given = {name for source in (configured, arguments) for name in source if any(source[name])}
    return HostSpiderOptions(options, not given.isdisjoint(_RULES)) if given else None


def _own_attributes(spider_class: type) -> set[str]:
    """The attributes that the class assigns by name while it makes a spider."""
    makers = (
        inspect.unwrap(vars(base)[name])
        for base in spider_class.__mro__
        for name in ("__init__", "from_crawler")
        if name in vars(base)
    )
    return {
        step.argval
        for maker in filter(inspect.isfunction, makers)
        for step in dis.get_instructions(maker)
        if step.opname == "STORE_ATTR"
    }


def _fits(name: str, value: object) -> bool:
    if OPTIONS[name].is_list and isinstance(value, list | tuple | set | frozenset):
        return True
    return isinstance(value, str | PathLike) or name == "ignore_case"
