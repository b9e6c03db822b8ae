"""The examples of the README and the state page run, and the manual's links lead somewhere."""

import re
import shlex

import pytest
from loopback import page
from running import ROOT, read_rows, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def site(serve):
    return serve({"/": page("/docs/", "/old"), "/docs/": page(), "/old": page()})


def run_examples(name, folder, replacements):
    text = (ROOT / name).read_text()
    for example, real in replacements.items():
        text = text.replace(example, real)
    commands = re.findall(
        r"(?:^|/srv/index && )((?:urlrules|scrapy) \w+ [-hs].*)", text, re.MULTILINE
    )
    for command in commands:
        env = {"SCRAPY_SETTINGS_MODULE": "urlrules.settings"}
        done = run(*shlex.split(command), cwd=folder, env=env)
        assert done.returncode == 0, (command, done.stderr)


def test_readme(site, tmp_path):
    run_examples("README.md", tmp_path, {"https://example.com": site.origin})
    assert [item["markdown"] for item in read_rows(tmp_path / "pages.jsonl")] == [
        "Some words to read."
    ]
    assert (tmp_path / "report.html").exists()
    text = (ROOT / "README.md").read_text().replace("https://example.com", site.origin)
    programs = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    done = run("python", "-c", programs, cwd=tmp_path)
    assert (done.returncode, done.stdout.split()[0]) == (0, f"{site.url}docs/"), done.stderr


def test_state_page(site, tmp_path, redis_server):
    real = {"https://example.com": site.origin, "redis://localhost:6379/0": redis_server.url}
    run_examples("docs/state.md", tmp_path, real)
    assert (
        len(read_rows(tmp_path / "pages.jsonl")) == len(read_rows(tmp_path / "worker1.jsonl")) == 3
    )
    assert (tmp_path / "changes.jsonl").read_text() == ""
    assert len((tmp_path / "pages.csv").read_text().split(site.url)) > 3


@pytest.mark.parametrize("path", PAGES, ids=lambda it: it.name)
def test_links(path):
    prose = re.sub(r"```.*?```|`[^`]*`", "", path.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / name if name else path
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_first_crawl_page(site, tmp_path):
    run_examples("docs/first-crawl.md", tmp_path, {"https://example.com": site.origin})
    assert [item["url"] for item in read_rows(tmp_path / "pages.jsonl")] == [f"{site.url}docs/"]
    [file] = (tmp_path / "pages").rglob("*.md")
    assert "Some words to read." in file.read_text()
