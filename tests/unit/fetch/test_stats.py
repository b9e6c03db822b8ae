"""The lean stats beside Scrapy's own."""

import asyncio

import pytest
from scrapy import Request
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.http import Response
from scrapy.utils.test import get_crawler

from urlrules.fetch.stats import LeanDownloaderStats


@pytest.mark.parametrize(
    "url", ["http://a.example", "https://a.example:8/b;c?d=é#f", "http://[::1]/?"]
)
@pytest.mark.parametrize("headers", [{}, {"A": ["1", "22"], "Bb": "", "C": None}])
@pytest.mark.parametrize(("method", "status", "body"), [("GET", 200, b""), ("POST", 799, b"abc")])
def test_they_count_the_same(url, headers, method, status, body):
    request = Request(url, method=method, headers=headers, body=body)
    response = Response(url, status, headers, body)
    stock, lean = (it.from_crawler(get_crawler()) for it in (DownloaderStats, LeanDownloaderStats))
    stock.process_request(request)
    stock.process_response(request, response)
    asyncio.run(lean.process_request(request))
    assert asyncio.run(lean.process_response(request, response)) is response
    assert lean.stats.get_stats() == stock.stats.get_stats()
