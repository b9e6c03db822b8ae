"""The server of a generated site: PORT FOLDER SHAPE. It runs in a process of its own.

The pages form a tree, and page 0 is ``/``. A file in FOLDER is served in place of a page, and one
whose name ends in ``.packed`` as gzipped HTML. ``/_traffic`` tells what was asked for since the
last such call.
"""

import asyncio
import json
import re
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import uvloop
from aiohttp import web

_PAGE = re.compile(r"/(?:part-\d+/page-(\d+)\.html)?")
_PARAGRAPH = "<p>" + "A generated page has a few plain sentences for its content. " * 6 + "</p>"


class Shape(NamedTuple):
    pages: int = 1
    #: How many pages each page is the first to link to. With 0, no page has links.
    branches: int = 0
    hosts: int = 1
    #: Seconds before each answer.
    latency: float = 0


@dataclass
class Traffic:
    """The requests for generated pages."""

    pages: int = 0
    first_asked: float = 0
    last_answered: float = 0
    most_at_once: int = 0

    @property
    def pages_a_second(self) -> float:
        return self.pages / (self.last_answered - self.first_asked)


def host_of(number: int) -> str:
    return f"127.0.0.{2 + number}"


def path_of(page: int) -> str:
    return f"/part-{page % 100}/page-{page}.html" if page else "/"


class Generator:
    def __init__(self, port: int, folder: Path, shape: Shape) -> None:
        self._port, self._shape = port, shape
        self._files = {f"/{file.name}": file for file in folder.iterdir()}
        self._traffic = Traffic()
        self._at_once = 0

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == "/_traffic":
            traffic, self._traffic = self._traffic, Traffic()
            return web.json_response(asdict(traffic))
        if request.path in self._files:
            return self._file(self._files[request.path])
        found = _PAGE.fullmatch(request.path)
        if not found or (page := int(found[1] or 0)) >= self._shape.pages:
            await asyncio.sleep(self._shape.latency)
            return web.Response(status=404)
        await self._count_and_wait()
        headers = {"ETag": f'"{page}"'}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(text=self._html(page), content_type="text/html", headers=headers)

    async def _count_and_wait(self) -> None:
        traffic = self._traffic
        traffic.pages += 1
        traffic.first_asked = traffic.first_asked or time.monotonic()
        self._at_once += 1
        traffic.most_at_once = max(traffic.most_at_once, self._at_once)
        try:
            await asyncio.sleep(self._shape.latency)
        finally:
            self._at_once -= 1
        traffic.last_answered = time.monotonic()

    def _file(self, file: Path) -> web.FileResponse:
        packed = {"Content-Type": "text/html", "Content-Encoding": "gzip"}
        return web.FileResponse(file, headers=packed if file.suffix == ".packed" else None)

    def _html(self, page: int) -> str:
        pages, branches = self._shape.pages, self._shape.branches
        children = range(page * branches + 1, min((page + 1) * branches + 1, pages))
        linked = [0, max(page - 1, 0) // branches, *children] if branches else []
        links = "".join(f'<li><a href="{self._href(it)}">Page {it}</a>' for it in linked)
        return (
            f'<!doctype html><html lang="en"><head><title>Page {page}</title></head><body>'
            f"<nav><ul>{links}</ul></nav><main><h1>Page {page}</h1>{_PARAGRAPH * 3}</main>"
        )

    def _href(self, page: int) -> str:
        hosts = self._shape.hosts
        origin = f"http://{host_of(page % hosts)}:{self._port}" if hosts > 1 else ""
        return origin + path_of(page)


async def serve(port: int, folder: Path, shape: Shape) -> None:
    server = web.Server(Generator(port, folder, shape).answer, access_log=None)
    loop = asyncio.get_running_loop()
    hosts = [host_of(number) for number in range(shape.hosts)]
    await (await loop.create_server(server, hosts, port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1]), Path(sys.argv[2]), Shape(*json.loads(sys.argv[3]))))
