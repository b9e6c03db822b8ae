"""A document as a row of blocks, and those blocks written as text, Markdown or HTML."""

import re
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Markdown

from urlrules.documents.converted import Converted, Form, Problem
from urlrules.extract.dates import iso_date
from urlrules.extract.sections import Section

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
# What programs write when the author gave no title, name or language.
_PLACEHOLDER = re.compile(
    r"\(?(?:untitled(?: document)?|(?:x-)?unknown|unspecified|anonymous|powerpoint presentation)\)?"
    r"|microsoft \w+ - .*|\S+\.(?:dvi|docx?|pdf|indd)",
    re.IGNORECASE,
)


def _formula(element: Element, _markdown: str) -> str:
    return element.text


_MARKDOWN = Markdown(converters={"var": _formula})


class Block(NamedTuple):
    """A paragraph, list, table or, with a level, a heading. `page` counts from 1 in a PDF."""

    text: str
    html: str
    level: int = 0
    page: int | None = None


def clean(text: str) -> str:
    """The text without control characters and soft hyphens."""
    return _CONTROLS.sub("", text)


def heading(title: str, level: int, page: int | None = None) -> Block:
    """A heading of plain text. Levels past the sixth become the sixth."""
    title, level = " ".join(title.split()), min(level, 6)
    return Block(title, f"<h{level}>{escape(title)}</h{level}>", level, page)


def described(
    title: str = "", author: str = "", published: str = "", modified: str = "", language: str = ""
) -> Converted:
    """A document's properties, as its file spells them, in the item's form."""

    def said(text: str) -> str | None:
        text = clean(" ".join(text.split()))
        return text if text and not _PLACEHOLDER.fullmatch(text) else None

    dates = iso_date(published), iso_date(modified)
    return Converted(said(title), said(author), *dates, said(language))


def with_content(properties: Converted, blocks: Iterable[Block], form: Form) -> Converted:
    """The properties, with the blocks as content."""
    gap = "\n\n" if form == "markdown" else "\n"
    texts, pieces, sections = [], [], []
    offset, page = 0, None
    for block in blocks:
        piece = block.text if form == "text" else block.html
        if form == "markdown":
            piece = turbohtml.parse_fragment(piece).to_markdown(_MARKDOWN).strip("\n")
        if not piece:
            continue
        anchor = f"page={block.page}" if block.page else None
        if block.page != page:
            page = block.page
            sections.append(Section(offset, 0, "", anchor))
        if block.level:
            sections.append(Section(offset, block.level, block.text, anchor))
        texts.append(block.text)
        pieces.append(piece)
        offset += len(piece) + len(gap)
    text = "\n".join(filter(None, texts))
    if not any(map(str.isalnum, text)):
        return properties._replace(problem=Problem.NO_TEXT)
    return properties._replace(text=text, content=gap.join(pieces), sections=tuple(sections))
