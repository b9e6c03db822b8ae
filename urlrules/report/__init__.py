"""Explanations of a crawl: summary, hints, skipped rows, site tree and HTML page."""
