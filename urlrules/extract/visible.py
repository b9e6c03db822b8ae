"""What a whole page shows, navigation and all, for telling whether pages differ."""

from typing import NamedTuple

from turbohtml import Element, parse


class Visible(NamedTuple):
    """The stripped text nodes of a page's body, and its images' addresses as written."""

    lines: list[str]
    pictures: list[str]


def visible(html: bytes, encoding: str | None) -> Visible:
    """Parse a page anew, from the `html` and `encoding` of a `ParsedPage`."""
    body = parse(html, encoding=encoding, positions=False, scripting=True).select_one("body")
    if body is None:
        return Visible([], [])
    return Visible(visible_lines(body), [img.attr("src") or "" for img in body.select("img")])


def visible_lines(body: Element) -> list[str]:
    """The stripped text nodes that a browser shows. This removes the others from the tree."""
    return list(body.remove("script, style, template, noscript").stripped_strings)
