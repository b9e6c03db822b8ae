"""Where each heading stands in a page's content."""

from typing import NamedTuple


class Section(NamedTuple):
    """A heading: its offset in the content, its level from 1 to 6, and the page's id for it."""

    start: int
    level: int
    title: str
    anchor: str | None
