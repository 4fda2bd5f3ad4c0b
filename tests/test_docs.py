"""The examples in the README and the manual run and print what they show, and the links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import derive

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Set-up needs the network, and measurements take minutes.
NOT_RUN = re.compile(r"pip install|\.ci/run|tests/benchmarks/")
# This run has the project's own tests already, so an example only has to find them.
OWN_TESTS = re.compile(r"pytest( -\S+)*( (checks|tests)(/\S*\.py|/\w*)?)*")
TIME = re.compile(r"\d+\.\d+ s\b|\bcached\b")


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return [body for name, body in FENCED.findall(text_of(page)) if name == language]


def commands(page):
    """Each command, with the output shown below it."""
    entries = (e for body in blocks(page, "console") for e in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:])
    parts = (entry.replace("\\\n", "").partition("\n") for entry in entries)
    return [(command, shown) for command, _, shown in parts if not NOT_RUN.search(command)]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def matches(shown, printed):
    """But for spacing and times. `...` stands for any text."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(TIME.sub("-", shown), TIME.sub("-", printed), flags)


@pytest.fixture
def run(tmp_path):
    """Run a command in a scratch copy of the project, with the derive that is under test."""
    copy = tmp_path / "project"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for written_by_examples in ("latex", "proofs"):
        shutil.rmtree(copy / written_by_examples, ignore_errors=True)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "120", "PYTHONUTF8": "1"}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return lambda *command: subprocess.run(command, cwd=copy, env=environment, timeout=600, **output)


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@each_page([page for page in PAGES if commands(page)])
def test_commands(page, run):
    for command, shown in commands(page):
        done = run("sh", "-c", command + (" --collect-only" if OWN_TESTS.fullmatch(command) else ""))
        report = f"$ {command}\n{done.stdout}"
        verdicts = (2,) if "error: " in shown else (0, 1, 3)
        assert done.returncode in (verdicts if command.startswith("derive") else (0,)), report
        assert "Traceback" not in done.stdout, report
        assert not shown or matches(shown, done.stdout), f"{report}\nThe page shows:\n{shown}"


@each_page([page for page in PAGES if blocks(page, "python")])
def test_python(page, run, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    # Through runpy, so that workers which are spawned do not run the script again.
    done = run(sys.executable, "-c", "import runpy, sys; runpy.run_path(sys.argv[1])", script)
    assert done.returncode == 0, done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page(PAGES)
def test_links(page):
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", text_of(page)))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_each_page():
    readme = text_of(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_manual_lists_each_public_name():
    listed = set(re.findall(r"`(?:derive\.)?(\w+)", text_of(ROOT / "docs" / "python.md")))
    assert {*derive.__all__, *derive.classification.__all__} - listed == set()


def test_another_verdict_or_number_is_a_mismatch():
    assert matches("a  proved 0.10 s\n...\n2 proved\n", "a proved   cached\nb proved 1.00 s\n2 proved\n")
    assert not matches("a proved 0.10 s\n", "a tested 0.10 s\n")
    assert not matches("k = 8/3\n", "k = 8/5\n")
