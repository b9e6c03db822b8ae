"""Tell an application's empty shell, which JavaScript fills, from a page that is merely short."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from urlrules.extract.tree import collapse, walk

_ENOUGH_TEXT = 200  # Characters outside links and page furniture.
_NOT_CONTENT = frozenset(
    {"a", "aside", "button", "dialog", "footer", "header", "nav", "noscript", "select", "svg"}
    | {"script", "style", "iframe"}
)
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
_MEDIA = "img, picture, video, audio, object, embed, iframe, form, canvas"


def is_shell(tree: LexborHTMLParser) -> bool:
    """Whether the page has next to no content of its own, and scripts that would supply it."""
    body = tree.body
    if body is None:
        return False
    text = _short_text(body)
    if text is None:
        return False
    scripts = [
        script
        for script in tree.tags("script")
        if _SCRIPT_TYPES.fullmatch(script.attrs.sget("type").strip())
    ]
    if not scripts:
        return False
    if _NOTICE.search(text) or _LOADING.fullmatch(text):
        return True
    bare = not text and body.css_first(_MEDIA) is None
    if any(_awaits_content(node, bare) for node in walk(body, _NOT_CONTENT)):
        return True
    if text:
        return False
    if any("javascript" in notice.text().lower() for notice in tree.tags("noscript")):
        return True
    return bare and (
        body.css_first("a[href]") is None
        or any(_WRITES_PAGE.search(script.text()) for script in scripts)
    )


def _short_text(body: LexborNode) -> str | None:
    """The page's own text, or None as soon as there is enough of it."""
    text = ""
    for node in walk(body, _NOT_CONTENT):
        if (piece := node.text_content) and not piece.isspace():
            text += piece.strip() + " "
            if len(text) > _ENOUGH_TEXT:
                return None
    return collapse(text)


def _awaits_content(node: LexborNode, bare: bool) -> bool:
    """Whether this is an empty element of the kind that applications draw into."""
    tag = node.tag or "-"
    if tag.startswith("-") or tag in _NOT_CONTENT:
        return False
    attributes = node.attributes
    if not _MOUNT_ATTRIBUTES.isdisjoint(attributes):
        return True
    name = attributes.get("id") or tag
    if _WIDGET_NAME.search(name):
        return False
    if not (_MOUNT_NAME.fullmatch(name) or (bare and _CONTENT_NAME.fullmatch(name))):
        return False
    text = _short_text(node) or ""
    return bare or bool(_LOADING.fullmatch(text)) or not (text or node.css_first(_MEDIA))
