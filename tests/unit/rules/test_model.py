"""The compiled set against a plain reading of one rule at a time, on seeded random input."""

import random
import re
from itertools import pairwise
from urllib.parse import quote

import pytest

from urlrules.rules import RuleError, Rules, normalize
from urlrules.rules.shapes import GROUPS
from urlrules.urls.identity import page_form

HOSTS = ["a.com", "www.a.com", "b.a.com", "ab.org", "a.com:8080", "127.0.0.1"]
SEGMENTS = ["a", "b", "ab", "A", "a.b", "1", "a1", "é", "a b", "", "a.com", "b.htm", "٣", "a—b"]
QUERIES = ["", "", "", "a=1", "b=/a/", "ab=&a=12", "a", "b=a?b", "a=é&b=a.b"]
SEEDS = range(8)


def random_url(rng):
    """Scheme, host, path and query, readable and in the one form."""
    path = "/" + "/".join(rng.choices(SEGMENTS, k=rng.randint(0, 3)))
    return rng.choice(["http", "https"]), rng.choice(HOSTS), path, rng.choice(QUERIES)


def joined(scheme, host, path, query):
    return f"{scheme}://{host}{path}" + (f"?{query}" if query else "")


def pieces(rng, choices, most=4):
    return rng.choices(choices, k=rng.randint(1, most))


def same_site(host):
    return host.removeprefix("www.") == "a.com"


def regex_rule(rng):
    atoms = r"a b / \. . \w \W \d \D \s \S é [^/] [a-c/] [^\w/] [\d?] \? (a|/) (?:b/)+ a* .* /?"
    atoms += r" \b \B $ \Z a{,2} (?i:A) (?!a) (?<=/) (?<!b) (?P<n>.)(?P=n) a++ (?>a|ab) com ^h"
    pattern = rng.choice(["", "", "(?i)", "(?a)"]) + "".join(pieces(rng, atoms.split()))
    if pattern.count("?P<") > 1:
        return regex_rule(rng)
    if rng.random() < 0.2 and not re.search(r"\(\?[<ia]|\^h", pattern):
        rest = re.compile(f"(?:^[^/]*//[^/]*)/{pattern}")
        return f"re:^/{pattern}", lambda *url: rest.search(joined(*url))
    return f"re:{pattern}", lambda *url: re.search(pattern, joined(*url))


def keyword_rule(rng):
    kind = rng.choice(["server", "dir", "file"])
    tokens = {"*": ".*", "[a-b]": "[a-b]", "[^a]": "[^a]", "[^a]+": "[^a]+", "[0-9]+": "[0-9]+"}
    tokens |= {"a+": "a+"} | {text: re.escape(text) for text in ["a", "B", ".", "htm", "com"]}
    if kind != "server":
        tokens |= {"/": "/", "/a": "/a", "é": "é"}
    chosen = pieces(rng, list(tokens))
    start, end = rng.choice(["", "^"]), rng.choice(["", "$"])
    if kind != "server" and rng.random() < 0.15:
        tokens["http*://"] = "http.*://"
        chosen.insert(0, "http*://")
    elif start and (kind == "dir" or "/" in "".join(chosen)):
        chosen.insert(0, "/")
    if kind == "dir" and end:
        chosen.append("/")
    body = "".join(chosen)
    regex = re.compile(start + "".join(tokens[token] for token in chosen) + end, re.IGNORECASE)

    def matches(scheme, host, path, query):
        directory, _, name = path.rpartition("/")
        origin = f"{scheme}://{host}" if "://" in body else ""
        if kind == "server":
            return regex.search(host.partition(":")[0])
        if kind == "dir":
            return regex.search(f"{origin}{directory}/")
        if "/" in body:
            return any(
                regex.search(origin + path + end) for end in ("", "default.htm" * (not name))
            )
        return regex.search(name or "default.htm")

    return f"{kind}:{start}{body}{end}", matches


