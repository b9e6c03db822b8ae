"""What the author of a rule may have meant instead. Guesses only: `trials` tests them."""

import re
from collections.abc import Iterator, Sequence

from urlrules.rules import Rule
from urlrules.rules.describe import KIND_NAMES
from urlrules.rules.globs import ORIGIN
from urlrules.rules.shapes import split_query
from urlrules.urls.normal import readable

_LONE_STAR = re.compile(r"(?<!\*)\*(?!\*)")
_REGEX_SIGNS = re.compile(r"[(|]|[.\])][*+]")
# An escape, or else a run of characters that stand for themselves in every kind of rule.
_LITERAL = re.compile(r"\\.|([^*?\[\]{}()|^$+\\,&]+)")


def _split(rule: Rule) -> tuple[str, str, str]:
    """Cut a rule into its typed prefix, its ``scheme://host`` and the rest."""
    prefix = "" if rule.guessed else rule.text[: rule.text.index(":") + 1]
    body = rule.text.removeprefix(prefix).strip()
    origin = found[0] if (found := ORIGIN.match(body)) else ""
    return prefix, origin, body.removeprefix(origin)


def names_host(rule: Rule) -> bool:
    """Tell whether the rule says which host it is about."""
    return rule.kind == "server" or "://" in rule.text


def deeper(rule: Rule) -> list[str]:
    """Return the glob with the last ``*`` of its path made ``**``, then with all of them."""
    if rule.kind != "glob":
        return []
    prefix, origin, rest = _split(rule)
    path, _ = split_query(rest)
    pieces = _LONE_STAR.split(path)
    if len(pieces) == 1:
        return []
    paths = dict.fromkeys([f"{'*'.join(pieces[:-1])}**{pieces[-1]}", "**".join(pieces)])
    return [f"{prefix}{origin}{wider}{rest.removeprefix(path)}" for wider in paths]


def as_directory(rule: Rule) -> str | None:
    """Return the rule for all under a URL that was typed without its final slash."""
    if rule.kind == "exact" and rule.guessed and "?" not in rule.text:
        return f"{rule.text}/"
    return None


def ways_in(rule: Rule) -> list[str]:
    """Return globs for the directories that a glob's wildcards pass through above its pages."""
    if rule.kind != "glob":
        return []
    _, origin, rest = _split(rule)
    segments = rest.rstrip("/").split("/")[:-1]
    heads = ["/".join(segments[: n + 1]) for n, name in enumerate(segments) if name in ("*", "**")]
    return [f"glob:{origin}{head}" for head in heads]


def recased(rule: Rule, url: str) -> str:
    """Return the rule with its literal text in the letter case that it has in ``url``."""
    prefix, origin, rest = _split(rule)
    whole = readable(url)
    places = whole[whole.find("/", len("https://")) :], whole

    def as_in_url(literal: re.Match[str]) -> str:
        same = re.compile(re.escape(readable(literal[0])), re.IGNORECASE)
        found = next(filter(None, map(same.search, places)), None) if literal[1] else None
        return found[0] if found else literal[0]

    return prefix + origin + _LITERAL.sub(as_in_url, rest)


def respellings(rule: Rule, origins: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield likely causes for a rule that matched nothing, each with the rule that mends it."""
    yield from _other_slash(rule)
    prefix, origin, rest = _split(rule)
    if origin and rule.kind in ("glob", "prefix", "exact"):
        for other in origins:
            if other != origin:
                yield f"the crawl's URLs are on {other}", f"{prefix}{other}{rest}"
    if rule.guessed:
        for kind in _other_kinds(rule):
            cause = f"it was read as {KIND_NAMES[rule.kind]}, not as {KIND_NAMES[kind]}"
            yield cause, f"{kind}:{rule.text}"


def _other_slash(rule: Rule) -> Iterator[tuple[str, str]]:
    if rule.kind not in ("glob", "wild", "prefix", "exact", "path", "text") or "?" in rule.text:
        return
    _, origin, rest = _split(rule)
    if not rest.endswith(("/", "*")):
        if rule.kind not in ("path", "text"):
            yield "the site's URLs have a trailing slash", f"{rule.text}/"
    elif stem := re.fullmatch(r"(.*[^/*])/\**", rest):
        # Each form is tied to the end of the path, so that '/docs' does not take '/docsearch'.
        opener = {"path": "*", "text": "*", "glob": "glob:"}.get(rule.kind, "")
        yield "the site's URLs have no trailing slash", f"{opener}{origin}{stem[1]}"


def _other_kinds(rule: Rule) -> list[str]:
    if rule.kind == "re":
        return ["text", "glob"] if re.search(r"[*\[]", rule.text) else ["text"]
    if rule.kind == "glob":
        return ["re", "text"] if _REGEX_SIGNS.search(rule.text) else ["text"]
    return ["text"] if rule.kind == "query" else []
