"""The rule that names one file, or one directory or host with all under it."""

import re

_PLAIN = re.compile(r"[a-z]+://[\w.:%~/@=-]*", re.ASCII)
_LIST_SYNTAX = re.compile(r"[,()\[\]{}\\]")
_REGEX_SYNTAX = re.compile(r"[.*+?^$|]")


def rule_for(url: str, is_directory: bool) -> str:
    """Return a rule that means the same in any list, and in a file, an argument or a setting."""
    if _LIST_SYNTAX.search(url):
        # These signs split or join the entries of a list typed as one string. A regex can do
        # without them.
        literal = _LIST_SYNTAX.sub(lambda sign: rf"\x{ord(sign[0]):02x}", url)
        literal = _REGEX_SYNTAX.sub(r"\\\g<0>", literal)
        return f"re:^{literal}{'' if is_directory else '$'}"
    if not is_directory:
        return f"exact:{url}"
    return url if _PLAIN.fullmatch(url) else f"prefix:{url}"
