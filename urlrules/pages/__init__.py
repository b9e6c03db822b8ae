"""Bytes or text in, values out: links, content and sitemaps. No Scrapy, no I/O."""
