"""What the HTML report's script reads: the tree, advice and rules, packed for JSON."""

import re
from collections.abc import Sequence

from urlrules.options.definition import RULE_LISTS
from urlrules.options.spelling import Interface, respell, spell
from urlrules.outcome import REASONS, Row
from urlrules.report.advice import BLOCKING_REASONS, Adviser
from urlrules.report.cells import FORMULA_OPENERS, printable
from urlrules.report.facts import Facts
from urlrules.report.portable import export_rules
from urlrules.report.suggest import rule_for
from urlrules.report.tree import OTHER_LINKS, Node
from urlrules.rules import Rules
from urlrules.rules.sites import WEB_SCHEMES
from urlrules.urls.normal import with_unicode_host
from urlrules.urls.parts import hostname, without_user_info

#: Stands for a URL that the reader will paste.
_ANY_URL = "https://any.invalid/url"
_LONGEST_COMMAND = 8000
_NEEDS_NO_ESCAPE = re.compile(r"[\w!$%&()*+./:;=?@~-]*", re.ASCII)


def page_data(nodes: Sequence[Node], rules: Rules, facts: Facts) -> dict[str, object]:
    """Return the data that page_data.js unpacks."""
    packer = _Packer(rules, facts.interface)
    punycoded = (node.name for node in nodes if not node.level and "xn--" in node.name)
    return {
        "nodes": packer.tree(nodes),
        "rules": export_rules(
            rules,
            facts.skip_extensions,
            ignore_case=facts.ignore_case,
            pack=lambda reason, rule: packer.outcome(Row(_ANY_URL, reason, rule)),
        ),
        "shared": list(packer.shared),
        "optionNames": {name: spell(facts.interface, name) for name in (*RULE_LISTS, "sitemap")},
        "hasIncludes": any((rule.list, rule.group) == ("include", "url") for rule in rules.rules),
        "reasons": list(REASONS),
        "blockingReasons": BLOCKING_REASONS,
        "stripParams": list(facts.strip_params),
        "unicodeHosts": {hostname(url): hostname(with_unicode_host(url)) for url in punycoded},
        "formulaOpeners": FORMULA_OPENERS,
        "command": _command(rules, facts),
    }


def detail_of(row: Row, interface: Interface) -> str:
    """Return the cause of a row's outcome in plain words, with any option spelt for the user."""
    if row.detail and row.reason != "trap":
        return row.detail  # It may quote the site.
    return respell(interface, row.detail or REASONS[row.reason]) if row.reason else ""


class _Packer:
    """Puts each value that may repeat into ``shared`` once, and gives its index.

    Text that names a node's URL is cut into the pieces around that URL, which most nodes share.
    """

    def __init__(self, rules: Rules, interface: Interface) -> None:
        self.shared: dict[object, int] = {None: 0}
        self._interface = interface
        self._spelt: dict[str, int] = {}
        self._adviser = Adviser(rules, interface)

    def tree(self, nodes: Sequence[Node]) -> list[list[object]]:
        packed = []
        urls: list[str] = []
        for node in nodes:
            urls[node.level :] = [urls[node.level - 1] + node.name if node.level else node.name]
            url, row, has_rules = urls[-1], node.row, urls[0] != OTHER_LINKS
            entry: list[object] = [
                node.level,
                printable(node.name),
                self.outcome(row) if row else 0,
                self._url(row and row.referrer),
                self._rule(url, is_directory=False) if has_rules and row else 0,
                self._rule(url, is_directory=True) if has_rules and node.is_directory else 0,
            ]
            if row and row.linked_from:
                entry.append([self._url(page) for page in sorted(row.linked_from)])
            packed.append(entry)
        return packed

    def outcome(self, row: Row) -> int:
        advice = self._adviser.advise(row)
        return self._share(
            (
                row.reason or "kept",
                row.rule,
                printable(detail_of(row, self._interface)),
                row.status,
                advice and advice.text,
                _around(row.url, advice.paste) if advice and advice.paste else None,
            )
        )

    def _rule(self, url: str, is_directory: bool) -> int:
        """Share what follows the option's name, which is the same for every list of rules."""
        rule = rule_for(url, is_directory)
        if _NEEDS_NO_ESCAPE.fullmatch(url):  # Nearly all: one spelling serves them, to save time.
            rule, url = rule.replace(url, _ANY_URL), _ANY_URL
        if rule not in self._spelt:
            spelt = spell(self._interface, "exclude", rule).partition("exclude")[2]
            self._spelt[rule] = self._share(_around(url, spelt))
        return self._spelt[rule]

    def _url(self, url: str | None) -> int:
        return self._share(url and printable(url))

    def _share(self, value: object) -> int:
        return self.shared.setdefault(value, len(self.shared))


def _around(url: str, text: str) -> tuple[str, ...]:
    return tuple(text.split(url)) if url and url.isprintable() else (text,)


def _command(rules: Rules, facts: Facts) -> dict[str, object]:
    """Return the command that explains a URL in full. ``options`` is None if they are too long."""
    if facts.state:
        return {"name": "why", "options": spell("command", "state", without_user_info(facts.state))}
    lists = {name: [rule.text for rule in rules.rules if rule.list == name] for name in RULE_LISTS}
    lists["skip_extensions"] = sorted(facts.skip_extensions)
    if rules.schemes != set(WEB_SCHEMES):
        lists["schemes"] = sorted(rules.schemes)
    given = [spell("command", name, texts) for name, texts in lists.items() if texts]
    if facts.ignore_case:
        given.append(spell("command", "ignore_case", True))
    options = " ".join(given)
    return {"name": "check", "options": options if len(options) <= _LONGEST_COMMAND else None}
