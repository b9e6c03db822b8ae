"""The ``urlrules`` command. Each subcommand imports what it needs: only crawling loads Scrapy."""

import io
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from urlrules import __version__
from urlrules.cli.common import Commands, given, options_for, output_options, state_option
from urlrules.options.definition import OPTIONS

_CRAWL_OPTIONS = [name for name in OPTIONS if name != "url"]
_NOT_FOR_MAP = {
    *("content", "selector", "drop_selector", "min_text", "links", "internal"),
    *("max_bytes", "state", "changes_only", "max_gone", "drop_orphans", "folder", "warc"),
}
_PREVIEWED = [
    *(name for name, option in OPTIONS.items() if option.role == "rules"),
    *("depth", "strip_params", "skip_low_value", "min_text", "documents"),
]
_setting_option: Callable[[Any], Any] = click.option(
    "-s", "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A Scrapy setting."
)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Crawl exactly the pages that you ask for, with a reason for every page left out."""


@main.command(short_help="Crawl a site and write its pages.")
@click.argument("url", nargs=-1)
@output_options
@_setting_option
@options_for(_CRAWL_OPTIONS)
def crawl(append: str | None, overwrite: str | None, settings: list[str], **options: Any) -> None:
    """Crawl a site. Pages go to standard output as JSON Lines, unless -o or -O is given.

    \b
    urlrules crawl example.com --include /docs/ --exclude '?sort=' -O pages.jsonl

    Exit status: 0 complete, 1 error, 2 usage error, 3 pages may be missing, 4 nothing kept,
    5 resync held, 130 stopped, 141 output pipe closed.
    """
    from urlrules.cli.crawling import run_crawl

    sys.exit(run_crawl(given(options), settings, append, overwrite))


@main.command(name="map", short_help="List a site's URLs with their verdicts.")
@click.argument("url", nargs=-1)
@click.option("--tree", is_flag=True, help="Show a directory tree with counts, not a list.")
@click.option("--levels", type=click.IntRange(1), help="How deep the tree goes.")
@_setting_option
@options_for([name for name in _CRAWL_OPTIONS if name not in _NOT_FOR_MAP], discover="sitemap")
def map_site(tree: bool, levels: int | None, settings: list[str], **options: Any) -> None:
    """List a site's URLs with their verdicts, to try rules before a crawl.

    Pages that a sitemap lists are not fetched. Without a sitemap, or with --discover both, links
    are followed.
    """
    from urlrules.cli.crawling import run_map

    sys.exit(run_map(given(options), settings, tree or levels is not None, levels))


@main.command(short_help="Explain what the rules make of URLs, offline.")
@click.argument("urls", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")
@click.option("--link-text", default="", help="The text of the link, for link: rules.")
@options_for([name for name, option in OPTIONS.items() if option.role == "rules"])
def check(urls: tuple[str, ...], as_json: bool, link_text: str, **options: Any) -> None:
    """Explain what the rules make of URLS, or of each line of standard input. Offline.

    Exit status: 0 all are allowed, 1 some are not, 2 usage error.
    """
    from urlrules.cli.check import run_check
    from urlrules.options.sources import load, make_rules

    rules = make_rules(load(given(options)))
    lines: Iterable[str] = urls
    if urls in ((), ("-",)):
        stdin = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors="replace")
        lines = filter(None, map(str.strip, stdin))
    sys.exit(not run_check(rules, lines, as_json=as_json, link_text=link_text, out=sys.stdout))


@main.command(short_help="Explain what became of URLs in a stored crawl.")
@click.argument("urls", nargs=-1, required=True)
@state_option
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")
def why(urls: tuple[str, ...], state: str, as_json: bool) -> None:
    """Explain what became of URLS in a stored crawl, and what would change that. Offline."""
    from urlrules.cli.why import run_why

    run_why(state, urls, as_json=as_json)


@main.command(short_help="Show what other rules would change in a stored crawl.")
@state_option
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with every URL.")
@click.option(
    "--without",
    multiple=True,
    metavar="OPTION",
    type=click.Choice([it.replace("_", "-") for it in _PREVIEWED if not it.endswith("_file")]),
    help="Leave out one of the stored crawl's options, such as 'exclude'. Repeatable.",
)
@options_for(_PREVIEWED)
def preview(state: str, as_json: bool, without: tuple[str, ...], **options: Any) -> None:
    """Show which pages other rules would drop from a stored crawl, or add to it. Offline.

    Excludes are added to the stored crawl's own. Any other option replaces the stored one.
    """
    from urlrules.cli.preview import run_preview

    run_preview(state, given(options), without, as_json=as_json)


@main.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False))
def demo(folder: str | None) -> None:
    """Crawl a small bundled site on loopback. The files go to FOLDER, or a temporary one."""
    from urlrules.cli.demo import run_demo

    sys.exit(run_demo(folder))


@main.command(short_help="Write the pages of a stored crawl.")
@state_option
@output_options
@click.option("--changes-only", is_flag=True, help="Only the last crawl's new, changed and gone.")
@options_for(["folder"])
def export(**options: Any) -> None:
    """Write the pages of a stored crawl, each once, in any form that crawl does but WARC."""
    from urlrules.cli.export import run_export

    run_export(**options)


@main.command()
@state_option
@click.option(
    "--report", "-o", "-O", default="report.html", show_default=True, help="The HTML page to write."
)
@click.option("--skipped", metavar="FILE", help=OPTIONS["skipped"].help)
def report(state: str, report: str, skipped: str | None) -> None:
    """Explain a stored crawl."""
    from urlrules.cli.stored import run_report

    run_report(state, report, skipped)


@main.command()
@click.argument("urls", nargs=-1, required=True)
@state_option
@click.option("--undo", is_flag=True, help="Let the pages back in.")
def remove(urls: tuple[str, ...], state: str, undo: bool) -> None:
    """Take pages out of a stored crawl and of all its resyncs."""
    from urlrules.cli.stored import run_remove

    run_remove(state, urls, undo)


@main.command(short_help="Open the next round of a finished crawl.")
@state_option
def resync(state: str) -> None:
    """Open the next round of a finished crawl, for the workers that are started after this."""
    from urlrules.cli.stored import run_resync

    run_resync(state)
