"""The process that converts documents. Requests come on its input, and replies go to its output."""

import os
import signal
from queue import SimpleQueue
from threading import Thread
from typing import BinaryIO

import msgspec

from urlrules.documents.blocks import with_content
from urlrules.documents.converted import Converted, Form, Problem, Unreadable
from urlrules.documents.formats import PDF
from urlrules.documents.messages import receive, send
from urlrules.documents.office import read_office
from urlrules.documents.pdf import read_pdf


def convert(body: bytes, media_type: str, form: Form) -> Converted:
    """Convert a document in this process, with no limits."""
    try:
        return with_content(*(read_pdf if media_type == PDF else read_office)(body), form)
    except Unreadable as error:
        return Converted(problem=error.problem)
    except MemoryError:
        return Converted(problem=Problem.MEMORY)


def serve() -> None:
    """Answer requests until the input closes. An empty first reply shows that it is ready."""
    # A service manager signals every process of a crawl. The crawl decides when this one ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    # What the libraries print must reach neither the replies nor the user's terminal.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()
    send(replies, b"")
    while True:
        request = msgspec.msgpack.decode(requests.get(), type=tuple[bytes, str, Form])
        send(replies, msgspec.msgpack.encode(convert(*request)))


def _listen(stream: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    """The input closes however the parent dies, and this notices even during a conversion."""
    while (request := receive(stream)) is not None:
        requests.put(request)
    os._exit(0)
