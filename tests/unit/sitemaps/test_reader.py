import gzip
import random
import tracemalloc

import pytest

from urlrules.sitemaps import inflate
from urlrules.sitemaps.reader import CutShort, Listing, NotASitemap, TooLarge, read_sitemap

A, B = "https://example.com/a", "https://example.com/b"
LIMIT = 10**8


def urlset(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f"<urlset>{entries}</urlset>".encode()


def read(body):
    return list(read_sitemap(body.encode() if isinstance(body, str) else body, LIMIT))


def urls(body):
    return [listing.url for listing in read(body)]


def before_the_cut(body, message=None):
    found = []
    with pytest.raises(CutShort, match=message):
        for listing in read_sitemap(body.encode() if isinstance(body, str) else body, LIMIT):
            found.append(listing.url)
    return found


BOTH = {
    "plain": urlset(A, B),
    "gzip": gzip.compress(urlset(A, B)),
    "gzip in gzip": gzip.compress(gzip.compress(urlset(A, B))),
    "gzip members": gzip.compress(urlset(A, B)[:30]) + gzip.compress(urlset(A, B)[30:]),
    "junk after gzip": gzip.compress(urlset(A, B)) + b"\n<!-- cached -->",
    "zeros after gzip": gzip.compress(urlset(A, B)) + bytes(512),
    "a page after the end": urlset(A, B) + b"<html>" + b"<p>Hello</p>" * 200,
    "an open comment after the end": urlset(A, B) + b"<!-- made in 0.2 s",
    "the wrong end tag": urlset(A, B).replace(b"</urlset>", b"</sitemapindex\n>"),
    "two files in one": urlset(A) + urlset(B),
    "BOM and blank lines": b"\xef\xbb\xbf\r\n\n<?xml version='1.0'?>" + urlset(A, B),
    "warning first": b"<br /><b>Warning</b>: headers already sent\n" + urlset(A, B),
    "spaces and CDATA": urlset(f"\n  {A}\t", f" <![CDATA[{B}]]> "),
    "prefix": f"<s:urlset xmlns:s='x'><s:url><s:loc>{A}</s:loc></s:url><s:url><s:loc>{B}</s:loc>"
    "</s:urlset>",
    "upper case": f"<URLSET><URL><LOC>{A}</LOC></URL><URL><LOC >{B}</LOC></URL></URLSET>",
    "no url tags": f"<urlset><loc>{A}</loc><loc>{B}</loc></urlset>",
    "comments": b"<!-- <html> -->" + urlset(A, f"{B}</loc><!-- <loc>/old</loc> --><x>"),
    "media": (
        f"<urlset><url><image:image><image:loc>/i.png</image:loc></image:image><loc>{A}</loc>"
        "<video:video><video:content_loc>/v.mp4</video:content_loc></video:video></url>"
        f"<url><image xmlns='x'><loc>/j.png</loc></image><loc>{B}</loc><n:loc>/k</n:loc></url>"
        "</urlset>"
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
        "</feed>"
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
    index += f"<sitemap><loc>{B}</loc></sitemap></sitemapindex>"
    assert read(index) == [Listing(A, "2024", True), Listing(B, None, True)]
    dated = f"<urlset><url><loc>{A}</loc><lastmod>2024</lastmod></url></urlset>"
    feed = f"<feed><entry><updated>2024</updated><link href='{A}'/></entry></feed>"
    assert read(dated) == read(feed) == [Listing(A, "2024", False)]


@pytest.mark.parametrize(
    "body", ["<urlset/>", "<s:urlset xmlns:s='http://x/' />", "<urlset></urlset>", "<rss></rss>"]
)
def test_an_empty_sitemap_is_still_one(body):
    assert read(body) == []


@pytest.mark.parametrize(
    ("body", "found", "message"),
    [
        (urlset(A, B, "https://example.com/lost")[:-24], [A, B], "^it ends before </urlset>$"),
        (urlset(A, B)[:-9], [A, B], "</urlset>"),
        (urlset(A) + urlset(B)[:-9], [A, B], "</urlset>"),
        (urlset(A)[:-9] + b"<!-- </urlset> -->", [A], "</urlset>"),
        (f"<sitemapindex><sitemap><loc>{A}</loc><b>Fatal error</b>", [A], "</sitemapindex>"),
        (f"<rdf:RDF><item><link>{A}</link></item><rdf:li></rdf:li>", [A], "</rdf:RDF>"),
        (gzip.compress(urlset(A, B))[:-8], [A, B], "gzip data stops"),
        (gzip.compress(f"{A}\n{B}".encode())[:-8], [A], "gzip data stops"),
        (gzip.compress(urlset(A, B))[:-8] + bytes(8), [], "gzip data is damaged"),
        (b"\x1f\x8bnot gzip", [], "gzip data is damaged"),
        (b"", [], "it is empty"),
        (gzip.compress(b"\xef\xbb\xbf\r\n"), [], "it is empty"),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else None,  # gzip holds the time
)
def test_a_cut_file_gives_its_whole_entries_and_then_says_so(body, found, message):
    assert before_the_cut(body, message) == found


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["plain", "prefix", "media", "RSS", "Atom"])
def test_no_cut_goes_unnoticed(name, pack):
    body = BOTH[name] if isinstance(BOTH[name], bytes) else BOTH[name].encode()
    body = pack(b'<?xml version="1.0"?>\n<!-- ours -->' + body)
    for size in range(2, len(body)):
        assert before_the_cut(body[:size]) in ([], [A], [A, B])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("declared", "saved"),
    [
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-16-be"),
        ("UTF-16LE", "utf-16-le"),
        ("ISO-8859-1", "latin-1"),
        ("windows-1250", "cp1250"),
        ("ISO-8859-1", "utf-8-sig"),
        *((wrong, "utf-8") for wrong in ("UTF-16", "no-such", "zlib", "idna", "cp037")),
    ],
)
def test_encodings(declared, saved, pack):
    text = f"<?xml version='1.0' encoding='{declared}'?>{urlset(f'{A}/café').decode()}"
    assert urls(pack(text.encode(saved))) == [f"{A}/café"]


def test_the_end_is_remembered_through_a_long_page_after_it():
    assert urls(urlset(A) + b"<p>Hello</p>" * 20_000) == [A]


def test_a_list_in_utf_16():
    assert urls(f"{A}\r\n{B}".encode("utf-16")) == [A, B]


def test_translations_are_listed_once_and_keep_their_own_dates():
    links = (
        f'<xhtml:link rel="alternate" hreflang="en" href="{A}"/>'
        f"<xhtml:link href='{B}' hreflang='de' rel='alternate'></xhtml:link>"
        '<x:link rel="alternate" hreflang="fr" href="/fr?a=1&amp;b=2" />'
        '<xhtml:link rel="alternate" media="print" href="/print"/>'
    )
    body = f"<urlset><url><loc>{A}</loc>{links}<lastmod>1</lastmod></url>"
    body += f"<url>{links}<loc>{B}</loc><lastmod>2</lastmod></url>"
    french = "/fr?a=1&b=2"
    assert read(body + "</urlset>") == [(A, "1", False), (B, "2", False), (french, None, False)]
    assert before_the_cut(body) == [A, B, french]


@pytest.mark.parametrize(
    "body",
    [
        b"Not found",
        b"<?xml version='1.0'?><Error>No such key</Error>",
        b"/* a style sheet */",
        b'{"url": "https://example.com/"}',
        b"<!DOCTYPE html><html><pre>" + urlset(A),
        f"<h1>Not found</h1>\n{A}\n",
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
        assert before_the_cut(body) == []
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
    found = before_the_cut(cut)
    assert found == pages[: len(found)]
    assert len(found) >= cut.count(b"</loc>")
