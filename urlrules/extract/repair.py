"""Turn what only a style sheet or script makes readable into plain markup.

This comes before clutter is removed, which would take scripts, drawings and buttons with their
meaning. Most pages need few repairs, so each waits for a tag or class that the page really has.
"""

from turbohtml import Element

from urlrules.extract import codeblock, formulas, icons, tabs
from urlrules.extract.addresses import image_source
from urlrules.extract.tree import Classes, by_tag, neighbour, parent_of, words

_TAGS = tuple(words("math script pre button input noscript"))
_BY_ATTRIBUTE = "[role=tablist], [style]"
_STRUCK_CLASSES = words("line-through strikethrough text-decoration-line-through")


def repair(body: Element, classes: Classes) -> None:
    """Repair the page's body."""
    tags = by_tag(body, _TAGS)
    tab_rows, unselectable = [], []
    for node in body.select(_BY_ATTRIBUTE):
        style = node.attr("style") or ""
        if node.attr("role") == "tablist":
            tab_rows.append(node)
        elif "line-through" in style:
            _strike(node)
        elif "user-select" in style:
            unselectable.append(node)
    for node in classes.select(body, _STRUCK_CLASSES):
        _strike(node)
    formulas.repair_formulas(body, tags["script"], tags["math"], classes)
    for name, css in codeblock.CODE_CLASSES.items():
        if name in classes.used:
            codeblock.mark_code_blocks(body, css)
            tags["pre"] = body.select("pre")
    if tags["pre"]:
        codeblock.remove_line_numbers(classes.select(body, codeblock.GUTTER_CLASSES) + unselectable)
        codeblock.repair_code_blocks(tags["pre"])
    if tab_rows := tab_rows + classes.select(body, tabs.TAB_SETS):
        tabs.repair_tabs(body, dict.fromkeys(tab_rows))
    for noscript in tags["noscript"]:
        _adopt_image(noscript)
    icons.repair_emoji(classes.select(body, icons.EMOJI_CLASSES, "img[alt]"))
    icons.repair_icons(body)
    icons.repair_task_boxes(tags["input"])
    icons.repair_buttons(tags["button"])


def _strike(node: Element) -> None:
    if node.tag not in ("del", "s", "strike"):
        for holder in node.select("td, th") if node.tag == "tr" else [node]:
            holder.wrap_children(Element("del"))


def _adopt_image(noscript: Element) -> None:
    """A page that loads images late may name the real one only in the `<noscript>` beside it."""
    image = noscript.select_one("img")
    if image is None or parent_of(noscript) is None or noscript.text.strip():
        return
    for twin in (neighbour(noscript.previous_siblings), neighbour(noscript.next_siblings)):
        if twin is not None and twin.tag == "img":
            if not image_source(twin):
                twin.replace_with(image)
            return
