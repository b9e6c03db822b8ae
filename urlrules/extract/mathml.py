"""TeX for a MathML formula that does not carry its source."""

import re

from turbohtml import Element

from urlrules.extract.tree import collapse

_SHAPES = {
    ("mfrac", 2): r"\frac{{{0}}}{{{1}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    ("mover", 2): r"\overset{{{1}}}{{{0}}}",
    ("munder", 2): r"\underset{{{1}}}{{{0}}}",
}
_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "munderover": "_^"}
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_SPECIAL = re.compile(r"[{}%#&$_]")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))


def mathml_to_tex(math: Element) -> str:
    """The formula in TeX, with its symbols left in Unicode."""
    written: dict[Element, str] = {}
    # Backwards, every element comes after its children.
    for node in reversed([math, *math.select("*")]):
        parts = [written.pop(child) for child in node if isinstance(child, Element)]
        written[node] = _write(node, parts)
    return written[math]


def _write(node: Element, parts: list[str]) -> str:
    tag = node.tag
    if tag in _UNSEEN:
        return ""
    if not parts:
        text = _SPECIAL.sub(r"\\\g<0>", collapse(node.text).translate(_INVISIBLE_OPERATORS))
        if tag == "mi" and len(text) > 1 and text.isalpha():
            return rf"\mathrm{{{text}}}"
        return rf"\text{{{text}}}" if text and tag in ("mtext", "ms") else text
    if tag == "mfrac" and len(parts) == 2 and node.attr("linethickness") in ("0", "0px", "0em"):
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    if shape := _SHAPES.get((tag, len(parts))):
        return shape.format(*parts)
    if tag in _SCRIPTS or tag == "mmultiscripts":
        return _with_scripts(node, parts)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        return f"{node.attr('open', '(')}{','.join(parts)}{node.attr('close', ')')}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag in ("mtr", "mlabeledtr") else "").join(parts)


def _with_scripts(node: Element, parts: list[str]) -> str:
    marks = _SCRIPTS.get(node.tag) or "_^" * len(parts)
    tags = [child.tag for child in node if isinstance(child, Element)]
    end = tags.index("mprescripts") if "mprescripts" in tags else len(parts)

    def scripts(texts: list[str]) -> str:
        pairs = zip(marks, texts, strict=False)
        return "".join(mark + _group(text) for mark, text in pairs if text)

    before = scripts(parts[end + 1 :])
    return ("{}" + before if before else "") + _group(parts[0]) + scripts(parts[1:end])


def _group(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"
