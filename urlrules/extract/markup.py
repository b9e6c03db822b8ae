"""HTML from a cleaned tree, with absolute addresses, and no inline data or code to run."""

import re
from copy import deepcopy

from turbohtml import Element

from urlrules.extract.addresses import Addresses
from urlrules.extract.tree import words
from urlrules.extract.verbatim import VERBATIM

_ADDRESSES = words("href src poster data action formaction cite background xlink:href")
_DROPPED = words("srcset srcdoc ping")
_INLINE = re.compile(r"\bdata:[\w+-]+/|^\W*(?:java|vb)script:", re.IGNORECASE)


def markup(root: Element, addresses: Addresses) -> str:
    """The markup inside the element, which is left as it is."""
    holder = deepcopy(root).remove("base")
    images = {image: addresses.image(image) for image in holder.select("img")}
    for node in holder.select("*"):
        attributes = node.attrs
        if node.tag == VERBATIM:
            node.tag = "span"
        for name in list(attributes):
            value = node.attr(name) or ""
            if name in _ADDRESSES:
                if url := addresses.absolute(value):
                    attributes[name] = url
                else:
                    del attributes[name]
            elif name.startswith("on") or name in _DROPPED or _INLINE.search(value):
                del attributes[name]
        if image := images.get(node):
            attributes["src"] = image
    return holder.inner_html.strip()
