"""The wheel and an install from git, run outside the checkout and without the network."""

import zipfile

import pytest
from installing import bare_python, copy_sources
from needs import require_program
from running import read_rows, run


def succeed(*command, cwd):
    done = run(*command, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def from_wheel(sources):
    succeed("python", "-m", "build", "--no-isolation", cwd=sources)  # by way of the sdist
    [wheel] = sources.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == {
        path.relative_to(sources).as_posix().replace("spiders/", "urlrules/spiders/")
        for folder in ("urlrules", "spiders")
        for path in (sources / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    return wheel


def from_git(sources):
    git = (require_program("git"), "-c", "user.name=t", "-c", "user.email=t@example.com")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Sources"]):
        succeed(*git, *command, cwd=sources)
    return f"git+{sources.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_an_installed_copy_runs_the_demo(tmp_path, package):
    python, elsewhere = bare_python(tmp_path / "env"), tmp_path / "elsewhere"
    elsewhere.mkdir()
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    source = package(copy_sources(tmp_path / "sources"))
    succeed(python, "-m", "pip", "install", *offline, source, cwd=elsewhere)

    succeed(python.with_name("urlrules"), "demo", "out", cwd=elsewhere)
    assert len(read_rows(elsewhere / "out/pages.jsonl")) == 5
    assert "/docs/drafts/v2" in (elsewhere / "out/report.html").read_text()
    probe = """
import importlib.metadata, importlib.util, urlrules.spiders.site as site
print(site.__file__, importlib.util.find_spec("spiders"), sep="\\n")
print(*(point.group for point in importlib.metadata.distribution("urlrules").entry_points))
"""
    path, top_level, groups = succeed(python, "-c", probe, cwd=elsewhere).stdout.splitlines()
    assert path.startswith(str(tmp_path / "env"))
    assert (top_level, groups) == ("None", "console_scripts")
