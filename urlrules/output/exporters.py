"""Feed exporters for the ``site`` spider's items."""

import re
from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter, XmlItemExporter

from urlrules.item import PageItem
from urlrules.report.cells import as_text

JSON_LINES = ("jsonlines", "jsonl", "jl")
#: XML 1.0 has no way to write these characters, not even as references.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TextCsvExporter(CsvItemExporter):
    """A cell that a spreadsheet would run as a formula stays text."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return as_text(cell) if isinstance(cell, str) else cell


class WellFormedXmlExporter(XmlItemExporter):
    """Writes a space for each character that XML forbids."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return _fit_for_xml(super().serialize_field(field, name, value))


def _fit_for_xml(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _fit_for_xml(it) for name, it in value.items()}
    if isinstance(value, list | tuple | set):
        return [_fit_for_xml(it) for it in value]
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value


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
                # These end a line for some readers.
                for mark in ("\x85", "\u2028", "\u2029") if not line.isascii() else ():
                    line = line.replace(mark.encode(), b"\\u%04x" % ord(mark))
                self.file.write(line + b"\n")
                return
        super().export_item(item)


#: The exporter of each format for which ``site`` does not use Scrapy's.
EXPORTERS: dict[str, Any] = {
    "csv": TextCsvExporter,
    "xml": WellFormedXmlExporter,
    **dict.fromkeys(JSON_LINES, PageLinesExporter),
}
