"""From a response to the values of its page: one parse for links, metadata and content.

`parse` has no crawl state and does no I/O.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple

from turbohtml.detect import detect
from w3lib.encoding import html_to_unicode

from urlrules.errors import TooLarge
from urlrules.extract.content import Content, Extractor
from urlrules.extract.sections import Section, markdown_sections
from urlrules.extract.steps import Steps, finish
from urlrules.extract.visible import visible_lines
from urlrules.parse import media_types, obstacles
from urlrules.parse.directives import AGENT, refresh_target, robots_directives
from urlrules.parse.fields import Fields
from urlrules.parse.html import Document, parse_html
from urlrules.parse.links import resolve, resolve_all
from urlrules.parse.markdown_links import markdown_links
from urlrules.parse.relations import Relations
from urlrules.urls.parts import is_web_url
from urlrules.urls.routes import route_of

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w:.-]+)", re.IGNORECASE)
_LLMS_TXT = re.compile(r"[^?]*/llms[\w-]*\.txt(?:\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class ParseConfig:
    """How the pages of a crawl are read. Raises InputError for a selector that is not CSS."""

    content: Literal["text", "markdown", "html", "none"] = "text"
    selector: str | None = None
    drop_selector: str | None = None
    #: Whether the main text is needed: for the content, or only for its length.
    extracts: bool = True
    #: The crawler's `product_token`, and whether robots directives are obeyed.
    agent: str = AGENT
    obeys: bool = True
    link_text: bool = False
    max_links: int = 500_000
    sections: bool = False
    #: The `name=CSS` pairs for `ParsedPage.fields`.
    fields: tuple[str, ...] = ()
    field_reader: Fields = field(init=False, repr=False, compare=False)
    extractor: Extractor = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        form = "text" if self.content == "none" else self.content
        extractor = Extractor(form, self.selector, self.drop_selector, self.sections)
        object.__setattr__(self, "extractor", extractor)
        object.__setattr__(self, "field_reader", Fields(self.fields))


@dataclass(slots=True)
class ParsedPage:
    """What a response says. Its URLs are absolute."""

    content_type: str
    encoding: str | None = None
    title: str | None = None
    description: str | None = None
    language: str | None = None
    canonical: str | None = None
    published: str | None = None
    modified: str | None = None
    author: str | None = None
    fields: dict[str, str | None] | None = None
    links: list[str] = field(default_factory=list)
    #: With `link_text`, the text of each link. A URL then comes once for each of its texts.
    link_texts: list[str] = field(default_factory=list)
    feeds: list[str] = field(default_factory=list)
    redirect: str | None = None
    noindex: bool = False
    nofollow: bool = False
    needs_browser: bool = False
    asks_for_password: bool = False
    says_not_found: bool = False
    #: CSS for a "load more" control; empty if there is one that no simple CSS singles out.
    load_more: str | None = None
    content: str | None = None
    #: Characters of main text, if that was extracted.
    length: int | None = None
    #: A digest of the main text if that was extracted, or else of the body.
    hash: str = ""
    sections: list[Section] = field(default_factory=list)
    #: The source of an HTML page, in `encoding`.
    html: bytes | None = None


class _Response(NamedTuple):
    url: str
    body: bytes
    charset: str | None
    media_type: str
    start: bool
    rendered: bool


def parse(
    url: str,
    headers: Mapping[bytes, Sequence[bytes]],
    body: bytes,
    config: ParseConfig,
    *,
    start: bool = False,
    rendered: bool = False,
) -> ParsedPage:
    """Read a response, whose header names are in lower case. Raises TooLarge past a limit.

    A Markdown file gives its links only if it is a ``start`` URL. A ``rendered`` body is a
    browser's HTML in UTF-8: its links keep their `#/route`, and its visible text is what is hashed
    when nothing is extracted.
    """
    return finish(parse_in_steps(url, headers, body, config, start=start, rendered=rendered))


def parse_in_steps(
    url: str,
    headers: Mapping[bytes, Sequence[bytes]],
    body: bytes,
    config: ParseConfig,
    *,
    start: bool = False,
    rendered: bool = False,
) -> Steps[ParsedPage]:
    """As `parse`, with pauses."""
    declared = (headers.get(b"content-type") or (b"",))[-1]
    content_type = media_types.media_type_of(declared) or media_types.sniffed_type(url, body)
    page = ParsedPage(content_type, language=last_value(headers, b"content-language"))
    if rendered:
        response = _Response(url, body, "utf-8", "text/html", start, rendered)
    else:
        charset = _CHARSET.search(declared.decode("latin-1"))
        media_type = media_types.type_to_read(url, content_type)
        response = _Response(url, body, charset and charset[1], media_type, start, rendered)
    for value in headers.get(b"x-robots-tag", ()):
        _direct(page, config, *robots_directives(value.decode("latin-1"), config.agent))
    if reader := _READERS.get(response.media_type):
        yield
        yield from reader(page, response, config)
        yield
    page.hash = page.hash or digest(body)
    if b"link" in headers:
        _read_link_headers(page, url, headers[b"link"], config)
    if not (page.redirect or rendered) and (refresh := last_value(headers, b"refresh")):
        _refresh(page, config, url, url, refresh_target(refresh))
    return page


def last_value(headers: Mapping[bytes, Sequence[bytes]], name: bytes) -> str | None:
    values = headers.get(name)
    return values[-1].decode("latin-1") if values else None


def _read_html(page: ParsedPage, response: _Response, config: ParseConfig) -> Steps[None]:
    xhtml = response.media_type == "application/xhtml+xml"
    tree = parse_html(response.body, response.charset, xhtml=xhtml)
    yield
    document = Document(tree, config.agent)
    yield
    page.html, page.encoding = response.body, document.encoding
    page.title, page.description = document.title, document.description
    page.language = document.language or page.language
    _direct(page, config, document.noindex, document.nofollow)
    base = resolve(response.url, document.base) if document.base else response.url
    if not is_web_url(base):
        base = response.url
    page.published, page.modified, page.author = document.metadata()
    hrefs = document.hrefs()
    page.asks_for_password = document.asks_for_password()
    page.load_more = document.load_more_control(hrefs)
    if config.fields:
        page.fields = config.field_reader.read(document.tree, base)
    yield
    texts = document.link_texts() if config.link_text else []
    _set_links(page, response, config, base, hrefs, texts)
    _add_relations(page, config, response.url, base, document.relations)
    yield
    if not response.rendered:
        document.show_noscript()
    target, page.needs_browser = document.read_scripts()
    if not response.rendered:
        _refresh(page, config, response.url, base, document.refresh or target)
        # A script that leads to a route of this same page is the start of an application.
        page.needs_browser |= bool(target and route_of(target) and not page.redirect)
    if config.extracts:
        yield
        content = yield from config.extractor.extract(document.body, document.title, base)
        _take(page, config, content)
    elif response.rendered and document.body is not None:
        page.hash = digest("\n".join(visible_lines(document.body)).encode())


def _read_text(page: ParsedPage, response: _Response, config: ParseConfig) -> Steps[None]:
    is_markdown = response.media_type in media_types.MARKDOWN_TYPES or _LLMS_TXT.match(response.url)
    charset = response.charset or detect(response.body).encoding
    page.encoding, text = html_to_unicode(f"charset={charset}", response.body)
    yield
    if is_markdown and response.start:
        _set_links(page, response, config, response.url, *markdown_links(text))
    if config.extracts:
        outlined = is_markdown and config.sections and config.content != "html"
        _take(page, config, Content(text, text, markdown_sections(text) if outlined else []))


_READERS: dict[str, Callable[[ParsedPage, _Response, ParseConfig], Steps[None]]] = {
    **dict.fromkeys(media_types.HTML_TYPES, _read_html),
    **dict.fromkeys((*media_types.TEXT_TYPES, *media_types.DATA_TYPES), _read_text),
}


def _set_links(
    page: ParsedPage,
    response: _Response,
    config: ParseConfig,
    base: str,
    hrefs: list[str],
    texts: list[str],
) -> None:
    if len(hrefs) > config.max_links:
        raise TooLarge(f"It has {len(hrefs):,} links, over max_links.")
    resolved = resolve_all(base, hrefs, page.encoding or "utf-8")
    urls: Iterable[str] = resolved.values()
    if config.link_text or response.rendered:
        urls = [
            resolved[href.partition("#")[0]] + (route_of(href) if response.rendered else "")
            for href in hrefs
        ]
    if config.link_text:
        links = dict.fromkeys(zip(urls, texts, strict=True))
        page.links, page.link_texts = [url for url, _ in links], [text for _, text in links]
    else:
        distinct = dict.fromkeys(urls)
        distinct.pop(response.url, None)
        page.links = list(distinct)


def _add_links(page: ParsedPage, config: ParseConfig, urls: list[str]) -> None:
    """Add links that have no text, unless the page has them already."""
    known = set(page.links) if urls else ()
    new = [url for url in dict.fromkeys(urls) if url not in known]
    if len(page.links) + len(new) > config.max_links:
        raise TooLarge(f"It has {len(page.links) + len(new):,} links, over max_links.")
    page.links += new
    page.link_texts += [""] * len(new) if config.link_text else []


def _add_relations(
    page: ParsedPage, config: ParseConfig, url: str, base: str, relations: Relations
) -> None:
    if relations.canonical and page.canonical is None:
        page.canonical = resolve(base, relations.canonical)
    if relations.pages:
        urls = resolve_all(base, relations.pages, page.encoding or "utf-8").values()
        _add_links(page, config, [it for it in urls if it != url])
    if relations.feeds:
        feeds = [resolve(base, href) for href in relations.feeds]
        page.feeds = list(dict.fromkeys([*page.feeds, *filter(is_web_url, feeds)]))


def _read_link_headers(
    page: ParsedPage, url: str, values: Sequence[bytes], config: ParseConfig
) -> None:
    relations = Relations()
    for value in values:
        relations.add_header(value.decode(errors="replace"))
    relations.pages += filter(None, [relations.canonical])
    _add_relations(page, config, url, url, relations)


def _take(page: ParsedPage, config: ParseConfig, content: Content) -> None:
    page.length, page.hash = len(content.text), digest(content.text.encode())
    page.says_not_found = obstacles.says_not_found(page.title, content.text)
    if config.content != "none":
        page.content, page.sections = content.value, content.sections


def _direct(page: ParsedPage, config: ParseConfig, noindex: bool, nofollow: bool) -> None:
    if config.obeys:
        page.noindex |= noindex
        page.nofollow |= nofollow


def _refresh(page: ParsedPage, config: ParseConfig, url: str, base: str, to: str | None) -> None:
    # A page that reloads itself is a page.
    if not to or (destination := resolve(base, to)) == url:
        return
    # A browser stays on the page while it downloads a file or hands a URL to another program.
    is_file = media_types.extension_of(destination) in media_types.FILE_EXTENSIONS
    if is_web_url(destination) and not is_file:
        page.redirect, page.needs_browser = destination + route_of(to), False
    else:
        _add_links(page, config, [destination])


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]
