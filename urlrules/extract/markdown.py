"""Markdown from a cleaned tree, in one pass and without recursion."""

from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from urlrules.extract import markdown_syntax as syntax
from urlrules.extract.addresses import Addresses
from urlrules.extract.codeblock import code_language, code_text
from urlrules.extract.markdown_inline import CODE, LINK, Line
from urlrules.extract.tables import table_rows
from urlrules.extract.tree import BLOCKS, HEADINGS, collapse, number_in

MAX_INDENTS = 16
"""Lists and quotes nested deeper than this go on at this level."""

_STYLES = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~"}

Leave = Callable[[], None]


def markdown(root: LexborNode, addresses: Addresses) -> str:
    """The element as Markdown."""
    return _Writer(addresses).write(root)


@dataclass(slots=True)
class _Indent:
    """A list item or quote: what its first line starts with, and what the others do."""

    first: str
    rest: str
    follows_closely: bool = False
    begun: bool = False


@dataclass(slots=True)
class _List:
    """An open list: its next number if it has any, and how long the output was at its start."""

    number: int | None
    start: int


class _Writer:
    """Each `_enter_*` method opens an element, and returns what to call when it ends."""

    def __init__(self, addresses: Addresses) -> None:
        self._addresses = addresses
        self._output: list[str] = []
        self._line = Line()
        self._indents: list[_Indent] = []
        self._lists: list[_List] = []
        self._ends_in_item = False
        self._one_line = False  # Inside a heading or a cell, blocks are only spaces.

    def write(self, root: LexborNode) -> str:
        self._write(root)
        self._end_paragraph()
        return "".join(self._output)

    def _write(self, root: LexborNode) -> None:
        line = self._line
        pieces, special, escape = line.pieces, syntax.may_need_escapes, syntax.escape
        entered: list[tuple[LexborNode | None, Leave | None]] = []
        node: LexborNode | None = root
        while True:
            if node is None:
                if not entered:
                    return
                node, leave = entered.pop()
                if leave:
                    leave()
            elif (text := node.text_content) is not None:
                if pieces or not text.isspace():
                    pieces.append(escape(text) if special(text) and not line.in_code else text)
                node = node.next
            else:
                tag = node.tag
                following = node.next if entered else None
                if tag in _WHOLE and _WHOLE[tag](self, node):
                    node = following
                else:
                    entered.append((following, _ENTER[tag](self, node) if tag in _ENTER else None))
                    node = node.first_child

    def _emit(self, block: str) -> None:
        indents = self._indents
        gap = "\n\n"
        if indents:
            shared = "".join([indent.rest for indent in indents if indent.begun])
            new = [indent for indent in indents if not indent.begun]
            rest = shared + "".join([indent.rest for indent in new])
            first = shared + "".join([indent.first for indent in new])
            block = first + block.replace("\n", "\n" + rest)
            gap = "\n" if new and new[0].follows_closely else f"\n{shared.rstrip()}\n"
            for indent in new:
                indent.begun = True
        self._ends_in_item = len(indents) >= len(self._lists) > 0
        self._output += (gap, block) if self._output else (block,)

    def _end_paragraph(self) -> None:
        if not self._line.pieces:
            return
        if self._one_line:
            self._line.pieces.append(" ")
        elif (text := self._line.take()) and (text := syntax.paragraph(text)):
            self._emit(text)

    def _take_one_line(self) -> str:
        self._one_line = False
        return collapse(self._line.take().replace(syntax.BREAK, " "))

    def _enter_block(self, node: LexborNode) -> Leave:
        self._end_paragraph()
        return self._end_paragraph

    def _enter_heading(self, node: LexborNode) -> Leave:
        self._end_paragraph()
        if self._one_line:
            return self._end_paragraph
        self._one_line = True

        def leave() -> None:
            if text := self._take_one_line():
                self._emit(syntax.heading(int((node.tag or "")[1]), text))

        return leave

    def _enter_list(self, node: LexborNode) -> Leave:
        self._end_paragraph()
        number = number_in(node, "start", 1) if node.tag == "ol" else None
        self._lists.append(_List(number, len(self._output)))

        def leave() -> None:
            self._end_paragraph()
            self._lists.pop()

        return leave

    def _enter_item(self, node: LexborNode) -> Leave:
        self._end_paragraph()
        within = self._lists[-1] if self._lists else _List(None, len(self._output))
        marker = "- " if within.number is None else f"{within.number}. "
        # An item needs no empty line after another, or after its parent's text if it starts at 1.
        close = within.number in (None, 1) and len(self._lists) > 1
        close |= len(self._output) > within.start and self._ends_in_item
        if within.number is not None:
            within.number += 1
        return self._indent(_Indent(marker, " " * len(marker), close))

    def _enter_quote(self, node: LexborNode) -> Leave:
        self._end_paragraph()
        return self._indent(_Indent("> ", "> "))

    def _indent(self, indent: _Indent) -> Leave:
        if self._one_line or len(self._indents) >= MAX_INDENTS:
            return self._end_paragraph
        self._indents.append(indent)

        def leave() -> None:
            self._end_paragraph()
            self._indents.pop()

        return leave

    def _enter_style(self, node: LexborNode) -> Leave | None:
        return self._line.open(_STYLES[node.tag or ""], node)

    def _enter_link(self, node: LexborNode) -> Leave | None:
        url = self._addresses.absolute(node.attributes.get("href"))
        return self._line.open(LINK, node, url) if url else None

    def _enter_code(self, node: LexborNode) -> Leave | None:
        # Markdown has no links in code, but it has code in links.
        child = node.first_child
        if child is None or child.tag != "a" or child.next is not None:
            return self._line.open(CODE, node)
        leave_link = self._enter_link(child)
        leave_code = self._line.open(CODE, node)
        if not (leave_link and leave_code):
            return leave_link or leave_code

        def leave() -> None:
            leave_code()
            leave_link()

        return leave

    # Each `_write_*` method writes a whole element, or returns False to have it entered.

    def _write_break(self, node: LexborNode) -> bool:
        self._line.pieces.append(" " if self._line.in_code else syntax.BREAK)
        return True

    def _write_rule(self, node: LexborNode) -> bool:
        self._end_paragraph()
        if self._output and not self._one_line and not self._indents:
            self._emit("---")
        return True

    def _write_image(self, node: LexborNode) -> bool:
        if not self._line.in_code:
            alt = syntax.escape(node.attrs.sget("alt"))
            if url := self._addresses.image(node):
                self._line.pieces.append(f"![{alt}]({syntax.destination(url)})")
            elif alt:
                self._line.pieces.append(f" {alt} ")
        return True

    def _write_code(self, node: LexborNode) -> bool:
        if self._one_line:
            return False
        self._end_paragraph()
        if code := code_text(node):
            self._emit(syntax.code_block(code, code_language(node)))
        return True

    def _write_table(self, node: LexborNode) -> bool:
        """Write a table of data. One that lays out a page or holds code becomes plain blocks."""
        if self._one_line or not (rows := table_rows(node)):
            return False
        self._end_paragraph()
        for child in node.iter():
            if child.tag == "caption":
                self._write(child)
        grid = [[self._cell(cell) if cell else "" for cell in row] for row in rows]
        if any(map(any, grid)):
            self._emit(syntax.table(grid))
        return True

    def _cell(self, cell: LexborNode) -> str:
        self._one_line = True
        self._write(cell)
        return self._take_one_line()


_ENTER: dict[str | None, Callable[[_Writer, LexborNode], Leave | None]] = {
    **dict.fromkeys(BLOCKS, _Writer._enter_block),
    **dict.fromkeys(HEADINGS, _Writer._enter_heading),
    **dict.fromkeys(_STYLES, _Writer._enter_style),
    **dict.fromkeys(("ul", "ol", "menu", "dir"), _Writer._enter_list),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), _Writer._enter_code),
    "li": _Writer._enter_item,
    "blockquote": _Writer._enter_quote,
    "a": _Writer._enter_link,
}
_WHOLE: dict[str | None, Callable[[_Writer, LexborNode], bool]] = {
    "br": _Writer._write_break,
    "hr": _Writer._write_rule,
    "img": _Writer._write_image,
    "pre": _Writer._write_code,
    "table": _Writer._write_table,
}
