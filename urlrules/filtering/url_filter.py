"""The one decision on whether a URL may be requested, for the middlewares and for ``site``."""

from collections.abc import Set
from typing import Literal, NamedTuple

from urlrules.filtering.scope import Scope
from urlrules.options.definition import Options
from urlrules.options.sources import rule_lists
from urlrules.outcome import Refusal
from urlrules.rules import Domains, Extensions, RuleError, Rules, normalize
from urlrules.rules.lists import quoted
from urlrules.rules.routes import names_route
from urlrules.urls.routes import normal_route

#: Only a "page" has to satisfy the includes to be fetched, and only it meets the default
#: extensions. "media" is a pipeline's download. A "sitemap" meets no extension at all, nor does a
#: "resource", such as robots.txt or a script.
Kind = Literal["page", "start", "media", "sitemap", "resource"]


class FilteredUrl(NamedTuple):
    """A URL that has been through the filter."""

    fetch: bool
    #: Why it is not fetched, or is fetched but not kept.
    refusal: Refusal | None
    #: The URL in the form that rules see, with its route.
    form: str
    inside: bool = True


class UrlFilter:
    """Applies scheme, scope, extensions and rules to a URL.

    With no ``scope`` it serves a spider other than ``site``, to which a fragment means nothing.
    """

    def __init__(
        self, options: Options, scope: str | None = None, extensions: Set[str] = frozenset()
    ) -> None:
        self.rules = Rules(
            **rule_lists(options), schemes=options.schemes, ignore_case=options.ignore_case
        )
        self._reads_routes = scope is not None
        if not self._reads_routes:
            _refuse_routes(self.rules)
        self.scope = Scope(scope, Domains(options.allowed_domains))
        typed = Extensions(options.skip_extensions or ())
        default = Extensions(sorted(extensions - self.rules.named_extensions))
        self._extensions: dict[Kind, Extensions] = {
            "page": default if options.skip_extensions is None else typed,
            "start": typed,
            "media": typed,
            "sitemap": Extensions(()),
            "resource": Extensions(()),
        }

    @property
    def skipped_extensions(self) -> Extensions:
        """Those that a link is skipped for."""
        return self._extensions["page"]

    def decide(
        self,
        url: str,
        text: str = "",
        kind: Kind = "page",
        *,
        may_leave_site: bool = False,
        media_type: str | None = None,
    ) -> FilteredUrl:
        """Go through the stages in order. With ``may_leave_site``, being off-site is no bar."""
        form = normalize(url)
        if form is None:
            return FilteredUrl(False, Refusal("malformed"), url)
        if form.partition(":")[0] not in self.rules.schemes:
            return FilteredUrl(False, Refusal("scheme"), form)
        requested = form
        if "#" in url and self._reads_routes:
            form += normal_route(url)
        inside = self.scope.covers(form)
        if not inside and not may_leave_site:
            return FilteredUrl(False, Refusal("off-site"), form, False)
        if extension := self._extensions[kind].match(requested):
            return FilteredUrl(False, Refusal("extension", extension), form, inside)
        verdict = self.rules.check(form, text, media_type=media_type) if self.rules.rules else None
        if verdict is None or verdict.reason is None:
            return FilteredUrl(True, None, form, inside)
        fetch = verdict.allowed or (verdict.reason == "not-included" and kind != "page")
        return FilteredUrl(fetch, Refusal(verdict.reason, verdict.rule), form, inside)


def _refuse_routes(rules: Rules) -> None:
    for rule in rules.rules:
        if names_route(rule.shape) and rule.kind != "re":
            raise RuleError(
                f"{rule.list} rule {quoted(rule.text)}: it has '#', and a fragment never reaches a "
                "server. Only the site spider crawls routes. Type '%23' for a '#' in a path."
            )