def glob_rule(rng):
    tokens = {"a": "a", "b": "b", "/": "/", ".b": r"\.b", "é": "é", "{a,b/}": "(a|b/)"}
    tokens |= {"[a-b]": "[a-b]", "[!a]": "[^a/]", "?/": "[^/]/", "*": "[^/]*", "**": ".*"}
    opening = rng.choice(["/", "https://a.com/", "a", "**/", "wild"])
    chosen = pieces(rng, list(tokens))
    body = "".join(chosen)
    if re.search(r"\*\*\*|/\.", body) or ("*", "*") in pairwise(chosen):
        return glob_rule(rng)
    if opening == "wild":
        tokens |= {"*": ".*", "?/": "[^/\0]/", "[!a]": "[^a/\0]"}
    regex = "".join(tokens[token] for token in chosen)
    regex += ".*" if body.endswith("/") else "/?" if chosen[-1] == "*" else ""

    def matches(scheme, host, path, query):
        if opening == "wild":
            page = joined(scheme, host, path, "")
            forms = [page, f"{page}\0{query}"] if query else [page]
            return any(re.fullmatch(f".*a{regex}", form) for form in forms)
        if opening == "a":
            return re.fullmatch(f"(.*/)?a{regex}", host + path)
        if opening == "**/":
            return re.fullmatch(f".*/{regex}", host + path)
        return (opening == "/" or same_site(host)) and re.fullmatch(f"/{regex}", path)

    return (f"*a{body}" if opening == "wild" else f"glob:{opening}{body}"), matches


def literal_rule(rng):
    text = "".join(pieces(rng, ["a", "b", "/", ".com", "é", "a b", "1"], 3))
    name, value = rng.choice(["a", "b", "ab"]), rng.choice(["1", "12", "é"])

    def has(query, wanted):
        return any(wanted(*item.partition("=")[::2]) for item in query.split("&") if item)

    return rng.choice(
        [
            (f"text:{text}", lambda *url: text in joined(*url)),
            (f"path:{text}", lambda s, h, path, q: text in path),
            (
                f"prefix:http://a.com/{text}",
                lambda s, h, p, q: same_site(h) and p[1:].startswith(text),
            ),
            (f"exact:http://a.com/{text}", lambda *url: joined(*url) == f"http://a.com/{text}"),
            ("ext:B", lambda s, h, path, q: path.endswith(".b")),
            (f"?{name}", lambda s, h, p, q: has(q, lambda n, v: n.startswith(name))),
            (f"?{name}=", lambda s, h, p, q: has(q, lambda n, v: n == name)),
            (
                f"/{text}?{name}={value}&ab=",
                lambda s, h, p, q: (
                    p.endswith(f"/{text}")
                    and has(q, lambda n, v: (n, v) == (name, value))
                    and has(q, lambda n, v: n == "ab")
                ),
            ),
        ]
    )


MAKERS = [regex_rule, keyword_rule, glob_rule, literal_rule]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", MAKERS)
def test_the_set_finds_what_each_rule_finds_alone(make, seed):
    rng = random.Random(seed)
    plain = dict(make(rng) for _ in range(80))
    rules = Rules(exclude=list(plain))
    for url in (random_url(rng) for _ in range(80)):
        expected = [text for text, matches in plain.items() if matches(*url)]
        found = [rule.text for rule in rules.matching(joined(*url))]
        assert set(found) ^ set(expected) == set(), joined(*url)
        assert rules.check(joined(*url)).rule == next(iter(expected), None)


def plain_reason(lists, url):
    def hit(name):
        return any(matches(*url) for _, matches in lists[name])

    def unmet(name):
        groups = {}
        for text, matches in lists[name]:
            kind = text.partition(":")[0]
            group = kind if kind in ("server", "dir", "file", "ext") else "url"
            groups[group] = groups.get(group) or matches(*url)
        return {group for group, satisfied in groups.items() if not satisfied}

    if hit("exclude"):
        return "excluded"
    if unmet("include") - {"ext"}:
        return "not-included"
    if unmet("include") or unmet("index_include") or hit("index_exclude"):
        return "not-indexed"
    return None


