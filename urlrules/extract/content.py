"""A page's main content as text, Markdown or HTML."""

from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from urlrules.errors import InputError
from urlrules.extract.addresses import Addresses
from urlrules.extract.boilerplate import main_content
from urlrules.extract.clutter import remove_clutter
from urlrules.extract.markdown import markdown
from urlrules.extract.markup import markup
from urlrules.extract.text import plain_text
from urlrules.extract.tree import outermost, remove
from urlrules.parse.html import Document


class Content(NamedTuple):
    """The main text, and the same content in the form that was asked for."""

    text: str
    value: str


class Extractor:
    """Takes the content out of pages. Raises InputError for a selector that is not CSS."""

    def __init__(
        self,
        form: Literal["text", "markdown", "html"],
        selector: str | None = None,
        drop_selector: str | None = None,
    ) -> None:
        self._form = form
        self._selector = _checked("selector", selector)
        self._drop_selector = _checked("drop_selector", drop_selector)

    def extract(self, document: Document, base_url: str) -> Content:
        """Extract the content. This takes the document's tree apart, so ask for links first."""
        root = self._choose(document)
        if root is None:
            return Content("", "")
        if self._form == "text":
            text = plain_text(root)
            return Content(text, text)
        write = markdown if self._form == "markdown" else markup
        value = write(root, Addresses(base_url))
        return Content(plain_text(root), value)

    def _choose(self, document: Document) -> LexborNode | None:
        body = document.tree.body
        if body is None:
            return None
        # Both selectors see the page as it came.
        chosen = outermost(body, self._selector) if self._selector else []
        for node in outermost(body, self._drop_selector) if self._drop_selector else []:
            if node.mem_id == body.mem_id:
                return None
            remove(node)
        remove_clutter(body)
        if not chosen:
            return main_content(body, document.title)
        chosen = [node for node in chosen if node.parent is not None]
        if len(chosen) == 1:
            return chosen[0]
        holder = document.tree.create_node("div")
        for node in chosen:
            holder.insert_child(node, move=True)
            holder.insert_child("\n")
        return holder


def _checked(option: str, selector: str | None) -> str | None:
    if not selector:
        return None
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, UnicodeEncodeError):
        raise InputError(
            f"{option} {selector!r} is not a CSS selector. "
            "Write one such as 'main', '#content' or 'div.post, .summary'; XPath does not work."
        ) from None
    return selector
