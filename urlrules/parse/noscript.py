"""Read what a page offers in `<noscript>`, which a browser's parser leaves as unparsed text."""

import re

from turbohtml import Element, parse_fragment

_ENOUGH, _ENOUGH_IN_AN_ARTICLE = 200, 30
_NOTICE = re.compile(r"javascript|browser", re.IGNORECASE)


def parse_noscript(noscript: Element) -> None:
    """Give the element its markup as children. Its frames are trackers, and go."""
    fragment = parse_fragment(noscript.text, positions=False).remove("iframe, template")
    noscript.clear()
    noscript.extend(list(fragment))


def show_noscript(body: Element, noscripts: list[Element]) -> bool:
    """Make plain blocks of parsed `<noscript>` elements, if they hold most of the page's text."""
    sizes = {node: size for node in noscripts if (size := _content_size(node))}
    if not sizes:
        return False
    inside = sum(len(node.to_text()) for node in noscripts if body in node.ancestors)
    if sum(sizes.values()) <= len(body.to_text()) - inside:
        return False
    for node in reversed(sizes):
        node.tag = "div"
        if body not in node.ancestors:
            body.insert(0, node)
    return True


def _content_size(noscript: Element) -> int:
    """The length of the text apart from any plea to turn scripts on, or 0 if that is little."""
    size = sum(len(line) for line in noscript.to_text().split("\n") if not _NOTICE.search(line))
    is_article = noscript.select_one("article, main, [itemprop]") is not None
    return size if size >= (_ENOUGH_IN_AN_ARTICLE if is_article else _ENOUGH) else 0
