"""The ``urlrules`` command, from a folder with no Scrapy project."""

import json
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from click.testing import CliRunner
from loopback import Reply, page, sitemap
from running import BIN, ENV, ROOT, read_rows, run, wait_for

from urlrules.cli import main
from urlrules.options.definition import OPTIONS


@pytest.fixture
def urlrules(tmp_path):
    def start(*arguments, status=0, **more):
        done = run("urlrules", *arguments, cwd=tmp_path, **more)
        assert done.returncode == status, done.stderr
        assert status == 1 or "Traceback" not in done.stderr, done.stderr
        return done

    return start


@pytest.fixture
def started(tmp_path):
    processes = []

    def start(*arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [BIN / "urlrules", *arguments]
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=ENV, **streams))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def slow_site(serve):
    paths = [f"/p/{n}" for n in range(300)]
    return serve({"/": page(*paths), **dict.fromkeys(paths, Reply(page(), delay=0.2))})


def urls(text):
    return sorted(json.loads(line)["url"] for line in text.splitlines())


def test_crawl_writes_pages_to_stdout_and_only_the_summary_to_stderr(serve, urlrules):
    site = serve({"/": page("/a/1", "/b/1", "/c/1", "/a/x", "/a/y", "/a/z", "/a/1.md")})
    site.routes |= {"/a/1": page(), "/b/1": page()}
    rules = "--include /a/ --include /b/ --exclude /x --exclude /y --skip-extensions md"
    settings = "-s USER_AGENT=tester -s URLRULES_EXCLUDE=/z -s URLRULES_INCLUDE=/c/"
    done = urlrules("crawl", site.url, *rules.split(), *settings.split())
    assert urls(done.stdout) == [f"{site.url}a/1", f"{site.url}b/1"]
    assert set(site.requests) == {"/", "/a/1", "/b/1"}
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"tester"}
    assert done.stderr.startswith("2 pages kept, 6 skipped, 0 failed"), done.stderr


def test_output_files_and_formats(serve, urlrules, tmp_path):
    site, output = serve({"/": page()}), tmp_path / "pages.jsonl"
    output.write_text('{"url": "earlier"}\n')
    done = urlrules("crawl", site.url, "-o", output.name, "-s", "LOG_LEVEL=info")
    assert urls(output.read_text()) == ["earlier", site.url]
    assert done.stdout == "" and done.stderr.count("1 page kept") == 1
    assert "WARNING" not in done.stderr
    urlrules("crawl", site.url, "-O", output.name)
    assert urls(output.read_text()) == [site.url]
    header, row = urlrules(
        "crawl", site.url, "--content", "none", "-O", "-:csv"
    ).stdout.splitlines()
    assert header.startswith("url,status") and row.startswith(f"{site.url},200")


def test_exit_status_tells_how_the_crawl_went(serve, urlrules, tmp_path):
    site = serve({"/": page("/dead", "/locked"), "/locked": Reply(status=403)})
    assert urls(urlrules("crawl", site.url, status=3).stdout) == [site.url]
    assert urlrules("crawl", site.url, "--include", "/docs/", status=4).stdout == ""
    assert "No start URL could be" in urlrules("crawl", f"{site.url}dead", status=4).stderr
    stopping = ("-s", "CLOSESPIDER_ITEMCOUNT=1")
    assert urlrules("crawl", slow_site(serve).url, *stopping, status=130).stdout
    site.routes["/"] = lambda hit: (tmp_path / "out").touch() or page()
    done = urlrules("crawl", site.url, "--report", "out/report.html", status=1)
    assert "could not be written" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--exclude [a- -s LOG_FILE=log", "Error: exclude rule 1, '[a-'"),
        ("--exlude a", "--exclude"),
        ("-o more.jsonl", "give -o or -O, not both"),
        ("-O pages.txt", "'pages.txt' names no format"),
        ("-s DOWNLOAD_TIMEOUT=soon", "-s DOWNLOAD_TIMEOUT: expected a number"),
        ("-s ROBOTSTXT_OBEY=maybe", "expected true or false"),
        ("-s DEFAULT_REQUEST_HEADERS=a:b", "expected a JSON object"),
        ("-s LOG_LEVEL=loud", "expected one of DEBUG"),
        ("-s USER_AGENT", "expected NAME=VALUE"),
    ],
)
def test_usage_errors(serve, urlrules, tmp_path, arguments, message):
    site, output = serve(), tmp_path / "pages.jsonl"
    output.write_text("as it was")
    done = urlrules("crawl", site.url, "-O", output.name, *arguments.split(), status=2)
    assert message in done.stderr and done.stderr.count("Error") == 1, done.stderr
    assert (site.hits, output.read_text()) == ([], "as it was")


def test_ctrl_c_keeps_what_was_fetched_and_lists_the_rest(serve, started, tmp_path):
    site = slow_site(serve)
    process = started("crawl", site.url, "-O", "pages.json", "--skipped", "skipped.jsonl")
    wait_for(lambda: len(site.requests) > 10)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert b"pages kept" in errors and b"Traceback" not in errors
    pages = json.loads((tmp_path / "pages.json").read_text())
    assert 0 < len(pages) == 301 - len(read_rows(tmp_path / "skipped.jsonl")) < 301
    assert all("was stopped" in row["detail"] for row in read_rows(tmp_path / "skipped.jsonl"))
    assert b"it was stopped" in errors


def test_a_closed_pipe_ends_the_crawl_quietly_and_a_state_loses_nothing(serve, started, urlrules):
    site = slow_site(serve)
    process = started("crawl", site.url, "--state", "state")
    assert json.loads(process.stdout.readline())["url"] == site.url
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (141, b"")
    assert len(site.requests) < 301
    site.routes["/p/0"].delay = 0
    assert len(urls(urlrules("crawl", site.url, "--state", "state").stdout)) == 301


