"""Code blocks: their text and language, without the line numbers and badges around them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Text

from urlrules.extract.tree import BLOCKS, neighbour, parent_of, words

GUTTER_CLASSES = words(
    "linenos lineno linenodiv linenumber linenum line-number line-numbers line-numbers-wrapper"
    " line-num lineNumber ln lnt gutter rouge-gutter hljs-ln-numbers blob-num cm-gutters"
    " CodeMirror-linenumber"
)
"""The classes that highlighters give to line numbers."""

CODE_CLASSES = {
    "fragment": "div.fragment:has(> div.line)",  # Doxygen
    "syntaxhighlighter": "div.syntaxhighlighter",
    "redoc-json": "div.redoc-json",
    "blob-code": "table:has(td.blob-code)",  # GitHub
}
"""For code that is set without `<pre>`: a class that it uses, and CSS for the block."""

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:(?:language|lang|highlight-source|highlight|src)-|brush:\s*|sourceCode\s+"
    r"|syntaxhighlighter\s+|mw-highlight-lang-)([\w+#-]+)"
)
_NO_LANGUAGE = ("default", "none", "text", "plaintext", "rouge")
_TABLE_PARTS = words("td tr tbody table")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_BADGE = re.compile(r"[\w+#-]{1,20}")
_BADGE_CLASS = re.compile(r"(?:^|[\s_-])lang(?:uage)?(?:$|\s|[_-](?:label|badge|name|tag))")
_EDGE = "\0"  # The parser lets no NUL into a text node, so a page cannot imitate this mark.
_SPARE_EDGES = re.compile(r"\0(?<![^\n]\0)\0*")
_EDGES = re.compile(r"\0+")
_LINE_TAGS = tuple(BLOCKS)


def mark_code_blocks(body: Element, css: str) -> None:
    """Make `<pre>` blocks of the elements that a value of `CODE_CLASSES` selects."""
    for block in body.select(css):
        block.remove(".ttc, .toolbar")  # Tooltips and controls.
        for gap in block.select(".line, tr"):
            if isinstance(after := gap.next_sibling, Text) and after.data.isspace():
                after.extract()
        block.tag = "pre"


def remove_line_numbers(numbers: Iterable[Element]) -> None:
    """Remove those of these elements that hold only numbers and stand in or beside code."""
    for node in numbers:
        parent = parent_of(node)
        if parent is None or node.tag in ("pre", "code") or not _NUMBERS.fullmatch(node.text):
            continue
        if parent.closest("pre, code") is not None or _is_beside_code(node):
            node.extract()


def _is_beside_code(node: Element) -> bool:
    if _holds_code(neighbour(node.next_siblings)):
        return True
    return node.tag != "td" and _holds_code(neighbour(node.previous_siblings))


def _holds_code(node: Element | None) -> bool:
    return node is not None and (node.tag == "pre" or node.select_one("pre, code") is not None)


def repair_code_blocks(blocks: Iterable[Element]) -> None:
    """Name each block's language in its class, and remove badges and unnamed gutters beside it."""
    for pre in blocks:
        language = _language_of(pre)
        for other, before in _beside(pre):
            text = other.text.strip()
            if before and _is_badge(other, text, language):
                language = language or text.lower()
                other.extract()
            elif text[:1].isdigit() and text[-1].isdigit() and _is_gutter(other, pre, before):
                other.extract()
        if language and not pre.has_class(name := f"language-{language}"):
            pre.attrs["class"] = f"{name} {pre.attr('class') or ''}".strip()


def _beside(pre: Element) -> Iterator[tuple[Element, bool]]:
    """The elements next to a block or to its wrappers, each with whether it comes first."""
    node: Element | None = pre
    for _ in range(3):
        if node is None or node.tag not in ("pre", "div", "td"):
            return
        before, after = neighbour(node.previous_siblings), neighbour(node.next_siblings)
        for other in (before, after):
            if other is not None and other.tag in ("span", "div", "td"):
                yield other, other is before
        if before is not None and before.text.strip():
            return
        node = parent_of(node)


def _is_badge(node: Element, text: str, language: str) -> bool:
    if node.tag == "td" or not _BADGE.fullmatch(text) or _holds_code(node):
        return False
    return text.lower() == language or bool(_BADGE_CLASS.search(node.attr("class") or ""))


def _is_gutter(node: Element, pre: Element, before: bool) -> bool:
    """Whether the element counts the block's lines. A block of output may be numbers too."""
    numbers = " ".join(node.strings).split()
    if len(numbers) < 2 or not all(len(it) < 9 and it.isdecimal() for it in numbers):
        return False
    if _holds_code(node) and not (before and node.tag == "td"):
        return False
    first = int(numbers[0])
    counts = all(int(number) == first + index for index, number in enumerate(numbers))
    return counts and abs(len(numbers) - code_text(pre).count("\n") - 1) <= 1


def _language_of(pre: Element) -> str:
    """The language that highlighters name on the block, its `<code>` or its wrappers."""
    wrappers = (
        node
        for node in islice(pre.ancestors, 8)
        if isinstance(node, Element) and node.tag not in _TABLE_PARTS
    )
    for node in (*islice(pre.iter_elements("code"), 1), pre, *islice(wrappers, 3)):
        declared = node.attr("data-lang") or node.attr("data-language")
        if language := _language_in(f"lang-{declared}" if declared else node.attr("class") or ""):
            return "" if language in _NO_LANGUAGE else language
    return ""


@lru_cache(maxsize=256)
def _language_in(classes: str) -> str:
    named = _LANGUAGE.search(classes)
    return named[1].lower() if named else ""


def flatten_code_blocks(blocks: Iterable[Element]) -> None:
    """Leave each `<pre>` with nothing but its text, and remove the empty ones."""
    for pre in [it for it in blocks if (parent := it.parent) and not parent.closest("pre")]:
        if code := code_text(pre):
            pre.text = code
        else:
            pre.replace_with(Element("br"))


def code_text(pre: Element) -> str:
    """The text with its whitespace. A `<br>` ends a line, and so do the edges of blocks."""
    text = pre.text
    lines = list(pre.iter_elements(_LINE_TAGS))
    if not lines and "\n" not in text:
        lines = pre.select("span.line")  # A style sheet sets these as blocks.
    if lines:
        marks = []
        for line in lines:
            marks.append(Text("\n" if line.tag == "br" else _EDGE))
            line.insert_before(marks[-1])
            if line.tag != "br":
                marks.append(Text(_EDGE))
                line.insert_after(marks[-1])
        text = _EDGES.sub("\n", _SPARE_EDGES.sub("", pre.text))
        for mark in marks:
            mark.extract()
    return text.strip("\n").rstrip()
