"""A page's content in chunks for a search index, each with a link to its section."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from os.path import commonprefix
from typing import TypedDict
from urllib.parse import quote

from urlrules.extract.markdown_parts import split_markdown
from urlrules.extract.packing import Room, split_text
from urlrules.extract.sections import Section

MIN_CHUNK_SIZE = 100

_LIST_AND_QUOTE_MARKS = re.compile(r"(?:[ >]|[-+*] |\d{1,9}[.)] )*+")
_LEADING_BLANK_LINES = re.compile(r"(?:[^\S\n]*+\n)*+")
_ALLOWED_IN_FRAGMENT = "!$&'()*+,;=:@/?"


class Chunk(TypedDict):
    """A piece of a page, with the headings that it stands under, outermost first."""

    id: str
    url: str
    headings: list[str]
    text: str


def chunk_page(
    url: str, content: str, sections: Sequence[Section], size: int, *, markdown: bool
) -> list[Chunk]:
    """Chunks of at most `size` characters that hold all the content, in order.

    `sections` are in the order of the content. One of level 0 changes the anchor and leaves
    the headings as they are, as a new page of a PDF does.
    """
    if size < MIN_CHUNK_SIZE:
        raise ValueError(f"a chunk size must be at least {MIN_CHUNK_SIZE}, not {size}")
    chunks: list[Chunk] = []
    seen: dict[str, int] = {}
    for text, headings, anchor in _section_texts(content, sections, markdown):
        link = url
        if anchor and "#" not in url:
            link += "#" + quote(anchor, _ALLOWED_IN_FRAGMENT, errors="replace")
        if len(text) <= size:
            parts = [text]
        else:
            parts = split_markdown(text, Room(size)) if markdown else split_text(text, size)
        place = "\0".join([url, *headings, ""])
        for part in parts:
            name = _digest(place + part)
            seen[name] = copies = seen.get(name, 0) + 1
            if copies > 1:
                name = _digest(f"{name} {copies}")
            chunks.append({"id": name, "url": link, "headings": headings.copy(), "text": part})
    return chunks


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _section_texts(
    content: str, sections: Sequence[Section], markdown: bool
) -> Iterator[tuple[str, list[str], str | None]]:
    """The text, headings and anchor of each section that has any text."""
    sections = [Section(0, 0, "", None), *sections]
    starts = [section.start for section in sections]
    if markdown:
        starts[1:] = [_with_marks(content, *pair) for pair in pairwise(starts)]
    enclosing: list[tuple[int, str, str | None]] = []
    start = 0
    for index, (_, level, title, anchor) in enumerate(sections):
        while level and enclosing and enclosing[-1][0] >= level:
            enclosing.pop()
        anchor = anchor or (enclosing[-1][2] if enclosing else None)
        if level:
            enclosing.append((level, title, anchor))
        end = len(content)
        if index + 1 < len(sections):
            end = starts[index + 1]
            # A heading with nothing under it is no use alone: it opens its first subsection.
            if 0 < level < sections[index + 1].level:
                own = content[starts[index] : end].strip()
                if "\n" not in own and (markdown or own == title):
                    continue
        if text := _trimmed(content[start:end], markdown and start > 0):
            yield text, [title for _, title, _ in enclosing if title], anchor
        start = end


def _with_marks(content: str, earliest: int, start: int) -> int:
    """Where a heading's line begins, if it stands in a list or a quote."""
    line = content.rfind("\n", earliest, start) + 1 or earliest
    return line if line < start and _LIST_AND_QUOTE_MARKS.fullmatch(content, line, start) else start


def _trimmed(text: str, outdent: bool) -> str:
    text = text.rstrip()
    if text[:1].isspace():
        text = _LEADING_BLANK_LINES.sub("", text, count=1)
    return _outdented(text) if outdent and text.startswith((" ", ">")) else text


def _outdented(text: str) -> str:
    """A section that begins inside a list item, without the indent that would now make it code."""
    lines = text.split("\n")
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip(" >"))]
    for index, line in enumerate(lines):
        shared = commonprefix([indent, line])  # noqa: RUF071 (these are not paths)
        if line[len(shared) :].strip():
            indent = shared
        marks, rest = "> " * shared.count(">"), line[len(shared) :]
        lines[index] = marks + rest if rest else marks.rstrip()
    return "\n".join(lines)
