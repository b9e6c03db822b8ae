"""The Python API, the corners of the language, errors and limits."""

import subprocess
import sys
from datetime import date

import pytest
import re2

from urlrules.rules import Domains, Extensions, RuleError, Rules, matcher, normalize, ruleset

SITE = "https://example.com"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (" HTTPS://me:pw@Example.COM.:443#top\n", f"{SITE}/"),
        (f"{SITE}/a/%2e%2E/%61%2fb?", f"{SITE}/a%2Fb"),
        (f"{SITE}/é [1]|?a[]=%7e", f"{SITE}/%C3%A9%20%5B1%5D%7C?a%5B%5D=~"),
        (f"{SITE}/%%361", f"{SITE}/%2561"),
        (f"{SITE}/a?b=2&a=1&&", f"{SITE}/a?b=2&a=1&&"),
        (f"{SITE}//a%3Fb%ff", f"{SITE}//a%3Fb%FF"),
        ("http://BÜCHER.example.:8080", "http://xn--bcher-kva.example:8080/"),
        ("http://0x7f.1../", "http://127.0.0.1/"),
        ("mailto:a@example.com#x", "mailto:a@example.com"),
        ("http://./", None),
        (f"{SITE}/\ud800", None),
        ("", None),
    ],
)
def test_normalize(url, expected):
    assert normalize(url) == expected


@pytest.mark.parametrize(
    ("rule", "hit", "miss"),
    [
        (r"/\w+$", "/naïve", "/a—b"),
        (r"/\d$", "/٣", "/é"),
        (r"(?i)/\d$", "/1", "/k"),
        (r"(?a)/\w$|x{9}", "/a", "/é"),
        (r"\bfé\b", "/a/fé/b", "/caféb"),
        (r"/a{,2}\Z", "/aa?b=/a", "/aaa"),
        (r"re:(?x) /a \d  # digit", "/a1", "/a 1"),
        (r"re:/[[:alpha:]]", "/a]", "/b"),
        (r"re:/a{1001}$", "/" + "a" * 1001, "/" + "a" * 1000),
        (r"^/caf%c3%a9(?!s)", "/café", "/cafés"),
        (r"^(/a|/b)/", "/b/", "/x/b/"),
        (r"^/?a/", "/a/", "/x/a/"),
        (r"m(.)\1a", "//a", "/a"),
        (r"re:$\B", "/a?b=/", "/a?b"),
        ("/100%off", "/100%25off", "/100off"),
        ("/it's", "/it%27s", "/its"),
        ("/a/../b/", "/b/", "/a/"),
        ("text:a?b", "/a?b", "/a?x&b"),
        ("index.php?print", "/index.php?a&print", "/index.php/a?print"),
        ("Example.COM/Blog", "/Blog", "/blog"),
        ("*.COM/Blog/*", "/Blog/a", "/blog/a"),
        ("?a=1&b=", "/?b=2&c&a=1", "/a=1&b=?a=1"),
        ("/list?sort={up,down}", "/list?sort=up", "/list?sort=no"),
        ("/docs/*?sort=", "/docs/a/b?sort=1", "/a?sort=1"),
        (f"exact:{SITE}/a?b=1", "/a?b=1", "/a?b=1&c=2"),
        (f"{SITE}/a?next=/", "/a?next=/", "/a/b?next=/"),
        ("dir:[^a-z]ads[^a-z]", "/ads/a", "/x/ads-a"),
        ("dir:https://*", "/a/b", "http://example.com/a/b"),
        ("dir:^docs$", "/docs/a", "/docs"),
        ("file:/a/default.htm", "/a/", "/a/b/"),
        ("File:Cat.jpg", "/wiki/File:Cat.jpg", "/Cat.jpg"),
        ("example.com/blog/*", "https://www.example.com/blog/a", "/a/blog/a"),
        ("*.example.com", "https://a.example.com/b", "/b"),
        ("https://*.Example.com:443", "https://a.example.com/b", "/a.example.com"),
        ("http://[::1]:8080/a/*", "http://[::1]:8080/a/b", "http://[::1]/a/b"),
        ("server:80", "http://a80.com/", "http://a.com:8080/"),
        ("server:bücher", "https://xn--bcher-kva.example/", "/bücher"),
        ("server:xn--", "https://bücher.example/", "/xn--"),
        ("https://*.bücher.example/*", "https://a.xn--bcher-kva.example/", "/"),
    ],
)
def test_a_rule_takes_one_url_and_leaves_its_near_miss(rule, hit, miss):
    rules = Rules(exclude=[rule])
    hit, miss = (SITE + url if url.startswith("/") else url for url in (hit, miss))
    assert rules.check(hit) == (False, False, "excluded", rule)
    assert rules.check(miss) == (True, True, None, None)


