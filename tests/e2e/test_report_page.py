"""The HTML report, in Chromium."""

import csv
import shlex

import pytest
from loopback import page as html_page
from report_page import browser, click, names, panel, pastes, selected, show
from shell import run_in_shell

from urlrules.outcome import REASONS, Row
from urlrules.report.explain import Facts
from urlrules.rules import Rules

__all__ = ["browser", "show"]  # fixtures

SITE = "https://example.com"
ROWS = [
    Row(f"{SITE}/"),
    Row(f"{SITE}/docs/a"),
    Row(f"{SITE}/docs/caf%C3%A9,b"),
    Row(f"{SITE}/docs/old/b", "excluded", "/old/", f"{SITE}/docs/a"),
    Row(f"{SITE}/gone", "failed", None, f"{SITE}/", "HTTP 404"),
    Row("https://other.org/x", "off-site", None, f"{SITE}/"),
    Row("mailto:me@example.com", "scheme", None, f"{SITE}/"),
]


def test_totals_reasons_hits_and_hints(show):
    page = show(ROWS, Facts(seconds=2, sitemap_found=False), exclude=["/old/", "/admin/"])
    assert page.locator("h1").text_content() == "example.com"
    assert page.locator("#totals dd").all_text_contents() == ["3", "3", "1", "2.0 s"]
    assert "no sitemap was found" in page.locator("#hints").text_content()
    assert page.get_by_text("Pages behind a skipped page are never discovered").is_visible()
    excluded = page.locator("details", has_text=REASONS["excluded"])
    assert excluded.locator("td").all_text_contents() == [ROWS[3].url, "/old/", ROWS[3].referrer]
    hits = page.locator("#hits td").all_text_contents()
    assert (hits[:3], hits[4:7]) == (["1", "exclude", "/old/"], ["0", "exclude", "/admin/"])


def test_a_click_opens_a_directory_and_gives_its_rule(show):
    page = show(ROWS, exclude=["/old/"])
    assert names(page) == [f"{SITE}/", "docs/", "gone", "https://other.org/", "other links"]
    urls = [row.url for row in ROWS]
    for name, taken in [
        ("docs/", urls[1:4]),
        ("café,b", urls[2:3]),
        ("a", urls[1:2]),
        ("old/", urls[3:4]),
        ("https://other.org/", urls[5:6]),
        (f"{SITE}/", urls[:5]),
    ]:
        click(page, name)
        _, rule = shlex.split([it for it in pastes(page).values() if "--exclude" in it][-1])
        assert list(filter(Rules(include=rule).allows, urls)) == taken
    click(page, f"{SITE}/")
    assert names(page) == [f"{SITE}/", "https://other.org/", "x", "other links"]


def test_the_panel_says_where_an_include_is_not_enough(show):
    page = show(ROWS, exclude=["/old/"])
    click(page, "docs/")
    assert "remove or narrow --exclude '/old/'" in page.locator("#panel").text_content()
    click(page, "https://other.org/")
    assert pastes(page)["Add"] == "--allowed-domains 'other.org'"
    click(page, "other links")
    click(page, "mailto:me@example.com")
    assert page.locator("#panel code").first.text_content() == "mailto:me@example.com"
    assert page.locator(".setting").count() == 0


def test_copy(show):
    page = show(ROWS)
    click(page, "docs/")
    page.get_by_role("button", name="Copy").first.click()
    page.locator("#search").press("ControlOrMeta+v")
    assert page.locator("#search").input_value() == f"--exclude '{SITE}/docs/'"


def test_search_and_verdict_filter(show):
    page = show(ROWS)
    page.fill("#search", "CAFÉ")
    assert names(page) == [f"{SITE}/", "docs/", "café,b"]
    page.fill("#search", "docs/")
    assert page.locator("#found").text_content() == "3 URLs found"
    page.select_option("#verdict", "excluded")
    assert names(page) == [f"{SITE}/", "docs/", "old/", "b"]
    page.fill("#search", "nowhere")
    assert names(page) == []
    page.locator("#tree").press("ArrowDown")


def test_keyboard(show):
    page = show(ROWS)
    for key, name in [
        ("ArrowDown", "docs/"),
        ("ArrowRight", "docs/"),
        ("ArrowRight", "old/"),
        ("ArrowLeft", "docs/"),
        ("Enter", "docs/"),
        ("ArrowDown", "gone"),
        ("End", "other links"),
        ("Home", f"{SITE}/"),
    ]:
        page.locator("#tree").press(key)
        assert selected(page) == name


def test_verdicts_have_their_own_colours_in_light_and_dark(show):
    page = show(ROWS)
    page.fill("#search", "/")
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for name in ("a", "b", "gone"):
            entry = page.locator("#tree").get_by_text(name, exact=True)
            colours.add(entry.evaluate("name => getComputedStyle(name).color"))
    assert len(colours) == 6


