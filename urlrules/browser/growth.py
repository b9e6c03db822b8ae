"""Making a page show all that it has, by scrolling and pressing, and reading it then."""

import time
from typing import NamedTuple

from urlrules.browser.rendered import RenderOptions
from urlrules.browser.settling import Activity, Settling, too_large
from urlrules.browser.tab import Tab

#: Seconds for which a page that polls or animates is waited for after a round of presses.
_PATIENCE_AFTER_PRESS = 1


class Grown(NamedTuple):
    """A page at its fullest."""

    html: str
    #: Its URL, but for what scrolling and pressing did to that.
    chosen_url: str
    full: bool
    windowed: bool
    out_of_time: bool
    #: When it was first scrolled or pressed, if ever.
    acted_at: float | None

    @property
    def shortfall(self) -> str | None:
        if self.full:
            return "still growing at the size limit"
        if self.out_of_time:
            return "still growing at render_timeout"
        return "only the rows on screen exist" if self.windowed else None


async def grown(tab: Tab, activity: Activity, deadline: float, options: RenderOptions) -> Grown:
    """Raises TooLarge if the page is over the size limit before it has grown."""
    settling = Settling(tab, activity, deadline, options.size_limit, scrolls=True)
    await settling.wait()
    acted_at = settling.first_scrolled or (time.monotonic() if options.click else None)
    outcome = "more" if options.click else "none"
    while outcome == "more" and (left := deadline - time.monotonic()) > 0:
        outcome = await tab.call("left => __urlrulesGrowth.press(left)", left)
        if outcome != "none":
            activity.stir()
            await settling.wait(_PATIENCE_AFTER_PRESS)
    read = await tab.call("() => __urlrulesGrowth.read()")
    if read["html"] is None or (read["full"] and acted_at is None):
        raise too_large(options.size_limit)
    return Grown(**read, out_of_time=settling.was_cut_short or outcome == "more", acted_at=acted_at)
