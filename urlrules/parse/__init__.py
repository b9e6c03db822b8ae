"""From a response to a parsed page, by media type. No crawl state and no Scrapy."""
