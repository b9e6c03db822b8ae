"""Refuse, before parsing, the markup that would take an HTML parser quadratic time or memory.

The standard's tree builder searches its stack of open elements at most tags, and copies each
formatting element that was left open into every later paragraph. Counting tags clears nearly all
pages. The others are run through a rough model of that stack, in linear time.
"""

import re
from collections import defaultdict

from urlrules.pages.errors import TooLarge

MAX_DEPTH = 25_000
MAX_STEPS = 1_000_000_000
"""Open elements that the parser may look at, summed over all tags."""
MAX_COPIES = 1_000_000
"""Copies of unclosed formatting elements that the parser may make."""

_FEW_TAGS = 3_000  # However they are arranged, this many parse in well under a second.


def _names(names: str) -> frozenset[bytes]:
    return frozenset(names.encode().split())


_FORMATTING = _names("b big code em font i nobr s small strike strong tt u")
_NEVER_OPEN = _names(
    "area base basefont bgsound body br col embed frame head hr html image img input keygen link"
    " meta param source track wbr"
)
_CELLS = _names("applet caption marquee object td template th")
_TABLE_PARTS = _names("caption colgroup table tbody td tfoot th thead tr")
_BLOCKS = _names(
    "address article aside blockquote center dd details dir div dl dt fieldset figcaption figure"
    " footer form h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav ol p pre section"
    " summary ul"
)
# The fences: kinds of element that a search down the stack does not pass.
_SCOPE, _LIST, _BLOCK, _TABLE = b" scope", b" list", b" block", b" table"
_FENCES = {
    _SCOPE: _CELLS | _names("table foreignobject"),
    _LIST: (_CELLS | _TABLE_PARTS | _BLOCKS) - _names("address div p"),
    _BLOCK: _CELLS | _TABLE_PARTS | _BLOCKS | _names("button select"),
    _TABLE: _names("table template"),
}
_FENCES_OF = {
    name: tuple(fence for fence, names in _FENCES.items() if name in names)
    for name in frozenset().union(*_FENCES.values())
}
# The open elements that a start tag ends, and the fence that shields them.
_ENDS = {
    name: (_names(ended), fence)
    for names, ended, fence in [
        ("li", "li", _LIST),
        ("dd dt", "dd dt", _LIST),
        ("td th", "td th caption colgroup", _TABLE),
        ("tr", "tr td th caption colgroup", _TABLE),
        ("tbody thead tfoot", "tbody thead tfoot tr td th caption colgroup", _TABLE),
        ("option", "option", _BLOCK),
        ("a", "a", _BLOCK),
        ("button", "button", _SCOPE),
    ]
    for name in _names(names)
}

_TAG = re.compile(
    rb"""<(?: !--(?:-?>|.*?(?:--!?>|\Z))
            | (script|style|textarea|title|xmp)(?=[\s>]) .*? (?:</\1|\Z)
            | (/?[a-z][^\s/>]*+) ((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+) )""",
    re.DOTALL | re.VERBOSE,
)
# Equal formatting tags are copied three times at most, so only those with attributes pile up.
_MAYBE_UNCLOSED = re.compile(
    rb"""<(?=[bcefinstu])(%b)(?=[\s/])
         (?! (?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+> [^<]*+ (?:</?span[^<]*+){0,8}+ </\1> )"""
    % b"|".join(sorted(_FORMATTING)),
    re.IGNORECASE | re.VERBOSE,
)


def check_nesting(html: bytes) -> None:
    """Raise TooLarge if the page is nested too deeply to parse in a few seconds."""
    if len(html) <= _FEW_TAGS * len("<p>"):
        return
    tags = html.count(b"<")
    if tags <= _FEW_TAGS:
        return
    opened = tags if tags <= MAX_DEPTH else tags - html.count(b"</")
    if (
        opened > MAX_DEPTH
        or opened * tags > MAX_STEPS
        or len(_MAYBE_UNCLOSED.findall(html)) * tags > MAX_COPIES
    ):
        _OpenElements().read(html.lower())


class _OpenElements:
    """The parser's stack of open elements, and a tally of the work that it causes."""

    def __init__(self) -> None:
        self._stack: list[tuple[bytes, bytes]] = []
        self._places: defaultdict[bytes, list[int]] = defaultdict(lambda: [-1])
        # The formatting tags that ended without an end tag, for the page and each open cell.
        self._unclosed: list[dict[tuple[bytes, bytes], None]] = [{}]
        self._steps = 0
        self._copies = 0

    def read(self, html: bytes) -> None:
        for tag in _TAG.finditer(html):
            name = tag[2]
            if name is None:
                continue
            if name.startswith(b"/"):
                self._end(name[1:])
            else:
                self._start(name, tag[3])
            if self._steps > MAX_STEPS:
                raise TooLarge("the page has too many tags inside deeply nested ones")

    def _start(self, name: bytes, attributes: bytes) -> None:
        places = self._places
        # A link starts no search of the stack.
        self._steps += len(self._stack) if name != b"a" else 0
        if name in _NEVER_OPEN:
            return
        if name in _BLOCKS:
            self._close(b"p", _SCOPE)
        elif attributes.endswith(b"/") and max(places[b"svg"][-1], places[b"math"][-1]) >= 0:
            return
        if name in _ENDS:
            ended, fence = _ENDS[name]
            for other in ended:
                self._close(other, fence)
        depth = len(self._stack)
        if depth >= MAX_DEPTH:
            raise TooLarge(f"the page has tags nested more than {MAX_DEPTH:,} deep")
        self._stack.append((name, attributes))
        places[name].append(depth)
        for fence in _FENCES_OF.get(name, ()):
            places[fence].append(depth)
        if name in _CELLS:
            self._unclosed.append({})

    def _end(self, name: bytes) -> None:
        # A misnested formatting element does end, but the blocks inside it stay open.
        fence = _TABLE if name in _TABLE_PARTS else _SCOPE if name in _BLOCKS else _BLOCK
        if self._close(name, fence):
            return
        self._steps += len(self._stack)
        unclosed = self._unclosed[-1]
        if unclosed and next(reversed(unclosed))[0] == name:
            unclosed.popitem()

    def _close(self, name: bytes, fence: bytes) -> bool:
        """End the innermost element of that name and all inside it, unless a fence is between."""
        places = self._places
        place = places[name][-1]
        if place < 0 or place < places[fence][-1]:
            return False
        while len(self._stack) > place:
            inner, attributes = self._stack.pop()
            places[inner].pop()
            for passed in _FENCES_OF.get(inner, ()):
                places[passed].pop()
            if inner in _CELLS:
                self._unclosed.pop()
            elif inner in _FORMATTING and len(self._stack) > place:
                self._unclosed[-1][inner, attributes] = None
        self._copies += len(self._unclosed[-1]) if name in _BLOCKS else 0
        if self._copies > MAX_COPIES:
            raise TooLarge("the page leaves too many formatting tags unclosed")
        return True
