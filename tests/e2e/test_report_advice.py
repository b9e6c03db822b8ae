"""The advice on what would help, held to real crawls that follow it."""

import shlex

import pytest
from loopback import Reply, page, plain

from urlrules.outcome import REASONS, Row
from urlrules.report.advice import Adviser
from urlrules.rules import Rules


def test_every_reason_has_advice_and_a_kept_page_none():
    adviser = Adviser(Rules(), "command")
    for reason in REASONS:
        rule = "trap_chain" if reason == "trap" else None
        assert adviser.advise(Row("https://example.com/", reason, rule)).text
    assert adviser.advise(Row("https://example.com/")) is None


@pytest.mark.parametrize(
    ("lists", "row"),
    [
        ({"include": ["dir:/docs/"]}, Row("https://example.com/a", "not-included")),
        ({"include": ["ext:pdf"]}, Row("https://example.com/a", "not-indexed")),
        ({"index_exclude": ["/a"]}, Row("https://example.com/a", "not-indexed", "/a")),
        ({}, Row("https://example.com/a", "robots", detail="robots.txt could not be read (503)")),
    ],
)
def test_no_option_is_offered_that_would_not_mend_the_cause(lists, row):
    assert Adviser(Rules(**lists), "command").advise(row).paste == ""


def test_an_extension_joins_the_rules_on_extensions_that_there_are():
    adviser = Adviser(Rules(include=["ext:txt"]), "command")
    advice = adviser.advise(Row("https://example.com/a.zip", "extension", "zip"))
    assert advice.paste == "--include 'ext:zip'"


def test_the_options_offered_bring_the_urls_in(serve, crawl):
    wanted = {
        "/in/private": "robots",
        "/in/hidden": "noindex",
        "/in/a.zip": "extension",
        "/in/a/a/a/a/a/": "trap",
        "/out,it's&": "not-included",
    }
    routes = {path: page(text=path) for path in wanted} | {
        "/in/": page(*wanted),
        "/robots.txt": plain("User-agent: *\nDisallow: /in/private"),
        "/in/hidden": page(head='<meta name="robots" content="noindex">'),
        "/in/a.zip": Reply(b"PK", type="application/zip"),
    }
    site = serve(routes)
    options = {"url": f"{site.origin}/in/"}
    before = crawl(site, "-a", "include=/in/", **options)
    assert before.reasons == wanted
    adviser = Adviser(Rules(include=["/in/"]), "scrapy")
    pasted = " ".join(adviser.advise(Row(**row)).paste for row in before.rows)
    after = crawl(site, "-a", "include=/in/", *shlex.split(pasted), **options)
    assert after.pages.keys() == {"/in/", *wanted}
