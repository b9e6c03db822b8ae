"""Rules that name a route, such as ``#/private/``, and the subjects of a URL that has one.

In such a rule and in its subjects, the route's ``#`` is a path segment of its own. The segment is
spelt as an escape, which every kind of rule can hold.
"""

import re

from urlrules.rules.errors import PatternError
from urlrules.rules.form import subjects
from urlrules.rules.shapes import GROUPS, Shape, split_query
from urlrules.urls.routes import continued

_SEGMENT = "/%23"
_MARK = re.compile(r"(?<!\s)#!?/")


def names_route(shape: Shape) -> bool:
    return "#" in shape.body and shape.kind != "link"


def check_hash_sign(shape: Shape) -> None:
    """Raises PatternError for a ``#`` that no URL could match."""
    kind, body, _ = shape
    if not names_route(shape) or kind == "re":
        return
    if GROUPS[kind] != "url" or kind == "query" or body.count("#") > 1 or not _MARK.search(body):
        raise PatternError(
            "it has '#', which can only open a route in a rule on the whole URL, as in "
            "'#/guide/'. Type '%23' for a '#' in a path or a query, and put a comment on a line "
            "of its own"
        )


def with_route_as_path(body: str) -> str:
    """The pattern that means for `route_subjects` what one with a route says."""
    place, _, route = body.partition("#")
    if not place:
        return _SEGMENT[1:] + route.removeprefix("!")
    if split_query(place)[1] is None:  # Any '?' in it stands for one character.
        return place.removesuffix("/") + _SEGMENT + route.removeprefix("!")
    return continued(place, route, _SEGMENT)


def route_subjects(place: str, route: str) -> list[str]:
    """What rules that name a route are matched with. A regex is written for the URL as it is."""
    return subjects(continued(place, route, _SEGMENT)) + subjects(place + route)
