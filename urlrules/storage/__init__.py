"""Where a crawl is kept: one contract, on SQLite and on Redis."""
