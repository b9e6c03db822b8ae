"""Read a PDF's text layer with PDFium. Its outline, or bookmarks, gives the headings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from ctypes import c_ushort, sizeof
from html import escape
from itertools import dropwhile, takewhile
from typing import NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError

from urlrules.documents.blocks import Block, clean, described, heading
from urlrules.documents.converted import Converted, Problem, Unreadable
from urlrules.documents.pdf_lines import Line, PageText, paragraphs

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d{4}(?:\d\d)?)(Z|[-+]\d\d'?(?:\d\d)?)?)?")
# PDFium joins a word that a hyphen splits over two lines, and leaves this mark in it.
_SPLIT_WORD = re.compile(r"\b(\w*+)[\x02\ufffe](?=(\w*+))")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w++))")
_NOT_LETTERS = re.compile(r"[\W_]+")
# What a page may print before a heading that the outline has bare: "3.1", "Chapter 2", "A.".
_NUMBERING = re.compile(r"(?:\w+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]? ")
_WHERE_TOP_IS = {pdfium.PDFDEST_VIEW_XYZ: 1, pdfium.PDFDEST_VIEW_FITH: 0}


class _Bookmark(NamedTuple):
    title: str
    level: int
    top: float | None


def read_pdf(body: bytes) -> tuple[Converted, list[Block]]:
    """A PDF's properties and blocks. Raises Unreadable."""
    try:
        with PdfDocument(body) as document:
            pages = [_lines(document, index) for index in range(len(document))]
            outline = _outline(document)
            properties = _properties(document)
    except PdfiumError as error:
        locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise Unreadable(Problem.ENCRYPTED if locked else Problem.DAMAGED) from None
    pages = _with_whole_words(pages)
    if not any(pages):
        return properties, []
    blocks = [
        block
        for index, lines in enumerate(pages)
        for block in _page_blocks(lines, outline[index], index + 1)
    ]
    return properties._replace(title=properties.title or _largest_text(pages[0])), blocks


def _lines(document: PdfDocument, index: int) -> list[Line]:
    with closing(document[index]) as page, closing(page.get_textpage()) as text:
        return PageText(text).lines()


def _with_whole_words(pages: list[list[Line]]) -> list[list[Line]]:
    """A hyphen at a line's end goes, unless the document also has it within a line."""
    everything = " ".join(line.text for lines in pages for line in lines)
    compounds = set(_COMPOUND.findall(everything.lower()))

    def mended(match: re.Match[str]) -> str:
        before, after = match.groups()
        compound = (before.lower(), after.lower()) in compounds
        new_word = before[-1:].isdigit() or after[:1].isdigit() or after.istitle()
        return before + "-" * (compound or new_word)

    return [
        [
            line._replace(text=text)
            for line in lines
            if (text := " ".join(clean(_SPLIT_WORD.sub(mended, line.text)).split()))
        ]
        for lines in pages
    ]


def _outline(document: PdfDocument) -> defaultdict[int, list[_Bookmark]]:
    """The bookmarks that lead to each page."""
    outline = defaultdict(list)
    for bookmark in document.get_toc():
        target = bookmark.get_dest()
        title = clean(" ".join(_utf16(pdfium.FPDFBookmark_GetTitle, bookmark).split()))
        if target and title and (index := target.get_index()) is not None:
            mode, view = target.get_view()
            place = _WHERE_TOP_IS.get(mode, len(view))
            top = view[place] if place < len(view) else None
            outline[index].append(_Bookmark(title, bookmark.level + 1, top or None))
    return outline


def _page_blocks(lines: list[Line], bookmarks: list[_Bookmark], page: int) -> Iterator[Block]:
    """The page's paragraphs. A heading takes the place of the lines that print it."""
    done = 0
    for start, end, bookmark in _places(lines, bookmarks):
        yield from _paragraphs(lines[done:start], page)
        printed = " ".join(line.text for line in lines[max(start, done) : end])
        yield heading(printed or bookmark.title, bookmark.level, page)
        done = max(done, end)
    yield from _paragraphs(lines[done:], page)


def _paragraphs(lines: list[Line], page: int) -> Iterator[Block]:
    for texts in paragraphs(lines):
        yield Block("\n".join(texts), f"<p>{'<br>'.join(map(escape, texts))}</p>", page=page)


def _places(lines: list[Line], bookmarks: list[_Bookmark]) -> list[tuple[int, int, _Bookmark]]:
    """The lines that print each bookmark's title, or else the gap that it points at."""
    if not bookmarks:
        return []
    printed = defaultdict(list)
    for start in range(len(lines)):
        for end in range(start + 1, min(start + 3, len(lines)) + 1):
            text = " ".join(line.text for line in lines[start:end])
            number = _NUMBERING.match(text)
            for spelling in {text, text[number.end() if number else 0 :]}:
                printed[_letters(spelling)].append((start, end))
    places = []
    latest = 0
    for bookmark in bookmarks:
        top = bookmark.top
        # A running header may repeat the title, but is smaller, and further from the target.
        if spans := printed.get(_letters(bookmark.title) or "-"):
            start, end = min(
                spans,
                key=lambda span: (
                    abs(lines[span[0]].first.baseline - top) if top else -lines[span[0]].height
                ),
            )
            spans.remove((start, end))
        elif top:
            below = (index for index, line in enumerate(lines) if line.first.baseline <= top + 1)
            start = end = max(
                below, key=lambda index: lines[index].first.baseline, default=len(lines)
            )
        else:
            start = end = latest
        places.append((start, end, bookmark))
        latest = end
    return sorted(places, key=lambda place: place[0])


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _largest_text(lines: list[Line]) -> str | None:
    """The title as a first page shows it: a few lines in larger type than the rest."""
    largest = max((line.height for line in lines), default=0) * 0.95
    from_first = dropwhile(lambda line: line.height < largest, lines)
    title = [line.text for line in takewhile(lambda line: line.height >= largest, from_first)]
    text = " ".join(title)
    return text if len(title) <= 3 and len(text) <= 200 and _letters(text) else None


def _properties(document: PdfDocument) -> Converted:
    title, author, created, modified = (
        _utf16(pdfium.FPDF_GetMetaText, document, key)
        for key in (b"Title", b"Author", b"CreationDate", b"ModDate")
    )
    language = _utf16(pdfium.FPDFCatalog_GetLanguage, document)
    return described(title, author, _date(created), _date(modified), language)


def _utf16(getter: Callable[..., int], *arguments: object) -> str:
    """A text from PDFium. pypdfium2's own helpers raise if it holds half a character."""
    buffer = (c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace")


def _date(written: str) -> str:
    """`D:20240301102030+01'00'` with the usual punctuation."""
    if match := _DATE.match(written):
        year, month, day, time, zone = match.groups("")
        return f"{year}-{month}-{day} {time}" + zone.replace("'", "")
    return written
