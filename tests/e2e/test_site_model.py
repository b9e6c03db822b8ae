"""Random faulty sites against a plain model of the crawl's promises."""

import random
from collections import deque

import pytest
from loopback import Reply, in_turn, page, plain, redirect, sitemap


class RandomSite:
    """Pages, redirects and dead ends in sections, some excluded, disallowed or not to be kept."""

    def __init__(self, seed, site, outside, size=150):
        chance = self._chance = random.Random(seed)
        sections = ["docs"] * 6 + ["hub", "no", "secret"]
        paths = ["/"] + [f"/{chance.choice(sections)}/{n}" for n in range(size)]
        targets = [*paths, f"{outside.url}x"]
        self.site, self.depth = site, chance.choice([None, 2, 3, 4])
        self.listed = chance.sample(paths, 3)
        self.links, self.moves, self.dead = {}, {}, set()
        for path in paths:
            roll = chance.random() if path != "/" else 1
            if roll < 0.12:
                # Only onwards, so that there are no loops.
                self.moves[path] = chance.choice(targets[targets.index(path) + 1 :])
            elif roll < 0.17:
                self.dead.add(path)
            else:
                self.links[path] = chance.sample(
                    targets, 6 if path == "/" else chance.randint(1, 5)
                )
        self.options = {"exclude": "/no/", "index_exclude": "/hub/", "depth": self.depth}

    def serve(self, faults=0.06):
        chance, site = self._chance, self.site
        site.hits.clear()
        site.routes["/robots.txt"] = plain("User-agent: *\nDisallow: /secret/")
        site.routes["/sitemap.xml"] = sitemap(*(site.origin + path for path in self.listed))
        site.routes["/sitemap.xml"].delay = chance.random() / 5
        for path in (*self.links, *self.moves):
            reply = (
                redirect(self.moves[path]) if path in self.moves else Reply(page(*self.links[path]))
            )
            reply.delay = chance.choice([0, 0, 0, 0, 0.01, 0.02, 0.1])
            fault = chance.choice([Reply(reset=True), Reply(status=500), Reply(status=503)])
            site.routes[path] = in_turn(fault, reply) if chance.random() < faults else reply

    def expected(self):
        """The depth of every kept page, the reason for every other URL, and what is fetched."""
        depths, queue = {}, deque([("/", 0), *((path, 1) for path in self.listed)])
        kept, reasons, fetched = {}, {}, set()
        while queue:
            path, depth = queue.popleft()
            if path in depths:
                continue
            depths[path] = depth
            if not path.startswith("/"):
                reasons[path] = "off-site"
            elif "/no/" in path:
                reasons[path] = "excluded"
            elif self.depth is not None and depth > self.depth:
                reasons[path] = "depth"
            elif "/secret/" in path:
                reasons[path] = "robots"
            else:
                fetched.add(path)
                queue += [(link, depth + 1) for link in self.links.get(path, ())]
                if path in self.moves:
                    queue.appendleft((self.moves[path], depth))
                    reasons[path] = "redirect"
                elif path in self.dead or "/hub/" in path:
                    reasons[path] = "failed" if path in self.dead else "not-indexed"
                else:
                    kept[path] = depth
        return kept, reasons, fetched


@pytest.mark.parametrize("seed", range(8))
def test_any_concurrency_gives_the_model_s_pages_and_reasons(serve, crawl, seed):
    outside = serve()
    model = RandomSite(seed, serve(), outside)
    kept, reasons, fetched = model.expected()
    for concurrency in (1 + seed % 3, 32):
        model.serve()
        done = crawl(model.site, concurrency=concurrency, **model.options)
        assert {path: item["depth"] for path, item in done.pages.items()} == kept
        assert done.reasons == reasons
        assert set(model.site.requests) == fetched
    assert outside.hits == []
