"""The programs that urlrules is compared with: a stock Scrapy project, and Crawlee."""
