"""An extension that submits forms in the crawl's own browser before the first page is rendered."""

import json
from pathlib import Path

from urlrules.browser.renderer import Renderer


class FormSubmitter:
    """Reads URLs and values from forms.json in the folder FORMS, and writes results.json."""

    @classmethod
    def from_crawler(cls, crawler):
        render, folder = Renderer.render, Path(crawler.settings["FORMS"])

        async def submit_then_render(renderer, *page):
            Renderer.render = render
            forms = json.loads((folder / "forms.json").read_text())
            results = [await renderer.submit_form(*form) for form in forms]
            (folder / "results.json").write_text(json.dumps([it._asdict() for it in results]))
            renderer.set_local_storage(results[0].local_storage)
            return await render(renderer, *page)

        Renderer.render = submit_then_render
        return cls()
