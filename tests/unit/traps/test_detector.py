"""The trap detector, led along chains of pages without a crawl."""

from datetime import date, timedelta
from functools import partial

from outages import prose

from urlrules.extract.visible import visible
from urlrules.traps.detector import TrapDetector, repeats

SITE = "http://site.example"


def walk(url_of, text_of, steps=60, allowance=20):
    """What the detector makes of the link from each page to the next."""
    detector, verdicts = TrapDetector(allowance), []
    for step in range(steps):
        links = [SITE + url_of(step + 1)]
        shown = partial(visible, text_of(step).encode(), "utf-8")
        found = detector.inspect(SITE + url_of(step), links, links, shown)
        verdicts.append("trapped" if found.trapped else "chained" if found.chained else None)
    return verdicts


def day(step):
    return f"/events/{date(2026, 1, 1) + timedelta(step)}"


def test_an_empty_calendar_uses_up_its_allowance():
    assert 20 <= walk(day, lambda _: "<p>No events.").index("trapped") < 30
    assert "trapped" not in walk(day, lambda _: "<p>No events.", allowance=0)


def test_an_empty_pager_is_a_chain():
    assert walk("/list?page={}".format, "<p>Page {} is empty.".format)[-1] == "chained"


def test_pages_with_their_own_words_are_never_suspected():
    for url_of in day, "/list?page={}".format:
        assert set(walk(url_of, lambda step: f"<p>{prose(step)}")) == {None}


def test_repeated_segments():
    assert [repeats(it) for it in ("/a/b/c", "/a/b/a/b/a/b", "/1/1/1/1")] == [1, 3, 2]
