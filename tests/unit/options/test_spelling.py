"""Options as they are spelt for pasting: each must come back as the value that was meant."""

import ast
import random
import sys

import pytest
from needs import require_program
from shell import run_in_shell

from urlrules.cli import crawl
from urlrules.cli.common import given
from urlrules.options.definition import OPTIONS, Options
from urlrules.options.sources import from_command_line, load
from urlrules.options.spelling import respell, spell, spell_setting

PIECES = [*"a/,\\'\"&$`!*?#;|()[]{}= -é😀\u200b\n", "\\,", '["', '"]', "$(x)", "https://a.b/"]


def cases():
    chance = random.Random(15)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 6))).strip() or "-"

    for _ in range(400):
        yield "exclude", text()
        yield "index_include", [text() for _ in range(chance.randint(1, 3))]
        yield "sitemap", [f"https://a.b/{text()}" for _ in range(chance.randint(1, 2))]
        yield "selector", text()
    yield from [
        *(("exclude", '["a"]'), ("exclude", '["\\d"]'), ("include", ["a(", "b)"])),
        *(("url", ["https://a.b/c,d", "https://a.b/&"]), ("url_file", ["a,b.txt", "c d.txt"])),
        *(("skip_extensions", []), ("max_pages", 5), ("depth", 0), ("delay", 0.5)),
        *(("ignore_case", True), ("ignore_case", False), ("render", "never")),
    ]


def meant(option, value):
    if OPTIONS[option].is_list:
        value = (value,) if isinstance(value, str) else tuple(value)
    return Options(**{option: value})


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("interface", ["command", "scrapy"])
def test_a_round_trip_through_a_shell(shell, interface, monkeypatch):
    script = "".join(f"printf '%s\\0' x {spell(interface, *case)} END\n" for case in cases())
    lines = run_in_shell(script, require_program(shell)).stdout.split("\0END\0")[:-1]
    for case, line in zip(cases(), lines, strict=True):
        words = line.split("\0")
        if interface == "command":
            typed = crawl.make_context("crawl", words[1:]).params
            source = {name: it for name, it in given(typed).items() if name in OPTIONS}
        else:
            monkeypatch.setattr(sys, "argv", words)
            source = from_command_line()
        assert load(source) == meant(*case), words


def test_a_round_trip_through_python():
    for case in cases():
        [keyword] = ast.parse(f"crawl({spell('python', *case)})", mode="eval").body.keywords
        assert load({keyword.arg: [ast.literal_eval(keyword.value)]}) == meant(*case)


@pytest.mark.parametrize(
    ("interface", "rule", "name", "setting"),
    [
        ("command", r"--index-exclude '/a\,b'", "--max-pages", "-s A=False"),
        ("scrapy", r"-a index_exclude='/a\,b'", "-a max_pages", "-s A=False"),
        ("python", 'index_exclude=["/a,b"]', "max_pages", 'settings={"A": False}'),
    ],
)
def test_the_spellings(interface, rule, name, setting):
    assert spell(interface, "index_exclude", "/a,b") == rule
    assert spell_setting(interface, "A", False) == setting
    sentence = "Raise 'max_pages', as max_pages is 'low' for this depth here."
    assert respell(interface, sentence) == f"Raise {name}, as {name} is 'low' for this depth here."
