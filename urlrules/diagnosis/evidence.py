"""What one pass over a crawl's entries shows of the site, in memory that does not grow with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from zlib import crc32

from urlrules.frontier.views import RoundPages
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import Store
from urlrules.storage.transaction import entries

SAMPLE_SIZE = 10_000
_ANSWERS = ("failed", "duplicate", "thin", "redirect", "noindex", "not-indexed")
_MAX_TREES, _MAX_CONTROLS, _EXAMPLES = 1000, 100, 12
#: A directory whose name may be that of a language or a version.
_EDITION = re.compile(
    r"/([a-z]{2}(?:[-_][A-Za-z]{2,4})?|v?\d{1,3}(?:\.(?:\d+|x))*|latest|stable|current|dev(?:el)?)(?=/)"
)


@dataclass(slots=True)
class Tree:
    """The kept pages under one directory: their number, and a few of their paths within it."""

    count: int = 0
    paths: list[str] = field(default_factory=list)
    has_start: bool = False


class Evidence:
    """``sample`` has every URL that answered or, of many, those with some of the contents."""

    def __init__(self, store: Store) -> None:
        self.store, self._pages = store, RoundPages(store)
        counters = store.counters
        self.answered = counters.get("kept", 0)
        self.answered += sum(counters.get(f"skipped/{reason}", 0) for reason in _ANSWERS)
        #: The share of the URLs that is in the sample.
        self.share = min(1, SAMPLE_SIZE / (self.answered or 1))
        self.sample: list[tuple[str, Entry]] = []
        #: By the URL of their parent directory, and then by their names.
        self.trees: dict[str, dict[str, Tree]] = defaultdict(dict)
        self._tree_count = 0
        self.load_more: Counter[str] = Counter()
        self.load_more_examples: dict[str, str] = {}
        bound = self.share * 2**32
        for key, entry in self.answers():
            # By content, so that a page's duplicates are in the sample if it is.
            is_drawn = self.share == 1 or crc32((entry.hash or key).encode()) < bound
            if (is_drawn or not entry.depth) and len(self.sample) < 2 * SAMPLE_SIZE:
                self.sample.append((key, entry))
            if entry.state == "kept":
                self._note_trees(key, entry)
            if (control := entry.load_more) is not None and len(self.load_more) < _MAX_CONTROLS:
                self.load_more[control] += 1
                self.load_more_examples.setdefault(control, entry.url)

    def answers(self) -> Iterator[tuple[str, Entry]]:
        """Every page and failure of the round, read from the store again."""
        for chunk in entries(self.store):
            for key, entry in chunk:
                is_kept = entry.state == "kept" and entry.change != "gone"
                if (is_kept or entry.reason in _ANSWERS) and not entry.sitemap_level:
                    yield key, entry

    def by_content(self) -> list[list[str]]:
        """The keys of the sample's kept pages, a list for each content."""
        groups: dict[str, list[str]] = defaultdict(list)
        for key, entry in self.sample:
            if entry.state == "kept":
                groups[entry.hash].append(key)
        return list(groups.values())

    def page(self, key: str) -> Page | None:
        return self._pages.read([key]).get(key)

    def pages(self, keys: list[str]) -> dict[str, Page]:
        return self._pages.read(keys)

    def _note_trees(self, key: str, entry: Entry) -> None:
        place = key.partition("?")[0]
        for found in _EDITION.finditer(place, len("https://")):
            parent, name = place[: found.start() + 1], found[1]
            tree = self.trees.get(parent, {}).get(name)
            if tree is None:
                if self._tree_count >= _MAX_TREES:
                    continue
                self._tree_count += 1
                tree = self.trees[parent][name] = Tree()
            tree.count += 1
            tree.has_start |= entry.source == "start"
            # Later pages take the places of earlier ones, so that the few are from all over.
            path = key[found.end() + 1 :]
            if tree.count <= _EXAMPLES:
                tree.paths.append(path)
            elif (slot := crc32(path.encode()) % tree.count) < _EXAMPLES:
                tree.paths[slot] = path
