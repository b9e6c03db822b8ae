"""What includes say beyond matching: where to start, and which files are wanted."""

import re
from collections.abc import Iterator

from urlrules.rules.globs import ORIGIN
from urlrules.rules.regexes import literal_start
from urlrules.rules.rule import Rule
from urlrules.rules.shapes import SCHEME, split_query
from urlrules.rules.sites import WEB_SCHEMES, leading_host
from urlrules.rules.wildcards import WILDCARD
from urlrules.urls.normal import normalize
from urlrules.urls.routes import route_of

_ENDING = re.compile(r"\.((?:\w+\.)?(?:\w|\{[\w,.]+\}|\[\w+\])+)\*?\$?$")
_REGEX_ENDING = re.compile(r"\.\]?((?:[\w?]|\((?:\?i?:)?[\w|?\\.]+\)|\[\w+\])+)(?![\w/])")
_CHOICES = re.compile(r"[({](?:\?i?:)?([^)}]*)[)}](\??)|\[(\w+)\](\??)|(\w)(\?)")
_MAX_SPELLINGS = 256

# Common types that are missing from the standard library's table in some Python versions.
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
_MORE_TYPES = {
    _OFFICE + "wordprocessingml.document": "docx",
    _OFFICE + "spreadsheetml.sheet": "xlsx",
    _OFFICE + "presentationml.presentation": "pptx",
    _OPEN_DOCUMENT + "text": "odt",
    _OPEN_DOCUMENT + "spreadsheet": "ods",
    _OPEN_DOCUMENT + "presentation": "odp",
    _OPEN_DOCUMENT + "graphics": "odg",
    "application/epub+zip": "epub",
    "application/gzip": "gz tgz",
    "application/java-archive": "jar",
    "application/rtf": "rtf",
    "application/vnd.android.package-archive": "apk",
    "application/vnd.ms-fontobject": "eot",
    "application/vnd.rar": "rar",
    "application/x-7z-compressed": "7z",
    "application/x-bzip2": "bz2",
    "application/x-xz": "xz",
    "audio/flac": "flac",
    "audio/mp4": "m4a",
    "audio/ogg": "ogg oga",
    "audio/wav": "wav",
    "audio/x-ms-wma": "wma",
    "font/otf": "otf",
    "font/ttf": "ttf",
    "font/woff": "woff",
    "font/woff2": "woff2",
    "image/webp": "webp",
    "image/x-icon": "ico",
    "text/javascript": "js mjs",
    "text/markdown": "md",
    "video/mp4": "m4v",
    "video/ogg": "ogv",
    "video/x-flv": "flv",
    "video/x-matroska": "mkv",
    "video/x-ms-wmv": "wmv",
}


def start_url(rule: Rule) -> str | None:
    """The URL at which to start for an include that names its site."""
    kind, body, _ = rule.shape
    if kind in ("exact", "prefix"):
        return (url := normalize(body)) and url + route_of(body)
    if kind == "re":
        text = literal_start(body)
        return _directory(text) if SCHEME.match(text) and text.count("/") > 2 else None
    if kind not in ("glob", "wild", "text"):
        return None
    text = split_query(body)[0]
    if origin := ORIGIN.match(text):
        scheme = "https" if WILDCARD.search(origin[1]) else origin[1]
        host, path = origin[2], text[origin.end() :] or "/"
    elif "/" in text and (literal_host := leading_host(text)):
        scheme, host, path = "https", literal_host, text[text.index("/") :]
    else:
        return None
    if WILDCARD.search(host.removeprefix("[")):
        return None
    return _directory(f"{scheme}://{host}{WILDCARD.split(path)[0]}")


def named_extensions(rule: Rule) -> set[str]:
    """The extensions that a rule spells out, in lower case."""
    kind, body, _ = rule.shape
    if kind in ("server", "dir", "link", "type", "query"):
        return set()
    if kind == "re":
        endings = _REGEX_ENDING.findall(body)
    elif kind == "ext":
        endings = [body.lstrip("*.")]
    else:
        endings = _ENDING.findall(ORIGIN.sub("", split_query(body)[0], count=1))
    names = {name.lower() for ending in endings for name in _spellings(ending.replace("\\", ""))}
    return (names | {name.rpartition(".")[2] for name in names}) - {""}


def known_types() -> Iterator[tuple[str, str]]:
    """Media types with their extensions, the same on every machine."""
    import mimetypes

    for table in mimetypes.MimeTypes().types_map:
        for extension, media_type in table.items():
            yield media_type, extension[1:].lower()
    for media_type, extensions in _MORE_TYPES.items():
        for extension in extensions.split():
            yield media_type, extension


def _directory(text: str) -> str | None:
    url = normalize(directory := text[: text.rindex("/") + 1])
    return url + route_of(directory) if url and url.partition(":")[0] in WEB_SCHEMES else None


def _spellings(ending: str) -> list[str]:
    """The texts that an ending such as ``(pdf|docx?)`` or ``{jpg,png}`` stands for."""
    done: list[str] = []
    pending = [ending]
    while pending and len(done) < _MAX_SPELLINGS:
        text = pending.pop()
        if choice := _CHOICES.search(text):
            options = (
                re.split("[|,]", choice[1]) if choice[1] else list(choice[3] or choice[5] or "")
            )
            if choice[0].endswith("?") or not options:
                options.append("")
            pending += [text[: choice.start()] + one + text[choice.end() :] for one in options]
        else:
            done.append(text.replace("?", ""))
    return done
