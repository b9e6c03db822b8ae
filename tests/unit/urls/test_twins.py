"""Which URLs are twins, and which spelling comes first."""

from itertools import product

import pytest

from urlrules.urls.twins import folded, plainer, rank


@pytest.mark.parametrize(
    ("one", "other", "are_twins"),
    [
        ("http://a.example/", "https://www.a.example/index.html", True),
        ("http://a.example/x?q=1", "http://a.example/X/Default.aspx?Q=1", True),
        ("http://a.example/app/", "http://a.example/app/#/", True),
        ("http://a.example/x", "http://a.example/x.html", False),
        ("http://a.example/x", "http://a.example/x/index.md", False),
        ("http://a.example/x", "http://a.example/x?q", False),
        ("http://a.example/", "http://a.example:81/", False),
        ("http://a.example/", "http://docs.a.example/", False),
    ],
)
def test_twins(one, other, are_twins):
    assert (folded(one) == folded(other)) is are_twins


def test_the_plainer_spellings_are_those_that_rank_first():
    parts = product(("http://", "https://"), ("", "www."), ["a.example/x"], ("", "/"), ["?q=/"])
    spellings = sorted(map("".join, parts), key=rank)
    for place, url in enumerate(spellings):
        assert sorted(plainer(url), key=rank) == spellings[:place]
    assert plainer("https://a.example/X") is plainer("https://a.example/index.php") is None
