"""The summary, the file of skipped rows, and the list and tree of URLs."""

import csv
import json
import os
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import urlrules
from urlrules.outcome import REASONS, Row
from urlrules.report.cells import as_text
from urlrules.report.explain import Facts, explain
from urlrules.report.suggest import rule_for
from urlrules.report.tree import build_tree, list_lines, tree_lines
from urlrules.rules import Rules, normalize

SITE = "https://example.com"
ROWS = [
    Row(f"{SITE}/"),
    Row(f"{SITE}/docs/"),
    Row(f"{SITE}/docs/a"),
    Row(f"{SITE}/docs/a?next=/x/y", "excluded", "?next=", f"{SITE}/docs/"),
    Row(f"{SITE}/docs/old/b", "excluded", "/old/", f"{SITE}/docs/"),
    Row(f"{SITE}/docs/old/c", "excluded", "/old/", f"{SITE}/docs/"),
    Row(f"{SITE}/docs.txt", "failed", None, f"{SITE}/", "HTTP 404"),
    Row("https://another.org/x", "off-site", None, f"{SITE}/"),
    Row("mailto:me@example.com", "scheme", None, f"{SITE}/"),
]


def test_summary_has_totals_then_reasons_then_hits_then_hints():
    rules = Rules(exclude=["?next=", "/old/", "/admin/"])
    summary = explain(lambda: iter(ROWS), rules, Facts(seconds=2.14, notes=["install it."]))
    assert (summary.kept, summary.skipped, summary.failed) == (3, 5, 1)
    assert summary.by_reason == {"excluded": 3, "failed": 1, "off-site": 1, "scheme": 1}
    assert str(summary).splitlines() == [
        "3 pages kept, 5 skipped, 1 failed, in 2.1 s",
        "      2  excluded      /old/",
        "      1  excluded      ?next=",
        "      1  failed",
        "      1  off-site",
        "      1  scheme",
        "Failed URLs:",
        f"  {SITE}/docs.txt  HTTP 404",
        "URLs matched by each rule:",
        "      2  exclude       /old/",
        "      1  exclude       ?next=",
        "      0  exclude       /admin/",
        "hint: install it.",
    ]


def test_summary_shows_failures_of_different_causes_whole():
    certificate = "The certificate has expired. " + "Here is a remedy. " * 30 + "And the last."
    rows = [Row(f"{SITE}/d{n}", "failed", detail="HTTP 404", status=404) for n in range(50)]
    rows += [Row(f"https://h{n}.org/", "failed", detail=f"No host h{n}.org") for n in range(50)]
    rows += [
        Row(f"{SITE}/gone", "failed", detail="HTTP 410", status=410),
        Row(f"{SITE}/busy\x1b", "failed", detail="HTTP 503", status=503),
        Row("https://old.org/", "failed", detail=certificate),
        Row(f"{SITE}/x", "excluded", status=404),
    ]
    summary = explain(lambda: rows, Rules(), Facts())
    assert (summary.failed, summary.dead_links) == (103, 51)
    assert str(summary).splitlines()[3:] == [
        "Failed URLs:",
        "  https://h0.org/  No host h0.org",
        f"  {SITE}/busy\\x1b  HTTP 503",
        f"  https://old.org/  {certificate}",
        f"  {SITE}/d0  HTTP 404",
        f"  {SITE}/gone  HTTP 410",
        "  and 98 more",
    ]


def test_summary_of_nothing(tmp_path):
    summary = explain(list, Rules(), Facts(), skipped=tmp_path / "s.csv", report=tmp_path / "r")
    assert str(summary) == "0 pages kept, 0 skipped, 0 failed"
    assert (tmp_path / "s.csv").read_bytes() == b"url,reason,rule,referrer,detail,linked_from\r\n"


def test_summary_stays_short_and_adds_up_with_many_rules():
    rules = Rules(exclude=[f"/x{n}/" for n in range(3000)])
    rows = [Row(f"{SITE}/x{n}/", "excluded", f"/x{n}/") for n in range(1000)]
    lines = str(explain(lambda: rows, rules, Facts())).splitlines()
    assert len(lines) < 25
    assert "    996  excluded      (996 more rules)" in lines
    assert lines[-1].strip() == "and 2,990 more rules, 2,000 with no match"


