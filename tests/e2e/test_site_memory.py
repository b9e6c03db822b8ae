"""How much memory a real crawl takes for one very large page."""

import os

import pytest

ROW = "<tr><td>123456</td><td>A name</td><td>12.50</td><td>A short note</td></tr>\n"


@pytest.mark.parametrize("content", ["text", "markdown"])
def test_a_table_of_18_megabytes_is_read_in_under_500(serve, launch, content):
    rows = 18_600_000 // len(ROW)
    started = launch(serve({"/": f"<table>{ROW * rows}"}), content=content)
    _, status, usage = os.wait4(started.process.pid, 0)
    started.process.returncode = os.waitstatus_to_exitcode(status)
    (item,) = started.wait().items
    assert item[content].count("A short note") == rows
    assert usage.ru_maxrss * 1024 < 500_000_000
