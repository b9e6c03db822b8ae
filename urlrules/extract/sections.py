"""Where each heading stands in a page's content, and the id by which a link reaches it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from turbohtml import Element, Text

from urlrules.extract.tree import HEADINGS, collapse, parent_of

# The parser lets no NUL into a text node, so a page cannot imitate this mark.
_MARK = re.compile(r"\0h(\d+)\0 ?")
_FENCE_OR_HEADING = re.compile(r"^ {0,3}(?:(`{3,}|~{3,})(.*)|(#{1,6})[ \t]+(\S.*))", re.MULTILINE)
_OPENED_LEVELS = 5  # DocBook puts a heading this far inside its section.


class Section(NamedTuple):
    """A heading: its offset in the content, its level from 1 to 6, and the page's id for it."""

    start: int
    level: int
    title: str
    anchor: str | None


def find_anchors(body: Element) -> dict[Element, str | None]:
    """The id for each heading. Ask before clutter is removed, since a permalink may carry it."""
    return {heading: _anchor_of(heading) for heading in body.iter_elements(HEADINGS)}


def _anchor_of(heading: Element) -> str | None:
    """The id on the heading, in it, on an empty element just before it, or on what it opens."""
    if anchor := heading.attr("id"):
        return anchor
    # Sphinx gives a section several ids, and its permalink names the one to use.
    ids = [*filter(None, map(_id_of, heading.select("[id], a[name]")))]
    node: Element | None = heading
    for _ in range(_OPENED_LEVELS):
        if node is None:
            break
        earlier = [*_empty_elements_before(node)]
        ids += filter(None, (_id_of(it) for it in earlier if it is not None))
        node = None if None in earlier else parent_of(node)
        if node is None or node.tag in ("body", "main") or node.attr("role") == "main":
            break
        if anchor := _id_of(node):
            ids.append(anchor)
            break
    linked = {(link.attr("href") or "").partition("#")[2] for link in heading.select("a[href]")}
    return next((it for it in ids if it in linked), ids[0] if ids else None)


def _empty_elements_before(node: Element) -> Iterable[Element | None]:
    """The empty elements that come just before a node, then None if content comes before them."""
    for sibling in node.previous_siblings:
        if isinstance(sibling, Element | Text) and sibling.text.strip():
            yield None
            return
        if isinstance(sibling, Element):
            if sibling.tag in HEADINGS:
                yield None
                return
            if sibling.tag in ("a", "span"):
                yield sibling
            elif sibling.tag == "p":
                yield from sibling.select("a")


def _id_of(node: Element) -> str | None:
    return node.attr("id") or (node.attr("name") if node.tag == "a" else None)


class Outline:
    """Marks the headings of a tree, to find them again in what is written from it."""

    def __init__(self, headings: list[Element], anchors: dict[Element, str | None]) -> None:
        self._sections: list[Section] = []
        for heading in headings:
            # A heading in a quote or a note box does not govern the text that follows the box.
            if heading.tag not in HEADINGS or heading.closest("blockquote") is not None:
                continue
            if heading.text.strip() and (title := collapse(heading.to_text())):
                _mark(heading, len(self._sections))
                self._sections.append(Section(0, int(heading.tag[1]), title, anchors.get(heading)))

    def read(self, written: str) -> tuple[str, list[Section]]:
        """The content without the marks, and its sections."""
        if not self._sections:
            return written, []
        pieces = _MARK.split(written)
        sections, length = [], 0
        for before, number in zip(pieces[::2], pieces[1::2], strict=False):
            start = length + before.rfind("\n") + 1
            sections.append(self._sections[int(number)]._replace(start=start))
            length += len(before)
        return "".join(pieces[::2]), sections


def _mark(heading: Element, number: int) -> None:
    first = next(it for it in heading.descendants if isinstance(it, Text) and it.data.strip())
    rest = first.data.lstrip()
    first.data = f"{first.data.removesuffix(rest)}\0h{number}\0 {rest}"


def markdown_sections(text: str) -> list[Section]:
    """The `#` headings of a Markdown file, which has no ids of its own."""
    sections, fence = [], ""
    for found in _FENCE_OR_HEADING.finditer(text):
        if fence:
            if (found[1] or "").startswith(fence) and not found[2].strip():
                fence = ""
        elif found[1]:
            fence = "" if "`" in found[2] else found[1]
        else:
            title = found[4].strip()
            if (bare := title.rstrip("#")).endswith(" "):
                title = bare.strip()
            sections.append(Section(found.start(), len(found[3]), title, None))
    return sections
