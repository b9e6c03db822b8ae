"""What an element says that it is, by its tag, ARIA role, class and id."""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element

from urlrules.extract.tree import words


class Part(IntEnum):
    """The parts of a page. When an element has several names, the greatest counts."""

    UNKNOWN = 0
    CONTENT = 1
    ASIDE = 2
    """Navigation if it is mostly links, as a sidebar or menu usually is."""
    HEADER = 3
    FOOTER = 4
    NAVIGATION = 5
    CONTENTS = 6
    """A table of contents."""
    OVERLAY = 7
    """A dialog or cookie banner."""


MAIN = "main,[role=main]"
"""CSS for an element that is declared as the page's content."""

TAGS = {
    "article": Part.CONTENT,
    "main": Part.CONTENT,
    "aside": Part.ASIDE,
    "header": Part.HEADER,
    "footer": Part.FOOTER,
    "nav": Part.NAVIGATION,
    "search": Part.NAVIGATION,
    "dialog": Part.OVERLAY,
}
_ROLES = {
    "article": Part.CONTENT,
    "main": Part.CONTENT,
    "complementary": Part.ASIDE,
    "banner": Part.HEADER,
    "contentinfo": Part.FOOTER,
    "navigation": Part.NAVIGATION,
    "menubar": Part.NAVIGATION,
    "search": Part.NAVIGATION,
    "doc-toc": Part.CONTENTS,
    "dialog": Part.OVERLAY,
    "alertdialog": Part.OVERLAY,
}
_SITE = r"(?:(?:site|page|global|main|top|bottom|doc|docs|app)-?)?"
_WRAPPER = r"(?:-?(?:wrap|wrapper|container|area|inner))?"
_NAMES = [
    (part, re.compile(pattern))
    for part, pattern in [
        # A state or a topic, as in `has-sidebar` and `tag-cookies`, names no part.
        (Part.UNKNOWN, r"^(?:has|with|without|no|is|show|hide|tag|category)-"),
        (
            Part.OVERLAY,
            r"(?:cookies?|gdpr|consent)-?(?:banner|bar|box|consent|dialog|law|message|modal|notice"
            r"|notification|overlay|popup|warning)",
        ),
        (Part.CONTENTS, r"\b(?:toc|toctree|table-?of-?contents)\b|^contents$"),
        (
            Part.NAVIGATION,
            r"\b(?:(?:top|side|main|site|sub|doc|page)?nav(?:bar|igation|header|footer|links)?"
            r"|breadcrumbs?|pagination|pager|prev-?next|skip-?links?)\b"
            r"|^(?:top|bottom)-?lang$|\blang(?:uage)?-?(?:switch|select|picker|chooser|menu|bar)",
        ),
        (Part.FOOTER, rf"^{_SITE}(?:footer|foot|ft){_WRAPPER}$"),
        (Part.HEADER, rf"^{_SITE}(?:header|hd|masthead|banner|top-?bar){_WRAPPER}$"),
        (
            Part.ASIDE,
            r"(?:side-?bar|menu|footer|toolbar)s?\b"
            r"|\b(?:related|share|sharing|social|languages|cookies?|consent)\b",
        ),
        (Part.CONTENT, rf"^{_SITE}(?:content|main|article|post|body){_WRAPPER}$"),
    ]
]
# Every name above has one of these in it. Most names have none, and this tells so quickly.
_ANY_NAME = re.compile(
    "cookie|gdpr|consent|toc|content|nav|breadcrumb|pag|prev|skip|lang|foot|ft|head|hd|banner|bar"
    "|menu|related|shar|social|main|article|post|body"
)
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")
_SECTIONS = words("section sect1 sect2 sect3 chapter")
_LONGEST_NAME = 300


def part_of(node: Element, tag: str) -> tuple[Part, bool]:
    """The part that an element names, and whether its tag or role declares that outright."""
    classes = (node.attr("class") or "")[:_LONGEST_NAME]
    part, declared, id_counts = _part(tag, node.attr("role"), classes)
    if id_counts and (name := node.attr("id")) and (named := _named(name[:_LONGEST_NAME])) > part:
        return named, declared
    return part, declared


def boilerplate_part(node: Element) -> Part | None:
    """The part that an element names, if that is something other than content."""
    part = part_of(node, node.tag)[0]
    return part if part > Part.CONTENT else None


@lru_cache(maxsize=4096)
def _part(tag: str, role: str | None, classes: str) -> tuple[Part, bool, bool]:
    """As `part_of`, and whether an id could say more. Ids differ from page to page; these recur."""
    declared = _ROLES.get(role or "") or TAGS.get(tag)
    if declared is Part.CONTENT:
        return declared, True, False
    named = _named(classes)
    # A section's id is made from its heading, and tells what it is about.
    id_counts = _SECTIONS.isdisjoint((tag, *classes.split()))
    return max(declared or named, named), declared is not None, id_counts


@lru_cache(maxsize=4096)
def _named(names: str) -> Part:
    found = Part.UNKNOWN
    if not _ANY_NAME.search(names.lower()):
        return found
    for name in filter(_ANY_NAME.search, _WORD_BREAK.sub("-", names).lower().split()):
        found = max(found, next((part for part, form in _NAMES if form.search(name)), found))
    return found
