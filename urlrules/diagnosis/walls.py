"""What keeps a crawl from the content: a login, nofollow, a "load more" control, soft 404s."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from urlrules.diagnosis.evidence import Evidence
from urlrules.options.definition import Options
from urlrules.options.spelling import Interface, spell
from urlrules.report.suggest import rule_for
from urlrules.report.summary import counted
from urlrules.storage.model import Entry, Page

_LEAST_ALIKE = 5
#: The share of the URLs from which on a login is a wall, and no mere account page.
_WALLED = 0.2
_MOST_NAMED = 10
_LOGIN_URL = re.compile(r"\b(?:log-?[io]n|sign[-_]?in|sso|oauth2?|authorize|saml)\b", re.IGNORECASE)


class Walls:
    """Each method words the hint on one obstacle, if the crawl met it."""

    def __init__(self, evidence: Evidence, options: Options, interface: Interface) -> None:
        self._evidence, self._options, self._interface = evidence, options, interface
        largest = sorted(evidence.by_content(), key=len, reverse=True)[:5]
        pages = evidence.pages([keys[0] for keys in largest])
        self._alike = [(keys, pages[keys[0]]) for keys in largest if keys[0] in pages]
        #: The contents that a hint has shown to be a notice in the place of pages.
        self.notices: set[str] = set()
        self.has_login = False

    def hints(self) -> Iterator[str]:
        found = self._not_found(), self._login(), self._nofollow(), self._load_more()
        return (hint for hint in found if hint)

    def _login(self) -> str | None:
        interface, options = self._interface, self._options
        redirected, shown = self._login_redirects(), self._login_pages()
        if wall := redirected or shown:
            what, url = wall
            form = f"{spell(interface, 'login_url', url)} and {spell(interface, 'login_data')}"
            cure = f"Log in with {form} for each of the form's fields, or give a browser's cookies"
            cure += f" as {spell(interface, 'cookie_file')}."
        elif count := self._walled([it for _, it in self._evidence.sample if it.status == 401]):
            what = f"{counted(count, 'URL')} answered 401"
            cure = (
                "Put user:password@ before the host of the start URL, or give a token as "
                f"{spell(interface, 'header')}."
            )
        else:
            return None
        self.has_login = True
        if options.login_url or options.cookie_file:
            cure = "The login that was given does not open them: check it, or renew the cookies."
        return f"the site wants a login: {what}. {cure}"

    def _walled(self, entries: list[Entry]) -> int:
        """How many URLs are like these of the sample, if they are enough for a wall."""
        is_many = len(entries) >= max(3, _WALLED * len(self._evidence.sample))
        if is_many or any(entry.source == "start" for entry in entries):
            return round(len(entries) / self._evidence.share) if is_many else len(entries)
        return 0

    def _login_redirects(self) -> tuple[str, str] | None:
        by_place: dict[str, list[Entry]] = defaultdict(list)
        for _, entry in self._evidence.sample:
            if entry.target:
                by_place[entry.target.partition("?")[0]].append(entry)
        for place, entries in sorted(by_place.items(), key=lambda it: -len(it[1]))[:3]:
            page = self._evidence.page(entries[0].target or "")
            is_named = bool(_LOGIN_URL.search(place))
            # A home page may have a login form in its corner.
            is_login = (
                page.asks_for_password and (is_named or _is_short(page)) if page else is_named
            )
            if is_login and (count := self._walled(entries)):
                self.notices.add(page.hash if page else "")
                return f"{counted(count, 'URL')} led to {place}", place
        return None

    def _login_pages(self) -> tuple[str, str] | None:
        sampled = dict(self._evidence.sample)
        for keys, page in self._alike:
            if not page.asks_for_password or page.hash in self.notices or not _is_short(page):
                continue
            places = {key.partition("?")[0]: sampled[key] for key in keys}
            is_all = len(keys) >= self._evidence.answered - 2
            if (len(places) >= 3 or is_all) and self._walled(list(places.values())):
                self.notices.add(page.hash)
                url = min((sampled[key].url for key in keys), key=len)
                return f"{counted(self._count(page.hash), 'kept page')} showed only its form", url
        return None

    def _count(self, hash: str) -> int:
        return sum(it.hash == hash and it.state == "kept" for _, it in self._evidence.answers())

    def _nofollow(self) -> str | None:
        evidence = self._evidence
        if not (count := evidence.store.counters.get("skipped/nofollow", 0)):
            return None
        step = len(evidence.sample) // 30 + 1
        pages = evidence.pages([key for key, _ in evidence.sample[::step]]).values()
        says = Counter(page.nofollow for page in pages if not page.redirect)
        if says[True] <= 3 * says[False]:
            return None
        return (
            f"the whole site says nofollow, which left {counted(count, 'URL')} unfetched. If "
            f"you may crawl it, {spell(self._interface, 'robots_meta', False)} follows such links."
        )

    def _load_more(self) -> str | None:
        evidence = self._evidence
        if self._options.click or not evidence.load_more:
            return None
        [(css, count)] = evidence.load_more.most_common(1)
        always = spell(self._interface, "render", "always")
        click = spell(self._interface, "click", css or None) + ("" if css else " with CSS for it")
        return (
            f"a 'load more' control on {counted(count, 'page')} "
            f"({'e.g. ' * (count > 1)}{evidence.load_more_examples[css]}) may hide links. "
            f"{click}{',' * (self._interface == 'python')} {always} presses it."
        )

    def _not_found(self) -> str | None:
        for keys, page in self._alike:
            if len(keys) >= _LEAST_ALIKE and page.says_not_found and page.length is not None:
                self.notices.add(page.hash)
                count = self._count(page.hash)
                found = f"{count:,} kept pages have the same not-found text (e.g. {keys[0]})."
                return f"{found} {self._not_found_cure(page.hash, page.length, count)}"
        return None

    def _not_found_cure(self, hash: str, length: int, count: int) -> str:
        kept = (pair for pair in self._evidence.answers() if pair[1].state == "kept")
        urls, others = list[str](), 0
        while chunk := list(islice(kept, 50)):
            urls += [it.url for _, it in chunk if it.hash == hash][: _MOST_NAMED - len(urls)]
            pages = self._evidence.pages([key for key, it in chunk if it.hash != hash]).values()
            others += sum(it.length is not None and it.length <= length for it in pages)
        if others and count <= _MOST_NAMED:
            rules = [rule_for(url, is_directory=False) for url in urls]
            return f"{spell(self._interface, 'index_exclude', rules)} drops them."
        also = f"{counted(others, 'other page')} as short" if others else "no other page"
        return f"{spell(self._interface, 'min_text', length + 1)} drops them, and {also}."


def _is_short(page: Page) -> bool:
    return (page.length or 0) < 1000
