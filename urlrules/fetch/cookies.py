"""Cookies at no cost for the sites that set none."""

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from urlrules import compat


class LazyCookiesMiddleware(CookiesMiddleware):
    """Leaves the cookie jars alone until there is a first cookie."""

    def process_request(self, request: Request) -> Any:  # type: ignore[override]
        has_cookies = compat.has_cookie_jars(self) or request.cookies
        return super().process_request(request) if has_cookies else None

    def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        return super().process_response(request, response)
