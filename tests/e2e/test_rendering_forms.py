"""Forms that need JavaScript, submitted in real Chromium."""

import json

from loopback import Reply, page, redirect
from running import ROOT
from test_rendering import app, texts

VALUES = {"user": "ada-lovelace", "pass": "s3cret-w0rd"}
USER, PASSWORD = "<input name=user>", "<input id=pass name=p type=password>"


def test_forms_are_filled_in_and_followed(serve, crawl, tmp_path):
    scripted = f"""
        setTimeout(() => show(`{USER}{PASSWORD}<button>Show password</button>
            <button id=go disabled>Sign in</button>`), 100);
        oninput = () => go.disabled = !pass.value;
        onclick = event => event.target === go && get('/api', {{method: 'POST', body: pass.value}})
            .then(token => {{ localStorage.token = token; location = '/home'; }});
    """
    steps = f"""
        show('<form method=post action=/session>{USER}<button>Next</button></form>');
        onsubmit = event => {{
            event.preventDefault();
            onsubmit = null;
            event.target.insertAdjacentHTML('afterbegin', '{PASSWORD}');
        }};
    """
    site = serve(
        {
            "/": app("show(localStorage.token)"),
            "/scripted": app(scripted),
            "/api": "token-1",
            "/steps": app(steps),
            "/session": redirect("/home", **{"Set-Cookie": "session=1; HttpOnly"}),
            "/home": lambda hit: page(text=f"Welcome, {hit.headers['Cookie']}"),
            "/leaky": app(f"show('<form action=/no/where>{USER}{PASSWORD}<button></form>')"),
            "/number": f"<form>{USER}<input name=pass type=number></form>",
            "/down": Reply(status=503),
        }
    )
    paths = ["/scripted", "/steps", "/leaky", "/number", "/down"]
    (tmp_path / "forms.json").write_text(json.dumps([[site.origin + it, VALUES] for it in paths]))
    done = crawl(
        site,
        exclude="/no/",
        FORMS=tmp_path,
        LOG_LEVEL="DEBUG",
        EXTENSIONS='{"form_submitter.FormSubmitter": 500}',
        env={"PYTHONPATH": str(ROOT / "tests/support")},
    )
    first, second, *failed = json.loads((tmp_path / "results.json").read_text())
    posted = [hit.body.decode() for hit in site.hits if hit.method == "POST"]
    assert posted == ["s3cret-w0rd", "p=s3cret-w0rd&user=ada-lovelace"]
    assert first["url"] == second["url"] == f"{site.url}home"
    assert first["local_storage"] == {site.origin: {"token": "token-1"}}
    assert "Welcome, session=1" in second["html"]
    assert [(it["name"], it["httpOnly"]) for it in second["cookies"]] == [("session", True)]
    assert [it["problem"] for it in failed] == [
        f"A request to {site.origin} was refused (excluded: /no/).",
        "The field 'pass' took no value.",
        f"{site.origin} answered HTTP 503.",
    ]
    assert texts(done) == {"/": "token-1"}
    assert not any(value in done.log for value in VALUES.values())
