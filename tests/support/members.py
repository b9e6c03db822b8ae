"""A site for members only, with a login form and sessions that a test can end."""

import threading
from http.cookies import SimpleCookie
from itertools import count
from urllib.parse import parse_qsl, quote

from loopback import Reply, page, redirect

PASSWORD = "hush-hush &=é"
LOGIN_DATA = ["user=ann", f"password={PASSWORD}"]
FORM = """<form method=post action=/login><input type=hidden name=csrf value="{csrf}">
<input name=user><input type=password name=password><button name=go value=in>Go</button></form>"""
#: How sites answer a visitor who asks for a private page.
WALLS = {
    "redirect": lambda path: redirect(f"/login?next={quote(path)}"),
    "form": lambda path: Reply(f"<title>Members</title>{FORM}"),
    "link": lambda path: Reply(page("/login", title="Login required", text="Not for visitors.")),
    "refresh": lambda path: Reply('<meta http-equiv=refresh content="0;url=/login">'),
    "home": lambda path: redirect("/welcome"),
    "401": lambda path: Reply("No", 401),
    "403": lambda path: Reply("No", 403),
    "404": lambda path: Reply("No", 404),
}


def articles(number=20):
    pages = {f"/p{n}": page(text=f"Article {n}.", title=f"Page {n}") for n in range(number)}
    return {"/": page(*pages, "/logout", text="The contents."), **pages}


class Members:
    """A route for every path. ``closed`` paths are walled off even for a member."""

    def __init__(self, pages, wall="redirect", *, public=(), closed=()):
        self.pages, self.public, self.closed = pages, public, closed
        self._wall, self._numbers, self._lock = WALLS[wall], count(), threading.Lock()
        self.sessions, self.logins = set(), 0
        #: The sessions end when this many more private pages have been served.
        self.expires_after = None

    def admit(self):
        self.sessions.add(name := f"secret-session-{next(self._numbers)}")
        return name

    def __call__(self, hit):
        path = hit.path.partition("?")[0]
        cookie = SimpleCookie(hit.headers.get("Cookie", "")).get("sid")
        with self._lock:
            return self._answer(hit, path, cookie and cookie.value)

    def _answer(self, hit, path, session):
        if path == "/robots.txt":
            return None
        if path == "/login":
            return self._login(hit, session)
        if path in self.public:
            return self.pages[path]
        if session not in self.sessions or path in self.closed:
            reply = self._wall(path)
            if session not in self.sessions:
                reply.headers["Set-Cookie"] = f"sid=visitor-{next(self._numbers)}; Path=/"
                reply.delay = 0.02 * (next(self._numbers) % 5)
            return reply
        if self.expires_after is not None:
            self.expires_after -= 1
        if path == "/logout" or self.expires_after == 0:
            self.sessions.clear()
        return self.pages.get(path)

    def _login(self, hit, session):
        notice = ""
        if hit.method == "POST":
            sent = dict(parse_qsl(hit.body.decode()))
            if sent == {"csrf": f"for-{session}", "user": "ann", "password": PASSWORD, "go": "in"}:
                self.logins += 1
                return redirect("/", 303, **{"Set-Cookie": f"sid={self.admit()}; Path=/"})
            notice = f"<p class=error>Wrong password: {sent.get('password')}</p>"
        visitor = f"visitor-{next(self._numbers)}"
        html = f"<title>Sign in</title>{notice}{FORM.format(csrf=f'for-{visitor}')}"
        return Reply(html, headers={"Set-Cookie": f"sid={visitor}; Path=/"})
