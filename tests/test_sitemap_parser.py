import gzip
import random
import tracemalloc

import pytest

from urlrules.pages import inflate
from urlrules.pages.sitemap import Listing, NotASitemap, TooLarge, read_sitemap

A, B = "https://example.com/a", "https://example.com/b"
LIMIT = 10**8


def urlset(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f"<urlset>{entries}</urlset>".encode()


def read(body):
    return list(read_sitemap(body.encode() if isinstance(body, str) else body, LIMIT))


def urls(body):
    return [listing.url for listing in read(body)]


BOTH = {
    "plain": urlset(A, B),
    "gzip": gzip.compress(urlset(A, B)),
    "gzip in gzip": gzip.compress(gzip.compress(urlset(A, B))),
    "gzip members": gzip.compress(urlset(A, B)[:30]) + gzip.compress(urlset(A, B)[30:]),
    "junk after gzip": gzip.compress(urlset(A, B)) + b"\n<!-- cached -->",
    "gzip cut short": gzip.compress(urlset(A, B))[:-8],
    "BOM and blank lines": b"\xef\xbb\xbf\r\n\n<?xml version='1.0'?>" + urlset(A, B),
    "warning first": b"<br /><b>Warning</b>: headers already sent\n" + urlset(A, B),
    "spaces and CDATA": urlset(f"\n  {A}\t", f" <![CDATA[{B}]]> "),
    "prefix": f"<s:urlset xmlns:s='x'><s:url><s:loc>{A}</s:loc></s:url><s:url><s:loc>{B}</s:loc>",
    "upper case": f"<URLSET><URL><LOC>{A}</LOC></URL><URL><LOC >{B}</LOC></URL></URLSET>",
    "no url tags": f"<urlset><loc>{A}</loc><loc>{B}</loc></urlset>",
    "comments": b"<!-- <html> -->" + urlset(A, f"{B}</loc><!-- <loc>/old</loc> --><x>"),
    "cut short": urlset(A, B, "https://example.com/lost")[:-24],
    "media": (
        f"<urlset><url><image:image><image:loc>/i.png</image:loc></image:image><loc>{A}</loc>"
        "<video:video><video:content_loc>/v.mp4</video:content_loc></video:video></url>"
        f"<url><image xmlns='x'><loc>/j.png</loc></image><loc>{B}</loc><n:loc>/k</n:loc></url>"
    ),
    "text": f"\ufeff{A}\r\n\r\n  {B} ",
    "text with a heading": f"# pages\n{A}\nnot a URL\n{B}\n",
    "RSS": (
        f"<rss><channel><link>/home</link><item><guid>7</guid><link>{A}</link>"
        "<description><![CDATA[<link>/no</link>]]></description></item>"
        f"<item><guid>{B}</guid></item><item><guid>8</guid></item></channel></rss>"
    ),
    "Atom": (
        f"<feed><link href='/home'/><entry><link rel='edit' href='/e'/><link href='{A}'/></entry>"
        f'<entry><source><link href="/s"/></source><link href="{B}" rel="alternate"/></entry>'
    ),
}


@pytest.mark.parametrize("chunk", [1, 2, 3, 7, inflate.CHUNK])
@pytest.mark.parametrize("name", BOTH)
def test_both_urls_are_found_wherever_the_chunks_end(name, chunk, monkeypatch):
    monkeypatch.setattr(inflate, "CHUNK", chunk)
    assert urls(BOTH[name]) == [A, B]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("/?a=1&b=2&copy=1&reg;", "/?a=1&b=2&copy=1&reg;"),
        ("/?a=1&amp;b=&#233;&#xE9;&amp;lt;", "/?a=1&b=éé&lt;"),
        ("/x<![CDATA[?a=&amp;<b]]>&amp;c", "/x?a=&amp;<b&c"),
        ("/&#0;&#xD800;&#9999999;", "/&#0;&#xD800;&#9999999;"),
    ],
)
def test_references(written, meant):
    assert urls(urlset(written, B)) == [meant, B]


def test_declared_entities_are_not_expanded():
    assert urls(b'<!DOCTYPE x [<!ENTITY e "boom">]>' + urlset("/&e;")) == ["/&e;"]


def test_dates_and_indexes():
    index = f"<sitemapindex><sitemap><lastmod> 2024 </lastmod><loc>{A}</loc></sitemap>"
    index += f"<sitemap><loc>{B}</loc></sitemap>"
    assert read(index) == [Listing(A, "2024", True), Listing(B, None, True)]
    dated = f"<urlset><url><loc>{A}</loc><lastmod>2024</lastmod></url></urlset>"
    feed = f"<feed><entry><updated>2024</updated><link href='{A}'/></entry></feed>"
    assert read(dated) == read(feed) == [Listing(A, "2024", False)]


def test_an_empty_sitemap_is_still_one():
    assert read("<urlset/>") == []


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"Not found",
        b"/* a style sheet */",
        b'{"url": "https://example.com/"}',
        b"<!DOCTYPE html><html><pre>" + urlset(A),
        f"<h1>Not found</h1>\n{A}\n",
        b"\x1f\x8bnot gzip",
        bytes(range(256)),
    ],
)
def test_other_files_are_refused(body):
    with pytest.raises(NotASitemap):
        read(body)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "body",
    [urlset(A, B), f"{A}\n{B}\n".encode(), BOTH["RSS"].encode()],
    ids=["XML", "text", "RSS"],
)
def test_entries_before_the_limit_come_out(body, pack):
    body = b" " * 1000 + body
    assert len(list(read_sitemap(pack(body), len(body)))) == 2
    listings = read_sitemap(pack(body), body.index(B.encode()) + 12)
    assert next(listings).url == A
    with pytest.raises(TooLarge, match="bytes"):
        next(listings)


def test_endless_layers_of_gzip_are_refused():
    body = urlset(A)
    for _ in range(inflate.MAX_LAYERS + 1):
        body = gzip.compress(body)
    with pytest.raises(TooLarge, match="compressed"):
        read(body)


@pytest.mark.parametrize("opener", [b"", b"<!--", b"<![CDATA[", b"<url><loc>"])
def test_memory_does_not_grow_with_the_inflated_size(opener):
    body = gzip.compress(b"<urlset>" + opener + b"x" * 20_000_000, 1)
    tracemalloc.start()
    try:
        assert read(body) == []
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("seed", range(5))
def test_a_file_cut_anywhere_gives_only_whole_urls(seed):
    rng = random.Random(seed)
    pages = [f"{A}/{'é' * rng.randrange(40)}?n={n}&copy=1" for n in range(2000)]
    body = urlset(*(rng.choice(["{}", "<![CDATA[{}]]>", "\n{} "]).format(page) for page in pages))
    assert urls(body) == pages
    cut = body[: rng.randrange(100, len(body))]
    found = urls(cut)
    assert found == pages[: len(found)]
    assert len(found) >= cut.count(b"</loc>")
