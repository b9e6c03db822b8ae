"""One HTML page, parsed once for its links, metadata and content."""

import re
from collections import defaultdict
from html import escape
from typing import NamedTuple, Self, cast

import turbohtml
from turbohtml import Axis, Element, Text

from urlrules.extract.tree import by_tag, collapse, words
from urlrules.parse import obstacles
from urlrules.parse.directives import AGENT, refresh_target, robots_directives, script_target
from urlrules.parse.limits import check_size
from urlrules.parse.metadata import Metadata, metadata_of
from urlrules.parse.noscript import parse_noscript, show_noscript
from urlrules.parse.relations import Relations
from urlrules.parse.shell import has_prose, is_shell, runs, short_text

_LINK_ATTRIBUTES = {"a": "href", "area": "href", "iframe": "src", "frame": "src"}
_LINKS = ",".join(f"{tag}[{attribute}]" for tag, attribute in _LINK_ATTRIBUTES.items())
_A_HREFS = turbohtml.XPath("//a/@href")
_READ = tuple(
    words("meta link title base area iframe frame script noscript template svg input button")
)
_FLAT = turbohtml.PlainText(bullet="")
_XML_ENCODING = re.compile(rb"<\?xml[^>]{0,100}?encoding=[\"']([\w-]+)")
_XML_ONLY = re.compile(
    rb"<(?!(?:area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr)[\s/])"
    rb"([a-z][\w:-]*+)(?:\s[^<>]*)?/>|<!\[CDATA\[(.*?)(?:\]\]>|\Z)",
    re.DOTALL,
)
_ANNOUNCES_REDIRECT = re.compile(r"redirect|moved|weiterleit|redirig", re.IGNORECASE)


class Scripts(NamedTuple):
    """What a page with next to no text of its own leaves to its scripts."""

    #: Where they send every visitor, as written.
    target: str | None = None
    #: Whether they make the content.
    needs_browser: bool = False


def parse_html(html: bytes, charset: str | None, *, xhtml: bool = False) -> turbohtml.Document:
    """A page's tree, decoded as a browser would. Raises TooLarge for too many elements."""
    check_size(html)
    tree = _tree(_as_html(html) if xhtml else html, charset)
    if not xhtml and (body := _body(tree)) is not None and len(body) == 0 and b"/>" in html:
        # In XHTML that is served as HTML, `<title/>` or `<script/>` has swallowed the page.
        return _tree(_as_html(html), charset)
    return tree


