"""Crawling with a login: credentials, the login form, and a session that may expire."""
