"""What a crawl raises in the caller's loop."""


class CrawlError(Exception):
    """The crawl failed, or was stopped before its end. The message names the cause."""


class NothingKept(CrawlError):
    """The crawl kept no page: its start URL failed, or the rules leave everything out."""


class ResyncHeld(CrawlError):
    """A resync lost so many pages that it looks like an outage, so it reported no change."""
