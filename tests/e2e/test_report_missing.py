"""What the HTML report says of a URL that was never discovered, in Chromium."""

import json
import random
from collections import Counter

from report_page import browser, panel, pastes, selected, show
from shell import run_in_shell

from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.options.definition import RULE_LISTS, Options
from urlrules.options.sources import rule_lists
from urlrules.outcome import Row
from urlrules.report.explain import Facts
from urlrules.report.portable import MAX_RULES
from urlrules.rules import RuleError, Rules, normalize
from urlrules.storage.model import Entry
from urlrules.urls.routes import route_of

__all__ = ["browser", "show"]  # fixtures

SITE = "https://example.com"
ROWS = [
    Row(f"{SITE}/", "not-included"),  # a start URL, whose links are read all the same
    Row(f"{SITE}/Guide/", referrer=f"{SITE}/"),
    Row(f"{SITE}/blog/", "robots"),
    Row(f"{SITE}/docs/", "noindex"),
    Row(f"{SITE}/docs/api/v1/", "failed"),
    Row(f"{SITE}/docs/old/", "excluded", "/old/"),
    Row(f"{SITE}/docs/old/logo.png", "extension", "png"),
    Row(f"{SITE}/docs/old/v1/index.html", "excluded", "/old/"),
    Row("https://other.org/docs/old/v1/", "off-site"),
]


def test_it_says_so_with_the_verdict_and_the_nearest_skipped_urls(show):
    page = show(ROWS, exclude=["/old/"])
    for typed in (f"{SITE}/docs/old/v1/a#b", "example.com/docs/old/v1/a", "/docs/old/v1/a"):
        page.fill("#search", typed)
        assert panel(page).startswith(f"{SITE}/docs/old/v1/anever discovered")
    assert page.locator("#ruling .tag, #ruling code").all_text_contents() == ["excluded", "/old/"]
    assert page.locator("#nearest code").all_text_contents() == [
        SITE + path for path in ("/docs/old/v1/index.html", "/docs/old/", "/docs/api/v1/", "/blog/")
    ]
    page.locator("#nearest button").nth(1).click()
    assert selected(page) == "old/"


def test_a_route_is_a_url_of_its_own(show):
    page = show([Row(f"{SITE}/"), Row(f"{SITE}/#/guide", "noindex")], exclude=["#/old/"])
    for typed in (f"{SITE}/#/guide#setup", "#/guide"):
        page.fill("#search", typed)
        assert selected(page) == "#/guide"
    page.fill("#search", f"{SITE}/#/old/a")
    assert "never discovered" in panel(page)
    assert page.locator("#ruling .tag, #ruling code").all_text_contents() == ["excluded", "#/old/"]


def test_other_spellings_and_other_hosts(show):
    page = show(ROWS)
    page.fill("#search", "http://www.example.com/guide")
    assert "No rule refuses this URL" in panel(page)
    assert "outside its scope" not in panel(page)
    assert page.locator("#twins li").all_text_contents() == [f"{SITE}/Guide/ kept"]
    page.fill("#search", f"{SITE}/docs/api/")  # a directory of the tree, but no URL of the crawl
    assert "never discovered" in panel(page)
    page.fill("#search", "third.net/a")
    assert "outside its scope" in panel(page)
    assert "No skipped page on its host" in panel(page)
    page.fill("#search", "some words")
    assert "No discovered URL matches" in panel(page)


def test_it_gives_the_include_and_the_why_command(show):
    page = show(ROWS, Facts(state="redis://:secret@localhost/0#my crawl"), include=["/docs/"])
    page.fill("#search", f"{SITE}/a?b&c&utm_id=1")
    assert list(pastes(page).values()) == [
        f"--include 'exact:{SITE}/a?b&c'",
        f"urlrules why '{SITE}/a?b&c&utm_id=1' --state 'redis://localhost/0#my crawl'",
    ]
    assert "secret" not in page.content()


def test_where_it_cannot_tell_its_command_does(show):
    slow = "re:/(a|aa)+$"
    exclude = ["re:/IT's(?!,x)", slow, "/old/"]
    page = show(ROWS, Facts(ignore_case=True), exclude=exclude, ignore_case=True)
    for path, doubt, rule in [
        ("/it's", "Python's regex engine", exclude[0]),
        (f"/{'a' * 90}b", "takes too long", None),
    ]:
        page.fill("#search", SITE + path)
        assert "This page cannot tell" in panel(page)
        assert doubt in panel(page)
        [command] = pastes(page).values()
        answer = json.loads(run_in_shell(f"{command} --json").stdout)
        assert (answer["url"], answer["rule"]) == (SITE + path, rule)
    page.fill("#search", f"{SITE}/aaa")
    assert f"Rule: {slow}" in panel(page)


def test_the_check_command_has_the_crawls_extensions_and_schemes(show):
    page = show(ROWS, Facts(skip_extensions=["zip"]), schemes=["https"])
    page.fill("#search", "http://example.com/a")
    assert list(pastes(page).values()) == [
        "urlrules check 'http://example.com/a' --skip-extensions 'zip' --schemes 'https'"
    ]
    assert page.locator("#ruling .tag").text_content() == "scheme"


