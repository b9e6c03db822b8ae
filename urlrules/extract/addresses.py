"""Make the addresses in extracted content usable away from their page."""

import can_ada
from selectolax.lexbor import LexborNode


class Addresses:
    """Resolves one page's links and image sources."""

    def __init__(self, base_url: str) -> None:
        try:
            self._base: can_ada.URL | None = can_ada.parse(base_url)
        except ValueError:
            self._base = None
        self._known: dict[str, str | None] = {}

    def absolute(self, address: str | None) -> str | None:
        """The full URL, or None for inline data, a script or an address that is not valid."""
        if address is None:
            return None
        if address not in self._known:
            self._known[address] = self._resolve(address)
        return self._known[address]

    def image(self, img: LexborNode) -> str | None:
        """An image's URL. Pages that load images late keep it in `data-src`."""
        attributes = img.attributes
        source = attributes.get("data-src") or attributes.get("src")
        return self.absolute(source or None)

    def _resolve(self, address: str) -> str | None:
        try:
            url = can_ada.parse(address) if self._base is None else self._base + address
        except ValueError:
            return None
        return (
            None if (href := url.href).startswith(("data:", "javascript:", "vbscript:")) else href
        )
