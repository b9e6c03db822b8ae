"""The rule engine. It knows nothing of Scrapy."""

from urlrules.rules.domains import Domains
from urlrules.rules.errors import RuleError
from urlrules.rules.extensions import Extensions
from urlrules.rules.files import read_lines, read_rules_file
from urlrules.rules.lists import Entry, split_list
from urlrules.rules.rule import Rule
from urlrules.rules.ruleset import Rules
from urlrules.rules.verdict import Verdict
from urlrules.urls.normal import normalize

__all__ = [
    "Domains",
    "Entry",
    "Extensions",
    "Rule",
    "RuleError",
    "Rules",
    "Verdict",
    "normalize",
    "read_lines",
    "read_rules_file",
    "split_list",
]
