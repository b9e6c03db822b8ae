"""A crawl's login: made before the first page, watched in every answer, and made again."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from functools import partial
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from urlrules import compat
from urlrules.browser.rendered import Rendered
from urlrules.fetch.cookies import SESSION, SessionStamp
from urlrules.fetch.requests import Requests
from urlrules.login.client import LoginError
from urlrules.login.credentials import Credentials
from urlrules.login.form import LoginForm
from urlrules.login.renderer import CHECK_RENDERED
from urlrules.login.signs import Doubt, SignReader, Signs
from urlrules.login.witnesses import Probe, Status, Witnesses
from urlrules.outcome import Refusal
from urlrules.storage.model import Entry
from urlrules.urls.parts import hostname, is_web_url, registered_domain, site_of

logger = logging.getLogger(__name__)

#: How often, and for how many seconds, a URL in doubt waits for other pages to settle the matter.
_DEFERRALS, _DEFERRED_FOR = 2, 1.0
#: Logins in a row after which no page came.
_FUTILE_LOGINS = 5
_LOGIN_PAGE = Refusal("low-value", "login", "It is the login page.")


class Refetch(Exception):
    """The answer may be one for a visitor, so its URL goes back in the queue."""

    def __init__(self, wait: float = 0) -> None:
        self.wait = wait


class NotAPage(Exception):
    """The answer demands a login, though the session is sound."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class Session:
    """Lets no answer count that an expired login may have caused.

    Its checks raise `Refetch`, `NotAPage`, `NoAnswer`, or `LoginError` if the crawl has to stop.
    """

    def __init__(
        self,
        crawler: Crawler,
        credentials: Credentials,
        requests: Requests,
        reader: SignReader,
        probe: Probe,
        form: LoginForm | None,
    ) -> None:
        self._crawler, self._credentials, self._requests = crawler, credentials, requests
        self._reader, self._probe, self._form = reader, probe, form
        self._witnesses: defaultdict[str, Witnesses] = defaultdict(lambda: Witnesses(probe))
        self._stamp = SessionStamp()
        #: One answer in doubt is looked into at a time, and its finding serves those that wait.
        self._turn = asyncio.Lock()
        #: For each site and kind of check, when the last one that found the session alive began.
        self._alive_at: dict[tuple[str, bool], float] = {}
        self._deferred: Counter[str] = Counter()
        self._refetched: set[str] = set()
        self._futile_logins = 0
        self._error: LoginError | None = None

    @property
    def is_ready(self) -> bool:
        """False during a login, which other requests would only disturb."""
        return self._stamp.is_current

    async def open(self) -> None:
        """Start afresh from the user's cookies, and log in if there is a form."""
        self._stamp.is_current = False
        cookies = self._credentials.saved.cookies
        if (cookies or self._form) and not compat.reset_cookies(self._crawler, cookies):
            raise LoginError(
                "cookie_file and login_url need Scrapy's CookiesMiddleware, which the project's "
                "DOWNLOADER_MIDDLEWARES turns off."
            )
        if self._form:
            await self._form.submit()
            self._crawler.stats.inc_value("urlrules/logins")
        self._stamp = SessionStamp()

    def refusal(self, entry: Entry) -> Refusal | None:
        """Opening the login form again may begin a new, empty session."""
        is_form = entry.source != "start" and self._reader.is_only_for_logging_in(entry.url)
        return _LOGIN_PAGE if is_form else None

    def meta(self, entry: Entry) -> dict[str, Any]:
        """What a page's request carries."""
        meta = {SESSION: self._stamp, CHECK_RENDERED: partial(self._check_rendered, entry)}
        # An HTTP cache may hold the very answer that was in doubt.
        return meta | ({"dont_cache": True} if entry.url in self._refetched else {})

    async def check(self, entry: Entry, response: Response) -> None:
        if not self._covers(entry):
            return
        if response.status == 304:
            self._answered(entry.url, None)
        elif signs := self._reader.of_response(entry.url, response):
            await self._judge(entry, response, signs)

    async def _check_rendered(self, entry: Entry, response: Response, rendered: Rendered) -> None:
        if not self._covers(entry):
            return
        reader, url = self._reader, entry.url
        if signs := reader.of_rendered(url, rendered) or reader.of_source(url, response):
            await self._judge(entry, response, signs)

    def _covers(self, entry: Entry) -> bool:
        if entry.hops and entry.source != "start":
            return False
        domains, url = self._credentials.domains, entry.url
        return registered_domain(hostname(url)) in domains or self._requests.has_secrets(url)

    async def _judge(self, entry: Entry, response: Response, signs: Signs) -> None:
        url, doubt = entry.url, signs.doubt
        if doubt >= Doubt.LIKELY and self._reader.is_login_url(url) and entry.source != "start":
            # It is no news that a login page has a form, but this may be an article about one.
            await self._judge(entry, response, signs._replace(doubt=Doubt.HINT))
            if doubt == Doubt.WALL:
                raise NotAPage(_LOGIN_PAGE)
            return
        is_plain = doubt == Doubt.NONE or (doubt == Doubt.HINT and entry.guessed)
        if doubt == Doubt.OFFER:
            is_plain = self._witnesses[site_of(url)].is_usual(signs)
        if not is_plain:
            try:
                await self._look_into(entry, response, signs)
            except Refetch:
                self._refetched.add(url)
                raise
        if response.status == 200 and doubt != Doubt.HINT and not entry.sitemap_level:
            self._answered(url, signs)

    def _answered(self, url: str, signs: Signs | None) -> None:
        self._futile_logins = 0
        self._witnesses[site_of(url)].add(url, signs)

    async def _look_into(self, entry: Entry, response: Response, signs: Signs) -> None:
        arrived = time.monotonic()
        async with self._turn:
            if self._error:
                raise self._error
            is_cached = "cached" in response.flags and signs.doubt >= Doubt.LIKELY
            if is_cached or not response.meta[SESSION].is_current:
                raise Refetch
            try:
                if (status := await self._status(entry, signs, arrived)) != Status.ALIVE:
                    await self._recover(entry, signs, status)
            except LoginError as error:
                self._error = error
                raise
        if signs.doubt == Doubt.WALL:
            detail = f"It {signs.what}, though the crawl is logged in: the account may not see it."
            raise NotAPage(Refusal("failed", None, detail))

    async def _status(self, entry: Entry, signs: Signs, arrived: float) -> Status:
        site, is_grave, began = site_of(entry.url), signs.doubt >= Doubt.LIKELY, time.monotonic()
        if self._alive_at.get((site, is_grave), 0) > arrived:
            return Status.ALIVE
        witnesses = self._witnesses[site]
        status = await (
            witnesses.examine(_nearby(entry, signs)) if is_grave else witnesses.glance()
        )
        if status == Status.ALIVE:
            self._alive_at[site, is_grave] = began
        return status

    async def _recover(self, entry: Entry, signs: Signs, status: Status) -> None:
        """Return if the answer is the URL's own, with a session that is as good as can be."""
        url, witnesses = entry.url, self._witnesses[site_of(entry.url)]
        if status == Status.UNKNOWN and entry.guessed:
            # Many sites ask for a login at any path that they do not know.
            self._defer(url)
            return
        if self._form is None:
            if status == Status.UNKNOWN:
                self._defer(url)
            raise LoginError(_no_way_in(url, signs, status))
        if self._futile_logins >= _FUTILE_LOGINS:
            raise LoginError(f"The site ends each session at once: {url} {signs.what}.")
        logger.info(f"Logging in again, as {url} {signs.what}.")
        self._futile_logins += 1
        await self.open()
        now = await self._probe.signs(url)
        if signs.is_worse_than(now):
            if now.doubt <= Doubt.OFFER:
                witnesses.add_private(url, now)
            raise Refetch
        if not await witnesses.any_answers(_nearby(entry, signs)):
            self._defer(url)
            raise LoginError(
                f"The login failed: the site took the form, but {url} still {signs.what}. Check "
                "login_data, and that the account may see that page."
            )
        self._futile_logins -= 1

    def _defer(self, url: str) -> None:
        self._deferred[url] += 1
        if self._deferred[url] <= _DEFERRALS:
            raise Refetch(_DEFERRED_FOR)


def _nearby(entry: Entry, signs: Signs) -> list[str]:
    """Pages to go by when this process has seen few: the one that links here, and this one."""
    referrer = entry.referrer if entry.source == "link" and not entry.redirects else None
    urls = [referrer, entry.url if signs.doubt == Doubt.LIKELY else None]
    return [it for it in urls if it and is_web_url(it) and site_of(it) == site_of(entry.url)]


def _no_way_in(url: str, signs: Signs, status: Status) -> str:
    remedy = (
        "Give a fresh cookie_file, header or password, or login_url and login_data, and run the "
        "same command again."
    )
    if status == Status.EXPIRED:
        return f"The login has expired: {url} {signs.what}. {remedy}"
    return (
        f"The crawl is not logged in, or the login has expired: {url} {signs.what}. {remedy} If "
        "the login is sound and only that page is closed to it, exclude the page."
    )
