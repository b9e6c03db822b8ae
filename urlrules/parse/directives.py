"""What a page asks of crawlers: robots directives, refreshes and redirects by script."""

import re

AGENT = "urlrules"
MAX_REFRESH_DELAY = 100

# These take a value after a colon. Any other word before a colon names a crawler.
_WITH_VALUE = {"max-image-preview", "max-snippet", "max-video-preview", "unavailable_after"}
_NAMED = re.compile(r"\s*([a-z*][\w.*-]*)\s*:(.*)", re.DOTALL)
_REFRESH = re.compile(
    r"\s*+([0-9]{1,9}+(?:\.[0-9]*+)?|\.[0-9]++)(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)",
    re.IGNORECASE | re.DOTALL,
)
_GOES_TO = re.compile(
    r"""(?<![\w.$])(?<!var\ |let\ )(?<!const\ )(?:(?:window|document|top|self)\.)*location
    (?:\.(?:replace|assign)\s*\(|(?:\.href)?\s*=)\s*(["'`])((?:(?!\1|\$\{)[^\n]){1,2000})\1
    (?=[ \t]*(?:[;)}\r\n]|$|\+[^;\n]{0,40}?(?:hash|search|anchor)))""",
    re.VERBOSE,
)
_CONDITION = re.compile(r"\b(?:if|case)\b|&&|\|\||\?|click|submit|change|[^:]//[^\n]*\Z")
_LONGEST_STUB = 2000
_DEFERRED = re.compile(r"\{|=>")
_PRODUCT = re.compile(r"(?<![^\s;])[a-z][\w-]*")
_COMPATIBLE = re.compile(r"compatible[;,]\s*(?!msie)([a-z][\w-]*)")
_COMMENT = re.compile(r"\([^)]*\)")
_CONTACT = re.compile(r"\+?https?://[^\s;)]*|[^\s;(]+@[^\s;)]*")
_BROWSER_PRODUCTS = {"mozilla", "applewebkit", "gecko", "like", "version", "mobile"} | {
    "chrome", "chromium", "headlesschrome", "edg", "firefox", "opr", "safari",
}  # fmt: skip


def product_token(user_agent: str) -> str:
    """The name that sites know a crawler by, in lower case.

    Many agents open as a browser's does: `Mozilla/5.0 (compatible; MyBot/1.0)` is `mybot`.
    """
    agent = _CONTACT.sub("", user_agent.lower())
    if agent.startswith("mozilla/"):
        if named := _COMPATIBLE.search(agent):
            return named[1]
        products = _PRODUCT.findall(_COMMENT.sub("", agent))
        return next((name for name in products if name not in _BROWSER_PRODUCTS), "mozilla")
    return next(iter(_PRODUCT.findall(agent)), "")


def robots_directives(value: str, agent: str = AGENT) -> tuple[bool, bool]:
    """Read (noindex, nofollow) from one X-Robots-Tag header or robots meta tag.

    Directives after a crawler's name, as in `otherbot: noindex, nofollow`, are for it alone.
    Those for `urlrules` hold under any ``agent``, which is a `product_token`.
    """
    words: set[str] = set()
    for_us = True
    for part in value.lower().split(","):
        if named := _NAMED.match(part):
            if named[1] in _WITH_VALUE:
                part = named[2].partition(";")[2]
            else:
                for_us, part = named[1] in (agent, AGENT, "robots", "*"), named[2]
        if for_us:
            words.update(re.sub(r":\s+", ":", part).replace(";", " ").split())
    return bool(words & {"noindex", "none"}), bool(words & {"nofollow", "none"})


def refresh_target(value: str) -> str | None:
    """The URL, as written, that a refresh such as `0; url=/next` soon leads to."""
    refresh = _REFRESH.match(value)
    if not refresh or float(refresh[1]) >= MAX_REFRESH_DELAY:
        return None
    target = refresh[2]
    if target.startswith(("'", '"')):
        target = target[1:].partition(target[0])[0]
    return target.strip() or None


def script_target(script: str, announced: bool) -> str | None:
    """The URL, as written, to which a short script sends every visitor.

    A function's body counts only if the page has ``announced`` that it redirects.
    """
    found = _GOES_TO.search(script) if len(script) < _LONGEST_STUB else None
    if not found or _CONDITION.search(before := f" {script[: found.start()]}"):
        return None
    return found[2].replace("\\/", "/") if announced or not _DEFERRED.search(before) else None
