"""What a crawl knows, and where it keeps it."""
