"""What a page's JSON-LD says about the page itself, in schema.org's vocabulary."""

import json
import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

_Node = dict[str, Any]

_WORKS = re.compile(
    r"(?:Article|Posting|BlogPost|Report|Recipe|HowTo|Question|Dataset|CreativeWork|Episode"
    r"|APIReference|Guide|Thesis)$",
    re.IGNORECASE,
)
# These are often a mere part of a page, so they count only if the page says that they are more.
_PARTS = re.compile(r"Review|VideoObject|AudioObject", re.IGNORECASE)
_WORTH_READING = re.compile(r"date[PMC]|uploadDate|author|@id")
# A string, which is kept; or a comment, a wrapper or a comma that JSON does not allow.
_SLIPS = re.compile(
    r'("(?:[^"\\]++|\\.)*+"?)|/\*.*?(?:\*/|\Z)|//[^\n]*+|<!--|-->|<!\[CDATA\[|\]\]>|,(?=\s*+[]}])',
    re.DOTALL,
)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)


def is_page_type(name: str) -> bool:
    """Whether a schema.org type is that of a page, or of a work that fills a page."""
    return name.lower().endswith("page") or bool(_WORKS.search(name))


class LinkedData:
    """The things in a page's JSON-LD scripts that stand for the page or its main work."""

    def __init__(self, scripts: Iterable[str]) -> None:
        tops = [
            node
            for script in scripts
            if _WORTH_READING.search(script)
            for top in _nodes(_parse(script))
            for node in (top, *_nodes(top.get("@graph")))
        ]
        self._tops = tops
        self._names: dict[str, list[str]] | None = None
        pages = [node for node in tops if _type(node).lower().endswith("page")]
        main = [node for page in pages for node in _nodes(page.get("mainEntity"))]
        works = [node for node in tops + main if _WORKS.search(_type(node))]
        if _is_listing(works):
            works = [node for node in works if "mainEntityOfPage" in node]
            works = [] if _is_listing(works) else works
        parts = [n for n in tops if "mainEntityOfPage" in n and _PARTS.fullmatch(_type(n))]
        self._subjects = works + parts + pages

    def values(self, *properties: str) -> Iterator[list[str]]:
        """Each subject's texts for a property, the likeliest first. A person gives a name."""
        for name in properties:
            for subject in self._subjects:
                if value := subject.get(name):
                    yield [text for each in _listed(value) for text in self._texts(each)]

    def _texts(self, value: object) -> list[str]:
        if isinstance(value, dict):
            texts = _own_texts(value) or self._named(value.get("@id"))
        elif isinstance(value, str):
            texts = (("#" in value or "/" in value) and self._named(value)) or [value]
        else:
            texts = [str(value)] if isinstance(value, int) and value > 1 else []
        return [_SURROGATE.sub("\ufffd", text) for text in texts]

    def _named(self, reference: object) -> list[str]:
        """The name of the thing with this `@id`, at whatever depth it is described."""
        if self._names is None:
            self._names = {}
            pending: list[object] = [*self._tops]
            while pending:
                node = pending.pop()
                if isinstance(node, list):
                    pending += node
                elif isinstance(node, dict):
                    pending += (value for key, value in node.items() if key != "@graph")
                    if isinstance(key := node.get("@id"), str) and (texts := _own_texts(node)):
                        self._names[key] = texts
        return self._names.get(reference, []) if isinstance(reference, str) else []


def _parse(script: str) -> object:
    """The script's value, with the slips that templates make put right. None if it is past that."""
    try:
        try:
            return _DECODER.decode(script)
        except ValueError:
            if '"' not in script:
                script = unescape(script)
            mended = _SLIPS.sub(r"\1", _BAD_ESCAPE.sub(r"\1", script))
            return _DECODER.raw_decode(mended.strip())[0]
    except (ValueError, RecursionError):
        return None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _nodes(value: object) -> list[_Node]:
    return [node for node in _listed(value) if isinstance(node, dict)]


def _type(node: _Node) -> str:
    """Of a node's types, the one that makes it a page or a work."""
    names = [name for name in _listed(node.get("@type")) if isinstance(name, str)]
    return next(filter(is_page_type, names), names[0] if names else "")


def _is_listing(works: list[_Node]) -> bool:
    """A page may describe its own article twice, but three dated articles are teasers."""
    dated = (work for work in works if "datePublished" in work)
    return len({str(work.get("headline") or work.get("name")) for work in dated}) > 2


def _own_texts(node: _Node) -> list[str]:
    names = [
        name for name in _listed(node.get("name") or node.get("@value")) if isinstance(name, str)
    ]
    parts = [part for key in ("givenName", "familyName") if isinstance(part := node.get(key), str)]
    return names or ([" ".join(parts)] if parts else [])
