"""Remove navigation, header, footer and banners by cautious rules.

A name alone removes little: the element must also look the part. In doubt, it stays.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Element, Node, Text

from urlrules.extract.density import (
    ANY_HEADING,
    CONTAINERS,
    IN_PAGE_LINK,
    PARAGRAPH,
    SENTENCE,
    WORD,
    Measure,
    above_navigation,
    at_least,
    children,
    holds,
    in_running_text,
    is_outline_box,
    is_pager,
    is_site_name,
    size_of,
)
from urlrules.extract.landmarks import MAIN, Part, part_of
from urlrules.extract.tree import HEADINGS, parent_of, remove, words

_ARTICLE = 1500
_MAX_DOUBTS = 12  # Nested elements that are measured and kept. This bounds the work on a page.
_LISTS = ("ul", "ol")
_UNNAMED = (Part.UNKNOWN, False)
_WRAPPERS = words("tbody tr td font")


def sweep_body(body: Element, title: str) -> None:
    """Remove the boilerplate from a whole page."""
    sweep = _Sweep(body, title)
    sweep.walk()
    sweep.remove()


def sweep_main(main: Element, title: str) -> None:
    """Remove the boilerplate that lies inside the element declared as the content."""
    sweep = _Sweep(main, title)
    sweep.scan()
    sweep.remove()


def _named_or_lists(root: Element) -> dict[Element, tuple[Part, bool]]:
    """The containers that may be boilerplate even in the midst of the content, with `part_of`."""
    return {
        node: named
        for node in root.iter_elements(CONTAINERS)
        if (named := part_of(node, tag := node.tag))[0] or tag in _LISTS
    }


def _with_ancestors(nodes: Iterable[Element]) -> set[Node]:
    found: set[Node] = set()
    for node in nodes:
        step: Node | None = node
        while step is not None and step not in found:
            found.add(step)
            step = step.parent
    return found


def _is_wrapper(node: Element, tag: str) -> bool:
    """Whether containers may lie in here: a layout table, a custom element, an unclosed anchor."""
    return tag in _WRAPPERS or "-" in tag[1:] or (tag == "a" and "href" not in node.attrs)


def _holds_container(node: Element) -> bool:
    return any(node.iter_elements(CONTAINERS))


@dataclass(slots=True)
class _Place:
    """An open container: the children still to come, and what is known about them."""

    children: Iterator[Element]
    in_article: bool
    in_header: bool = False
    doubts: int = 0
    is_body: bool = False
    content: Element | None = None
    """The child, if one was met, that is named as the content."""

    @property
    def doubts_by_position(self) -> bool:
        """Whether a child with no telling name may be boilerplate, once the content has begun."""
        return not self.in_article and (self.in_header or self.content is not None)


class _Sweep:
    """One pass over the containers of a page, in document order."""

    def __init__(self, root: Element, title: str) -> None:
        self._root = root
        self._title = title
        self._parts = _named_or_lists(root)
        self._begun = False  # Whether a heading or a sentence has been kept.
        self._boilerplate: list[tuple[Element, Part]] = []

    def walk(self) -> None:
        """Judge each container by its name and by where it stands."""
        places = [_Place(children(self._root), in_article=False, is_body=True)]
        telling = _with_ancestors(self._parts)
        while places:
            place = places[-1]
            for node in place.children:
                if node not in telling and self._begun and not place.doubts_by_position:
                    continue
                if inner := self._visit(node, place):
                    places.append(inner)
                    break
            else:
                places.pop()

    def scan(self) -> None:
        """Judge only what is named as boilerplate. Within the content, position says nothing."""
        self._begun = True
        place = _Place(iter(()), in_article=True)
        settled: set[Element] = set()
        doubts: Counter[Element] = Counter()
        for node, (part, declared) in self._parts.items():
            if node in settled:
                continue
            if part > Part.CONTENT and doubts[node] < _MAX_DOUBTS:
                if self._is_boilerplate(node, part, declared, place):
                    self._boilerplate.append((node, part))
                    settled.update(node.iter_elements(CONTAINERS))
                else:
                    doubts.update(node.iter_elements(CONTAINERS))
            elif node.tag in _LISTS and (box := parent_of(node)) and box not in settled:
                settled.add(box)
                is_unnamed = box.tag == "div" and part_of(box, "div")[0] is Part.UNKNOWN
                if is_unnamed and is_outline_box(box):
                    self._boilerplate.append((box, Part.CONTENTS))

    def _visit(self, node: Element, place: _Place) -> _Place | None:
        """Judge one element. Return it as a place if there may be boilerplate inside."""
        tag = node.tag
        if tag not in CONTAINERS:
            if _is_wrapper(node, tag) and (not self._begun or _holds_container(node)):
                return _Place(children(node), place.in_article, place.in_header, place.doubts)
            if not self._begun and tag == "h1" and is_site_name(node):
                self._boilerplate.append((node, Part.HEADER))
            else:
                self._begun = self._begun or tag in HEADINGS or at_least(node, SENTENCE)
            return None
        part, declared = self._parts.get(node, _UNNAMED)
        at_edge = place.doubts_by_position or not (self._begun or place.in_article)
        doubted = part > Part.CONTENT or (part is Part.UNKNOWN and at_edge)
        if part is Part.CONTENT:
            if place.is_body and place.content is None and at_least(node, SENTENCE):
                self._boilerplate += [(it, Part.HEADER) for it in above_navigation(node)]
            place.content = node
        elif part is Part.UNKNOWN and tag == "div" and is_outline_box(node):
            self._boilerplate.append((node, Part.CONTENTS))
            return None
        elif (
            doubted
            and place.doubts < _MAX_DOUBTS
            and self._is_boilerplate(node, part, declared, place)
        ):
            self._boilerplate.append((node, part))
            return None
        return _Place(
            children(node),
            place.in_article or tag in ("article", "main"),
            place.in_header or (part is Part.HEADER and (declared or not self._begun)),
            place.doubts + doubted,
        )

    def _is_boilerplate(self, node: Element, part: Part, declared: bool, place: _Place) -> bool:
        in_article = place.in_article
        if part is Part.UNKNOWN:
            return self._is_link_bar(node, place)
        # A table of contents stays where it is part of the text, and goes where it is a widget.
        if part is Part.CONTENTS and not declared and node.tag != "details":
            return False
        if part is Part.HEADER and is_pager(node):
            return True
        if in_article and part in (Part.HEADER, Part.CONTENTS):
            return False
        if holds(node, f"{MAIN},pre") or self._has_headline(node, part):
            return False
        measure = Measure.of(node)
        # An unclosed tag can wrap the content. A long menu has much unlinked text too.
        if measure.prose > PARAGRAPH and not (declared and measure.mostly_links):
            wrapper_size = _ARTICLE if declared or part is Part.OVERLAY else PARAGRAPH
            if measure.prose > wrapper_size and measure.prose * 2 > self._prose:
                return False
        if part is Part.OVERLAY:
            return True
        if part is Part.ASIDE:
            if self._begun and not declared and in_running_text(node, node.tag):
                return False
            if in_article:
                return measure.mostly_links and measure.links > 2
            return measure.links > (2 if self._begun else 0) and measure.linked * 3 >= measure.size
        if part is Part.FOOTER:
            return measure.mostly_links if in_article else declared or measure.prose < _ARTICLE
        if declared:
            return part is not Part.HEADER or not self._begun or measure.mostly_links
        if part is Part.HEADER and self._begun:
            return False
        return measure.mostly_links or (measure.links > 0 and measure.prose < PARAGRAPH)

    def _is_link_bar(self, node: Element, place: _Place) -> bool:
        """Whether an element with no telling name is a few links before or after the content."""
        content = place.content
        if self._begun and content is None and not place.in_header:
            return False
        if holds(node, "h1,pre" if self._begun else f"{ANY_HEADING},pre"):
            return False
        measure = Measure.of(node)
        if not measure.mostly_links:
            self._begun |= measure.prose > PARAGRAPH
            return False
        if place.in_header:
            return measure.links > 2
        if len(node.select(IN_PAGE_LINK)) * 2 > measure.links > 2:
            self._begun = True  # A table of contents.
            return False
        if content is not None:
            return at_least(content, measure.size * 3)
        return bool(self._headlines) or at_least(self._root, measure.size * 2)

    def _has_headline(self, node: Element, part: Part) -> bool:
        """Whether the page's own title is in there. A site's name usually links to its home."""
        if part is Part.HEADER and not self._headlines:
            linked = {text for link in node.iter_elements("a") for text in link.stripped_strings}
            texts = set(node.stripped_strings) - linked
            if any(len(text) > WORD and text in self._title for text in texts):
                return True
        headings = node.select("h1,h2" if part is Part.HEADER else "h1")
        if not any(not Measure.of(heading).mostly_links for heading in headings[:3]):
            return False
        return self._headlines == len(node.select("h1"))

    @cached_property
    def _headlines(self) -> int:
        return len(self._root.select("h1"))

    @cached_property
    def _prose(self) -> int:
        return Measure.of(self._root).prose

    def remove(self) -> None:
        """Remove what was found. If only headings would remain, the largest piece is content."""
        # Links with no name are a bar only if some content turned up beside them.
        pieces = [
            piece for piece in self._boilerplate if self._begun or piece[1] is not Part.UNKNOWN
        ]
        if pieces and not self._has_other_text({node for node, _ in pieces}):
            spared = [node for node, part in pieces if part is not Part.FOOTER]
            largest = max(spared, key=size_of, default=None)
            pieces = [(node, part) for node, part in pieces if node is not largest]
        for node, _ in pieces:
            remove(node)

    def _has_other_text(self, boilerplate: set[Element]) -> bool:
        pending = [self._root]
        while pending:
            for node in pending.pop():
                if isinstance(node, Text) and node.data.strip():
                    return True
                if (
                    isinstance(node, Element)
                    and node not in boilerplate
                    and node.tag not in HEADINGS
                ):
                    pending.append(node)
        return False
