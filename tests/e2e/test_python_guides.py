"""The examples of the Python page and the indexing guide run, and do what the text says."""

import re
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from loopback import Reply, page
from running import ROOT, run


def article(word):
    sections = (
        f'<h2 id="use">Use</h2><p>Boil the {word}.</p><h2 id="faq">FAQ</h2><p>Ask in C++.</p>'
    )
    return f"<title>{word}</title><main><h1>On {len(word)}</h1>{sections}</main>"


@pytest.fixture
def site(serve):
    words = ("water", "milk", "soup", "cocoa", "tea", "broth")
    pages = {f"/docs/{word}": article(word) for word in words}
    return serve({"/": page(*pages, "/docs/extra", "/a.zip"), **pages})


def examples(name, site):
    text = (ROOT / "docs" / name).read_text().replace("https://example.com", site.origin)
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def test_python_page(site, capsys):
    exec("\n".join(examples("python.md", site)), {})
    printed = capsys.readouterr().out
    assert f"{site.origin}/docs/tea tea " in printed
    assert "6 pages kept" in printed
    assert f"{site.origin}/a.zip extension zip" in printed
    assert "'cocoa'" in printed
    assert printed.endswith(f"{site.url}\n")


def test_nightly_index(site, tmp_path):
    for name, code in zip(("look", "index", "search"), examples("indexing.md", site), strict=False):
        (tmp_path / f"{name}.py").write_text(code)

    def script(name, *words, status=0):
        done = run("python", f"{name}.py", *words, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def search(*words):
        return re.findall(rf"^{site.origin}(\S+)", script("search", *words), re.MULTILINE)

    assert "#use ['On " in script("look")
    script("index")
    assert search("boil", "milk") == ["/docs/milk#use"]
    assert len(search("c++")) == 6
    assert search('"', "NOT") == search() == []

    site.routes |= {"/docs/milk": article("cream"), "/docs/extra": article("wine")}
    del site.routes["/docs/soup"]
    assert "1 new, 1 changed" in script("index")
    assert search("milk") == search("soup") == []
    assert search("cream") + search("wine") == ["/docs/milk#use", "/docs/extra#use"]

    site.routes = {None: Reply(status=404)}
    assert "ResyncHeld" in script("index", status=1)
    assert len(search("boil")) == 6


@pytest.mark.parametrize(
    ("module", "stand_in", "text", "key", "link"),
    [
        (
            "langchain_core.documents",
            lambda text, **more: SimpleNamespace(page_content=text, **more),
            *("page_content", "id", "source"),
        ),
        ("llama_index.core", SimpleNamespace, "text", "id_", "url"),
    ],
)
def test_documents_for_other_libraries(site, monkeypatch, module, stand_in, text, key, link):
    """They are too heavy to be test dependencies, so each is used only if it is installed."""
    if not find_spec(module.partition(".")[0]):
        monkeypatch.setitem(sys.modules, module, SimpleNamespace(Document=stand_in))
    [code] = [code for code in examples("indexing.md", site) if module in code]
    exec(code, names := {})
    documents = names["documents"]
    by_link = {document.metadata[link]: getattr(document, text) for document in documents}
    assert "Boil the tea." in by_link[f"{site.origin}/docs/tea#use"]
    assert len({getattr(document, key) for document in documents}) == len(documents)
