"""Options written as the user would type them, ready to paste into the interface in use."""

import json
import re
from collections.abc import Sequence
from typing import Literal

from urlrules.options.definition import OPTIONS

#: The ``urlrules`` command, ``scrapy crawl -a``, or the keywords of a Python call.
Interface = Literal["command", "scrapy", "python"]
Value = str | float | Sequence[str]

_MENTION = re.compile(r"'([a-z_]+)'|(?<= )([a-z]+_[a-z_]+)(?= )")


def spell(interface: Interface, option: str, value: Value | None = None) -> str:
    """Return ``--exclude '/a/'``, ``-a exclude='/a/'`` or ``exclude=["/a/"]``.

    For a list option, a string is one entry, whatever commas it holds. Without a value, return
    the option's name alone.
    """
    names = {"command": f"--{option.replace('_', '-')}", "scrapy": f"-a {option}", "python": option}
    name = names[interface]
    is_argument = (interface, option) == ("command", "url")
    if value is None:
        return "URL" if is_argument else name
    if isinstance(value, str) and OPTIONS[option].is_list:
        value = [value]
    if interface == "python":
        return f"{name}={_literal(value)}"
    if interface == "command" and isinstance(value, bool) and OPTIONS[option].metavar is None:
        return name if value else ""
    if isinstance(value, int | float):
        words = [str(value).lower()]
    else:
        texts = [value] if isinstance(value, str) else _list_texts(option, list(value))
        words = [shell_quoted(text) for text in texts]
    opening = "" if is_argument else name + (" " if interface == "command" else "=")
    return " ".join(opening + word for word in words)


def spell_setting(interface: Interface, setting: str, value: int) -> str:
    """Return a Scrapy setting that is a number or a switch, such as ``-s ROBOTSTXT_OBEY=False``."""
    if interface == "python":
        return f'settings={{"{setting}": {value}}}'
    return f"-s {setting}={value}"


def respell(interface: Interface, sentence: str) -> str:
    """Spell the options that one of the product's own sentences names, such as ``'max_pages'``."""

    def spelt(mention: re.Match[str]) -> str:
        option = mention[1] or mention[2]
        return spell(interface, option) if option in OPTIONS else mention[0]

    return _MENTION.sub(spelt, sentence)


def shell_quoted(text: str) -> str:
    """Return one word for a POSIX shell. It is always quoted, to stand out in a sentence."""
    return "'" + text.replace("'", r"'\''") + "'"


def _list_texts(option: str, entries: list[str]) -> list[str]:
    """Return the plainest text that the option's own reader turns back into ``entries``."""
    joined = ",".join(entries)
    escaped = ",".join(entry.replace(",", r"\,") for entry in entries)
    for text in (joined, escaped, json.dumps(entries)):
        try:
            if text.isprintable() and OPTIONS[option].read(text) == entries:
                return [text]
        except ValueError:  # It looks like a JSON array, and is not one.
            continue
    return entries  # An option that names files takes one each time that it is given.


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, int | float):
        return repr(value)
    return f"[{', '.join(map(_literal, value))}]"
