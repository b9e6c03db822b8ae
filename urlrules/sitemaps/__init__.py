"""Sitemaps, feeds and URL lists."""
