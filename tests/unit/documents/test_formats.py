import subprocess
import sys

import pytest
from document_files import docx, epub, odt, package, pptx, xlsx

from urlrules.documents.formats import MEDIA_TYPES, media_type_for, missing_extra

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
BYTES = "application/octet-stream"
CASES = [
    ("/a", "Application/PDF; charset=utf-8", b"", "/pdf"),
    ("/a", "application/x-pdf", b"", "/pdf"),
    ("/A.PDF?v=2", BYTES, b"", "/pdf"),
    ("/download?id=3", BYTES, b"%PDF-1.7", "/pdf"),
    ("/download?id=3", "text/html", b"\r\n%PDF-1.7", "/pdf"),
    ("/download?id=3", "", rb"{\rtf1", "/rtf"),
    ("/download?id=3", BYTES, docx(""), "wordprocessingml.document"),
    ("/download?id=3", "application/pdf", pptx(""), "presentationml.presentation"),
    ("/download?id=3", "application/zip", xlsx([]), "spreadsheetml.sheet"),
    ("/download?id=3", BYTES, odt("")[:1024], "opendocument.text"),
    ("/download?id=3", BYTES, epub("")[:1024], "/epub+zip"),
    ("/download?id=3", BYTES, OLE + "WordDocument\0".encode("utf-16-le"), "/msword"),
    ("/a.docx", "text/plain", docx("")[:1024], "wordprocessingml.document"),
    ("/download?id=3", BYTES, package({"readme.txt": "hello"}), None),
    ("/setup.msi", BYTES, OLE, None),
    ("/a.pdf", "text/html", b"", None),
    ("/a.pdf", "application/pdf", b"<!DOCTYPE html><title>Log in", None),
    ("/notes.doc", "text/plain", b"Plain notes", None),
    ("/a.csv", "application/vnd.ms-excel", b"a,b", None),
    ("/about-pdf", "text/plain", b"A PDF begins with %PDF-", None),
    ("/view?file=a.pdf", BYTES, b"", None),
]


@pytest.mark.parametrize(("path", "declared", "body", "ending"), CASES, ids=range(len(CASES)))
def test_media_type(path, declared, body, ending):
    found = media_type_for("https://example.com" + path, declared, body)
    assert found in MEDIA_TYPES and found.endswith(ending) if ending else found is None


def test_a_missing_library_names_the_extra(monkeypatch):
    assert missing_extra() is None
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert "pip install 'urlrules[documents]'" in missing_extra()


def test_importing_loads_no_library_of_the_extra():
    program = (
        "import sys, urlrules.documents.converter, urlrules.documents.formats as formats;"
        "formats.missing_extra();"
        "assert not {'anydoc', 'olefile', 'psutil', 'pypdfium2', 'scrapy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
