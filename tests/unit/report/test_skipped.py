"""The count of linking pages in the file of skipped rows."""

import csv
import json

from urlrules.outcome import Row
from urlrules.report.explain import Facts, explain
from urlrules.rules import Rules

ROWS = [
    Row("https://example.com/dead", "failed", linked_from=("https://a.b/", "https://a.b/c")),
    Row("https://example.com/listed", "failed"),
    Row("https://example.com/deep", "depth"),
]


def test_failed_rows_count_the_pages_that_link_to_them(tmp_path):
    for name in ("s.jsonl", "s.csv"):
        explain(lambda: ROWS, Rules(), Facts(), skipped=tmp_path / name)
    records = map(json.loads, (tmp_path / "s.jsonl").read_text().splitlines())
    assert [record.get("linked_from") for record in records] == [2, 0, None]
    records = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert [record["linked_from"] for record in records] == ["2", "0", ""]
