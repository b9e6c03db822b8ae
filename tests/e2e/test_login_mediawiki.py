"""A private MediaWiki, crawled by form login with no rules."""

import pytest
from mediawiki import PASSWORD, USER, Wiki
from running import wait_for

TITLES = ["Logout", "Delete", "Deleting files", "Login", *(f"Topic {n}" for n in range(8))]


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    articles = {title: f"All about {title}. See [[Unwritten]]." for title in TITLES}
    articles["Main Page"] = " ".join(f"[[{title}]]" for title in TITLES)
    wiki = Wiki(tmp_path_factory.mktemp("wiki"), articles)
    yield wiki
    wiki.close()


@pytest.mark.parametrize("is_revoked", [False, True])
def test_it_gives_exactly_its_articles_and_stays_as_it_was(wiki, launch, is_revoked):
    before, earlier = wiki.contents(), len(wiki.requests)
    running = launch(
        url=f"{wiki.origin}/",
        login_url=f"{wiki.origin}/index.php/Special:UserLogin",
        login_data=[f"wpName={USER}", f"wpPassword={PASSWORD}"],
    )
    if is_revoked:
        wait_for(lambda: any("/Topic_" in it for it in wiki.requests[earlier:]))
        wiki.revoke_sessions()
    done = running.wait()
    texts = {item["url"].rpartition("/")[2].replace("_", " "): item["text"] for item in done.items}
    assert len(done.items) == len(TITLES) + 1 and "Main Page" in texts
    assert all(f"All about {title}." in texts[title] for title in TITLES)
    # Had the crawl logged itself out, it would have had to log in once more.
    assert done.stat("urlrules/logins") == 1 + is_revoked
    assert not any("UserLogout" in request for request in wiki.requests)
    assert wiki.contents() == before
