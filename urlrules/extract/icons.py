"""Give words or marks to what a page says with icons, task boxes and labelled buttons."""

import re
from collections.abc import Iterable
from functools import lru_cache

from turbohtml import Element, Text

from urlrules.extract.tree import collapse, parent_of
from urlrules.extract.verbatim import make_verbatim

TICK, CROSS = "✓", "✗"
EMOJI_CLASSES = ("emoji", "twemoji", "emojione", "wp-smiley")

_TICKS = r"check(?:mark|ed)?|tick|yes|ok|done|true"
_CROSSES = r"x|xmark|times|cross|close|no|remove|cancel|false"
_SHAPE = r"(?:[-_](?:circle|square|mark|alt|lg|sm|o|fill|filled|solid|outline|bold|icon|big|\d+))*"
_ICON_NAME = re.compile(
    rf"(?:^|[\s/#_:-])(?:({_TICKS})|{_CROSSES})(?:icon)?{_SHAPE}(?=$|\s|\.(?:svg|png|gif|webp))",
    re.IGNORECASE,
)
_FILE_PREFIX = re.compile(r"^(?:icon|green|red)[-_]")
_LABEL = re.compile(rf"({_TICKS})|{_CROSSES}", re.IGNORECASE)
# Utility classes such as `overflow-x` and `space-x-2` speak of an axis.
_AXIS = re.compile(r"\b(?:overflow|space|gap|translate|scale|border|divide|inset|flip)-x\S*")
_LONGEST_NAME = 500
# MkDocs Material draws its icons with no name at all, so the start of the outline must tell.
_OUTLINES = {
    "M21 7 9 19l-5.5-5.5 1.41": "check",  # Material Design Icons
    "m9 20.42-6.21-6.21 2.83-": "check-bold",
    "M.41 13.41 6 19l1.41-1.4": "done",
    "M19 6.41 17.59 5 12 10.5": "close",
    "M20 6.91 17.09 4 12 9.09": "close-bold",
    "M13.78 4.22a.75.75 0 0 1": "check-16",  # Octicons
    "M21.03 5.72a.75.75 0 0 1": "check-24",
    "M3.72 3.72a.75.75 0 0 1 1.06 0L8 6.94": "x-16",
    "M5.72 5.72a.75.75 0 0 1 ": "x-24",
    "M434.8 70.1c14.3 10.4 17": "check",  # Font Awesome
    "M55.1 73.4c-12.5-12.5-32": "xmark",
}
_ICONS = "svg, img, i, span:empty, td[class]:empty"
_CONTROL = re.compile(
    r"\W*(?:cop(?:y|ied)|close|dismiss|(?:expand|collapse|show|hide|toggle|open|load|read|view)\b"
    r"|menu|search|share|print|subscribe|sign|log ?in|next|prev|back|play|add to|buy|accept)",
    re.IGNORECASE,
)
_OPERATION = re.compile(r"(?:get|put|post|del|delete|patch|head|options)\b", re.IGNORECASE)


def repair_icons(body: Element) -> None:
    """Write a mark for a tick or cross in a cell or list item, and a label for a cell's lone icon.

    Ticks in a list with no cross are only bullets.
    """
    ticks: list[tuple[Element, Element | None]] = []
    crossed = set()
    texts: dict[Element, str] = {}  # A cell may hold very many icons.
    for icon in body.select(_ICONS):
        holder = icon.closest("td, li, a, button, pre, code")
        if holder is None or holder.tag not in ("td", "li") or icon.parent is None:
            continue
        if icon.tag == "i" and icon.text.strip():
            continue
        mark = _mark_of(icon)
        if holder.tag == "td":
            label = "" if icon.tag == "img" else _label_of(icon)
            if label and holder not in texts:
                texts[holder] = holder.text.strip()
            if label and not _LABEL.fullmatch(label) and texts[holder] == icon.text.strip():
                _write(icon, label)
            elif mark:
                _write(icon, mark)
        elif mark == TICK:
            ticks.append((icon, parent_of(holder)))
        elif mark:
            crossed.add(parent_of(holder))
            _write(icon, mark)
    for icon, within in ticks:
        if within in crossed:
            _write(icon, TICK)


def _write(icon: Element, text: str) -> None:
    if icon.tag == "td":
        icon.text = text
    else:
        icon.replace_with(Text(f" {text} "))


def _label_of(icon: Element) -> str:
    title = icon.select_one("title")
    label = icon.attr("aria-label") or icon.attr("title") or icon.attr("alt")
    return collapse(label or (title.text if title else ""))


def _mark_of(icon: Element) -> str | None:
    names = [icon.attr(name) for name in ("class", "data-icon", "data-testid")]
    if icon.tag == "img":
        # A photograph's file name may end in any word, so only a name with nothing else counts.
        file = (icon.attr("src") or "").partition("?")[0].rpartition("/")[2]
        names = [file] if _ICON_NAME.match(_FILE_PREFIX.sub("", file)) else []
    elif use := icon.select_one("use"):
        names += [use.attr("href"), use.attr("xlink:href")]
    if icon.tag == "svg" and (wrapper := parent_of(icon)) and wrapper.tag in ("span", "i"):
        names.append(wrapper.attr("class"))
        if wrapper.has_class("twemoji") and (path := icon.select_one("path")):
            outline = path.attr("d") or ""
            names += [name for start, name in _OUTLINES.items() if outline.startswith(start)]
    return _mark_named(
        _label_of(icon)[:_LONGEST_NAME], " ".join(filter(None, names))[:_LONGEST_NAME]
    )


@lru_cache(maxsize=1024)
def _mark_named(label: str, names: str) -> str | None:
    named = _LABEL.fullmatch(label) or _ICON_NAME.search(_AXIS.sub("", names))
    return named and (TICK if named[1] else CROSS)


def repair_emoji(images: Iterable[Element]) -> None:
    """An emoji that is drawn as an image has its character as the alt text."""
    for image in images:
        image.replace_with(Text(image.attr("alt") or ""))


def repair_task_boxes(inputs: Iterable[Element]) -> None:
    """Write `[x]` or `[ ]` for a checkbox that shows a state, and is no switch or form field."""
    for box in inputs:
        if (box.attr("type") or "").lower() != "checkbox":
            continue
        is_control = box.attr("disabled") is None and (box.attr("id") or box.attr("name"))
        if not is_control and box.closest("li, td") is not None:
            box.insert_after(Text(" "))
            make_verbatim(box, "[ ]" if box.attr("checked") is None else "[x]")


def repair_buttons(buttons: Iterable[Element]) -> None:
    """Turn a button that shows content, such as an API's method and path, into plain markup."""
    for button in buttons:
        # A button that was a tab's label has left the page.
        if button.parent is None or button.attr("type") == "submit" or not button.select_one("*"):
            continue
        parts = [part for part in button if part.text.strip() and not _is_drawing(part)]
        text = " ".join(part.text.strip() for part in parts)
        if not parts or (_CONTROL.match(text) and not _names_a_field(button)):
            continue
        if len(parts) > 1 or _OPERATION.match(text) or _names_a_field(button):
            for part in parts:
                part.insert_after(Text(" "))
            button.insert_before(Text(" "))
            button.tag = "span"


def _is_drawing(node: object) -> bool:
    return isinstance(node, Element) and node.tag == "svg"


def _names_a_field(button: Element) -> bool:
    """Whether this is the name in a row of a schema, which opens to show the fields within."""
    return button.select_one("[class*=property-name]") is not None
