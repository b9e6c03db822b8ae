"""Keeping a crawl of a public site away from private addresses."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address
from itertools import islice
from socket import AF_UNSPEC, SOCK_STREAM

from aiohappyeyeballs import AddrInfoType
from scrapy.exceptions import CannotResolveHostError

from urlrules.fetch.requests import Refused
from urlrules.outcome import Refusal

Resolver = Callable[[str], Awaitable[list[str]]]

PRIVATE = Refusal(
    "off-site",
    None,
    "It is at a loopback, private or link-local address, and the crawl began on a public site. "
    "allow_private lets it through.",
)
_STARTS_TO_TRY = 20


async def system_resolver(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None)
    return [str(address[0]) for *_, address in found]


def is_private(given: str | IPv4Address | IPv6Address) -> bool:
    address = ip_address(given)
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address.sixtofour or address
    return not address.is_global or address.is_multicast


class AddressGuard:
    """Host names that the user typed are trusted; any other must be public if a start URL is."""

    def __init__(self, typed: Collection[str], resolver: Resolver = system_resolver) -> None:
        self._typed = typed
        self._resolver = resolver
        self._began_in_public: bool | None = None

    async def allows(self, name: str) -> bool:
        if not await self.guards(name):
            return True
        return not any(map(is_private, await self._addresses(name)))

    async def accepts(self, name: str, address: str | IPv4Address | IPv6Address) -> bool:
        """Judge the address that is connected to, in case the name has moved since `allows`."""
        return not await self.guards(name) or not is_private(address)

    async def guards(self, name: str) -> bool:
        if name in self._typed:
            return False
        if self._began_in_public is None:
            found = await asyncio.gather(*map(self._addresses, islice(self._typed, _STARTS_TO_TRY)))
            # A name that only a proxy can resolve, and a list too long to try, count as public.
            private = all(addresses and all(map(is_private, addresses)) for addresses in found)
            self._began_in_public = not private or len(self._typed) > _STARTS_TO_TRY
        return self._began_in_public

    async def _addresses(self, name: str) -> list[str]:
        try:
            return [str(ip_address(name.strip("[]")))]
        except ValueError:
            pass
        # Some resolvers answer for these without asking, and others not at all.
        if name.rpartition(".")[2] == "localhost":
            return ["127.0.0.1"]
        try:
            return await self._resolver(name)
        except (OSError, UnicodeError):
            return []


async def look_up(
    name: str, port: int, guard: AddressGuard | None, family: int = AF_UNSPEC
) -> list[AddrInfoType]:
    """The addresses to connect to. Raises Refused if the guard objects to one of them."""
    loop = asyncio.get_running_loop()
    try:
        found = await loop.getaddrinfo(name.strip("[]"), port, family=family, type=SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise CannotResolveHostError(f"{name}: {error}") from error
    await check_addresses(guard, name, (str(address[0]) for *_, address in found))
    return list(found)


async def check_addresses(guard: AddressGuard | None, name: str, addresses: Iterable[str]) -> None:
    """Raise Refused before a connection is made to a private address."""
    for address in addresses:
        if guard and not await guard.accepts(name, address):
            raise Refused(PRIVATE)
