"""Pages that show more when they are scrolled or pressed, and tabs that are used again."""

import re

from loopback import Reply, page, plain
from test_rendering import app, texts

#: `more` adds five posts to `list`, until there are `total`.
FEED = """
let shown = 0, busy = false;
const more = async (total, list = root, words = '') => {
    if (busy || shown >= total) return;
    busy = true;
    await get('/api');
    for (let n = 0; n < 5; n++)
        list.insertAdjacentHTML('beforeend', `<p style=height:300px>Post ${++shown}.${words}</p>`);
    busy = false;
};
const atEnd = () => innerHeight + scrollY >= document.body.offsetHeight - 10;
"""
WATCH = "new IntersectionObserver(([it]) => it.isIntersecting && {}).observe({});"


def posts(text):
    return [int(number) for number in re.findall(r"Post (\d+)", text)]


def crawl_apps(serve, crawl, pages, routes=(), **options):
    site = serve({"/": page(*pages), "/api": plain(""), **pages, **dict(routes)})
    return site, crawl(site, discover="links", render="always", selector="body", **options)


def test_a_page_is_scrolled_until_it_stops_growing(serve, crawl):
    pane = "<div id=pane style='height:400px; overflow:auto'></div>"
    feeds = {
        "/event": app(f"{FEED} more(15); onscroll = () => atEnd() && more(15)"),
        "/observer": app(FEED + WATCH.format("more(15)", "end"), "<div id=end></div>"),
        "/pane": app(f"{FEED} more(15, pane); pane.onscroll = () => more(15, pane)", pane),
        "/debounced": app(f"{FEED} more(15); onscroll = () => setTimeout(more, 500, 15)"),
        "/short": app(
            f"{FEED} more(15); onscroll = () => more(15)", "<style>p{max-height:9px}</style>"
        ),
        "/midway": app(f"{FEED} root.style.margin = '3000px 0';" + WATCH.format("more(5)", "root")),
        "/writes-url": app(
            f"{FEED} more(15); onscroll = () => {{ more(15); location.hash = '/' + shown }}"
        ),
    }
    _, done = crawl_apps(serve, crawl, feeds)
    found = {path: posts(texts(done)[path]) for path in feeds}
    assert found == {it: list(range(1, 6 if it == "/midway" else 16)) for it in feeds}
    assert "still growing" not in done.log


def test_a_page_that_cannot_be_read_whole_gives_what_it_has_and_says_so(serve, crawl):
    rows = """
        root.style = 'height:9000px; box-sizing:border-box';
        (onscroll = () => {
            const first = Math.floor(scrollY / 300) + 1;
            root.style.paddingTop = scrollY + 'px';
            root.innerHTML = [0, 1, 2].map(n => `<p>Post ${first + n}.</p>`).join('');
        })();
    """
    heavy = "more(1e9, root, ' word'.repeat(3000))"
    feeds = {
        "/endless": app(f"{FEED} more(1e9); onscroll = () => more(1e9)"),
        "/heavy": app(f"{FEED} {heavy}; onscroll = () => {heavy}"),
        "/windowed": app(rows),
        "/breaks": app(f"{FEED} more(5, root, ' word'.repeat(20)); onscroll = () => get('/down')"),
    }
    routes = {"/down": Reply(status=503)}
    _, done = crawl_apps(serve, crawl, feeds, routes, render_timeout=10, DOWNLOAD_MAXSIZE=200_000)
    found = {path: posts(texts(done)[path]) for path in feeds}
    assert len(found["/endless"]) >= 15
    assert [len(found[path]) for path in ("/heavy", "/windowed", "/breaks")] == [10, 3, 5]
    assert all(numbers == list(range(1, len(numbers) + 1)) for numbers in found.values())
    assert (
        "1 a request for more failed, 1 only the rows on screen exist, "
        "1 still growing at render_timeout, 1 still growing at the size limit"
    ) in done.log


def test_click_presses_controls_until_nothing_changes(serve, crawl):
    def panels(handler, attributes=""):
        return app(f"""
            for (const n of [1, 2, 3]) show(`<div><button class=go {attributes} value=${{n}}>
                Open</button><div></div></div>`);
            onclick = ({{target: button}}) => {{
                const panel = button.nextSibling, text = `<p>Post ${{button.value}}.</p>`;
                {handler}
            }};
        """)

    toggle = "panel.innerHTML = panel.innerHTML ? '' : text"
    pages = {
        "/more": app(
            f"{FEED} more(15); onclick = () => more(15)", "<button class=go>More</button>"
        ),
        "/redrawn": app(
            f"{FEED} const button = () => show('<button class=go>More</button>'); button();"
            "onclick = it => { it.target.remove(); more(15).then(() => shown < 15 && button()) }"
        ),
        "/toggles": panels(toggle),
        "/slow-toggles": panels(f"setTimeout(() => {toggle}, 400)"),
        "/aria": panels(f"button.ariaExpanded = !panel.innerHTML; {toggle}", "aria-expanded=false"),
        "/exclusive": panels("document.querySelector('p')?.remove(); panel.innerHTML = text"),
        "/link": app("show('<p>Post 1.</p><a class=go href=/no/next>Next</a>')"),
    }
    site, done = crawl_apps(serve, crawl, pages, click=".go", exclude="/no/")
    counts = {"/more": 15, "/redrawn": 15, "/link": 1}
    assert {path: posts(texts(done)[path]) for path in pages} == {
        path: list(range(1, counts.get(path, 3) + 1)) for path in pages
    }
    assert "/no/next" not in site.requests
    assert "still growing" not in done.log


def test_click_must_be_css(serve, crawl):
    site = serve({"/": page()})
    assert "click '//a' is not a CSS selector" in crawl(site, click="//a", status=None).log
    assert site.hits == []


def test_a_page_finds_nothing_of_the_one_that_had_its_tab(serve, crawl):
    script = """
        const leave = () => localStorage.a = sessionStorage.a = name = document.cookie = 'a=1';
        indexedDB.databases().then(found => {
            const left = [localStorage.a, sessionStorage.a, name, document.cookie, ...found];
            show(`<p>Left: ${left.filter(Boolean).length}.</p><a href="${location}x">Next</a>`);
            leave();
            addEventListener('pagehide', leave);
            indexedDB.open('a');
        });
    """
    done = crawl(serve({None: app(script)}), discover="links", depth=3, ROBOTSTXT_OBEY=False)
    assert [text[:8] for text in texts(done).values()] == ["Left: 0."] * 4
    assert done.stat("urlrules/browser/tabs") == 1
