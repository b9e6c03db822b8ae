"""What other options would change in a stored crawl."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from urlrules.diagnosis.replay import Replay, StoredSite
from urlrules.diagnosis.restoring import OLD_FORMAT, restored_options
from urlrules.errors import InputError
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier.keeping import cap_reached
from urlrules.frontier.views import SITEMAP_KEY
from urlrules.options.definition import Options
from urlrules.outcome import ELSEWHERE
from urlrules.rules import Rule, Rules
from urlrules.storage.model import Entry
from urlrules.urls.identity import ParamStripper


class Dropped(NamedTuple):
    """A kept page that would be left out. ``stripped`` says that it merges into another URL."""

    url: str
    reason: str | None
    rule: str | None


class CutOff(NamedTuple):
    """A kept page that nothing would lead to, and the skipped URL on its former way."""

    url: str
    behind: str | None


class Shadowed(NamedTuple):
    """A rule whose every match another rule decides on."""

    rule: Rule
    by: list[Rule]


@dataclass
class Preview:
    """The differences between a stored crawl and the same crawl under other options."""

    kept_before: int = 0
    dropped: list[Dropped] = field(default_factory=list)
    cut_off: list[CutOff] = field(default_factory=list)
    #: Pages that were fetched, and would now be kept.
    added: list[str] = field(default_factory=list)
    #: URLs that would now be requested. The state cannot tell what they hold or lead to.
    unknown: list[str] = field(default_factory=list)
    unmatched: list[Rule] = field(default_factory=list)
    shadowed: list[Shadowed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def kept_after(self) -> int:
        return self.kept_before - len(self.dropped) - len(self.cut_off) + len(self.added)


def preview(site: StoredSite, options: Options) -> Preview:
    """Raises InputError for options that the state has no evidence for."""
    _check_answerable(site, options)
    replay = Replay(site, options)
    after, result = replay.outcomes, Preview(notes=list(_notes(site)))
    blockers, stays = _Blockers(site, after), set()
    strips_others = list(options.strip_params) != site.plan.strip_params
    for key, entry in site.entries.items():
        if entry.state != "kept" or entry.sitemap_level or replay.policy.is_removed(key):
            continue
        result.kept_before += 1
        new_key = replay.policy.key(key) if strips_others else key
        if (now := after.get(new_key)) is None:
            result.cut_off.append(CutOff(entry.url, blockers.behind(entry)))
        elif now.state != "kept":
            result.dropped.append(Dropped(entry.url, now.reason, now.rule))
        elif new_key in stays or (new_key != key and new_key not in replay.stand_ins):
            result.dropped.append(Dropped(entry.url, "stripped", None))
        else:
            stays.add(new_key)
    for key, entry in after.items():
        if key not in stays and not entry.sitemap_level and entry.state != "skipped":
            (result.added if entry.state == "kept" else result.unknown).append(entry.url)
    _judge_rules(result, replay.policy.url_filter.rules, _site_urls(site, after))
    if result.unknown and (result.cut_off or result.unmatched or result.shadowed):
        result.notes.append(
            "The URLs that were never fetched may lead to pages that seem cut off, or to URLs "
            "for the rules that seem idle."
        )
    return result


def _check_answerable(site: StoredSite, options: Options) -> None:
    if not site.entries:
        raise InputError(f"state {site.store.name} holds no pages yet. Run the crawl first.")
    before = restored_options(site.plan)
    if _reads_link_text(options) and not (site.plan.has_login or _reads_link_text(before)):
        raise InputError(
            "a link: rule cannot be previewed: the stored crawl had none, so it did not keep "
            "the texts of links."
        )
    if options.min_text and site.plan.content == "none" and not before.min_text:
        raise InputError("min_text cannot be previewed: the stored crawl extracted no text.")


def _reads_link_text(options: Options) -> bool:
    return CrawlPolicy(options).reads_link_text


def _notes(site: StoredSite) -> Iterator[str]:
    crawl = site.crawl
    if site.plan.others is None:
        yield OLD_FORMAT
    if not crawl.stands:
        yield (
            f"The latest resync is {'held' if crawl.is_held else 'not finished'}, so this is "
            "about the last good crawl. URLs that failed in that one count as never fetched."
        )
    elif cap_reached(site.store, crawl):
        yield "The stored crawl reached its cap. What it set aside would take any freed room."
    elif not crawl.finished:
        yield "The stored crawl is not finished."


class _Blockers:
    """Finds the first URL on a page's former way that the new options skip."""

    def __init__(self, site: StoredSite, after: dict[str, Entry]) -> None:
        self._before, self._after = site.entries, after
        self._key = ParamStripper(site.plan.strip_params).key
        self._found: dict[str, str | None] = {}

    def behind(self, entry: Entry) -> str | None:
        passed: dict[str, None] = {}
        blocker, url = None, entry.referrer
        while url and url not in passed:
            if url in self._found:
                blocker = self._found[url]
                break
            passed[url] = None
            key = url if url in self._before else self._key(url)
            key = key if key in self._before else SITEMAP_KEY + key
            if key in self._after:
                blocker = url
                break
            url = self._before[key].referrer if key in self._before else None
        self._found.update(dict.fromkeys(passed, blocker))
        return blocker


def _site_urls(site: StoredSite, after: dict[str, Entry]) -> Iterator[Entry]:
    yield from (entry for entry in after.values() if entry.reason not in ELSEWHERE)
    for key, entry in site.entries.items():
        if key not in after and entry.reason not in ELSEWHERE:
            yield entry


def _judge_rules(result: Preview, rules: Rules, urls: Iterable[Entry]) -> None:
    if not rules.rules:
        return
    # By id: hashing a rule for each match would cost as much as matching it.
    by_id = {id(rule): rule for rule in rules.rules}
    together: Counter[tuple[int, ...]] = Counter()
    deciding = set()
    for entry in urls:
        together[tuple(map(id, rules.matching(entry.url, entry.link_text)))] += 1
        deciding.add(entry.rule)
    hits: Counter[int] = Counter()
    for matched, count in together.items():
        hits.update(dict.fromkeys(matched, count))
    needed, rivals = set(), dict[int, dict[int, None]]()
    for matched in together:
        widest_first = sorted(matched, key=lambda it: -hits[it])
        for place, own in enumerate(widest_first):
            stronger = [
                other
                for at, other in enumerate(widest_first)
                if _overrules(by_id[other], by_id[own], is_wider=at < place)
            ]
            if stronger:
                rivals.setdefault(own, {})[stronger[0]] = None
            else:
                needed.add(own)
    for own, rule in by_id.items():
        if own in rivals and own not in needed:
            result.shadowed.append(Shadowed(rule, [by_id[other] for other in rivals[own]]))
        elif (
            not hits[own] and rule.kind != "type" and not (rule.excludes and rule.text in deciding)
        ):
            result.unmatched.append(rule)


def _overrules(other: Rule, rule: Rule, *, is_wider: bool) -> bool:
    """Whether ``rule`` has no say on a URL that ``other`` matches too."""
    if other.list == rule.list:
        return is_wider and (rule.excludes or other.group == rule.group)
    return other.list == "exclude" or (other.list, rule.list) == ("index_exclude", "index_include")
