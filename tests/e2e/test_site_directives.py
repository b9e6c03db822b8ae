"""What a page asks of this crawler: robots directives by name, and refreshes."""

import pytest
from loopback import Reply, page

from urlrules.parse.directives import product_token

CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0"


@pytest.mark.parametrize(
    ("agent", "token"),
    [
        ("mybot/1.0", "mybot"),
        ("My-Bot (+https://example.com/bot)", "my-bot"),
        ("Mozilla/5.0 (compatible; MyBot/1.0; +http://example.com/bot.html)", "mybot"),
        ("Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; MyBot/1.0)", "mybot"),
        (f"{CHROME} Safari/537.36 MyBot/2.0 bot@example.com", "mybot"),
        (f"{CHROME} Safari/537.36", "mozilla"),
        ("", ""),
    ],
)
def test_product_token(agent, token):
    assert product_token(agent) == token


def test_directives_for_the_crawler_s_own_name_are_obeyed(serve, crawl):
    site = serve(
        {
            "/": page("/header", "/meta", "/other"),
            "/header": Reply(page(), headers={"X-Robots-Tag": "MyBot: noindex"}),
            "/meta": page(head='<meta name="mybot" content="noindex">'),
            "/other": page(head='<meta name="otherbot" content="noindex">'),
        }
    )
    assert crawl(site, USER_AGENT="mybot/1.0").reasons == {"/header": "noindex", "/meta": "noindex"}


def test_a_refresh_that_leaves_a_browser_on_the_page_is_no_redirect(serve, crawl):
    def refresh(target):
        return f'<meta http-equiv=refresh content="0;url={target}">'

    pages = {
        "/pixel": page(head=f"<noscript><img src=x.gif>{refresh('/nojs')}</noscript>"),
        "/download": page(head=refresh("/file.zip")),
        "/by-header": Reply(page(), headers={"Refresh": "3; url=/other.zip"}),
        "/script": page(head=refresh("javascript:go()")),
    }
    done = crawl(serve({"/": page(*pages), **pages}))
    assert set(done.pages) == {"/", *pages}
    assert done.reasons == {
        "/file.zip": "extension",
        "/other.zip": "extension",
        "javascript:go()": "scheme",
    }
