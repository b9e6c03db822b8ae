"""Crawl4AI on a whole site as Markdown: URL OUTPUT, and "browser" to render the pages."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BFSDeepCrawlStrategy
from crawl4ai.deep_crawling.filters import FilterChain, URLFilter
from playwright.async_api import BrowserType

from benchmarks.peers.job import CONCURRENCY, SKIPPED_EXTENSIONS, origin_of


class OnSite(URLFilter):
    def __init__(self, origin: str) -> None:
        super().__init__()
        self._origin = origin

    def apply(self, url: str) -> bool:
        return url.startswith(self._origin) and url.rpartition(".")[2] not in SKIPPED_EXTENSIONS


def use_the_system_s_chromium(host: str) -> BrowserConfig:
    """Crawl4AI has no option for the program. No name but the site's resolves in it."""
    launch = BrowserType.launch
    same_as_ours = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    program = {"executable_path": same_as_ours, "channel": None}
    BrowserType.launch = lambda self, **options: launch(self, **options | program)
    fence = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"
    return BrowserConfig(verbose=False, extra_args=[fence, "--no-proxy-server"])


async def crawl(url: str, output: str, mode: str = "http") -> None:
    origin = origin_of(url)
    config = CrawlerRunConfig(
        deep_crawl_strategy=BFSDeepCrawlStrategy(100, FilterChain([OnSite(origin)])),
        cache_mode=CacheMode.BYPASS,
        semaphore_count=CONCURRENCY,
        mean_delay=0,
        max_range=0,
        stream=True,
        verbose=False,
    )
    if mode == "browser":
        crawler = AsyncWebCrawler(config=use_the_system_s_chromium(origin[7:].partition(":")[0]))
    else:
        crawler = AsyncWebCrawler(AsyncHTTPCrawlerStrategy())
    with Path(output).open("w") as file:
        async with crawler:
            async for page in await crawler.arun(url, config):
                if page.success:
                    item = {"url": page.url, "title": page.metadata.get("title")}
                    file.write(json.dumps(item | {"markdown": str(page.markdown)}) + "\n")


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
