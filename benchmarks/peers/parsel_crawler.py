"""Crawlee's ParselCrawler on a whole site: URL OUTPUT."""

import asyncio
import json
import re
import sys
from pathlib import Path
from urllib.parse import urldefrag, urljoin

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient

from benchmarks.peers.job import CONCURRENCY, SKIPPED_EXTENSIONS, origin_of, record

FILES = re.compile(rf".*\.(?:{'|'.join(SKIPPED_EXTENSIONS)})$")


async def crawl(url: str, output: str) -> None:
    origin = origin_of(url)
    on_site = re.compile(re.escape(origin))
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        # The client would follow a redirect to any host, so the handler follows them.
        http_client=ImpitHttpClient(follow_redirects=False),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=CONCURRENCY,
            desired_concurrency=CONCURRENCY,
            max_concurrency=CONCURRENCY,
        ),
    )

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        request, response = context.request, context.http_response
        if location := response.headers.get("location"):
            if (target := urljoin(request.url, location)).startswith(origin):
                await context.add_requests([target])
        elif response.headers.get("content-type", "").startswith("text/html"):
            page, body = urldefrag(request.url).url, await response.read()
            await context.push_data(
                record(
                    page, response.status_code, body, context.selector, request.crawl_depth, None
                )
            )
            await context.enqueue_links(strategy="same-origin", include=[on_site], exclude=[FILES])

    await crawler.run([url])
    await write_lines(crawler, output)


async def write_lines(crawler: ParselCrawler, output: str) -> None:
    dataset = await crawler.get_dataset()
    lines = [json.dumps(item) + "\n" async for item in dataset.iterate_items()]
    Path(output).write_text("".join(lines))


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
