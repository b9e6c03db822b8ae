"""Feed exporters for the ``site`` spider's items."""

from typing import Any

import msgspec
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter

from urlrules.item import PageItem
from urlrules.report.cells import as_text


class TextCsvExporter(CsvItemExporter):
    """A cell that a spreadsheet would run as a formula stays text."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        return as_text(cell) if isinstance(cell, str) else cell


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
