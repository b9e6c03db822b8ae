"""A site whose pages each have their own words, and the ways in which a whole site fails."""

import random
from string import ascii_lowercase
from uuid import uuid4

from loopback import Reply, page, plain, redirect

NOINDEX = '<meta name="robots" content="noindex">'
#: Every notice has this word, and no page does.
MARK = "unavailable"


def prose(seed, count=12):
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices(ascii_lowercase, k=6)) for _ in range(count))


def notice(text, **more):
    return page(text=f"This site is {MARK} for now. {text}", title="Sorry", **more)


def _to(target, elsewhere):
    return lambda hit: elsewhere if hit.path.startswith(target) else redirect(target)


#: Each gives the routes that take the place of all others, and what the message must say.
OUTAGES = {
    "maintenance": ({None: notice("Back soon.")}, "show one text ('This site is unavailable"),
    "request id": ({None: lambda hit: notice(f"Ray {uuid4()}")}, "show one text"),
    "letters": ({None: lambda hit: notice(f"Ray {prose(uuid4(), 1)}")}, "show one text"),
    "own URL": ({None: lambda hit: notice(f"Try {hit.path} later.")}, "show one text"),
    "blank": ({None: "<html><body></body></html>"}, "have no content"),
    "challenge": ({None: notice("Are you human?", head=NOINDEX)}, "say noindex"),
    "login": ({None: _to("/login", notice("Log in."))}, "redirect to /login"),
    "to home": ({"/": notice("Home"), None: redirect("/")}, "redirect to /"),
    "404": ({"/": notice("Home")}, "answer HTTP 404"),
    "other host": ({None: redirect("http://127.0.0.2:9/")}, "No start URL could be crawled"),
    "disallow": ({"/robots.txt": plain("User-agent: *\nDisallow: /")}, "robots.txt forbids it"),
    "json": ({None: Reply("{}", type="application/json")}, "application/json"),
    "403": ({None: Reply(notice(""), 403)}, "HTTP 403"),
    "202": ({None: Reply(notice(""), 202), "/robots.txt": plain("")}, "HTTP 202"),
}
