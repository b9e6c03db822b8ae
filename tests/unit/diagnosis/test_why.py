import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from running import run
from simulated import SITE, moved, simulate, stored_page

from urlrules.cli import main

ODD = ["/%E6%9D%B1%E4%BA%AC/annual%20report", "/q?a=1&b=x+y", "/q?list=a%2Cb"]
PAGES = {
    "/": stored_page("/docs/", "/old", "/private/", "/a.pdf", "/thin", *ODD, text="Home page"),
    "/docs/": stored_page("/docs/a", "/dead?utm_source=x", "/docs/a?print=1", text="The docs"),
    "/docs/a": stored_page("/dead", "/docs/b", "/docs/", text="Page A"),
    "/docs/a?print=1": stored_page(text="Page A", canonical=f"{SITE}/docs/a"),
    "/docs/b": stored_page("/docs/deep", text="Page B"),
    "/old": moved("/older"),
    "/older": moved("/dead"),
    "/thin": stored_page(text="Hi", noindex=True),
    "/listed": stored_page(text="Only listed"),
    "/sitemap.xml": ["/listed", "/dead"],
    **{path: stored_page(text=path) for path in ODD},
}
OPTIONS = {"exclude": ("/private/", "priv*/"), "depth": 3, "min_text": 4}


def why(state, url):
    done = CliRunner().invoke(main, ["why", "--state", str(state), "--json", url])
    assert done.exit_code == 0, done.output
    return json.loads(done.output.replace(SITE, ""))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    simulate(folder := tmp_path_factory.mktemp("state"), PAGES, **OPTIONS)
    return folder


def test_a_kept_page(stored):
    answer = why(stored, f"{SITE}/docs/b")
    assert (answer["outcome"], answer["chain"]) == ("kept", ["/", "/docs/", "/docs/a", "/docs/b"])
    assert answer["fix"][0]["add"] == "--index-exclude 'exact:/docs/b'"
    assert why(stored, "/docs/")["linked_from"] == ["/", "/docs/a"]
    assert why(stored, "/listed")["chain"] == ["/sitemap.xml", "/listed"]


def test_a_dead_url_has_every_way_to_it(stored):
    answer = why(stored, "/dead")
    assert (answer["outcome"], answer["status"]) == ("failed", 404)
    assert answer["linked_from"] == ["/", "/docs/", "/docs/a"]
    assert answer["redirected_from"] == ["/old", "/older"]
    assert answer["listed_in"] == ["/sitemap.xml"]
    onward = [(it["url"], it["outcome"]) for it in why(stored, "/old")["redirects_to"]]
    assert onward == [("/older", "redirect"), ("/dead", "failed")]


def test_a_duplicate_names_the_page_that_is_kept(stored):
    assert why(stored, "/docs/a?print=1")["duplicate_of"] == "/docs/a"


def test_the_fix_goes_on_until_nothing_refuses_the_url(stored):
    answer = why(stored, "/private/")
    assert [(it["text"], it["kind"]) for it in answer["rules"]] == [("/private/", "path")]
    assert [step["text"].rpartition(" ")[2] for step in answer["fix"]] == [
        "'/private/'.",
        "'priv*/'.",
    ]
    added = {
        it: [step["add"] for step in why(stored, it)["fix"]]
        for it in ("/thin", "/docs/deep", "/a.pdf")
    }
    assert added == {
        "/thin": ["--robots-meta false", "--min-text 2"],
        "/docs/deep": ["--depth 4"],
        "/a.pdf": ["--documents"],
    }


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        (f"{SITE}/東京/annual report", ODD[0]),
        (f" <{SITE}/docs/a#install> ", "/docs/a"),
        (f"{SITE}/docs/a?utm_source=mail&fbclid=1", "/docs/a"),
        ("SITE.example/docs/a", "/docs/a"),
        ("http://me:secret@site.example:80/docs/a", "/docs/a"),
        ("/q?b=x y&a=1", ODD[1]),
        ("/q?list=a,b", ODD[2]),
    ],
)
def test_a_url_as_it_is_pasted(stored, pasted, url):
    answer = why(stored, pasted)
    assert (answer["url"], answer["outcome"]) == (url, "kept")


def test_a_url_that_was_never_discovered(stored):
    answer = why(stored, "/private/report")
    assert (answer["outcome"], answer["would_be"]) == ("undiscovered", "excluded")
    assert answer["blocked_by"][0]["url"] == "/private/"
    behind = why(stored, "/docs/deep/er")
    assert (behind["would_be"], behind["blocked_by"][0]["outcome"]) == ("fetched", "depth")
    assert "/dead" not in [it["url"] for it in behind["blocked_by"]]
    elsewhere = why(stored, "https://other.example/")
    assert (elsewhere["would_be"], elsewhere["blocked_by"]) == ("off-site", [])
    assert [it["url"] for it in why(stored, "/docs")["other_spellings"]] == ["/docs/"]


def test_text_that_is_no_url_is_refused(stored):
    done = CliRunner().invoke(main, ["why", "--state", str(stored), "ftp://a b"])
    assert done.exit_code == 2
    assert "not an http or https URL" in done.output


def test_a_deleted_page_that_is_still_linked(tmp_path):
    simulate(state := tmp_path / "state", PAGES)
    rows = simulate(state, PAGES | {"/docs/b": 404})
    answer = why(state, "/docs/b")
    assert (answer["outcome"], answer["change"]) == ("failed", "gone")
    assert answer["linked_from"] == ["/docs/a"]
    assert "/docs/b" not in rows
    report, skipped = tmp_path / "report.html", tmp_path / "skipped.jsonl"
    flags = ["--state", state, "--report", report, "--skipped", skipped]
    assert CliRunner().invoke(main, ["report", *map(str, flags)]).exit_code == 0
    assert f"{SITE}/docs/b" not in skipped.read_text()
    assert f'href="{SITE}/docs/b"' in report.read_text()


def test_a_held_resync_answers_with_its_own_rows(tmp_path):
    simulate(tmp_path, PAGES)
    simulate(tmp_path, {"/": 503})
    answer = why(tmp_path, "/")
    assert answer["outcome"] == "failed"
    assert "held" in answer["notes"][0]
    assert "and has this page" in answer["notes"][0]


def test_a_state_of_format_1_says_what_it_cannot_know(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "stored" / "1", state := tmp_path / "state")
    answer = why(state, "shop.example/no")
    assert (answer["outcome"], answer["linked_from"]) == ("excluded", ["http://shop.example/"])
    assert "earlier release" in answer["notes"][0]
    assert "1 dropped" in run("urlrules", "preview", "--state", state, "--exclude", "/a").stdout


def test_neither_command_loads_scrapy(stored):
    for command in ["why", "/"], ["preview"]:
        done = run("urlrules", *command, "--state", stored, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert done.returncode == 0
        assert " urlrules.diagnosis" in done.stderr
        assert " scrapy" not in done.stderr
