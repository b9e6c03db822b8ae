"""Recording a crawl's requests and responses as WARC 1.1."""

import asyncio
import logging
import os
from collections.abc import Container, Iterable
from http.client import responses as reasons
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Headers, Response
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from urlrules import __version__, compat
from urlrules.output.secrets import SECRET, SECRET_HEADER
from urlrules.output.warc_file import member, open_archive
from urlrules.report.files import is_stream
from urlrules.urls.parts import is_web_url, without_user_info

logger = logging.getLogger(__name__)

#: The reason for WARC-Truncated that each of a response's flags gives.
_TRUNCATED = {"download_stopped": "length", "dataloss": "disconnect"}
#: Nearer to the network than any of Scrapy's middlewares, so that bodies are still as they came.
_PLACE = 990


class _HttpHead(StatusAndHeaders):  # type: ignore[misc]
    def to_ascii_bytes(self, filter_func: Any = None) -> bytes:
        """warcio would percent-encode the whole of a Location that is not ASCII."""
        return bytes(self.to_bytes(encoding="latin-1"))


class Archive:
    """Adds each exchange to a file at once, so that a kill loses none. May raise OSError."""

    def __init__(self, path: Path, headers: Iterable[str]) -> None:
        """``headers`` are the user's own, as 'Name: value'. Any of them may be a secret."""
        self.path = path
        self._private = {line.partition(":")[0].strip().lower() for line in headers}
        self._file: BinaryIO | None = None
        self._buffer = BytesIO()
        self._writer = WARCWriter(self._buffer, gzip=False, warc_version="1.1")

    def record(self, request: Request, response: Response) -> None:
        url, protocol = without_user_info(request.url).partition("#")[0], "HTTP/1.1"
        host, _, target = url.partition("://")[2].partition("/")
        why = next(filter(None, map(_TRUNCATED.get, response.flags)), None)
        cut = {"WARC-Truncated": why} if why else {}
        status = f"{response.status} {reasons.get(response.status, 'Unknown')}"
        head = _HttpHead(status, _public(response.headers, ()), protocol)
        answer = self._make(url, "response", head, response.body, cut)
        sent = [("Host", host), *_public(request.headers, {"host", *self._private})]
        if request.body and b"Content-Length" not in request.headers:
            sent.append(("Content-Length", str(len(request.body))))
        head = _HttpHead(f"/{target} {protocol}", sent, request.method)
        of = answer.rec_headers
        links = {"WARC-Date": of["WARC-Date"], "WARC-Concurrent-To": of["WARC-Record-ID"]}
        records = [answer, self._make(url, "request", head, request.body, links)]
        if not self._file:
            self._file = open_archive(self.path)
            about = {"software": f"urlrules/{__version__}", "format": "WARC File Format 1.1"}
            records.insert(0, self._writer.create_warcinfo_record(self.path.name, about))
        self._file.write(b"".join(map(self._compressed, records)))
        self._file.flush()

    def close(self) -> None:
        if file := self._file:
            self._file = None
            with file:
                if not is_stream(self.path):
                    os.fsync(file.fileno())

    def _make(self, url: str, kind: str, head: _HttpHead, body: bytes, more: dict[str, str]) -> Any:
        return self._writer.create_warc_record(
            url, kind, BytesIO(body), len(body), warc_headers_dict=more, http_headers=head
        )

    def _compressed(self, record: Any) -> bytes:
        self._writer.write_record(record)
        data = member(self._buffer.getvalue())
        self._buffer.seek(0)
        self._buffer.truncate()
        return data


def _public(headers: Headers, private: Container[str]) -> list[tuple[str, str]]:
    return [
        (name.title(), value.decode("latin-1"))
        for raw, values in compat.header_lists(headers).items()
        # The HTTP client has joined the body's chunks already.
        if (name := raw.decode("latin-1")) != "transfer-encoding"
        if name not in private and not SECRET_HEADER.search(name)
        for value in values
    ]


_RECORDERS: WeakKeyDictionary[Crawler, "WarcRecorder"] = WeakKeyDictionary()


class WarcRecorder:
    """The downloader middleware that fills an archive, and ends the crawl if it cannot."""

    def __init__(self, crawler: Crawler, archive: Archive) -> None:
        self._crawler, self._archive = crawler, archive
        self._stopping: asyncio.Future[None] | None = None
        _RECORDERS[crawler] = self
        crawler.settings.set_in_component_priority_dict(
            "DOWNLOADER_MIDDLEWARES", WarcRecorder, _PLACE
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "WarcRecorder":
        return _RECORDERS.pop(crawler)

    @property
    def has_failed(self) -> bool:
        return self._stopping is not None

    def process_request(self, request: Request) -> None:
        """A 304 has no page in it to replay, so every page is asked for in full."""
        for name in b"If-None-Match", b"If-Modified-Since":
            request.headers.pop(name, None)

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get(SECRET) or not is_web_url(request.url):
            return response
        if not self._stopping:
            try:
                self._archive.record(request, response)
            except OSError as error:
                cause = error.strerror or error
                logger.error(f"warc: {self._archive.path} could not be written: {cause}.")
                closing = self._crawler.engine.close_spider_async(reason="error")
                self._stopping = asyncio.ensure_future(closing)
        if self._stopping:
            # A page that got through would never be fetched again, and stay out of the archive.
            raise DownloadFailedError("the WARC file could not be written")
        return response

    def close(self) -> None:
        try:
            self._archive.close()
        except OSError:
            if not self.has_failed:  # Or it has been reported.
                raise
