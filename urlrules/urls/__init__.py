"""URLs: their one form, their parts, and when two are one page."""
