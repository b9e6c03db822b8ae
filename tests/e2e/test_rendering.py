"""Rendering on real Chromium, checked against the servers' own logs."""

import asyncio
import os
import select
import signal
import socket
import ssl
import threading
from base64 import b64encode
from itertools import pairwise
from pathlib import Path

import pytest
from aiohttp import web
from loopback import Reply, in_turn, page, plain, redirect
from needs import require_program
from running import ROOT, free_port, wait_for

#: What the pages' scripts have to work with.
LIBRARY = """
const show = html => document.getElementById("root").insertAdjacentHTML("beforeend", html);
const get = (url, how) => fetch(url, how).then(answer => answer.text());
const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
const add = (tag, fields) => document.body.append(make(tag, fields));
"""
BOTH_PROGRAMS = pytest.mark.parametrize("program", ["chromium", "chromium-headless-shell"])


def app(script, more=""):
    """The empty shell of a client-rendered page."""
    return f'<!doctype html><div id="root"></div>{more}<script>{LIBRARY}{script}</script>'


def javascript(text):
    return Reply(text, type="text/javascript")


def shared(text):
    return Reply(text, type="text/plain", headers={"Access-Control-Allow-Origin": "*"})


def texts(done):
    return {path: item["text"] for path, item in done.pages.items()}


@pytest.fixture
def held():
    """A route that does not answer before the test ends, or sets ``held.over``."""

    def route(hit):
        route.over.wait()
        return plain("Released")

    route.over = threading.Event()
    yield route
    route.over.set()


def processes():
    """The id, the parent's id and the command line of each living process."""
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            state, parent = (folder / "stat").read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                yield int(folder.name), int(parent), (folder / "cmdline").read_bytes()
        except OSError:
            continue


def descendants(started):
    table, found = list(processes()), {started.process.pid: b""}
    while more := {
        pid: line for pid, parent, line in table if parent in found and pid not in found
    }:
        found |= more
    del found[started.process.pid]
    return found


def all_gone(pids):
    return not {pid for pid, *_ in processes()} & set(pids)


@pytest.fixture
def sockets(request):
    """A WebSocket server that answers messages and POSTs, and keeps the paths it was asked for."""
    paths, tls = [], None
    if "certificate" in request.fixturenames:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(request.getfixturevalue("certificate"))

    async def answer(request):
        paths.append(request.path)
        if request.method == "POST":
            allowed = {"Access-Control-Allow-Origin": "*"}
            return web.Response(text=f"Posted {await request.text()}", headers=allowed)
        if request.path == "/moved":
            raise web.HTTPFound("/no/target")
        connection = web.WebSocketResponse()
        await connection.prepare(request)
        async for message in connection:
            await connection.send_str(f"Hello, {message.data}")
        return connection

    async def run():
        runner = web.ServerRunner(web.Server(answer), shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener, ssl_context=tls).start()
        await asyncio.to_thread(over.wait)
        await runner.cleanup()

    listener, over = socket.create_server(("127.0.0.1", 0)), threading.Event()
    thread = threading.Thread(target=asyncio.run, args=(run(),))
    thread.start()
    yield f"{'wss' if tls else 'ws'}://127.0.0.1:{listener.getsockname()[1]}", paths
    over.set()
    thread.join()


