"""The examples in docs/rules.md and docs/translating.md."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest

from urlrules.rules import Rules

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "rules.md").read_text(encoding="utf-8")
ROWS = [
    [cell.strip(" `") for cell in line.split("|")[2:5]]
    for line in (DOCS / "translating.md").read_text(encoding="utf-8").splitlines()
    if line.endswith("` |")
]


def block(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.mark.parametrize(("option", "kept", "left"), ROWS)
def test_a_translation(option, kept, left):
    name, _, value = option.partition("=")
    rules = Rules(**{name: value})
    assert rules.check(urljoin("https://example.com", kept)).indexed
    assert not rules.check(urljoin("https://example.com", left)).indexed


def test_each_kind_has_an_example_of_that_kind():
    examples = dict(re.findall(r"^\| `(\w+):` \|.*\| `(.+)` \|$", MANUAL, re.MULTILINE))
    assert len(examples) == 14
    assert [rule.kind for rule in Rules(include=examples.values()).rules] == list(examples)


def test_the_rules_file(tmp_path):
    (tmp_path / "rules.txt").write_text(block("ini"))
    rules = Rules.from_file(tmp_path / "rules.txt")
    urls = [f"https://example.com/DOCS/{end}" for end in ("a", "?sort=1", "a.zip")]
    assert [rules.check(url).reason for url in urls] == [None, "excluded", "extension"]


def test_the_python_example():
    names = {}
    exec(block("python"), names)
    assert names["verdict"].reason == "excluded"
