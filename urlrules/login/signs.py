"""What one answer shows of whether the crawl is logged in."""

import re
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

import turbohtml
from scrapy.http import Response, TextResponse
from turbohtml import Element, SelectorSyntaxError

from urlrules.browser.rendered import Rendered
from urlrules.errors import InputError
from urlrules.extract.tree import collapse
from urlrules.fetch.requests import redirect_target
from urlrules.filtering.unsafe import unsafe_action
from urlrules.parse.html import Document
from urlrules.parse.links import resolve
from urlrules.parse.media_types import HTML_TYPES, media_type_of
from urlrules.urls.parts import is_web_url, split_query
from urlrules.urls.routes import route_of

PASSWORD = "input[type=password i]"
_LOG_IN = (
    r"(?:log|sign)[-_ ]?(?:in|on)|anmeld(?:en|ung)|einloggen|inloggen|connexion"
    r"|iniciar[-_ ]sesi[oó]n"
)
_SAYS_LOG_IN = re.compile(rf"\b(?:{_LOG_IN})\b|session (?:has )?expired", re.IGNORECASE)
_LOGIN_URL = re.compile(
    rf"(?:/(?:wp-|user_?)?|[/=]\w+:(?:user)?|[?&](?:do|action)=)(?:{_LOG_IN})(?:\.\w+)?/?(?:$|[?&;])"
    r"|/(?:sso|saml2?|sessions?/new)/?(?:$|\?)|[?&](?:SAMLRequest|redirect_uri)=",
    re.IGNORECASE,
)
_MAY_LOG_OUT = re.compile(r"out|off|abmeld|conne|sesi", re.IGNORECASE)
_AROUND_CONTENT = "header, nav, aside, footer, dialog, [role=navigation], [role=banner], [hidden]"
_NOT_PROSE = f"{_AROUND_CONTENT}, script, style, template, noscript, a, label, button, select"
#: Characters of prose: next to none, a notice's worth, and a login page's with its small print.
_BARE, _NOTICE, _SMALL_PRINT = 15, 300, 1500


class Doubt(IntEnum):
    """How much an answer looks like one for a visitor who is not logged in."""

    NONE = 0
    #: A page with a login box, or a link to the login page.
    OFFER = 1
    #: A redirect, a 403 or a 404, which is all that some sites tell a visitor.
    HINT = 2
    #: A login form or link with little else, which may still be a short page.
    LIKELY = 3
    #: A demand to log in. It is never a page.
    WALL = 4


class Signs(NamedTuple):
    """What was seen in one answer."""

    doubt: Doubt
    #: What the URL does, to follow it in a sentence.
    what: str = ""
    #: It has a link to log out, or matches ``logged_in``.
    shows_login: bool = False
    rendered: bool = False

    def is_worse_than(self, other: "Signs") -> bool:
        return self.doubt > other.doubt or self.shows_login < other.shows_login


