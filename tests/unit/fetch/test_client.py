"""The HTTP client against real sockets, on both event loops."""

import asyncio
import random
import struct
from contextlib import asynccontextmanager, closing
from itertools import pairwise
from socket import SO_LINGER, SOL_SOCKET

import pytest
import uvloop
from loopback import Reply, Site, page
from scrapy import Request
from scrapy.exceptions import (
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
)
from scrapy.utils.test import get_crawler

from urlrules.fetch import pool
from urlrules.fetch.client import Client
from urlrules.fetch.connection import Answer, Unanswered, Unreadable

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
HANG_UP, RESET = b"", None


@pytest.fixture(params=[asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def run(request):
    """Runs a coroutine function with a client, which takes any certificate."""

    async def with_client(work):
        client = Client(get_crawler(settings_dict={"DOWNLOAD_VERIFY_CERTIFICATES": False}), None)
        try:
            return await work(client)
        finally:
            await client.close()

    return lambda work: request.param(with_client(work))


@asynccontextmanager
async def answering(*answers):
    """Gives its URL, and each request's head with the number of its connection.

    An answer is bytes, or a list of parts with a pause between them.
    """
    left, asked, writers = list(answers), [], []

    async def serve(reader, writer):
        writers.append(writer)
        while head := await _head(reader):
            asked.append((writers.index(writer), head))
            answer = left.pop(0)
            for part in answer if isinstance(answer, list) else [answer]:
                if part is RESET:
                    linger = struct.pack("ii", 1, 0)
                    writer.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_LINGER, linger)
                writer.write(part) if part else writer.close()
                await asyncio.sleep(0.01 if isinstance(answer, list) else 0)

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", asked
        for writer in writers:
            writer.close()


async def _head(reader):
    try:
        return await reader.readuntil(b"\r\n\r\n")
    except (asyncio.IncompleteReadError, OSError):
        return None


def framed(chance, body):
    """A response with this body, and whether its framing shows where it ends."""
    head = chance.choice([b"", b"HTTP/1.1 103 Early Hints\r\nLink: </hint>\r\n\r\n"])
    head += chance.choice([b"HTTP/1.1 200 OK\r\n", b"HTTP/1.1 200\r\n", b"HTTP/1.1 200 OK\n"])
    head += b"x-empty:\r\nLINK:  </a> \r\nUpgrade: h2\r\nConnection: Upgrade\r\nlink: </b>\r\n"
    framing = chance.choice(["length", "chunks", "close"])
    if framing == "length":
        return head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body), True
    if framing == "close":
        return head + b"\r\n" + body, False
    chunks = b"".join(b"%x;a=b\r\n%b\r\n" % (len(it), it) for it in pieces(chance, body))
    return head + b"Transfer-Encoding: chunked\r\n\r\n%b0\r\nLink: </late>\r\n\r\n" % chunks, True


def pieces(chance, data):
    cuts = sorted({0, len(data), *(chance.randint(0, len(data)) for _ in range(12))})
    return [data[start:end] for start, end in pairwise(cuts)]


async def read(parts):
    answer = Answer(bool, bool, has_body=True)
    for part in parts:
        answer.feed(part)
    answer.closed()
    await answer.ended
    return answer


def test_however_a_response_is_split_it_is_whole_and_half_of_one_is_not():
    async def work():
        chance = random.Random(1)
        for _ in range(500):
            body = chance.randbytes(chance.choice([0, 1, 500]))
            sent, shows_its_end = framed(chance, body)
            answer = await read(pieces(chance, sent))
            assert (answer.status, b"".join(answer.chunks), answer.broke_off) == (200, body, False)
            assert answer.headers[b"Link"] == [b"</a>", b"</b>"]
            assert answer.headers[b"X-Empty"] == [b""]
            try:
                cut = await read(pieces(chance, sent[: chance.randrange(len(sent))]))
            except DownloadFailedError:
                continue
            assert cut.broke_off == shows_its_end

    asyncio.run(work())


def test_a_request_is_sent_as_it_stands(run):
    async def work(client):
        async with answering(OK, OK) as (url, asked):
            host, raw = url.split("/")[2].encode(), {"verbatim_url": True}
            await client.download(Request(f"{url}q?#part", headers={"A": ["1", "é"]}, meta=raw))
            await client.download(Request(url, method="POST", headers={"Host": "other"}))
        assert asked == [
            (0, b"GET /q? HTTP/1.1\r\nHost: %b\r\nA: 1\r\nA: \xc3\xa9\r\n\r\n" % host),
            (0, b"POST / HTTP/1.1\r\nHost: other\r\nContent-Length: 0\r\n\r\n"),
        ]

    run(work)


@pytest.mark.parametrize(
    ("path", "headers"),
    [("", {"A": "1\r\nB: 2"}), ("", {"A\nB": "2"}), ("a HTTP/1.1\r\nB: 2", {}), ("a b", {})],
)
def test_no_text_becomes_a_header(run, path, headers):
    async def work(client):
        async with answering(OK) as (url, asked):
            with pytest.raises(ValueError, match=r"line break|white space"):
                await client.download(
                    Request(url + path, headers=headers, meta={"verbatim_url": 1})
                )
        assert asked == []

    run(work)


