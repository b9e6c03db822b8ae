"""Hints, on rows whose verdicts come from the real rules."""

import pytest

from urlrules.outcome import Row
from urlrules.report.explain import Facts, explain
from urlrules.rules import Rules

SITE = "https://example.com"


def crawl(paths, **options):
    """The rules, and the rows of a start page that links to ``paths``."""
    rules = Rules(allowed_domains=["example.com"], **options)
    rows = []
    for path in ["/", *paths]:
        url = path if "://" in path else SITE + path
        verdict = rules.check(url)
        rows.append(Row(url, verdict.reason, verdict.rule, None if path == "/" else f"{SITE}/"))
    return rules, rows


def hints(paths, sitemap_found=None, interface="command", **options):
    rules, rows = crawl(paths, **options)
    facts = Facts(None, sitemap_found, options.get("ignore_case", False), interface=interface)
    return explain(lambda: iter(rows), rules, facts).hints


def kept(paths, **options):
    return sum(row.reason is None for row in crawl(paths, **options)[1])


GUIDE = ["/guide/a", "/guide/a/b", "/guide/a/b/c.pdf", "/guide/d.pdf", "/other/a/b"]


@pytest.mark.parametrize(
    ("option", "rule", "paths", "cause", "proposal", "changed"),
    [
        ("include", "/guide/*", GUIDE, "one level only", "/guide/**", 2),
        ("exclude", "/guide/*", GUIDE, "one level only", "/guide/**", 2),
        ("index_include", "/guide/*", GUIDE, "one level only", "/guide/**", 2),
        ("index_exclude", "glob:/guide/*", GUIDE, "one level only", "glob:/guide/**", 2),
        ("include", "/guide/*.pdf", GUIDE, "one level only", "/guide/**.pdf", 1),
        ("include", "https://*.com/guide/*", GUIDE, "one level", "https://*.com/guide/**", 2),
        ("exclude", "/a/b*?x=*", ["/a/b?x=1", "/a/b/c?x=1", "/a/b/c"], "level", "/a/b**?x=*", 1),
        ("exclude", "/*/x/*", ["/a/x/b", "/a/b/x/c"], "one level only", "/**/x/**", 1),
        ("include", f"{SITE}/guide", ["/guide", *GUIDE], "URL alone", f"{SITE}/guide/", 4),
        ("exclude", "*/faq", ["/faq/", "/faqs"], "have a trailing slash", "*/faq/", 1),
        ("exclude", "/faq/", ["/faq", "/faqs"], "no trailing slash", "*/faq", 1),
        ("include", f"{SITE}/faq/", ["/faq", "/faqs"], "no trailing slash", f"{SITE}/faq", 1),
        ("include", "/faq/**", ["/faq", "/faqs"], "no trailing slash", "glob:/faq", 1),
        ("include", "https://example.org/guide/", GUIDE, f"are on {SITE}", f"{SITE}/guide/", 4),
        ("exclude", f"{SITE}:81/guide/**", GUIDE, f"are on {SITE}", f"{SITE}/guide/**", 4),
        ("exclude", "/list[1]", ["/list[1]", "/x"], "as a regex", "text:/list[1]", 1),
        ("include", "/Tutorial/", ["/tutorial/a", "/x"], "letter case", "/tutorial/", 1),
        ("exclude", "/EXAMPLE", ["/Example"], "letter case", "/Example", 1),
        ("exclude", "/api/**.PDF", ["/API/a/b.pdf"], "letter case", "/API/**.pdf", 1),
        ("exclude", r"re:/v\d/Old\.HTML", ["/V1/old.html"], "case", r"re:/V\d/old\.html", 1),
        ("exclude", "?SORT=&Page=", ["/a?page=1&sort=2"], "letter case", "?sort=&page=", 1),
        ("include", f"{SITE}/CAFÉ/", ["/caf%C3%A9/a"], "letter case", f"{SITE}/café/", 1),
        ("include", "/(guide|x)/*", GUIDE, "not as a regex", "re:/(guide|x)/*", 4),
    ],
)
def test_a_proposed_rule_changes_as_many_urls_as_the_hint_says(
    option, rule, paths, cause, proposal, changed
):
    [hint] = hints(paths, **{option: [rule]})
    assert hint.startswith(f"--{option.replace('_', '-')} '{rule}' ")
    assert cause in hint
    assert f"'{proposal}' takes {changed} " in hint
    gain = kept(paths, **{option: [rule, proposal]}) - kept(paths, **{option: [rule]})
    assert gain == (changed if "include" in option else -changed)


