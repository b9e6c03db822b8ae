"""A page's main content as text, Markdown or HTML."""

from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from urlrules.errors import InputError
from urlrules.pages.document import Document
from urlrules.pages.text import plain_text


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
        tree = document.tree
        body = tree.body
        if body is None:
            return Content("", "")
        body.strip_tags(["script,style", self._drop_selector or "template"])
        root = (
            (self._selector and body.css_first(self._selector))
            or body.css_first("main,[role=main]")
            or body
        )
        value = None if self._form == "text" else root.html or ""
        if self._form == "markdown":
            from html_to_markdown import ConversionOptions, convert

            options = ConversionOptions(
                extract_metadata=False, escape_asterisks=True, base_url=base_url
            )
            value = convert(value or "", options).content
        text = plain_text(root)
        return Content(text, text if value is None else value)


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
