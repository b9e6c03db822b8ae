"""The text and the language of a `<pre>` block."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from urlrules.extract.tree import BLOCKS, ancestors, edges

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:(?:language|lang|highlight-source|highlight|src)-|brush:\s*|sourceCode\s+)"
    r"([\w+#-]+)"
)
_NO_LANGUAGE = ("default", "none", "text", "plaintext", "rouge")


def code_text(pre: LexborNode) -> str:
    """The text with its whitespace. A `<br>` ends a line, and so do the edges of blocks."""
    # Most blocks hold only a highlighter's inline tags, so the search finds the block alone.
    if len(pre.css(":not(span,code,a,em,b)")) == 1:
        return pre.text().strip("\n").rstrip()
    pieces = ["\n"]
    for node, opening in edges(pre):
        if text := node.text_content:
            pieces.append(text)
        elif (tag := node.tag) == "br":
            pieces += ["\n"] if opening else []
        elif tag in BLOCKS and not pieces[-1].endswith("\n"):
            pieces.append("\n")
    return "".join(pieces).strip("\n").rstrip()


def code_language(pre: LexborNode) -> str:
    """The language that highlighters name on the block, its `<code>` or its wrappers."""
    for node in (*islice(pre.iter(), 1), pre, *islice(ancestors(pre), 2)):
        attributes = node.attributes
        declared = attributes.get("data-lang") or attributes.get("data-language")
        named = _LANGUAGE.search(f"lang-{declared}" if declared else attributes.get("class") or "")
        if named and named[1] not in _NO_LANGUAGE:
            return named[1].lower()
    return ""
