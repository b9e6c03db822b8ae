"""Telling an expired session from a page that is closed to the account, or is really gone."""

from enum import Enum

from urlrules.browser.renderer import Renderer
from urlrules.login.client import SessionClient
from urlrules.login.signs import Doubt, SignReader, Signs

_RECENT = 4


class Status(Enum):
    """What is known of a session."""

    ALIVE = "alive"
    EXPIRED = "expired"
    #: The pages that still answer would answer any visitor.
    UNKNOWN = "unknown"


class Probe:
    """Asks for a page only to see its `Signs`."""

    def __init__(self, client: SessionClient, renderer: Renderer, reader: SignReader) -> None:
        self._client, self._renderer, self._reader = client, renderer, reader

    async def signs(self, url: str) -> Signs:
        response = await self._client.fetch(url)
        if signs := self._reader.of_response(url, response):
            return signs
        rendered = await self._renderer.render(url, response, getattr(response, "encoding", ""))
        return self._reader.of_rendered(url, rendered) or Signs(Doubt.NONE, rendered=True)

    async def needs_login(self, url: str, signs: Signs) -> bool:
        """Whether a page that shows these signs now would show worse ones to a visitor."""
        if signs.shows_login and (signs.rendered or self._reader.has_selector):
            return True
        response = await self._client.fetch(url, as_visitor=True)
        seen = self._reader.of_response(url, response) or self._reader.of_source(url, response)
        return seen is not None and seen.is_worse_than(signs)


class Witnesses:
    """The pages of one site that have answered well. Asked again, they show how the session is."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        #: The latest pages, and their signs. After a 304 those are not known.
        self._recent: dict[str, Signs | None] = {}
        #: A page that is known to need the login.
        self._private: tuple[str, Signs] | None = None
        self._public: set[str] = set()

    def add(self, url: str, signs: Signs | None) -> None:
        self._recent[url] = signs
        if len(self._recent) > _RECENT:
            del self._recent[next(iter(self._recent))]

    def add_private(self, url: str, signs: Signs) -> None:
        self._private = url, signs

    def is_usual(self, signs: Signs) -> bool:
        """Whether the latest pages have offered a login too, or there are none to go by."""
        known = [it for it in self._recent.values() if it]
        return all(not signs.is_worse_than(it) for it in known)

    async def glance(self) -> Status:
        """Ask one page. One that answers as before may be public, but is taken at its word."""
        pages = [self._private] if self._private else list(self._recent.items())
        if not pages:
            return Status.ALIVE
        url, before = max(reversed(pages), key=lambda it: bool(it[1] and it[1].shows_login))
        return Status.EXPIRED if _has_lapsed(await self._probe.signs(url), before) else Status.ALIVE

    async def examine(self, others: list[str]) -> Status:
        """Look for a page that needs the login and still answers, among ``others`` too."""
        if self._private:
            return await self.glance()
        recent = dict(self._recent)
        for url in dict.fromkeys([*reversed(recent), *others]):
            if url in self._public:
                continue
            now = await self._probe.signs(url)
            if url in recent and _has_lapsed(now, recent[url]):
                return Status.EXPIRED
            if now.doubt in (Doubt.HINT, Doubt.WALL):
                continue
            if await self._probe.needs_login(url, now):
                self._private = url, now
                return Status.ALIVE
            self._public.add(url)
        return Status.UNKNOWN

    async def any_answers(self, others: list[str]) -> bool:
        """After a new login, whether any page is as it was. Those that are not are forgotten."""
        pages = dict.fromkeys(others) | self._recent | dict(filter(None, [self._private]))
        for url, before in reversed(pages.items()):
            if not _has_lapsed(await self._probe.signs(url), before):
                return True
            self._recent.pop(url, None)
            self._private = None
        return False


def _has_lapsed(now: Signs, before: Signs | None) -> bool:
    return now.is_worse_than(before or Signs(Doubt.OFFER))
