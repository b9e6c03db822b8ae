"""The two calls, and the objects that they return."""

import pickle
import weakref
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

from urlrules.api.job import make_job
from urlrules.api.keywords import Keywords, Texts
from urlrules.api.process import WorkerProcess
from urlrules.outcome import Row

if TYPE_CHECKING:
    from urlrules.item import PageItem
    from urlrules.report.summary import Summary


def crawl(
    url: Texts | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[Keywords],
) -> "Crawl":
    """Crawl a site: ``for page in crawl("https://example.com", content="markdown")``.

    The keywords are urlrules' options, and ``settings`` holds Scrapy settings. The crawl starts
    with the loop, and stops if the loop is left. Raises InputError for bad options, before any
    request, and CrawlError from the loop if the crawl fails.
    """
    return Crawl(make_job({"url": url, **options}, settings))


def acrawl(
    url: Texts | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[Keywords],
) -> "AsyncCrawl":
    """The same as `crawl`, for ``async for``."""
    return AsyncCrawl(make_job({"url": url, **options}, settings))


class _Run:
    """What the two kinds of crawl share: the account of pages taken, and the results."""

    def __init__(self, job: bytes) -> None:
        self._worker = WorkerProcess(job)
        self._has_page = self._is_over = False
        weakref.finalize(self, self._worker.leave, wait=False)

    @property
    def summary(self) -> "Summary | None":
        """The counts and hints that end a crawl. None if it broke off before it could give them."""
        return self._ended().summary

    @cached_property
    def skipped(self) -> list[Row]:
        """A row with the reason for each URL that was left out or failed."""
        return list(self._ended().skipped())

    @property
    def complete(self) -> bool:
        """False if pages may be missing: some could not be fetched, or the crawl ended early."""
        return self._ended().result is True and self._is_over

    def _ended(self) -> WorkerProcess:
        if not self._worker.ended.is_set() and not self._worker.was_left:
            raise RuntimeError("The crawl has not ended. Read its results after the loop.")
        self._worker.leave()
        return self._worker

    def _ask(self) -> bool:
        """Asking for a page shows that the last is dealt with. Return whether more may come."""
        if self._worker.was_left:
            raise RuntimeError("This crawl was stopped when its loop was left. Start a new one.")
        if not self._worker.is_started:
            self._worker.start()
        if self._has_page:
            self._has_page = False
            self._worker.page_taken()
        return not self._is_over

    def _unpack(self, pickled: bytes | None, end: type[Exception]) -> "PageItem":
        if pickled is None:
            self._is_over = True
            result = self._worker.result
            raise result if isinstance(result, Exception) else end
        page: PageItem = pickle.loads(pickled)
        self._has_page = True
        return page


class Crawl(_Run):
    """One run of a crawl: its pages, to loop over once, and afterwards its results."""

    def __iter__(self) -> Iterator["PageItem"]:
        # A loop drops this generator as soon as it is left, even if the crawl has a name.
        with self, suppress(StopIteration):
            while True:
                yield next(self)

    def __next__(self) -> "PageItem":
        if not self._ask():
            raise StopIteration
        return self._unpack(self._worker.pages.get(), StopIteration)

    def close(self) -> None:
        """Stop the crawl, and wait until its process has ended."""
        self._worker.leave()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncCrawl(_Run):
    """A `Crawl` for ``async for``. It never blocks the event loop while it waits for a page."""

    def __aiter__(self) -> AsyncIterator["PageItem"]:
        return _AsyncLoop(self, self._worker)

    async def __anext__(self) -> "PageItem":
        if not self._ask():
            raise StopAsyncIteration
        await self._until(lambda: not self._worker.pages.empty())
        return self._unpack(self._worker.pages.get(), StopAsyncIteration)

    async def aclose(self) -> None:
        """Stop the crawl, and wait until its process has ended."""
        self._worker.leave(wait=False)
        await self._until(self._worker.ended.is_set)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def _until(self, condition: Callable[[], bool]) -> None:
        import asyncio  # It takes long to import, and a plain loop does without it.

        loop, arrived = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The event loop has been closed.
                loop.call_soon_threadsafe(arrived.set)

        self._worker.listeners.add(wake)
        try:
            while not condition():
                await arrived.wait()
                arrived.clear()
        finally:
            self._worker.listeners.discard(wake)


class _AsyncLoop:
    """Stops the crawl when ``async for`` lets go. An async generator would hear of it later."""

    def __init__(self, pages: AsyncCrawl, worker: WorkerProcess) -> None:
        self._pages = pages
        self._leave = weakref.finalize(self, worker.leave, wait=False)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> "PageItem":
        try:
            return await anext(self._pages)
        except BaseException:  # The traceback of a cancelled task keeps this object alive.
            self._leave()
            raise
