"""The contract between the crawl's bookkeeping and the place that keeps it.

A store has tables of JSON values, counters, a queue per host and an outbox. It orders its queues
by the depths that it is given and decides nothing: that is written once, in `Frontier`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from urlrules.errors import InputError
from urlrules.storage.model import FORMAT_VERSION, Entry

#: "urls" has this round's entries, and "known" the last good crawl's. A resync puts its pages in
#: "staged"; they replace those in "pages" only if it is accepted. "listings" has what this
#: round's sitemaps list, and "backlinks" which of its pages link where.
Table = Literal[
    "urls", "pages", "staged", "known", "sent", "notes", "runs", "scope", "removed", "twins",
    "listings", "backlinks",
]  # fmt: skip
TABLES: tuple[Table, ...] = get_args(Table)
#: Seconds of silence after which a process that shares a store is taken for dead.
LEASE = 15
#: A counter that grows whenever entries may have been lost, so that no process trusts its memory.
EPOCH = "epoch"


class StateError(InputError):
    """The crawl's state cannot be opened, read or written."""


class Claim(NamedTuple):
    """A queued URL lent to this process. ``limit`` is its host's concurrency at that moment."""

    key: str
    host: str
    token: str
    limit: int


class Pace(NamedTuple):
    """How many requests a host gets at a time, and the seconds between their starts."""

    limit: int
    delay: float


@dataclass(slots=True)
class Batch:
    """Changes that happen together or not at all."""

    #: What was read to decide on the changes; they are refused if any of it is out of date.
    read: list[tuple[Table, str, bytes | None]] = field(default_factory=list)
    read_counters: dict[str, int] = field(default_factory=dict)
    #: Tables to empty first. With "urls" go the counters, the queues and the outbox.
    clears: tuple[Table, ...] = ()
    #: A value of None deletes.
    writes: dict[Table, dict[str, bytes | None]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    #: Host, depth, key, and seconds before it may be claimed.
    pushes: list[tuple[str, int, str, float]] = field(default_factory=list)
    acks: list[Claim] = field(default_factory=list)
    #: Keys to put in the outbox at a depth, or with None to take out.
    outbox: dict[str, int | None] = field(default_factory=dict)
    #: Until `Store.save` or another batch, a kill may undo this one, as a whole.
    may_wait: bool = False


class Store(ABC):
    """Where one crawl is kept."""

    #: What to call it in messages; never holds a password.
    name: str
    #: It outlasts the process.
    durable: bool
    #: Other processes may be using it too.
    shared: bool
    #: As of the last call that changed or claimed anything. Zeros are left out.
    counters: dict[str, int]
    #: When the store came back from an outage, on its own clock. Nobody could show life before.
    back_since = 0.0
    #: Told of each entry that this process skips.
    on_skip: Callable[[Entry], None] | None = None

    @abstractmethod
    def read(self, table: Table, keys: Sequence[str]) -> list[bytes | None]: ...

    @abstractmethod
    def scan(self, table: Table) -> Iterator[list[tuple[str, bytes]]]:
        """Yield a table in chunks, each key once. Writing between the chunks is allowed."""

    @abstractmethod
    def commit(self, batch: Batch) -> bool:
        """Apply all of a batch, or return False if another process changed what it read."""

    def save(self) -> None:  # noqa: B027
        """Have the batches that were allowed to wait outlast the process."""

    @abstractmethod
    def claim(self, count: int, default: Pace) -> tuple[list[Claim], float | None]:
        """Lend queued URLs whose hosts have room; each stays queued until a batch acks it.

        Also return the seconds until a pause or a retry's wait ends, if any is running.
        """

    @abstractmethod
    def renew(self, claims: Sequence[Claim]) -> list[Claim]:
        """Keep this process's claims, and take over those of processes that stopped doing so."""

    @abstractmethod
    def pace(
        self, host: str, *, limit: int | None = None, delay: float | None = None, pause: float = 0
    ) -> None:
        """Change a host's pace for every process.

        A pause never shortens one that is running; a negative one ends it.
        """

    @abstractmethod
    def held(self, depth: float, count: int) -> list[str]:
        """The shallowest keys in the outbox, down to a depth."""

    @abstractmethod
    def now(self) -> float:
        """The time on a clock that all the processes share."""

    @abstractmethod
    def close(self) -> None: ...

    def check_version(self, version: int) -> None:
        if not 1 <= version <= FORMAT_VERSION:
            raise StateError(
                f"state {self.name} has format {version}, and this urlrules reads up to format "
                f"{FORMAT_VERSION}. Upgrade urlrules, or give another state."
            )
