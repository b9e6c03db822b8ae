"""Turn what only a style sheet or script makes readable into plain markup.

This comes before clutter is removed, which would take scripts, drawings and buttons with their
meaning. Most pages need few repairs, so each waits for a tag or class that the page really has.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast

from turbohtml import Element, XPath

from urlrules.extract import codeblock, formulas, icons, tabs
from urlrules.extract.addresses import image_source
from urlrules.extract.tree import by_tag, neighbour, parent_of, words

_TAGS = tuple(words("math script pre button input noscript"))
_CLASS_ATTRIBUTES = XPath("descendant::*/@class")
_BY_ATTRIBUTE = "[role=tablist], [style]"
_EMOJI_CLASSES = words("emoji twemoji emojione wp-smiley")
_STRUCK_CLASSES = words("line-through strikethrough text-decoration-line-through")


def repair(body: Element) -> frozenset[str]:
    """Repair the page's body. Return the classes that it uses."""
    classes = words(" ".join(set(cast("list[str]", _CLASS_ATTRIBUTES(body)))))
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

    def of_class(names: Iterable[str]) -> list[Element]:
        used = classes.intersection(names)
        return body.select(",".join(f".{name}" for name in sorted(used))) if used else []

    for node in of_class(_STRUCK_CLASSES):
        _strike(node)
    _repair_formulas(body, tags, classes)
    for name in classes.intersection(codeblock.CODE_CLASSES):
        codeblock.mark_code_blocks(body, codeblock.CODE_CLASSES[name])
        tags["pre"] = body.select("pre")
    if tags["pre"]:
        codeblock.remove_line_numbers([*of_class(codeblock.GUTTER_CLASSES), *unselectable])
        codeblock.repair_code_blocks(tags["pre"])
    if tab_rows := [*tab_rows, *of_class(tabs.TAB_SETS)]:
        tabs.repair_tabs(body, dict.fromkeys(tab_rows))
    for noscript in tags["noscript"]:
        _adopt_image(noscript)
    if not classes.isdisjoint(_EMOJI_CLASSES):
        icons.repair_emoji(body)
    icons.repair_icons(body)
    icons.repair_task_boxes(tags["input"])
    icons.repair_buttons(tags["button"])
    return classes


def _repair_formulas(
    body: Element, tags: defaultdict[str, list[Element]], classes: frozenset[str]
) -> None:
    formulas.repair_tex_scripts(tags["script"])
    formulas.repair_mathml(tags["math"])
    if not classes.isdisjoint(formulas.FORMULA_CLASSES):
        formulas.repair_marked_tex(body)
    head = neighbour(body.previous_siblings)
    if formulas.loads_typesetter([*tags["script"], *(head.select("script") if head else ())]):
        formulas.repair_loose_tex(body)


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