@pytest.mark.parametrize(
    ("method", "first", "is_used_again"),
    [
        ("GET", OK, True),
        ("HEAD", OK[:-2], True),
        ("GET", b"HTTP/1.1 304 Not Modified\r\nContent-Length: 2\r\n\r\n", True),
        ("GET", b"HTTP/1.1 304 Not Modified\r\nContent-Length: 2\r\n\r\nno", False),
        ("HEAD", OK, False),
        ("GET", OK.replace(b"1.1", b"1.0"), False),
        ("GET", OK.replace(b"OK\r\n", b"OK\r\nConnection: close\r\n"), False),
        ("GET", OK + OK.replace(b"ok", b"no"), False),
        ("GET", [OK, OK.replace(b"ok", b"no")], False),
        ("GET", OK + b"junk", False),
        ("GET", [OK, HANG_UP], False),
    ],
)
def test_nothing_of_one_answer_is_taken_for_the_next(run, method, first, is_used_again):
    async def work(client):
        async with answering(first, OK) as (url, asked):
            assert (await client.download(Request(url, method=method))).body in (b"", b"ok")
            await asyncio.sleep(0.1)
            assert (await client.download(Request(url))).body == b"ok"
        assert [number for number, _ in asked] == [0, 0 if is_used_again else 1]

    run(work)


def test_only_a_read_is_sent_again_and_only_if_an_idle_connection_closed(run):
    async def work(client):
        async with answering(OK, HANG_UP, OK, HANG_UP, HANG_UP) as (url, asked):
            for _ in range(2):
                assert (await client.download(Request(url))).body == b"ok"
            for method in "POST", "GET":
                with pytest.raises(Unanswered):
                    await client.download(Request(url, method=method))
        assert [number for number, _ in asked] == [0, 0, 1, 1, 2]

    run(work)


@pytest.mark.parametrize(("end", "flags"), [(HANG_UP, []), (RESET, ["dataloss"])])
def test_a_body_of_no_stated_length_is_whole_only_if_it_ends_in_order(run, end, flags):
    async def work(client):
        async with answering([b"HTTP/1.1 200 OK\r\n\r\nSome", b" more", end]) as (url, _):
            assert (await client.download(Request(url))).flags == flags

    run(work)


def test_such_a_body_needs_no_closing_message_from_tls(run, certificate):
    site = Site({"/": lambda _: Reply(iter([bytes(300_000)]))}, certificate=certificate)

    async def work(client):
        return await asyncio.gather(*(client.download(Request(site.url)) for _ in range(20)))

    with closing(site):
        assert {(len(it.body), *it.flags) for it in run(work)} == {(300_000,)}


def test_a_late_answer_is_not_taken_for_the_next(run):
    async def work(client):
        async with answering(OK[:-2], OK) as (url, asked):
            with pytest.raises(DownloadTimeoutError):
                await client.download(Request(url, meta={"download_timeout": 0.5}))
            assert (await client.download(Request(url))).body == b"ok"
        assert [number for number, _ in asked] == [0, 1]

    run(work)


@pytest.mark.parametrize("line", [b"a" * 99, b"\r\nA: b", b"\r\n\r\nHTTP/1.1 100 Continue"])
def test_headers_without_end_are_refused(run, line):
    async def work(client):
        async with answering(b"HTTP/1.1 100 Continue\r\nA: b" + line * 60_000) as (url, _):
            with pytest.raises(Unreadable, match="over 256 KiB"):
                await client.download(Request(url))

    run(work)


def test_idle_connections_are_few_and_expire(run, monkeypatch):
    monkeypatch.setattr(pool, "_MAX_IDLE", 2)
    monkeypatch.setattr(pool, "_KEEP_ALIVE", 0.5)

    async def work(client):
        async with answering(*[OK] * 9) as (url, asked):
            for _ in range(2):
                await asyncio.gather(*(client.download(Request(url)) for _ in range(4)))
            await asyncio.sleep(1.5)
            await client.download(Request(url))
        assert asked[-1][0] == 6

    run(work)


@pytest.mark.parametrize("proxy_is_secure", [False, True])
def test_a_proxy_alone_gets_its_password(run, certificate, proxy_is_secure):
    secure = Site({"/": page(text="Secure")}, certificate=certificate)
    proxy = Site({None: page(text="Plain")}, certificate=certificate if proxy_is_secure else None)

    async def work(client):
        given = {"meta": {"proxy": proxy.origin}, "headers": {"proxy-authorization": "Basic eA=="}}
        urls = secure.url, secure.url, "http://site.example/a"
        return [(await client.download(Request(url, **given))).css("p::text").get() for url in urls]

    with closing(secure), closing(proxy):
        assert run(work) == ["Secure", "Secure", "Plain"]
    assert [hit.path for hit in proxy.hits] == [f"127.0.0.1:{secure.port}", "http://site.example/a"]
    assert [hit.headers["Proxy-Authorization"] for hit in proxy.hits] == ["Basic eA=="] * 2
    assert [hit.headers["Proxy-Authorization"] for hit in secure.hits] == [None] * 2


def test_failures_to_connect_name_their_cause(run):
    async def work(client):
        async with answering(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n") as (proxy, _):
            with pytest.raises(DownloadFailedError, match="CONNECT with 407"):
                await client.download(Request("https://site.example/", meta={"proxy": proxy}))
        with pytest.raises(DownloadConnectionRefusedError, match=proxy.split("/")[2]):
            await client.download(Request(proxy))

    run(work)
