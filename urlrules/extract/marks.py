"""Spell out what position alone says: exponents, indices, fractions, footnotes and struck text."""

import re
from collections.abc import Iterable

from turbohtml import Element, Node, Text

from urlrules.extract.tree import BLOCKS, collapse, parent_of

FRACTION_CLASSES = ("frac", "sfrac", "fraction")
NOTE_CLASSES = ("footnote-reference", "footnote-ref", "footnote", "noteref")

_ONE_TERM = re.compile(r"[-+−–]?(?:\d+(?:[.,]\d+)?|[^\W\d_]+)|\d*[-+−]|\([^()]*\)")
# These read the same on the line: ordinal endings, and signs such as ®, † and *.
_ORDINAL = re.compile(r"[\dIVX](?:st|nd|rd|th|ST|ND|RD|TH|e|er|re|ère|ème|nde)|.?[ºª]")
_SIGNS = re.compile(r"[^\w+−-]*|(?:TM|SM)\W*|\[.*\]")
_LOW_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SLASHES = ("/", "⁄", "∕")
_APART = BLOCKS | {"sup", "sub"}
_NOTE_MARK = re.compile(r"\w{1,4}")


def write_script(node: Element) -> None:
    """Write a `<sup>` as `10^6`, and a `<sub>` as `x_i` or `H₂O`."""
    text = collapse(node.text)
    raised = node.tag == "sup"
    if node.parent is None or _SIGNS.fullmatch(text) or (raised and _write_built_fraction(node)):
        return
    if raised and (link := _note_link(node, text)):
        _enclose(link, "[", "]")
    elif not raised and text.isascii() and text.isdigit():
        node.text = node.text.translate(_LOW_DIGITS)
    elif not (raised and _ORDINAL.fullmatch(_touching(node, forward=False) + text)):
        mark = "^" if raised else "_"
        runs_on = node.text[-1].isalnum() and _touching(node, forward=True).isalnum()
        if _ONE_TERM.fullmatch(text) and not runs_on:
            _enclose(node, mark, "")
        else:
            _enclose(node, f"{mark}(", ")")


def _note_link(sup: Element, text: str) -> Element | None:
    """The link that is the whole of this `<sup>`, which makes it a footnote mark."""
    link = sup.select_one("a[href]") or sup.closest("a[href]")
    return link if link and _NOTE_MARK.fullmatch(text) and collapse(link.text) == text else None


def _write_built_fraction(top: Element) -> bool:
    """Write `<sup>1</sup>/<sub>2</sub>` as a fraction, if that is what starts here."""
    slash = top.next_sibling
    if slash is None or slash.text.strip() not in _SLASHES:
        return False
    if not isinstance(bottom := slash.next_sibling, Element) or bottom.tag != "sub":
        return False
    slash.extract()
    bottom.extract()
    _write_fraction(top, top.text, bottom.text)
    return True


def write_fractions(fractions: Iterable[Element]) -> None:
    """Write the elements with one of `FRACTION_CLASSES` as `1/2`."""
    for node in fractions:
        top = node.select_one(".num, .numerator, .top")
        bottom = node.select_one(".den, .denominator, .bottom")
        if top and bottom and (holder := parent_of(top)) and holder == bottom.parent:
            while (between := top.next_sibling) is not None and between != bottom:
                between.extract()
            bottom.extract()
            _write_fraction(top, top.text, bottom.text)


def _write_fraction(node: Element, top: str, bottom: str) -> None:
    terms = [it if _ONE_TERM.fullmatch(it) else f"({it})" for it in map(collapse, (top, bottom))]
    # The space keeps the whole number of "3 1/2" apart.
    gap = " " if _touching(node, forward=False).isalnum() else ""
    end = " " if _touching(node, forward=True).isalnum() else ""
    node.tag = "span"
    node.text = gap + "/".join(terms) + end


def write_note_marks(links: Iterable[Element]) -> None:
    """Bracket the footnote marks that only a style sheet raises."""
    for link in links:
        if _NOTE_MARK.fullmatch(link.text):
            _enclose(link, "[", "]")


def write_struck(node: Element) -> None:
    """Write struck-out text as `~~text~~`."""
    if node.tag == "del" and node.text.strip():
        _enclose(node, "~~", "~~")
        node.tag = "span"


def _enclose(node: Element, opening: str, closing: str) -> None:
    """Put marks around the element's text, inside any space at its ends."""
    texts = [it for it in node.descendants if isinstance(it, Text) and it.data.strip()]
    if node.tag in ("sup", "sub") and node.select_one("*") is not None:
        # The marks stay out of any link, code or emphasis within.
        node.insert(0, Text(opening))
        node.append(Text(closing))
        return
    first, last = texts[0], texts[-1]
    start = len(first.data) - len(first.data.lstrip())
    first.data = first.data[:start] + opening + first.data[start:]
    end = len(last.data.rstrip())
    last.data = last.data[:end] + closing + last.data[end:]


def _touching(element: Element, forward: bool) -> str:
    """The character next to an element on its line, if any."""
    node: Node | None = element
    while isinstance(node, Element) and node.tag not in BLOCKS:
        sibling = node.next_sibling if forward else node.previous_sibling
        if sibling is None:
            node = node.parent
        elif isinstance(sibling, Element) and sibling.tag in _APART:
            break
        else:
            return sibling.text[:1] if forward else sibling.text[-1:]
    return ""
