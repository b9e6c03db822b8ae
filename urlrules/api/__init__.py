"""``urlrules.crawl`` and ``urlrules.acrawl``.

Scrapy runs once in a process, and takes over its logging and signals. So each crawl gets a worker
process of its own: `worker` and `delivery` run there, and the other modules in the caller's.
"""
