"""The HTML report, in Chromium."""

import pytest
from needs import require_program

from urlrules.outcome import REASONS, Row
from urlrules.report.explain import Facts, explain
from urlrules.rules import Rules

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
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    chromium = require_program("chromium")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Open the report on some rows. It must log nothing, and request nothing but itself."""
    page = browser.new_page()
    path = tmp_path / "report.html"
    problems, requests = [], []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def show(rows, facts=None, **options):
        explain(lambda: rows, Rules(**options), facts or Facts(), report=path)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert problems == []
    assert requests == [path.as_uri()]


def names(page):
    return page.locator(".row .name").all_text_contents()


def click(page, name):
    page.locator("#tree").get_by_text(name, exact=True).click()


def selected(page):
    active = page.locator("#tree").get_attribute("aria-activedescendant")
    return page.locator(f"#{active}[aria-selected=true] .name").text_content()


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
        rule = page.locator(".setting code").first.text_content()
        assert list(filter(Rules(include=rule).allows, urls)) == taken
    click(page, f"{SITE}/")
    assert names(page) == [f"{SITE}/", "https://other.org/", "x", "other links"]


def test_the_panel_says_where_an_include_is_not_enough(show):
    page = show(ROWS, exclude=["/old/"])
    click(page, "docs/")
    assert "remove or narrow /old/" in page.locator("#panel").text_content()
    click(page, "https://other.org/")
    assert page.locator(".setting", has_text="allowed_domains").locator("code").inner_text() == (
        "other.org"
    )
    click(page, "other links")
    click(page, "mailto:me@example.com")
    assert page.locator("#panel code").first.text_content() == "mailto:me@example.com"
    assert page.locator(".setting").count() == 0


def test_copy(show):
    page = show(ROWS)
    click(page, "docs/")
    page.get_by_role("button", name="Copy").click()
    page.locator("#search").press("ControlOrMeta+v")
    assert page.locator("#search").input_value() == f"{SITE}/docs/"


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
        Row(f"{markup}\ud800", "malformed"),
    ]
    page = show(rows, Facts(notes=[markup]), exclude=[f"text:{markup}"])
    assert page.locator("#hints li").text_content() == markup
    page.fill("#search", "i")
    for _ in names(page):
        page.locator("#tree").press("ArrowDown")
        assert page.locator("#injected, a:not([href^='https://'])").count() == 0
    page.fill("#search", "javascript")
    click(page, "javascript:console.log(1)")
    assert "javascript:console.log(2)" in page.locator("#panel").text_content()


def test_an_empty_crawl(show):
    assert show([]).locator("#panel").text_content() == "No URL to show."
