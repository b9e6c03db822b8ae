"""Feed exporters for the ``site`` spider's items."""

import json
import re
from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter, XmlItemExporter

from urlrules.item import PageItem
from urlrules.output.llms import LLMS_FORMATS
from urlrules.report.cells import as_text

JSON_LINES = ("jsonlines", "jsonl", "jl")
#: XML 1.0 has no way to write these characters, not even as references.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
#: These end a line for some readers.
_LINE_ENDS = [(it.encode(), b"\\u%04x" % ord(it)) for it in "\x85\u2028\u2029"]
_NOT_IN_TAG = re.compile(r"[^\w.-]|[\xaa-\xbe]")


class TextCsvExporter(CsvItemExporter):
    """A cell that a spreadsheet would run as a formula stays text. Nested values are JSON."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if name in ("fields", "chunks") and isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, default=str)
        cell = super().serialize_field(field, name, value)
        return as_text(cell) if isinstance(cell, str) else cell


class WellFormedXmlExporter(XmlItemExporter):
    """Writes a space for each character that XML forbids, and an empty element for no value."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return _fit_for_xml(super().serialize_field(field, name, value))


def _fit_for_xml(value: Any) -> Any:
    if value is None:
        return ""
    if isinstance(value, dict):
        return {_tag(name): _fit_for_xml(it) for name, it in value.items()}
    if isinstance(value, list | tuple | set):
        return [_fit_for_xml(it) for it in value]
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value


def _tag(name: object) -> str:
    """A name in ``fields`` may begin with a digit, which an element's must not."""
    tag = _NOT_IN_TAG.sub("_", str(name))
    return tag if tag[:1].isalpha() or tag[:1] == "_" else f"_{tag}"


class PageLinesExporter(JsonLinesItemExporter):
    """Writes a page in one call, unless the feed's options ask for something else."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        asked = {name for name, value in options.items() if value}
        self._is_plain = asked == {"encoding"} and options["encoding"] == "utf-8"

    def export_item(self, item: Any) -> None:
        if self._is_plain and isinstance(item, PageItem):
            try:
                line = msgspec.json.encode(item)
            except TypeError:  # A pipeline has put in a value that only Scrapy's encoder knows.
                pass
            else:
                for mark, escaped in _LINE_ENDS:
                    if mark[-1] in line:  # One byte is found much sooner than three.
                        line = line.replace(mark, escaped)
                self.file.write(line + b"\n")
                return
        super().export_item(item)


#: The exporter of each format for which ``site`` does not use Scrapy's.
EXPORTERS: dict[str, Any] = {
    "csv": TextCsvExporter,
    "xml": WellFormedXmlExporter,
    **dict.fromkeys(JSON_LINES, PageLinesExporter),
    **LLMS_FORMATS,
}
