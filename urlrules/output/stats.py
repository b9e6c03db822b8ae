"""A round's counters as Scrapy stats."""

from scrapy.statscollectors import StatsCollector

from urlrules.frontier.counters import BYTES
from urlrules.frontier.frontier import Frontier
from urlrules.outcome import REASONS
from urlrules.output.progress import total

CHANGES = ("new", "changed", "unchanged", "gone")


def publish_stats(stats: StatsCollector, frontier: Frontier, *, final: bool = False) -> None:
    counters = frontier.store.counters
    values = {name: counters.get(name, 0) for name in ("kept", BYTES)}
    values |= {name: counters.get(name, 0) * frontier.crawl.stands for name in CHANGES}
    values |= {f"skipped/{reason}": counters.get(f"skipped/{reason}", 0) for reason in REASONS}
    if final:
        set_aside = total(counters, "queued/") + counters.get("waiting", 0)
        values[f"skipped/{frontier.cap or 'page-limit'}"] += set_aside
    for name, value in values.items():
        if value or stats.get_value(f"urlrules/{name}"):
            stats.set_value(f"urlrules/{name}", value)
