"""What a crawl hands over: items, files, progress and its summary."""
