"""Cut a page into blocks, which are kept or dropped whole, and the branches that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from turbohtml import Element, Node, Text

from urlrules.extract.density import text_size
from urlrules.extract.tree import HEADINGS, words

_RUNNING = HEADINGS | words(
    "p pre br hr img picture b strong i em u s code kbd sub sup small mark abbr cite q time"
    " blockquote figure"
)
_IF_FLAT = words("ul ol dl a span font")  # Running text, unless they hold structure.
_STRUCTURE = "div,article,section,table,h1,h2,h3"
_TEXT_OF = attrgetter("text")
_SMALLEST_BRANCH = 80
_BRANCH_SHARE = 120  # On a long page a branch has at least this part of the text: one in so many.
_MOSTLY_SPACE = 12  # Markup is seldom indented so much that only one character in this many counts.
_DEEPEST = 48  # Measuring a branch reads all its text, so a limit keeps the work linear.


@dataclass(slots=True, eq=False)
class Branch:
    """An element with so much text that its children are judged one by one."""

    node: Element
    parent: "Branch | None"
    first: int
    end: int
    """The blocks within it are those from `first` up to `end`."""
    textless: list[tuple[Element, int]]
    """Its children with no text, such as images, each with the index of the next block."""


@dataclass(slots=True, eq=False)
class Block:
    """Adjacent siblings: a heading with its paragraphs, a small box, or small boxes of one kind."""

    branch: Branch
    box: str | None
    """The boxes' tag and class, or None for running text."""
    nodes: list[Node]
    texts: list[str]


def segment(body: Element) -> tuple[list[Block], list[Branch]]:
    """The page's blocks and branches, in document order."""
    top = list(_with_texts(body))
    page = sum([text_size(text) for _, text in top])
    small = max(_SMALLEST_BRANCH, page // _BRANCH_SHARE)
    blocks: list[Block] = []
    branches = [Branch(body, None, 0, 0, [])]
    pending: list[tuple[Branch, Iterator[tuple[Node, str]]]] = [(branches[0], iter(top))]
    while pending:
        branch, children = pending[-1]
        last = None
        for node, text in children:
            if not text or text.isspace():
                if type(node) is Element:
                    branch.textless.append((node, len(blocks)))
                continue
            box = None
            if type(node) is Element:
                tag = node.tag
                if tag in HEADINGS:
                    last = None
                elif tag not in _RUNNING and (tag not in _IF_FLAT or node.select_one(_STRUCTURE)):
                    if len(pending) < _DEEPEST and _is_branch(node, tag, text, small, page):
                        branches.append(inner := Branch(node, branch, len(blocks), 0, []))
                        pending.append((inner, _with_texts(node)))
                        break
                    box = f"{tag} {node.attr('class')}"
            elif type(node) is not Text:
                continue
            if last is not None and last.box == box:
                last.nodes.append(node)
                last.texts.append(text)
            else:
                blocks.append(last := Block(branch, box, [node], [text]))
        else:
            branch.end = len(blocks)
            pending.pop()
    return blocks, branches


def _with_texts(node: Element) -> Iterator[tuple[Node, str]]:
    return zip(children := node.children, map(_TEXT_OF, children), strict=True)


def _is_branch(node: Element, tag: str, text: str, small: int, page: int) -> bool:
    if len(text) < small or (len(text) < small * _MOSTLY_SPACE and text_size(text) < small):
        return False
    if tag == "table":  # A table of data stays whole. One that lays out the page does not.
        return text_size(text) * 3 > page and not node.select_one(":scope > * > tr > th")
    if tag in ("nav", "footer") or node.attr("role") in ("navigation", "contentinfo"):
        # An unclosed tag can wrap the content.
        return node.select_one("h1,main,article") is not None
    return True
