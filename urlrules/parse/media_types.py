"""The media type of a response, and the files that ``site`` skips unless told otherwise."""

import re

from urlrules.rules import Rules
from urlrules.rules.extensions import bare_media_type

_KINDS = {
    "images": "ai avif bmp eps gif heic ico jpeg jpg png ps psd svg svgz tif tiff webp",
    "audio": "aac aiff flac m4a mid midi mp3 oga ogg opus wav wma",
    "video": "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv",
    "archives": "7z bz2 gz iso rar tar tgz xz zip zst",
    "programs": "apk bin deb dll dmg exe jar msi pkg rpm wasm whl",
    "fonts": "eot otf ttf woff woff2",
    "office files": "doc docm docx epub odg odp ods odt pdf pps ppsx ppt pptm pptx rtf xls xlsb"
    " xlsm xlsx",
}
FILE_EXTENSIONS = frozenset(" ".join(_KINDS.values()).split())
HTML_TYPES = ("text/html", "application/xhtml+xml")
MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")
TEXT_TYPES = ("text/plain", *MARKDOWN_TYPES, "text/x-rst")
DATA_TYPES = ("text/csv", "text/tab-separated-values", "application/json", "application/x-ndjson")
"""Text that is downloaded only if a rule asks for it."""

_BINARY = "application/octet-stream"
# A server that does not know an extension calls the file binary.
_BY_EXTENSION = {
    **dict.fromkeys(("md", "markdown", "mdx"), "text/markdown"),
    "txt": "text/plain",
    "rst": "text/x-rst",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
}
_OPENS_AS_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype\s+html|html|head|body|title|meta"
    rb"|link|script|style|iframe|h1|div|font|table|a|b|br|p)[\s/>])",
    re.IGNORECASE,
)
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SNIFFED_BYTES = 1024
_NO_TYPE = ("*/*", "unknown/unknown", "application/unknown")


def extension_of(url: str) -> str:
    name = url.partition("?")[0].rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def media_type_of(header: bytes | None) -> str:
    """Empty where the header names no type, so that the body decides, as in a browser."""
    media_type = bare_media_type((header or b"").decode("latin-1").partition(",")[0])
    media_type = media_type.partition(" ")[0]  # As in "text/html charset=utf-8".
    return "" if media_type in _NO_TYPE or "/" not in media_type else media_type


def sniffed_type(url: str, body: bytes) -> str:
    """The media type of a response that names none."""
    start = body[:_SNIFFED_BYTES]
    if _OPENS_AS_HTML.match(start) or extension_of(url) in ("html", "htm"):
        return "text/html"
    is_binary = _CONTROL_BYTE.search(start) or start.startswith(b"%PDF-")
    return _BINARY if is_binary and not start.startswith(_UTF_16_MARKS) else "text/plain"


def type_to_read(url: str, media_type: str) -> str:
    """The type as which a response is read, where its extension or suffix says more."""
    if media_type in (_BINARY, "binary/octet-stream", "text/plain"):
        return _BY_EXTENSION.get(extension_of(url), media_type)
    return "application/json" if media_type.endswith("+json") else media_type


def is_wanted(rules: Rules, url: str, media_type: str) -> bool:
    """Whether a body of this type is worth downloading: a page, or a file asked for."""
    if not media_type or media_type in HTML_TYPES or media_type in TEXT_TYPES:
        return True
    if type_to_read(url, media_type) in MARKDOWN_TYPES:
        return True
    # A file of a kind that is skipped by default got this far because the user lifted that.
    extension = extension_of(url)
    named = extension in rules.named_extensions or extension in FILE_EXTENSIONS
    return named or rules.asks_for_type(media_type)
