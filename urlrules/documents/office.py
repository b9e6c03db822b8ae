"""Read Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files with anydoc.

Only `to_document` is called. It is compiled code with no network access, unlike anydoc's
`to_markdown` functions, which have an option that uploads the file.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import groupby

import anydoc

from urlrules.documents.blocks import Block, clean, heading
from urlrules.documents.converted import Converted, Problem, Unreadable
from urlrules.documents.properties import properties_of
from urlrules.documents.superscripts import spelt_out, with_marks

_LINK_SCHEMES = ("http:", "https:", "mailto:", "ftp:", "tel:")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def read_office(body: bytes) -> tuple[Converted, list[Block]]:
    """A file's properties and blocks. Raises Unreadable."""
    # anydoc says best what is wrong with a package that Python cannot unpack, in any of many ways.
    marked = body
    with suppress(Exception):
        marked = with_marks(body)
    try:
        document = anydoc.to_document(marked)
    except anydoc.EncryptedError:
        raise Unreadable(Problem.ENCRYPTED) from None
    except anydoc.ResourceLimitError:
        raise Unreadable(Problem.MEMORY) from None
    except anydoc.ConvertError:
        raise Unreadable(Problem.DAMAGED) from None
    blocks = list(_Writer(document).document())
    properties = Converted()
    # Damage to the properties is no reason to lose the text.
    with suppress(Exception):
        properties = properties_of(body)
    first_heading = next((block.text for block in blocks[:3] if block.level), None)
    return properties._replace(title=properties.title or first_heading), blocks


