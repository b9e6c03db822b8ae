"""The documentation sites and the programs that come from Debian packages."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Site(NamedTuple):
    package: str
    start: str
    """The start page, below /usr/share/doc. Its folder is the site."""
    held_out: bool = False
    #: Served over TLS and gzipped, as real sites are.
    secure: bool = False

    @property
    def page(self) -> Path:
        return Path("/usr/share/doc", self.start)


# The held-out sites are chosen by size alone, 300 to 1,000 pages. Do not tune on them.
SITES = {
    "python": Site("python3.11-doc", "python3.11/html/index.html"),
    "postgresql": Site("postgresql-doc-15", "postgresql-doc-15/html/index.html"),
    "django": Site("python-django-doc", "python-django-doc/html/index.html"),
    "sqlite": Site("sqlite3-doc", "sqlite3/index.html"),
    "gnuplot": Site("gnuplot-doc", "gnuplot/htmldocs/index.html", held_out=True),
    "maxima": Site("maxima-doc", "maxima-doc/html/maxima_toc.html", held_out=True),
}
#: The sites that means are taken over.
SIX = list(SITES)
SITES |= {
    "octave": Site("octave-doc", "octave/octave.html/index.html", held_out=True),
    "postgresql-tls": SITES["postgresql"]._replace(secure=True),
}


class Missing(Exception):
    pass


def find_program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


def require(*programs: str, sites: Iterable[str] = ()) -> None:
    """Name every package that is missing. These programs are in packages of their own name."""
    packages = [name for name in programs if not find_program(name)]
    packages += [SITES[name].package for name in sites if not SITES[name].page.exists()]
    if packages:
        raise Missing(f"Debian packages are missing: apt-get install {' '.join(packages)}")
