"""Boiling the options down to what a stored crawl has to remember of them."""

from collections.abc import Iterable
from hashlib import sha256

import msgspec

from urlrules.options.definition import OPTIONS, RULE_LISTS, Options
from urlrules.options.sources import rule_lists
from urlrules.parse.parser import ParseConfig
from urlrules.storage.model import StoredOptions
from urlrules.urls.parts import site_of

_MAX_SITES = _MAX_STARTS = 1000
#: What it takes, beside the rules, to decide on a URL from the state alone. None holds a secret.
_REMEMBERED = (
    "allowed_domains", "schemes", "skip_extensions", "scope", "external_hops", "discover", "depth",
    "skip_low_value", "documents", "min_text", "click", "robots_meta",
    *(name for name in OPTIONS if name.startswith("trap_")),
)  # fmt: skip
#: What these name counts through the rules and start URLs that it gives, or not at all.
_INDIRECT = {"url", "url_file", "sitemap", "rules_file", "include_file", "exclude_file"}
_AREA = ("scope", "allowed_domains", "external_hops", "discover", "depth")
_READING = (
    *("content", "selector", "drop_selector", "fields", "documents"),
    *("render", "click", "max_links", "trap_variants"),
)
#: Raise this when pages are read differently, so that stored ones are read again.
_EXTRACTION = 2


def _digest(value: object) -> str:
    return sha256(msgspec.json.encode(value, enc_hook=str)).hexdigest()[:16]


def stored_options(
    options: Options,
    starts: Iterable[str],
    sitemaps: list[str],
    obeys: bool,
    *,
    has_login: bool = False,
) -> StoredOptions:
    sites: dict[str, None] = {}
    # A sum, so that the order of the start URLs does not matter.
    start_sum = 0
    listed: list[str] = []
    for url in starts:
        if len(listed) <= _MAX_STARTS:
            listed.append(url)
        start_sum += int.from_bytes(sha256(url.encode()).digest()[:6])
        if len(sites) < _MAX_SITES:
            sites[site_of(url)] = None
    rules = {
        name: list(map(str, typed))
        for name, typed in rule_lists(options, (*RULE_LISTS, "internal")).items()
    }
    deciding = {
        name: sorted(map(str, value)) if option.is_list and value else value
        for name, option in OPTIONS.items()
        if option.role in ("rules", "crawl") and name not in _INDIRECT
        # Defaults are left out, so that a release with a new option reads older states as its own.
        if getattr(options, name) != getattr(Options, name)
        for value in [rules.get(name, getattr(options, name))]
    }
    return StoredOptions(
        sorted(sites),
        _digest([str(start_sum), sorted(sitemaps), obeys, deciding]),
        rules,
        list(map(str, options.strip_params)),
        options.ignore_case,
        options.content,
        options.links,
        options.max_pages,
        options.max_bytes,
        _digest([str(start_sum), sorted(sitemaps), [deciding.get(name) for name in _AREA]]),
        options.trap_variants,
        bool(options.fields),
        options.chunk_size,
        {name: deciding[name] for name in _REMEMBERED if name in deciding},
        listed if len(listed) <= _MAX_STARTS else None,
        starts_implied=not (options.url or options.url_file),
        has_login=has_login,
    )


def reading_digest(options: Options, config: ParseConfig) -> str:
    """A stored page stands in for a response only if it was read under the same options."""
    chosen = [getattr(options, name) for name in _READING]
    how = [config.extracts, config.agent, config.obeys, config.link_text, config.sections]
    return _digest([_EXTRACTION, chosen, how])[:8]