@pytest.mark.parametrize(
    ("interface", "typed", "proposed"),
    [
        ("command", "--include '/guide/*'", "--include '/guide/**'"),
        ("scrapy", "-a include='/guide/*'", "-a include='/guide/**'"),
        ("python", 'include=["/guide/*"]', 'include=["/guide/**"]'),
    ],
)
def test_a_hint_in_full(interface, typed, proposed):
    assert hints(GUIDE, interface=interface, include=["/guide/*"]) == [
        f"{typed} has a '*' that matches one level only. "
        f"{proposed} takes 2 more URLs (e.g. {SITE}/guide/a/b)."
    ]


@pytest.mark.parametrize("option", ["include", "exclude"])
def test_letter_case(option):
    [hint] = hints(GUIDE, **{option: ["/Guide/"]})
    assert f"letter case differs. --{option} '/guide/' takes 4 " in hint
    assert "ignore" not in hint
    assert hints(GUIDE, **{option: ["/Guide/"]}, ignore_case=True) == []


def test_letter_case_that_no_one_rule_corrects():
    [hint] = hints(["/guide/a", "/GUIDE/bb"], interface="scrapy", include=["/Guide/"])
    assert hint.endswith(
        f"-a include='/guide/' takes 1 more URL ({SITE}/guide/a). "
        "With -a ignore_case=true it takes 2."
    )
    [hint] = hints(["/guide/a"], include=["re:/[G-H]uide/"])
    assert "letter case differs. With --ignore-case it takes 1 " in hint


def test_a_match_on_another_site_does_not_hide_the_cause():
    [hint] = hints([*GUIDE, "https://other.org/Guide/"], include=["/Guide/"])
    assert "matched nothing: letter case" in hint


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"include": ["/guide/"]},
        {"include": ["/guide/**"], "exclude": ["*.pdf"]},
        {"include": ["/guide/*", "/guide/a/**"]},
        {"include": ["/guide/*"], "exclude": ["/a/b"]},
        {"include": ["/guide/*", "file:^d.pdf$"]},
        {"include": [f"{SITE}/guide/a", f"{SITE}/guide/d.pdf"]},
        {"include": ["type:text/html"], "exclude": ["type:image/*"]},
        {"exclude": ["/admin/", "?sort=", "/gui/", "/tmp/*", "https://other.org/x/"]},
        {"exclude": ["/guide/*", "/guide/a/"]},
        {"index_include": ["/guide/*"], "index_exclude": ["/a/b"]},
        {"include": ["/other/"], "exclude": ["/guide/*", "/Guide/"]},
    ],
    ids=str,
)
def test_no_hint_where_no_change_would_help(options):
    assert hints(GUIDE, **options) == []


def test_includes_that_cut_off_the_way():
    paths = ["/category/a", "/category/b"]
    [hint] = hints(paths, include=["*/product/*"])
    assert "'*/product/*' matched none" in hint
    assert "cut off 2 linked pages" in hint
    assert "--index-include" in hint
    for other in (
        hints(paths, include=["*/product/*"], sitemap_found=True),
        hints(paths, index_include=["*/product/*"]),
        hints([], include=["*/product/*"]),
    ):
        assert "matched none" in other[0]
        assert "cut off" not in other[0]


def test_an_include_that_cuts_off_its_own_directories():
    paths = ["/blog/2026/post-1", "/blog/2025/", "/blog/logo.html", "/about/"]
    [hint] = hints(paths, include=["/blog/*/post-*"])
    assert f"cuts off 1 page ({SITE}/blog/2025/)" in hint
    assert "--index-include" in hint
    assert hints(paths, include=["/blog/*/post-*"], sitemap_found=True) == []


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"include": ["/guide/a/"], "exclude": ["/guide/"]}, "--exclude '/guide/' takes it"),
        ({"include": ["*.pdf"], "skip_extensions": ["pdf"]}, "--skip-extensions"),
        ({"include": ["https://other.org/x/"]}, "--allowed-domains 'other.org'"),
    ],
)
def test_an_include_that_never_gets_to_decide(options, cure):
    [hint] = hints([*GUIDE, "https://other.org/x/1"], **options)
    assert cure in hint


def test_no_sitemap():
    [hint] = hints(GUIDE, sitemap_found=False)
    assert hint.startswith("no sitemap was found")
    assert hints(GUIDE, sitemap_found=True) == []


def test_a_site_that_was_never_read_gives_only_the_notes():
    rows = [Row(f"{SITE}/", "failed")]
    facts = Facts(sitemap_found=False, notes=["a note."])
    assert explain(lambda: rows, Rules(include=["/guide/"]), facts).hints == ["a note."]


def test_many_faulty_rules_give_few_hints():
    include = [f"/A{n}/" for n in range(20)] + [f"/none{n}/" for n in range(200)]
    found = hints([f"/a{n}/" for n in range(20)], include=include)
    assert len(found) == 7
    assert "and 197 more rules matched none" in found[-1]
