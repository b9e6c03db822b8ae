"""Edits that are a site's own, and edits that put one notice in the place of many pages."""

from uuid import UUID

import pytest
from outages import prose

from urlrules.frontier.collapse import Edit, collapsed
from urlrules.storage.model import Page

FOOTER = prose("footer", 60)


def count(old, new, pages=20):
    def read(pattern, n):
        values = {"n": n, "own": prose(n), "other": prose(-n - 1), "word": prose(n, 1)}
        text = pattern.format(**values, id=UUID(int=7919**9 * (n + 1)), more=n * 7 + 100)
        return Page(200, title=f"Page {n}", content=text, hash=text)

    edits = [Edit(str(n), read(old, n), read(new, n)) for n in range(pages)]
    return len(list(collapsed(lambda: edits)))


@pytest.mark.parametrize("old", ["{own}", "Page {n}", "Text of /p/{n}", "Page {n} is about {word}"])
@pytest.mark.parametrize(
    "new",
    [
        "",
        "Maintenance",
        "We are down for maintenance. Request {id}",
        "Sorry, /p/{n} cannot be shown right now",
        "Log in to see [it](http://example.com/login?next=/p/{n})",
        "メンテナンス中です。ID:{id}",
    ],
)
def test_a_notice(old, new):
    assert count(old, new) == 20


def test_a_notice_under_the_page_s_own_title_or_above_its_footer():
    assert count("Page {n}\n{own}", "Page {n}\nSomething went wrong") == 20
    assert count("{word} " + FOOTER, "Down " + FOOTER) == 20


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{own}", "{other}"),
        ("{own}", "{own} " + FOOTER),
        ("{own} " + FOOTER, "{own}"),
        ("Page {n}", "Page {n} " + FOOTER),
        ("Page {n} original", "Page {n} revised"),
        ("Page {n}, version 1", "Page {n}, version 2"),
        ("All about /p/{n}", "News about /p/{n}"),
        ("All about {word}", "Some news on {word}"),
        ("Wind {n} knots, and sunny in the bay", "Wind {more} knots, and rainy in the bay"),
        ("The same on all", "Another text for each and every one"),
    ],
)
def test_edits(old, new):
    assert count(old, new) == 0


def test_a_notice_is_found_among_many_other_edits():
    texts = [(prose(n), "Back soon" if n % 10 == 9 else prose(-n - 1)) for n in range(2000)]
    edits = [Edit("", *(Page(200, content=it, hash=it) for it in pair)) for pair in texts]
    assert len(list(collapsed(lambda: edits))) == 200