def test_date_macros_are_filled_in_but_the_rule_stays_as_typed(monkeypatch):
    class Fixed(date):
        @classmethod
        def today(cls):
            return cls(2031, 3, 4)

    monkeypatch.setattr(ruleset, "date", Fixed)
    rule = "/{:year}/{:0month}/{:0day}/{:month}-{:day}"
    assert Rules(exclude=rule).check(f"{SITE}/2031/03/04/3-4").rule == rule


def test_media_types_are_undecided_until_they_are_known():
    rules = Rules(include="/docs/, type:application/pdf, ext:doc", exclude="type:image/*")
    url = f"{SITE}/docs/a"
    assert rules.reads_media_type and not rules.reads_link_text
    assert rules.check(url).indexed
    assert rules.check(url, media_type="Application/PDF; a=b").indexed
    assert rules.check(f"{url}.doc", media_type="text/html").indexed
    assert rules.check(url, media_type="text/html") == (True, False, "not-indexed", None)
    assert rules.check(url, media_type="image/png")[2:] == ("content-type", "type:image/*")
    assert rules.asks_for_type("application/pdf") and not rules.asks_for_type("image/png")


def test_exempt_skips_the_includes_and_nothing_else():
    rules = Rules(include="/docs/", exclude="/x", index_exclude="/y", skip_extensions="PDF")
    assert rules.check(SITE) == (False, False, "not-included", "/docs/")
    reasons = [rules.check(SITE + path, exempt=True)[2:] for path in ("/", "/x", "/y", "/a.pdf")]
    assert reasons == [
        (None, None),
        ("excluded", "/x"),
        ("not-indexed", "/y"),
        ("extension", "PDF"),
    ]


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://example.com/b\x03/admin\n", "excluded"),
        ("https://example.com\x02open", "malformed"),
        ("https://example.com", None),
    ],
)
def test_control_characters_do_not_pass_for_the_parts_of_a_url(url, reason):
    assert Rules(exclude=["/admin"]).check(url).reason == reason


def test_an_earlier_verdict_does_not_stand_in_for_another_question():
    rules = Rules(include=[r"re:/a(?!b)"], exclude=["type:image/*"], skip_extensions=["pdf"])
    asked = [
        rules.check("https://example.com/a"),
        rules.check("https://example.com/ab"),
        rules.check("https://example.com/a.pdf"),
        rules.check("https://example.com/a", media_type="image/png"),
        rules.check("https://example.com/c", exempt=True),
        rules.check("https://example.com/c"),
    ]
    reasons = [None, "not-included", "extension", "content-type", None, "not-included"]
    assert [verdict.reason for verdict in asked] == reasons


def test_link_text():
    rules = Rules(exclude="link:^log out #1?$")
    assert rules.reads_link_text
    assert not rules.allows(SITE, " Log\n\xa0OUT #1? ")
    assert rules.allows(SITE, "log out #1") and rules.allows(SITE, None)


def test_filter_and_the_truth_of_a_verdict():
    rules = Rules(include="/a")
    assert rules.filter(iter([f"{SITE}/a#1", f"{SITE}/b", "junk"])) == [f"{SITE}/a#1"]
    assert rules.check(f"{SITE}/a") and not rules.check(f"{SITE}/b")


def test_matching_gives_every_rule_and_how_it_was_read():
    rules = Rules(include="/docs/*, /blog/", exclude="re:a$", index_include="link:go, type:text/*")
    found = rules.matching(f"{SITE}/docs/a", "Go", "text/html")
    assert [(rule.text, rule.list, rule.kind, rule.guessed, rule.group) for rule in found] == [
        ("/docs/*", "include", "glob", True, "url"),
        ("re:a$", "exclude", "re", False, "url"),
        ("link:go", "index_include", "link", False, "file"),
        ("type:text/*", "index_include", "type", False, "ext"),
    ]
    assert "'*' stays inside one segment" in found[0].meaning
    assert rules.matching("junk") == []


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (f"{SITE}/docs/**", "/docs/"),
        (f"{SITE}/docs/v*/a", "/docs/"),
        (f"{SITE}/a?b=1", "/a?b=1"),
        (SITE, "/"),
        ("example.com/blog/*", "/blog/"),
        ("*://example.com/a/*", "/a/"),
        (r"^https?://example\.com/docs/v\d", "/docs/"),
        (f"{SITE}/docs/.*", "/docs/"),
        ("https://*.example.com/**", None),
        (r"^https://example\.(com|org)/", None),
        ("/docs/", None),
        ("*/blog/*", None),
    ],
)
def test_start_urls(rule, expected):
    assert Rules(include=[rule, rule]).start_urls == ([SITE + expected] if expected else [])
    assert Rules(exclude=[rule], index_include=[rule]).start_urls == []


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("ext:.PDF", "pdf"),
        ("*.tar.gz", "tar.gz gz"),
        ("/docs/*.{pdf,doc}", "pdf doc"),
        (r"\.pdf$", "pdf"),
        (r"\.(pdf|docx?)$", "pdf doc docx"),
        (r"\.mp[34](\?|$)", "mp3 mp4"),
        (r"^https://example\.zip/a", ""),
        ("file:.pdf$", "pdf"),
        (f"{SITE}/a.pdf?dl=1", "pdf"),
        ("https://example.zip", ""),
        ("type:application/pdf", "pdf"),
        ("type:font/woff*", "woff woff2"),
        ("/docs/", ""),
    ],
)
def test_named_extensions(rule, expected):
    assert Rules(index_include=[rule]).named_extensions == set(expected.split())
    assert Rules(exclude=[rule]).named_extensions == set()


