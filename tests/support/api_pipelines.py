"""Item pipelines for the Python call's ``settings``, in a module that its worker can import."""

import logging


class Shouting:
    def process_item(self, item):
        print("printed by a pipeline")
        logging.getLogger("mine").warning("logged by a %s", "pipeline")
        item.title = item.title.upper()
        return item


class Unpicklable:
    def process_item(self, item):
        item.title = lambda: None
        return item
