"""Options: their values, their precedence, bad input, and the page that documents them."""

import re
import shlex
from dataclasses import fields

import pytest
from loopback import page
from running import ROOT, read_rows, run

from urlrules.errors import InputError
from urlrules.item import PageItem
from urlrules.options.definition import OPTIONS, TRACKING_PARAMS, Options
from urlrules.options.sources import load
from urlrules.options.typed_urls import parse_typed, read_url_file
from urlrules.parse.media_types import FILE_EXTENSIONS
from urlrules.urls.parts import without_user_info

DOC = (ROOT / "docs/options.md").read_text()


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("max_pages", " 1_000 ", 1000),
        ("depth", 0, 0),
        ("delay", "0.5", 0.5),
        ("max_bytes", "1.5 MB", 1_500_000),
        ("max_bytes", "1GiB", 2**30),
        ("links", "Yes", True),
        ("links", False, False),
        ("scope", "Domain", "domain"),
        ("skip_extensions", "", ()),
        ("exclude", '["a,b", "c"]', ("a,b", "c")),
        ("url", "a.com,b.com", ("a.com", "b.com")),
        ("url", "https://a.com/x,y,https://b.com", ("https://a.com/x,y", "https://b.com")),
    ],
)
def test_values(name, typed, value):
    assert getattr(load({name: [typed]}), name) == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *(("max_pages", typed) for typed in ("0", "-1", "1.5", "1,000", "many", True)),
        *(("delay", typed) for typed in ("-1", "nan", "1s", [1])),
        ("max_bytes", "20 pages"),
        ("links", "maybe"),
        ("content", "pdf"),
        ("report", True),
        ("rules_file", 5),
    ],
)
def test_bad_values(name, typed):
    with pytest.raises(InputError, match=f"^{name}: expected .*, not "):
        load({name: [typed]})


def test_a_later_source_wins_and_excludes_add_up(tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text("[include]\n[index_include]\nfile\n[exclude]\nfile\n")
    first = {"include": ["a"], "index_include": ["a"], "exclude": ["a"], "index_exclude": ["a"]}
    second = {"rules_file": [rules], "exclude": ["b", "c"], "index_exclude": ["b"]}
    options = load(first | {"url": ["a.com"], "depth": [1]}, second | {"url_file": ["list"]})
    assert options.include == ("a",)  # An empty section is no reason to crawl everything.
    assert options.index_include == ("file",)
    assert (options.exclude, options.index_exclude) == (("a", "b", "c", "file"), ("a", "b"))
    assert (options.url, options.url_file, options.depth) == ((), ("list",), 1)
    assert load(first, {"include": [""], "exclude": [""]}) == load(first | {"include": []})


@pytest.mark.parametrize("text", ["", "\ufeff\r\n# /docs/\n", "[include]\n"])
def test_a_file_with_no_rule_is_an_error_unless_it_is_for_excludes(tmp_path, text):
    path = tmp_path / "rules.txt"
    path.write_text(text)
    for option in ("include_file", "rules_file"):
        with pytest.raises(InputError, match=f"{option}: .* holds no rule"):
            load({option: [path]})
    path.write_text(text.replace("include", "exclude"))
    assert load({"exclude_file": [path]}).exclude == ()


def test_no_message_shows_a_password():
    assert without_user_info("http://ann:p@ss@a.com/x@y") == "http://a.com/x@y"
    for refused in (
        lambda: load({"depth": ["http://ann:hush@a.com"]}),
        lambda: parse_typed("ftp://ann:hush@a.com", "url"),
        lambda: parse_typed("https://ann:hu/sh@a.com", "url"),
    ):
        with pytest.raises(InputError) as error:
            refused()
        assert "ann" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "a.com/1\na.com/2",
        '\ufeffURL;\r\n"a.com/1";\r\n;\r\n a.com/2 ,,\r\n',
        "sep=;\ra.com/1\ra.com/2",
        "a.com/1  # the first, of two\n'a.com/2' #last",
        "<a.com/1>\n,“a.com/2”",
    ],
)
def test_url_lists_as_people_save_them(tmp_path, text):
    (path := tmp_path / "urls.csv").write_bytes(text.encode())
    assert [url for url, _ in read_url_file(path)] == ["a.com/1", "a.com/2"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Websites", "line 1: 'Websites' is not a URL"),
        ("```", "line 1: '```' is not a URL"),
        ("url,Remarks", "several columns"),
        ("Home;https://a.com/", "several columns"),
        ("a=b.com", "line 1: 'a=b.com' is not an http or https URL"),
    ],
)
def test_a_stray_line_in_a_url_list_is_not_taken_for_a_host(tmp_path, line, message):
    (path := tmp_path / "urls.csv").write_text(f"{line}\na.com\n")
    with pytest.raises(InputError, match=message):
        [parse_typed(*found) for found in read_url_file(path)]


@pytest.mark.parametrize("url", ["https://a.com", "https://a.com/", "a.com/p", "a.com/p?n=1"])
@pytest.mark.parametrize(
    "rest",
    [",Page A,200", ";Title", ",Title", ",2024-05-01", ', "x"', "\tx", "  x", " - x", " | x"],
)
def test_another_column_is_not_glued_to_a_url(tmp_path, url, rest):
    (path := tmp_path / "urls.csv").write_text(f"a.com\n{url}{rest}\n")
    with pytest.raises(InputError, match=r"line 2: .*several columns"):
        list(read_url_file(path))