def test_a_terminal_shows_progress_and_is_left_with_the_summary(serve, started):
    site = slow_site(serve)
    reading, terminal = pty.openpty()
    process = started("crawl", site.url, "--max-pages", "30", "-O", "p.jsonl", stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux's way of saying that the other side has closed
        while chunk := os.read(reading, 4096):
            shown += chunk
    os.close(reading)
    assert process.wait(60) == 0
    assert re.search(rb"\d+ kept, 0 skipped, 0 failed, \d+ to go\r", shown)
    assert shown.rpartition(b"\x1b[K\r")[2].startswith(b"30 pages kept")


def test_map_lists_a_sitemap_without_fetching_its_pages(serve, urlrules):
    site = serve({"/": page()})
    listed = ("docs/a", "docs/b", "docs/old", "blog/c")
    site.routes["/sitemap.xml"] = sitemap(*(site.url + path for path in listed))
    rules = ("--include", "/docs/", "--exclude", "old")
    assert [line.split() for line in urlrules("map", site.url, *rules).stdout.splitlines()] == [
        ["not-included", site.url, "/docs/"],
        ["not-included", f"{site.url}blog/c", "/docs/"],
        ["kept", f"{site.url}docs/a"],
        ["kept", f"{site.url}docs/b"],
        ["excluded", f"{site.url}docs/old", "old"],
    ]
    assert set(site.requests) <= {"/"}


def test_map_follows_links_without_a_sitemap_and_draws_a_tree(serve, urlrules):
    site = serve({"/": page("/docs/a"), "/docs/a": page("/docs/api/b", "/docs/old")})
    site.routes["/docs/api/b"] = page()
    assert urlrules("map", site.url, "--exclude", "old", "--tree").stdout.splitlines() == [
        f"{site.url}  [kept]  (3 kept, 1 skipped)",
        "  docs/  (2 kept, 1 skipped)",
        "    api/  (1 kept)",
        "      b  [kept]",
        "    a  [kept]",
        "    old  [excluded: old]",
    ]
    shallow = urlrules("map", site.url, "--levels", "1").stdout.splitlines()
    assert shallow[1:] == ["  docs/  (2 kept, 1 failed)"]


def test_check_takes_arguments_or_a_saved_list_and_loads_no_crawler(urlrules, tmp_path):
    (tmp_path / "rules.txt").write_bytes("\ufeff[Exclude]\r\n\r\n ?sort= \r\n".encode())
    profile = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = urlrules("check", "https://a.com/", "--rules-file", "rules.txt", env=profile)
    assert done.stdout == "allowed  https://a.com/\n"
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"scrapy", "twisted", "asyncio", "turbohtml", "msgspec", "sqlite3"}
    lines = "\ufeffhttps://a.com/\r\n\r\nhttps://a.com/?sort=1 \r\n"
    done = urlrules("check", "--rules-file", "rules.txt", "--json", input=lines, status=1)
    assert [json.loads(line)["rule"] for line in done.stdout.splitlines()] == [None, "?sort="]
    assert "text:[a-" in urlrules("check", "--exclude", "[a-", input="", status=2).stderr


def test_check_streams_and_ends_quietly_when_its_reader_leaves(started):
    process = started("check", "--json", stdin=subprocess.PIPE, bufsize=0)
    process.stdin.write(b"https://a.com/\n" * 200)
    assert json.loads(process.stdout.readline())["allowed"]
    process.stdout.close()
    with suppress(BrokenPipeError):
        process.stdin.write(b"https://a.com/\n" * 200)
    process.stdin.close()
    assert (process.wait(60), process.stderr.read()) == (141, b"")


def test_demo_shows_each_kind_of_outcome(urlrules, tmp_path):
    done = urlrules("demo", "out")
    shown = {line.split()[0] for line in done.stdout.splitlines() if "  http" in line}
    assert shown == {
        "kept",
        "not-included",
        "excluded",
        "redirect",
        "extension",
        "robots",
        "off-site",
    }
    assert done.stderr.startswith("5 pages kept, 8 skipped, 0 failed")
    assert len(read_rows(tmp_path / "out/pages.jsonl")) == 5
    assert len(read_rows(tmp_path / "out/skipped.jsonl")) == 8


def test_help_names_every_command_and_option_in_full():
    def help_of(*command):
        return CliRunner().invoke(main, [*command, "--help"]).output

    listing = help_of().partition("Commands:")[2]
    assert "..." not in listing and len(listing.strip().splitlines()) == len(main.commands)
    flags = set(re.findall(r"^  (--[a-z-]+)", help_of("crawl"), re.MULTILINE))
    assert flags == {f"--{name.replace('_', '-')}" for name in OPTIONS if name != "url"}
    assert "Default: sitemap." in " ".join(help_of("map").split())


def test_the_documented_check_prints_what_the_docs_show():
    text = (ROOT / "docs/command-line.md").read_text()
    command, output = re.search(r"\$ urlrules (check .*)\n([^`]*)```", text).groups()
    assert CliRunner().invoke(main, command).output == output


def test_help_groups_the_options_and_a_default_can_be_turned_off(serve, urlrules):
    text = urlrules("crawl", "--help").stdout
    assert text.index("Which URLs:") < text.index("--exclude RULE") < text.index("Logging in:")
    site = serve({"/": page(head='<meta name=robots content="noindex">')})
    for flags in ["--no-robots-meta"], ["--robots-meta", "false"]:
        assert urls(urlrules("crawl", site.url, *flags).stdout) == [site.url]