class Document:
    """What a parsed page says.

    URLs (`base`, `refresh`, the relations and the links) are as the page wrote them.
    """

    def __init__(self, tree: turbohtml.Document, agent: str = AGENT) -> None:
        self.tree, self.body, self._agent = tree, _body(tree), agent
        self.encoding = (self.tree.encoding or "utf-8").lower()
        self.title: str | None = None
        self.description: str | None = None
        self.base: str | None = None
        self.refresh: str | None = None
        self.relations = Relations()
        self.noindex = self.nofollow = False
        root = self.tree.root
        declared = root and (root.attr("lang") or root.attr("xml:lang"))
        self.language = collapse(declared or "") or None
        self._tags = self._find_tags()
        self._shows_noscript = False
        self._read_head()

    @classmethod
    def of(cls, html: str) -> Self:
        """The document of HTML that is text already, such as a browser's."""
        return cls(parse_html(html.encode(errors="replace"), "utf-8"))

    def hrefs(self) -> list[str]:
        """Every link and frame target, in document order."""
        tags = self._tags
        drawn = any(svg.select_one("a") for svg in tags["svg"])
        if drawn or tags["area"] or tags["iframe"] or tags["frame"]:
            return [_target(node) for node in self.tree.select(_LINKS)]
        return cast("list[str]", _A_HREFS(self.tree))

    def link_texts(self) -> list[str]:
        """The text of each link in `hrefs`."""
        return [_link_text(node) for node in self.tree.select(_LINKS)]

    def metadata(self) -> Metadata:
        """The page's dates and author."""
        return metadata_of([*self._tags["meta"], *self._tags["script"]])

    def asks_for_password(self) -> bool:
        return obstacles.asks_for_password(self._tags["input"])

    def load_more_control(self, hrefs: list[str]) -> str | None:
        """CSS for the page's "load more" control, given its `hrefs`."""
        return obstacles.load_more_control(self.tree, self._tags["button"], hrefs)

    def show_noscript(self) -> None:
        """Treat `<noscript>` as the content, if the page has most of its text there."""
        if self.body is not None and self._tags["noscript"]:
            self._shows_noscript = show_noscript(self.body, self._tags["noscript"])

    def read_scripts(self) -> Scripts:
        """Tell a redirect stub and an application's shell from an ordinary page."""
        if not any(map(runs, self._tags["script"])) or self.refresh or self._shows_noscript:
            return Scripts()
        if self.body is None or has_prose(self.body) or (text := short_text(self.body)) is None:
            return Scripts()
        scripts = list(filter(runs, self._tags["script"]))
        announced = bool(_ANNOUNCES_REDIRECT.search(f"{self.title} {text}"))
        targets = (script_target(script.text, announced) for script in scripts)
        if target := next(filter(None, targets), None):
            return Scripts(target)
        return Scripts(None, is_shell(self.body, text, scripts, self._tags["noscript"]))

    def _find_tags(self) -> defaultdict[str, list[Element]]:
        # Stray markup pushes head tags into the body, so the whole tree is searched.
        tags = by_tag(self.tree, _READ)
        if tags["template"]:
            for template in tags["template"]:
                # A declared shadow root is shown. Any other template is not part of the page.
                shown = template.attr("shadowrootmode") and len(template)
                if template.parent is not None:
                    template.replace_with(*(template[0] if shown else ()), Text(""))
            tags = by_tag(self.tree, _READ)
        for noscript in tags["noscript"]:
            parse_noscript(noscript)
            # A browser obeys no refresh in there.
            tags["meta"] += noscript.select("meta[name]")
            tags["area"] += noscript.select("area, svg")
        return tags

    def _read_head(self) -> None:
        tags = self._tags
        for meta in tags["meta"]:
            self._read_meta(meta)
        for link in tags["link"]:
            self.relations.add(link.attr("href"), link.attr)
        titles = (it for it in tags["title"] if it.namespace is turbohtml.Namespace.HTML)
        if title := next(titles, None):
            self.title = collapse(title.text) or None
        bases = (base.attr("href") for base in tags["base"])
        self.base = next((href for href in bases if href is not None), None)

    def _read_meta(self, meta: Element) -> None:
        content = meta.attr("content")
        if not content:
            return
        name = (meta.attr("name") or meta.attr("http-equiv") or "").strip().lower()
        if name == "description":
            self.description = self.description or collapse(content) or None
        elif name in ("robots", AGENT, self._agent):
            noindex, nofollow = robots_directives(content, self._agent)
            self.noindex |= noindex
            self.nofollow |= nofollow
        elif name == "content-language":
            self.language = self.language or collapse(content) or None
        elif name == "refresh" and meta.attr("name") is None:
            self.refresh = self.refresh or refresh_target(content)


def _body(tree: turbohtml.Document) -> Element | None:
    return tree.root and tree.root.find("body", axis=Axis.CHILDREN)


def _tree(html: bytes, charset: str | None) -> turbohtml.Document:
    if charset is None and (declared := _XML_ENCODING.match(html)):
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        charset = None if declared[1].lower().startswith(b"utf") else declared[1].decode()
    try:
        return turbohtml.parse(
            html,
            encoding=charset,
            positions=False,
            scripting=True,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:
        # A browser ignores a charset that it does not know.
        return _tree(html.replace(b"<?xml", b"<?", 1), None)


def _as_html(xhtml: bytes) -> bytes:
    """Rewrite the empty-element tags and CDATA sections that an HTML parser would misread."""

    def rewritten(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return b"%b></%b>" % (found[0][:-2], found[1])
        return escape(found[2].decode("latin-1"), quote=False).encode("latin-1")

    return _XML_ONLY.sub(rewritten, xhtml)


def _target(link: Element) -> str:
    return link.attr(_LINK_ATTRIBUTES[link.tag]) or ""


def _link_text(link: Element) -> str:
    if link.tag != "a":
        return collapse(link.attr("alt") or link.attr("title") or "")
    if len(link) == 1 and isinstance(child := link[0], Text):
        return collapse(child.data)
    alts = (image.attr("alt") or "" for image in link.select("img"))
    return collapse(link.to_text(_FLAT)) or collapse(" ".join(alts))
