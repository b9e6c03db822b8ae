"""The command lines of urlrules and its peers. Keywords in capitals are Scrapy settings."""

import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.harness.debian import find_program
from benchmarks.harness.process import ENV, OUTPUT, Command
from benchmarks.peers.job import CONCURRENCY, SKIPPED_EXTENSIONS, origin_of

BIN = Path(sys.executable).parent


def urlrules(*words: object, **more) -> Command:
    return Command((BIN / "urlrules", *words), **more)


def site(url: str, **options: object) -> Command:
    options = {"url": url, "content": "none", "concurrency": CONCURRENCY} | options
    return _scrapy_crawl("urlrules.settings", "site", options)


def stock_spider(name: str, url: str, **options: object) -> Command:
    """One of the spiders in `benchmarks.peers.spiders`."""
    return _scrapy_crawl("benchmarks.peers.settings", name, {"url": url} | options)


def crawlee(url: str) -> Command:
    return Command((sys.executable, "-m", "benchmarks.peers.parsel_crawler", url, OUTPUT))


def crawlberg(url: str) -> Command:
    # Any request for another host would go to a proxy on a port where nothing listens.
    fence = {"all_proxy": "http://127.0.0.1:9", "no_proxy": urlsplit(url).hostname}
    return Command((sys.executable, "-m", "benchmarks.peers.crawlberg_site", url, OUTPUT), fence)


def crawl4ai(url: str, mode: str = "http") -> Command:
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "CRAWL4_AI_BASE_DIRECTORY": "."}
    words = (sys.executable, "-m", "benchmarks.peers.crawl4ai_site", url, OUTPUT, mode)
    return Command(words, offline)


def wget(url: str) -> Command:
    """It follows no redirect, because it would follow one to any host."""
    words = (
        *(find_program("wget"), "--no-config", "--no-proxy", "--no-hsts", "--no-verbose"),
        *("--recursive", "--level=inf", "--follow-tags=a,area", "--execute=robots=off"),
        *("--max-redirect=0", "--tries=1", "--delete-after", "--no-host-directories"),
        f"--accept-regex=^{re.escape(origin_of(url))}",
        f"--reject-regex=\\.({'|'.join(SKIPPED_EXTENSIONS)})$",
        *([f"--ca-certificate={ENV['SSL_CERT_FILE']}"] if url.startswith("https:") else []),
        url,
    )
    # Status 8 says that some link was broken.
    return Command(words, {"LC_ALL": "C.UTF-8"}, statuses=(0, 8))


def _scrapy_crawl(project: str, spider: str, options: dict[str, object]) -> Command:
    words = [BIN / "scrapy", "crawl", spider, "-O", OUTPUT]
    for name, value in options.items():
        words += ["-s" if name.isupper() else "-a", f"{name}={value}"]
    return Command(tuple(words), {"SCRAPY_SETTINGS_MODULE": project})
