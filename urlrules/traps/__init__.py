"""Crawler traps: telling an endless series of pages from a long one."""
