"""Set off note and warning boxes as quotes, with their titles in bold."""

from turbohtml import Element

from urlrules.extract.tree import HEADINGS, Classes, words

_CLASSES = words(
    "admonition admonitionblock theme-admonition custom-block callout markdown-alert notecard"
    " starlight-aside alert notice hint note tip important caution warning danger"
)
_TITLES = (
    ".admonition-title, [class*=admonitionHeading], .custom-block-title, .callout-title,"
    " .markdown-alert-title, .starlight-aside__title, .alert-heading, .title, summary"
)
_BOXES = words("div aside details section p")


def quote_callouts(root: Element, classes: Classes) -> list[Element]:
    """Turn the boxes into `<blockquote>`, and return them."""
    quotes = []
    for box in classes.select(root, _CLASSES):
        # A page may have such a class on the wrapper of all its content, or on a part of a box.
        if box.tag not in _BOXES or box.select_one("h1") or box.closest("blockquote, td"):
            continue
        title = box.select_one(_TITLES)
        if title is not None and _is_plain_title(title, box):
            title.wrap_children(Element("strong"))
        box.tag = "blockquote"
        quotes.append(box)
    return quotes


def _is_plain_title(title: Element, box: Element) -> bool:
    return (
        title.tag not in HEADINGS
        and title.select_one("strong, b, p, div") is None
        and box.text.lstrip().startswith(title.text.strip())
    )
