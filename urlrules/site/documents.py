"""Reading PDF, office and e-book files into pages."""

from typing import TYPE_CHECKING

from urlrules.documents import formats
from urlrules.parse.media_types import HTML_TYPES
from urlrules.parse.parser import ParseConfig, digest
from urlrules.storage.model import Page

if TYPE_CHECKING:
    from urlrules.documents.converter import Converter


class DocumentReader:
    """Converts the documents that a crawl meets. Its worker starts with the first of them."""

    def __init__(self, config: ParseConfig, *, wants_all: bool) -> None:
        self._config, self.wants_all = config, wants_all
        self._converter: Converter | None = None
        #: A sentence for the summary, once a document could not be read for want of the extra.
        self.advice: str | None = None

    def type_of(self, url: str, media_type: str, body: bytes) -> str | None:
        """A document's media type, whatever the server calls it. None for anything else."""
        if media_type in HTML_TYPES and not body.startswith(b"%PDF-"):
            return None
        return formats.media_type_for(url, media_type, body)

    async def read(self, page: Page, body: bytes, media_type: str) -> None:
        config = self._config
        if not config.extracts:
            return
        if missing := formats.missing_extra():
            # With no digest of the options, it is read again when the extra is there.
            self.advice, page.shortfall, page.reading = missing, "no documents extra", ""
            return
        if self._converter is None:
            from urlrules.documents.converter import Converter

            self._converter = Converter()
        form = "text" if config.content == "none" else config.content
        read = await self._converter.convert(body, media_type, form)
        page.title, page.author = read.title, read.author
        page.published, page.modified = read.published, read.modified
        page.language = read.language or page.language
        if read.problem:
            page.shortfall = str(read.problem)
            return
        page.length, page.hash = len(read.text), digest(read.text.encode())
        page.content = None if config.content == "none" else read.content
        page.sections = list(read.sections) if config.sections else []

    async def close(self) -> None:
        if self._converter:
            await self._converter.close()
