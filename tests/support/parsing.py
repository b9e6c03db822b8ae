"""Parse one response, as the crawl does."""

from urlrules.parse.parser import ParseConfig, parse

URL = "https://example.com/docs/page"


def parsed(body, content="text", *, url=URL, headers=None, start=False, rendered=False, **config):
    """Text is sent as HTML in UTF-8, and bytes with these headers alone."""
    if isinstance(body, str):
        body, headers = (
            body.encode(),
            {"content-type": "text/html; charset=utf-8"} | (headers or {}),
        )
    raw = {name.encode(): [value.encode()] for name, value in (headers or {}).items()}
    return parse(url, raw, body, ParseConfig(content, **config), start=start, rendered=rendered)


def text_of(html, **config):
    return parsed(html, **config).content


def markdown_of(html, **config):
    return parsed(html, "markdown", **config).content
