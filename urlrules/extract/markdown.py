"""Markdown from simplified content. turbohtml writes it, once the tree suits its writer."""

import re
from collections.abc import Callable
from dataclasses import replace

from turbohtml import Element, Markdown, Text

from urlrules.extract.addresses import Addresses
from urlrules.extract.simplify import Simplified
from urlrules.extract.tree import BLOCKS, collapse, number_in, parent_of
from urlrules.extract.verbatim import VERBATIM, verbatim_markdown

MAX_INDENTS = 8
"""Lists and quotes nested deeper than this go on at this level."""

_PLAIN = Markdown(links=Markdown.Links(autolink=False), tables=Markdown.Tables(cell_blocks="text"))
# Converters cost a look-up at every element, so only pages that need one get it.
_WITH_VERBATIM = replace(_PLAIN, converters={VERBATIM: verbatim_markdown})
_BLOCKS = tuple(BLOCKS - {"br"})
_TWO_BLANK_LINES = re.compile(r"\n[> ]*+\n[> ]*+\n")
_BLANK_LINES = re.compile(r"(\n[> ]*)(?:\n[> ]*)+(?=\n)")
_FENCED = re.compile(r"^([> \d.)*-]*(```+)[^`\n]*\n.*?\n[> ]*\2$)", re.MULTILINE | re.DOTALL)
# What the writer adds that helps no reader, and what to put instead. It escapes every underscore,
# falls back on HTML where `*` would not be read as emphasis, and writes a thin or wide space as a
# number in a heading and at the edge of a line. The first character tells quickly if there is none.
_NEEDLESS: list[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    ("\\", re.compile(r"\\_(?<=[^\W_]\\_)(?=[^\W_])"), "_"),
    ("<", re.compile(r"</?(?:em|strong)>"), ""),
    (
        "&",
        re.compile(r"&#(?<!\\&#)(819[2-9]|820[0-2]|8239|8287|12288);"),
        lambda it: chr(int(it[1])),
    ),
]


def prepare_markdown(content: Simplified, addresses: Addresses) -> None:
    """Make addresses absolute, and mend what Markdown cannot say. The text stays the same."""
    root, tags = content.root, content.tags
    for image in tags["img"]:
        _address_image(image, addresses)
    for node in content.around_blocks:
        _free_blocks(node, root)
    _address_links(root, addresses)
    for line_break in reversed(tags["br"]):
        if _ends_no_text(line_break):
            line_break.extract()
    _mend_lists(content)


def markdown(content: Simplified) -> str:
    """Prepared content as Markdown."""
    text = content.root.to_markdown(_WITH_VERBATIM if content.tags[VERBATIM] else _PLAIN)
    own = content.characters
    for first, needless, plain in _NEEDLESS:
        # The page's own code may have the like, and that must stay.
        if first in text and (first not in own or not needless.search(own)):
            text = needless.sub(plain, text)
    if _TWO_BLANK_LINES.search(text):
        # Elements that write nothing have left these. In fenced code they are the page's own.
        pieces = _FENCED.split(text)
        pieces[::3] = [_BLANK_LINES.sub(r"\1", piece) for piece in pieces[::3]]
        del pieces[2::3]
        text = "".join(pieces)
    return text


def _address_image(image: Element, addresses: Addresses) -> None:
    alt = collapse(image.attr("alt") or "")
    if url := addresses.image(image):
        image.attrs.clear()
        image.attrs.update(src=url, alt=alt)
    else:
        # The element stays, since the text leaves an image's description out.
        image.tag = "span"
        image.text = f" {alt} "


def _address_links(root: Element, addresses: Addresses) -> None:
    links = root.select("a[href]")
    urls = addresses.all_absolute([link.attr("href") or "" for link in links])
    for link, url in zip(links, urls, strict=True):
        if url and (link.text.strip() or link.select_one("img")):
            attributes = link.attrs
            attributes.clear()  # Markdown would show a title.
            attributes["href"] = url
        elif len(link):
            link.tag = "span"
        else:
            link.extract()
    # Markdown has no links in code, but it has code in links.
    for link in root.select(":is(code, kbd, samp) > a[href]") if links else ():
        if (code := parent_of(link)) and len(code) == 1:
            code.tag = "span"
            link.wrap_children(Element("code"))


def _free_blocks(node: Element, root: Element) -> None:
    """A link or code span would put the blocks within on one line. A link moves into each."""
    while (outer := node.closest("a[href], code, kbd, samp")) and root in outer.ancestors:
        href = outer.attr("href") if outer.tag == "a" else None
        outer.tag = "span"
        if href is not None:
            _link_each_run(outer, href)


def _link_each_run(outer: Element, href: str) -> None:
    pending = [outer]
    while pending:
        link = None
        for child in list(pending.pop()):
            if isinstance(child, Element) and (
                child.tag in _BLOCKS or next(child.iter_elements(_BLOCKS), None)
            ):
                link = None
                if child.tag != "pre":
                    pending.append(child)
            elif link is not None:
                link.append(child)
            elif not isinstance(child, Text) or child.data.strip():
                link = child.wrap(Element("a", {"href": href}))


def _ends_no_text(line_break: Element) -> bool:
    """Whether nothing stands on the line that this ends. Markdown would show a backslash there."""
    node: Element | None = line_break
    while node is not None and (node is line_break or node.tag not in BLOCKS):
        for sibling in node.previous_siblings:
            if isinstance(sibling, Element):
                return sibling.tag in BLOCKS
            if isinstance(sibling, Text) and sibling.data.strip():
                return False
        node = parent_of(node)
    return True


def _mend_lists(content: Simplified) -> None:
    """Drop empty headings, quotes and bullets, count reversed lists, and bound the nesting."""
    tags = content.tags
    items = content.root.select("ul > li") if tags["ul"] else []
    for node in (*tags["heading"], *tags["blockquote"], *items):
        if not node.text.strip() and node.select_one("img") is None:
            node.clear()
            node.tag = "div"
    for listing in (*tags["ul"], *tags["ol"]) if tags["table"] else ():
        # In a cell, text that stands in a list with no item would join the word before it.
        if listing.parent is not None:
            listing.insert_before(Text(" "))
            listing.insert_after(Text(" "))
    for listing in tags["ol"]:
        if listing.attr("reversed") is not None:
            items = listing.select(":scope > li")
            for index, item in enumerate(items):
                item.attrs.setdefault("value", str(number_in(listing, "start", len(items)) - index))
    if len(tags["ul"]) + len(tags["ol"]) + len(tags["blockquote"]) > MAX_INDENTS:
        depths: dict[Element | None, int] = {}
        for node in content.root.select("ul, ol, blockquote"):
            outer = (parent_of(node) or node).closest("ul, ol, blockquote")
            depths[node] = depths.get(outer, 0) + 1
            if depths[node] > MAX_INDENTS:
                for part in (node, *node.select(":scope > li")):
                    part.tag = "div"
