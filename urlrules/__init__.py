"""URL rules for Scrapy, and a site crawl that explains every page left out."""

__version__ = "0.1.0"
