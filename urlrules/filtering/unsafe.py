"""Links that would log out or change something if they were requested with a login."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote

from urlrules.extract.tree import words
from urlrules.outcome import Refusal
from urlrules.rules import Rule, normalize

_LOG_OUT = (
    r"(?:log|sign)[-_ ]?(?:me[-_ ]?)?(?:out|off)|end[-_]?session|abmelden|ausloggen|uitloggen"
    r"|d[eé]conne(?:xion|cter)|cerrar[-_ ]sesi[oó]n"
)
_HAS_LOG_OUT = re.compile(rf"(?:\b|_|user|do)(?:{_LOG_OUT})(?![a-z])")
_SAYS_LOG_OUT = re.compile(rf"\W*(?:{_LOG_OUT})(?: \(.*\))?\W*", re.IGNORECASE)
#: Verbs that name an action wherever they stand alone.
_DESTRUCTIVE = words(
    "delete del remove destroy erase purge revoke deactivate unsubscribe unwatch unfollow rollback"
)
#: These name pages too, so they count only with an id or a token, or as an action parameter.
_VERBS = _DESTRUCTIVE | words(
    "accept activate approve ban block cancel clear close confirm decline disable dismiss downvote"
    " enable follow leave like lock mark markpatrolled markread publish reject reset restore revert"
    " subscribe toggle trash unblock undelete undo unlike unlock unpublish upvote vote watch"
)
#: As in /watch?v=1, /block/7 or /trash/7, these show the thing that their id names.
_ALSO_NOUNS = words("watch block trash lock mark")
_OBJECTS = words("account all cart comment item me page post profile session user")
_ACTION_PARAMS = words("action act do op cmd command task mode method _method func function")
#: Opening an editor takes a lock on the page in some wikis.
_ACTIONS = _VERBS | words("add archive create edit move protect save send submit update")
_CSRF = re.compile(r"[cx]srf|nonce$|^(?:sesskey|sectok|authenticity_token|form_?(?:token|key))$")
#: Folders of articles. An application may also be mounted at one of the second kind.
_MANUALS = words("article articles faq guide guides help howto kb manual reference tutorials")
_SITES = words("blog doc docs documentation index.php library wiki")
_SCRIPT = re.compile(r"\.(?:php|aspx?|ashx|jsp|do|action|cgi|pl|cfm|json)$|;.*")
_ARTICLE = re.compile(r"\.(?:x?html?|md|txt)$")
_ASSET = re.compile(r"\.(?:m?js|css|svg|png|gif|jpe?g|webp|ico|woff2?|pdf|docx|pptx|xlsx)$")
_ID = re.compile(r"\d+|(?=.*\d)[\da-f-]{8,}|(?=.*\d)\w{16,}")
_NAMES_A_THING = re.compile(r"id$|^(?:file|item|name|page|path|title)$")
_GLUED = re.compile(rf"({'|'.join(sorted(_DESTRUCTIVE))})({'|'.join(sorted(_OBJECTS))})")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class UnsafeLinks:
    """Refuses such links, except those that an include names exactly."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        typed = (rule.shape.body for rule in rules if rule.list == "include")
        self._named = {unquote(normalize(body) or body) for body in typed}

    def refusal(self, url: str, text: str = "", *, is_link: bool = True) -> Refusal | None:
        """A token alone marks a link as an action, but not a script's request for data."""
        action = unsafe_action(url, text, token_suffices=is_link)
        if action is None:
            return None
        form = unquote(normalize(url) or url)
        if self._named & {form, "/" + form.split("/", 3)[-1]}:
            return None
        return Refusal("unsafe", action)


