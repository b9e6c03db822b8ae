"""The spiders, installed as ``urlrules.spiders``."""
