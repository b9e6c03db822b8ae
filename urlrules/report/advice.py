"""What would help: for each reason, the change that brings a URL into the crawl."""

from typing import NamedTuple

from urlrules.options.definition import OPTIONS
from urlrules.options.spelling import Interface, Value, respell, spell, spell_setting
from urlrules.outcome import Row
from urlrules.report.suggest import rule_for
from urlrules.rules import Rules
from urlrules.urls.parts import hostname

#: The reasons for which a page's links go unread, so that pages behind it stay undiscovered.
BLOCKING_REASONS = (
    "off-site", "excluded", "not-included", "low-value", "removed", "trap", "depth", "robots",
    "unsafe", "too-large", "nofollow", "needs-browser", "page-limit", "size-limit", "failed",
)  # fmt: skip

_OWN_SITE = "No rule overrides that. If the site is yours, change it there, or stop obeying"
_ROBOTS_META = {
    "noindex": f"The page asks not to be indexed. {_OWN_SITE} such requests.",
    "nofollow": f"Its referrers say nofollow. {_OWN_SITE} such requests.",
}
_IN_WORDS = {
    "malformed": "Correct the link on the page where it was found.",
    "scheme": "It is left out for its scheme; 'schemes' lists those that are crawled.",
    "low-value": "Crawl without 'skip_low_value'.",
    "removed": "Let it back in with 'urlrules remove --undo'.",
    "depth": "Raise 'depth', or start nearer to it.",
    "ignored": "No rule helps. Look for the project's request_scheduled handler that refused it.",
    "no-sitemap": "If the site has a sitemap elsewhere, give its URL as 'sitemap'.",
    "redirect": "Nothing is lost here: look up the URL that it redirects to.",
    "too-large": "Raise its limit: DOWNLOAD_MAXSIZE for bytes, or 'max_links' for links.",
    "duplicate": "Nothing is lost: the same content is kept under another URL.",
    "thin": "Lower 'min_text', or name the page's content with 'selector'.",
    "needs-browser": "Install Chromium or name it with 'browser', and let 'render' use it.",
    "page-limit": "Raise 'max_pages', exclude pages that you do not need, or let the crawl finish.",
    "size-limit": "Raise 'max_bytes', or exclude pages that you do not need.",
}


class Advice(NamedTuple):
    """A sentence on what would help, and the option to add where one can be given in full."""

    text: str
    paste: str = ""
    #: The same as the name of the option and its value, for trying it.
    change: tuple[str, Value] | None = None


class Adviser:
    """Says what would bring a skipped or failed URL into a crawl that had these rules."""

    def __init__(self, rules: Rules, interface: Interface) -> None:
        self._interface = interface
        self._groups = {(rule.list, rule.group) for rule in rules.rules}
        self._index_excludes = {rule.text for rule in rules.rules if rule.list == "index_exclude"}
        obey_none = spell_setting(interface, "ROBOTSTXT_OBEY", False)
        self._by_reason = {
            **{reason: Advice(respell(interface, text)) for reason, text in _IN_WORDS.items()},
            **{it: self._adding(text, "robots_meta", False) for it, text in _ROBOTS_META.items()},
            "robots": Advice(f"robots.txt stands in the way. {_OWN_SITE} robots.txt.", obey_none),
        }

    def advise(self, row: Row) -> Advice | None:
        """Return what would help, or ``None`` for a kept page."""
        rule = row.rule
        match row.reason:
            case "off-site":
                text = "Includes do not widen the crawl's scope. Allow the host."
                return self._adding(text, "allowed_domains", hostname(row.url))
            case "excluded":
                exclude = self._spell("exclude", rule)
                return Advice(f"An exclude beats every include: remove or narrow {exclude}.")
            case "content-type" if rule:
                return Advice(f"Remove or narrow {self._spell('exclude', rule)}.")
            case "content-type":
                option = self._spell("index_include")
                return Advice(f"Give {option} a 'type:' rule for it, beside 'type:text/html'.")
            case "extension":
                return self._for_extension(rule or "")
            case "not-included":
                return self._for_unmet("include", row.url)
            case "not-indexed" if rule in self._index_excludes:
                return Advice(f"Remove or narrow {self._spell('index_exclude', rule)}.")
            case "not-indexed":
                return self._for_unmet("index_include", row.url)
            case "trap" if rule and rule in OPTIONS:
                text = f"If these are real pages, raise {self._spell(rule)} or turn it off."
                return self._adding(text, rule, 0)
            case "trap" | "depth" if rule and rule.isupper():
                return Advice(f"Raise the Scrapy setting {rule}.")
            case "robots" if "could not be read" in (row.detail or ""):
                return Advice("No rule helps. Crawl again when robots.txt answers.")
            case "unsafe":
                # Alone, a first include would leave out all else.
                rest = [] if ("include", "url") in self._groups else ["/**"]
                text = "If it is safe to request while logged in, name it in an include."
                return self._adding(text, "include", [*rest, f"exact:{row.url}"])
            case "failed":
                return self._for_failure(row.status)
        return self._by_reason.get(row.reason or "")

    def _spell(self, option: str, value: Value | None = None) -> str:
        return spell(self._interface, option, value)

    def _adding(self, text: str, option: str, value: Value) -> Advice:
        return Advice(text, self._spell(option, value), (option, value))

    def _for_extension(self, extension: str) -> Advice:
        typed = self._spell("skip_extensions")
        text = f"Ask for these files. If you gave {typed}, also take the extension out of it."
        for option in ("include", "index_include"):
            if (option, "ext") in self._groups:
                return self._adding(text, option, f"ext:{extension}")
        # Alone, a first rule on extensions would keep these files and no page.
        return self._adding(text, "index_include", [f"ext:{extension}", "type:text/html"])

    def _for_unmet(self, option: str, url: str) -> Advice:
        groups = {group for name, group in self._groups if name == option}
        if option == "include":
            groups.discard("ext")  # That group decides what is kept, not what is fetched.
        elif ("include", "ext") in self._groups:
            groups.add("ext")
        on_parts = "The includes on one part of the URL, such as dir: or ext:, must be satisfied"
        if "url" not in groups:
            # A first rule on whole URLs would be one more condition, and leave out all else.
            return Advice(f"{on_parts}. Widen them.")
        text = f"Add a rule that matches to those that you gave as {self._spell(option)}."
        if len(groups) > 1:
            text += f" {on_parts} too."
        return self._adding(text, option, rule_for(url, is_directory=False))

    def _for_failure(self, status: int) -> Advice:
        if status in (404, 410):
            return Advice("The page does not exist. Correct or remove the links to it.")
        if status in (401, 403):
            return Advice(
                "The site refuses the crawler. It may want a login or another USER_AGENT."
            )
        if status == 429:
            return Advice(f"The site wants fewer requests. Slow down with {self._spell('delay')}.")
        return Advice("No rule helps. If the cause may pass, crawl again later.")
