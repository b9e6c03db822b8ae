import re
import shlex
from contextlib import closing

import pytest
from simulated import SITE, moved, simulate, stored_page

from urlrules.diagnosis import evidence, trials
from urlrules.diagnosis.proposals import propose
from urlrules.options.definition import Options
from urlrules.rules import split_list
from urlrules.storage.opening import open_store

ARTICLES = {f"/docs/{n}": stored_page(text=f"Article {n}") for n in range(30)}


def site(*groups, linked=None):
    pages = {path: page for group in groups for path, page in group.items()}
    return {"/": stored_page(*(linked or pages), text="Home"), **pages}


@pytest.fixture
def hints(tmp_path):
    def crawl(pages, interface="command", **given):
        crawl.kept = list(simulate(tmp_path / "first", pages, **given).values()).count(None)
        with closing(open_store(str(tmp_path / "first"))) as store:
            return propose(store, Options(**given), interface)

    return crawl


@pytest.fixture
def pasting(tmp_path):
    """The pages that a crawl keeps with the options in these hints."""

    def crawl(pages, hints):
        given = {}
        for name, value in re.findall(r"--([\w-]+) ('[^']*'|\d+)", " ".join(hints)):
            name, [text] = name.replace("-", "_"), shlex.split(value)
            given[name] = int(text) if text.isdigit() else (*given.get(name, ()), *split_list(text))
        return {it for it, why in simulate(tmp_path / "again", pages, **given).items() if not why}

    return crawl


def test_a_parameter_that_never_changes_the_content(hints, pasting):
    pages = site(ARTICLES, {f"{it}?ref={n}": page for it, page in ARTICLES.items() for n in "12"})
    [hint] = hints(pages)
    assert "'ref' (60 repeated pages). --strip-params 'ref,utm_*,gclid," in hint
    assert pasting(pages, [hint]) == {"/", *ARTICLES}


@pytest.mark.parametrize(
    "odd_one",
    [
        {"/docs/3?page=1": stored_page(text="Something else")},
        {"/list": 404, "/list?page=1": stored_page(text="A list")},
        {f"/list{n}?page=1": stored_page(text=f"List {n}") for n in range(12)},
    ],
)
def test_a_parameter_that_may_matter_somewhere_is_not_stripped(hints, odd_one):
    pages = site(ARTICLES, {f"{it}?page=1": page for it, page in ARTICLES.items()}, odd_one)
    assert not [hint for hint in hints(pages) if "--strip-params" in hint]


WASTE = {
    **{f"/print/docs/{n}": stored_page(text=f"Article {n}") for n in range(30)},
    **{f"/stubs/{n}": stored_page(text="") for n in range(12)},
    **{f"/docs/{n}?action=edit": 403 for n in range(20)},
}


def test_directories_and_parameters_of_duplicates_empty_pages_and_failures(hints, pasting):
    [hint] = hints(pages := site(ARTICLES, WASTE))
    assert "62 URLs" in hint
    assert "--exclude '/print/**,?action=,/stubs/**' drops 42 kept pages" in hint
    assert pasting(pages, [hint]) == {"/", *ARTICLES}


@pytest.mark.parametrize(
    ("interface", "spelt"),
    [("scrapy", "-a exclude='/print/**,"), ("python", 'exclude=["/print/**", ')],
)
def test_hints_are_spelt_for_the_interface(hints, interface, spelt):
    assert spelt in hints(site(ARTICLES, WASTE), interface)[0]


