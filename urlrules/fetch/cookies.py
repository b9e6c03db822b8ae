"""Cookies: the jar's and the user's together, and at no cost for the sites that set none."""

from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from urlrules import compat

#: The meta key of the Cookie header that the user gave for a request's origin.
USER_COOKIES = "urlrules_cookies"
#: The meta key of a `SessionStamp`.
SESSION = "urlrules_session"


@dataclass(slots=True)
class SessionStamp:
    """Shared by the requests that are sent under one login."""

    is_current: bool = True


class LazyCookiesMiddleware(CookiesMiddleware):
    """Leaves the cookie jars alone until there is a first cookie."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        compat.use_bundled_suffix_list()

    async def process_request(self, request: Request) -> Any:  # type: ignore[override]
        if given := request.meta.get(USER_COOKIES):
            request.meta["dont_merge_cookies"] = False
            super().process_request(request)
            request.headers["Cookie"] = _merged(given, request.headers.get("Cookie") or b"")
        elif compat.has_cookie_jars(self) or request.cookies:
            super().process_request(request)

    async def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        if (stamp := request.meta.get(SESSION)) and not stamp.is_current:
            # A late answer to an expired session would replace the new session's cookie.
            return response
        return super().process_response(request, response)


def _merged(given: bytes, from_jar: bytes) -> bytes:
    """A cookie that the site has set since is the newer one."""
    newer = {pair.partition(b"=")[0].strip() for pair in from_jar.split(b";")}
    kept = (it.strip() for it in given.split(b";") if it.partition(b"=")[0].strip() not in newer)
    return b"; ".join(filter(None, [*kept, from_jar]))
