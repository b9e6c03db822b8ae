"""The rule that names one file, or one directory or host with all under it."""

import re

_PLAIN = re.compile(r"[a-z]+://[\w.:%~/@=-]*", re.ASCII)


def rule_for(url: str, is_directory: bool) -> str:
    """Return a rule that means the same in any list, and in a file, an argument or a setting."""
    if "," in url:
        # A list in one string needs '\,' and a rules file a bare ','. A regex can do without both.
        literal = re.escape(url).replace(",", r"\x2c")
        return f"re:^{literal}{'' if is_directory else '$'}"
    url = url.replace("{:", "%7B:")  # or it could be read as a date macro
    if not is_directory:
        return f"exact:{url}"
    return url if _PLAIN.fullmatch(url) else f"prefix:{url}"
