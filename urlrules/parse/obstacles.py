"""Signs that a page stands between a crawl and the content: they are evidence for hints."""

import re

from turbohtml import Document, Element

from urlrules.extract.tree import collapse

_LONGEST_NOTICE = 600
_NOT_FOUND = (
    "not found", "not be found", "n't be found", "n’t be found", "not find", "n't find", "n’t find",
    "not exist", "n't exist", "n’t exist", "404", "nicht gefunden", "introuvable", "no encontrad",
)  # fmt: skip
# A bare "Show more" mostly unfolds text that the page has already.
_LOAD_MORE = re.compile(
    r"\W*(?:load (?:more|older)\b.{0,20}|(?:show|view|see) (?:more|older) "
    r"(?:posts|results|articles|items|products|stories|entries|news)\W*)",
    re.IGNORECASE,
)
_NOWHERE = frozenset({"#", "javascript:;", "javascript:void(0)", "javascript:void(0);"})
_MOST_CONTROLS = 30
_CSS_NAME = re.compile(r"[a-zA-Z][\w-]*", re.ASCII)


def says_not_found(title: str | None, text: str) -> bool:
    """Whether a short page has the words of a notice that there is no such page."""
    if len(text) > _LONGEST_NOTICE:
        return False
    words = f"{title} {text}".lower()
    return any(map(words.__contains__, _NOT_FOUND))


def asks_for_password(inputs: list[Element]) -> bool:
    return any((field.attr("type") or "").lower() == "password" for field in inputs)


def load_more_control(tree: Document, buttons: list[Element], hrefs: list[str]) -> str | None:
    """CSS for a control that loads more of a list and is no link that a crawl could follow."""
    controls = buttons[-_MOST_CONTROLS:]
    if not _NOWHERE.isdisjoint(hrefs):
        controls += tree.select("a:is([href='#'], [href^='javascript:'])")[-_MOST_CONTROLS:]
    for control in controls:
        if _LOAD_MORE.fullmatch(collapse(control.text[:200])):
            return _selector(control, tree)
    return None


def _selector(control: Element, tree: Document) -> str:
    """CSS that matches this control and no other, or ``""`` where no simple one does."""
    name, classes = control.attr("id") or "", (control.attr("class") or "").split()
    choices = [f"#{name}"] if _CSS_NAME.fullmatch(name) else []
    choices += [f"{control.tag}.{it}" for it in classes if _CSS_NAME.fullmatch(it)]
    return next((css for css in (*choices, control.tag) if len(tree.select(css)) == 1), "")
