"""Tell an application's empty shell, which JavaScript fills, from a page that is merely short."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from urlrules.extract.landmarks import MAIN
from urlrules.extract.tree import collapse

_ENOUGH_TEXT = 200  # Characters outside links and page furniture.
_NOT_CONTENT = frozenset(
    {"a", "aside", "button", "dialog", "footer", "header", "nav", "noscript", "select", "svg"}
    | {"script", "style", "iframe"}
)
_NOT_CONTENT_CSS = ",".join(_NOT_CONTENT)
_FIRST_PARAGRAPHS = 20
_SCRIPT_TYPES = re.compile(r"|module|.*(?:java|ecma)script.*|text/babel", re.IGNORECASE)
_MOUNT_NAME = re.compile(
    r"_*(?:.*[-_])?(?:app|root|mount|application|outlet|spa)(?:[-_](?:root|container))?"
    r"|_+(?:next|nuxt|gatsby|docusaurus)|(?:react|svelte|vue|ember|elm|swagger-ui|redoc)\b.*",
    re.IGNORECASE,
)
_WIDGET_NAME = re.compile(
    r"\b(?:fb|comments?|modal|portal|toast|dialog|chat|cookie|consent)", re.IGNORECASE
)
_CONTENT_NAME = re.compile(r"(?:main|page)?[-_]?(?:content|main|view|container)", re.IGNORECASE)
_MOUNT_ATTRIBUTES = frozenset({"ng-app", "ng-view", "ui-view", "v-cloak", "data-reactroot"})
_LOADING = re.compile(r"\W*(?:loading|please wait)\b.{0,30}", re.IGNORECASE)
_NOTICE = re.compile(
    r"\b(?:enable|activate|turn on|requires|needs?|work(?: \w+)? without) javascript"
    r"|javascript (?:is |must be |needs to be )(?:required|disabled|enabled|turned o|not )",
    re.IGNORECASE,
)
_WRITES_PAGE = re.compile(r"innerHTML|document\.write|\.append(?:Child)?\(|\.html\(|\.render\(")
_MEDIA = ":is(img, picture, video, audio, object, embed, iframe, form, canvas):not(noscript *)"


def is_shell(body: Element, text: str, scripts: list[Element], noscripts: list[Element]) -> bool:
    """Whether a page with only this `short_text` waits for its scripts to supply the content."""
    if _NOTICE.search(text) or _LOADING.fullmatch(text):
        return True
    bare = not text and body.select_one(_MEDIA) is None
    if any(isinstance(node, Element) and _awaits_content(node, bare) for node in _walk(body)):
        return True
    if text:
        return False
    if any("javascript" in notice.text.lower() for notice in noscripts):
        return True
    return bare and (
        body.select_one("a[href]:not(noscript a)") is None
        or any(_WRITES_PAGE.search(script.text) for script in scripts)
    )


def runs(script: Element) -> bool:
    """Whether a browser runs this script, as it does not run data or a template."""
    return _SCRIPT_TYPES.fullmatch((script.attr("type") or "").strip()) is not None


def has_prose(body: Element) -> bool:
    """Whether the first paragraphs or the main element have enough text. This spares the menus."""
    size = 0
    for paragraph in islice(body.iter_elements("p"), _FIRST_PARAGRAPHS):
        if paragraph.closest(_NOT_CONTENT_CSS) is None:
            size += sum([len(it.data.strip()) for it in paragraph if type(it) is Text])
            if size > _ENOUGH_TEXT:
                return True
    # An unclosed `<nav>` or `<header>` may hold it.
    main = body.select_one(MAIN)
    return main is not None and short_text(main) is None


def short_text(root: Element) -> str | None:
    """An element's own text, or None as soon as there is enough of it."""
    text = ""
    for node in _walk(root):
        if isinstance(node, Text) and (piece := node.data.strip()):
            text += piece + " "
            if len(text) > _ENOUGH_TEXT:
                return None
    return collapse(text)


def _walk(root: Element) -> Iterator[Node]:
    """The nodes below root in document order, without the elements that are not content."""
    pending = [iter(root)]
    while pending:
        for node in pending[-1]:
            if not isinstance(node, Element):
                yield node
            elif node.tag not in _NOT_CONTENT:
                yield node
                pending.append(iter(node))
                break
        else:
            pending.pop()


def _awaits_content(node: Element, bare: bool) -> bool:
    """Whether this is an empty element of the kind that applications draw into."""
    if not _MOUNT_ATTRIBUTES.isdisjoint(node.attrs):
        return True
    name = node.attr("id") or node.tag
    if _WIDGET_NAME.search(name):
        return False
    if not (_MOUNT_NAME.fullmatch(name) or (bare and _CONTENT_NAME.fullmatch(name))):
        return False
    text = short_text(node) or ""
    return bare or bool(_LOADING.fullmatch(text)) or not (text or node.select_one(_MEDIA))
