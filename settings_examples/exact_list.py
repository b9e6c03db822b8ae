"""Exactly the URLs in urls.txt, one a line. Those that fail are listed in skipped.csv.

SCRAPY_SETTINGS_MODULE=settings_examples.exact_list scrapy crawl site -O pages.jsonl
"""

from urlrules.settings import *

URLRULES_URL_FILE = "urls.txt"
URLRULES_DEPTH = 0
URLRULES_SKIPPED = "skipped.csv"
