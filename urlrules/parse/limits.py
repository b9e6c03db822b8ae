"""Refuse, before parsing, a page whose tree would fill the memory.

The HTML standard copies each formatting element that was left open, such as `<b>`, into every
later paragraph, so a tree can have many more elements than its page has tags.
"""

import re
from collections import Counter

from urlrules.errors import TooLarge

MAX_ELEMENTS = 2_000_000

_MOST_COPIES = 16  # turbohtml copies no more than this many elements at one place.
#: A formatting element's end tag, or its start tag and the end tag if no other comes between.
#: Most pages with so many tags are tables, whose own tags are passed over at once.
_FORMATTING = re.compile(
    rb"<(/)?(?!t[dhr])(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]"
    rb"(?(1)|([^<]*+</\2>)?)",
    re.IGNORECASE,
)


def check_size(html: bytes) -> None:
    """Raise TooLarge if the page may make more than `MAX_ELEMENTS` elements."""
    most = MAX_ELEMENTS // (_MOST_COPIES + 1)
    if len(html) < 3 * most or (marks := html.count(b"<")) < most:
        return
    if (tags := marks - html.count(b"</")) < most:
        return
    if tags > MAX_ELEMENTS:
        raise TooLarge(f"It has over {MAX_ELEMENTS:,} elements.")
    unclosed: Counter[bytes] = Counter()
    copies = position = 0
    for tag in _FORMATTING.finditer(html):
        if tag[3] and not unclosed.get(b"a"):
            continue
        copies += _copies(unclosed, html.count(b"<", position, tag.start()))
        name, position = tag[2].lower(), tag.end()
        # A link ends the one before it.
        still_open = 0 if name == b"a" else unclosed[name]
        unclosed[name] = max(0, still_open - 1) if tag[1] else still_open + (not tag[3])
    if tags + copies + _copies(unclosed, html.count(b"<", position)) > MAX_ELEMENTS:
        raise TooLarge(
            f"Its unclosed formatting tags would make over {MAX_ELEMENTS:,} elements of it."
        )


def _copies(unclosed: Counter[bytes], tags: int) -> int:
    return tags and tags * min(unclosed.total(), _MOST_COPIES)