def respelled(rng, scheme, host, path, query):
    def escapes(text):
        return "".join(
            rng.choice([char, f"%{ord(char):02x}" if char.isascii() else quote(char)])
            if char.isalnum() or char in ". "
            else char
            for char in text
        )

    name, colon, port = host.partition(":")
    port = colon + port or rng.choice(["", ":80" if scheme == "http" else ":443"])
    host = rng.choice(["", "me:pw@"]) + rng.choice([name, name.upper(), name + "."]) + port
    path = rng.choice(["", "/.", "/x/.."]) + escapes(path)
    url = joined(rng.choice([scheme, scheme.upper()]), host, path, escapes(query))
    return rng.choice(["", " "]) + url + rng.choice(["", "#a", "\n"])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdict_follows_the_stages_however_the_url_is_spelled(seed):
    rng = random.Random(seed)
    for _ in range(25):
        lists = {
            name: [rng.choice(MAKERS)(rng) for _ in range(rng.randint(0, 2))]
            for name in ("include", "exclude", "index_include", "index_exclude")
        }
        rules = Rules(**{name: [text for text, _ in made] for name, made in lists.items()})
        for url in (random_url(rng) for _ in range(25)):
            verdict, other = rules.check(joined(*url)), respelled(rng, *url)
            assert verdict.reason == plain_reason(lists, url), (rules.rules, url)
            assert rules.check(other) == verdict, (rules.rules, other)
            assert normalize(other) == normalize(joined(*url))


JUNK = [
    *"*?[]{}()|^$+.,-/\\:#%&=@! aAé1\0\x01\x02\x03\n\ud800\"'",
    *["**", "://", "https://", "a.com", "%2e", "%C3", "%25", "..", "xn--", "(?", "{2}", "{:day}"],
    *["[::1]", ":80", r"\b", r"\w", r"\1", "(?i)", "(?<=", "[^", "{1001}", "/*"],
]
ESCAPES = [f"%{code:02{case}}" for code in range(256) for case in "xX"]
PREFIXES = ["", "", "", "https://", "/", "*", "?", *(f"{kind}:" for kind in GROUPS)]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_is_a_working_rule_or_an_error_that_names_it(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text = rng.choice(PREFIXES) + "".join(pieces(rng, JUNK, 6))
        try:
            rules = Rules(include=rng.choice([text, [text]]), ignore_case=rng.random() < 0.2)
        except RuleError as error:
            assert re.match(r"include rule \d+, '|The list '", str(error)), repr(text)
            continue
        assert all(rule.meaning for rule in rules.rules)
        assert all(url == normalize(url) for url in rules.start_urls)
        assert all(name == name.lower() for name in rules.named_extensions)
        for url in (joined(*random_url(rng)), "https://a.com/a/é?1"):
            assert rules.check(url, text, media_type=text).reason != "malformed"


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_has_the_verdict_of_its_one_form(seed):
    rng = random.Random(seed)
    rules = Rules(exclude=["/a", "*.com/1", "?a", "é"], schemes="http,https,s3,mailto")
    openings = ["https://a.com/", "https://a.com", "http://", "http://1.", "s3://", "mailto:", ""]
    openings.append("https://a.com/#/")
    for _ in range(1000):
        url = rng.choice(openings) + "".join(pieces(rng, JUNK, 6))
        normalized = normalize(url)
        if normalized is None:
            assert rules.check(url).reason == "malformed", repr(url)
        else:
            assert normalize(normalized) == normalized, repr(url)
            assert rules.check(url) == rules.check(page_form(url)), repr(url)


@pytest.mark.parametrize("opening", ["https://a.com/", "https://a.com/a?"])
def test_every_escape_is_matched_as_its_one_form(opening):
    urls = [opening + escape for escape in ESCAPES]
    rules = Rules(exclude=[f"exact:{url}" for url in urls])
    for url in urls:
        assert rules.check(url).rule == rules.matching(url)[0].text
