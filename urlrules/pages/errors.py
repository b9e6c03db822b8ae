"""Why a response cannot be read."""


class TooLarge(Exception):
    """A page or sitemap is past one of the limits. The message says which, in plain words."""


class NotASitemap(Exception):
    """The bytes are no sitemap, feed or list of URLs."""


class CutShort(Exception):
    """A sitemap stops before its end. The message is a clause: "it ends before </urlset>"."""
