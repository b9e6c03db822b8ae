"""One HTTP/1.1 connection, and the answer that is being read from it. llhttp does the parsing."""

import asyncio
from collections.abc import Callable
from typing import cast

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser
from scrapy.exceptions import DownloadFailedError

#: Chromium's limit on the headers. It also bounds trailers and whatever else is not the body.
MAX_HEAD_SIZE = 256 * 1024
_WITHOUT_BODY = (204, 304)


class Unreadable(DownloadFailedError):
    """The server speaks in a way that this client does not take."""


class Unanswered(DownloadFailedError):
    """The connection closed before the first byte of an answer."""


class Answer:
    """A response as it arrives. The two functions see its parts, and return whether to go on."""

    def __init__(
        self,
        takes_head: Callable[["Answer"], bool],
        takes_chunk: Callable[[bytes], bool],
        *,
        has_body: bool,
    ) -> None:
        self._takes_head, self._takes_chunk, self._has_body = takes_head, takes_chunk, has_body
        #: 0 until the headers are complete.
        self.status = 0
        self.version = ""
        self.headers: dict[bytes, list[bytes]] = {}
        self.chunks: list[bytes] = []
        #: The body has broken off; or it is whole, and the connection can take another request.
        self.broke_off = self.leaves_open = False
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._has_begun, self._head_size = False, 0
        self._parser = HttpResponseParser(self)
        # What browsers take: control characters in a value, bare line feeds, padded chunk sizes.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    @property
    def length(self) -> int | None:
        """The size that the headers announce for the body."""
        given = self.headers.get(b"Content-Length")
        return int(given[0]) if given and given[0].isdigit() else None

    def feed(self, data: bytes) -> None:
        self._has_begun = True
        self._head_size += len(data)
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade) as error:
            self._break_off(Unreadable(f"the response is not valid HTTP ({error})"))
        if self._head_size > MAX_HEAD_SIZE:
            self._break_off(Unreadable(f"its headers are over {MAX_HEAD_SIZE // 1024} KiB"))

    def closed(self, *, in_order: bool = True) -> None:
        """The connection has ended. If ``in_order``, so has a body of no stated length."""
        coding = b",".join(self.headers.get(b"Transfer-Encoding", ())).lower()
        if not self._has_begun:
            self._break_off(Unanswered("Server disconnected"))
        elif not (self.status and in_order) or self.length is not None or b"chunked" in coding:
            self._break_off(DownloadFailedError("the connection closed within the headers"))
        else:
            self._end()

    def release(self) -> None:
        """Undo the cycle with the parser, which would hold the body until the collector runs."""
        del self._parser

    # The parser calls these five.

    def on_message_begin(self) -> None:
        self.leaves_open = False  # Something has come after the answer.

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.setdefault(name.title(), []).append(value.strip())

    def on_headers_complete(self) -> None:
        if self.ended.done():
            return
        if (status := self._parser.get_status_code()) // 100 == 1:
            self.headers = {}  # The answer is still to come.
            return
        self.status, self.version = status, self._parser.get_http_version()
        if not self._takes_head(self):
            self._end()
        elif not self._has_body or status in _WITHOUT_BODY:
            self.on_message_complete()

    def on_body(self, chunk: bytes) -> None:
        self._head_size, self.leaves_open = 0, False
        if self.status and not self.ended.done():
            self.chunks.append(chunk)
            if not self._takes_chunk(chunk):
                self._end()

    def on_message_complete(self) -> None:
        if self.status and not self.ended.done():
            self.leaves_open = self._parser.should_keep_alive()
            self._end()

    def _break_off(self, error: Exception) -> None:
        """The error counts only while there are no headers. Later, what has come is of use."""
        self.leaves_open = False
        if self.ended.done():
            return
        if self.status:
            self.broke_off = True
            self._end()
        else:
            self.ended.set_exception(error)

    def _end(self) -> None:
        if not self.ended.done():
            self.ended.set_result(None)


class Connection(asyncio.Protocol):
    """Carries one request at a time."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self._answer: Answer | None = None

    async def exchange(self, message: bytes, answer: Answer) -> None:
        """Send a request and read its answer. The connection stays open unless that fails."""
        self._answer = answer
        try:
            if self.transport.is_closing():
                answer.closed()
            else:
                self.transport.write(message)
            await answer.ended
        except BaseException:
            self.transport.abort()
            raise
        finally:
            self._answer = None
            answer.release()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)

    def data_received(self, data: bytes) -> None:
        if self._answer:
            self._answer.feed(data)
        else:  # It would be taken for the next answer.
            self.transport.abort()

    def eof_received(self) -> None:
        self.connection_lost(None)  # Whatever goes wrong in closing our own end counts no more.

    def connection_lost(self, exc: Exception | None) -> None:
        if self._answer:
            self._answer.closed(in_order=exc is None)
