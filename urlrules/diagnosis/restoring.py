"""The options and the crawl policy of a stored crawl, put together again from its state."""

from collections.abc import Iterable

from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier.views import SITEMAP_KEY
from urlrules.options.definition import Options
from urlrules.storage.model import StoredOptions
from urlrules.storage.store import Store, Table
from urlrules.storage.transaction import entries, keys

OLD_FORMAT = (
    "This state was written by an earlier release, which kept the rules but not the scope, depth, "
    "extensions or other options. Their defaults are assumed."
)


def restored_options(plan: StoredOptions) -> Options:
    """The options that decide on URLs. The rest are at their defaults."""
    stored = {**plan.rules, **(plan.others or {}), "strip_params": plan.strip_params}
    given = {name: tuple(it) if isinstance(it, list) else it for name, it in stored.items()}
    return Options(**given, ignore_case=plan.ignore_case, content=plan.content)  # type: ignore[arg-type]


def start_urls(store: Store, plan: StoredOptions) -> list[str]:
    if plan.starts is not None:
        return plan.starts
    tables: tuple[Table, ...] = ("urls", "known")
    found = (
        entry.url
        for table in tables
        for chunk in entries(store, table)
        for key, entry in chunk
        if entry.source == "start" and not entry.redirects and not entry.guessed
        if not key.startswith(SITEMAP_KEY)
    )
    return list(dict.fromkeys(found))


def restored_policy(
    store: Store, plan: StoredOptions, starts: Iterable[str], options: Options
) -> CrawlPolicy:
    """The policy with the scope as wide as it was at the crawl's end."""
    policy = CrawlPolicy(options)
    if plan.has_login:
        policy.refuse_unsafe_links()
    scope, widened = policy.url_filter.scope, keys(store, "scope")
    scope.add(widened)
    # The directory of a start URL with no final slash is among the widened parts, if it is one.
    scope.add(
        scope.part(policy.stripper.strip(url))
        for url in starts
        if options.scope != "directory" or url.partition("?")[0].endswith("/") or not widened
    )
    policy.set_removed(keys(store, "removed"))
    return policy
