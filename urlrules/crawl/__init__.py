"""The Scrapy side: gate, middlewares, scheduler, robots.txt, back-off and rendering."""
