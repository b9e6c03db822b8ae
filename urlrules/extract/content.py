"""A page's main content as text, Markdown or HTML."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from turbohtml import Element, Text

from urlrules.errors import InputError
from urlrules.extract.addresses import Addresses
from urlrules.extract.boilerplate import main_content
from urlrules.extract.clutter import remove_clutter
from urlrules.extract.markdown import markdown, prepare_markdown
from urlrules.extract.markup import markup
from urlrules.extract.repair import repair
from urlrules.extract.sections import Outline, Section, find_anchors
from urlrules.extract.simplify import simplify
from urlrules.extract.steps import Steps
from urlrules.extract.text import plain_text
from urlrules.extract.tree import Classes, outermost, remove

Form = Literal["text", "markdown", "html"]


class Content(NamedTuple):
    """The main text, the same content in the form that was asked for, and its headings."""

    text: str
    value: str
    sections: list[Section]


class Extractor:
    """Takes the content out of pages. Raises InputError for a selector that is not CSS."""

    def __init__(
        self,
        form: Form,
        selector: str | None = None,
        drop_selector: str | None = None,
        sections: bool = False,
    ) -> None:
        self._form = form
        self._selector = checked_selector("selector", selector)
        self._drop_selector = checked_selector("drop_selector", drop_selector)
        self._sections = sections and form != "html"

    def extract(self, body: Element | None, title: str | None, base_url: str) -> Steps[Content]:
        """Extract the content. This takes the tree apart, so read all else from it first."""
        # Both selectors see the page as it came.
        chosen = _matches(body, self._selector)
        dropped = _matches(body, self._drop_selector)
        if body is None or body in dropped:
            return Content("", "", [])
        for node in dropped:
            remove(node)
        anchors = find_anchors(body) if self._sections else {}
        classes = Classes(body)
        repair(body, classes)
        yield
        remove_clutter(body, classes)
        yield
        root = _gather(body, chosen or [main_content(body, title, classes)])
        yield
        html = markup(root, Addresses(base_url)) if self._form == "html" else None
        content = simplify(root, classes)
        yield
        if self._form == "markdown":
            prepare_markdown(content, Addresses(base_url))
            yield
        outline = Outline(content.tags["heading"] if self._sections else [], anchors)
        written = outline.read(markdown(content)) if self._form == "markdown" else None
        yield
        text, sections = outline.read(plain_text(content))
        return Content(text, *(written or (text if html is None else html, sections)))


def _matches(body: Element | None, selector: str | None) -> list[Element]:
    if body is None or selector is None:
        return []
    return [body] if body.matches(selector) else outermost(body, selector)


def _gather(body: Element, chosen: Sequence[Element | None]) -> Element:
    """One element that holds those of the chosen ones that are still on the page."""
    if chosen == [body]:
        return body
    kept = [node for node in chosen if node is not None and body in node.ancestors]
    holder = Element("div")
    # Within the page's own tree, an element is moved and not copied.
    body.append(holder)
    for node in kept:
        holder.extend([node, Text("\n")])
    return holder


def checked_selector(option: str, selector: str | None) -> str | None:
    if not selector:
        return None
    try:
        Element("div").select(selector)
    except (ValueError, RecursionError):
        raise InputError(
            f"{option} {selector!r} is not a CSS selector. "
            "Write one such as 'main', '#content' or 'div.post, .summary'; XPath does not work."
        ) from None
    return selector
