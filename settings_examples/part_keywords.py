"""Keywords for each part of a link: match reports in the sports section, and no advertisements.

SCRAPY_SETTINGS_MODULE=settings_examples.part_keywords scrapy crawl site -a url=example.com
"""

from urlrules.settings import *

# The directory has to match, and so has either the file name or the text of the link.
URLRULES_INCLUDE = ["dir:sport", "file:^match", "link:football"]
URLRULES_EXCLUDE = ["server:^ads.", "dir:/ads/", "link:sponsored"]
