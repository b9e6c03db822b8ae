"""Telling pages that were edited from pages that one notice has replaced.

A maintenance page, a login form or a bot challenge often answers 200 at every URL. It may differ
from page to page in a request id, the URL or the title, so texts are compared by their words.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from urlrules.storage.model import Page

#: The texts that are followed at once. Any that over one edited page in 32 shows is among them.
_MAX_NOTICES = 32
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()\s]*\)")
_TOKEN = re.compile(r"[!-~]+|[^\W\x00-\x7f]+")
_VARIES = re.compile(r"[\d/]")
_PUNCTUATION = "!\"#'()*,.:;?[\\]_`|"


class Edit(NamedTuple):
    """A page whose content differs from that of the last good crawl."""

    key: str
    old: Page
    new: Page


class _Texts:
    """The words of both sides of an edit. Where no text is kept, title and links stand for it."""

    def __init__(self, old: Page, new: Page) -> None:
        by_text = bool(old.content) and (new.content is not None or old.reading == new.reading)
        self.old, self.new = (
            _tokens(page.content or "") if by_text else _tokens(page.title or "") | set(page.links)
            for page in (old, new)
        )
        self.emptied = by_text and bool(self.old) and not self.new
        self.title = _tokens(new.title or "")

    @property
    def gist(self) -> set[str]:
        """What a notice would say alike on every page."""
        return _wording(self.new) - self.title

    @property
    def likeness(self) -> float:
        """The share of the words, numbers and URLs aside, that are on both sides."""
        old, new = _wording(self.old), _wording(self.new)
        return len(old & new) / len(old | new) if old or new else 1

    def lost_to(self, notice: set[str]) -> bool:
        """Whether what set the page apart from the others is gone."""
        own = self.old - notice
        kept = own & self.new
        if self.likeness >= 0.6 or kept == own:
            return False
        if any(token not in self.title and "/" not in token for token in kept):
            return False
        return 2 * len(kept) < len(own) or self.likeness < 1 / 3


@dataclass(slots=True)
class _Notice:
    """Edited pages that now say nearly the same."""

    gist: set[str]
    #: The tokens that all of them have.
    shared: set[str]
    first: Edit
    weight: int = 0
    were_distinct: bool = False
    #: The hash of a text that pages with different content have come to share.
    verbatim: str | None = None
    last: Edit | None = None

    def resembles(self, gist: set[str]) -> bool:
        slack = max(2, len(self.gist) // 10)
        if abs(len(gist) - len(self.gist)) > slack:
            return False
        odd = max(len(gist - self.gist), len(self.gist - gist))
        return odd <= min(slack, max(1, len(gist & self.gist)))

    def add(self, edit: Edit, tokens: set[str]) -> None:
        self.weight += 1
        self.shared &= tokens
        self.were_distinct |= edit.old.hash != self.first.old.hash
        for other in self.first, self.last:
            if other and other.new.hash == edit.new.hash and other.old.hash != edit.old.hash:
                self.verbatim = edit.new.hash
        self.last = edit


def is_replaced(old: Page, new: Page) -> bool:
    """Whether most of what the page said is gone, as when a notice stands in its place."""
    if old.hash == new.hash:
        return False
    texts = _Texts(old, new)
    return 2 * len(texts.old & texts.new) < len(texts.old)


def collapsed(edits: Callable[[], Iterable[Edit]]) -> Iterator[Edit]:
    """The pages whose distinct content has become one text, nearly one text, or none.

    ``edits`` is called twice. Memory does not grow with their number.
    """
    notices = [notice for notice in _notices(edits()) if notice.were_distinct]
    for edit in edits():
        texts = _Texts(edit.old, edit.new)
        gist = texts.gist if notices else set()
        notice = next((it for it in notices if it.resembles(gist)), None)
        if texts.emptied or (
            notice and (edit.new.hash == notice.verbatim or texts.lost_to(notice.shared))
        ):
            yield edit


def _notices(edits: Iterable[Edit]) -> list[_Notice]:
    """The most frequent texts, by the Misra-Gries count."""
    notices: list[_Notice] = []
    for edit in edits:
        texts = _Texts(edit.old, edit.new)
        gist = texts.gist
        notice = next((it for it in notices if it.resembles(gist)), None)
        if notice is None and len(notices) < _MAX_NOTICES:
            notices.append(notice := _Notice(gist, set(texts.new), edit))
        if notice:
            notice.add(edit, texts.new)
        else:
            for notice in notices:
                notice.weight -= 1
            notices = [notice for notice in notices if notice.weight]
    return notices


def _tokens(text: str) -> set[str]:
    found = set(_TOKEN.findall(_MARKUP.sub(" ", text).lower()))
    return {token.strip(_PUNCTUATION) for token in found} - {""}


def _wording(tokens: set[str]) -> set[str]:
    return {token for token in tokens if not _VARIES.search(token)}
