"""The files that are not pages, and that ``site`` skips unless told otherwise."""

from urlrules.rules import Rules
from urlrules.rules.extensions import bare_media_type

_KINDS = {
    "images": "ai avif bmp eps gif heic ico jpeg jpg png ps psd svg svgz tif tiff webp",
    "audio": "aac aiff flac m4a mid midi mp3 oga ogg opus wav wma",
    "video": "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv swf webm wmv",
    "archives": "7z bz2 gz iso rar tar tgz xz zip zst",
    "programs": "apk bin deb dll dmg exe jar msi pkg rpm wasm whl",
    "fonts": "eot otf ttf woff woff2",
    "office files": "doc docx epub odg odp ods odt pdf pps ppsx ppt pptx rtf xls xlsx",
}
FILE_EXTENSIONS = frozenset(" ".join(_KINDS.values()).split())
HTML_TYPES = ("text/html", "application/xhtml+xml")
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/x-rst")
_NO_TYPE = ("*/*", "unknown/unknown", "application/unknown")


def extension_of(url: str) -> str:
    name = url.partition("?")[0].rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def media_type_of(header: bytes | None) -> str:
    """Empty where the header names no type, so that the body decides, as in a browser."""
    media_type = bare_media_type((header or b"").decode("latin-1").partition(",")[0])
    return "" if media_type in _NO_TYPE or "/" not in media_type else media_type


def is_wanted(rules: Rules, url: str, media_type: str) -> bool:
    """Whether a body of this type is worth downloading: a page, or a file asked for."""
    if not media_type or media_type in HTML_TYPES or media_type in TEXT_TYPES:
        return True
    # A file of a kind that is skipped by default got this far because the user lifted that.
    extension = extension_of(url)
    named = extension in rules.named_extensions or extension in FILE_EXTENSIONS
    return named or rules.asks_for_type(media_type)
