"""Recording how a claimed URL ends: as a page, as a row, or back in the queue."""

from scrapy.crawler import Crawler

from urlrules.fetch.retry import FetchFailure
from urlrules.fetch.throttle import Throttle
from urlrules.frontier.frontier import Frontier
from urlrules.outcome import Refusal
from urlrules.site.seeding import Seeder
from urlrules.site.task import CrawlTask
from urlrules.storage.model import Entry, Page

Kept = tuple[Entry, Page]


class Outcomes:
    """Tells the frontier, the throttle and the seeder what has become of each task."""

    def __init__(
        self,
        frontier: Frontier,
        throttle: Throttle,
        seeder: Seeder,
        crawler: Crawler,
        run: str,
    ) -> None:
        self._frontier, self._throttle, self._seeder = frontier, throttle, seeder
        self._crawler, self._run = crawler, run

    def page(self, task: CrawlTask, page: Page, *, emit: bool = True) -> Kept | None:
        """Return the page if it is kept and nothing stands in the way of emitting it."""
        self._seeder.settled(task.entry, page)
        entry = self._frontier.finish(task.claim, page, self._run if emit else None)
        return (entry, page) if entry else None

    def no_page(
        self, task: CrawlTask, refusal: Refusal | None, *, status: int = 0, outage: bool = False
    ) -> None:
        """A URL that is skipped, or with no ``refusal`` a sitemap that has been read."""
        self._seeder.settled(task.entry, None, is_sitemap=refusal is None)
        if outage:
            self._crawler.stats.inc_value("urlrules/unreachable")
        self._frontier.end(task.claim, refusal, status=status, outage=outage)

    def failure(self, task: CrawlTask, failure: FetchFailure) -> None:
        """Queue the URL again if it has a try left."""
        claim = task.claim
        if failure.refusal:
            return self.no_page(task, failure.refusal)
        if not failure.cost:
            if failure.status:
                self._throttle.answered(claim, None)
        elif (wait := self._throttle.failed(claim, failure, task.entry.attempts)) is not None:
            self._crawler.stats.inc_value("urlrules/retries")
            return self._frontier.release(claim, wait, failure.cost)
        refusal = Refusal("failed", None, failure.detail)
        return self.no_page(task, refusal, status=failure.status, outage=failure.may_pass)

    def put_back(self, task: CrawlTask, wait: float = 0) -> None:
        """Queue the URL as if it had not been asked for."""
        self._frontier.release(task.claim, wait)

    def again(self, task: CrawlTask) -> None:
        """Ask for the URL once more, and without validators."""
        self._frontier.release(task.claim, attempts=1)
