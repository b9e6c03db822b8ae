"""Walk a site and save its PDFs in the folder "documents", with Scrapy's FilesPipeline.

SCRAPY_SETTINGS_MODULE=settings_examples.save_documents scrapy crawl site -a url=example.com

An item carries no file, so the pipeline requests each document a second time.
"""

from scrapy import Request
from scrapy.pipelines.files import FilesPipeline

from urlrules.settings import *


class DocumentPipeline(FilesPipeline):
    def get_media_requests(self, item, info):
        return [Request(item.url)]

    def item_completed(self, results, item, info):
        """Return the item as a dict, with where its file is."""
        return {**vars(item), "files": [file for saved, file in results if saved]}


URLRULES_INCLUDE = ["ext:pdf"]
URLRULES_CONTENT = "none"

ITEM_PIPELINES = {DocumentPipeline: 1}
FILES_STORE = "documents"
