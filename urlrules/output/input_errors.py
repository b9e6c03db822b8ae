"""Stopping a run on bad input with one line in the log, in place of a traceback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from urlrules.errors import InputError

logger = logging.getLogger("urlrules")


def is_refusal(record: logging.LogRecord) -> bool:
    return isinstance(record.msg, InputError)


def _is_news(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], InputError))


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """The error still ends the crawl, so Scrapy exits with 1 and a calling program can catch it."""
    try:
        yield
    except InputError as error:
        logger.error(error)
        for name in ("asyncio", "twisted"):
            logging.getLogger(name).addFilter(_is_news)
        raise
