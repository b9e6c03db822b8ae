"""Translations and old versions: directories that hold the same tree of pages as a sibling."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from urlrules.diagnosis.evidence import Evidence, Tree
from urlrules.report.suggest import rule_for

_LEAST_PAGES = 5
_LANGUAGES = re.compile(
    "(?:af|ar|az|be|bg|bn|bs|ca|cn|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fr|ga|gl|he|hi|hr|hu|hy|id"
    "|is|it|ja|jp|ka|kk|km|ko|kr|lt|lv|mk|mn|ms|nb|ne|nl|nn|no|pl|pt|ro|ru|sk|sl|sq|sr|sv|sw|ta|te"
    "|th|tr|uk|ur|uz|vi|zh)(?:[-_][A-Za-z]{2,4})?"
)
_CURRENT = ("stable", "current", "latest")
_VERSION = re.compile(rf"v?\d[\d.x]*|{'|'.join(_CURRENT)}|dev(?:el)?")
#: Only here is a bare number a version. Elsewhere it is an issue, a user or a chapter.
_MANUAL = re.compile(r"/(?:docs?|documentation|manual|reference|api|versions?)/$")
_NUMBERS = re.compile(r"v?\d[\d.x]*|\b(?:stable|current|latest|dev(?:el)?)\w*", re.IGNORECASE)


class Editions(NamedTuple):
    """The directory to keep, and the siblings that repeat its tree."""

    are_translations: bool
    kept: str
    names: list[str]
    directories: list[str]

    @property
    def rules(self) -> list[str]:
        return [rule_for(it, is_directory=True) for it in self.directories]


def editions(evidence: Evidence) -> Iterator[Editions]:
    """The shallowest sets first, none of them inside another's excluded directories."""
    taken: tuple[str, ...] = ()
    for parent, trees in sorted(evidence.trees.items(), key=lambda it: (len(it[0]), it[0])):
        if parent.startswith(taken):
            continue
        trees = {name: tree for name, tree in trees.items() if tree.count >= _LEAST_PAGES}
        for are_translations, kind in (True, _LANGUAGES), (False, _VERSION):
            own = {name: tree for name, tree in trees.items() if kind.fullmatch(name)}
            if not are_translations and not (_MANUAL.search(parent) or own.keys() & set(_CURRENT)):
                own = {name: tree for name, tree in own.items() if not name.isdigit()}
            for kept in _choices(own, are_translations):
                base = f"{parent}{kept}/" if kept else parent
                names = sorted(
                    name
                    for name, tree in own.items()
                    if name != kept and not tree.has_start
                    if _repeats(evidence, f"{parent}{name}/", tree, base, are_translations)
                )
                if names:
                    directories = [f"{parent}{name}/" for name in names]
                    taken += tuple(directories)
                    yield Editions(are_translations, base, names, directories)
                    break


def _choices(trees: dict[str, Tree], are_translations: bool) -> list[str]:
    """The edition that the crawl started in, else the one with no name, else the usual one."""

    def claim(name: str) -> tuple[object, ...]:
        if are_translations:
            return name.startswith("en"), trees[name].count
        return name in _CURRENT, name == "stable", [int(it) for it in re.findall(r"\d+", name)]

    started = [name for name, tree in trees.items() if tree.has_start]
    return started[:1] or (["", max(trees, key=claim)] if trees else [])


def _repeats(
    evidence: Evidence, directory: str, tree: Tree, base: str, are_translations: bool
) -> bool:
    """Whether most of a tree's pages are under ``base`` too, as another edition of themselves."""
    pages = evidence.pages([it + path for path in tree.paths for it in (directory, base)])
    alike = 0
    for path in tree.paths:
        own, other = pages.get(directory + path), pages.get(base + path)
        if not own or not other or other.redirect:
            continue
        if are_translations:
            # Two departments called /hr/ and /it/ may well have pages of the same names.
            languages = own.language, other.language
            alike += own.hash == other.hash or (all(languages) and len(set(languages)) == 2)
        else:
            titles = {_NUMBERS.sub("", page.title or "") for page in (own, other)}
            alike += len(titles) == 1 and bool(own.title)
    return 2 * alike > len(tree.paths)
