"""Read and score the pages of WCXB, a web content extraction benchmark by Murrough Foley.

The data (CC BY 4.0) is at https://github.com/Murrough-Foley/web-content-extraction-benchmark and
is not part of this project. `docs/content-quality.md` describes the file that is read here.
"""

import json
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit


class LabelledPage(NamedTuple):
    """A page as it was served, with the text that the benchmark takes for its main content."""

    url: str
    type: str
    html: str
    main_content: str

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    @property
    def is_held_out(self) -> bool:
        """Whether the host is in the third that nothing is trained or tuned on."""
        return sha256(self.host.encode()).digest()[0] % 3 == 0


def read_pages(path: Path) -> Iterator[LabelledPage]:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as lines:
        for line in lines:
            record = json.loads(line)
            yield LabelledPage(*(record[field] or "" for field in LabelledPage._fields))


class Overlap(NamedTuple):
    """How well an extracted text agrees with the label, by the counts of lower-cased words."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, text: str, label: str) -> "Overlap":
        found, wanted = (Counter(re.findall(r"\w+", each.lower())) for each in (text, label))
        if not wanted:
            return cls(float(not found), 1.0, float(not found))
        right = (found & wanted).total()
        return cls(
            right / max(found.total(), 1),
            right / wanted.total(),
            2 * right / (found.total() + wanted.total()),
        )

    @property
    def is_lost(self) -> bool:
        return self.recall < 0.5
