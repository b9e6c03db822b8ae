"""Telling an endless family of pages from a long one."""
