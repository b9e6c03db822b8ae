"""What a rule means, in plain words."""

from urlrules.rules.query import parameters
from urlrules.rules.shapes import Shape, split_query

KIND_NAMES = {
    "query": "query parameters",
    "wild": "a wildcard pattern",
    "re": "a regex",
    "glob": "a glob",
    "prefix": "a URL prefix",
    "exact": "one URL",
    "path": "part of a path",
    "text": "plain text",
}
_PARTS = {"server": "host", "dir": "directory", "file": "file name", "link": "link's text"}
_ANY_SPELLING = "over http or https, with or without 'www.'"


def describe(shape: Shape, *, and_under: bool) -> str:
    """A clause that is true of the URLs that the rule matches."""
    kind, body, why = shape
    if kind in _PARTS:
        return _keyword(kind, body)
    if kind == "ext":
        return f"the path has the extension '{body}', in any letter case"
    if kind == "type":
        return f"the response's media type is '{body}'"
    if kind == "re":
        where = "at the start of the path" if body.startswith("^/") else "in the URL"
        return f"the regex '{body}' is found {where}"
    if kind == "query":
        return _query(body.removeprefix("?"))
    if why is None and kind == "exact":
        return f"the URL is exactly '{body}'"
    head, query = (body, None) if why is None and kind == "text" else split_query(body)
    if query is None:
        return _whole_url(kind, head, "contains", and_under)
    if not head.strip("*"):
        return _query(query)
    return f"{_whole_url(kind, head, 'ends in', False)}, and {_query(query)}"


def _whole_url(kind: str, head: str, verb: str, and_under: bool) -> str:
    if kind == "prefix":
        return f"the URL begins with '{head}', {_ANY_SPELLING}"
    if kind == "exact":
        return f"the URL is '{head}'{' or lies under it' if and_under else ''}, {_ANY_SPELLING}"
    if kind in ("path", "text"):
        return f"the {'path' if kind == 'path' else 'URL'} {verb} '{head}'"
    if kind == "wild":
        return f"the URL matches '{head}', where '*' is any text, slashes too"
    if "://" in head:
        start = "the URL matches"
    else:
        start = "the whole path matches" if head.startswith("/") else "the URL's end matches"
    notes = [
        note
        for applies, note in (
            ("*" in head.replace("**", ""), "'*' stays inside one segment"),
            ("**" in head, "'**' crosses slashes"),
            ("?" in head, "'?' is one character"),
            (head.endswith("/") and verb == "contains", "the final '/' takes all under it"),
        )
        if applies
    ]
    return f"{start} '{head}'" + (f", where {' and '.join(notes)}" if notes else "")


def _keyword(kind: str, body: str) -> str:
    part = _PARTS[kind]
    if kind in ("dir", "file") and "://" in body:
        part = f"URL up to the end of the {part}"
    elif kind == "file" and "/" in body:
        part = "path"
    verbs = ("contains", "ends in"), ("begins with", "is")
    verb = verbs[body.startswith("^")][body.endswith("$")]
    return f"the {part} {verb} '{body.removeprefix('^').removesuffix('$')}', in any letter case"


def _query(query: str) -> str:
    wanted = []
    for parameter in parameters(query):
        name, equals, value = parameter.partition("=")
        if not equals:
            wanted.append(f"a parameter whose name begins with '{name}'")
        else:
            wanted.append(f"'{name}' with " + (f"the value '{value}'" if value else "any value"))
    return f"the query has {' and '.join(wanted)}" if wanted else "the URL has a query"
