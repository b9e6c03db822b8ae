"""The smallest change of options that would turn a URL's outcome round."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from urlrules.documents import formats
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.options.definition import OPTIONS, Options
from urlrules.options.spelling import Value, spell
from urlrules.outcome import Refusal, Row
from urlrules.report.advice import Advice, Adviser
from urlrules.report.suggest import rule_for
from urlrules.storage.model import Entry, Page

_MOST_STEPS = 10


class Remedies:
    """Each change is tried, and followed by another if the URL would then be refused anew."""

    def __init__(self, policy: CrawlPolicy, restore: Callable[[Options], CrawlPolicy]) -> None:
        self._policy, self._restore = policy, restore

    def flipping(self, row: Row, entry: Entry, page: Page | None) -> list[Advice]:
        if row.reason is None:
            rule = rule_for(row.url, is_directory=False)
            text = "To leave it out and still follow its links:"
            return [Advice(text, spell("command", "index_exclude", rule))]
        steps: list[Advice] = []
        policy = self._policy
        while len(steps) < _MOST_STEPS:
            advice, changes = _step(policy, row, entry, page)
            if advice is None or advice in steps:
                break
            steps.append(advice)
            if not changes:
                break
            policy = self._restore(replace(policy.options, **changes))
            if not (refusal := refusal_of(policy, entry, page)):
                break
            row = row._replace(reason=refusal.reason, rule=refusal.rule, detail=refusal.detail)
        return steps


def refusal_of(policy: CrawlPolicy, entry: Entry, page: Page | None) -> Refusal | None:
    """Why a policy would not keep a URL that is found in the same way again."""
    again = Entry(entry.url, entry.depth, entry.source, entry.referrer, link_text=entry.link_text)
    again.hops, again.chain, again.redirects = entry.hops or 1, entry.chain, entry.redirects
    again.sitemap_level = entry.sitemap_level
    policy.admit(again)
    if again.reason:
        return Refusal(again.reason, again.rule, again.detail)
    if page and not policy.options.robots_meta:
        page.noindex = False
    if page or not again.wanted:
        return policy.refusal(again, page or Page(0))
    return None


def _step(
    policy: CrawlPolicy, row: Row, entry: Entry, page: Page | None
) -> tuple[Advice | None, dict[str, Any]]:
    """One piece of advice, and what it does to the options where that can be tried."""
    options = policy.options
    advice = _exact_advice(options, row, entry, page)
    advice = advice or Adviser(policy.url_filter.rules, "command").advise(row)
    if advice and advice.change:
        name, value = advice.change
        if OPTIONS[name].is_list:
            added = [value] if isinstance(value, str | int | float) else value
            return advice, {name: (*getattr(options, name), *added)}
        return advice, {name: value}
    if row.reason == "low-value":
        return advice, {"skip_low_value": False}
    name = {"not-indexed": "index_exclude", "extension": "skip_extensions"}.get(
        row.reason or "", "exclude"
    )
    if row.rule in (given := getattr(options, name) or ()):
        return advice, {name: tuple(it for it in given if it != row.rule)}
    return advice, {}


def _exact_advice(options: Options, row: Row, entry: Entry, page: Page | None) -> Advice | None:
    """Where the stored entry and page tell more than a row does."""

    def setting(text: str, option: str, value: Value) -> Advice:
        return Advice(text, spell("command", option, value), (option, value))

    if row.reason == "depth" and not row.rule:
        return setting("Go as deep as it lies.", "depth", entry.depth)
    if row.reason == "thin" and page and page.length is not None:
        return setting("Ask for no more text than it has.", "min_text", page.length)
    if row.reason == "extension" and options.skip_extensions is not None:
        return Advice(f"Take {row.rule} out of {spell('command', 'skip_extensions')}.")
    if row.reason == "extension" and row.rule in formats.EXTENSIONS:
        return setting("Crawl PDF, office and e-book files as pages.", "documents", True)
    return None
