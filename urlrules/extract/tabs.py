"""Move each tab's label from the row of labels to the top of its panel."""

from collections.abc import Iterable
from functools import cache
from itertools import islice

from turbohtml import Element, Node, Text

from urlrules.extract.tree import collapse, outermost, parent_of

TAB_SETS = {
    "tabbed-labels": ("label", ":scope > .tabbed-content > .tabbed-block"),  # MkDocs Material
    "vp-code-group": (":scope > .tabs > label", ":scope > .blocks > *"),  # VitePress
    "nav-tabs": ("a, button", ".tab-pane"),  # Bootstrap
}
"""For tabs without ARIA roles: the class around the labels, then CSS for labels and panels."""

_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_FARTHEST = 3  # How many levels above its labels a set's panels are looked for.


def repair_tabs(body: Element, rows: Iterable[Element]) -> None:
    """Repair the sets whose labels lie in these elements."""
    by_id = _panels_by_id(body)
    # Many sets may share an ancestor, which is searched only once.
    panels_in = cache(_panels_in)
    for row in rows:
        if (parent := parent_of(row)) is None or parent.closest("[role=tablist]") is not None:
            continue
        named = (css for name, css in TAB_SETS.items() if row.has_class(name))
        label_css, panel_css = next(named, ("[role=tab]", "[role=tabpanel]"))
        labels = row.select(label_css)
        panels = [_named_panel(label, by_id) for label in labels]
        if not any(panels):
            holders = (row, *islice(row.ancestors, _FARTHEST))
            nearest = next(filter(None, (panels_in(it, panel_css) for it in holders)), [])
            panels = [*nearest] if len(nearest) == len(labels) else panels
        for label, panel in zip(labels, panels, strict=True):
            if panel is None or panel in label.ancestors:
                label.insert_after(Text(" "))
            else:
                _put_above(label, panel)


def _panels_by_id(body: Element) -> dict[str | None, Element]:
    """Each panel under its own id, and under "for" and the id of its label."""
    panels: dict[str | None, Element] = {}
    for panel in body.select("[role=tabpanel], .tab-pane"):
        for key in (panel.attr("id"), (label := panel.attr("aria-labelledby")) and f"for {label}"):
            # Sets that repeat one another's ids are matched by their order instead.
            if key and panels.setdefault(key, panel) != panel:
                return {}
    return panels


def _named_panel(label: Element, by_id: dict[str | None, Element]) -> Element | None:
    keys = [(label.attr(name) or "").removeprefix("#") for name in _POINTERS]
    return next(filter(None, map(by_id.get, [*keys, f"for {label.attr('id')}"])), None)


def _panels_in(holder: Node, css: str) -> list[Element]:
    if isinstance(holder, Element) and ":scope" not in css:
        return outermost(holder, css)
    return holder.select(css)


def _put_above(label: Element, panel: Element) -> None:
    label.remove("svg, script, style")
    if text := collapse(label.text):
        title = Element("p", None, [Element("strong", None, [Text(text)])])
        if panel.tag == "pre":
            panel.insert_before(title)
        else:
            panel.insert(0, title)
    for name in ("hidden", "aria-hidden", "style"):
        panel.attrs.pop(name, None)
    item = parent_of(label)
    label.extract()
    if item is not None and item.tag == "li" and not item.text.strip():
        item.extract()
