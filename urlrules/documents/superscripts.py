"""Keep raised and lowered text apart from its neighbours in office files: 10^6, not 106.

anydoc's document model has no such style. So that text gets marks around it in the file, before
anydoc reads it, and the marks are spelt out afterwards.
"""

import re
from html import escape
from io import BytesIO
from zipfile import ZipFile

from turbohtml import Element, parse_fragment

from urlrules.extract.marks import write_script

# Unicode sets these aside for a program's own use, so no document holds them.
_UP, _DOWN, _END = "\ufdd0", "\ufdd1", "\ufdd2"

_OOXML_RUN = re.compile(
    rb"""(?P<before> <(?:\w+:)? (?: vertAlign\ [^>]*?"(?:superscript|(?P<down>subscript))"
                                  | rPr\ [^>]*?baseline="(?P<minus>-)?[1-9] )
         (?:(?!</?(?:\w+:)?r[ >]).){0,2000}? <(?:\w+:)?t(?:\ [^>/]*)?> )
        (?P<text>[^<]+)""",
    re.VERBOSE | re.DOTALL,
)
_ODF_STYLE = re.compile(
    rb'<style:style [^>]*?style:name="([^"]+)"[^>]*>\s*<style:text-properties [^>]*?'
    rb'style:text-position="(?:super|[1-9]|(sub|-[1-9]))'
)
_ODF_SPAN = re.compile(rb'(<text:span text:style-name="([^"]+)">)([^<]+)(?=</text:span>)')
_HTML_TAG = re.compile(rb"<su([pb])(?:\s[^>]*)?(?<!/)>|</su[pb]>")
_RTF_RUN = re.compile(rb"(\\su(per|b)\b ?(?:[\r\n]|\\[a-tv-z][a-z]*-?\d* ?)*+)([^\\{};]++)(?!;)")
_MARKED = re.compile(rf"([{_UP}{_DOWN}])([^{_UP}{_DOWN}{_END}]*+){_END}")
_ANY_MARK = re.compile(f"[{_UP}{_DOWN}{_END}]")
# One exponent may be several runs of text.
_SEAM = re.compile(r"</(su[pb])>((?:<[^<>]*>){0,8}?)<\1>")


def with_marks(body: bytes) -> bytes:
    """The file with marks around its raised and lowered text. Binary formats stay as they are."""
    if body.startswith(rb"{\rtf"):
        return _RTF_RUN.sub(_marked_rtf, body)
    if not body.startswith(b"PK"):
        return body
    copy = BytesIO()
    with ZipFile(BytesIO(body)) as original, ZipFile(copy, "w") as marked:
        for name in dict.fromkeys(original.namelist()):
            marked.writestr(name, _marked_part(name, original.read(name)))
    return copy.getvalue()


def _marked_part(name: str, part: bytes) -> bytes:
    if name.endswith(("html", ".htm")):
        return _HTML_TAG.sub(lambda tag: _entity({b"p": _UP, b"b": _DOWN}.get(tag[1], _END)), part)
    if name == "content.xml":
        lowered = dict(_ODF_STYLE.findall(part))

        def span(match: re.Match[bytes]) -> bytes:
            tag, style, text = match.groups()
            return tag + _wrapped(text, lowered[style]) if style in lowered else match[0]

        return _ODF_SPAN.sub(span, part) if lowered else part
    if name.endswith(".xml") and (b"vertAlign" in part or b"baseline=" in part):
        return _OOXML_RUN.sub(
            lambda run: run["before"] + _wrapped(run["text"], run["down"] or run["minus"]), part
        )
    return part


def _wrapped(text: bytes, lowered: bytes | None) -> bytes:
    return _entity(_DOWN if lowered else _UP) + text + _entity(_END)


def _entity(mark: str) -> bytes:
    return b"&#%d;" % ord(mark)


def _marked_rtf(run: re.Match[bytes]) -> bytes:
    # RTF writes a character as a signed 16-bit number.
    start, end = (ord(mark) - 0x10000 for mark in (_UP if run[2] == b"per" else _DOWN, _END))
    return rb"%b{\uc0\u%d }%b{\uc0\u%d }" % (run[1], start, run[3], end)


def spelt_out(text: str, html: str) -> tuple[str, str]:
    """A paragraph's text and HTML, with the marked parts written as they are in a web page."""
    if not _ANY_MARK.search(text):
        return text, html
    return _parsed(escape(text)).text, _parsed(html).inner_html


def _parsed(html: str) -> Element:
    def element(marked: re.Match[str]) -> str:
        tag = "sup" if marked[1] == _UP else "sub"
        return f"<{tag}>{marked[2]}</{tag}>"

    tree = parse_fragment(_SEAM.sub(r"\2", _ANY_MARK.sub("", _MARKED.sub(element, html))))
    for node in tree.select("sup, sub"):
        write_script(node)
    return tree.strip_tags("sup, sub")