@pytest.mark.parametrize(
    "text", ["a.com/p Title", "a.com/1,200", "a.com/,home", "a.com/p|x", "a.com/a,x\na.com/b,y"]
)
def test_less_plain_columns_in_a_url_list(tmp_path, text):
    (path := tmp_path / "urls.csv").write_text(text)
    with pytest.raises(InputError, match="several columns"):
        list(read_url_file(path))


def test_listed_urls_may_hold_separators(tmp_path):
    bare = ["a,b", "wiki/Paris,_Texas", "p;jsessionid=1", "?ids=1,200", "@52.1,13.4,15z", "p#top"]
    bare += ["my file.pdf", "my docs/a", "?q=a b", "?f=a|b", "?to=https://b.com/", "7,114,a.html"]
    quoted = ["p;Title", "a, b", "p,"]
    lines = [f"a.com/{it}" for it in bare] + [f'"a.com/{it}"' for it in quoted]
    (path := tmp_path / "urls.txt").write_text("\n".join(lines))
    assert [url for url, _ in read_url_file(path)] == [f"a.com/{it}" for it in bare + quoted]


@pytest.mark.parametrize("host", ["[::1]:8000", "my_host:81", "127.0.0.1", "xn--bcher-kva.example"])
def test_unusual_hosts_are_taken(host):
    assert parse_typed(host.replace("xn--bcher-kva", "bücher"), "url") == (f"https://{host}/", None)


def test_precedence_in_a_crawl(serve, crawl):
    links = ("/docs/a", "/docs/b", "/docs/one", "/docs/two", "/docs/setting", "/blog/")
    site = serve({"/": page(*links), "/docs/a": page("/docs/deep"), "/docs/b": page()})
    settings = {"INCLUDE": "/blog/", "EXCLUDE": "setting", "CONTENT": "html", "DEPTH": 1}
    done = crawl(
        site,
        include=["/docs/a", "/docs/b,/docs/[dost]"],
        exclude=["one", "two"],
        content="markdown",
        DEPTH_LIMIT=5,
        **{f"URLRULES_{name}": value for name, value in settings.items()},
    )
    assert set(done.pages) == {"/docs/a", "/docs/b"} and "markdown" in done.items[0]
    assert done.reasons == {
        **dict.fromkeys(["/", "/blog/"], "not-included"),
        **dict.fromkeys(["/docs/one", "/docs/two", "/docs/setting"], "excluded"),
        "/docs/deep": "depth",
    }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("-a exclude=/docs/[a- -a exclude=b", "exclude rule 1, '/docs/[a-'"),
        ("-a internal=re:(", "'re:('"),
        ("-a max_pages=ten", "max_pages: expected a whole number"),
        ("-a exlude=a", "unknown option 'exlude'. Did you mean 'exclude'?"),
        ("-s URLRULES_MAXPAGES=5", "Did you mean URLRULES_MAX_PAGES?"),
        ("-a drop_selector=//div", "'//div' is not a CSS selector"),
        ("-a url_file={here}/missing.txt", "Cannot read"),
        ("-a include_file={here}/empty.txt", "holds no rule"),
        ("-a skipped={here}", "is a folder"),
        ("-O {here}/empty.txt/more.jsonl", "cannot be written"),
    ],
)
def test_bad_input_stops_site_before_any_request(serve, tmp_path, given, message):
    site, output = serve(), tmp_path / "pages.jsonl"
    output.write_text("as it was")
    (tmp_path / "empty.txt").touch()
    typed = [part.format(here=tmp_path) for part in given.split()]
    done = run("scrapy", "crawl", "site", "-a", f"url={site.url}", "-O", output, *typed)
    assert done.returncode == 1
    assert done.stderr.count(message) >= done.stderr.count("ERROR") == 1, done.stderr
    assert "Traceback" not in done.stderr
    assert (site.hits, output.read_text()) == ([], "as it was")


def test_the_docs_give_every_option_with_its_default():
    tables = DOC.partition("\n## Rules")[2].partition("\n## Start URLs")[0]
    rows = re.findall(r"^\| `(\w+)` \| ?(.*?) ?\| ", tables, re.MULTILINE)
    assert sorted(name for name, _ in rows) == sorted(OPTIONS)
    for name, default in rows:
        if default.startswith("`"):
            assert load({name: [default.strip("`")]}) == Options(), name
        elif not default:
            assert getattr(Options, name) in (None, ()), name


def test_the_docs_give_the_default_lists_and_the_item():
    extensions, params = re.findall(r"```text\n(.*?)```", DOC, re.DOTALL)
    assert set(extensions.split()) == FILE_EXTENSIONS
    assert tuple(params.split()) == TRACKING_PARAMS
    cells = re.findall(r"^\| (.*?) \|", DOC.partition("## The item")[2], re.MULTILINE)
    assert {field.name for field in fields(PageItem)} <= set(re.findall(r"`(\w+)`", str(cells)))


def test_the_documented_crawl_and_map_commands_run(serve, tmp_path):
    site = serve({"/": page("/docs/a", "/docs/a?sort=up"), "/docs/a": page()})
    text = (ROOT / "docs/command-line.md").read_text().replace("example.com", site.origin)
    commands = re.findall(r"^urlrules (?:crawl|map) .*", text, re.MULTILINE)
    site.routes["/docs/a?sort=up"] = page()
    assert [run(*shlex.split(it), cwd=tmp_path).returncode for it in commands] == [0, 0, 0]
    assert [item["url"] for item in read_rows(tmp_path / "pages.jsonl")] == [f"{site.url}docs/a"]
