"""Find a page's main content by taking away its furniture: navigation, header, footer, banners.

A name alone removes little: the element must also look the part. In doubt, it stays.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from urlrules.pages.names import TAGS, Part, part_of
from urlrules.pages.tree import HEADINGS, collapse, outermost, remove, walk, words

# Sizes count characters other than whitespace.
_SENTENCE = 80
_PARAGRAPH = 250
_ARTICLE = 1500
_MOSTLY_LINKS = 0.5
_MAX_DOUBTS = 12  # Nested elements that are measured and kept. This bounds the work on a page.

_CONTAINERS = frozenset(TAGS) | words("div section ul ol menu form table center")
_WRAPPERS = words("tbody tr td font")
_TEXT = HEADINGS | {"p", "pre"}
_IN_PAGE_LINK = 'a[href^="#"]:not([href="#"])'
_ANY_HEADING = ",".join(sorted(HEADINGS))


def main_content(body: LexborNode, title: str | None) -> LexborNode:
    """The element that holds the content, with the furniture inside it removed."""
    mains = outermost(body, "main,[role=main]")
    main = mains[0] if len(mains) == 1 else None
    if main is None or not _at_least(main, _PARAGRAPH):
        _Sweep(body, in_main=False).run()
        if main is None or _size(main) * 2 < _size(body):
            return body
    else:
        _Sweep(main, in_main=True).run()
    _adopt_headline(main, body, title)
    return main


def _adopt_headline(main: LexborNode, body: LexborNode, title: str | None) -> None:
    """Move the page's headline into the main element, if the layout has it elsewhere."""
    first = main.first_child
    if first is None or not title or main.css_first("h1") is not None:
        return
    headline = body.css_first("h1")
    if headline is not None and not _at_least(headline, _PARAGRAPH):
        text = collapse(headline.text())
        if text and title.startswith(text) and not headline.css_matches("a[href],main,[role=main]"):
            first.insert_before(headline, move=True)


def _is_wrapper(node: LexborNode, tag: str) -> bool:
    """Whether containers may lie in here: a layout table, a custom element, an unclosed anchor."""
    return tag in _WRAPPERS or "-" in tag[1:] or (tag == "a" and "href" not in node.attributes)


def _in_running_text(node: LexborNode, tag: str) -> bool:
    """Whether the element goes on from a paragraph or heading, as a part of the text."""
    return _neighbour(node, "prev") in _TEXT and (
        tag in ("table", "ul", "ol") or _neighbour(node, "next") in _TEXT
    )


def _neighbour(node: LexborNode, side: Literal["prev", "next"]) -> str | None:
    other: LexborNode | None = getattr(node, side)
    while other is not None and not other.is_element_node:
        other = getattr(other, side)
    return other.tag if other else None


def _size(node: LexborNode) -> int:
    text = node.text()
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def _at_least(node: LexborNode, size: int) -> bool:
    for inner in walk(node, ()):
        size -= len((inner.text_content or "").strip())
        if size <= 0:
            return True
    return False


class _Measure(NamedTuple):
    size: int
    linked: int
    links: int

    @classmethod
    def of(cls, node: LexborNode) -> "_Measure":
        links = node.css("a[href]")
        return cls(_size(node), sum(map(_size, links)), len(links))

    @property
    def prose(self) -> int:
        return self.size - self.linked

    @property
    def mostly_links(self) -> bool:
        return self.links > 0 and self.linked >= self.size * _MOSTLY_LINKS


