"""What the frontier needs to be told about URLs and pages."""

from typing import Protocol

from urlrules.outcome import Refusal
from urlrules.storage.model import Entry, Link, Page

#: A discovered URL's key and its entry, which is queued or skipped.
Offer = tuple[str, Entry]


class Policy(Protocol):
    """The crawl's rules. A method may change only the entry that it returns."""

    def admit(self, entry: Entry) -> Offer:
        """Give a new entry its key, and skip it unless it is to be fetched."""

    def key(self, url: str) -> str:
        """What a page is stored under."""

    def follow(self, link: Link, parent: Entry, page: Page) -> Offer: ...

    def redirect(self, parent: Entry, target: str) -> Offer: ...

    def feeds(self, parent: Entry, page: Page) -> list[Offer]: ...

    def refusal(self, entry: Entry, page: Page) -> Refusal | None:
        """Why a fetched page is not kept."""

    def is_internal(self, entry: Entry, page: Page) -> bool: ...
