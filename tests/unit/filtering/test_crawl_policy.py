"""What the crawl policy makes of a link, a redirect and a fetched page."""

import pytest

from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.options.definition import Options
from urlrules.storage.model import Entry, Link, Page

SITE = "http://site.example"
PARENT = Entry(f"{SITE}/", depth=1)


def policy(**options):
    made = CrawlPolicy(Options(**options))
    made.url_filter.scope.add(["site.example"])
    return made


@pytest.mark.parametrize(
    ("options", "link", "reason"),
    [
        ({}, "/a", None),
        ({}, "https://www.site.example/a", None),
        ({}, "http://site.example.org/", "off-site"),
        ({"external_hops": 1}, "http://other.example/", None),
        ({}, "mailto:a@site.example", "scheme"),
        ({}, "/a.zip", "extension"),
        ({"include": ("ext:zip",)}, "/a.zip", None),
        ({"include": ("/docs/",)}, "/blog/", "not-included"),
        ({"exclude": ("?utm_source=",)}, "/a?utm_source=x", "excluded"),
        ({"exclude": ("link:Print",)}, "/a", "excluded"),
        ({"skip_low_value": True}, "/tag/x", "low-value"),
        ({}, "/tag/x", None),
        ({"depth": 1}, "/a", "depth"),
        ({"depth": 2}, "/a", None),
        ({}, "/a/b" * 4, "trap"),
        ({}, "/a/b" * 3, None),
        ({"trap_url_length": 20}, "/long", "trap"),
    ],
)
def test_a_link(options, link, reason):
    url = SITE + link if link.startswith("/") else link
    _, entry = policy(**options).follow(Link(url, "Print"), PARENT, Page(200))
    assert (entry.reason, entry.depth) == (reason, 2)


def test_one_page_has_one_key():
    spellings = ["/%7ea?x=1&y=2", "/~a?y=2&x=1", "/~a?y=2&utm_medium=m&x=1"]
    assert len({policy().follow(Link(SITE + it), PARENT, Page(200))[0] for it in spellings}) == 1


def test_nofollow_and_removal():
    made = policy()
    assert made.follow(Link(f"{SITE}/a"), PARENT, Page(200, nofollow=True))[1].reason == "nofollow"
    made.set_removed({f"{SITE}/a"})
    assert made.follow(Link(f"{SITE}/a"), PARENT, Page(200))[1].reason == "removed"
    assert made.request_refusal(f"{SITE}/a?gclid=1", "page").reason == "removed"


def test_a_start_url_is_fetched_past_the_includes_and_its_redirect_stays_on_the_site():
    made = policy(include=("/docs/",))
    _, start = made.admit(Entry(f"{SITE}/"))
    assert (start.state, made.refusal(start, Page(200)).reason) == ("queued", "not-included")
    assert made.redirect(start, "http://other.example/docs/")[1].reason == "off-site"


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (Page(200, length=10), None),
        (Page(200), None),
        (Page(200, length=9), "thin"),
        (Page(200, noindex=True), "noindex"),
        (Page(200, unrendered="No browser."), "needs-browser"),
    ],
)
def test_a_page(page, reason):
    refusal = policy(min_text=10).refusal(PARENT, page)
    assert (refusal and refusal.reason) == reason


def test_scripts_meet_the_excludes_alone():
    made = policy(include=("/docs/",), exclude=("tracker",))
    assert made.request_refusal("http://cdn.example/app.wasm", "resource") is None
    assert made.request_refusal("http://cdn.example/tracker.js", "resource").reason == "excluded"
