"""A stock Scrapy project, with no throttling and no work that the job does not need."""

from benchmarks.peers.job import CONCURRENCY

SPIDER_MODULES = ["benchmarks.peers.spiders"]
DOWNLOADER_MIDDLEWARES = {"benchmarks.peers.fence.Fence": 1}

CONCURRENT_REQUESTS = CONCURRENT_REQUESTS_PER_DOMAIN = CONCURRENCY
DOWNLOAD_DELAY = 0
AUTOTHROTTLE_ENABLED = False
ROBOTSTXT_OBEY = False
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
