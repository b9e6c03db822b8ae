"""The links of a Markdown file, such as a site's llms.txt."""

import re
from html import unescape

_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_TARGET = r"(?:<(?P<angled>[^<>\n]*)>|(?P<plain>(?:[^\s()]|\([^\s()]*\)){1,2000}+))"
_IMAGE = re.compile(r"!\[([^\[\]]*)\]\([^()]*\)")
_LINK = re.compile(
    r"(?:\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*+)\]\(\s*"
    rf"|^ {{0,3}}\[(?!\^)[^\[\]\n]+\]:[ \t]*){_TARGET}"
    r"|(?P<bare>https?://(?:[^\s<>()\[\]\"]|\([^\s()]*\))+)",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_ENTITY = re.compile(r"&#?\w+;")


def markdown_links(text: str) -> tuple[list[str], list[str]]:
    """The links' addresses as written, and their texts. Images and code are left out."""
    hrefs, texts = [], []
    for found in _LINK.finditer(_IMAGE.sub(r"\1", _CODE.sub(_code_as_text, text))):
        href = found["angled"] or found["plain"] or (found["bare"] or "").rstrip(".,;:!?*'")
        href = _ENTITY.sub(lambda entity: unescape(entity[0]), _ESCAPE.sub(r"\1", href))
        hrefs.append(href)
        texts.append(" ".join((found["text"] or "").split()))
    return hrefs, texts


def _code_as_text(code: re.Match[str]) -> str:
    """A name in backticks may be a link's text, but no link lies in code."""
    return "" if code[1] or "://" in code[0] or "]" in code[0] else code[0].strip("`")
