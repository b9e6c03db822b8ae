"""Every line of rule-cases.jsonl: rules, and under each verdict the URLs that must get it."""

import json
import re
from pathlib import Path

import pytest

from urlrules.rules import RuleError, Rules

LINES = (Path(__file__).parent / "rule-cases.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: str(case["rules"]))
def test_case(case):
    if "error" in case:
        with pytest.raises(RuleError, match=re.escape(case["error"])):
            Rules(**case["rules"])
        return
    rules = Rules(**case["rules"])
    for expected in case.keys() - {"rules"}:
        for link in case[expected]:
            url, text = (link, "") if isinstance(link, str) else link
            verdict = rules.check(url, text)
            assert (verdict.reason or "allowed") == expected, url
            assert verdict.indexed == (expected == "allowed")
            assert rules.allows(url, text) == (expected in ("allowed", "not-indexed"))
    assert all(rule.meaning for rule in rules.rules)
