"""Plain text from a tree: a line for each block, a tab between cells, `<pre>` as it is."""

from selectolax.lexbor import LexborNode

from urlrules.pages.tree import BLOCKS, collapse, walk

# The parser lets no NUL into a text node, so a page cannot imitate these marks.
_LINE, _CELL, _VERBATIM = "\0n", "\0t", "\0v"


def plain_text(root: LexborNode) -> str:
    """The text of an element. This spoils the tree for any other use."""
    if root.tag == "pre":
        return verbatim_text(root)
    blocks = [(node, tag) for node in root.traverse() if (tag := node.tag) in BLOCKS]
    verbatim = []
    for node, tag in blocks:
        if tag == "pre":
            if node.parent is not None:
                verbatim.append(verbatim_text(node))
                node.insert_before(_VERBATIM)
                node.decompose()
        elif tag in ("td", "th"):
            node.insert_before(_CELL)
        elif node.parent is not None:
            node.insert_before(_LINE)
            node.insert_after(_LINE)
    lines: list[str] = []
    for flow, code in zip(root.text().split(_VERBATIM), [*verbatim, ""], strict=True):
        flow = collapse(flow).replace(_CELL, "\t").replace(" \t", "\t").replace("\t ", "\t")
        lines += map(str.strip, flow.split(_LINE))
        lines.append(code)
    return "\n".join(filter(None, lines))


def verbatim_text(pre: LexborNode) -> str:
    """The text of a `<pre>`, where `<br>` and blocks start new lines."""
    if pre.css_first("br,div,p,li,tr") is not None:
        for node in [node for node in walk(pre, ()) if node.tag in BLOCKS]:
            node.insert_after("\n")
    return pre.text().strip("\n").rstrip()
