"""HTML from a cleaned tree, with absolute addresses, and no inline data or code to run."""

import re

from turbohtml import Element

from urlrules.extract.addresses import Addresses
from urlrules.extract.tree import words
from urlrules.extract.verbatim import VERBATIM

_ADDRESSES = words("href src poster data action formaction cite background xlink:href")
_DROPPED = words("srcset srcdoc ping")
_INLINE = re.compile(r"\bdata:[\w+-]+/|^\W*(?:java|vb)script:", re.IGNORECASE)


def markup(holder: Element, addresses: Addresses) -> str:
    """The markup inside the element."""
    holder.remove("base")
    for node in holder.select("*"):
        attributes = node.attrs
        if node.tag == VERBATIM:
            node.tag = "span"
        image = addresses.image(node) if node.tag == "img" else None
        for name in list(attributes):
            value = node.attr(name) or ""
            if name in _ADDRESSES:
                if url := addresses.absolute(value):
                    attributes[name] = url
                else:
                    del attributes[name]
            elif name.startswith("on") or name in _DROPPED or _INLINE.search(value):
                del attributes[name]
        if image:
            attributes["src"] = image
    return holder.inner_html.strip()
