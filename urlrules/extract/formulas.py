"""Put each formula's TeX, once, in place of the markup that draws it."""

import re
from collections.abc import Iterable

from turbohtml import Element, Text

from urlrules.extract.mathml import mathml_to_tex
from urlrules.extract.tree import Classes, collapse, neighbour, parent_of
from urlrules.extract.verbatim import VERBATIM, make_verbatim

# These elements hold TeX as their text, or as the alt text of an image.
_CLASSES = ("math", "arithmatex", "latex", "formulaInl", "formulaDsp")
# KaTeX, MathJax 3 and MediaWiki set MathML beside a drawing of the same formula.
_TWINS = ".katex, mjx-container, .mwe-math-element"
_TEX_ANNOTATION = 'annotation[encoding*="tex" i]:not([encoding^="text" i])'
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_DELIMITED = re.compile(
    r"(\\\((?:(?!\\\().)+?\\\)|\\\[(?:(?!\\\[).)+?\\\]|\$\$[^$]+\$\$)", re.DOTALL
)
_OPENERS = ("\\(", "\\[", "$", "\\begin{")
_TEX_SIGNS = re.compile(r"[\\^_]")


def repair_formulas(
    body: Element, scripts: list[Element], maths: list[Element], classes: Classes
) -> None:
    """Repair the formulas of a body that has these `<script>` and `<math>` elements."""
    _repair_tex_scripts(scripts)
    _repair_mathml(maths)
    _repair_marked_tex(classes.select(body, _CLASSES))
    # Such a script draws the TeX that stands anywhere in the page's text.
    head = neighbour(body.previous_siblings)
    loaded = [it.attr("src") or "" for it in scripts + (head.select("script") if head else [])]
    sources = " ".join(loaded).lower()
    if "mathjax" in sources or "katex" in sources:
        _repair_loose_tex(body)


def _repair_mathml(formulas: Iterable[Element]) -> None:
    """Use the TeX that a `<math>` element names as its source, or else write TeX for it."""
    for math in formulas:
        if (parent := parent_of(math)) is None or parent.closest("math") is not None:
            continue
        annotation = math.select_one(_TEX_ANNOTATION)
        tex = (annotation.text if annotation else math.attr("alttext")) or mathml_to_tex(math)
        if styled := _STYLE_WRAPPER.fullmatch(tex.strip()):
            tex = styled[1]
        if (holder := math.closest(_TWINS)) is None:
            holder = math.wrap(Element("span"))
        make_verbatim(holder, _in_dollars(tex, math.attr("display") == "block"))


def _repair_tex_scripts(scripts: Iterable[Element]) -> None:
    """MathJax 2 keeps its source in a script, after the preview and the drawing."""
    for script in scripts:
        kind = (script.attr("type") or "").lower()
        if kind.startswith("math/tex") and script.parent is not None:
            while (drawn := neighbour(script.previous_siblings)) and drawn.matches(
                "[class*=MathJax], .MJXc-display"
            ):
                drawn.extract()
            holder = Element("span")
            make_verbatim(holder, _in_dollars(script.text, "display" in kind))
            script.replace_with(holder)


def _repair_marked_tex(marked: Iterable[Element]) -> None:
    """Keep the TeX in elements whose class speaks of a formula as the page has it."""
    for node in marked:
        display = node.tag == "div" or node.has_class("display") or node.has_class("formulaDsp")
        if node.tag == "img":
            if tex := (node.attr("alt") or "").strip():
                make_verbatim(node, _as_formula(tex, display))
        elif node.closest("pre, code") is not None:
            continue
        elif (tex := node.text.strip()) and node.select_one("*") is None:
            # On a school's site, `math` may be a subject.
            if tex.startswith(_OPENERS) or (node.has_class("math") and _TEX_SIGNS.search(tex)):
                make_verbatim(node, _as_formula(tex, display))
        elif (image := node.select_one("img[alt]")) and node.has_class("math") and len(tex) < 9:
            if _TEX_SIGNS.search(tex := image.attr("alt") or "") or "=" in tex:
                make_verbatim(image, _as_formula(tex.strip(), display))
        else:
            _repair_loose_tex(node)


def _repair_loose_tex(root: Element) -> None:
    """Keep the TeX between `\\(`, `\\[` or `$$` and their closing marks as the page has it."""
    if not _DELIMITED.search(root.text):
        return
    for node in [node for node in root.descendants if isinstance(node, Text)]:
        pieces = _DELIMITED.split(node.data)
        if len(pieces) == 1 or (parent := parent_of(node)) is None:
            continue
        if parent.closest(f"pre, code, script, style, textarea, {VERBATIM}") is None:
            parts: list[Text | Element] = [Text(pieces[0])]
            for tex, after in zip(pieces[1::2], pieces[2::2], strict=True):
                parts += [Element(VERBATIM, None, [Text(_one_line(tex))]), Text(after)]
            node.replace_with(*parts)


def _as_formula(tex: str, display: bool) -> str:
    return _one_line(tex) if tex.startswith(_OPENERS) else _in_dollars(tex, display)


def _in_dollars(tex: str, display: bool) -> str:
    mark = "$$" if display else "$"
    return f"{mark}{tex}{mark}" if (tex := _one_line(tex)) else ""


def _one_line(tex: str) -> str:
    # A comment ends with its line, and would otherwise swallow the lines after it.
    return collapse(_COMMENT.sub(" ", tex))
