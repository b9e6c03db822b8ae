"""PDF, office and e-book files as text, Markdown or HTML. No crawl state and no Scrapy."""
