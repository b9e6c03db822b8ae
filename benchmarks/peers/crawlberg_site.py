"""crawlberg, a crawler in Rust, on a whole site as Markdown: URL OUTPUT."""

import asyncio
import json
import re
import sys
from pathlib import Path

import crawlberg

from benchmarks.peers.job import CONCURRENCY, SKIPPED_EXTENSIONS, origin_of


async def crawl(url: str, output: str) -> None:
    config = crawlberg.CrawlConfig(
        max_depth=100,
        max_pages=100_000,
        max_concurrent=CONCURRENCY,
        rate_limit_ms=0,
        stay_on_domain=True,
        include_paths=[f"^{re.escape(origin_of(url))}"],
        exclude_paths=[rf"\.({'|'.join(SKIPPED_EXTENSIONS)})$"],
        path_patterns_match_url=True,
        download_documents=False,
        browser=crawlberg.BrowserConfig(mode="never"),
        ssrf=crawlberg.SsrfPolicy(deny_private=False),
    )
    result = await crawlberg.crawl(crawlberg.create_engine(config), url)
    with Path(output).open("w") as file:
        for page in result.pages:
            if page.status_code == 200 and page.markdown:
                item = {"url": page.final_url, "title": page.metadata.title}
                file.write(json.dumps(item | {"markdown": page.markdown.content}) + "\n")


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
