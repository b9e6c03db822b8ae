import json
import random

import pytest
import turbohtml

from urlrules.parse.metadata import Metadata, metadata_of, read_metadata

DAY, LATER = "2024-03-01", "2025-06-02"
ARTICLE = {"@type": "NewsArticle", "datePublished": DAY, "author": "Ada"}
SAID = Metadata(DAY, None, "Ada")


def ld(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{text}</script>'


def meta(name, content, attribute="name"):
    return f'<meta {attribute}="{name}" content="{content}">'


def item(kind, inside, extra=""):
    return f'<div itemscope itemtype="https://schema.org/{kind}" {extra}>{inside}</div>'


DATED = meta("datePublished", DAY, "itemprop")
CASES = {
    "nothing": ("<p>By Ada, 2024-03-01", Metadata()),
    "article": (ld(ARTICLE | {"dateModified": LATER}), Metadata(DAY, LATER, "Ada")),
    "list": (ld([{"@type": "WebSite", "author": "Site"}, ARTICLE]), SAID),
    "several types": (ld(ARTICLE | {"@type": ["Thing", "http://schema.org/Article"]}), SAID),
    "graph": (
        ld(
            {
                "@graph": [
                    {"@type": "WebPage", "datePublished": LATER},
                    ARTICLE | {"author": {"@id": "#a"}},
                    {"@type": "Person", "@id": "#a", "name": "Ada"},
                ]
            }
        ),
        SAID,
    ),
    "reference to another script": (
        ld(ARTICLE | {"author": "#a"}) + ld({"founder": {"@id": "#a", "name": "Ada"}}),
        SAID,
    ),
    "dangling reference": (ld(ARTICLE | {"author": {"@id": "#a"}}), Metadata(DAY)),
    "authors": (
        ld(ARTICLE | {"author": [{"name": "A &amp; B"}, "By C", {"givenName": "D"}, "C"]}),
        Metadata(DAY, None, "A & B, C, D"),
    ),
    "main entity": (ld({"@type": "QAPage", "mainEntity": ARTICLE | {"@type": "Question"}}), SAID),
    "a product's review": (
        ld({"@type": "Product", "review": ARTICLE}) + ld(ARTICLE | {"@type": "Review"}),
        Metadata(),
    ),
    "teasers": (ld([ARTICLE | {"headline": name} for name in "abc"]), Metadata()),
    "slips": (
        ld(
            '//<![CDATA[\n{"@type": "Article", /* x */ "url": "http://a/,]", "text": "it\\\'s\n",'
            '"datePublished": "2024-03-01", "author": "Ada",};\n//]]>'
        ),
        SAID,
    ),
    "escaped as HTML": (ld(json.dumps(ARTICLE).replace('"', "&quot;")), SAID),
    "past mending": (ld('{"author": ') + meta("author", "Ada") + meta("date", DAY), SAID),
    "very deep": (ld("[" * 100_000 + '"author"'), Metadata()),
    "half a character": (ld(ARTICLE | {"author": "A\ud83d"}), Metadata(DAY, None, "A\ufffd")),
    "JSON-LD first": (meta("author", "Site") + meta("date", LATER) + ld(ARTICLE), SAID),
    "Open Graph": (
        meta("date", LATER)
        + meta("article:published_time", DAY, "property")
        + meta("og:updated_time", LATER, "property")
        + meta("article:author", "https://example.com/ada", "property"),
        Metadata(DAY, LATER),
    ),
    "Dublin Core": (meta("DC.Creator", "Ada") + meta("DCTERMS.issued", DAY), SAID),
    "a paper": (
        meta("citation_author", "A") + meta("citation_author", "B"),
        Metadata(author="A, B"),
    ),
    "Twitter card": (
        meta("twitter:label1", "Written by") + meta("twitter:data1", "Ada") + meta("date", DAY),
        SAID,
    ),
    "reading time": (meta("twitter:label1", "Time") + meta("twitter:data1", "5 min"), Metadata()),
    "microdata": (item("BlogPosting", DATED), Metadata(DAY)),
    "microdata of a review": (item("Product", item("Review", DATED, "itemprop=x")), Metadata()),
    "microdata of teasers": (item("BlogPosting", DATED) * 3, Metadata()),
}


@pytest.mark.parametrize(("html", "expected"), CASES.values(), ids=CASES)
def test_metadata(html, expected):
    tree = turbohtml.parse(html)
    assert read_metadata(tree) == metadata_of(tree.select("*")) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024-03-01T10:20:30.123Z", "2024-03-01T10:20:30+00:00"),
        ("2024-03-01 10:20:30 -0400", "2024-03-01T10:20:30-04:00"),
        ("2024-03-01T10:20", "2024-03-01T10:20:00"),
        ("Fri, 01 Mar 2024 10:20:30 GMT", "2024-03-01T10:20:30+00:00"),
        ("1709288430", "2024-03-01T10:20:30+00:00"),
        ("March 1st, 2024 3:00 PM", DAY),
        ("2024-03-01T25:00:00", DAY),
        ("2024/3/1", DAY),
        ("20240301", DAY),
        ("2024-03", "2024-03"),
        ("03/01/2024", None),
        ("2024-02-30", None),
        ("0001-01-01T00:00:00", None),
        ("1970-01-01T00:00:00Z", None),
        ("yesterday", None),
    ],
)
def test_dates(written, expected):
    assert read_metadata(turbohtml.parse(meta("date", written))).published == expected


def test_json_of_any_shape_gives_text_or_nothing():
    chance = random.Random(1)
    keys = ["@type", "@graph", "@id", "@value", "author", "name", "datePublished", "mainEntity"]

    def value(depth):
        kind = chance.randrange(3) if depth else 0
        if kind == 1:
            return [value(depth - 1) for _ in range(2)]
        if kind == 2:
            return {"@type": "Article"} | {key: value(depth - 1) for key in chance.sample(keys, 4)}
        return chance.choice([None, True, 5, 1.5, "", "#a", "WebPage", DAY])

    for _ in range(500):
        published, _, author = read_metadata(turbohtml.parse(ld(value(4))))
        assert published in (None, DAY)
        assert author in (None, "WebPage")
