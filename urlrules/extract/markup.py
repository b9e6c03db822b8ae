"""HTML from a cleaned tree, with absolute addresses and no inline data."""

import re

from selectolax.lexbor import LexborNode

from urlrules.extract.addresses import Addresses

_ADDRESSES = ("href", "src", "poster", "data")
_INLINE_DATA = re.compile(r"\bdata:[\w+-]+/", re.IGNORECASE)


def markup(root: LexborNode, addresses: Addresses) -> str:
    """The element's markup; for `<body>`, what is inside it."""
    for node in root.css("[href],[src],[srcset],[poster],[data],[style]"):
        attributes = node.attrs
        for name, value in node.attributes.items():
            if name in _ADDRESSES:
                is_image = name == "src" and node.tag == "img"
                if url := addresses.image(node) if is_image else addresses.absolute(value):
                    attributes[name] = url
                else:
                    del attributes[name]
            elif name == "srcset" or (value and _INLINE_DATA.search(value)):
                del attributes[name]
    return ((root.inner_html if root.tag == "body" else root.html) or "").strip()