def test_too_many_rules_to_carry(show):
    page = show(ROWS, exclude=[f"/x{n}/" for n in range(MAX_RULES + 1)])
    page.fill("#search", f"{SITE}/x1/")
    assert "too many rules" in panel(page)
    assert pastes(page) == {
        "To check it against the rules, add your rule options to": f"urlrules check '{SITE}/x1/'"
    }


ASK = """async (urls) => {
  const search = document.getElementById("search"), answers = [];
  document.body.hidden = true; // Painting would take most of the time.
  for (const url of urls) {
    search.value = url;
    search.dispatchEvent(new Event("input"));
    const ruling = document.getElementById("ruling");
    await new Promise((done) => new MutationObserver(done).observe(ruling, { attributes: true }));
    const [reason, rule] = [".tag", "p code"].map((it) => ruling.querySelector(it)?.textContent);
    answers.push([reason ?? null, rule ?? null]);
  }
  return answers;
}"""
HOSTS = ["example.com", "WWW.example.com.", "u:p@a.example.com:8080", "bücher.example", "[::1]"]
WORDS = [
    *("a", "A", "docs", "v1", "v22", "é", "É", "%C3%A9", "%e9", "東京", "😀", "a b", "it's", "a,b"),
    *("[1]", "a|b", "^", "%2F", "%61", "100%", "%2541", "a-b", "a.pdf", "a.TAR.gz", "..", "", "~$"),
]
QUERIES = [
    "",
    "",
    "",
    "?",
    "?a=1",
    "?b=é&a=",
    "?a=/docs/?",
    "?utm_id=1&a=2",
    "?q='",
    ";JSESSIONID=1",
]
FORMS = [
    *("/{0}/", "{0}", "/{0}/*", "/{0}/**", "*/{0}", "**/{0}/{1}", "/*/{0}", "/{{{0},{1}}}/"),
    *("glob:/[!a-c]*/{0}", "text:{0}/{1}", "https://{2}/{0}", "https://{2}/{0}/", "{2}/{0}"),
    *("exact:http://{2}/{0}", "https://*.example.com/**", "?a=", "?a=1", "?utm_", "/{0}?a=&b="),
    *("re:^/{0}", "re:{0}$", r"re:/v\d+\b", "re:(?i:{0})/[^/]+$", r"re:[ #&~\]-]", "re:(?i)/A/"),
    *(r"re:/\w/", "re:/(?!{0})a", "re:(?-i:a)/.", "re:a=.{{1,2}}$", "server:^www.", "server:ü"),
    *("dir:{0}", "dir:^/{0}/$", "file:^{0}", "file:default", "ext:pdf", "type:text/*", "link:a"),
    *("#/docs/", "#/{0}/*", "https://{2}/{0}#/docs/a", "re:#!?/docs"),
]


def random_rule(chance):
    while True:
        rule = chance.choice(FORMS).format(*chance.choices(WORDS, k=2), chance.choice(HOSTS))
        try:
            if Rules(include=[rule]).rules:
                return rule.strip()
        except RuleError:
            continue


def random_url(chance):
    path = "/".join(chance.choices(WORDS, k=chance.randint(1, 4)))
    ending = chance.choice(QUERIES) + chance.choice(["", "", "#docs", "#/docs/a", "#!/é/a?a=1"])
    scheme = chance.choice(["http", "https", "HTTPS"])
    return f"{scheme}://{chance.choice(HOSTS)}/{path}{ending}"


def compare(show, options, urls):
    """Ask the page and the crawl's own policy about each URL, and count the page's answers."""
    lists = rule_lists(options)
    facts = Facts(ignore_case=options.ignore_case, skip_extensions=options.skip_extensions)
    hosts = {url.split("/")[2] for url in map(normalize, urls)}
    rows = [Row(f"https://{host}/discovered") for host in hosts]
    page = show(rows, facts, **lists, ignore_case=options.ignore_case)
    policy, answers = CrawlPolicy(options), Counter()
    for url, (reason, rule) in zip(urls, page.evaluate(ASK, urls), strict=True):
        answers[reason] += 1
        for link_text in ("", "a") if reason else ():
            _, entry = policy.admit(
                Entry(normalize(url) + route_of(url), 1, "link", link_text=link_text)
            )
            ruling = policy.url_filter.decide(entry.url, link_text).refusal or ("allowed", None)
            assert (reason, rule) == ruling[:2], (url, lists, options.ignore_case)
    return answers


def test_the_page_agrees_with_the_engine_on_random_rules(show):
    chance, answers = random.Random(15), Counter()
    for _ in range(30):
        counts = {name: chance.choice([0, 0, 2, 6]) for name in RULE_LISTS}
        options = Options(
            **{name: [random_rule(chance) for _ in range(n)] for name, n in counts.items()},
            ignore_case=chance.random() < 0.3,
            skip_extensions=chance.choice([(), (), ("gz", ".PDF", "tar.gz")]),
            scope="any",
        )
        answers += compare(show, options, [random_url(chance) for _ in range(40)])
    assert answers.pop(None) < answers.total() / 4
    assert answers.keys() == {"allowed", "excluded", "not-included", "not-indexed", "extension"}
