"""One HTML page, parsed once for its links, metadata and content."""

import re
from codecs import BOM_UTF8
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from urlrules.errors import TooLarge
from urlrules.extract.tree import BLOCKS, ancestors, collapse, walk
from urlrules.parse.directives import AGENT, refresh_target, robots_directives
from urlrules.parse.nesting import check_nesting
from urlrules.parse.shell import is_shell

__all__ = ["Document", "TooLarge", "robots_directives"]

_LINK_ATTRIBUTES = {"a": "href", "area": "href", "iframe": "src", "frame": "src"}
_LINKS = ",".join(f"{tag}[{attribute}]" for tag, attribute in _LINK_ATTRIBUTES.items())
_CODE = frozenset({"script", "style"})
_NOSCRIPT = re.compile(rb"<noscript\b.*?(?:</noscript\s*>|$)", re.IGNORECASE | re.DOTALL)


class Document:
    """A parsed page. Bytes are read as UTF-8. Raises TooLarge for extreme nesting.

    URLs (`canonical`, `base`, `refresh` and the links) are as the page wrote them.
    """

    def __init__(self, html: str | bytes, agent: str = AGENT) -> None:
        source = html.encode(errors="replace") if isinstance(html, str) else html
        source = source.removeprefix(BOM_UTF8)
        check_nesting(source)
        self._source, self._agent = source, agent
        self.tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
        self.title: str | None = None
        self.description: str | None = None
        self.canonical: str | None = None
        self.base: str | None = None
        self.refresh: str | None = None
        self.noindex = self.nofollow = False
        root = self.tree.root
        declared = root.attributes if root else {}
        self.language = collapse(declared.get("lang") or declared.get("xml:lang") or "") or None
        self._has_frames_or_areas = False
        self._read_metadata()

    def hrefs(self) -> list[str]:
        """Every link and frame target, in document order."""
        if self._has_frames_or_areas:
            return [_target(node) for node in self.tree.css(_LINKS)]
        hrefs = []
        for node in self.tree.tags("a"):
            try:
                hrefs.append(node.attrs["href"] or "")
            except KeyError:
                continue
        return hrefs

    def anchors(self) -> list[tuple[str, str]]:
        """The same targets as `hrefs`, each with its link text."""
        return [(_target(node), _link_text(node)) for node in self.tree.css(_LINKS)]

    def lines(self) -> list[str]:
        """The body's text nodes, stripped, without empty ones, scripts and styles."""
        body = self.tree.body
        if body is None:
            return []
        code = {node.text().strip() for tag in _CODE for node in self.tree.tags(tag)}
        texts = body.text(separator="\0", strip=True, skip_empty=True).split("\0")
        return [text for text in texts if text and text not in code]

    def pictures(self) -> list[str]:
        """The addresses of the images, as written."""
        return [node.attrs.sget("src") for node in self.tree.tags("img")]

    def needs_browser(self) -> bool:
        """Whether JavaScript makes the page's content."""
        return self.refresh is None and is_shell(self.tree)

    def _read_metadata(self) -> None:
        # Stray markup pushes head tags into the body, so the whole tree is searched, once.
        titled = False
        for node in self.tree.css("meta,link,title,base,area,iframe,frame"):
            tag = node.tag
            if tag == "meta":
                self._read_meta(node)
            elif tag == "link":
                link = node.attrs
                if not self.canonical and "canonical" in link.sget("rel").lower().split():
                    self.canonical = link.get("href") or None
            elif tag == "title":
                if not titled and not _inside(node, "svg"):
                    titled, self.title = True, collapse(node.text()) or None
            elif tag == "base":
                if self.base is None and "href" in node.attrs:
                    self.base = node.attrs.sget("href")
            else:
                self._has_frames_or_areas = True

    def _read_meta(self, node: LexborNode) -> None:
        meta = node.attributes
        content = meta.get("content")
        if not content:
            return
        name = (meta.get("name") or meta.get("http-equiv") or "").strip().lower()
        if name == "description":
            self.description = self.description or collapse(content) or None
        elif name in ("robots", AGENT, self._agent):
            noindex, nofollow = robots_directives(content, self._agent)
            self.noindex |= noindex
            self.nofollow |= nofollow
        elif name == "content-language":
            self.language = self.language or collapse(content) or None
        elif name == "refresh" and "http-equiv" in meta and not self.refresh:
            self.refresh = self._scripted_refresh()

    def _scripted_refresh(self) -> str | None:
        """The refresh that a browser obeys. To it `<noscript>` is text, whatever that holds."""
        tree = LexborHTMLParser(_NOSCRIPT.sub(b"", self._source))
        self._source = b""
        tags = tree.css('meta[http-equiv="refresh" i]')
        return next(filter(None, (refresh_target(tag.attrs.sget("content")) for tag in tags)), None)


def _inside(node: LexborNode, tag: str) -> bool:
    # The search is short so that many such nodes in a deep tree stay cheap.
    return any(parent.tag == tag for parent in islice(ancestors(node), 32))


def _target(link: LexborNode) -> str:
    return link.attrs.sget(_LINK_ATTRIBUTES[link.tag or "a"])


def _link_text(link: LexborNode) -> str:
    if link.tag != "a":
        return collapse(link.attrs.sget("alt") or link.attrs.sget("title"))
    child = link.first_child
    if child is not None and child.next is None and child.is_text_node:
        return collapse(child.text())
    pieces, alts = [], []
    for node in walk(link, _CODE | {"a"}):
        if (previous := node.prev) is not None and previous.tag in BLOCKS:
            pieces.append(" ")
        if node.tag == "img":
            alts.append(node.attrs.sget("alt"))
        pieces.append(node.text_content or (" " if node.tag in BLOCKS else ""))
    return collapse("".join(pieces)) or collapse(" ".join(alts))
