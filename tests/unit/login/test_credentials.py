"""Cookie files as people save them, and errors that keep a secret."""

import json
import random

import pytest

from urlrules.errors import InputError
from urlrules.login.cookie_file import read_cookie_file
from urlrules.login.credentials import Credentials
from urlrules.options.sources import load

LINES = [
    "#HttpOnly_.site.example\tTRUE\t/\tTRUE\t0\tsid\ta=b c",
    "www.site.example\tFALSE\t/my docs\tFALSE\t4102444800\tempty\t",
    "localhost\tFALSE\t/\tFALSE\t\tlocal\t1",
]
COOKIES = [
    (".site.example", "/", True, None, "sid", "a=b c"),
    ("www.site.example", "/my docs", False, 4102444800, "empty", ""),
    ("localhost.local", "/", False, None, "local", "1"),
]
LOGIN = {"login_url": "https://site.example/login"}


def read(path, text):
    path.write_bytes(text.encode())
    cookies = read_cookie_file(str(path)).cookies
    return [(it.domain, it.path, it.secure, it.expires, it.name, it.value) for it in cookies]


def credentials(**options):
    given = load({name: [value] for name, value in options.items()})
    return Credentials(given, {}, ["https://site.example"])


def test_cookies_txt_however_it_is_saved(tmp_path):
    choose = random.Random(1).choice
    for _ in range(100):
        lines = [choose(["# Netscape HTTP Cookie File", ""]), *LINES, choose(["", " ", "# end"])]
        text = choose(["", "\ufeff"]) + choose(["\n", "\r\n", "\r", "\n\n", "\t\n"]).join(lines)
        text = text.replace("TRUE", choose(["TRUE", "true"]))
        text = text.replace("\t0\t", choose(["\t0\t", "\t-1\t", "  0  ", "\t0.0\t"]))
        assert read(tmp_path / "cookies.txt", text) == COOKIES


def test_a_storage_state(tmp_path):
    cookie = {"name": "sid", "value": "a=b c", "domain": ".site.example", "secure": True}
    origins = [{"origin": "https://site.example", "localStorage": [{"name": "a", "value": "1"}]}]
    state, path = {"cookies": [cookie | {"expires": -1}], "origins": origins}, tmp_path / "s.json"
    assert read(path, json.dumps([cookie])) == read(path, json.dumps(state)) == COOKIES[:1]
    assert read_cookie_file(str(path)).local_storage == {"https://site.example": {"a": "1"}}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sid=hush", "line 1 is not a cookie"),
        ('{"cookies": [{"name": "hush"}]}', "not a Playwright storage state"),
        ('{"cookies": hush', "not a Playwright storage state"),
        ("", "has no cookie for site.example"),
        ("other.example\tFALSE\t/\tFALSE\t0\tsid\thush", "has no cookie for site.example"),
        ("site.example\tFALSE\t/\tFALSE\t5\tsid\thush", "only expired cookies"),
    ],
)
def test_a_file_that_would_not_log_in_is_refused(tmp_path, text, said):
    (path := tmp_path / "cookies.txt").write_text(text)
    with pytest.raises(InputError, match=said) as raised:
        credentials(cookie_file=path)
    assert "hush" not in str(raised.value).replace(str(path), "")


@pytest.mark.parametrize(
    "options",
    [
        {"header": "Bearer hush"},
        {"header": ["A: hush\r\nB: 1"]},
        {"header": '["A: hush",]'},
        {"header": [b"A: hush"]},
        {"header": [("A", "hush")]},
        {"cookie_file": {"sid": "hush"}},
        {"cookie_file": "sid=hush"},
        {"login_data": "password=hush"},
        {"login_data": "hush", **LOGIN},
        {"login_data": "password=$hush", **LOGIN},
        {"login_data": b"password=hush", **LOGIN},
    ],
)
def test_an_error_names_the_option_and_not_the_value(options):
    with pytest.raises(InputError, match=next(iter(options))) as raised:
        credentials(**options)
    assert "hush" not in str(raised.value)


def test_values_come_from_the_environment_or_a_dict(monkeypatch):
    monkeypatch.setenv("SECRET", " a,b=c ")
    data = {"a": "$SECRET", "b": "${SECRET}", "c": "$$SECRET", "d": "x$SECRET", "e": "$1"}
    given = credentials(login_data=data, header={"x-key": "$SECRET"}, **LOGIN)
    assert list(given.form_values.values()) == [" a,b=c ", " a,b=c ", "$SECRET", "x$SECRET", "$1"]
    assert given.headers == {"X-Key": "a,b=c"}
