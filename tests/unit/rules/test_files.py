"""Lists given as one string, and rules files."""

import copy
import random

import pytest

from urlrules.rules import RuleError, Rules, read_lines, read_rules_file, split_list

CLEAN = "# ours\n[include]\n/a,b/\n[index_exclude]\n?sort=\n[skip_extensions]\npdf, zip\n"
SECTIONS = {"include": ["/a,b/"], "index_exclude": ["?sort="], "skip_extensions": ["pdf", "zip"]}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "rules.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (" a, b\r\nc\r,,", ["a", "b", "c"]),
        ("(a,b),[,(],{a,{b,c}},d", ["(a,b)", "[,(]", "{a,{b,c}}", "d"]),
        (r"a\,b,\(,c\\,d", ["a,b", r"\(", r"c\\", "d"]),
        ("/sad:(,/b{1,2},c", ["/sad:(", "/b{1,2}", "c"]),
        (' ["a,b", " ", "c"] ', ["a,b", "c"]),
        ("[]", []),
        ("[a-z]+,b", ["[a-z]+", "b"]),
        (("a,b", "", " c "), ["a,b", "c"]),
    ],
)
def test_split_list(value, expected):
    assert split_list(value) == expected


def test_a_broken_json_array_is_not_taken_for_a_regex():
    with pytest.raises(RuleError, match="backslash twice"):
        split_list(r'["\.pdf$"]')


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n\n\xa0 ").rstrip(),
        CLEAN.replace("[include]", "[ INCLUDE ] # kept").replace("index_ex", "Index Ex"),
        CLEAN.replace("\n", ";\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("[skip_", "\ufeff[skip-"),
    ],
)
def test_a_rules_file_as_people_save_it(saved, content):
    assert read_rules_file(saved(content)) == SECTIONS


@pytest.mark.parametrize(
    "line",
    [
        '"/private/"',
        "'/private/'",
        "“/private/”",
        "`/private/`",
        "/private/;",
        "/private/ ,,",
        '"/private/";;',
        "/private/  # staff, only",
        '"/private/" #staff',
        'sep=;\n[exclude];\n;;\n"# ours; all";\n/private/;',
    ],
)
def test_what_a_file_adds_to_a_rule_is_taken_off(saved, line):
    assert read_rules_file(saved(line), "exclude") == {"exclude": ["/private/"]}


@pytest.mark.parametrize(
    "line",
    [
        "/private/,note",
        "/private/;note",
        "/private\tnote",
        "/private,old pages",
        "/private;",
        "/private/, /drafts/",
        "/private,/drafts",
        "/private/ /drafts/",
        '"/private/, /drafts/"',
        '"/private/","/drafts/"',
        '["/private/", "/drafts/"]',
        '"/private/',
        "*.pdf,*.zip",
        "*.pdf;big",
        "/docs/**,old",
        r"\.pdf$,big",
        "?sort=,?page=",
        "ext:pdf;",
        "re:private\tnote",
        "1,/private/",
        "- /private/",
        "Disallow: /private/",
        "pattern,note",
        "Note;URL pattern",
    ],
)
def test_a_line_with_more_than_a_rule_is_refused(saved, line):
    with pytest.raises(RuleError, match=r"rules\.txt, line 3.*one rule a line"):
        read_rules_file(saved(f"[exclude]\n/a/\n{line}\n"))


def test_headings_and_columns_that_no_line_gives_away(saved):
    with pytest.raises(RuleError, match=r"line 1, 'Path'.*heading"):
        read_rules_file(saved("Path\n/private/"), "exclude")
    with pytest.raises(RuleError, match=r"every line.*several columns"):
        read_rules_file(saved("Muster;Notiz\n/private;alt"), "exclude")


def test_rules_may_hold_separators(saved):
    bare = [
        *("/a,b/", "/a,b", "?tags=a,b", ";jsessionid=", "*;jsessionid=*", "/;v=1", "*,*"),
        *("/{en,de}/**", r"/\d{1,3}/", "[,;]$", "/my docs/", "text:;", "text:path", "re:a, b#c"),
        *("link:Hello, world", "link:Issue #4", 'text:"a"'),
    ]
    quoted = ["/a/,b", "/a;", "re:a # b", 'link:"a", b']
    lines = bare + ['"' + rule.replace('"', '""') + '"' for rule in quoted]
    assert read_rules_file(saved("\n".join(lines)), "exclude") == {"exclude": bare + quoted}


def test_from_file(saved):
    rules = Rules.from_file(saved("[include]\n/Docs/\n[internal]\n/docs/a\n[ignore_case]\nYes"))
    assert rules.filter(["https://a.com/docs/a", "https://a.com/b"]) == ["https://a.com/docs/a"]
    rules = Rules.from_file(saved("[include]\n/Docs/\n[ignore_case]\nfalse"))
    assert not rules.allows("https://a.com/docs/a")


def test_a_file_for_one_list(saved):
    assert read_rules_file(saved("/a\n[Exclude]\n/b"), "exclude") == {"exclude": ["/a", "/b"]}
    assert list(read_lines(saved("# a\n\n b \n"))) == [(3, "b")]
    with pytest.raises(RuleError, match=r"line 2.*rules_file"):
        read_rules_file(saved("/a\n[exclude]\n/b"), "include")


def test_an_entry_keeps_its_origin_through_copies_and_joins(saved):
    entries = copy.deepcopy(read_rules_file(saved("/a\n\nre:("), "exclude"))["exclude"]
    with pytest.raises(RuleError, match=r"rules\.txt, line 3: exclude rule, 're:\('"):
        Rules(exclude=split_list(["/b", *entries]))
    assert type(Rules(exclude=entries[:1]).check("https://a.com/a").rule) is str


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("/a", "line 1, '/a': no section"),
        ("[exlude]", "no such section"),
        ("[ignore_case]\nperhaps", "line 2.*'true' or 'false'"),
        ("[skip_extensions]\npdf, a b", "line 2: skip_extensions entry, 'a b'"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
        ("[include]\n/café".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(saved, content, message):
    with pytest.raises(RuleError, match=rf"rules\.txt.*{message}"):
        Rules.from_file(saved(content))


def test_a_missing_file(tmp_path):
    with pytest.raises(RuleError, match=r"none\.txt: No such file"):
        Rules.from_file(tmp_path / "none.txt")


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_read_or_refused_by_name(saved, seed):
    rng = random.Random(seed)
    for _ in range(60):
        content = bytearray(f"{CLEAN}[allowed_domains]\na.com\n[schemes]\nhttps\n".encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.randint(0, 2)] = rng.choices(b'\n\r\0\xff[]{(,"\\#*? :', k=2)
        try:
            assert Rules.from_file(saved(bytes(content))).check("junk").reason == "malformed"
        except RuleError as error:
            assert "rules.txt" in str(error)
