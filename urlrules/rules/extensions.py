"""File extensions and media types: ``skip_extensions``, ``ext:`` and ``type:``."""

import re
from collections.abc import Iterable

from urlrules.rules.errors import PatternError
from urlrules.rules.form import PATH_END, Clause, escape
from urlrules.rules.lists import entry_error, split_list
from urlrules.urls.normal import readable

_EXTENSION = re.compile(r"\*?\.?([\w+~-]+(?:\.[\w+~-]+)*)")
_MEDIA_TYPE = re.compile(r"[\w*.+-]+/[\w*.+!$&^-]+")


class Extensions:
    """A set of file extensions. False when it is empty."""

    def __init__(self, entries: str | Iterable[str] = ()) -> None:
        self._typed: dict[str, str] = {}
        for position, entry in enumerate(split_list(entries), 1):
            try:
                self._typed.setdefault(read_extension(entry), str(entry))
            except PatternError as error:
                raise entry_error(entry, "skip_extensions entry", position, f"{error}.") from None
        self._last_parts = {name.rpartition(".")[2] for name in self._typed}
        self._most_dots = max((name.count(".") + 1 for name in self._typed), default=0)

    def __bool__(self) -> bool:
        return bool(self._typed)

    @property
    def names(self) -> list[str]:
        return list(self._typed)

    def match(self, url: str) -> str | None:
        """The entry, as typed, in which a normalized URL's path ends. The longest wins."""
        path = url.partition("?")[0]
        last = path.rpartition(".")[2]
        if last.lower() not in self._last_parts and "%" not in last:
            return None
        name = readable(path.rpartition("/")[2]).lower()
        if name.count(".") > self._most_dots:
            name = ".".join(name.rsplit(".", self._most_dots)[1:])
        else:
            name = name.partition(".")[2]
        while name:
            if name in self._typed:
                return self._typed[name]
            name = name.partition(".")[2]
        return None


def read_extension(text: str) -> str:
    """``pdf`` for ``pdf``, ``.pdf``, ``*.pdf`` and ``PDF``."""
    extension = _EXTENSION.fullmatch(text)
    if not extension:
        raise PatternError("it is not one extension such as 'pdf' or 'tar.gz'")
    return extension[1].lower()


def bare_media_type(header: str) -> str:
    """``text/html`` for ``Text/HTML; charset=utf-8``."""
    return header.partition(";")[0].strip().lower()


def translate_ext(body: str) -> list[Clause]:
    return [Clause((rf"(?i)\.{escape(read_extension(body))}{PATH_END}",))]


def translate_type(body: str) -> list[Clause]:
    media_type = bare_media_type(body)
    if not _MEDIA_TYPE.fullmatch(media_type):
        raise PatternError("it is not a media type such as 'application/pdf' or 'image/*'")
    return [Clause((rf"\A{'.*'.join(map(escape, media_type.split('*')))}\z",))]
