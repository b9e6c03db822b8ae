import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest
from document_files import line, pdf

import urlrules
from urlrules.documents.converter import Converter, ConverterError
from urlrules.documents.formats import PDF

HELLO = pdf([line("Hello", 700)])
ENDLESS = pdf(["q Q " * 500_000], repeat=5000)


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if "urlrules.documents.worker" in str(child.cmdline())]


async def hello(converter):
    return (await converter.convert(HELLO, PDF, "text")).content


def with_converter(scenario, **limits):
    async def main():
        converter = Converter(**limits)
        try:
            await scenario(converter)
        finally:
            await converter.close()

    asyncio.run(main())
    assert workers() == []


def test_one_worker_starts_on_first_use_and_is_replaced_if_it_dies():
    async def scenario(converter):
        assert workers() == []
        bodies = [pdf([line(f"Page {n}", 700)]) for n in range(5)]
        results = await asyncio.gather(*(converter.convert(b, PDF, "text") for b in bodies))
        assert [result.content for result in results] == [f"Page {n}" for n in range(5)]
        assert results[0].sections[0].anchor == "page=1"
        [worker] = workers()
        assert (await converter.convert(b"%PDF-", PDF, "text")).problem == "damaged"
        assert workers() == [worker]
        worker.kill()
        assert await hello(converter) == "Hello"

    with_converter(scenario)


def test_the_time_limit_ends_one_file_and_leaves_the_loop_free():
    async def scenario(converter):
        slow = asyncio.create_task(converter.convert(ENDLESS, PDF, "text"))
        waiting = asyncio.create_task(hello(converter))
        await asyncio.sleep(0.05)
        assert not slow.done()
        assert (await slow).problem == "over the time limit"
        assert await waiting == "Hello"

    with_converter(scenario, time_limit=1)


def test_the_memory_limit_ends_one_file():
    async def scenario(converter):
        huge = pdf(["0 0 1 1 re f " * 2_000_000])
        assert (await converter.convert(huge, PDF, "text")).problem == "over the memory limit"
        assert await hello(converter) == "Hello"

    with_converter(scenario, memory_limit=150 * 2**20)


def test_a_cancelled_conversion_does_not_answer_the_next():
    async def scenario(converter):
        first = asyncio.create_task(converter.convert(pdf([line("First", 700)]), PDF, "text"))
        await asyncio.sleep(0.01)
        first.cancel()
        assert await hello(converter) == "Hello"

    with_converter(scenario)


def test_closing_blames_no_document():
    async def scenario(converter):
        await hello(converter)
        tasks = [asyncio.create_task(converter.convert(ENDLESS, PDF, "text")) for _ in range(2)]
        await asyncio.sleep(0.1)
        await converter.close()
        for unfinished in (*tasks, hello(converter)):
            with pytest.raises(ConverterError, match="closed"):
                await unfinished

    with_converter(scenario)


def test_a_broken_library_blames_no_document(tmp_path, monkeypatch):
    (tmp_path / "anydoc.py").write_text("raise ImportError('broken')")
    monkeypatch.syspath_prepend(tmp_path)

    async def scenario(converter):
        with pytest.raises(ConverterError, match="failed to start"):
            await hello(converter)

    with_converter(scenario)


# It has no __main__ guard, takes Ctrl-C as a crawl does, and converts each file that it is told.
SCRIPT = """
import asyncio, pathlib, signal, sys
sys.path[:0] = sys.argv[1:]
from urlrules.documents.converter import Converter
signal.signal(signal.SIGINT, lambda *_: None)
converter = Converter()
for name in sys.stdin:
    body = pathlib.Path(name.strip()).read_bytes()
    print(asyncio.run(converter.convert(body, "application/pdf", "text")).content, flush=True)
"""


@contextmanager
def script(folder, *paths):
    (folder / "script.py").write_text(SCRIPT)
    (folder / "hello").write_bytes(HELLO)
    (folder / "endless").write_bytes(ENDLESS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [sys.executable, "script.py", *paths]
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def ask(process, name):
    process.stdin.write(name + "\n")
    return process.stdout.readline().strip()


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_the_worker_survives_ctrl_c_and_dies_with_its_parent(tmp_path):
    with script(tmp_path) as process:
        assert ask(process, "hello") == "Hello"
        [worker] = workers(process.pid)
        os.killpg(process.pid, signal.SIGINT)
        worker.terminate()
        assert ask(process, "hello") == "Hello"
        assert workers(process.pid) == [worker]
        idle = worker.cpu_times().user
        process.stdin.write("endless\n")
        until(lambda: worker.cpu_times().user > idle + 0.1)
        process.kill()
        until(lambda: has_ended(worker))


def test_the_worker_runs_from_a_zipped_egg(tmp_path):
    root = Path(urlrules.__file__).parent
    with ZipFile(tmp_path / "project.egg", "w") as egg:
        for path in root.rglob("*.py"):
            # Only the egg's copy shouts, which shows where the worker's code came from.
            source = path.read_text()
            if path == root / "documents" / "blocks.py":
                source += "\nclean = str.upper\n"
            egg.writestr(str(path.relative_to(root.parent)), source)
    with script(tmp_path, tmp_path / "project.egg") as process:
        assert ask(process, "hello") == "HELLO"
