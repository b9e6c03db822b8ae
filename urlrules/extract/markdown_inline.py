"""One line of Markdown in the making: its text, and the links and styles open around it."""

from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from urlrules.extract import markdown_syntax as syntax
from urlrules.extract.tree import collapse

CODE, LINK = "`", "["

_BLANK = syntax.BREAK + "".join(filter(str.isspace, map(chr, range(0x3001))))
_LONGEST_JOIN = 1000


@dataclass(slots=True)
class _Span:
    mark: str
    node: LexborNode
    url: str
    start: int


class Line:
    """Collects escaped text. A span that is open at the end of one line goes on in the next."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.in_code = False
        self._spans: list[_Span] = []
        self._last = ("", "", "")  # The span closed last: its mark, text and Markdown.

    def open(self, mark: str, node: LexborNode, url: str = "") -> Callable[[], None] | None:
        """Start a span and return what ends it, unless it would change nothing."""
        if self.in_code:
            return None
        for outer in self._spans:
            if outer.mark == mark:
                return None
        pieces = self.pieces
        span = _Span(mark, node, url, len(pieces))
        last_mark, text, written = self._last
        # Two spans of a kind that touch become one: their marks would run together.
        own_from = self._spans[-1].start if self._spans else 0
        if len(pieces) > own_from and pieces[-1] is written and mark == last_mark != LINK:
            pieces[-1] = text
            span.start -= 1
        self._spans.append(span)
        self.in_code = mark == CODE
        return self._close

    def take(self) -> str:
        """The line so far, with its whitespace collapsed. The next one starts empty."""
        if not self._spans and len(self.pieces) == 1:
            return collapse(self.pieces.pop())
        for span in reversed(self._spans):
            self._wrap(span)
            span.start = 0
        text = collapse("".join(self.pieces))
        self.pieces.clear()
        return text

    def _close(self) -> None:
        self._wrap(self._spans.pop())
        self.in_code = False

    def _wrap(self, span: _Span) -> None:
        pieces, mark = self.pieces, span.mark
        whole = "".join(pieces[span.start :])
        text = whole.strip(_BLANK)
        if not text:
            return
        before, _, after = whole.partition(text)
        previous = before or (pieces[span.start - 1] if span.start else "")
        if mark == CODE:
            marked = syntax.code_span(text)
        elif mark == LINK:
            marked = f"[{text}]({syntax.destination(span.url)})"
            if previous.endswith("!"):
                pieces[span.start - 1] = previous[:-1] + "\\!"
        elif _can_stand(text, previous, after, span.node):
            marked = f"{mark}{text}{mark}"
        else:
            return
        written = before + marked + after
        pieces[span.start :] = [written]
        if not after and len(whole) < _LONGEST_JOIN:
            self._last = (mark, whole, written)


def _can_stand(text: str, previous: str, after: str, node: LexborNode) -> bool:
    """Whether emphasis marks would be read as such: not so between a letter and punctuation."""
    if previous[-1:].isalnum() and not text[0].isalnum():
        return False
    if after or text[-1].isalnum():
        return True
    following = node.next
    return following is None or not (following.text_content or "")[:1].isalnum()
