"""Endless sites and long ones, as functions from a request to a page."""

import calendar
import random
import re
from base64 import urlsafe_b64encode
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote, urlencode
from uuid import UUID

from loopback import page

RANDOM = random.Random(0)
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


def number(hit):
    return int(re.findall(r"-?\d+", hit.path)[-1])


def month_view(hit):
    year, month = map(int, re.findall(r"\d+", hit.path) or (2024, 5))
    steps = [divmod(year * 12 + month - 1 + step, 12) for step in (-12, -1, 1, 12)]
    links = [f"/cal?year={y}&month={m + 1}" for y, m in steps]
    return page(*links, text=f"{GERMAN.split()[month - 1]} {year}: keine Termine")


def month_and_days(hit):
    parts = [int(part) for part in re.findall(r"\d+", hit.path)] or [2024, 5]
    day = date(*(*parts, 1)[:3])
    if len(parts) == 3:
        links = [f"/day/{day + timedelta(step)}" for step in (-1, 1)] + [f"/month/{day:%Y/%m}"]
        return page(*links, text=f"{day:%A, %d %B %Y}: no events")
    days = [day.replace(day=n + 1) for n in range(calendar.monthrange(*parts)[1])]
    months = [f"/month/{day + timedelta(step):%Y/%m}" for step in (-1, 31)]
    return page(*months, *(f"/day/{it}" for it in days), text=f"{day:%B %Y}")


def filters(hit):
    chosen = dict(parse_qsl(hit.path.partition("?")[2]))
    facets = {name: ["red", "big", "old", "new"] for name in "abcdefgh"}
    links = [f"/shop?{urlencode(chosen | {k: v})}" for k in facets for v in facets[k]]
    return page(*links, text=f"Filters: {', '.join(chosen.values())}")


def filters_in_path(separator, arrange):
    def answer(hit):
        chosen = re.findall(r"[a-f]-[a-z]+", hit.path)
        links = [
            "/shop/" + separator.join(arrange([*(it for it in chosen if it[0] != name), choice]))
            for name in "abcdef"
            for choice in (f"{name}-{value}" for value in ("red", "big", "old"))
        ]
        return page(*links, "/about", text=f"Filters: {', '.join(chosen)}")

    return answer


def with_self_references(answer):
    """Add the links that carry the page's own address: log in, share, and a feed of this view."""

    def referring(hit):
        if hit.path.startswith(("/login", "/feed")):
            return page()
        here, query = quote(hit.path, safe=""), hit.path.partition("?")[2]
        links = [f"/login?next={here}", f"https://social.invalid/share?u={here}&t={len(here)}"]
        return answer(hit) + page(*links, *[f"/feed?{query}"] * ("&" in query))

    return referring


def sessions(shape, token):
    """Ten pages, whose links have a new token in every response."""

    def answer(hit):
        links = [shape.format(page=f"page-{name}", token=token()) for name in "abcdefghij"]
        return page(*links, text=f"About {re.findall('page-.', hit.path)}")

    return answer


def uuid():
    return UUID(int=RANDOM.getrandbits(128))


def base64():
    return urlsafe_b64encode(RANDOM.randbytes(24)).decode()


def time_stamp():
    return RANDOM.randrange(10**18, 2 * 10**18)


def pager(hit):
    return page(f"/list?page={number(hit) + 1 if hit.path != '/' else 1}", text="No results.")


def adding(answer, more):
    """The site with more HTML on each page, made from the last number in its URL."""
    return lambda hit: answer(hit) + more(number(hit) if re.search(r"\d", hit.path) else 0)


def chain(url_of, html_of, length=300):
    """Pages that only "next" leads through."""
    steps = {url_of(n): n for n in range(length)}

    def answer(hit):
        if hit.path == "/":
            return page(url_of(0))
        if (n := steps.get(hit.path)) is None:
            return page()
        return html_of(n) + (f'<a href="{url_of(n + 1)}">next</a>' if n + 1 < length else "")

    return answer


#: Each with the guard that ends it, and the most pages that it may give.
TRAPS = {
    "one page for every path": (
        lambda hit: page("about/", "docs/intro", "docs/api/x", "../up/", "../../top", "faq.html"),
        "variants",
        600,
    ),
    "session parameter": (sessions("/{page}?sid={token}", lambda: uuid().hex), "variants", 700),
    "session in the path": (sessions("/(S({token}))/{page}", uuid), "variants", 700),
    "time stamps": (sessions("/view?id={page}&t={token}", time_stamp), "variants", 700),
    "nesting": (lambda hit: page("a/"), "repeats", 6),
    "nesting of two": (lambda hit: page("a/b/"), "repeats", 6),
    "branching nesting": (lambda hit: page("a/", "b/", "c/", "d/", "e/"), "variants", 500),
    "growing query": (
        lambda hit: page(f"{hit.path}{'&' if '?' in hit.path else '?'}x=1"),
        "params",
        45,
    ),
    "growing name": (lambda hit: page(hit.path + "x" * 100), "url_length", 45),
    "counter": (
        lambda hit: page(f"/n/{number(hit) + 1 if hit.path != '/' else 0}", text=f"Hit {hit.path}"),
        "chain",
        250,
    ),
    "calendar": (month_view, "variants", 400),
    "calendar with an id": (
        lambda hit: month_view(hit._replace(path=hit.path.partition("?")[2])).replace(
            "/cal?", "/cal/0123456789abcdef?"
        ),
        "variants",
        400,
    ),
    "calendar with days": (month_and_days, "variants", 900),
    "filters": (filters, "variants", 600),
    "filters as segments": (filters_in_path("/", list), "variants", 800),
    "filters as sorted tags": (filters_in_path("+", sorted), "variants", 600),
}
