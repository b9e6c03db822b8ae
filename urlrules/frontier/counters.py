"""The names of a round's counters, beside those that `Entry.tally` gives for each outcome."""

#: Pages kept so far, and the size of their content, for the caps.
ITEMS, BYTES = "items", "bytes"
#: A page that would fit under ``max_bytes`` by itself had no room left.
BYTES_FULL = "full"
#: Start URLs that answered with a page.
STARTS_ANSWERED = "started"
#: Start URLs and named sitemaps that answered 404 or 410.
DEAD_SEEDS = "dead-seeds"
#: Sitemap entries that name pages of the site.
SITEMAP_PAGES = "listed"
#: No sitemap gave a page, so links are followed although ``discover`` is ``sitemap``.
LINKS_INSTEAD = "fell-back"
#: How often the scope has grown, and how many of those times off-site URLs were looked at again.
SCOPE_GROWN, SCOPE_REVIEWED = "scope", "scope-reviewed"
#: Calls of ``urlrules remove``.
REMOVALS = "removals"
#: Before a cause: the pages that are kept without all their content.
SHORTFALL = "shortfall/"
