"""``-o`` and ``-O`` as Scrapy feeds."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli
from w3lib.url import file_uri_to_path

from urlrules.errors import InputError
from urlrules.options.sources import Source
from urlrules.output.llms import LLMS_FORMATS
from urlrules.urls.parts import without_user_info

_PLUGINS = "scrapy.extensions.postprocessing"
#: The feed options that each last suffix of a name stands for.
_COMPRESSIONS: dict[str, dict[str, Any]] = {
    # Without a file name of its own, gzip would record that of the draft.
    ".gz": {
        "postprocessing": [f"{_PLUGINS}.GzipPlugin"],
        "gzip_compresslevel": 4,
        "gzip_filename": "",
    },
    ".bz2": {"postprocessing": [f"{_PLUGINS}.Bz2Plugin"]},
    ".xz": {"postprocessing": [f"{_PLUGINS}.LZMAPlugin"]},
}
#: The module that one of Scrapy's storages needs, and the package that has it.
_LIBRARIES = {"s3": ("boto3", "boto3"), "gs": ("google.cloud.storage", "google-cloud-storage")}


def set_feeds(
    settings: Settings, append: str | None, overwrite: str | None, options: Source
) -> None:
    """With no other output, pages go to standard output."""
    feeds = settings.getdict("FEEDS")
    others = [options.get(it) or settings[f"URLRULES_{it.upper()}"] for it in ("folder", "warc")]
    if append or overwrite or not (feeds or any(others)):
        uri, feed = named_feed(settings, append, overwrite)
        settings.set("FEEDS", {uri: feed | feeds.pop(uri, {})} | feeds, "cmdline")


def named_feed(
    settings: Settings, append: str | None, overwrite: str | None
) -> tuple[str, dict[str, Any]]:
    """The URI and the feed options of what was typed, or of standard output if nothing was."""
    if append and overwrite:
        raise InputError("give -o or -O, not both.")
    name = append or overwrite or "-"
    shown = f"output: {without_user_info(name)!r}"
    formats = {*LLMS_FORMATS, *(k for k, v in settings.getwithbase("FEED_EXPORTERS").items() if v)}
    uri, _, format = name.rpartition(":")
    if not uri or format not in formats:
        uri, format = name, ""
    file = Path(uri.lower())
    feed = dict(_COMPRESSIONS.get(file.suffix, {}))
    feed["format"] = format or _format_of(file.stem if feed else file.name)
    if feed["format"] not in formats:
        raise InputError(
            f"{shown} names no format. End it in .jsonl, .json, .csv, .xml, llms.txt or "
            "llms-full.txt, or add one as in 'pages.txt:jsonl'."
        )
    uri = "stdout:" if uri == "-" else uri
    if overwrite:
        # How a feed says so depends on Scrapy's version.
        feed = (
            feed_process_params_from_cli(Settings(), [], overwrite_output=["_.jl"])["_.jl"] | feed
        )
    if path := local_path(uri):
        # In a compressed CSV, the header would come a second time.
        closed = ("json", "xml", "csv") if "postprocessing" in feed else ("json", "xml")
        if append and feed["format"] in closed and path.is_file() and path.stat().st_size:
            raise InputError(f"{shown} would not be valid with more added. Use -O, or .jsonl.")
    else:
        _check_storage(settings, uri.partition(":")[0], shown, appends=bool(append))
    return uri, feed


def local_path(uri: str) -> Path | None:
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri))
    return None if "://" in uri or uri == "stdout:" else Path(uri)


def _format_of(name: str) -> str:
    named = (format for format in LLMS_FORMATS if name.endswith(f"{format}.txt"))
    return "jsonlines" if name == "-" else next(named, Path(name).suffix[1:])


def _check_storage(settings: Settings, scheme: str, shown: str, *, appends: bool) -> None:
    """Scrapy would log these, and crawl with no output."""
    storages = settings.getwithbase("FEED_STORAGES")
    if not storages[scheme]:
        known = ", ".join(sorted(it for it in storages if it and storages[it] and it != "stdout"))
        raise InputError(f"{shown}: there is no storage for {scheme}://, only for {known}.")
    if scheme in _LIBRARIES and str(storages[scheme]).startswith("scrapy."):
        module, package = _LIBRARIES[scheme]
        if appends and scheme == "s3":
            raise InputError(f"{shown}: S3 cannot add to a file. Use -O.")
        if not _is_installed(module):
            raise InputError(f"{shown} needs a library: pip install {package}")


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False
