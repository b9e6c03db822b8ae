import pytest

from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.options.definition import Options
from urlrules.storage.model import Entry


@pytest.mark.parametrize(
    "url",
    [
        "http://site.example/a?b=1&a=2&utm_source=x",
        "http://site.example/#/guide?utm_source=x",
        "http://not a host/a?utm_source=x",
    ],
)
def test_a_url_is_looked_up_under_the_key_that_it_is_stored_under(url):
    policy = CrawlPolicy(Options())
    assert policy.key(url) == policy.admit(Entry(url))[0]
