"""The current documentation of a site as Markdown, with a report on what was left out.

SCRAPY_SETTINGS_MODULE=settings_examples.documentation_site scrapy crawl site -a url=example.com
"""

from urlrules.settings import *

URLRULES_INCLUDE = ["/docs/**"]
URLRULES_EXCLUDE = [r"^/docs/v\d+/", "/_sources/", "?print="]
URLRULES_CONTENT = "markdown"
URLRULES_REPORT = "report.html"

FEEDS = {"pages.jsonl": {"format": "jsonlines", "overwrite": True}}
