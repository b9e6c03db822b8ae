"""Turning the body that was sent into the whole body, or into a failure."""

import sys
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Self

import brotli  # type: ignore[import-untyped]
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, ResponseDataLossError
from scrapy.http import Response

from urlrules import compat
from urlrules.fetch.requests import BODY_LIMIT, BodyLimit

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = 256 * 1024
#: zlib copies the input that it has not used, so it gets little at a time.
_FEED = 16 * 1024
_GZIP = b"\x1f\x8b\x08"
_HEADER_CRC, _EXTRA, _NAME, _COMMENT = 2, 4, 8, 16
_CARRIED_OVER = set(Response.attributes) - {"body", "headers"}
_BROKEN = (EOFError, ValueError, zlib.error, brotli.error, zstd.ZstdError)


class DataLossMiddleware:
    """Fails a response that broke off, unless it is a redirect or an error, whose body is unread.

    It stands before the HTTP cache, which would keep half a page.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS"):
            raise NotConfigured
        return cls()

    async def process_response(self, request: Request, response: Response) -> Response:
        if "dataloss" in response.flags and response.status < 300 and BODY_LIMIT in request.meta:
            raise ResponseDataLossError("the connection closed before the end of the body")
        return response


class CompressionMiddleware:
    """Undoes Content-Encoding. Scrapy's own takes the first half of a stream for the whole."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._size_limit = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._max_layers = crawler.settings.getint("COMPRESSION_MAX_ENCODINGS")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        # A body that goes straight to a file cannot be decompressed.
        if not request.meta.get("body_file"):
            request.headers.setdefault(b"Accept-Encoding", b"gzip, deflate, br, zstd")

    async def process_response(self, request: Request, response: Response) -> Response:
        named = response.headers.getlist(b"Content-Encoding")
        if not named or request.method == "HEAD" or request.meta.get("body_file"):
            return response
        limit = request.meta.get("download_maxsize", self._size_limit)
        limit = request.meta.get(BODY_LIMIT) or BodyLimit(limit)
        # Like a browser, this passes over words such as "identity", "none" and "utf-8".
        words = b",".join(named).decode("latin-1").lower().replace(",", " ").split()
        layers = [word for word in words if word in _DECODERS]
        body, fault = self._decode(response.body, layers, limit)
        if limit.cut and BODY_LIMIT not in request.meta:
            raise IgnoreRequest(limit.cut.detail)
        if fault and response.status < 300:
            raise ResponseDataLossError(fault)
        self._stats.inc_value("httpcompression/response_bytes", len(body))
        self._stats.inc_value("httpcompression/response_count")
        del response.headers[b"Content-Encoding"]
        kind = compat.response_class(response.headers, response.url, body)
        # `Response.replace` would first guess at the charset of the compressed bytes.
        decoded = kind(body=body, **{name: getattr(response, name) for name in _CARRIED_OVER})
        decoded.headers = response.headers
        return decoded

    def _decode(self, body: bytes, layers: list[str], limit: BodyLimit) -> tuple[bytes, str | None]:
        """The content, or what is wrong. An exception's traceback would keep the buffers alive."""
        if len(layers) > self._max_layers:
            return b"", f"it is compressed {len(layers)} times, over COMPRESSION_MAX_ENCODINGS"
        for layer in reversed(layers):
            if not body or (limit.cut and not limit.keeps_start):
                break
            content = BytesIO()
            try:
                for chunk in _DECODERS[layer](body):
                    content.write(chunk)
                    if too_large := limit.too_large(content.tell()):
                        limit.cut = too_large
                        break
            except _BROKEN:
                if not limit.cut:
                    return b"", f"the {layer} stream is cut short or damaged"
            body = content.getvalue()
        return b"" if limit.cut and not limit.keeps_start else body, None


def _inflate(source: BytesIO) -> Iterator[bytes]:
    """Read one deflate stream, and leave ``source`` at its end."""
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    while not stream.eof:
        data = stream.unconsumed_tail or source.read(_FEED)
        chunk = stream.decompress(data, _CHUNK)
        if not (data or chunk or stream.eof):
            raise EOFError
        yield chunk
    source.seek(source.tell() - len(stream.unused_data))


def _gzip(body: bytes) -> Iterator[bytes]:
    """RFC 1952. Servers get the closing checksum wrong or add to it, and browsers do not mind."""
    if not body.startswith(_GZIP):
        raise ValueError
    source, at = BytesIO(body), 0
    while body.startswith(_GZIP, at):
        flags, at = int.from_bytes(body[at + 3 : at + 4]), at + 10
        if flags & _EXTRA:
            at += 2 + int.from_bytes(body[at : at + 2], "little")
        for field in _NAME, _COMMENT:
            if flags & field:
                at = body.index(0, at) + 1
        source.seek(at + 2 if flags & _HEADER_CRC else at)
        yield from _inflate(source)
        at = source.tell() + 8


def _deflate(body: bytes) -> Iterator[bytes]:
    """Servers send it with the two bytes of RFC 1950's header, and without."""
    source = BytesIO(body)
    if body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0:
        source.seek(2)
    return _inflate(source)


def _brotli(body: bytes) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    yield stream.process(body, output_buffer_limit=_CHUNK)
    while not stream.is_finished():
        chunk = stream.process(b"", output_buffer_limit=_CHUNK)
        if not (chunk or stream.is_finished()):
            raise EOFError
        yield chunk


def _zstd(body: bytes) -> Iterator[bytes]:
    with zstd.ZstdFile(BytesIO(body)) as stream:
        while chunk := stream.read1(_CHUNK):
            yield chunk


_DECODERS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