def test_hits_count_what_only_the_deciding_rule_shows():
    rules = Rules(include=["type:text/html"], exclude=["type:image/*", "?utm_", "link:Log out"])
    rows = [
        Row(f"{SITE}/"),
        Row(f"{SITE}/photo", "content-type", "type:image/*"),
        Row(f"{SITE}/stripped", "excluded", "?utm_"),
        Row(f"{SITE}/bye", "excluded", "link:Log out", link_text="log out now"),
    ]
    summary = explain(lambda: rows, rules, Facts())
    hits = {rule.text: count for rule, count in summary.hits}
    assert hits == {"type:image/*": 1, "?utm_": 1, "link:Log out": 1}
    assert summary.hints == []


def test_hits_leave_out_other_sites():
    rows = [*ROWS, Row("https://another.org/docs/old/x", "off-site")]
    summary = explain(lambda: rows, Rules(exclude=["/old/"]), Facts())
    assert [count for _, count in summary.hits] == [2]


def test_a_rule_given_twice_counts_each_url_once():
    summary = explain(lambda: ROWS, Rules(exclude=["/old/", "/old/"]), Facts())
    assert [count for _, count in summary.hits] == [2, 2]


def test_rows_are_read_once_when_no_rule_is_in_doubt(tmp_path):
    rows = iter([ROWS])
    explain(lambda: next(rows), Rules(exclude=["/old/"]), Facts(), skipped=tmp_path / "s.jsonl")


def test_skipped_as_json_lines(tmp_path):
    path = tmp_path / "new" / "folder" / "skipped.jsonl"
    odd = Row("http://[\x1b\x9b\ud800\n", "malformed")
    explain(lambda: [*ROWS, odd], Rules(), Facts(), skipped=path)
    lines = path.read_text().splitlines()
    assert all(line.isprintable() for line in lines)
    records = [json.loads(line) for line in lines]
    assert [record["url"] for record in records] == [row.url for row in [*ROWS[3:], odd]]
    assert records[0] == {
        "url": f"{SITE}/docs/a?next=/x/y",
        "reason": "excluded",
        "rule": "?next=",
        "referrer": f"{SITE}/docs/",
        "detail": REASONS["excluded"],
    }
    assert (records[3]["rule"], records[3]["detail"]) == (None, "HTTP 404")


def test_skipped_as_csv_keeps_cells_text(tmp_path):
    path = tmp_path / "skipped.CSV"
    rows = [Row("=1+1", "malformed", None, f"{SITE}/é,", '@"a"\x1b[2J'), Row(f"{SITE}/")]
    explain(lambda: rows, Rules(), Facts(), skipped=path)
    with path.open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[1:] == [
            ["'=1+1", "malformed", "", f"{SITE}/é,", '\'@"a"\\x1b[2J', ""]
        ]


@pytest.mark.parametrize("opener", "=+-@\t\r")
def test_as_text(opener):
    assert as_text(f"{opener}1") == f"'{opener}1"
    assert as_text(f"a{opener}1") == f"a{opener}1"