def test_only_the_pages_that_need_it_are_rendered(serve, crawl, sockets):
    cdn = serve({"/data": shared("From another host")}, host="127.0.0.2")
    bundle = '<script defer src="/bundle.js"></script>'
    scripts = {
        "/late": "onload = () => setTimeout(() => get('/slow').then(show), 600); show('First. ')",
        "/pushed": "history.pushState(0, '', '/deep/er#x'); show('<a href=child>Child</a>')",
        "/leaves": "setTimeout(() => location.href = '/target#x', 100)",
        "/asks": "alert(1); show(`${confirm('Sure?')} ${prompt('Name?')}`)",
        "/cdn": f"get('{cdn.url}data').then(show)",
        "/worker": "new Worker('/worker.js').onmessage = event => show(event.data)",
        "/shadow": "root.innerHTML = 'light'; root.attachShadow({mode: 'open'}).innerHTML = "
        "'<p>Dark and <slot></slot></p>'",
        "/reloads": "if (document.cookie) show('Let in');"
        "else { document.cookie = 'a=1'; location.reload(); }",
        "/socket": f"const s = new WebSocket('{sockets[0]}/chat'); s.onopen = () => s.send('you');"
        "s.onmessage = event => show(event.data)",
        "/posts": f"get('http{sockets[0][2:]}', {{method: 'POST', body: 'this'}}).then(show)",
        "/cut": "show('Café ' + '😀'.slice(0, 1))",
    }
    site = serve({path: app(script) for path, script in scripts.items()})
    site.routes |= {
        "/": page(*scripts, "/one"),
        "/one": app("", bundle),
        "/two": app("", bundle),
        "/bundle.js": javascript("show(`<a href=/two>At ${location.pathname}</a>`)"),
        "/worker.js": javascript("fetch('/slow').then(it => it.text()).then(postMessage)"),
        "/slow": Reply("Data", delay=0.6),
        "/deep/child": page(text="Plain"),
        "/target": page(text="Target"),
    }
    done = crawl(site, discover="links", exclude="/deep/er")
    found = texts(done)
    assert found.pop("/cut").startswith("Café ")
    assert found.pop("/").startswith("Some words")
    assert found == {
        "/late": "First. Data",
        "/pushed": "Child",
        "/asks": "false null",
        "/cdn": "From another host",
        "/worker": "Data",
        "/shadow": "Dark and light",
        "/reloads": "Let in",
        "/socket": "Hello, you",
        "/posts": "Posted this",
        "/one": "At /one",
        "/two": "At /two",
        "/deep/child": "Plain",
        "/target": "Target",
    }
    unrendered = {path for path, item in done.pages.items() if not item["rendered"]}
    assert unrendered == {"/", "/deep/child", "/target"}
    assert done.reasons == {"/leaves": "redirect"}
    assert site.requests["/late"] == 1
    assert site.requests["/target"] == site.requests["/bundle.js"] == 1
    assert done.stat("urlrules/browser/starts") == 1
    assert 1 <= done.stat("urlrules/browser/most_tabs") <= 8


def test_work_that_makes_no_request_and_sets_no_timer_is_waited_for(serve, crawl):
    worker = "const w = new Worker('/worker.js'); w.onmessage = event => show(event.data);"
    scripts = {
        "/worker": worker,
        "/more": f"show('First. '); {worker}",
        "/asked": f"show('First. '); {worker} w.addEventListener('message', "
        "() => w.postMessage(' Second.'), {once: true})",
        "/silent": "show('First.'); new Worker('/silent.js')",
        "/animation": "root.animate({}, 1000).finished.then(() => show('Drawn'))",
        "/frames": "const tick = now => now > 1500 ? show('Drawn') : requestAnimationFrame(tick);"
        "tick(0)",
        "/never": "",
    }
    site = serve({path: app(script) for path, script in scripts.items()})
    site.routes |= {
        "/worker.js": javascript(
            "const work = () => { for (const end = Date.now() + 700; Date.now() < end;); };"
            "work(); postMessage('Worked.'); onmessage = it => { work(); postMessage(it.data); }"
        ),
        "/silent.js": javascript(""),
    }
    done = crawl(site, url=[site.origin + path for path in scripts], discover="links")
    assert texts(done) == {
        "/worker": "Worked.",
        "/more": "First. Worked.",
        "/asked": "First. Worked. Second.",
        "/silent": "First.",
        "/animation": "Drawn",
        "/frames": "Drawn",
        "/never": "",
    }


def test_an_application_on_https(serve, crawl, sockets, certificate):
    script = f"""
        import('/module.js').then(it => show(`${{it.words}} ${{isSecureContext}}. `)).then(() => {{
            const s = new WebSocket('{sockets[0]}/chat');
            s.onopen = () => s.send(document.cookie);
            s.onmessage = event => show(event.data);
        }});
    """
    policy = "default-src 'self' 'unsafe-inline' wss:" + " https://cdn.example" * 600
    headers = {"Set-Cookie": "__Host-a=1; Secure; Path=/", "Content-Security-Policy": policy}
    routes = {
        "/": Reply(app(script), headers=headers),
        "/module.js": javascript("export const words = 'Secure:'"),
    }
    done = crawl(serve(routes, certificate=certificate), env={"SSL_CERT_FILE": str(certificate)})
    assert texts(done) == {"/": "Secure: true. Hello, __Host-a=1"}


