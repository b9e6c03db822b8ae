"""The output of ``urlrules check``."""

import io
import json

from urlrules.cli.check import run_check
from urlrules.rules import Rules

RULES = Rules(
    include="/docs/*, /blog/", exclude="?sort=", index_exclude="dir:tag", skip_extensions="pdf"
)
URLS = [f"https://a.com/{path}" for path in ("docs/a", "docs/?sort=1", "blog/tag/", "b", "b.pdf")]


def check(urls, *, as_json, rules=RULES, link_text=""):
    out = io.StringIO()
    return run_check(rules, urls, as_json=as_json, link_text=link_text, out=out), out.getvalue()


def test_json_gives_one_object_for_each_url():
    all_allowed, output = check([*URLS, "", ' "junk"\n'], as_json=True)
    rows = [json.loads(line) for line in output.splitlines()]
    assert not all_allowed
    assert [row["url"] for row in rows] == [*URLS, '"junk"']
    assert [(row["allowed"], row["reason"], row["rule"], row["kind"]) for row in rows] == [
        (True, None, "/docs/*", "glob"),
        (False, "excluded", "?sort=", "query"),
        (True, "not-indexed", "dir:tag", "dir"),
        (False, "not-included", None, None),
        (False, "extension", "pdf", None),
        (False, "malformed", None, None),
    ]
    assert rows[1]["meaning"] == "the query has 'sort' with any value"


def test_text_says_how_the_rule_was_read():
    assert check(URLS[1:2], as_json=False)[1].splitlines() == [
        "skipped  https://a.com/docs/?sort=1",
        "         excluded: An exclude rule matches.",
        "         exclude '?sort=' (read as query): the query has 'sort' with any value",
    ]


def test_text_lists_the_includes_that_a_url_missed():
    output = check(URLS[3:4], as_json=False)[1]
    assert "include '/docs/*'" in output and "include '/blog/'" in output


def test_a_url_that_is_followed_but_not_kept_counts_as_allowed():
    all_allowed, output = check(URLS[2:3], as_json=False)
    assert all_allowed and output.startswith("followed ")


def test_link_text_reaches_the_rules():
    rules = Rules(exclude="link:logout")
    assert not check(URLS[:1], as_json=False, rules=rules, link_text="Logout")[0]


def test_control_characters_do_not_reach_the_terminal():
    assert check(["a\x1b[2J"], as_json=False)[1].startswith(r"skipped  a\x1b[2J")