def test_a_failure_leaves_the_old_file(tmp_path):
    def broken():
        yield from ROWS
        raise OSError("the store went away")

    path = tmp_path / "skipped.jsonl"
    path.write_text("old")
    with pytest.raises(OSError, match="went away"):
        explain(broken, Rules(), Facts(), skipped=path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_and_a_link_are_written_through(tmp_path):
    pipe, link = tmp_path / "pipe", tmp_path / "link.html"
    os.mkfifo(pipe)
    link.symlink_to(tmp_path / "real.html")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        explain(lambda: ROWS, Rules(), Facts(), skipped=pipe, report=link)
        assert len(reader.readlines()) == 6
    assert pipe.is_fifo()
    assert link.is_symlink()
    assert "example.com" in (tmp_path / "real.html").read_text(encoding="utf-8")


def test_terminal_output_has_no_control_characters():
    rows = [Row("http://[\x1b]0;x\x07\n\u202e", "malformed", "a\rb")]
    summary = explain(lambda: rows, Rules(), Facts(notes=["\x1b[2J"]))
    lines = [*str(summary).split("\n"), *list_lines(rows), *tree_lines(rows)]
    assert len(lines) == 6
    assert all(line.isprintable() for line in lines)


def test_list_lines():
    assert list(list_lines([ROWS[4], ROWS[0]])) == [
        f"kept           {SITE}/",
        f"excluded       {SITE}/docs/old/b  /old/",
    ]


def test_tree_lines_in_any_order():
    assert list(tree_lines(random.Random(1).sample(ROWS, len(ROWS)))) == [
        f"{SITE}/  [kept]  (3 kept, 3 skipped, 1 failed)",
        "  docs/  [kept]  (2 kept, 3 skipped)",
        "    old/  (2 skipped)",
        "      b  [excluded: /old/]",
        "      c  [excluded: /old/]",
        "    a  [kept]",
        "    a?next=/x/y  [excluded: ?next=]",
        "  docs.txt  [failed]",
        "https://another.org/  (1 skipped)",
        "  x  [off-site]",
        "other links  (1 skipped)",
        "  mailto:me@example.com  [scheme]",
    ]


def test_tree_levels_keep_the_full_counts():
    assert list(tree_lines(ROWS[:6], levels=1)) == [
        f"{SITE}/  [kept]  (3 kept, 3 skipped)",
        "  docs/  [kept]  (2 kept, 3 skipped)",
    ]


def test_tree_of_a_very_deep_path():
    url = SITE + "/a" * 50_000
    assert "".join(node.name for node in build_tree([Row(url)])) == url
    assert len(list(tree_lines([Row(url)]))) < 50


def test_tree_holds_every_url_once_under_one_node_per_directory():
    chance = random.Random(2)
    pieces = ["a", "a/", "/", "b.", "-", "?", "b/"]
    urls = {f"{SITE}/" + "".join(chance.choices(pieces, k=n % 7)) for n in range(2000)}
    trail, seen = [], {}
    for node in build_tree(map(Row, urls)):
        trail[node.level :] = [node.name]
        url = "".join(trail)
        assert url not in seen
        seen[url] = node
        if node.is_directory:
            assert node.kept == sum(other.startswith(url) for other in urls)
    assert {url for url, node in seen.items() if node.row and node.row.url == url} == urls


AWKWARD = [
    *("plain", "a*b", "**", "a,b", "a[1]", "a[", "a(b", "a)", "$", "a$b", "a+", "a.+", "a|b", "a^"),
    *("café", "é,", "a b", "a, b", "%2F", "%2C,", "{a,b}", "a;b=c", "it's", "100%", "a:b", "@"),
]
AWKWARD_QUERIES = ["?", "?a=1", "?a=1&b=*", "?a[]=1,2", "?x={:year}", "?q=\\d", "?q=é,", "?u=/a/"]


def taken_by(rule, urls):
    """The URLs that the rule takes, which must be the same however and wherever it is given."""
    results = []
    for given in ([rule], f"{rule},/unused/"):
        results.append(list(filter(Rules(include=given).allows, urls)))
        excluding = Rules(exclude=given)
        results.append([url for url in urls if not excluding.allows(url)])
    assert all(result == results[0] for result in results)
    return results[0]


@pytest.mark.parametrize("name", AWKWARD)
def test_suggested_rules_take_the_file_or_the_directory_and_no_more(name):
    file = normalize(f"{SITE}/d/{name}")
    inside = [f"{file}/", f"{file}/x", f"{file}/x/y?z=1"]
    others = [f"{file}x", f"{file}?a=1", f"{SITE}/d/", f"{SITE}/d/a", f"{SITE}/d/axb/", f"{SITE}/"]
    urls = [file, *inside, *others]
    assert taken_by(rule_for(file, False), urls) == [file]
    assert taken_by(rule_for(f"{file}/", True), urls) == inside


@pytest.mark.parametrize("query", AWKWARD_QUERIES)
def test_suggested_rules_for_a_url_with_a_query(query):
    url = normalize(f"{SITE}/d/{query}")
    assert taken_by(rule_for(url, False), [url, f"{url}x", f"{SITE}/d/x"]) == [url]


@pytest.mark.parametrize("host", ["example.com", "localhost:8000", "[::1]:8000", "bücher.example"])
def test_suggested_rules_for_a_host(host):
    root = normalize(f"http://{host}/")
    urls = [root, f"{root}a/b", "http://sub.example.com/", "http://localhost:8001/"]
    assert taken_by(rule_for(root, True), urls) == urls[:2]


def test_the_page_is_written_from_a_zipped_package_without_scrapy(tmp_path):
    package = Path(urlrules.__file__).parent
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for file in package.rglob("*.*"):
            if file.suffix != ".pyc":
                egg.write(file, file.relative_to(package.parent))
    code = """
import pathlib, sys
sys.path.insert(0, "project.egg")
from urlrules.report import explain
from urlrules.rules import Rules
assert "project.egg" in explain.__file__ and "urlrules.report.page" not in sys.modules
explain.explain(list, Rules(), explain.Facts(), report=pathlib.Path("report.html"))
assert "scrapy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert "addEventListener" in (tmp_path / "report.html").read_text(encoding="utf-8")
