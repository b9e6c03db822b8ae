"""What the rows cannot tell about a crawl."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from urlrules.options.definition import TRACKING_PARAMS
from urlrules.options.spelling import Interface
from urlrules.outcome import Row


@dataclass
class Facts:
    """The circumstances of a crawl that its summary, hints and report need."""

    seconds: float | None = None
    sitemap_found: bool | None = None
    """``None`` when no sitemap was looked for."""
    ignore_case: bool = False
    notes: Sequence[str] = ()
    """Ready sentences, shown with the hints."""
    interface: Interface = "command"
    """How the user gives options, and so how hints and the report spell them."""
    state: str | None = None
    """Where the crawl is stored, as ``--state`` takes it, if it is."""
    skip_extensions: Collection[str] = ()
    """The extensions that links were skipped for, whether typed or by default."""
    strip_params: Sequence[str] = TRACKING_PARAMS
    """The query parameters that the crawl removed from URLs."""
    gone: Callable[[], Iterable[Row]] = tuple
    """The URLs that were met but have no row, as they are ``gone`` items. The page shows them."""
    proposals: Sequence[str] = ()
    """Hints from what the pages held, shown after those on the rules."""
