"""Refuse, before parsing, the markup that would take an HTML parser quadratic time or memory.

The standard's tree builder searches its stack of open elements at most tags, and copies each
formatting element that was left open into every later paragraph. Counting tags clears nearly all
pages. The others are run through a rough model of that stack, in linear time.
"""

import re
from collections import defaultdict

from urlrules.errors import TooLarge

MAX_DEPTH = 25_000
MAX_STEPS = 1_000_000_000
"""Open elements that the parser may look at, summed over all tags."""
MAX_COPIES = 1_000_000
"""Copies of unclosed formatting elements that the parser may make."""
MAX_ATTRIBUTES = 10_000

_LONG_TAG = 16_384
_FEW_TAGS = 3_000  # However they are arranged, this many parse in well under a second.


def _names(names: str) -> frozenset[bytes]:
    return frozenset(names.encode().split())


_FORMATTING = _names("b big code em font i nobr s small strike strong tt u")
_MOVABLE = _FORMATTING | {b"a"}
# A form holds no other form, and its end tag ends nothing inside it.
_NEVER_OPEN = _names(
    "area base basefont bgsound body br col embed form frame head hr html image img input keygen"
    " link meta param source track wbr"
)
_CELLS = _names("applet caption marquee object td template th")
_TABLE_PARTS = _names("caption colgroup table tbody td tfoot th thead tr")
_BLOCKS = _names(
    "address article aside blockquote center dd details dir div dl dt fieldset figcaption figure"
    " footer h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav ol p pre section"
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

_PLAIN_ATTRIBUTES = rb"""[^<>"']{0,99}+(?>(?:(?:"[^"<]*+"|'[^'<]*+')[^<>"']{0,99}+){0,50})"""


def _balanced(levels: int, least: int, group: bytes = b"e") -> bytes:
    """A pattern for a run of elements that end in the order they began."""
    inner = _balanced(levels - 1, 0, group) if levels > 1 else b""
    name = b"%b%d" % (group, levels)
    start = rb"<(?P<%b>[a-z][a-z0-9]*+)(?=[\s>])%b>" % (name, _PLAIN_ATTRIBUTES)
    return rb"(?>(?:%b[^<]*+%b</(?P=%b)>[^<]*+){%d,200})" % (start, inner, name, least)


_TOKEN = re.compile(
    rb"""<!--(?:-?>|.*?(?:--!?>|\Z))
       | <(script|style|textarea|title|xmp)(?=[\s>]) .*? (?:</\1[^<]*+|\Z)
       | (?P<items>(?><(?P<item>li|p|dd|dt)>[^<]*+%b(?=<(?P=item)>)){2,200})
       | (?P<balanced>%b)
       | <(?P<name>/?[a-z][^\s/>]*+)
         (?P<attributes>[^>=]*+(?>(?:=\s*+(?:"[^"]*+"?|'[^']*+'?)?[^>=]*+)*)) [^<]*+"""
    % (_balanced(2, 0, b"i"), _balanced(4, 1)),
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
_FORMATTING_TAG = re.compile(
    rb"<(?=[bcefinstu])(?:%b)[\s/]%b>?" % (b"|".join(sorted(_FORMATTING)), _PLAIN_ATTRIBUTES),
    re.IGNORECASE,
)


def check_nesting(html: bytes) -> None:
    """Raise TooLarge if the page is nested too deeply to parse in a few seconds."""
    if len(html) > _FEW_TAGS * len("<p>") and (_may_be_deep(html) or _may_have_long_tag(html)):
        _OpenElements().read(html.lower())


def _may_be_deep(html: bytes) -> bool:
    tags = html.count(b"<")
    if tags <= _FEW_TAGS:
        return False
    opened = tags if tags <= MAX_DEPTH else tags - html.count(b"</")
    return (
        opened > MAX_DEPTH
        or opened * tags > MAX_STEPS
        or _kinds_of_formatting(html) * tags > MAX_COPIES
    )


def _may_have_long_tag(html: bytes) -> bool:
    """The parser compares each attribute of a tag with all before it."""
    ends = range(_LONG_TAG, len(html), _LONG_TAG)
    return any(html.find(b">", end - _LONG_TAG, end) < 0 for end in ends)


def _kinds_of_formatting(html: bytes) -> int:
    """How many formatting tags differ. Of equal ones, the parser copies only the last three."""
    tags = _FORMATTING_TAG.findall(html)
    kinds = set(tags)
    return len(kinds) if all(kind.endswith(b">") for kind in kinds) else len(tags)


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
        for token in _TOKEN.finditer(html):
            name, run, items = token.group("name", "balanced", "items")
            if items:
                # Each of these is ended by the next, so together they leave what one would.
                self._start(token["item"], b"")
            if run := run or items:
                searches = run.count(b"<") - run.count(b"</") - run.count(b"</a>")
                self._steps += searches * len(self._stack)
                self._copies += searches * len(self._unclosed[-1])
            elif name is None:
                continue
            elif name.startswith(b"/"):
                self._end(name[1:])
            else:
                self._start(name, token["attributes"])
            if self._steps > MAX_STEPS:
                raise TooLarge("the page has too many tags inside deeply nested ones")
            if self._copies > MAX_COPIES:
                raise TooLarge("the page leaves too many formatting tags unclosed")

    def _start(self, name: bytes, attributes: bytes) -> None:
        places = self._places
        # A link starts no search of the stack.
        self._steps += len(self._stack) if name != b"a" else 0
        if len(attributes) > _LONG_TAG and len(_ATTRIBUTE.findall(attributes)) > MAX_ATTRIBUTES:
            raise TooLarge(f"the page has a tag with more than {MAX_ATTRIBUTES:,} attributes")
        if name in _NEVER_OPEN:
            return
        # In SVG and MathML, tags can close themselves and none ends another, until HTML resumes.
        fence_at = places[_SCOPE][-1]
        foreign = places[b"svg"][-1] > fence_at or places[b"math"][-1] > fence_at
        if name in _BLOCKS or name == b"table":
            if foreign:
                self._close(b"svg", _SCOPE)
                self._close(b"math", _SCOPE)
                foreign = False
            self._close(b"p", _SCOPE)
        if foreign:
            if attributes.endswith(b"/"):
                return
        elif name in _ENDS:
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
        fence = _TABLE if name in _TABLE_PARTS else _SCOPE if name in _BLOCKS else _BLOCK
        if self._close(name, fence):
            return
        self._steps += len(self._stack)
        place = self._places[name][-1]
        if name in _MOVABLE and place > self._places[_SCOPE][-1]:
            # It ends although blocks inside it stay open. Its slot remains until they end.
            self._places[name].pop()
            self._stack[place] = (b"", b"")
            return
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
            if inner:
                places[inner].pop()
            for passed in _FENCES_OF.get(inner, ()):
                places[passed].pop()
            if inner in _CELLS:
                self._unclosed.pop()
            elif inner in _FORMATTING and len(self._stack) > place:
                self._unclosed[-1][inner, attributes] = None
        self._copies += len(self._unclosed[-1]) if name in _BLOCKS else 0
        while self._stack and not self._stack[-1][0]:
            self._stack.pop()
        return True