class _Writer:
    """Turns anydoc's model of a document into blocks of text and of escaped HTML."""

    def __init__(self, document: anydoc.Document) -> None:
        self._document = document
        self._note_numbers = {note.id: n for n, note in enumerate(document.notes, 1)}

    def document(self) -> Iterator[Block]:
        yield from self._blocks(self._document.blocks)
        for number, note in enumerate(self._document.notes, 1):
            yield from _labelled(f"[{number}]", list(self._blocks(note.blocks)))

    def _blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[Block]:
        for block in blocks:
            if block.list:
                yield self._list(block.list)
            elif block.table:
                yield from self._table(block.table)
            elif block.blocks:
                yield _wrapped("blockquote", self._blocks(block.blocks))
            elif block.kind == "code_block":
                code = clean(block.text or "").strip("\n")
                language = f' class="language-{escape(block.lang)}"' if block.lang else ""
                yield Block(code, f"<pre><code{language}>{escape(code)}</code></pre>")
            elif block.kind == "math":
                text, html = _formula(block.text, "$$")
                yield Block(text, f"<p>{html}</p>")
            elif block.content:
                text, html = map(str.strip, spelt_out(*self._inlines(block.content)))
                text = "\n".join(filter(None, (" ".join(s.split()) for s in text.split("\n"))))
                if block.level and text:
                    yield heading(text, block.level)
                elif text or "<img" in html:
                    yield Block(text, f"<p>{html}</p>")

    def _list(self, listing: anydoc.List) -> Block:
        """Markdown can only count 1, 2, 3. Other numbering, which text cites, becomes words."""
        items = []
        plain = not any(item.marker_label for item in listing.items)
        for number, item in enumerate(listing.items, listing.start):
            blocks = list(self._blocks(item.blocks))
            label = item.marker_label or _label(listing.marker, number)
            if label and not (plain and listing.marker == "decimal"):
                items.append(_wrapped("li", _labelled(label, blocks)))
            else:
                entry = _wrapped("li", blocks)
                items.append(entry._replace(text=f"{label} {entry.text}".strip()))
        if plain and listing.marker == "decimal":
            return _wrapped("ol", items, f' start="{listing.start}"' if listing.start != 1 else "")
        return _wrapped("ul", items)

    def _table(self, table: anydoc.Table) -> Iterator[Block]:
        rows = [
            [list(self._blocks(slot.cell.blocks)) if slot.cell else [] for slot in row]
            for row in table.grid
        ]
        blocks = [block for row in rows for cell in row for block in cell]
        # A cell of a Markdown table holds one line, so these are written as plain blocks.
        if table.kind == "layout" or any(b.html.startswith(("<table", "<pre")) for b in blocks):
            yield from blocks
            return
        texts: list[str] = []
        markup: list[str] = []
        for row in filter(any, rows):
            tag = "td" if markup else "th"
            texts.append("\t".join(" ".join(" ".join(b.text for b in c).split()) for c in row))
            cells = ("<br>".join(map(_in_cell, cell)) for cell in row)
            markup.append(f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>")
        if markup:
            yield Block(
                "\n".join(text.rstrip() for text in texts), f"<table>{''.join(markup)}</table>"
            )

    def _inlines(self, inlines: Iterable[anydoc.Inline]) -> tuple[str, str]:
        """The text and the HTML of what a paragraph holds."""
        texts, markup = [], []
        # Word cuts text into runs wherever it was edited. A style's tags go around them all.
        for tags, runs in groupby(inlines, _style_tags):
            pairs = [self._inline(run) for run in runs]
            text, html = "".join(pair[0] for pair in pairs), "".join(pair[1] for pair in pairs)
            for tag in tags if text.strip() else []:
                html = f"<{tag}>{html}</{tag}>"
            texts.append(f"~~{text}~~" if "del" in tags and text.strip() else text)
            markup.append(html)
        return "".join(texts), "".join(markup)

    def _inline(self, inline: anydoc.Inline) -> tuple[str, str]:
        match inline.kind:
            case "link":
                text, html = self._inlines(inline.content or [])
                address = _address(inline.target and inline.target.value)
                return text, f'<a href="{address}">{html}</a>' if address else html
            case "image":
                address = _address(inline.source and inline.source.url)
                alt = escape(clean(inline.alt or ""))
                return " ", f'<img src="{address}" alt="{alt}">' if address else " "
            case "note_ref":
                mark = f"[{self._note_numbers.get(inline.note_id or '', '?')}]"
                return mark, mark
            case "line_break":
                return "\n", "<br>"
            case "math":
                return _formula(inline.text, "$")
            case "checkbox":
                return ("☒ ", "☒ ") if inline.checked else ("☐ ", "☐ ")
        text = clean(inline.text or "")
        return text, escape(text, quote=False)


def _style_tags(inline: anydoc.Inline) -> list[str]:
    if (style := inline.style) is None:
        return []
    tags = {"code": style.code, "em": style.italic, "strong": style.bold, "del": style.strike}
    return [tag for tag, applies in tags.items() if applies]


def _address(url: str | None) -> str:
    return escape(clean(url)) if url and url.lower().startswith(_LINK_SCHEMES) else ""


def _formula(tex: str | None, dollars: str) -> tuple[str, str]:
    # Markdown takes a formula unescaped. A space keeps it from opening a tag or link there.
    tex = clean(tex or "").replace("<", "< ").replace("](", "] (")
    text = dollars + " ".join(tex.split()) + dollars
    return text, f"<var>{escape(text)}</var>"


def _label(marker: str, number: int) -> str:
    """How a list numbers an item: "2.", "b." or "ii."."""
    if marker == "bullet":
        return ""
    label = str(number)
    if marker.endswith("alpha") and 0 < number < 27:
        label = chr(ord("a") + number - 1)
    elif marker.endswith("roman") and 0 < number < 40:
        label = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
    return f"{label.upper() if marker.startswith('upper') else label}."


def _labelled(label: str, blocks: list[Block]) -> list[Block]:
    label = clean(label)
    if not blocks or not blocks[0].html.startswith("<p>"):
        return [Block(label, f"<p>{escape(label)}</p>"), *blocks]
    first, *rest = blocks
    return [Block(f"{label} {first.text}", f"<p>{escape(label)} {first.html[3:]}"), *rest]


def _wrapped(tag: str, blocks: Iterable[Block], attributes: str = "") -> Block:
    blocks = list(blocks)
    text = "\n".join(block.text for block in blocks if block.text)
    return Block(text, f"<{tag}{attributes}>{''.join(block.html for block in blocks)}</{tag}>")


def _in_cell(block: Block) -> str:
    if block.html.startswith("<p>"):
        return block.html.removeprefix("<p>").removesuffix("</p>")
    return escape(block.text).replace("\n", "<br>")