def unsafe_action(url: str, text: str = "", *, token_suffices: bool = True) -> str | None:
    """The word for what requesting a URL would do, if that is more than showing a page."""
    place, _, query = re.sub("#!?", "/", url).partition("?")
    segments = [unquote(it) for it in place.split("/")[3:] if it]
    params = [(name.lower(), value) for name, value in parse_qsl(query, keep_blank_values=True)]
    if segments and _ASSET.search(segments[-1]):
        return None
    if action := _in_query(params) or _in_path(segments, text, params):
        return action
    has_csrf = any(_CSRF.search(name) for name, _ in params)
    if has_csrf or any(name in ("token", "_token") for name, _ in params):
        verb = next((word for it in segments[-2:] for word in _words(it) if word in _VERBS), None)
        if _HAS_LOG_OUT.search(place.lower()):
            return "logout"
        return verb or ("token" if has_csrf and token_suffices else None)
    return None


def _in_query(params: list[tuple[str, str]]) -> str | None:
    for name, value in params:
        lower = value.lower()
        is_action = name in _ACTION_PARAMS or (name == "a" and value.isalpha())
        # Front controllers name their route in a parameter: ?route=account/logout.
        is_route = name in ("route", "r", "page", "p", "controller", "view") and value == lower
        if _HAS_LOG_OUT.match(name.removeprefix("user_")) or (
            (is_action or is_route or (name == "title" and ":" in value))
            and _HAS_LOG_OUT.search(lower)
            and (is_action or len(_words(value)) <= 3)
        ):
            return "logout"
        if is_action and (verb := next((it for it in _words(value) if it in _ACTIONS), None)):
            return verb
        if is_route and "/" in value and (last := value.rpartition("/")[2]) in _DESTRUCTIVE:
            return last
        if (first := re.split("[-_]", name)[0]) in _DESTRUCTIVE or name == "add-to-cart":
            return first
    return None


def _in_path(segments: list[str], text: str, params: list[tuple[str, str]]) -> str | None:
    names = [_SCRIPT.sub("", it.lower()) for it in segments]
    folders = {it.lower() for it in segments[:-1]}
    in_manual, in_site = bool(folders & _MANUALS), bool(folders & _SITES)
    in_application = not in_manual and not in_site
    if in_application and _SAYS_LOG_OUT.fullmatch(text):
        return "logout"
    has_id_param = any(_NAMES_A_THING.search(name) or it.isdecimal() for name, it in params)
    if in_application and has_id_param and text.lower() in _DESTRUCTIVE:
        return text.lower()
    for index in range(max(0, len(names) - 3), len(names)):
        name, parts = names[index], _words(_SCRIPT.sub("", _ARTICLE.sub("", segments[index])))
        is_static = bool(_ARTICLE.search(names[-1])) and not params
        if _HAS_LOG_OUT.search(name):
            is_title = segments[index][0].isupper() and ":" not in name
            is_article = in_manual or (in_site and (is_static or is_title))
            is_phrase = len(_words(_HAS_LOG_OUT.sub(" ", _ARTICLE.sub("", name)))) > 1
            is_folder = is_static and index < len(names) - 1
            if not (is_article or is_phrase or is_folder):
                return "logout"
        if not parts or is_static:
            continue
        if glued := _GLUED.fullmatch(name):
            parts = list(glued.groups())
        verb = parts[0]
        follows_id = index > 0 and bool(_ID.fullmatch(names[index - 1]))
        takes_id = has_id_param or any(map(_ID.fullmatch, names[index + 1 : index + 2]))
        if len(parts) == 1 and verb in _VERBS:
            is_bare = verb in _DESTRUCTIVE and in_application
            if is_bare or follows_id or (takes_id and verb not in _ALSO_NOUNS):
                return verb
        elif len(parts) == 2 and (found := _DESTRUCTIVE.intersection(parts)):
            names_object = in_application and not _OBJECTS.isdisjoint(parts)
            if takes_id or names_object:
                return min(found)
    return None


def _words(name: str) -> list[str]:
    """The words of ``delete_post``, ``delete-post`` or ``deletePost``."""
    return [word.lower() for word in _WORD.findall(name)]
