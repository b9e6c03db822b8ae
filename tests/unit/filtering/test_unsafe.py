"""Which links are actions, and which only speak of one."""

import pytest

from urlrules.filtering.unsafe import UnsafeLinks, unsafe_action
from urlrules.rules import Rules

SITE = "https://site.example"
ACTIONS = """
/logout /logout/ /logout.php /logout.html /Account/LogOff /users/sign_out /auth/sign-out?next=/
/log%20out /user_logout /doLogout.do /logout;jsessionid=1 /wiki/logout.action /docs/logout /abmelden
/index.php/Special:UserLogout /index.php?title=Special:UserLogout&returnto=A /wiki/Spezial:Abmelden
/wp-login.php?action=logout&_wpnonce=1 /ucp.php?mode=logout&sid=1 /doku.php?do=logout /?logout
/?logout=1 /index.php?route=account/logout /#/logout /#!/account/sign-out /session/destroy
/help/logout?token=1 /oauth/end_session /?signout=true /?user_logout=1
/posts/3/delete /delete/3 /delete.php?id=3 /delete /deleteUser.php?id=3 /delete_post/3
/delete-account /wiki/pages/3/delete /index.php?title=A&action=delete /?action=watch&title=A
/?action=rollback&token=1 /?action=edit /?delete=3 /?remove_item=ab /shop?add-to-cart=3
/unsubscribe /newsletter/unsubscribe?u=ab /orders/12/cancel /vote?id=3 /posts/3/like
/cancel-my-order?token=ab /course/view.php?hide=3&sesskey=ab /x?csrf_token=ab
/wiki/pages/removepage.action?pageId=3 /delete/old-draft /wiki/delete?page=Home
"""
PAGES = """
/ /login /wiki/Logout /wiki/Delete /index.php/Delete /index.php?title=Logout /index.php?title=Delete
/blog/how-to-log-out /how-to-delete-your-account /help/logout /help/delete-account /docs/logout.html
/docs/sql/delete /docs/sql-delete.html /library/os/remove.html /blog/2020/05/delete-old-files
/deleting-files /catalog/outdoor /blog-outline /dialog-off /catalogout /design-office /signoffs
/search?q=logout /search?q=delete&page=2 /watch?v=1 /block/7 /subscribe /cancel /model /del-mar
/js/logout.js /icons/delete.svg /list?page_token=ab /download?token=ab /?action=history
/?action=view&id=3 /?mode=list /?page=how-to-log-out-of-it /reference/orders/cancel#delete
/news/ban /?view=archive /?a=like-a-rolling-stone /docs/v1/delete?lang=en
"""


@pytest.mark.parametrize("path", ACTIONS.split())
def test_an_action(path):
    assert unsafe_action(SITE + path)


@pytest.mark.parametrize("path", PAGES.split())
def test_a_page(path):
    assert unsafe_action(SITE + path) is None


def test_a_link_s_text_tells_an_action_outside_a_manual():
    assert unsafe_action(f"{SITE}/exit", "Sign out") == "logout"
    assert unsafe_action(f"{SITE}/d?id=3", "Delete") == "delete"
    assert unsafe_action(f"{SITE}/exit", "How to sign out") is None
    assert unsafe_action(f"{SITE}/help/leaving", "Sign out") is None


def test_a_script_may_read_with_a_token():
    links = UnsafeLinks([])
    assert links.refusal(f"{SITE}/data?nonce=1", is_link=False) is None
    assert links.refusal(f"{SITE}/data?nonce=1&action=delete", is_link=False)


@pytest.mark.parametrize(
    ("include", "passes"),
    [
        *((it, True) for it in (f"{SITE}/a/delete", f"exact:{SITE}/a/delete", "/a/delete")),
        *((it, False) for it in ("/a/", "/**", "delete", f"{SITE}/a/*", f"{SITE}/a/delete/b")),
    ],
)
def test_only_an_exact_include_lets_one_through(include, passes):
    links = UnsafeLinks(Rules(include=[include]).rules)
    assert (links.refusal(f"{SITE}/a/delete") is None) == passes
