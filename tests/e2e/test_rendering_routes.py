"""Applications that name their pages in the fragment."""

import json

import pytest
from loopback import page, plain, redirect, sitemap
from running import exported, run
from test_rendering import app, texts


def routed(pages, more="", before=""):
    """An application. A page is its words and then its links, or the route that it leads to."""
    script = f"""
        const pages = {json.dumps(pages)};
        (onhashchange = () => {{
            const route = decodeURI(location.hash).replace(/^#!?/, '').split('#')[0] || '/';
            const found = pages[route] ?? pages[route.split('?')[0]];
            if (typeof found === 'string') return location.replace(found);
            const [words, ...links] = found;
            root.innerHTML = `<main><p id=setup>${{words}}</p></main><nav>`
                + links.map(href => `<a href="${{href}}">link</a>`).join(' ');
        }})();
    """
    return app(before + script, more)


def test_each_route_is_a_page(serve, crawl, tmp_path):
    links = ["#/", "#top", "#/guide", "#/guide#setup", "#/guide?id=setup", "#!/bang", "#/café"]
    links += ["#/item?id=1", "#/item?id=2&utm_source=x", "#/item?id=2", "#/old", "#/file.zip"]
    links += ["#/private/a", "#/drafts/a", "#/pasted", "/guide", "/secret#/a", "/drafts/real"]
    pages = {
        "/": ["Home", *links],
        "/old": "#/new",
        "/item?id=1": ["One"],
        "/item?id=2": ["Two"],
        **{f"/{it}": [it, "#/"] for it in ("guide", "bang", "café", "new", "file.zip")},
    }
    site = serve(
        {
            "/": routed(pages, '<link rel="canonical" href="/">'),
            "/guide": "<p>The real guide",
            "/drafts/real": "<p>Real drafts",
            "/robots.txt": plain("User-agent: *\nDisallow: /secret$\nDisallow: /*bang"),
        }
    )
    rules, state = ["/private/", "#/drafts/", f"{site.url}#/pasted"], tmp_path / "state"
    done = crawl(site, exclude=",".join(rules), state=state, discover="links")
    assert {url: text.split("\n")[0] for url, text in texts(done).items()} == {
        "/": "Home",
        "/#/guide": "guide",
        "/#!/bang": "bang",
        "/#/caf%C3%A9": "café",
        "/#/item?id=1": "One",
        "/#/item?id=2": "Two",
        "/#/new": "new",
        "/#/file.zip": "file.zip",
        "/guide": "The real guide",
        "/drafts/real": "Real drafts",
    }
    assert done.reasons == {
        **dict.fromkeys(["/#/private/a", "/#/drafts/a", "/#/pasted"], "excluded"),
        **dict.fromkeys(["/#/old", "/#/guide?id=setup"], "redirect"),
        "/secret#/a": "robots",
    }
    assert done.pages["/#/guide"]["canonical"] is None
    assert set(site.requests) == {"/", "/guide", "/drafts/real"}

    urls = [it["url"] for it in done.items + done.rows]
    checked = run("urlrules", "check", "--json", "--exclude", ",".join(rules), *urls)
    refused = {
        it["url"] for it in map(json.loads, checked.stdout.splitlines()) if not it["allowed"]
    }
    assert refused == {row["url"] for row in done.rows if row["reason"] == "excluded"}

    assert "is removed" in run("urlrules", "remove", "--state", state, f"{site.url}#/guide").stdout
    left = {it["url"] for it in exported(state) if it["change"] != "gone"}
    assert {it["url"] for it in done.items} - left == {f"{site.url}#/guide"}


PAGES = {
    "/": ["Home", "#/guide/a?id=setup"],
    "/guide/a": ["A", "#/", "#/guide/b?id=setup", "#/api/c", "/plain"],
    "/guide/b": ["B"],
    "/api/c": ["C"],
}


@pytest.mark.parametrize(
    ("start", "options", "expected"),
    [
        ("#/guide/a", {"scope": "directory"}, ["#/guide/a", "#/guide/b"]),
        ("#/", {"scope": "directory"}, ["#/", "#/guide/a", "#/guide/b", "#/api/c"]),
        ("", {"exclude": "#/guide/b,/plain"}, ["", "#/guide/a", "#/api/c"]),
    ],
)
def test_where_a_crawl_of_routes_may_start(serve, crawl, start, options, expected):
    """The shell is docsify's, and has so much text that only its links give it away."""
    more = f"<footer>{'<p>Words of the shell itself.' * 40}<a href='#/guide/a'>Guide</a></footer>"
    site = serve({"/docs/": routed(PAGES, more, "window.$docsify = {};")})
    done = crawl(site, url=f"{site.url}docs/{start}", discover="links", **options)
    assert set(done.pages) == {f"/docs/{route}" for route in expected}
    assert "redirect" not in done.reasons.values()


def test_a_redirect_keeps_or_names_a_route(serve, crawl):
    site = serve(
        {
            "/docs/": routed({"/a": ["A"], "/b": ["B"], "/c": ["C"]}),
            "/docs": redirect("/docs/"),
            "/moved": redirect("/docs/#/b"),
            "/stub": page(head='<meta http-equiv=refresh content="0;url=/docs/#/c">'),
        }
    )
    done = crawl(site, url=[site.origin + it for it in ("/docs#/a", "/moved", "/stub")])
    assert texts(done) == {"/docs/#/a": "A", "/docs/#/b": "B", "/docs/#/c": "C"}


def test_a_sitemap_lists_routes_and_why_explains_them(serve, crawl, tmp_path):
    site = serve({"/": routed({"/": ["Home", "#/private/a"], "/unlinked": ["Alone"]})})
    site.routes["/sitemap.xml"] = sitemap(f"{site.url}#/unlinked", f"{site.url}#top")
    done = crawl(site, exclude="/private/", state=tmp_path / "state")
    assert set(done.pages) == {"/", "/#/unlinked"}
    assert texts(done)["/#/unlinked"] == "Alone"

    urls = [site.url + it for it in ("#/unlinked#setup", "#/private/a", "#/never")]
    told = run("urlrules", "why", "--json", "--state", tmp_path / "state", *urls)
    answers = map(json.loads, told.stdout.splitlines())
    assert [(it["url"].removeprefix(site.url), it["outcome"]) for it in answers] == [
        ("#/unlinked", "kept"),
        ("#/private/a", "excluded"),
        ("#/never", "undiscovered"),
    ]


def test_each_route_has_its_own_file_and_chunks(serve, crawl, tmp_path):
    pages = {"/": ["Home", "#/a", "#!/a", "#/a?n=1", "/a"], "/a": ["A"], "/a?n=1": ["One"]}
    site = serve({"/": routed(pages), "/a": "<p>The real one"})
    done = crawl(site, content="markdown", chunk_size=200, URLRULES_FOLDER=tmp_path / "pages")
    files = [path.read_text() for path in (tmp_path / "pages").rglob("*.md")]
    assert len(files) == len(done.items) >= 4
    for item in done.items:
        assert [chunk["url"] for chunk in item["chunks"]] == [item["url"]]
        assert sum(f'url: "{item["url"]}"' in file for file in files) == 1
