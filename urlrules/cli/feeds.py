"""``-o`` and ``-O`` as Scrapy feeds."""

from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from urlrules.errors import InputError
from urlrules.urls.parts import without_user_info


def set_feeds(settings: Settings, append: str | None, overwrite: str | None) -> None:
    """With no file and no FEEDS setting, pages go to standard output."""
    if append and overwrite:
        raise InputError("give -o or -O, not both.")
    if append or overwrite or not settings.getdict("FEEDS"):
        name = append or overwrite or "-"
        target = ["-:jsonlines" if name == "-" else name]
        try:
            feeds = feed_process_params_from_cli(
                settings, [] if overwrite else target, overwrite_output=target if overwrite else []
            )
        except UsageError:
            raise InputError(
                f"output: {without_user_info(name)!r} names no format. "
                "End it in .jsonl, .json, .csv or .xml, or add one as in 'pages.txt:jsonl'."
            ) from None
        settings.set("FEEDS", feeds, "cmdline")
