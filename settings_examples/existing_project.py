"""Lines for the settings.py of a Scrapy project. They filter every spider in it."""

ADDONS = {"urlrules.Addon": 100}

URLRULES_EXCLUDE = ["/cart/", "?sort="]
URLRULES_INDEX_EXCLUDE = ["/category/"]  # followed, but its items are dropped
URLRULES_SKIP_EXTENSIONS = ["zip"]
URLRULES_SKIPPED = "skipped/%(name)s.jsonl"
