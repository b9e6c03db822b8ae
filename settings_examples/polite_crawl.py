"""A slow, bounded crawl that says who is calling. Run it again to continue or to resync.

SCRAPY_SETTINGS_MODULE=settings_examples.polite_crawl scrapy crawl site -a url=example.com
"""

from urlrules.settings import *

USER_AGENT = "example-bot/1.0 (+https://example.com/bot)"

URLRULES_CONCURRENCY = 1
URLRULES_DELAY = 1  # A longer Crawl-delay in robots.txt wins.
URLRULES_MAX_PAGES = 1000
URLRULES_SKIP_LOW_VALUE = True
URLRULES_STATE = "state"
