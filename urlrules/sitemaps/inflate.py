"""Stream a body's bytes, undoing gzip wherever the bytes themselves show it."""

import zlib
from collections.abc import Iterator
from itertools import chain

from urlrules.errors import CutShort, TooLarge

CHUNK = 64 * 1024
MAX_LAYERS = 4

_GZIP = b"\x1f\x8b"
_FEED = 4096  # zlib copies unread input at the end of each member, so it gets little at a time.


def inflate(body: bytes, limit: int) -> Iterator[bytes]:
    """Yield the content in chunks. Raise TooLarge once `limit` bytes are out and more follow.

    Gzip that is cut or damaged raises CutShort, after what could be inflated.
    """
    chunks = _slices(body, CHUNK)
    for _ in range(MAX_LAYERS + 1):
        head = b""
        while len(head) < len(_GZIP) and (chunk := next(chunks, None)) is not None:
            head += chunk
        chunks = _limited(chain([head], chunks), limit)
        if not head.startswith(_GZIP):
            yield from chunks
            return
        chunks = _gunzip(chunks)
    raise TooLarge(f"the file is compressed more than {MAX_LAYERS} times over")


def _slices(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


def _limited(chunks: Iterator[bytes], limit: int) -> Iterator[bytes]:
    room = limit
    for chunk in chunks:
        yield chunk[:room]
        room -= len(chunk)
        if room < 0:
            raise TooLarge(f"the file holds more than {limit:,} bytes")


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Inflate one gzip member after another, and ignore anything else that follows them."""
    member, start = zlib.decompressobj(wbits=31), b""
    for data in chain.from_iterable(_slices(chunk, _FEED) for chunk in chunks):
        inflated = b""
        while data or inflated:
            start += data[: len(_GZIP) - len(start)]
            if not _GZIP.startswith(start):
                return
            try:
                inflated = member.decompress(data, CHUNK)
            except zlib.error:
                raise CutShort("its gzip data is damaged") from None
            yield inflated
            if member.eof:
                data, member, start = member.unused_data, zlib.decompressobj(wbits=31), b""
            else:
                data = member.unconsumed_tail
    if start:
        raise CutShort("its gzip data stops before the end")
