"""Which files are documents, and whether the libraries that read them are installed."""

import re
from importlib.util import find_spec

from urlrules.rules.extensions import Extensions, bare_media_type

PDF = "application/pdf"
_OOXML = "application/vnd.openxmlformats-officedocument."
_TYPES = {
    "pdf": PDF,
    "doc": "application/msword",
    "docx": _OOXML + "wordprocessingml.document",
    "docm": "application/vnd.ms-word.document.macroenabled.12",
    "ppt": "application/vnd.ms-powerpoint",
    "pps": "application/vnd.ms-powerpoint",
    "pptx": _OOXML + "presentationml.presentation",
    "ppsx": _OOXML + "presentationml.slideshow",
    "pptm": "application/vnd.ms-powerpoint.presentation.macroenabled.12",
    "xls": "application/vnd.ms-excel",
    "xlsx": _OOXML + "spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroenabled.12",
    "xlsb": "application/vnd.ms-excel.sheet.binary.macroenabled.12",
    "odt": "application/vnd.oasis.opendocument.text",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "odp": "application/vnd.oasis.opendocument.presentation",
    "rtf": "application/rtf",
    "epub": "application/epub+zip",
}
_ALIASES = {"application/x-pdf": PDF, "text/rtf": _TYPES["rtf"], "application/x-rtf": _TYPES["rtf"]}
EXTENSIONS = frozenset(_TYPES)
MEDIA_TYPES = frozenset([*_TYPES.values(), *_ALIASES])
VAGUE_TYPES = frozenset(
    ["", "binary/octet-stream"]
    + [
        f"application/{name}"
        for name in ("octet-stream", "download", "x-download", "force-download", "binary", "zip")
    ]
)
"""What servers say of a file that they do not know. Only its body tells if it is a document."""

_NAMED = Extensions([*_TYPES, "csv", "zip"])
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MAIN_PARTS = {
    _ZIP: {b"word/document": "docx", b"ppt/presentation": "pptx", b"xl/workbook": "xlsx"},
    _OLE: {
        f"{name}\0".encode("utf-16-le"): extension
        for name, extension in [
            ("WordDocument", "doc"),
            ("PowerPoint Document", "ppt"),
            ("Workbook", "xls"),
            ("EncryptedPackage", "docx"),
        ]
    },
}
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_LIBRARIES = ("anydoc", "olefile", "psutil", "pypdfium2")


def media_type_for(url: str, content_type: str, body: bytes = b"") -> str | None:
    """A response's media type if it is a document, else None.

    The body counts most, then the Content-Type, then the extension of the normalized URL. The
    first 1,024 bytes serve, except for an office file that neither of the others names.
    """
    declared = bare_media_type(content_type)
    extension = _NAMED.match(url) or ""
    if body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        return PDF
    if body.startswith(rb"{\rtf"):
        return _TYPES["rtf"]
    # Windows calls a CSV file an Excel file, and a login page may stand in for a download.
    if extension == "csv" or _HTML.match(body):
        return None
    if declared in MEDIA_TYPES:
        media_type = _ALIASES.get(declared, declared)
        return (media_type == PDF and _by_container(body)) or media_type
    if extension in _TYPES and (declared in VAGUE_TYPES or body.startswith((_ZIP, _OLE))):
        return _TYPES[extension]
    return None if extension == "zip" else _by_container(body)


def _by_container(body: bytes) -> str | None:
    if body.startswith(_ZIP) and body.startswith(b"mimetype", 30):
        # OpenDocument and EPUB files begin with their own media type, uncompressed.
        return next((name for name in _TYPES.values() if name.encode() in body[38:160]), None)
    for signature, parts in _MAIN_PARTS.items():
        if body.startswith(signature):
            return next((_TYPES[kind] for part, kind in parts.items() if part in body), None)
    return None


def missing_extra() -> str | None:
    """What to install before documents can be read, or None if it is all there."""
    if all(map(find_spec, _LIBRARIES)):
        return None
    return "Reading documents needs the documents extra: pip install 'urlrules[documents]'"