class _Sweep:
    """One pass over the containers of a page, in document order."""

    def __init__(self, root: LexborNode, in_main: bool) -> None:
        self._root = root
        self._in_main = in_main
        self._begun = in_main  # Whether a heading or a sentence has been kept.
        self._furniture: list[tuple[LexborNode, Part]] = []

    def run(self) -> None:
        # For each open container: its children to come, whether it lies in an article, the
        # doubts around it, and the child, if one was met, that is named as the content.
        stack: list[tuple[Iterator[LexborNode], bool, int, LexborNode | None]]
        stack = [(self._root.iter(), self._in_main, 0, None)]
        while stack:
            children, in_article, doubts, content = stack.pop()
            for node in children:
                tag = node.tag or ""
                part, doubted = Part.UNKNOWN, False
                if tag in _CONTAINERS:
                    part, declared = part_of(node, tag)
                    at_edge = not in_article and (not self._begun or content is not None)
                    doubted = part > Part.CONTENT or (at_edge and part is Part.UNKNOWN)
                    if doubted and doubts < _MAX_DOUBTS:
                        if self._is_furniture(node, part, declared, in_article, content):
                            self._furniture.append((node, part))
                            continue
                    elif part is Part.CONTENT and not in_article:
                        content = node
                elif not _is_wrapper(node, tag):
                    if not self._begun:
                        self._begun = tag in HEADINGS or _at_least(node, _SENTENCE)
                    continue
                stack.append((children, in_article, doubts, content))
                inside = in_article or tag in ("article", "main")
                stack.append((node.iter(), inside, doubts + doubted, None))
                break
        self._remove()

    def _is_furniture(
        self,
        node: LexborNode,
        part: Part,
        declared: bool,
        in_article: bool,
        content: LexborNode | None,
    ) -> bool:
        if part is Part.UNKNOWN or (part is Part.CONTENTS and not declared):
            return not in_article and self._is_link_bar(node, content)
        if in_article and part in (Part.HEADER, Part.CONTENTS):
            return False
        if node.css_matches("main,[role=main],pre") or self._has_headline(node, part):
            return False
        measure = _Measure.of(node)
        if measure.prose > _PARAGRAPH:
            wrapper_size = _ARTICLE if declared or part is Part.OVERLAY else _PARAGRAPH
            if measure.prose > wrapper_size and measure.prose * 2 > self._prose:
                return False
        if part is Part.OVERLAY:
            return True
        if part is Part.ASIDE:
            if self._begun and not declared and _in_running_text(node, node.tag or ""):
                return False
            if in_article:
                return measure.mostly_links and measure.links > 2
            return measure.links > 0 and measure.linked * 3 >= measure.size
        if part is Part.FOOTER:
            return measure.mostly_links if in_article else declared or measure.prose < _ARTICLE
        if declared:
            return part is not Part.HEADER or not self._begun or measure.mostly_links
        if part is Part.HEADER and self._begun:
            return False
        return measure.mostly_links or (measure.links > 0 and measure.prose < _PARAGRAPH)

    def _is_link_bar(self, node: LexborNode, content: LexborNode | None) -> bool:
        """Whether an element with no telling name is a few links before or after the content."""
        if self._begun and content is None:
            return False
        if node.css_matches("h1,pre" if self._begun else f"{_ANY_HEADING},pre"):
            return False
        measure = _Measure.of(node)
        if not measure.mostly_links:
            self._begun |= measure.prose > _PARAGRAPH
            return False
        if len(node.css(_IN_PAGE_LINK)) * 2 > measure.links > 2:
            self._begun = True  # A table of contents.
            return False
        if content is not None:
            return _at_least(content, measure.size * 3)
        return bool(self._headlines) or _at_least(self._root, measure.size * 2)

    def _has_headline(self, node: LexborNode, part: Part) -> bool:
        """Whether the page's own title is in there. A site's name usually links to its home."""
        headings = node.css("h1,h2" if part is Part.HEADER else "h1")
        if not any(not _Measure.of(heading).mostly_links for heading in headings[:3]):
            return False
        return self._headlines == len(node.css("h1"))

    @cached_property
    def _headlines(self) -> int:
        return len(self._root.css("h1"))

    @cached_property
    def _prose(self) -> int:
        return _Measure.of(self._root).prose

    def _remove(self) -> None:
        """Remove the furniture. If only headings would remain, the largest piece is the content."""
        pieces = self._furniture
        if pieces and not self._has_other_text({node.mem_id for node, _ in pieces}):
            spared = [node for node, part in pieces if part is not Part.FOOTER]
            largest = max(spared, key=_size, default=None)
            pieces = [(node, part) for node, part in pieces if node is not largest]
        for node, _ in pieces:
            remove(node)

    def _has_other_text(self, furniture: set[int]) -> bool:
        pending = [self._root]
        while pending:
            for node in pending.pop().iter(include_text=True, skip_empty=True):
                if node.is_text_node:
                    return True
                if node.mem_id not in furniture and node.tag not in HEADINGS:
                    pending.append(node)
        return False
