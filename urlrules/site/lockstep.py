"""Parsing the pages that have arrived together one step at a time, which takes less CPU."""

import asyncio

from urlrules.extract.steps import Steps
from urlrules.parse.parser import ParsedPage

#: The bytes of the pages whose trees are held at once. A larger page goes alone.
_GROUP_SIZE = 400_000
#: The turns of the event loop that a busy crawl waits for more pages. A response takes about so
#: many from its socket to here.
_TURNS = 6

_Job = tuple[Steps[ParsedPage], asyncio.Future[ParsedPage]]


class Lockstep:
    """Gathers the pages of a few turns of the event loop, and parses them together.

    Their next requests then leave together too, so each part of Scrapy also runs for many at once.
    """

    def __init__(self) -> None:
        self._groups: list[list[_Job]] = []
        self._room = 0
        #: None are worth waiting while pages come one at a time.
        self._turns = 0

    def parse(self, steps: Steps[ParsedPage], size: int) -> asyncio.Future[ParsedPage]:
        loop = asyncio.get_running_loop()
        if not self._groups:
            loop.call_soon(self._run, self._turns)
        if not self._groups or size > self._room:
            self._groups.append([])
            self._room = _GROUP_SIZE
        self._room -= size
        self._groups[-1].append((steps, parsed := loop.create_future()))
        return parsed

    def _run(self, turns_left: int) -> None:
        if turns_left:
            asyncio.get_running_loop().call_soon(self._run, turns_left - 1)
            return
        groups, self._groups = self._groups, []
        self._turns = _TURNS if sum(map(len, groups)) > 1 else 0
        for jobs in groups:
            while jobs := [job for job in jobs if _goes_on(*job)]:
                pass


def _goes_on(steps: Steps[ParsedPage], parsed: asyncio.Future[ParsedPage]) -> bool:
    """Take one step."""
    if parsed.cancelled():
        return False
    try:
        next(steps)
    except StopIteration as end:
        parsed.set_result(end.value)
    except Exception as error:
        # With this frame in it, the traceback would close a cycle that holds on to the page.
        parsed.set_exception(
            error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
        )
    return not parsed.done()