@BOTH_PROGRAMS
def test_the_browser_requests_nothing_that_is_excluded_or_needless(serve, crawl, sockets, program):
    address, socket_paths = sockets
    friend = serve(host="127.0.0.2")
    friend.routes["/frame"] = app("get('/no/inner'); add('iframe', {src: '/no/nested'})")
    other = serve({"/data": shared("Data"), "/hop": redirect("/no/far")}, host="127.0.0.3")
    script = f"""
        show('<p>Drawn</p>');
        for (const url of ['/no/fetch', '/hop', '{other.url}hop', '{other.url}data']) get(url);
        add('script', {{src: '/no/script.js'}});
        add('link', {{rel: 'stylesheet', href: '/no/style.css'}});
        for (const rel of ['prefetch', 'preload', 'modulepreload', 'prerender'])
            add('link', {{rel, as: 'script', href: '/no/' + rel}});
        add('link', {{rel: 'prefetch', href: '/needless'}});
        add('script', {{type: 'speculationrules', text: JSON.stringify(
            {{prefetch: [{{urls: ['/no/a']}}], prerender: [{{urls: ['/no/b']}}]}})}});
        for (const src of ['/frame', '/no/frame', '/hop', '/secret', '/away', '{friend.url}frame',
                           '{other.url}frame']) add('iframe', {{src}});
        add('img', {{src: '/picture'}});
        add('video', {{src: '/film', autoplay: true}});
        new FontFace('f', 'url(/font)').load();
        navigator.sendBeacon('/no/beacon');
        new EventSource('/no/events');
        new Worker('/worker.js');
        new Worker('/no/worker.js');
        new SharedWorker('/no/shared.js');
        navigator.serviceWorker.register('/no/service.js');
        for (const path of ['/no/socket', '/moved', '/open']) new WebSocket('{address}' + path);
        open('/no/popup');
        open('')?.fetch('{other.url}no/blank');
        make('a', {{href: '/file', download: 'f'}}).click();
    """
    site = serve(
        {
            "/robots.txt": plain("User-agent: *\nDisallow: /secret"),
            "/": app(script),
            "/frame": page(),
            "/hop": redirect("/hop2"),
            "/hop2": redirect("/n%6F/hop"),
            "/away": redirect(f"{other.url}away"),
            "/worker.js": javascript(f"fetch('/no/w'); new WebSocket('{address}/no/w')"),
            "/out": app("location.replace('/no/page')"),
            "/off": app(f"location = '{other.url}page'"),
            "/starved": app("get('/no/api').then(show)"),
        }
    )
    starts = [site.origin + path for path in ("/", "/out", "/off", "/starved")]
    options = {"exclude": "/no/", "allowed_domains": "127.0.0.2", "depth": 0}
    done = crawl(site, url=starts, browser=require_program(program), **options)
    assert texts(done) == {"/": "Drawn"}
    assert set(site.requests) == {
        *("/", "/out", "/off", "/starved", "/frame", "/hop", "/hop2", "/away", "/worker.js")
    }
    assert set(friend.requests) == {"/frame"}
    assert {hit.path for hit in other.hits} == {"/data", "/hop"}
    assert sorted(socket_paths) == ["/moved", "/open"]
    assert done.reasons["/out"] == done.reasons["/off"] == "redirect"
    assert done.reasons["/no/page"] == "excluded"
    assert done.reasons[f"{other.url}page"] == "off-site"
    assert done.reasons["/starved"] == "needs-browser"
    assert f"{site.url}no/api (excluded: /no/)" in done.skipped["/starved"]["detail"]


