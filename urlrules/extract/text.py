"""Plain text from a tree: a line for each block, a tab between cells, `<pre>` as it is."""

from selectolax.lexbor import LexborNode

from urlrules.extract.codeblock import code_text
from urlrules.extract.tree import BLOCKS, collapse

# The parser lets no NUL into a text node, so a page cannot imitate these marks.
_LINE, _CELL, _VERBATIM = "\0n", "\0t", "\0v"
_EDGES = BLOCKS | {"img"}


def plain_text(root: LexborNode) -> str:
    """The text of an element. This spoils the tree for any other use."""
    if root.tag == "pre":
        return code_text(root)
    blocks = [(node, tag) for node in root.traverse() if (tag := node.tag) in _EDGES]
    verbatim = []
    for node, tag in blocks:
        if tag == "pre":
            if node.parent is not None:
                verbatim.append(code_text(node))
                node.insert_before(_VERBATIM)
                node.decompose()
        elif tag in ("td", "th"):
            node.insert_before(_CELL)
        elif tag == "img":
            node.insert_before(" ")
        elif node.parent is not None:
            node.insert_before(_LINE)
            node.insert_after(_LINE)
    lines: list[str] = []
    for flow, code in zip(root.text().split(_VERBATIM), [*verbatim, ""], strict=True):
        flow = collapse(flow).replace(_CELL, "\t").replace(" \t", "\t").replace("\t ", "\t")
        lines += map(str.strip, flow.split(_LINE))
        lines.append(code)
    return "\n".join(filter(None, lines))
