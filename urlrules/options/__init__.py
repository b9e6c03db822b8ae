"""The options: their one definition, and where their values come from. No Scrapy."""
