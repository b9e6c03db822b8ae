"""Tag, category, search, login and date-archive pages, told by a whole segment or parameter."""

import re

_END = r"(?:\.(?:html?|php|aspx?|jsp))?(?=/|$)"
_PAGED = r"(?:/page/\d+)?/?(?:index\.html?)?$"
_KINDS = {
    "tag": (rf"/(?:tags?|tagged){_END}", "tags?"),
    # A listing, not an article that is filed under it: /category/news/some-title.html stays.
    "category": (rf"/(?:category|categories){_END}(?:/[^/]+)?{_PAGED}", "cat|category"),
    "search": (rf"/search{_END}{_PAGED}", "s|q|search|query"),
    "login": (rf"/(?:wp-login|log-?(?:in|out)|sign[-_]?(?:in|up|out)|register){_END}/?$", None),
    "date-archive": (rf"/(?:19|20)\d\d(?:/[01]?\d(?:/[0-3]?\d)?)?{_PAGED}", None),
}
_PATH = re.compile("|".join(f"({path})" for path, _ in _KINDS.values()), re.IGNORECASE)
_QUERY = re.compile(
    "|".join(f"((?:^|&)(?:{names or '(?!)'})=)" for _, names in _KINDS.values()), re.IGNORECASE
)


def low_value_kind(url: str) -> str | None:
    place, _, query = url.partition("?")
    found = _PATH.search("/" + place.split("/", 3)[3]) or _QUERY.search(query)
    return list(_KINDS)[found.lastindex - 1] if found and found.lastindex else None