def test_extensions_and_domains_on_their_own():
    extensions = Extensions("GZ, *.tar.gz")
    found = [extensions.match(f"{SITE}/{name}") for name in ("a.b.tar.gz", "tar.gz", "gz", "?a.gz")]
    assert found == ["*.tar.gz", "GZ", None, None]
    domains = Domains([".Example.com", "http://[::1]:80/"])
    assert domains.covers("a.b.example.com") and domains.covers("[::1]")
    assert not domains.covers("myexample.com")
    assert domains and not Domains(" , ")


@pytest.mark.parametrize(
    ("lists", "parts"),
    [
        (
            {"exclude": "/a,/docs/[a-"},
            ["exclude rule 2, '/docs/[a-'", "a regex because it has '['", "'text:/docs/[a-'"],
        ),
        ({"include": ["/*/{a,b"]}, ["'{' opens is never closed"]),
        ({"include": "/*/[a"}, ["'[' opens is never closed"]),
        ({"include": "https://exa mple.com/"}, ["not a valid URL"]),
        ({"include": "/a/ # why"}, ["'%23'", "comment"]),
        ({"include": ["/a\b"]}, [r"'/a\x08'", "r'...'"]),
        ({"include": "/{:hour}/"}, ["not a date macro"]),
        ({"include": "type:pdf"}, ["'application/pdf'"]),
        ({"include": "file:+a"}, ["'[+]'"]),
        ({"include": [None]}, ["None is not text"]),
        ({"include": 5}, ["5 is not a list"]),
        ({"skip_extensions": "pdf zip"}, ["skip_extensions entry 1, 'pdf zip'"]),
        ({"allowed_domains": "a.com, a*.com"}, ["allowed_domains entry 2"]),
        ({"schemes": "http https"}, ["schemes entry 1"]),
        ({"include": "a" * 8193}, ["longer than 8,192"]),
        ({"include": ["a"] * 250_001}, ["limit is 250,000"]),
        ({"include": ["a" * 8000] * 2501}, ["more than 20,000,000"]),
        ({"include": "re:((a{1000}){1000}){1000}"}, ["counted repeats"]),
        ({"include": "re:" + "(" * 50 + ")" * 50}, ["more than 40 deep"]),
        ({"include": "re:" + "(" * 3000 + ")" * 3000}, ["Python cannot read it"]),
    ],
)
def test_an_error_says_what_is_wrong(lists, parts):
    with pytest.raises(RuleError) as error:
        Rules(**lists)
    assert [part for part in parts if part not in str(error.value)] == []


@pytest.mark.parametrize(
    ("name", "reason"),
    [("exclude", "excluded"), ("include", "not-included"), ("index_include", "not-indexed")],
)
def test_a_regex_that_runs_out_of_time_skips_the_url(monkeypatch, name, reason):
    monkeypatch.setattr(matcher, "REGEX_SECONDS", 0.01)
    rule = r"/(a|aa)+(?=c)"
    assert Rules(**{name: [rule]}).check(f"{SITE}/{'a' * 80}!c")[2:] == (reason, rule)


def test_a_search_that_fails_lets_nothing_through(monkeypatch):
    monkeypatch.setattr(re2.Set, "Match", lambda self, text: None)
    with pytest.raises(RuleError, match="out of memory"):
        Rules(exclude="/a").check(f"{SITE}/a")


def test_rules_too_many_for_one_set_are_spread_over_several(monkeypatch):
    monkeypatch.setattr(matcher, "_BASE_MEMORY", 200_000)
    monkeypatch.setattr(matcher, "_MEMORY_PER_CHARACTER", 0)
    rules = Rules(exclude=[f"/{number}/*.html" for number in range(600)])
    assert not isinstance(getattr(rules._urls.search, "__self__", None), re2.Set)
    for number in range(600):
        assert rules.check(f"{SITE}/{number}/a.html").rule == f"/{number}/*.html"
    assert rules.allows(f"{SITE}/600/a.html")


def test_ordinary_rules_load_neither_scrapy_nor_regex():
    code = (
        "import sys; from urlrules.rules import Rules;"
        r"Rules(include=r'/v\d/,*.html').check('https://a.com/v1/');"
        "print({'scrapy', 'regex'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
