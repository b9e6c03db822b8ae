"""robots.txt, parsed and matched by RFC 9309."""

import random
import re

import pytest

from urlrules.fetch.robots_rules import RobotsRules


def allows(text, path, agent="urlrules/1"):
    return RobotsRules(text, agent).allows(f"http://example.com{path}")


@pytest.mark.parametrize(
    ("lines", "forbidden", "allowed"),
    [
        ("Allow: /*?page=|Disallow: /account/", ["/account/?page=2"], ["/a?page=2"]),
        ("Disallow: /%B2%E2", ["/%B2%E2", "/%b2%e2/x"], ["/%CA%D4"]),
        ("Disallow: /ツ|Disallow: /%62az", ["/%E3%83%84", "/baz", "/b%61z"], ["/%E3%83%85"]),
        ("Disallow: /a%2Fb|Disallow: /c/d", ["/a%2fb", "/c/d"], ["/a/b", "/c%2Fd"]),
        ("Disallow: /a%2A|Disallow: /b%24|Disallow: /c$d", ["/a*", "/b$", "/c$d"], ["/ax", "/b"]),
        ("Disallow: /?to=http://a", ["/?to=http://a", "/?to=http%3A%2F%2Fa"], ["/?to=b"]),
        ("Disallow: /*.php$", ["/a.php", "/a.php.php"], ["/a.php?", "/a.php%0A", "/a.PHP"]),
        ("Disallow: /|Allow: /$", ["/a", "/?a"], ["/", "/robots.txt"]),
        ("Disallow: /a|Allow: /a|Disallow: /b*|Allow: /b", ["/b"], ["/a"]),
        ("Disallow: /*?|Disallow: *x", ["/a?", "/a?b", "/ax"], ["/a", "/a%3F"]),
        ("Disallow:|Disallow: # all|Disallow: a", [], ["/", "/a"]),
        (
            " DISALLOW : /a # why|dissallow: /b|Disallow /c|Disallowed: /d",
            ["/a", "/b", "/c"],
            ["/d"],
        ),
        ("Disallow: /" + "*a" * 200 + "*b", ["/" + "a" * 200 + "b"], ["/" + "a" * 4000]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_paths(lines, forbidden, allowed, line_end):
    text = f"User-agent: *|{lines}".replace("|", line_end)
    assert [path for path in forbidden + allowed if not allows(text, path)] == forbidden


GROUPS = """
Disallow: /nobody
User-agent: Mozilla
Disallow: /mozilla
User-agent: bot
User-agent: MyBot-News
Disallow: /similar
User-agent: MyBot/1.0
Sitemap: /map.xml

User-agent: 360Spider
Disallow: /own
User-agent: free
Crawl-delay: 2.5
Crawl-delay: soon
Crawl-delay: inf
User-agent: *
Disallow: /any
User-agent: Mozilla/5.0 (compatible; mybot/0.1; +http://example.com/bot)
Disallow: /merged
"""


@pytest.mark.parametrize(
    ("agent", "forbidden"),
    [
        ("Mozilla/5.0 (compatible; MyBot/1.0)", ["/own", "/merged"]),
        ("MyBot/2.0", ["/own", "/merged"]),
        ("360Spider/1", ["/own"]),
        ("otherbot/1 (+http://example.com/mybot)", ["/any"]),
        ("", ["/any"]),
        ("Free", []),
    ],
)
def test_groups(agent, forbidden):
    paths = ["/nobody", "/mozilla", "/similar", "/own", "/any", "/merged"]
    assert [path for path in paths if not allows(GROUPS, path, agent)] == forbidden
    rules = RobotsRules(GROUPS, agent)
    assert (rules.delay, rules.sitemaps) == (2.5 if agent == "Free" else 0, ["/map.xml"])


def test_the_longest_match_decides_as_it_does_with_regular_expressions():
    chance = random.Random(9309)

    def path(letters):
        return "/" + "".join(chance.choices(letters, k=chance.randrange(6)))

    def matches(pattern, target):
        return re.match(pattern.replace("*", ".*"), target)

    for _ in range(500):
        rules = [(path("ab/*") + chance.choice(["", "$"]), chance.random() < 0.5) for _ in range(6)]
        lines = [f"{'Allow' if allow else 'Disallow'}: {pattern}" for pattern, allow in rules]
        text = "\n".join(["User-agent: *", *lines])
        for target in (path("ab/") for _ in range(10)):
            found = [(len(pattern), allow) for pattern, allow in rules if matches(pattern, target)]
            assert allows(text, target) == max(found, default=(0, True))[1], (text, target)
