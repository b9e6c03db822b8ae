"""Answers from a stored crawl alone: why a URL ended as it did, and what other rules would do."""
