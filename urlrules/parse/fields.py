"""Values that the user picks out of each page with CSS."""

import re
from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple

import can_ada
import turbohtml
from turbohtml import Element, Node, SelectorSyntaxError, Text

from urlrules.errors import InputError
from urlrules.extract.marks import write_script
from urlrules.extract.tree import BLOCKS, collapse

_EXAMPLES = "Write 'price=.price' for an element's text, or 'image=img.hero@src' for an attribute."
_NAME = re.compile(r"\w[\w.-]*")
# Inside CSS, `@` is either escaped or followed by a closing quote or bracket.
_ATTRIBUTE = re.compile(r"(?<!\\)@([^\s\"'\]()@,=>]*)$")
_ADDRESSES = frozenset({"href", "src", "action", "poster", "cite", "data-src"})
_UNSEEN = frozenset({"script", "style", "template"})


class _Field(NamedTuple):
    selector: str
    attribute: str | None


class Fields:
    """Reads named values from pages, given `name=CSS` and `name=CSS@attribute` pairs.

    Raises InputError for a pair that cannot be used.
    """

    def __init__(self, pairs: Iterable[str]) -> None:
        self._fields: dict[str, _Field] = {}
        for pair in pairs:
            name, field = _read_pair(pair)
            if self._fields.setdefault(name, field) != field:
                raise InputError(
                    f"fields entry {pair!r}: the name {name!r} is used twice. "
                    f"For the first of several elements, write '{name}=.one, .other'."
                )

    def __bool__(self) -> bool:
        return bool(self._fields)

    def read(self, tree: Node, base_url: str) -> dict[str, str | None]:
        """Each name's value in the first match, or None. The tree is left as it is."""
        return {name: _value(tree, field, base_url) for name, field in self._fields.items()}


def _read_pair(pair: str) -> tuple[str, _Field]:
    def refusal(cause: str) -> InputError:
        return InputError(f"fields entry {pair!r}: {cause}. {_EXAMPLES}")

    name, equals, selector = (part.strip() for part in pair.partition("="))
    if not equals or not _NAME.fullmatch(name):
        raise refusal("it must start with a name of letters, digits, '_', '-' or '.', then '='")
    attribute = None
    if ending := _ATTRIBUTE.search(selector):
        selector, attribute = selector[: ending.start()].strip(), ending[1]
        if not attribute:
            raise refusal("no attribute follows '@'")
    if not selector:
        raise refusal("it has no CSS selector")
    try:
        turbohtml.parse("").select_one(selector)
    except (SelectorSyntaxError, UnicodeEncodeError) as error:
        if "::text" in selector or "::attr" in selector:
            raise refusal("'::text' and '::attr()' are not CSS") from None
        raise refusal("XPath does not work" if selector[0] == "/" else str(error)) from None
    return name, _Field(selector, attribute)


def _value(tree: Node, field: _Field, base_url: str) -> str | None:
    element = tree.select_one(field.selector)
    if element is None:
        return None
    if field.attribute is None:
        return _text(element)
    value = element.attr(field.attribute)
    if value is None or field.attribute.lower() not in _ADDRESSES:
        return value and value.strip()
    try:
        return (can_ada.parse(base_url) + value).href
    except ValueError:
        return value.strip()


def _text(element: Element) -> str:
    """The element's words on one line. Blocks stay apart, and so does a raised number."""
    if element.select_one("sup, sub") is not None:
        element = deepcopy(element).remove(",".join(_UNSEEN))
        for script in element.select("sup, sub"):
            write_script(script)
    pieces = []
    pending: list[Node | str] = [*reversed(element.children)]
    while pending:
        node = pending.pop()
        if isinstance(node, str | Text):
            pieces.append(node if isinstance(node, str) else node.data)
        elif isinstance(node, Element) and node.tag not in _UNSEEN:
            if node.tag in BLOCKS:
                pieces.append(" ")
                pending.append(" ")
            pending += reversed(node.children)
    return collapse("".join(pieces))
