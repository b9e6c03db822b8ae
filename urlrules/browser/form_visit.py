"""Filling in and submitting a form that needs JavaScript.

What is typed is secret, and a page may put it in any URL, as Playwright does in its errors. So
nothing here logs, and no message holds more of a URL than its origin, or any error's words.
"""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress

from playwright.async_api import Error, Locator

from urlrules.browser.network import Answer, Ask, Network, Unanswered
from urlrules.browser.rendered import RenderOptions, Submitted
from urlrules.browser.settling import Settling
from urlrules.browser.tab import script
from urlrules.browser.visit import Visit
from urlrules.urls.parts import origin_of

_POLL = 0.05
_MAX_LOADS = 30
_UNTICKED = ("", "0", "false", "no", "off")


class FormVisit(Visit[Submitted]):
    """Types values into a page's fields, submits them, and follows where that leads."""

    def __init__(
        self, options: RenderOptions, network: Network, url: str, values: Mapping[str, str]
    ) -> None:
        super().__init__(options, network, url, is_secret=True)
        self._values = values
        #: What has not happened yet, should time run out.
        self._awaited = "The page did not load"
        self._status: int | None = None

    async def _use(self) -> Submitted:
        left = dict(self._values)
        while left:
            # A form may ask for the name first, and for the password on a page of its own.
            self._awaited = f"No field named {next(iter(left))!r} appeared"
            while not await self._shown(left):
                await asyncio.sleep(_POLL)
            # Until its scripts have run, a page may drop what is typed, or submit it the plain way.
            await self._settled()
            if not (fields := await self._shown(left)):
                continue
            for name, field in fields.items():
                self._awaited = f"The field {name!r} took no value"
                await _fill(field, left.pop(name))
            self._awaited = "The form's answer did not arrive"
            await self._submit(list(fields.values()))
            self._activity.stir()
            html = await self._settled()
        state = await self._tab.page.context.storage_state()
        stored = {
            it["origin"]: {pair["name"]: pair["value"] for pair in it["localStorage"]}
            for it in state["origins"]
        }
        cookies = [dict(cookie) for cookie in state["cookies"]]
        return Submitted(self._tab.page.url, html, self._status, cookies, stored)

    async def _settled(self) -> str:
        settling = Settling(self._tab, self._activity, self._deadline, self._options.size_limit)

        async def read() -> str:
            await settling.wait()
            return await settling.html()

        return await self._despite_loads(read)

    async def _shown(self, names: Mapping[str, str]) -> dict[str, Locator]:
        """The fields with these names or ids that a user could type in now."""
        fields = {}
        for name in names:
            text = json.dumps(name, ensure_ascii=False)
            css = f":is(input, select, textarea):is([name={text}], [id={text}]):visible"
            field = self._tab.page.locator(css).first
            with suppress(Error):  # The page is being replaced.
                if await field.count():
                    fields[name] = field
        return fields

    async def _submit(self, fields: list[Locator]) -> None:
        """A password's form is the one that is meant, if the fields lie in several."""
        passwords = [it for it in fields if await it.get_attribute("type") == "password"]
        field = (passwords or fields)[-1]
        button = (await field.evaluate_handle(script("submit_button"))).as_element()
        if button:
            await button.wait_for_element_state("enabled", timeout=0)
            # Not with the mouse, which a cookie banner may be in the way of.
            await button.evaluate("button => void setTimeout(() => button.click())")
        else:
            await field.press("Enter", timeout=0)

    async def _navigate(self, ask: Ask, route: str) -> Answer | None:
        if self._loads > _MAX_LOADS:
            self._end(self._problem(f"It led through over {_MAX_LOADS} pages."))
            return None
        try:
            await self._network.check(ask.url)
            answer = await self._fetch(ask, "Document")
        except Unanswered as error:
            why = "failed" if error.failure else f"was refused ({error})"
            self._end(self._problem(f"A request to {origin_of(ask.url)} {why}."))
            return None
        self._status = answer.status
        if answer.status >= 400 and not answer.body:
            # Chromium would show an error page of its own.
            self._end(self._problem(f"{origin_of(ask.url)} answered HTTP {answer.status}."))
        return answer

    async def _resource(self, ask: Ask, kind: str) -> Answer | None:
        try:
            await self._network.check(ask.url)
            return await self._fetch(ask, kind)
        except Unanswered:
            return None

    def _timed_out(self, limit: str) -> Submitted:
        return self._problem(f"{self._awaited} within {limit}.")

    def _broke(self, error: Exception) -> Submitted:
        return self._problem(f"{self._awaited}.")

    def _problem(self, problem: str) -> Submitted:
        return Submitted(self.url, problem=problem)


async def _fill(field: Locator, value: str) -> None:
    kind = await field.evaluate("field => field.type")
    if kind in ("checkbox", "radio"):
        if await field.is_checked() == (value.lower() in _UNTICKED):
            await field.dispatch_event("click")
    elif kind.startswith("select"):
        await field.select_option(value, timeout=0)
    else:
        await field.fill(value, timeout=0)
