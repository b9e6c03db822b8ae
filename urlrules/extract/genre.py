"""Tell the pages that mix content with teasers and promotions from manuals and plain pages."""

import re

from turbohtml import Element

_MANUAL_GENERATOR = re.compile(
    r"docutils|sphinx|docbook|doxygen|javadoc|rustdoc|mkdocs|zensical|docusaurus|v(?:ite|ue)press"
    r"|starlight|asciidoc|antora|makeinfo|texi|latex2|gtk-doc|gi-docgen|publican|ex_?doc|pdoc|docfx"
    r"|gitbook|bookdown|mintlify|wiki",
    re.IGNORECASE,
)
_MANUAL_TITLE = re.compile(r"\b(?:Docs|[Dd]ocumentation|API Reference|Reference Manual)\b")
# What the themes of manuals and wikis call their content.
_MANUAL_CLASSES = (
    "rst-content",
    "sphinxsidebar",
    "md-content",
    "theme-doc-markdown",
    "vp-doc",
    "sl-markdown-content",
    "td-content",
    "nextra-",
    "mw-parser-output",
    "redoc-wrap",
    "swagger-ui",
)
_EXTRAS = re.compile(
    r"related.?(?:post|article|product|stor)|(?:recent|popular|more).?(?:post|stor)|newsletter"
    r"|\bcomments\b|comment.?(?:list|form|respond)|author.?(?:bio|box)|\bpromo\b|upsell"
    r"|post.?(?:body|msg)"
)
_BOXES = ("div", "section", "aside")
_MANY_KINDS_OF_BOX = 32
_SITE_GENERATOR = re.compile(
    r"wordpress|drupal|joomla|ghost|blogger|wix|shopify|discourse|vbulletin", re.IGNORECASE
)


def is_crowded(body: Element, title: str) -> bool:
    """Whether the page is built as blogs, shops, forums and company sites are."""
    generator = _generator(body)
    if _MANUAL_GENERATOR.search(generator) or _MANUAL_TITLE.search(title):
        return False
    kinds = {box.attr("class") or "" for box in body.iter_elements(_BOXES)}
    classes = " ".join(kinds).lower()
    if any(name in classes for name in _MANUAL_CLASSES):
        return False
    if _SITE_GENERATOR.search(generator) or len(kinds) >= _MANY_KINDS_OF_BOX * 2:
        return True
    # Code speaks for a manual, and a manual's theme may have rather many kinds of box.
    if len(kinds) >= _MANY_KINDS_OF_BOX and body.select_one("pre") is None:
        return True
    return _EXTRAS.search(classes) is not None


def _generator(body: Element) -> str:
    """The programs that the page's head says it was made with."""
    head = next((node for node in body.previous_siblings if isinstance(node, Element)), None)
    tags = head.select("meta[name=generator i]") if head else []
    return " ".join(tag.attr("content") or "" for tag in tags)
