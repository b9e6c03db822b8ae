"""Extensions and pipelines such as a project has."""

import asyncio
import json
import os
import pickle
import signal
import socket

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK


class Component:
    on = None

    @classmethod
    def from_crawler(cls, crawler):
        component = cls()
        component.crawler = crawler
        if cls.on:
            crawler.signals.connect(component.act, cls.on)
        return component


class Veto(Component):
    on = signals.request_scheduled

    def act(self, request):
        if "/p/" in request.url:
            raise IgnoreRequest


class Ping(Component):
    on = signals.spider_opened

    def act(self):
        self.crawler.engine.crawl(Request(self.crawler.settings["PING"]))


class StandInResolver(Component):
    """Answers for every name itself. moved.example is at loopback from the second time on."""

    on = signals.spider_opened

    def act(self):
        asked = []

        async def getaddrinfo(loop, name, port, **_):
            asked.append(name)
            if name != "127.0.0.1" and (name != "moved.example" or asked.count(name) == 1):
                raise socket.gaierror(socket.EAI_NONAME, "no such name")
            return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port or 0))]

        type(asyncio.get_running_loop()).getaddrinfo = getaddrinfo
        socket.gethostbyname = _only_loopback  # Twisted's way to ask


def _only_loopback(name):
    if name not in ("127.0.0.1", "moved.example"):
        raise socket.gaierror(socket.EAI_NONAME, "no such name")
    return "127.0.0.1"


class Downloads(Component):
    async def process_item(self, item):
        got = {}
        for name in "private", "moved", "flaky", "sneaky":
            request = Request(f"{item.url}file/{name}", NO_CALLBACK)
            try:
                got[name] = (await self.crawler.engine.download_async(request)).text
            except IgnoreRequest as error:
                got[name] = str(error)
        item.title = json.dumps(got)
        return item


class Pickler:
    def process_item(self, item):
        copy = pickle.loads(pickle.dumps(item))
        assert copy == item
        return copy


class KilledAtTheEnd(Component):
    """Kills the process when the crawl is over, before its output is in place."""

    on = signals.spider_closed

    def act(self):
        os.kill(os.getpid(), signal.SIGKILL)