def test_a_large_site_draws_only_what_is_in_view(show):
    page = show([Row(f"{SITE}/{n:04}", "depth") for n in range(5000)])
    assert page.locator("#reasons summary b").text_content() == "5,000"
    assert page.locator("#reasons tbody tr").count() == 200
    page.locator("#tree").evaluate("tree => tree.scrollTop = tree.scrollHeight")
    click(page, "4999")
    assert selected(page) == "4999"
    assert len(names(page)) < 60


def test_crawled_text_stays_text(show):
    markup = "</script><!--<script>\"'><img src=x id=injected>$data"
    rows = [
        Row(f"{SITE}/{markup}", "excluded", markup, f"{SITE}/{markup}", markup),
        Row("javascript:console.log(1)", "scheme", None, "javascript:console.log(2)"),
        Row(f"{SITE}/x{markup}", "failed", None, None, markup, linked_from=(markup, "data:,x")),
        Row(f"{markup}\ud800", "malformed"),
    ]
    page = show(rows, Facts(notes=[markup]), exclude=[f"text:{markup}"])
    assert page.locator("#hints li").text_content() == markup
    page.fill("#search", "i")
    for _ in names(page):
        page.locator("#tree").press("ArrowDown")
        assert page.locator("#injected, a:not([href^='https://'])").count() == 0
    page.fill("#search", f"{SITE}/missing/{markup}")
    assert "never discovered" in panel(page)
    assert page.locator("#injected").count() == 0
    page.fill("#search", "javascript")
    click(page, "javascript:console.log(1)")
    assert "javascript:console.log(2)" in page.locator("#panel").text_content()


def test_an_empty_crawl(show):
    assert show([]).locator("#panel").text_content() == "No URL to show."


def test_search_takes_text_as_people_type_it_and_shows_urls_readably(show):
    paths = [
        *("annual%20report.html", "q?name=annual+report", "%E6%9D%B1%E4%BA%AC%E3%80%81x", "it's"),
        *("q?it%27s", "it%E2%80%99s", "a?x=1&y=2", "cafe%CC%81", "bad%FF", "r%E2%80%AEl", "a%2Fb"),
    ]
    rows = [Row(f"{SITE}/{path}", "depth") for path in paths]
    page = show([*rows, Row("https://xn--bcher-kva.example/a", "off-site")])
    for typed, shown in [
        ("annual report", ["annual report.html", "q?name=annual+report"]),
        ("annual%20REPORT.html", ["annual report.html"]),
        ("東京", ["東京、x"]),
        ("%E6%9", ["東京、x"]),
        ("it's", ["it’s", "it's", "q?it's"]),
        ("café", ["cafe\u0301"]),
        ("bad", ["bad%FF"]),
        ("%E2%80%AE", ["r%E2%80%AEl"]),
        ("a/b", ["a%2Fb"]),
        ("bücher", ["a"]),
        (f"{SITE}/annual report.html#part-2", ["annual report.html"]),
        (f" {SITE}/a?y=2&utm_source=mail&x=1#top ", ["a?x=1&y=2"]),
        ("EXAMPLE.com/a?y=2&x=1", ["a?x=1&y=2"]),
        ("https://bücher.example:443/b/../a", ["a"]),
    ]:
        page.fill("#search", typed)
        assert names(page)[1:] == shown, typed
        assert selected(page) == shown[0]
    assert names(page)[0] == "https://bücher.example/"
    assert f"{SITE}/東京、x" in page.locator("#reasons td").all_text_contents()


GUIDE = [Row(f"{SITE}{path}") for path in ("/", "/guide/", "/guide/a", "/guide/a.html")]


@pytest.mark.parametrize("typed", ["a.html", f"{SITE}/guide/a", "/guide/"])
def test_copy_after_a_search_gives_the_rule_for_that_url(show, typed):
    page = show(GUIDE)
    page.fill("#search", typed)
    page.get_by_role("button", name="Copy").first.click()
    page.fill("#search", "")
    page.locator("#search").press("ControlOrMeta+v")
    _, rule = shlex.split(page.locator("#search").input_value())
    [left_out] = [row.url for row in GUIDE if not Rules(exclude=rule).allows(row.url)]
    assert left_out.endswith(typed)


@pytest.mark.parametrize(
    ("interface", "form"),
    [("command", "--{} '{}'"), ("scrapy", "-a {}='{}'"), ("python", '{}=["{}"]')],
)
def test_a_directory_with_a_page_has_both_rules(show, interface, form):
    page = show(GUIDE, Facts(interface=interface))
    click(page, "guide/")
    index_exclude = "index-exclude" if interface == "command" else "index_exclude"
    assert list(pastes(page).values()) == [
        form.format("exclude", f"exact:{SITE}/guide/"),
        form.format(index_exclude, f"exact:{SITE}/guide/"),
        form.format("exclude", f"{SITE}/guide/"),
        form.format("include", f"{SITE}/guide/"),
    ]


