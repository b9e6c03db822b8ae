import json
import random

import pytest
from click.testing import CliRunner
from simulated import SITE, moved, simulate, stored_page

from urlrules.cli import main

RULES = ["/a/", "/b/", "/c/", "?v=", "/a/*", "re:[12]$", "re:[3-5]/?$", "/sitemap.xml", "file:7"]


def preview(state, *flags, as_json=True):
    done = CliRunner().invoke(
        main, ["preview", "--state", str(state), *flags, *["--json"] * as_json]
    )
    assert done.exit_code == 0, done.output
    return json.loads(done.output.replace(SITE, "")) if as_json else done.output.replace(SITE, "")


def kept_after(before, answer):
    gone = {page["url"] for page in answer["dropped"] + answer["cut_off"]}
    return {path for path, reason in before.items() if not reason} - gone | set(answer["added"])


def random_site(rng):
    paths = [f"/{folder}/{n}" for folder in "abc" for n in range(8)]
    paths += [f"{path}?v=1" for path in rng.sample(paths, 5)] + ["/a/3/", "/b/4/"]
    pages = {}
    for path in paths:
        bare = path.partition("?")[0].rstrip("/")
        page = stored_page(*rng.sample(paths, rng.randrange(4)), text=bare * (1 + int(bare[-1])))
        page.noindex, page.nofollow = rng.random() < 0.08, rng.random() < 0.08
        page.canonical = SITE + bare if "?" in path else None
        pages[path] = rng.choices([page, moved(rng.choice(paths)), 404], [12, 2, 1])[0]
    pages["/"] = stored_page(*rng.sample(paths, 5), text="The home page, which is long enough.")
    if rng.random() < 0.6:
        pages["/sitemap.xml"] = rng.sample(paths, 6)
    return pages


@pytest.mark.parametrize("seed", range(60))
def test_narrower_options_give_the_pages_of_a_crawl_with_them(tmp_path, seed):
    rng = random.Random(seed)
    pages, own = random_site(rng), tuple(rng.sample(RULES, rng.randrange(2)))
    before = simulate(tmp_path / "wide", pages, seed, exclude=own)
    choices = {
        "exclude": tuple(rng.sample(RULES, 2)),
        "include": tuple(rng.sample(RULES[:3], 2)),
        "index_include": tuple(rng.sample(RULES[:3], 2)),
        "index_exclude": (rng.choice(RULES[:-2]),),
        "depth": rng.randrange(1, 4),
        "min_text": rng.randrange(20),
    }
    given = dict(rng.sample(sorted(choices.items()), rng.randrange(1, 3)))
    flags = [
        f"--{name.replace('_', '-')}={','.join(it) if isinstance(it, tuple) else it}"
        for name, it in given.items()
    ]
    answer = preview(tmp_path / "wide", *flags)
    given["exclude"] = own + given.get("exclude", ())
    after = simulate(tmp_path / "narrow", pages, seed + 1, **given)
    assert kept_after(before, answer) == {path for path, reason in after.items() if not reason}
    assert answer["kept_after"] == len(kept_after(before, answer))
    assert not answer["unknown"]
    assert not {page["url"] for page in answer["cut_off"]} & after.keys()
    assert all(after[page["url"]] == page["reason"] for page in answer["dropped"])
    same = preview(tmp_path / "wide")
    assert not (same["dropped"] or same["cut_off"] or same["added"] or same["unknown"])


PAGES = {
    "/": stored_page("/docs/", "/blog/", "/tags/x", "/docs/a?s=1", text="Home"),
    "/docs/": stored_page("/docs/a", text="Docs"),
    "/docs/a": stored_page(text="A"),
    "/docs/a?s=1": stored_page(text="A"),
    "/blog/": stored_page("/about", text="Blog"),
    "/about": stored_page("/team", text="About"),
    "/team": stored_page(text="Team"),
    "/tags/x": stored_page(text="Tag"),
}


def test_pages_that_are_cut_off_name_the_url_that_stands_before_them(tmp_path):
    simulate(tmp_path, PAGES)
    answer = preview(tmp_path, "--exclude", "/blog/")
    assert answer["dropped"] == [{"url": "/blog/", "reason": "excluded", "rule": "/blog/"}]
    assert answer["cut_off"] == [{"url": it, "behind": "/blog/"} for it in ("/about", "/team")]
    text = preview(tmp_path, "--exclude", "/blog/", as_json=False)
    assert "8 pages kept now, 5 with these options: 1 dropped, 2 cut off, 0 added" in text
    assert "      2  behind /blog/\n           /about\n" in text


def test_wider_options_add_what_was_read_and_admit_what_was_not(tmp_path):
    simulate(tmp_path, PAGES, exclude=("/blog/",), index_exclude=("/tags/",))
    answer = preview(tmp_path, "--without", "exclude", "--without", "index-exclude")
    assert (answer["added"], answer["unknown"]) == (["/tags/x"], ["/blog/"])
    assert "at least 4 with" in preview(tmp_path, "--without", "exclude", as_json=False)


def test_stripped_parameters_merge_pages(tmp_path):
    simulate(tmp_path, PAGES)
    answer = preview(tmp_path, "--strip-params", "s")
    assert answer["dropped"] == [{"url": "/docs/a?s=1", "reason": "stripped", "rule": None}]
    assert answer["kept_after"] == 7


def test_idle_and_shadowed_rules(tmp_path):
    simulate(tmp_path, PAGES)
    flags = "--exclude=/docs/a,/docs/,/Blog/,/team", "--include=/docs/**,/blog/,/about"
    answer = preview(tmp_path, *flags)
    assert answer["unmatched"] == [{"list": "exclude", "rule": "/Blog/"}]
    shadowed = {it["rule"]: [by["rule"] for by in it["by"]] for it in answer["shadowed"]}
    assert shadowed == {"/docs/a": ["/docs/"], "/docs/**": ["/docs/"]}


def test_a_held_resync_leaves_the_last_good_crawl_to_preview(tmp_path):
    simulate(tmp_path, PAGES)
    simulate(tmp_path, {})
    answer = preview(tmp_path, "--exclude", "/about")
    assert (answer["kept_before"], answer["kept_after"]) == (8, 6)
    assert "held" in answer["notes"][0]


def test_link_rules_are_refused_where_no_link_text_is_stored(tmp_path):
    simulate(tmp_path, PAGES)
    done = CliRunner().invoke(main, ["preview", "--state", str(tmp_path), "--exclude", "link:x"])
    assert done.exit_code == 2
    assert "did not keep the texts of links" in done.output
