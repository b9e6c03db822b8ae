"""Opening the HTML report in Chromium, and reading it."""

import pytest
from needs import require_program

from urlrules.report.explain import Facts, explain
from urlrules.rules import Rules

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
    assert {url for url in requests if not url.startswith("blob:")} == {path.as_uri()}


def names(page):
    return page.locator(".row .name").all_text_contents()


def click(page, name):
    page.locator("#tree").get_by_text(name, exact=True).click()


def selected(page):
    active = page.locator("#tree").get_attribute("aria-activedescendant")
    return page.locator(f"#{active}[aria-selected=true] .name").text_content()


def panel(page):
    """The panel's text, once the rules have had their say."""
    page.locator("#panel [aria-busy=true]").wait_for(state="detached")
    return page.locator("#panel").text_content()


def pastes(page):
    """What the panel offers to copy, by its label."""
    panel(page)
    labels = page.locator(".setting .muted").all_text_contents()
    return dict(zip(labels, page.locator(".setting code").all_text_contents(), strict=True))
