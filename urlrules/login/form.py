"""Filling in and submitting a login form."""

import asyncio
from collections.abc import Iterable
from textwrap import shorten
from typing import NamedTuple

from scrapy.crawler import Crawler
from turbohtml import Element

from urlrules import compat
from urlrules.browser.renderer import Renderer
from urlrules.fetch.requests import redirect_target
from urlrules.fetch.retry import RetryPolicy
from urlrules.filtering.scope import takes_scope_along
from urlrules.frontier.frontier import MAX_REDIRECTS
from urlrules.login.client import LoginError, NoAnswer, SessionClient
from urlrules.login.cookie_file import from_playwright
from urlrules.login.credentials import Credentials
from urlrules.login.signs import PASSWORD, Doubt, SignReader, html_of, login_field
from urlrules.parse.html import Document
from urlrules.parse.links import resolve
from urlrules.urls.parts import is_web_url, origin_of, split_query

_SUBMIT = "button:not([type=button i], [type=reset i]), input[type=submit i]"
_TYPED = "input[name]:not([type=hidden i], [type=submit i])"
#: How a server answers a form that its scripts were meant to send.
_NOT_FOR_POSTING = (405, 415)
_MESSAGES = "[role=alert], [class*=error i], [id*=error i], .alert, .flash"


class _Landing(NamedTuple):
    """Where a request and its redirects have ended."""

    url: str
    status: int
    html: str
    encoding: str = "utf-8"


