"""What is remembered of other pages' hrefs never changes a page's own."""

import random

from urlrules.extract.addresses import Addresses
from urlrules.parse.links import resolve, resolve_all

BASES = [
    f"{origin}{path}"
    for origin in ("http://a.example", "https://a.example", "http://a.example:81")
    for path in ("/", "/a", "/a/", "/a/b?q=/c/", "/a/b?r", "/a/c#/d/e", "/b/a")
]
PLAIN = [
    "",
    "a",
    "b.html",
    "/",
    "//",
    ".",
    "../",
    "?",
    "#",
    "#x",
    "http:",
    "https://",
    "data:",
    "[",
]
ODD = [" ", "\t", "\\", "é", '"', "`", "<", "%", "@"]


def test_many_at_once_are_resolved_as_each_alone():
    chance = random.Random(1)
    for _ in range(3000):
        base, parts = chance.choice(BASES), chance.choice([PLAIN, PLAIN + ODD])
        hrefs = ["".join(chance.choices(parts, k=chance.randint(1, 4))) for _ in range(4)]
        addresses = Addresses(base)
        assert addresses.all_absolute(hrefs) == list(map(addresses.absolute, hrefs)), (base, hrefs)
        bare = [href.partition("#")[0] for href in hrefs]
        assert resolve_all(base, hrefs, "utf-8") == {it: resolve(base, it) for it in bare}
