"""Rendering for a crawl that is logged in."""

from scrapy.http import Response

from urlrules.browser.rendered import Rendered
from urlrules.browser.renderer import Renderer

#: The meta key of a coroutine function that checks a response's rendered page, and may raise.
CHECK_RENDERED = "urlrules_check_rendered"


class WatchedRenderer(Renderer):
    """Shows each page to the session, as an application's login form exists only once rendered."""

    async def render(self, url: str, response: Response, encoding: str) -> Rendered:
        rendered = await super().render(url, response, encoding)
        if response.request and (check := response.meta.get(CHECK_RENDERED)):
            await check(response, rendered)
        return rendered
