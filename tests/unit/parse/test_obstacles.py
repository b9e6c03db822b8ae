import pytest

from urlrules.parse.parser import ParseConfig, parse


def parsed(body):
    return parse(
        "http://a.example/", {b"content-type": [b"text/html"]}, body.encode(), ParseConfig()
    )


@pytest.mark.parametrize(
    ("body", "css"),
    [
        ("<button>Menu</button><button id=more>\n Load more </button>", "#more"),
        (
            "<button class=b>Menu</button><button class='b next'><b>Show more posts</b></button>",
            "button.next",
        ),
        ("<a href='#' id='a:b'>Load More…</a>", "a"),
        ("<button>Menu</button><button>Load more</button>", ""),
        ("<a href='/page/2'>Load more</a>", None),
        ("<button>Show more</button><p>Load more data with the reader.", None),
    ],
)
def test_a_load_more_control(body, css):
    assert parsed(body).load_more == css


def test_a_password_field():
    assert parsed("<form><input name=p type=Password></form>").asks_for_password
    assert not parsed("<p>Choose a password.<input name=password>").asks_for_password


def test_only_a_short_page_is_a_not_found_notice():
    assert parsed("<title>Page Not Found</title><p>Sorry.").says_not_found
    assert not parsed("<p>" + "What to do when a file is not found. " * 30).says_not_found
