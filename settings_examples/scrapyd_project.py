"""Lines for the end of the settings.py of a Scrapy project that is deployed to Scrapyd."""

ADDONS = {"urlrules.Addon": 100}

# Scrapyd lists a project's spiders without its add-ons. "shop" is the project's own name.
SPIDER_MODULES = ["urlrules.spiders", "shop.spiders"]

URLRULES_EXCLUDE = ["/cart/"]  # A job's own excludes are added to this.
URLRULES_SKIPPED = "skipped/%(_job)s.jsonl"