class SignReader:
    """Reads `Signs` from responses and rendered pages, by ``logged_in`` if that is given."""

    def __init__(self, logged_in: str | None, *, always_renders: bool) -> None:
        self._logged_in, self._always_renders = logged_in, always_renders
        self._form_place: tuple[str, set[tuple[str, str]]] | None = None
        self._form_text: str | None = None
        try:
            turbohtml.parse("").select_one(logged_in or "a")
        except (SelectorSyntaxError, UnicodeEncodeError) as error:
            raise InputError(f"logged_in: {logged_in!r} is not a CSS selector: {error}") from None

    @property
    def has_selector(self) -> bool:
        return bool(self._logged_in)

    def learn(self, url: str, html: str) -> None:
        """Take note of the page on which the login form was found."""
        place, query = split_query(url)
        if query or place.count("/") > 3 or not place.endswith("/"):  # not the home page
            self._form_place = place.rstrip("/"), set(parse_qsl(query))
        if body := Document.of(html).body:
            self._form_text = _prose(body)

    def is_login_url(self, url: str) -> bool:
        """Whether the form was found there, or the URL is named as login pages are."""
        return self._has_form(url) or bool(_LOGIN_URL.search(unquote(url)))

    def is_only_for_logging_in(self, url: str) -> bool:
        """Both, since a form may also stand in the place of a page until one has logged in."""
        return self._has_form(url) and bool(_LOGIN_URL.search(unquote(url)))

    def of_response(self, url: str, response: Response) -> Signs | None:
        """None if it takes a browser to tell."""
        status = response.status
        if target := redirect_target(response, url):
            return self._of_redirect(url, target)
        if status == 401:
            return Signs(Doubt.WALL, "answers HTTP 401")
        html = html_of(response) if status in (200, 403) else None
        if status in (403, 404, 410):
            if html and (signs := self.of_html(url, html)).doubt >= Doubt.LIKELY:
                return signs
            return Signs(Doubt.HINT, f"answers HTTP {status}")
        if html is None:
            return Signs(Doubt.NONE)
        document = Document.of(html)
        document.show_noscript()
        scripts = document.read_scripts()
        moved = document.refresh or scripts.target or ""
        if moved and not route_of(moved) and _path(url) != _path(resolve(url, moved)):
            return self._of_redirect(url, resolve(url, moved))
        if self._always_renders or scripts.needs_browser or "#" in url or route_of(moved):
            return None
        return self._of_page(url, document)

    def of_source(self, url: str, response: Response) -> Signs | None:
        """For a page that is not going to be rendered. An application's shell says nothing."""
        document = Document.of(html_of(response) or "")
        has_form = document.body is not None and login_field(document.body) is not None
        return self._of_page(url, document) if has_form else None

    def of_html(self, url: str, html: str) -> Signs:
        return self._of_page(url, Document.of(html))

    def of_rendered(self, url: str, rendered: Rendered) -> Signs | None:
        """None if the browser gave no page."""
        if rendered.redirect:
            signs = self._of_redirect(url, rendered.redirect)
        elif rendered.failure and rendered.failure.status == 401:
            signs = Signs(Doubt.WALL, "gets HTTP 401 for its data")
        elif rendered.html is not None:
            signs = self.of_html(url, rendered.html)
        else:
            return None
        return signs._replace(rendered=True)

    def _has_form(self, url: str) -> bool:
        if not self._form_place:
            return False
        (place, query), (form_place, params) = split_query(url), self._form_place
        return place.rstrip("/") == form_place and params <= set(parse_qsl(query))

    def _of_redirect(self, url: str, target: str) -> Signs:
        if not is_web_url(target) or _path(url) == _path(target):
            return Signs(Doubt.NONE)
        doubt = Doubt.WALL if self.is_login_url(target) else Doubt.HINT
        return Signs(doubt, f"redirects to {split_query(target)[0]}")

    def _of_page(self, url: str, document: Document) -> Signs:
        if self._logged_in:
            if document.tree.select_one(self._logged_in) is not None:
                return Signs(Doubt.NONE, shows_login=True)
            return Signs(Doubt.WALL, "has nothing that logged_in matches")
        if (body := document.body) is None:
            return Signs(Doubt.NONE)
        hrefs = [*document.hrefs(), *(it.attr("action") or "" for it in body.select("form"))]
        logs_out = any(
            unsafe_action(resolve(url, it)) == "logout" for it in filter(_MAY_LOG_OUT.search, hrefs)
        )
        field = login_field(body)
        if field is None and (logs_out or not self._links_to_login(url, hrefs)):
            return Signs(Doubt.NONE, shows_login=logs_out)
        is_aside = field is not None and field.closest(_AROUND_CONTENT) is not None
        headings = [document.title or "", *(it.text for it in body.select("h1"))]
        asks, prose = any(map(_SAYS_LOG_IN.search, headings)), _prose(body)
        is_notice = len(prose) < _NOTICE
        if field is None or is_aside:
            if is_notice and asks and document.noindex:
                return Signs(Doubt.WALL, "asks for a login")
            if is_notice and (asks or document.noindex):
                return Signs(Doubt.LIKELY, "asks for a login")
        elif (asks and len(prose) < _SMALL_PRINT) or len(prose) < _BARE or prose == self._form_text:
            return Signs(Doubt.WALL, "answers with the login form")
        elif is_notice:
            return Signs(Doubt.LIKELY, "answers with a login form", logs_out)
        return Signs(Doubt.OFFER, "offers to log in", logs_out)

    def _links_to_login(self, url: str, hrefs: list[str]) -> bool:
        name = self._form_place[0].rpartition("/")[2] if self._form_place else "\0"
        likely = (it for it in hrefs if name in it or _LOGIN_URL.search(f"/{unquote(it)}"))
        return any(self.is_login_url(resolve(url, it)) for it in likely)


def html_of(response: Response) -> str | None:
    media_type = media_type_of(response.headers.get(b"Content-Type"))
    is_html = media_type in HTML_TYPES or not media_type
    return response.text if is_html and isinstance(response, TextResponse) else None


def login_field(root: Element) -> Element | None:
    """The password field of a login form. A form to set a password has two, or says so."""
    for field in root.select(PASSWORD):
        form = field.closest("form")
        is_alone = len((root if form is None else form).select(PASSWORD)) == 1
        is_new = "new" in f"{field.attr('autocomplete')} {field.attr('name')}".lower()
        if is_alone and not is_new:
            return field
    return None


def _prose(body: Element) -> str:
    """A page's text outside its navigation and controls. This removes those from the tree."""
    return collapse(" ".join(body.remove(_NOT_PROSE).stripped_strings))


def _path(url: str) -> str:
    return url.split("/", 3)[-1].rstrip("/")
