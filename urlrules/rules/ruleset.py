"""`Rules`: the lists, compiled once, and the decision on a URL."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from os import PathLike
from typing import Self

from urlrules.rules import implied
from urlrules.rules.domains import Domains
from urlrules.rules.errors import RuleError
from urlrules.rules.extensions import Extensions, bare_media_type
from urlrules.rules.files import read_rules_file
from urlrules.rules.form import Clause, plain_url, subject, subjects, text_subject
from urlrules.rules.lists import entry_error, split_list
from urlrules.rules.matcher import TIMED_OUT, Matcher
from urlrules.rules.routes import route_subjects
from urlrules.rules.rule import Rule, read_rule
from urlrules.rules.sites import WEB_SCHEMES
from urlrules.rules.verdict import Precedence, Verdict
from urlrules.urls.normal import normalize
from urlrules.urls.parts import hostname
from urlrules.urls.routes import continued, normal_route

MAX_RULES = 250_000
MAX_CHARACTERS = 20_000_000

_MEMO_SIZE = 50_000
_MALFORMED = Verdict(False, False, "malformed")
_SCHEME = Verdict(False, False, "scheme")
_OFF_SITE = Verdict(False, False, "off-site")
_SCHEME_ENTRY = re.compile(r"([a-z][a-z0-9+.-]*)(?::|://)?")

Entries = str | Iterable[str]


class Rules:
    """URL rules, compiled once. Each list is one string of entries or an iterable of them.

    Raises `RuleError` for an entry that cannot be used.
    """

    def __init__(
        self,
        *,
        include: Entries = (),
        exclude: Entries = (),
        index_include: Entries = (),
        index_exclude: Entries = (),
        allowed_domains: Entries = (),
        schemes: Entries = WEB_SCHEMES,
        skip_extensions: Entries = (),
        ignore_case: bool = False,
    ) -> None:
        self.schemes = _read_schemes(schemes)
        self._domains = Domains(allowed_domains) or None
        self._extensions = Extensions(skip_extensions) or None
        self.rules, clauses = _read_lists(
            include=split_list(include),
            exclude=split_list(exclude),
            index_include=split_list(index_include),
            index_exclude=split_list(index_exclude),
        )
        self.reads_link_text = bool(clauses["link"])
        self.reads_media_type = bool(clauses["type"])
        probe = plain_url(self.schemes.intersection(WEB_SCHEMES))
        self._urls = Matcher(clauses["url"], ignore_case=ignore_case, probe=probe)
        self._routes = Matcher(clauses["route"], ignore_case=ignore_case)
        self._links = Matcher(clauses["link"], ignore_case=False)
        self._types = Matcher(clauses["type"], ignore_case=False)
        self._precedence = Precedence(self.rules)
        #: The verdict for each set of patterns found so far, where nothing else has a say in it.
        self._verdicts: dict[tuple[int, ...], Verdict] = {}

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        """The rules in a rules file. Its ``[internal]`` section is for the crawler alone."""
        lists = read_rules_file(path)
        lists.pop("internal", None)
        ignore_case = lists.pop("ignore_case", None) == ["true"]
        return cls(**lists, ignore_case=ignore_case)

    def check(
        self,
        url: str,
        link_text: str | None = "",
        media_type: str | None = None,
        exempt: bool = False,
    ) -> Verdict:
        """The verdict on a URL.

        Without ``media_type``, ``type:`` rules refuse nothing. ``exempt`` skips the ``include``
        list, as for a start URL.
        """
        # Most URLs are in the one form already. The pass that matches the rules tells which,
        # unless the URL itself holds the characters that mark a subject's parts.
        text = "" if "\n" in url or "\x02" in url else subject(url)
        try:
            found = tuple(self._urls.search(text.encode()) or ())
        except UnicodeEncodeError:  # a lone surrogate
            found = ()
        by_url_alone = media_type is None and not exempt
        verdict = self._verdicts.get(found) if by_url_alone else None
        if verdict is None:
            if 1 in found:
                numbers = self._urls.rules(found, text)
            elif (normalized := normalize(url)) is None:
                return _MALFORMED
            elif normalized.partition(":")[0] not in self.schemes:
                return _SCHEME
            else:
                numbers = self._match_url(normalized, normal_route(url))
                url, by_url_alone = normalized, False
            if self.reads_link_text or media_type is not None:
                numbers += self._match_rest(link_text, media_type)
            verdict = self._precedence.decide(numbers, media_type is not None, exempt)
            if by_url_alone and not self.reads_link_text and self._urls.is_settled(found):
                if len(self._verdicts) > _MEMO_SIZE:
                    self._verdicts.clear()
                self._verdicts[found] = verdict
        if self._domains is not None and not self._domains.covers(hostname(url)):
            return _OFF_SITE
        if self._extensions is not None and (extension := self._extensions.match(url)):
            return Verdict(False, False, "extension", extension)
        return verdict

    def allows(self, url: str, link_text: str | None = "") -> bool:
        """Whether the URL may be fetched."""
        return self.check(url, link_text).allowed

    def filter(self, urls: Iterable[str]) -> list[str]:
        """The URLs that may be fetched, as they were given."""
        return [url for url in urls if self.check(url).allowed]

    def matching(
        self, url: str, link_text: str | None = "", media_type: str | None = None
    ) -> list[Rule]:
        """Every rule that matches, whatever the verdict, in the order of `rules`."""
        normalized = normalize(url)
        if normalized is None:
            return []
        numbers = self._match_url(normalized, normal_route(url))
        numbers += self._match_rest(link_text, media_type)
        return [self.rules[number] for number in sorted(set(numbers)) if number < TIMED_OUT]

    def asks_for_type(self, media_type: str) -> bool:
        """Whether a ``type:`` rule in ``include`` or ``index_include`` matches the media type."""
        return any(not self.rules[number].excludes for number in self._match_type(media_type))

    @cached_property
    def named_extensions(self) -> frozenset[str]:
        """The extensions that an include or index include names, itself or by its media type."""
        names = {
            name
            for rule in self.rules
            if not rule.excludes
            for name in implied.named_extensions(rule)
        }
        if self.reads_media_type:
            names.update(name for known, name in implied.known_types() if self.asks_for_type(known))
        return frozenset(names)

    @cached_property
    def start_urls(self) -> list[str]:
        """Where a crawl can start, going by the includes that name a site."""
        urls = (implied.start_url(rule) for rule in self.rules if rule.list == "include")
        return [url for url in dict.fromkeys(urls) if url]

    def _match_url(self, normalized: str, route: str = "") -> list[int]:
        numbers = [number for text in subjects(normalized) for number in self._urls.match(text)]
        if not route or not hostname(normalized):
            return numbers
        # The URL without its route is what gets requested, so an exclude holds for that too.
        numbers = [it for it in numbers if self.rules[it % TIMED_OUT].list == "exclude"]
        for text in route_subjects(normalized, route):
            numbers += self._routes.match(text)
        return numbers + self._match_url(continued(normalized, route))

    def _match_type(self, media_type: str) -> list[int]:
        if not self.reads_media_type:
            return []
        return self._types.match(text_subject(bare_media_type(media_type)))

    def _match_rest(self, link_text: str | None, media_type: str | None) -> list[int]:
        numbers = self._links.match(text_subject(link_text or "")) if self.reads_link_text else []
        return numbers if media_type is None else numbers + self._match_type(media_type)


def _read_schemes(entries: Entries) -> frozenset[str]:
    schemes = set()
    for position, entry in enumerate(split_list(entries), 1):
        scheme = _SCHEME_ENTRY.fullmatch(entry.lower())
        if not scheme:
            problem = "it is not one scheme such as 'https'."
            raise entry_error(entry, "schemes entry", position, problem)
        schemes.add(scheme[1])
    return frozenset(schemes or WEB_SCHEMES)


def _read_lists(**lists: list[str]) -> tuple[tuple[Rule, ...], dict[str, list[tuple[int, Clause]]]]:
    """The rules, and their numbered clauses by what they are matched with."""
    count = sum(map(len, lists.values()))
    if count > MAX_RULES:
        raise RuleError(
            f"There are {count:,} rules, and the limit is {MAX_RULES:,}. Cover several with one "
            "pattern, or give a list of pages to fetch as url_file."
        )
    size = sum(len(entry) for entries in lists.values() for entry in entries)
    today = date.today()
    rules: list[Rule] = []
    clauses: dict[str, list[tuple[int, Clause]]] = {"url": [], "route": [], "link": [], "type": []}
    for name, entries in lists.items():
        for position, entry in enumerate(entries, 1):
            rule, translated = read_rule(entry, name, position, today)
            for clause in translated:
                part = "route" if clause.on_route else rule.kind
                clauses.get(part, clauses["url"]).append((len(rules), clause))
                size += clause.repeats
            if size > MAX_CHARACTERS:
                raise RuleError(
                    f"The rules come to more than {MAX_CHARACTERS:,} characters, with counted "
                    "repeats written out. Use fewer or shorter rules."
                )
            rules.append(rule)
    return tuple(rules), clauses
