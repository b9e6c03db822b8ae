"""From settings, arguments and the files that they name to one set of options."""

import argparse
import sys
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from urlrules.errors import InputError
from urlrules.options.definition import OPTIONS, RULE_LISTS, Options
from urlrules.rules import Rules, read_rules_file
from urlrules.urls.parts import without_user_info

SETTING_PREFIX = "URLRULES_"
#: Each option's values from one source, one for every time that it was given.
Source = Mapping[str, list[Any]]

_ADD_UP = ("exclude", "index_exclude")
#: The options whose values are secret, and what joins a name to its value in each.
_SECRET = {"header": ": ", "login_data": "="}
_FILES = {"rules_file": None, "include_file": "include", "exclude_file": "exclude"}


def load(*sources: Source) -> Options:
    """Read the sources, of which a later one wins, except that excludes add up."""
    merged: dict[str, Any] = {}
    for source in sources:
        given = _read(source)
        if "url" in given or "url_file" in given:
            merged.pop("url", None)
            merged.pop("url_file", None)
        for name, value in given.items():
            merged[name] = merged.get(name, ()) + value if name in _ADD_UP else value
    return Options(**merged)


def rule_lists(options: Options, names: Iterable[str] = RULE_LISTS) -> dict[str, Any]:
    """The rules as they may be shown and stored: user info means nothing in one, and is secret."""
    return {name: [without_user_info(rule) for rule in getattr(options, name)] for name in names}


def make_rules(options: Options) -> Rules:
    return Rules(
        **rule_lists(options),
        allowed_domains=options.allowed_domains,
        schemes=options.schemes,
        skip_extensions=options.skip_extensions or (),
        ignore_case=options.ignore_case,
    )


def from_settings(settings: Mapping[Any, Any]) -> Source:
    found = {
        name.removeprefix(SETTING_PREFIX).lower(): [settings[name]]
        for name in settings
        if isinstance(name, str) and name.startswith(SETTING_PREFIX)
    }
    for name in found:
        if name not in OPTIONS:
            near = nearest(name)
            raise InputError(
                f"unknown setting {SETTING_PREFIX}{name.upper()}."
                + (f" Did you mean {SETTING_PREFIX}{near.upper()}?" if near else "")
            )
    return found


def from_command_line() -> Source:
    """Every ``-a name=value`` of this process. Scrapy itself keeps only the last of a name."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-a", action="append", default=[], nargs="?")
    found: dict[str, list[Any]] = {}
    for argument in parser.parse_known_args(sys.argv[1:])[0].a:
        if argument and "=" in argument:
            name, _, value = argument.partition("=")
            found.setdefault(name, []).append(value)
    return found


def from_arguments(arguments: Mapping[str, Any]) -> Source:
    """The ``site`` spider's arguments. Those of Scrapyd open with an underscore."""
    typed = from_command_line()
    found = {}
    for name, value in arguments.items():
        if name in OPTIONS:
            found[name] = typed[name] if typed.get(name, [])[-1:] == [value] else [value]
        elif not name.startswith("_"):
            near = nearest(name)
            advice = f"Did you mean {near!r}?" if near else "'urlrules crawl --help' lists them."
            raise InputError(f"unknown option {name!r}. {advice}")
    return found


def nearest(name: str, names: Iterable[str] = OPTIONS, cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(name.lower(), list(names), 1, cutoff)), None)


def _read(source: Source) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, values in source.items():
        for value in values:
            if value is None or (value == "" and not OPTIONS[name].is_list):
                continue
            result = _value(name, value)
            given[name] = (*given.get(name, ()), *result) if OPTIONS[name].is_list else result
    for option, section in _FILES.items():
        for path in given.get(option, ()):
            for name, lines in _sections(option, path, section).items():
                if OPTIONS[name].is_list:
                    given[name] = (*given.get(name, ()), *lines)
                elif lines:
                    given.setdefault(name, _value(name, lines[-1]))
    return given


def _sections(option: str, path: str, only: str | None) -> dict[str, list[str]]:
    """A file that was to narrow the crawl and does not is more likely a mistake than a wish."""
    sections = read_rules_file(path, only)
    if only != "exclude" and not any(sections[name] for name in sections.keys() - {"ignore_case"}):
        raise InputError(
            f"{option}: {path} holds no rule, so nothing would be left out. "
            f"Add a rule, or leave out {option}."
        )
    # An empty section replaces nothing, except that it is the way to skip no extension.
    return {name: lines for name, lines in sections.items() if lines or name == "skip_extensions"}


def _value(name: str, value: Any) -> Any:
    if name in _SECRET and isinstance(value, Mapping):
        value = [f"{key}{_SECRET[name]}{each}" for key, each in value.items()]
    try:
        return OPTIONS[name].read(value)
    except InputError:
        raise
    except ValueError as expected:
        wanted = str(expected)
    except (TypeError, AttributeError):
        wanted = "text"
    if name in (*_SECRET, "cookie_file"):
        raise InputError(f"{name}: expected {wanted}.")
    raise InputError(f"{name}: expected {wanted}, not {without_user_info(repr(value))}.")
