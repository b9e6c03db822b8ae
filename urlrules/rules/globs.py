"""``glob:``, whose ``*`` stays inside a segment, and ``wild:``, whose ``*`` crosses everything."""

import re

from urlrules.rules.form import (
    ANY_SLASH,
    BEFORE_QUERY_CHAR,
    HOST_START,
    PART_CHAR,
    PATH_END,
    PATH_SLASH,
    QUERY_END,
    QUERY_START,
    REST_OF_PATH,
    ROOT,
    SEGMENT_CHAR,
    URL_CHAR,
    Clause,
    escape,
    escape_anywhere,
)
from urlrules.rules.literals import resolve_dots
from urlrules.rules.query import with_query
from urlrules.rules.shapes import split_query
from urlrules.rules.sites import host_pattern, leading_host, site_pattern, split_url
from urlrules.rules.wildcards import WILDCARD, Wildcards

ORIGIN = re.compile(r"([A-Za-z0-9+.*?{},-]+)://(?:[^/]*@)?([^/]*)")
_IPV6 = re.compile(r"\[[0-9a-f.]*:[0-9a-f:.]*\]")
_HOST_END = {"http": re.compile(r"\.?(?::80)?$"), "https": re.compile(r"\.?(?::443)?$")}
_SUBDOMAINS = re.compile(r"\*(?:\.[\w-]+){2,}")


def _escape_from_host(text: str) -> str:
    return escape(text).replace("/", PATH_SLASH)


_IN_PATH = Wildcards(f"{SEGMENT_CHAR}*", f"{PART_CHAR}*")
_FROM_HOST = Wildcards(f"{SEGMENT_CHAR}*", f"{BEFORE_QUERY_CHAR}*", _escape_from_host)
_WILD = Wildcards(f"{URL_CHAR}*", f"{URL_CHAR}*", escape_anywhere)


def translate_glob(body: str, *, wild: bool) -> list[Clause]:
    glob, query = split_query(body.removesuffix("$"))
    glob = resolve_dots(glob)
    if query is not None and glob.endswith("/*"):
        glob += "*"
    return [
        with_query(start + _rest(rest, wildcards, wild, query is not None), query)
        for start, rest, wildcards in _starts(glob, wild, query is not None)
    ]


def _starts(glob: str, wild: bool, has_query: bool) -> list[tuple[str, str, Wildcards]]:
    """Each way for the glob to begin: a pattern, the glob after it, and what its stars mean."""
    in_path, from_host = (_WILD, _WILD) if wild else (_IN_PATH, _FROM_HOST)
    all_paths = "" if has_query else "**"
    if origin := ORIGIN.match(glob):
        scheme, host, path = origin[1].lower(), origin[2].lower(), glob[origin.end() :]
        start = _origin(scheme, host, from_host)
        if "**" in host or (wild and "*" in host):
            return [(start, path, from_host)] + ([] if path else [(start + ROOT, "**", in_path)])
        return [(start + ROOT, _under_root(path, has_query) if path else all_paths, in_path)]
    if glob.startswith("/"):
        return [(ROOT, _under_root(glob, has_query), in_path)]
    if glob.startswith("*" if wild else "**"):
        rest = glob.lstrip("*")
        starts = [("", rest or "**", from_host)]
        typed, slash, path = rest.partition("/")
        host = typed.lower()
        if wild and _SUBDOMAINS.fullmatch(glob):
            starts.append((escape(host) + ROOT, "**", in_path))
        elif slash and "." in host and host != typed:
            start = from_host.translate(host) + ROOT
            starts.append((start, _under_root(slash + path, has_query), in_path))
        return starts
    starts = [(ANY_SLASH, glob, from_host)]
    if "/" in glob and (literal_host := leading_host(glob)):
        path = _under_root(glob[glob.index("/") :], has_query)
        starts.append((host_pattern(literal_host) + ROOT, path, in_path))
    return starts


def _under_root(path: str, has_query: bool) -> str:
    return "**" if path == "/" and not has_query else path[1:]


def _origin(scheme: str, host: str, wildcards: Wildcards) -> str:
    any_scheme = bool(WILDCARD.search(scheme))
    schemes = rf"\A{_IN_PATH.translate(scheme)}:{HOST_START}" if scheme != "*" else ""
    if not WILDCARD.search(_IPV6.sub("", host)):
        if any_scheme:
            return schemes + host_pattern(split_url(f"https://{host}/")[1])
        return site_pattern(*split_url(f"{scheme}://{host}/")[:2])
    if scheme in _HOST_END:
        host = _HOST_END[scheme].sub("", host)
    address = _IPV6.match(host)
    literal = address[0] if address else ""
    return schemes + HOST_START + escape(literal) + wildcards.translate(host[len(literal) :])


def _rest(glob: str, wildcards: Wildcards, wild: bool, has_query: bool) -> str:
    """The pattern for the rest of a glob, with the end that it must reach."""
    stem = glob.rstrip("*")
    stars = len(glob) - len(stem)
    if has_query:
        if stars > 1 or (wild and stars):
            return f"{wildcards.translate(stem)}{BEFORE_QUERY_CHAR}*{QUERY_START}" if stem else ""
        return wildcards.translate(glob) + ("/?" if stars else "") + QUERY_START
    if stars > 1 or (wild and stars) or glob.endswith("/"):
        if wild or wildcards is _IN_PATH:
            return wildcards.translate(stem)
        end = REST_OF_PATH if stem.endswith("/") else f"{BEFORE_QUERY_CHAR}*{PATH_END}"
        return wildcards.translate(stem) + end
    if wild:
        return wildcards.translate(glob) + rf"(?:[{QUERY_START}{QUERY_END}]|\z)"
    return wildcards.translate(glob) + (f"{PATH_SLASH}?" if stars else "") + PATH_END
