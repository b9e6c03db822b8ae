"""Scrapy settings for a process that is there to run ``site``: this project, and the command.

What ``site`` needs in any project, it sets itself: see `urlrules.site.scrapy_settings`.
"""

import os
import sys

# Scrapy's cookie handling would download the public suffix list in mid-crawl. This has it use the
# copy that is installed, so that a crawl contacts the sites that it was given and no other.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")

BOT_NAME = "urlrules"
SPIDER_MODULES = ["urlrules.spiders"]
ADDONS = {"urlrules.Addon": 100}

LOG_LEVEL = "INFO"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
FEED_MODE = "append"
# ``scrapy crawl`` checks the format of -O before there is a spider to add these.
FEED_EXPORTERS = {
    "llms": "urlrules.output.llms.LlmsExporter",
    "llms-full": "urlrules.output.llms.LlmsFullExporter",
}

EXTENSIONS = {"urlrules.site.gc_tuning.GcTuning": 0}
ASYNCIO_EVENT_LOOP = None if sys.platform == "win32" else "uvloop.Loop"
_HTTP = "urlrules.fetch.handler.HttpHandler"
DOWNLOAD_HANDLERS = {
    "http": _HTTP,
    "https": _HTTP,
    "data": None,
    "file": None,
    "ftp": None,
    "s3": None,
}