class LoginForm:
    """Logs in as a person would: opens the page, fills in the form and follows where it leads."""

    def __init__(
        self,
        url: str,
        credentials: Credentials,
        client: SessionClient,
        renderer: Renderer,
        reader: SignReader,
        retries: RetryPolicy,
        crawler: Crawler,
        *,
        always_renders: bool,
    ) -> None:
        self._url, self._values = url, credentials.form_values
        self._saved = credentials.saved
        self._client, self._renderer, self._reader = client, renderer, reader
        self._retries, self._crawler = retries, crawler
        self._always_renders = always_renders

    async def submit(self) -> None:
        """Raises LoginError. Refused credentials are not tried again, lest the account lock."""
        spent = 0
        while True:
            try:
                return await self._submit()
            except NoAnswer as error:
                wait = self._retries.wait(error.failure, spent)
                if wait is None or wait > 60:
                    raise self._failed(error.failure.detail) from None
                spent += error.failure.cost
                await asyncio.sleep(wait)

    async def _submit(self) -> None:
        page = await self._follow(self._url)
        form = _form_for(page.html, self._values)
        if form is None and page.status >= 400:
            raise self._failed(f"the page answers HTTP {page.status}")
        if form is None and self._saved.cookies and self._shows_login(page):
            return
        if form is None and "<script" not in page.html.lower():
            raise self._failed("the page has no login form")
        landing = None
        if form is not None:
            self._reader.learn(page.url, page.html)
            if (form.attr("method") or "").lower() == "post" and not self._always_renders:
                landing = await self._post_steps(page, form)
        if landing is None or landing.status in _NOT_FOR_POSTING:
            landing = await self._in_browser()
        self._check(landing)

    async def _post_steps(self, page: _Landing, form: Element | None) -> _Landing:
        """Some sites ask for the name on one page, and for the password on the next."""
        unsent = set(self._values)
        while form is not None:
            has_password = form.select_one(PASSWORD) is not None
            names = unsent | _names(form) if has_password else _names(form)
            page = await self._post(page, form, names & self._values.keys())
            left = unsent - names
            form = _form_for(page.html, left) if left and left != unsent else None
            unsent = left
        return page

    async def _post(self, page: _Landing, form: Element, names: set[str]) -> _Landing:
        password = login_field(form)
        if password is not None and password.attr("name") not in names:
            raise self._failed(f"login_data has no value for the password. {_fields(page.html)}")
        data = [(name, value) for name, value in form.form_data() if name not in names]
        data += [(name, value) for name, value in self._values.items() if name in names]
        button = form.select_one(_SUBMIT)
        if button is not None and (name := button.attr("name")) and name not in names:
            data.append((name, button.attr("value") or ""))
        base = resolve(page.url, Document.of(page.html).base or "")
        action = resolve(base, target) if (target := form.attr("action")) else page.url
        return await self._follow(action, data, page)

    async def _follow(
        self, url: str, data: list[tuple[str, str]] | None = None, page: _Landing | None = None
    ) -> _Landing:
        referrer, encoding = (page.url, page.encoding) if page else (None, "utf-8")
        for _ in range(MAX_REDIRECTS):
            if not is_web_url(url):
                raise self._failed("it leads to an address that is not http or https")
            if data is not None and referrer:
                self._check_recipient(referrer, url)
            response = await self._client.fetch(
                url, form=data, encoding=encoding, referrer=referrer
            )
            if not (target := redirect_target(response, url)):
                encoding = getattr(response, "encoding", "utf-8")
                return _Landing(url, response.status, html_of(response) or "", encoding)
            url, data = target, data if response.status in (307, 308) else None
        raise self._failed("it redirects in a loop")

    def _check_recipient(self, page: str, url: str) -> None:
        if url.startswith("http:") and "https:" in (self._url[:6], page[:6]):
            raise self._failed(f"the form would go to {origin_of(url)} unencrypted")
        if not takes_scope_along(page, url):
            raise self._failed(
                f"the form would go to another site, {origin_of(url)}. If that is where you log "
                "in, give its own login page as login_url, or use cookie_file"
            )

    async def _in_browser(self) -> _Landing:
        """For a form that scripts make or send."""
        done = await self._renderer.submit_form(self._url, self._values)
        if done.html is None:
            problem = (done.problem or "").rstrip(".")
            raise self._failed(f"the form could not be sent with a browser. {problem}")
        compat.reset_cookies(self._crawler, [from_playwright(it) for it in done.cookies])
        self._renderer.set_local_storage({**self._saved.local_storage, **done.local_storage})
        return _Landing(done.url, done.status or 200, done.html)

    def _shows_login(self, page: _Landing) -> bool:
        """Sites send those who are logged in away from the login page."""
        return page.url != self._url and not self._reader.is_login_url(page.url)

    def _check(self, page: _Landing) -> None:
        """A login that only seems to have worked shows at the first page."""
        form = _form_for(page.html, self._values)
        body = Document.of(page.html).body
        field = None if body is None else login_field(body)
        is_back = field is not None and bool(
            {field.attr("name"), field.attr("id")} & self._values.keys()
        )
        if is_back and not self._reader.is_login_url(page.url):
            # A login box may stand on every page, whoever is looking.
            signs = self._reader.of_html(page.url, page.html)
            is_back = signs.doubt >= Doubt.OFFER and not signs.shows_login
        # Where a login leads need not exist.
        is_refused = page.status >= 400 and page.status != 404
        if is_back or is_refused:
            answer = f"HTTP {page.status}" if is_refused else "the login form again"
            unknown = form is not None and not self._values.keys() <= _names(form)
            advice = _fields(page.html) if unknown else "Check login_data"
            raise self._failed(f"the site answered with {answer}{self._message(page)}. {advice}")

    def _message(self, page: _Landing) -> str:
        """What the page says went wrong, without any value that it repeats."""
        texts = (it.text.strip() for it in Document.of(page.html).tree.select(_MESSAGES))
        text = next(filter(None, texts), "")
        for value in sorted(filter(None, self._values.values()), key=len, reverse=True):
            text = text.replace(value, "***")
        return f" ({shorten(text, 200, placeholder='…')!r})" if text else ""

    def _failed(self, cause: str) -> LoginError:
        return LoginError(f"The login at {split_query(self._url)[0]} failed: {cause.rstrip('.')}.")


def _names(form: Element) -> set[str]:
    return {it.attr("name") or "" for it in form.select("[name]")}


def _form_for(html: str, names: Iterable[str]) -> Element | None:
    """The login form, or else the form that has most of these fields, if any."""
    wanted = set(names)

    def fit(form: Element) -> tuple[bool, int]:
        return login_field(form) is not None, len(wanted & _names(form))

    best = max(Document.of(html).tree.select("form"), key=fit, default=None)
    return best if best is not None and any(fit(best)) else None


def _fields(html: str) -> str:
    form = _form_for(html, ())
    inputs = (Document.of(html).tree if form is None else form).select(_TYPED)
    names = ", ".join(dict.fromkeys(it.attr("name") or "" for it in inputs))
    return f"The form's fields are: {names}" if names else "The page has no form"
