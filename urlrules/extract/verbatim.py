"""Text that goes into Markdown with no escapes, such as a formula or a task box."""

import re

from turbohtml import Element

from urlrules.extract.tree import collapse

VERBATIM = "verbatim-text"
"""The tag of an element that holds such text."""

# What a Markdown reader would take for a tag or a link. A space stops that, and TeX ignores it.
_ACTIVE = re.compile(r"<(?=[/!?]|[A-Za-z][\w+.-]*[\s/>:@])|\](?=\([^)]{0,40}(?:[:&]|//))|`(?=``)")


def make_verbatim(node: Element, text: str) -> None:
    """Turn the element into this text, in place, so that it stays what a selector chose."""
    holder = Element(VERBATIM)
    holder.text = text
    node.clear()
    node.tag = "div" if node.tag in ("div", "p") else "span"
    node.attrs.clear()
    node.append(holder)


def verbatim_markdown(node: Element, _escaped: str) -> str:
    """The Markdown for such an element."""
    return _ACTIVE.sub(r"\g<0> ", collapse(node.text))