def test_rules_pasted_into_a_shell_leave_out_those_urls_alone(show, serve):
    paths = ["/a?x=1&y=2", "/b,c.d", "/it's", "/$HOME;(e)!*", "/q?f=\\d,'", "/q?{:year}\\"]
    near = ["/a?x=1", "/b", "/b,cxd", "/its", "/q"]
    site = serve({"/": html_page(*paths, *near), **{it: html_page(text=it) for it in near}})
    page = show([Row(site.origin + path.replace(",'", ",%27")) for path in paths])
    options = []
    for path in paths:
        page.fill("#search", site.origin + path)
        options.append(pastes(page)["Leave out this URL alone"])
    done = run_in_shell(f"urlrules map {site.url} --discover links {' '.join(options)}")
    verdicts = dict(line.split()[1::-1] for line in done.stdout.splitlines())
    kept = {url.removeprefix(site.origin) for url, it in verdicts.items() if it != "excluded"}
    assert (kept, len(verdicts)) == ({"/", *near}, 12)


def test_the_panel_says_what_would_help(show):
    cases = {
        "robots": "-s ROBOTSTXT_OBEY=False",
        "noindex": "-a robots_meta=false",
        "page-limit": "Raise -a max_pages",
        "not-included": f"-a include='exact:{SITE}/not-included'",
    }
    rows = [Row(f"{SITE}/{reason}", reason) for reason in cases]
    page = show(rows, Facts(interface="scrapy"), include=["/docs/"])
    for reason, remedy in cases.items():
        page.fill("#search", reason)
        assert remedy in panel(page)
        assert ("include" in panel(page)) == (reason == "not-included")
    assert "reached -a max_pages or" in page.locator("#reasons").text_content()


def test_counts_follow_the_filter_and_a_directory_shows_its_own_verdict(show):
    page = show([*ROWS, Row(f"{SITE}/docs/", "noindex")])
    docs = page.locator(".row", has_text="docs/")
    assert docs.locator(".tag, .muted").all_text_contents() == ["noindex", "2 kept, 2 skipped"]
    page.select_option("#verdict", "kept")
    assert docs.locator(".tag, .muted").all_text_contents() == ["2 kept"]
    assert "3 kept here and below" in panel(page)
    page.select_option("#verdict", "noindex")
    assert docs.locator(".tag, .muted").all_text_contents() == ["noindex", "1 skipped"]
    assert (page.locator("#found").text_content(), selected(page)) == ("1 URL found", "docs/")
    page.fill("#search", f"{SITE}/gone")
    assert "filter hides this URL" in panel(page)
    assert "HTTP 404" in panel(page)


def test_back_returns_to_the_same_view(show):
    page = show(ROWS)
    page.fill("#search", "docs")
    page.select_option("#verdict", "kept")
    click(page, "café,b")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#search"), page.input_value("#verdict")) == ("docs", "kept")
    assert names(page) == [f"{SITE}/", "docs/", "a", "café,b"]
    assert (page.locator("#found").text_content(), selected(page)) == ("2 URLs found", "café,b")


def test_the_answer_is_in_view_in_a_narrow_window(show):
    rows = [*ROWS, *(Row(f"{SITE}/{'long' * 30}{n}", "depth") for n in range(100))]
    page = show(rows, Facts(seconds=1, notes=["A hint. " * 20]))
    page.set_viewport_size({"width": 375, "height": 667})
    for act in (
        lambda: click(page, "docs/"),
        lambda: page.fill("#search", "long"),
        lambda: page.fill("#search", f"{SITE}/missing"),
    ):
        page.evaluate("scrollTo(0, 0)")
        act()
        for part in ("#search", "#panel .tag, #panel .setting"):
            box = page.locator(part).first.bounding_box()
            assert 0 <= box["y"] <= 667 - box["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_broken_links_with_all_their_pages_and_as_csv(show):
    four = tuple(f"{SITE}/p{n}" for n in range(4))
    many = tuple(f"{SITE}/q{n:02}" for n in range(30))
    sitemap = f"{SITE}/sitemap.xml"
    page = show(
        [
            Row(f"{SITE}/listed", "failed", None, sitemap, '=cmd|"é",x'),
            Row(f"{SITE}/dead", "failed", None, four[0], "HTTP 404", "", 404, four),
            Row(f"{SITE}/footer", "failed", None, many[0], "HTTP 500", "", 500, many),
            Row(f"{SITE}/other", "depth"),
        ]
    )
    footer, dead, listed = page.locator("#broken tbody tr").all()
    assert dead.locator("a, .tag, p").all_text_contents() == [
        *(f"{SITE}/dead", "404", "Linked from 4 pages:", *four)
    ]
    assert f"Found on {sitemap}" in listed.text_content()
    footer.get_by_role("button", name="Show 25 more").click()
    assert footer.locator("li").all_text_contents() == list(many)
    page.fill("#search", "dead")
    assert page.locator("#panel li").all_text_contents() == list(four)

    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as CSV").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["url", "status", "detail", "found_on"],
            *([f"{SITE}/footer", "500", "HTTP 500", url] for url in many),
            *([f"{SITE}/dead", "404", "HTTP 404", url] for url in four),
            [f"{SITE}/listed", "", '\'=cmd|"é",x', sitemap],
        ]


def test_no_list_of_broken_links_without_any(show):
    assert not show(GUIDE).locator("#broken").is_visible()
