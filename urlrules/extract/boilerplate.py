"""Find a page's main content by taking away its boilerplate.

Manuals and plain pages are cleaned by cautious rules, and crowded pages by a learned model.
"""

from collections.abc import Iterator

from turbohtml import Element, Node, Text

from urlrules.extract.classifier import keep_likely_content
from urlrules.extract.density import PARAGRAPH, Measure, at_least, children, size_of
from urlrules.extract.genre import is_crowded
from urlrules.extract.landmarks import MAIN, Part, boilerplate_part
from urlrules.extract.sweep import sweep_body, sweep_main
from urlrules.extract.tree import Classes, collapse, outermost, parent_of, remove

# What a theme sets within its main element: a class that tells the theme, and CSS for those parts.
_THEME_PARTS = {
    "theme-doc-toc-desktop": ".theme-doc-toc-desktop",  # Docusaurus's outline of the page
    "catlinks": "#catlinks, #siteSub",  # MediaWiki's categories and "From ..." line
}


def main_content(body: Element, title: str | None, classes: Classes) -> Element:
    """The element that holds the content, with the boilerplate inside it removed."""
    title = title or ""
    if is_crowded(body, title):
        keep_likely_content(body, title)
        return body
    content = _swept(body, title)
    for name in classes.used.intersection(_THEME_PARTS):
        for node in content.select(_THEME_PARTS[name]):
            remove(node)
    return content


def _swept(body: Element, title: str) -> Element:
    """The main element if the content is in there, or else the body, cleaned by the rules."""
    mains = outermost(body, MAIN)
    main = mains[0] if len(mains) == 1 else None
    if main is not None and at_least(main, PARAGRAPH) and not _is_outweighed(main, body):
        sweep_main(main, title)
    else:
        sweep_body(body, title)
        if main is None or size_of(main) * 2 < size_of(body):
            return body
    _adopt_headline(main, body, title)
    return main


def _is_outweighed(main: Element, body: Element) -> bool:
    """Whether there is more text outside, in elements that are not named as boilerplate."""
    outside = sum(
        len(sibling.text)
        for node in _path(main, body)
        if (parent := parent_of(node))
        for sibling in children(parent)
        if sibling != node and not boilerplate_part(sibling)
    )
    return outside > PARAGRAPH and not at_least(main, outside)


def _adopt_headline(main: Element, body: Element, title: str) -> None:
    """Move the page's headline and its intro into the main element, if they stand outside it."""
    if main.select_one("h1") is not None:
        return
    above = set(_path(main, body))
    for headline in body.select("h1")[:3]:
        if headline not in above and _is_headline(headline, body, title):
            for node in reversed([headline, *_intro(headline, above, body)]):
                main.insert(0, node)
            return


def _is_headline(heading: Element, body: Element, title: str) -> bool:
    """Whether an `<h1>` names the page. A site's name is a link, or stands in the site's header."""
    text = collapse(heading.text)
    if not 0 < len(text) < PARAGRAPH or heading.closest("a[href]"):
        return False
    if Measure.of(heading).mostly_links:
        return False
    named = [(node, part) for node in _path(heading, body) if (part := boilerplate_part(node))]
    if not named or title.startswith(text):
        return True
    # A header with a paragraph and no menu is the page's own.
    outer, part = named[-1]
    if part is not Part.HEADER or title.endswith(text):
        return False
    return outer.select_one("p") is not None and Measure.of(outer).links < 3


def _intro(headline: Element, above_main: set[Element], body: Element) -> list[Node]:
    """The text between the headline and the main element. There is none if that comes first."""
    intro: list[Node] = []
    for node in _path(headline, body):
        for sibling in node.next_siblings:
            if sibling in above_main:
                return intro
            if isinstance(sibling, Text) or (isinstance(sibling, Element) and _is_prose(sibling)):
                intro.append(sibling)
    return []


def _is_prose(node: Element) -> bool:
    return not boilerplate_part(node) and not Measure.of(node).mostly_links


def _path(node: Element, body: Element) -> Iterator[Element]:
    """The element and its ancestors below the body."""
    yield node
    for ancestor in node.ancestors:
        if ancestor == body or not isinstance(ancestor, Element):
            return
        yield ancestor
