"""The main job on real sites: Debian's documentation packages, served by nginx."""

import subprocess
from pathlib import Path

import pytest
from needs import require_path, require_program
from running import free_port, is_listening, wait_for

DOCS = Path("/usr/share/doc")


@pytest.fixture
def nginx(tmp_path):
    """Serve a folder. Return its URL and the file that logs the paths asked for."""
    started = []

    def start(root):
        port, log, config = free_port(), tmp_path / "access.log", tmp_path / "nginx.conf"
        temp = "".join(
            f"{name}_temp_path {tmp_path}/{name};"
            for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        config.write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {temp}"
            f"types {{ text/html html; }} default_type application/octet-stream; gzip on;"
            f"log_format path $uri; access_log {log} path;"
            f"server {{ listen 127.0.0.1:{port}; root {require_path(root)}; }} }}"
        )
        command = [require_program("nginx"), "-c", config, "-e", tmp_path / "error.log"]
        started.append(subprocess.Popen(command))
        wait_for(lambda: is_listening(port))
        return f"http://127.0.0.1:{port}", log

    yield start
    for process in started:
        process.terminate()
        process.wait()


def test_the_python_library_reference_without_asyncio(nginx, crawl):
    root = DOCS / "python3.11/html"
    origin, log = nginx(root)
    done = crawl(url=f"{origin}/index.html", include="/library/", exclude="asyncio")
    files = {file.name for file in (root / "library").iterdir() if "asyncio" not in file.name}
    assert set(done.pages) == {f"{origin}/library/{name}" for name in files}
    row = done.skipped[f"{origin}/library/asyncio.html"]
    assert (row["reason"], row["rule"]) == ("excluded", "asyncio")
    assert "asyncio" not in log.read_text()
    assert "json.dumps" in done.pages[f"{origin}/library/json.html"]["text"]


@pytest.mark.parametrize(
    "folder", ["python3.11/html", "postgresql-doc-15/html", "python-django-doc/html", "sqlite3"]
)
def test_no_guard_cuts_a_real_page(nginx, crawl, folder):
    origin, _ = nginx(DOCS / folder)
    done = crawl(url=f"{origin}/index.html", content="none")
    assert len(done.items) > 500
    assert not {"trap", "too-large", "needs-browser"} & set(done.reasons.values())
