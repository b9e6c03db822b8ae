"""What a whole page shows, navigation and all, for telling whether pages differ."""

import re
from typing import NamedTuple

from turbohtml import Element, parse

_MEDIA = "img, video, audio, source, iframe, embed, object, image, [style*='url(']"
_ADDRESSES = ("src", "srcset", "data-src", "data-srcset", "poster", "data", "href", "xlink:href")
_CSS_URL = re.compile(r"url\(\s*['\"]?([^'\")]*)")


class Visible(NamedTuple):
    """The text and the media that a visitor sees on a page."""

    #: The stripped text nodes of the body.
    lines: list[str]
    #: The addresses of images, video, sound and embedded objects, as written.
    media: list[str]
    #: The title, then the headings.
    headings: list[str]


def visible(html: bytes, encoding: str | None) -> Visible:
    """Parse a page anew, from the `html` and `encoding` of a `ParsedPage`."""
    tree = parse(html, encoding=encoding, positions=False, scripting=True)
    body = tree.select_one("body")
    if body is None:
        return Visible([], [], [])
    lines = visible_lines(body)
    media = [address for element in body.select(_MEDIA) for address in _addresses(element)]
    return Visible(lines, media, [it.text for it in tree.select("title, h1, h2, h3, h4, h5, h6")])


def visible_lines(body: Element) -> list[str]:
    """The stripped text nodes that a browser shows. This removes the others from the tree."""
    return list(body.remove("script, style, template, noscript").stripped_strings)


def _addresses(element: Element) -> list[str]:
    if element.attr("width") in ("0", "1") and element.attr("height") in ("0", "1"):
        return []  # A tracking pixel shows nothing.
    named = filter(None, map(element.attr, _ADDRESSES))
    return [*named, *_CSS_URL.findall(element.attr("style") or "")]
