"""The errors whose message is all that a user needs to see."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the fix."""


class TooLarge(Exception):
    """A page or sitemap is past one of the limits. The message says which, in plain words."""


class NotASitemap(Exception):
    """The bytes are no sitemap, feed or list of URLs."""


class CutShort(Exception):
    """A sitemap stops before its end. The message is a clause: "it ends before </urlset>"."""
