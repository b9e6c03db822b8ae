"""Each of settings_examples/, as its docstring says to run it. Scrapyd's is in test_scrapyd.py."""

import csv

import pytest
from hosting import add_settings, start_project
from loopback import Reply, page
from running import ROOT, read_rows, run

EXAMPLES = ROOT / "settings_examples"


@pytest.fixture
def example(tmp_path):
    """Run an example in an empty folder, and return its items by path."""

    def start(name, site, *arguments):
        env = {"SCRAPY_SETTINGS_MODULE": f"settings_examples.{name}", "PYTHONPATH": str(ROOT)}
        done = run("scrapy", "crawl", "site", *arguments, cwd=tmp_path, env=env)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        items = read_rows(tmp_path / "pages.jsonl")
        return {item["url"].removeprefix(site.origin): item for item in items}

    return start


def test_every_example_is_run_by_a_test():
    tests = "".join(
        (ROOT / f"tests/e2e/test_{it}.py").read_text() for it in ("examples", "scrapyd")
    )
    names = [path.stem for path in EXAMPLES.glob("*.py")]
    assert names and not [it for it in names if f'"{it}"' not in tests and f"{it}.py" not in tests]


def test_documentation_site(serve, example, tmp_path):
    links = ("/docs/a", "/docs/v2/a", "/docs/_sources/a", "/docs/a?print=1", "/blog")
    site = serve({"/": page(*links), "/docs/a": "<h1>Title</h1><p>Text</p>"})
    pages = example("documentation_site", site, "-a", f"url={site.url}")
    assert {path: item["markdown"] for path, item in pages.items()} == {
        "/docs/a": "# Title\n\nText"
    }
    assert set(site.requests) == {"/", "/docs/a"}
    assert "/docs/v2/a" in (tmp_path / "report.html").read_text()


def test_exact_list(serve, example, tmp_path):
    site = serve({"/a": page("/more")})
    (tmp_path / "urls.txt").write_text(f"{site.url}a\n{site.url}dead\n")
    assert set(example("exact_list", site, "-O", "pages.jsonl")) == {"/a"}
    rows = csv.DictReader((tmp_path / "skipped.csv").read_text().splitlines())
    assert {row["url"]: row["reason"] for row in rows} == {
        f"{site.url}dead": "failed",
        f"{site.url}more": "depth",
    }


def test_part_keywords(serve, example):
    wanted = ["/Sports/match-1.html", ("/sport/cup.html", "Football tonight")]
    others = ["/sport/golf", "/news/match", "/sport/ads/match", ("/sport/match-2", "Sponsored")]
    site = serve({"/": page(*wanted, *others), None: page()})
    pages = example("part_keywords", site, "-a", f"url={site.url}", "-O", "pages.jsonl")
    assert set(pages) == set(site.requests) - {"/"} == {"/Sports/match-1.html", "/sport/cup.html"}


def test_polite_crawl(serve, example, tmp_path):
    site = serve({"/": page("/a", "/tag/x"), "/a": page()})
    pages = example("polite_crawl", site, "-a", f"url={site.url}", "-O", "pages.jsonl")
    assert set(pages) == set(site.requests) == {"/", "/a"}
    assert all(hit.headers["User-Agent"].startswith("example-bot/") for hit in site.hits)
    times = [hit.time for hit in site.hits if hit.path != "/robots.txt"]
    assert times[-1] - times[0] > 0.9
    assert list((tmp_path / "state").iterdir())


def test_save_documents(serve, example, tmp_path):
    pdf = Reply(b"%PDF-1.4 the manual", type="application/pdf")
    site = serve({"/": page("/hub", "/a.zip"), "/hub": page("/manual.pdf"), "/manual.pdf": pdf})
    pages = example("save_documents", site, "-a", f"url={site.url}", "-O", "pages.jsonl")
    assert set(pages) == {"/manual.pdf"}
    [file] = pages["/manual.pdf"]["files"]
    assert (tmp_path / "documents" / file["path"]).read_bytes() == pdf.body
    assert site.requests == {"/": 1, "/hub": 1, "/manual.pdf": 2}


def test_existing_project(serve, crawl, tmp_path):
    project = start_project(tmp_path / "shop")
    add_settings(project, (EXAMPLES / "existing_project.py").read_text())
    site = serve({"/": page("/category/", "/cart/", "/?sort=1", "/a.zip"), "/kettle": page()})
    site.routes["/category/"] = page("/kettle")
    done = crawl(site, spider="plain", cwd=project, first=site.url, skipped=None)
    assert set(done.pages) == {"/", "/kettle"}
    reasons = sorted(row["reason"] for row in read_rows(project / "skipped/plain.jsonl"))
    assert reasons == ["excluded", "excluded", "extension", "not-indexed"]
