"""The words that urlrules finds in the PDFs of Debian's documentation, beside pdftotext's."""

import argparse
import gzip
import re
import resource
import shutil
import subprocess
import time
import unicodedata
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from urlrules.documents.formats import PDF
from urlrules.documents.worker import convert

if TYPE_CHECKING:
    from benchmarks.harness.bench import Bench

# Each package's PDFs, below /usr/share.
PACKAGES = {
    "debian-policy": "doc/debian-policy/**/*.pdf.gz",
    "debian-reference-en": "debian-reference/*.en.pdf",
    "erlang-doc": "doc/erlang-doc/**/*.pdf",
    "gnuplot-doc": "doc/gnuplot/*.pdf",
    "libtasn1-doc": "doc/libtasn1-doc/*.pdf",
    "maxima-doc": "doc/maxima-doc/*.pdf.gz",
    "nettle-dev": "doc/nettle-dev/*.pdf.gz",
    "valgrind": "doc/valgrind/*.pdf.gz",
}
LEAST_SHARE = 0.98


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower()))


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(path: Path) -> Counter[str]:
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    start, peer_start = time.process_time(), children_cpu()
    converted = convert(body, PDF, "text")
    spent = time.process_time() - start
    peer = subprocess.run(["pdftotext", "-", "-"], input=body, capture_output=True, check=True)
    expected, found = words(peer.stdout.decode()), words(converted.text)
    return Counter(
        files=1,
        pages=peer.stdout.count(b"\f"),
        expected=expected.total(),
        shared=(expected & found).total(),
        ms=round(spent * 1000),
        peer_ms=round((children_cpu() - peer_start) * 1000),
    )


def print_row(name: str, sums: Counter[str]) -> None:
    print(
        f"| {name} | {sums['files']} | {sums['pages']:,} | {sums['shared'] / sums['expected']:.1%}"
        f" | {sums['ms'] / sums['pages']:.1f} ({sums['ms'] / sums['peer_ms']:.1f}×) |",
        flush=True,
    )


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=", ".join(PACKAGES))
    names = parser.parse_args(argv).packages or list(PACKAGES)
    if unknown := set(names) - set(PACKAGES):
        parser.error(f"unknown package {unknown.pop()!r}: choose from {', '.join(PACKAGES)}")
    files = {name: sorted(Path("/usr/share").glob(PACKAGES[name])) for name in names}
    missing = [name for name in names if not files[name]]
    missing += [] if shutil.which("pdftotext") else ["poppler-utils"]
    if missing:
        raise SystemExit(f"Debian packages are missing: apt-get install {' '.join(missing)}")
    print("| package | files | pages | pdftotext's words found | CPU a page, ms |")
    print("|---|---|---|---|---|")
    total: Counter[str] = Counter()
    for name, paths in files.items():
        sums = sum(map(measure, paths), Counter())
        print_row(name, sums)
        total += sums
    print_row("all", total)
    if total["shared"] < LEAST_SHARE * total["expected"]:
        raise SystemExit(f"fewer than {LEAST_SHARE:.0%} of pdftotext's words were found")


def run(_bench: "Bench") -> None:
    main([])


if __name__ == "__main__":
    main()
