"""When two URLs are one page: parameters that select nothing, and their order, do not count."""

import re
from collections.abc import Sequence

from urlrules.urls.normal import normalize
from urlrules.urls.routes import normal_route


class ParamStripper:
    """Names are matched in any letter case, and ``*`` in one stands for any text."""

    def __init__(self, names: Sequence[str]) -> None:
        bare = (name.lstrip("?&").rstrip("=") for name in names)
        choice = "|".join(re.escape(name).replace(r"\*", "[^=&;/]*") for name in bare) or "(?!)"
        self._in_query = re.compile(f"(?:{choice})(?:=|$)", re.IGNORECASE)
        self._in_path = re.compile(f";(?:{choice})=[^;/]*", re.IGNORECASE)

    def strip(self, url: str) -> str:
        if "?" not in url and ";" not in url:
            return url
        if "#" in url:
            return "#".join(map(self.strip, url.split("#")))
        place, _, query = url.partition("?")
        kept = [param for param in query.split("&") if param and not self._in_query.match(param)]
        return self._in_path.sub("", place) + ("?" + "&".join(kept) if kept else "")

    def key(self, url: str) -> str:
        """What a page is stored under."""
        return identity(page_form(self.strip(url)))


def page_form(url: str) -> str:
    """A URL as rules see it, with its route. A malformed one stays as it is."""
    return form + normal_route(url) if (form := normalize(url)) else url


def identity(form: str) -> str:
    """The same for every order of the parameters. Values of one name keep their order."""
    if "&" not in form:
        return form
    if "#" in form:
        return "#".join(map(identity, form.split("#")))
    place, mark, query = form.partition("?")
    return place + mark + "&".join(sorted(query.split("&"), key=lambda it: it.partition("=")[0]))