@BOTH_PROGRAMS
def test_the_browser_opens_no_connection_of_its_own(serve, crawl, program):
    with (
        socket.create_server(("127.0.0.2", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.2", 0))
        stream, datagram = (f"127.0.0.2:{it.getsockname()[1]}" for it in (tcp, udp))
        script = f"""
            add('link', {{rel: 'preconnect', href: 'http://{stream}'}});
            open('http://{stream}/popup');
            new WebTransport('https://{datagram}/');
            const urls = ['stun:{datagram}', 'turn:{stream}?transport=tcp'];
            const iceServers = [{{urls, username: 'a', credential: 'b'}}];
            const peer = new RTCPeerConnection({{iceServers}});
            peer.createDataChannel('');
            peer.setLocalDescription().then(() => setTimeout(() => show('Tried'), 500));
        """
        done = crawl(serve({"/": app(script)}), browser=require_program(program))
        assert texts(done) == {"/": "Tried"}
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_credentials_and_cookies_go_to_their_own_origin(serve, crawl):
    cdn = serve({None: shared("Far")}, host="127.0.0.2")
    script = f"Promise.all([get('/api'), get('/hop'), get('{cdn.url}data')]).then(show)"
    site = serve(
        {
            "/": Reply(page("/app"), headers={"Set-Cookie": "session=1; HttpOnly"}),
            "/app": app(script),
            "/api": plain("Near"),
            "/hop": redirect(f"{cdn.url}moved"),
        }
    )
    done = crawl(site, url=site.url.replace("//", "//me:secret@"), USER_AGENT="tester/1")
    assert done.pages["/app"]["text"] == "Near,Far,Far"
    [api] = [hit.headers for hit in site.hits if hit.path == "/api"]
    assert api["Authorization"] == f"Basic {b64encode(b'me:secret').decode()}"
    assert api["Cookie"] == "session=1"
    assert set(cdn.requests) == {"/data", "/moved"}
    assert not any(hit.headers["Authorization"] or hit.headers["Cookie"] for hit in cdn.hits)
    assert {hit.headers["User-Agent"] for hit in site.hits + cdn.hits} == {"tester/1"}


def test_a_public_site_through_a_proxy_cannot_reach_private_addresses(serve, crawl):
    inner = serve({None: shared("Private")}, host="127.0.0.2")
    script = f"get('{inner.url}').catch(() => get('/api')).then(show)"
    proxy = serve({"http://shop.invalid/": app(script), "http://shop.invalid/api": plain("Public")})
    env = {"http_proxy": proxy.origin, "no_proxy": "127.0.0.2"}
    done = crawl(url="http://shop.invalid/", render="always", env=env)
    assert texts(done) == {"http://shop.invalid/": "Public"}
    assert inner.hits == []
    assert {hit.path.split("/")[2] for hit in proxy.hits} == {"shop.invalid"}


@pytest.mark.parametrize("allow_private", [False, True])
def test_a_name_that_changes_its_answer_draws_no_websocket(serve, crawl, allow_private):
    """The stand-in resolver knows no name when first asked, and then answers with loopback."""
    private = serve({None: page()})
    again = "s = new WebSocket(s.url); s.onclose = () => show('Closed')"
    script = f"let s = new WebSocket('ws://moved.example:{private.port}/'); s.onclose = () => "
    site = serve({"/": app(script + (f"{{ {again} }}" if allow_private else "show('Closed')"))})
    done = crawl(
        site,
        # A start URL with no address makes the crawl count as one of a public site.
        url=[site.url, "http://nowhere.example/"],
        allow_private=allow_private,
        RETRY_TIMES=0,
        EXTENSIONS='{"components.StandInResolver": 500}',
        env={"PYTHONPATH": str(ROOT / "tests/support")},
    )
    assert (texts(done), len(private.hits)) == ({"/": "Closed"}, allow_private)


def test_the_browser_reads_a_page_as_the_parser_did(serve, crawl):
    def shell(words, encoding, head=""):
        return app(f"show('{words}')").replace("<div", f"{head}<div", 1).encode(encoding)

    pages = {
        "/meta": Reply(shell("東京", "shift_jis", "<meta charset=shift_jis>"), type="text/html"),
        "/header": Reply(shell("Привет", "koi8-r"), type="text/html; charset=koi8-r"),
        "/wide": Reply(shell("Żółw", "utf-16"), type="text/html; charset=iso-8859-1"),
        "/untyped.bin": Reply(shell("Café", "utf-8", "<meta charset=utf-8><!--\0-->"), type=None),
    }
    done = crawl(serve({"/": page(*pages), **pages}), skip_extensions="zip")
    assert [texts(done)[path] for path in pages] == ["東京", "Привет", "Żółw", "Café"]


def test_limits_of_time_and_size(serve, crawl, held):
    scripts = {
        "/loops": app("while (true);", '<a href="/behind">Plain link</a>'),
        "/starves": app("get('/poll').then(show)"),
        "/polls": app("show('Polling'); get('/poll')"),
        "/ticks": app("setInterval(() => root.textContent = 'At ' + Date.now(), 20)"),
        "/swells": app("show('word '.repeat(50000))"),
    }
    site = serve({"/": page(*scripts), "/poll": held, "/behind": page(), **scripts})
    done = crawl(site, render_timeout=6, DOWNLOAD_MAXSIZE=100_000, discover="links")
    assert set(done.pages) == {"/", "/polls", "/ticks", "/behind"}
    assert done.reasons == {
        "/loops": "needs-browser",
        "/starves": "needs-browser",
        "/swells": "too-large",
    }
    assert "6 s (render_timeout)" in done.skipped["/loops"]["detail"]
    assert "install" not in done.log


def test_a_page_whose_data_is_down_is_tried_again_and_then_fails(serve, crawl, held):
    def loads(url, notice="Something went wrong", how="{}"):
        checked = "it => it.ok ? it.text() : Promise.reject()"
        return app(f"fetch('{url}', {how}).then({checked}).then(show, () => show('{notice}'))")

    far = serve({None: Reply(status=503)}, host="127.0.0.2")
    nobody = f"http://127.0.0.2:{free_port()}/"
    article = "A sentence of the article. " * 20
    failing = {
        "/503": loads("/api/503"),
        "/429": loads("/api/429", "Etwas ist schiefgelaufen"),
        "/reset": loads("/api/reset", ""),
        "/slow": loads("/api/slow", how="{signal: AbortSignal.timeout(100)}"),
        "/far": loads(f"{far.url}api"),
        "/reloads": app("location.reload()"),
    }
    working = {
        "/recovers": loads("/api/recovers"),
        "/insists": app("get('/api/insists').then(() => get('/api/insists')).then(show)"),
        "/tracked": app(f"show('Short'); get('{far.url}t'); add('script', {{src: '{nobody}'}})"),
        "/article": app(f"show('{article}'); get('/api/503?count')"),
    }
    reloads = [app("location.reload()"), Reply("Prove that you are human", 202)]
    site = serve(failing | working)
    site.routes |= {
        "/": page(*failing, *working),
        "/reloads": in_turn(*reloads * 2),
        "/api/429": Reply(status=429),
        "/api/reset": Reply(reset=True),
        "/api/slow": held,
        "/api/recovers": in_turn(Reply(status=502), plain("Data")),
        "/api/insists": in_turn(Reply(status=502), plain("Data")),
        None: Reply(status=503),
        "/robots.txt": None,
    }
    done = crawl(site, discover="links", RETRY_TIMES=1)
    assert done.reasons == dict.fromkeys(failing, "failed")
    assert [texts(done)[path] for path in working] == ["Data", "Data", "Short", article.strip()]
    assert f"{site.url}api/503 failed (HTTP 503" in done.skipped["/503"]["detail"]
    assert "HTTP 202" in done.skipped["/reloads"]["detail"]
    assert (site.requests["/503"], site.requests["/insists"]) == (2, 1)


def test_crawl_delay_holds_on_an_origin_first_met_in_a_frame(serve, crawl):
    robots = plain("User-agent: *\nCrawl-delay: 1")
    friend = serve({"/robots.txt": robots, None: page("/a", "/b")}, host="127.0.0.2")
    site = serve({"/": app(f"add('iframe', {{src: '{friend.url}'}}); show('Drawn')")})
    crawl(site, allowed_domains="127.0.0.2", discover="links")
    _robots, _frame, *pages = friend.hits
    assert sorted(hit.path for hit in pages) == ["/", "/a", "/b"]
    assert all(later.time - earlier.time >= 1 for earlier, later in pairwise(pages))


@pytest.mark.parametrize("victim", [b"--type=renderer", b"--remote-debugging-pipe", b"run-driver"])
def test_a_killed_browser_is_restarted(serve, launch, held, victim):
    site = serve({"/": app("get('/api').then(show)")})
    answers = in_turn(held, lambda hit: plain("Second try"))
    site.routes["/api"] = lambda hit: answers(hit)(hit)
    started = launch(site)
    wait_for(lambda: site.requests["/api"])
    first = descendants(started)
    for pid, line in first.items():
        if victim in line and (b"--type=" in victim or b"--type=" not in line):
            os.kill(pid, signal.SIGKILL)
    done = started.wait()
    assert texts(done) == {"/": "Second try"}
    assert done.stat("urlrules/browser/crashes") >= 1
    wait_for(lambda: all_gone(first))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_browser_outlives_a_stopped_crawl(serve, launch, held, stop):
    site = serve({"/": app("get('/api').then(show)"), "/api": held})
    started = launch(site)
    wait_for(lambda: site.requests["/api"])
    browser = descendants(started)
    assert any(b"--type=renderer" in line for line in browser.values())
    started.process.send_signal(stop)
    held.over.set()
    done = started.wait(None)
    wait_for(lambda: all_gone(browser))
    if stop != signal.SIGKILL:
        assert texts(done) == {"/": "Released"}
        assert "Traceback" not in done.log


@pytest.fixture
def without_extra(tmp_path):
    """An environment in which the extra's imports fail, and leave a file behind."""
    source = f"open({str(tmp_path / 'imported')!r}, 'w').close()\nraise ImportError('playwright')"
    (tmp_path / "playwright.py").write_text(source)
    return {"PYTHONPATH": str(tmp_path)}


@pytest.fixture
def small_app(serve):
    return serve({"/": app("show('Drawn')", '<a href="/plain">Link</a>'), "/plain": page()})


def test_an_ordinary_site_does_not_even_import_the_browser(serve, crawl, without_extra, tmp_path):
    site = serve({"/": page("/a", head="<script>track()</script>"), "/a": page()})
    assert set(crawl(site, env=without_extra).pages) == {"/", "/a"}
    assert not (tmp_path / "imported").exists()


def test_without_the_extra_the_summary_says_what_to_install(small_app, crawl, without_extra):
    done = crawl(small_app, env=without_extra)
    assert set(done.pages) == {"/plain"}
    assert done.reasons == {"/": "needs-browser"}
    assert "extra is not installed" in done.skipped["/"]["detail"]
    assert "pip install 'urlrules[browser]'" in done.log


def test_render_never_gives_no_advice(small_app, crawl, without_extra, tmp_path):
    done = crawl(small_app, render="never", env=without_extra)
    assert set(done.pages) == {"/plain"}
    assert "render is never" in done.skipped["/"]["detail"]
    assert "pip install" not in done.log
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("browser", "cause"), [(None, "was not found"), ("/nowhere/chromium", "/nowhere/chromium")]
)
def test_without_chromium_the_summary_says_so(small_app, crawl, tmp_path, browser, cause):
    env = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    done = crawl(small_app, browser=browser, env=env)
    assert set(done.pages) == {"/plain"}
    assert cause in done.skipped["/"]["detail"]
    assert "playwright install chromium" in done.log


def test_a_user_gets_the_sandbox_unless_it_does_not_work(small_app, crawl, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nos.geteuid = lambda: 1000")
    program, refusals = tmp_path / "browser", tmp_path / "refusals"
    program.write_text(
        '#!/bin/sh\ncase "$*" in *--no-sandbox*) exec chromium "$@";; esac\n'
        f"echo 'No usable sandbox!' | tee {refusals} >&2; exit 1"
    )
    program.chmod(0o755)
    done = crawl(small_app, browser=program, env={"PYTHONPATH": str(tmp_path)})
    assert refusals.exists()
    assert "sandbox does not work here" in done.log
    assert done.pages["/"]["rendered"]
