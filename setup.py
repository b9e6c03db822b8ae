"""For scrapyd-deploy, which builds an egg. The project is described in pyproject.toml."""

from setuptools import setup
from setuptools.command.bdist_egg import bdist_egg


class ScrapydEgg(bdist_egg):
    """Scrapyd finds a project's settings by an entry point, which the wheel must not have."""

    def run(self):
        self.distribution.entry_points["scrapy"] = ["settings = urlrules.settings"]
        super().run()


setup(cmdclass={"bdist_egg": ScrapydEgg})
