"""Every option, defined once for ``-a name=``, ``--name`` and ``URLRULES_NAME``."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from dataclasses import fields as fields_of
from typing import Any, Literal, NamedTuple

from urlrules.options import values as read
from urlrules.rules import split_list

Form = Literal["text", "markdown", "html", "none"]

TRACKING_PARAMS = (
    "utm_*", "gclid", "gbraid", "wbraid", "dclid", "fbclid", "msclkid", "yclid", "igshid",
    "mc_cid", "mc_eid", "_ga", "_gl", "_hsenc", "_hsmi", "jsessionid", "phpsessid",
)  # fmt: skip


class Option(NamedTuple):
    """How one option is described, read and used."""

    help: str
    read: Callable[[Any], Any]
    #: How the command line shows its value; None for a flag.
    metavar: str | None
    #: "rules": it defines rules, for any spider. "explain": any spider. "crawl": ``site`` alone,
    #: and it decides what is kept. "run": ``site`` alone, and it may differ between runs.
    role: Literal["rules", "explain", "crawl", "run"]
    is_list: bool = False


def _option(default: Any, *definition: Any) -> Any:
    return field(default=default, metadata={"option": Option(*definition)})


def _list(help: str, metavar: str, role: str = "rules", default: Any = ()) -> Any:
    return _option(default, help, split_list, metavar, role, True)


def _files(help: str, role: str = "rules") -> Any:
    return _option((), help, read.paths, "FILE", role, True)


def _urls(help: str) -> Any:
    return _option((), help, read.urls, "URL", "crawl", True)


def _lines(help: str, metavar: str, role: str) -> Any:
    return _option((), help, read.lines, metavar, role, True)


def _flag(help: str, role: str = "crawl") -> Any:
    return _option(False, help, read.flag, None, role)


def _count(help: str, default: int | None, least: int, role: str = "crawl") -> Any:
    return _option(default, help, read.whole_number(least), "N", role)


def _seconds(help: str, default: float | None) -> Any:
    return _option(default, help, read.seconds, "SECONDS", "run")


def _choice(help: str, *choices: str) -> Any:
    return _option(choices[0], help, read.choice(choices), "|".join(choices), "crawl")


def _text(help: str, metavar: str, role: str) -> Any:
    return _option(None, help, read.text, metavar, role)


@dataclass(frozen=True)
class _Rules:
    include: tuple[str, ...] = _list("Fetch only the URLs that match.", "RULE")
    exclude: tuple[str, ...] = _list("Never fetch the URLs that match.", "RULE")
    index_include: tuple[str, ...] = _list("Keep only the pages that match.", "RULE")
    index_exclude: tuple[str, ...] = _list("Follow these pages, but do not keep them.", "RULE")
    allowed_domains: tuple[str, ...] = _list("Domains to allow, with their subdomains.", "DOMAIN")
    schemes: tuple[str, ...] = _list("URL schemes to allow.", "SCHEME", default=("http", "https"))
    skip_extensions: tuple[str, ...] | None = _list(
        "File extensions to skip, in place of the default list.", "EXT", default=None
    )
    ignore_case: bool = _flag("Match paths in any letter case.", "rules")
    rules_file: tuple[str, ...] = _files("A file of rules in sections.")
    include_file: tuple[str, ...] = _files("A file of include rules.")
    exclude_file: tuple[str, ...] = _files("A file of exclude rules.")


@dataclass(frozen=True)
class _Reach:
    url: tuple[str, ...] = _urls("Start URLs. By default they follow from the includes.")
    url_file: tuple[str, ...] = _files("A file of start URLs, one a line.", "crawl")
    scope: str = _choice("What counts as the site.", "host", "page", "directory", "domain", "any")
    external_hops: int = _count("How many links deep to go on other sites.", 0, 0)
    discover: str = _choice("Where to find pages.", "both", "links", "sitemap")
    sitemap: tuple[str, ...] = _urls("Sitemap URLs, in place of those that are found.")
    depth: int | None = _count("Most clicks from a start URL.", None, 0)
    strip_params: tuple[str, ...] = _list(
        "Query parameters to remove, in place of the default list.", "NAME", "crawl",
        TRACKING_PARAMS,
    )  # fmt: skip
    skip_low_value: bool = _flag("Leave out tag, category, search, login and archive pages.")
    robots_meta: bool = _option(
        True,
        "Obey noindex and nofollow. robots.txt holds anyway.",
        read.flag,
        "true|false",
        "crawl",
    )
    allow_private: bool = _flag("Let a public site lead to private addresses.", "run")


@dataclass(frozen=True)
class _Content:
    content: Form = _choice("The form of each page's content.", "text", "markdown", "html", "none")
    selector: str | None = _text("CSS for the main content.", "CSS", "crawl")
    drop_selector: str | None = _text("CSS for what to cut from the content.", "CSS", "crawl")
    min_text: int = _count("Do not keep pages with fewer characters of text.", 0, 0)
    documents: bool = _flag("Crawl PDF, office and e-book files as pages.")
    links: bool = _flag("Put each page's links in its item.")
    fields: tuple[str, ...] = _option(
        (), "Values to take from each page.", read.pairs, "NAME=CSS[@ATTRIBUTE]", "crawl", True
    )
    chunk_size: int | None = _count("Give each item chunks of at most N characters.", None, 100)
    internal: tuple[str, ...] = _list("Mark these pages 'audience: internal'.", "RULE", "crawl")


@dataclass(frozen=True)
class _Rendering:
    render: str = _choice("When to use a browser.", "auto", "always", "never")
    render_timeout: float = _seconds("Time limit for rendering a page.", 30.0)
    click: str | None = _text("CSS for controls to press on a rendered page.", "CSS", "crawl")
    browser: str | None = _text("The Chromium program to render with.", "PATH", "run")


@dataclass(frozen=True)
class _Login:
    user_agent: str | None = _text("The User-Agent to send.", "TEXT", "run")
    header: tuple[str, ...] = _lines("A header to send to the site.", "'NAME: VALUE'", "run")
    cookie_file: str | None = _text("A cookies.txt or Playwright storage state.", "FILE", "run")
    login_url: str | None = _text("The page that has the login form.", "URL", "run")
    login_data: tuple[str, ...] = _lines(
        "A field of the login form. A value $NAME is read from the environment.",
        "NAME=VALUE",
        "run",
    )
    logged_in: str | None = _text("CSS that matches only while logged in.", "CSS", "run")


@dataclass(frozen=True)
class _Files:
    folder: str | None = _text("Write a file for each page into this folder.", "DIR", "run")
    warc: str | None = _text("Record requests and responses here: .warc.gz.", "FILE", "run")
    skipped: str | None = _text("Write every skipped URL here: .jsonl or .csv.", "FILE", "explain")
    report: str | None = _text("Write an HTML report here.", "FILE", "explain")


@dataclass(frozen=True)
class _State:
    state: str | None = _text("A folder or redis:// URL that keeps the crawl.", "PLACE", "run")
    changes_only: bool = _flag("Emit only new, changed and gone pages.", "run")
    max_gone: str = _option(
        "20%", "Hold a resync that loses more pages.", read.share_or_count, "N|N%", "run"
    )
    drop_orphans: bool = _flag("On a resync, drop the pages that nothing leads to.", "run")


@dataclass(frozen=True)
class _Limits:
    concurrency: int | None = _count(
        "Requests at a time per host: 8, or as Scrapy is set.", None, 1, "run"
    )
    delay: float | None = _seconds("Seconds between requests to a host.", None)
    max_wait: float = _seconds("How long to wait for a host that is down or says to wait.", 600.0)
    max_pages: int | None = _count("Keep at most this many pages.", None, 1, "run")
    max_bytes: int | None = _option(
        None, "Keep at most this much content: 500000, 20MB.", read.size, "SIZE", "run"
    )
    max_links: int = _count("Refuse a page with more links than this.", 500_000, 1)


@dataclass(frozen=True)
class _Traps:
    trap_repeats: int = _count("Most times that path segments may repeat in a row.", 3, 0)
    trap_url_length: int = _count("Most characters in a URL.", 4096, 0)
    trap_params: int = _count("Most parameters in a query.", 40, 0)
    trap_chain: int = _count("Most pages in a row with no new content.", 200, 0)
    trap_variants: int = _count("Most dates or filters to try with no new content.", 200, 0)
    trap_depth: int = _count("Most clicks from a start URL, whatever the pages hold.", 10_000, 0)


@dataclass(frozen=True)
class Options(_Traps, _Limits, _State, _Files, _Login, _Rendering, _Content, _Reach, _Rules):
    """The value of every option for one crawl."""


_HEADINGS: dict[Any, str] = {
    _Rules: "Which URLs",
    _Reach: "Where to go",
    _Content: "What to keep of a page",
    _Rendering: "Pages that need JavaScript",
    _Login: "Logging in",
    _Files: "Other files to write",
    _State: "Resuming and resyncing",
    _Limits: "Pace and caps",
    _Traps: "Guards against endless sites (0 turns one off)",
}
#: The heading under which ``--help`` lists each option.
PURPOSES = {each.name: heading for group, heading in _HEADINGS.items() for each in fields_of(group)}
OPTIONS: Mapping[str, Option] = {each.name: each.metadata["option"] for each in fields_of(Options)}
#: The options that are lists of rules, as `Rules` names them.
RULE_LISTS = ("include", "exclude", "index_include", "index_exclude")
