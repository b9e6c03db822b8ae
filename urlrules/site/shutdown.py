"""The end of a run: whether its output can be trusted, its explanation, and its state."""

from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from urlrules import compat
from urlrules.frontier import rounds
from urlrules.frontier.counters import STARTS_ANSWERED
from urlrules.frontier.frontier import Frontier
from urlrules.frontier.outage import no_start
from urlrules.frontier.outbox import Outbox
from urlrules.item import PageItem
from urlrules.output.feeds import Feeds
from urlrules.site.explanation import Explanation
from urlrules.site.pages import PageReader
from urlrules.site.run_error import RunError
from urlrules.urls.identity import ParamStripper


class Shutdown:
    """Puts the output in place, explains the run, and only then counts its pages as delivered."""

    def __init__(
        self,
        crawler: Crawler,
        frontier: Frontier,
        outbox: Outbox,
        feeds: Feeds,
        pages: PageReader,
        explanation: Explanation,
        error: RunError,
    ) -> None:
        self._crawler, self._frontier, self._outbox = crawler, frontier, outbox
        self._feeds, self._pages = feeds, pages
        self._explanation, self._error = explanation, error
        self.output_starts_empty = feeds.start_empty
        crawler.signals.connect(self._item_error, signals.item_error)

    async def run(self, *, complete: bool, all_sent: bool) -> None:
        """Called once the feeds are closed."""
        store, crawl, error = self._frontier.store, self._frontier.crawl, self._error
        notes = await self._pages.close()
        state_is_sound = not error
        is_news = self._settle_output(complete)
        delivered = all_sent and not error and not crawl.finished
        with error.catching():
            if state_is_sound:
                self._explanation.give(notes, complete=complete)
            if crawl.review and crawl.review.held:
                error.set(self._explanation.held(crawl.review.held))
            elif (
                state_is_sound and complete and not {STARTS_ANSWERED, "kept"} & set(store.counters)
            ):
                error.set(no_start(store))
            # This comes last: a run that is killed any earlier emits its pages again.
            if delivered and (complete or is_news or not self._feeds.start_empty):
                self._outbox.confirm()
                if complete:
                    rounds.finish(store, crawl)
            store.close()
        if error or self._explanation.failed:
            compat.mark_failed(self._crawler)

    def _settle_output(self, complete: bool) -> bool:
        """Return whether this run's files replace the old ones."""
        store, crawl, error = self._frontier.store, self._frontier.crawl, self._error
        again = " Mend the cause and run the same command again." if store.durable else ""
        if not self._feeds.are_whole():
            error.set(f"The output could not be written in full.{again}")
        has_pages = bool({"kept", "gone"} & store.counters.keys()) and not crawl.finished
        is_news = has_pages and crawl.stands and (complete or not crawl.baseline) and not error
        try:
            self._feeds.settle(replace=is_news)
        except OSError as cause:
            error.set(f"The output could not be put in place ({cause}).{again}")
        return is_news

    def _item_error(self, item: Any) -> None:
        if isinstance(item, PageItem):
            stripper = ParamStripper(self._frontier.crawl.plan.strip_params)
            with self._error.catching():
                self._frontier.undeliver(stripper.key(item.url))