@pytest.mark.parametrize("is_large", [False, True])
def test_waste_that_leads_to_other_pages_is_still_read(hints, pasting, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(evidence, "SAMPLE_SIZE", 100)
        monkeypatch.setattr(trials, "_MOST_REPLAYED", 10)
    stubs = {f"/stubs/{n}": stored_page(f"/real/{n}", text="") for n in range(20)}
    real = {f"/real/{n}": stored_page(text=f"Real {n}") for n in range(20)}
    pages = site(ARTICLES, WASTE, stubs, real, linked=[*ARTICLES, *WASTE, *stubs])
    found = hints(pages)
    assert re.search(r"--index-exclude '[^']*/stubs/", found[0])
    assert ("--exclude '/print/" in found[0]) != is_large
    assert pasting(pages, found) == {"/", *ARTICLES, *real}


def test_a_code_browser_comes_down_to_its_distinct_pages(hints, pasting):
    files = {f"/?p=r;a=blob;f={n}.c": stored_page(text=f"File {n}") for n in range(10)}
    versions = {f"{it};hb={n}0f": page for it, page in files.items() for n in range(9)}
    commits = {f"/?p=r;a=commit;hb={n}0f": stored_page(text=f"Commit {n}") for n in range(9)}
    pages = site(files, versions, commits)
    assert pasting(pages, hints(pages)) == {"/", *files, *commits}


def edition(prefix, language=None, title="Guide {}"):
    return {
        f"{prefix}/p{n}": stored_page(
            text=f"{prefix} {n}", language=language, title=title.format("ab"[n % 2])
        )
        for n in range(8)
    }


@pytest.mark.parametrize(
    ("groups", "kept"),
    [
        ([edition("/en", "en"), edition("/de", "de"), edition("/pt-br", "pt")], 0),
        ([edition("/fr/x", "fr"), edition("/x", "en")], 1),
        ([edition(f"/docs/{it}", title=f"{{}} - Tool {it}") for it in ("9.6", "15", "14")], 1),
        ([edition(f"/{it}", title=f"{{}} ({it})") for it in ("v2.0", "stable", "dev")], 1),
    ],
)
def test_translations_and_old_versions(hints, pasting, groups, kept):
    [hint] = hints(pages := site(*groups))
    assert f"drops {8 * len(groups) - 8} pages" in hint
    assert pasting(pages, [hint]) == {"/", *groups[kept]}


@pytest.mark.parametrize(
    "pages",
    [
        site(ARTICLES),
        site(edition("/hr", "en"), edition("/it", "en")),
        site(edition("/issues/1"), edition("/issues/2")),
        site(edition("/1.1", title="Cells {}"), edition("/1.2", title="Genes {}")),
        site({path: stored_page(text="") for path in ARTICLES}),
        site(ARTICLES, {f"/down/{n}": 503 for n in range(30)}),
        site(ARTICLES, {"/cart": moved("/login"), "/login": stored_page(asks_for_password=True)}),
        site({it: stored_page(text=it, asks_for_password=True) for it in ARTICLES}),
        site(ARTICLES, {"/ads": stored_page("/x", "/y", "/z", nofollow=True)}),
        site(ARTICLES, {f"/old/{n}": moved("/") for n in range(30)}),
    ],
)
def test_no_hint_without_evidence(hints, pages):
    assert hints(pages) == []


def test_untranslated_copies_get_one_hint_that_leaves_an_edition(hints, pasting):
    copies = {f"/{to}{it}": page for to in ("de", "en", "es") for it, page in ARTICLES.items()}
    [hint] = hints(pages := site(copies))
    assert pasting(pages, [hint]) == {"/", *(f"/en{it}" for it in ARTICLES)}


FORM = stored_page(text="Sign in", asks_for_password=True)


@pytest.mark.parametrize(
    ("pages", "words"),
    [
        ({"/": moved("/enter?next=/"), "/enter?next=/": FORM}, f"--login-url '{SITE}/enter'"),
        (site(dict.fromkeys(ARTICLES, moved("/in")), {"/in": FORM}), "30 URLs led to"),
        (site(dict.fromkeys(ARTICLES, FORM)), "30 kept pages showed only its form"),
        ({"/": FORM}, "--cookie-file"),
        ({"/": 401}, "1 URL answered 401"),
        ({"/": stored_page("/a", "/b", nofollow=True)}, "--robots-meta false"),
        ({"/": stored_page(load_more="#more")}, "--click '#more' --render 'always'"),
    ],
)
def test_what_keeps_a_crawl_from_the_content(hints, pages, words):
    [hint] = hints(pages)
    assert words in hint


@pytest.mark.parametrize(
    ("text", "option"), [("404", "--min-text 4"), ("Sorry, not found", "--index-exclude")]
)
def test_many_pages_with_one_not_found_text(hints, pasting, text, option):
    pages = site(
        ARTICLES, {f"/x{n}": stored_page(text=text, says_not_found=True) for n in range(6)}
    )
    [hint] = hints(pages)
    assert "6 kept pages have the same not-found text" in hint
    assert option in hint
    assert pasting(pages, [hint]) == {"/", *ARTICLES}
