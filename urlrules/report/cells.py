"""Keeping what a site sends inert where people read it: in spreadsheets and on terminals."""

FORMULA_OPENERS = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: str) -> str:
    """Return a CSV cell that a spreadsheet shows as text and never runs as a formula."""
    return f"'{value}" if value.startswith(FORMULA_OPENERS) else value


def printable(text: str) -> str:
    """Spell out control characters and invisible ones as Python escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
