"""Parsing the pages that have arrived together one step at a time, which takes less CPU."""

import asyncio

from urlrules.extract.steps import Steps
from urlrules.parse.parser import ParsedPage

#: The bytes of the pages whose trees are held at once. A larger page goes alone.
_GROUP_SIZE = 400_000

_Job = tuple[Steps[ParsedPage], asyncio.Future[ParsedPage]]


class Lockstep:
    """Gathers the pages of one turn of the event loop, and parses them in the next."""

    def __init__(self) -> None:
        self._groups: list[list[_Job]] = []
        self._room = 0

    def parse(self, steps: Steps[ParsedPage], size: int) -> asyncio.Future[ParsedPage]:
        loop = asyncio.get_running_loop()
        if not self._groups:
            loop.call_soon(self._run)
        if not self._groups or size > self._room:
            self._groups.append([])
            self._room = _GROUP_SIZE
        self._room -= size
        self._groups[-1].append((steps, parsed := loop.create_future()))
        return parsed

    def _run(self) -> None:
        groups, self._groups = self._groups, []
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
