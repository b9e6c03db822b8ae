"""The error that ends a run."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from urlrules.errors import InputError

logger = logging.getLogger(__name__)


class RunError:
    """Holds the first reason why a run cannot go on, or did not do its job. True once it has."""

    def __init__(self) -> None:
        self.message: str | None = None

    def __bool__(self) -> bool:
        return self.message is not None

    def set(self, message: str) -> None:
        if self.message is None:
            self.message = message
            logger.error(message)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Turn an exception into the end of the run. Scrapy would log it and go on, or hang."""
        try:
            yield
        except InputError as error:
            self.set(str(error))
        except Exception as error:
            logger.exception("Error in the crawl")
            self.set(f"The crawl cannot go on: {error!r}")
