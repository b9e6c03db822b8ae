"""The one decision on whether a URL may be requested, for the middlewares and for ``site``."""

from collections.abc import Set
from typing import Literal, NamedTuple

from urlrules.filtering.scope import Scope
from urlrules.options.definition import Options
from urlrules.options.sources import rule_lists
from urlrules.outcome import Ruling
from urlrules.rules import Domains, Extensions, Rules, normalize

#: Only a "page" has to satisfy the includes to be fetched, and only it meets the default
#: extensions. A "sitemap" meets no extension at all.
Kind = Literal["page", "start", "sitemap", "media"]


class Decision(NamedTuple):
    fetch: bool
    #: Why it is not fetched, or is fetched but not kept.
    ruling: Ruling | None
    #: The URL in the form that rules see.
    form: str
    inside: bool = True


class Gate:
    def __init__(
        self, options: Options, scope: str | None = None, extensions: Set[str] = frozenset()
    ) -> None:
        self.rules = Rules(
            **rule_lists(options), schemes=options.schemes, ignore_case=options.ignore_case
        )
        self.scope = Scope(scope, Domains(options.allowed_domains))
        typed = Extensions(options.skip_extensions or ())
        default = Extensions(sorted(extensions - self.rules.named_extensions))
        self._extensions: dict[Kind, Extensions] = {
            "page": default if options.skip_extensions is None else typed,
            "start": typed,
            "media": typed,
            "sitemap": Extensions(()),
        }

    def decide(
        self,
        url: str,
        text: str = "",
        kind: Kind = "page",
        *,
        roams: bool = False,
        media_type: str | None = None,
    ) -> Decision:
        """Go through the stages in order. With ``roams``, being off-site is no bar."""
        form = normalize(url)
        if form is None:
            return Decision(False, Ruling("malformed"), url)
        if form.partition(":")[0] not in self.rules.schemes:
            return Decision(False, Ruling("scheme"), form)
        inside = self.scope.covers(form)
        if not inside and not roams:
            return Decision(False, Ruling("off-site"), form, False)
        if extension := self._extensions[kind].match(form):
            return Decision(False, Ruling("extension", extension), form, inside)
        verdict = self.rules.check(form, text, media_type=media_type) if self.rules.rules else None
        if verdict is None or verdict.reason is None:
            return Decision(True, None, form, inside)
        fetch = verdict.allowed or (verdict.reason == "not-included" and kind != "page")
        return Decision(fetch, Ruling(verdict.reason, verdict.rule), form, inside)
