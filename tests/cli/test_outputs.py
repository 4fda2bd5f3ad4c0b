"""No command loses an input or a saved proof, or keeps a stale one."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli.group import main

DISPLAY = "% derive: check a\n\\[ 1 \\le 2 \\]\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DERIVE_CACHE", str(tmp_path / "cache"))


def derive(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def write_claims(file, **shows):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text("".join(f'[[claim]]\nname = "{n}"\nshow = "{s}"\n' for n, s in shows.items()))


def saved():
    return sorted(json.loads(line)["claim"] for line in derive("verify", "p", "--json").stdout.splitlines())


@pytest.mark.parametrize(
    "arguments",
    [
        "report mine.tex -o mine.tex",
        "report mine.tex -o macros.tex",
        "report mine.tex -o alias.html",
        "report model.py -o beside_the_model.py",
        "latex mine.tex -o .",
        "latex macros.tex -o .",
    ],
)
def test_no_input_is_overwritten_even_by_force(arguments):
    files = {
        "mine.tex": "\\input{macros}\n",
        "macros.tex": DISPLAY,
        "model.py": "from beside_the_model import paper\n",
        "beside_the_model.py": "import derive\npaper = derive.Paper()\npaper.statement('s')\n",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    Path("alias.html").hardlink_to("mine.tex")
    run = derive(*arguments.split(), "--force")
    assert (run.exit_code, "is an input" in run.stderr) == (2, True)
    assert {name: Path(name).read_text() for name in files} == files


def test_the_macros_that_a_manuscript_inputs_are_renewed():
    Path("mine.tex").write_text(DISPLAY)
    derive("latex", "mine.tex")
    Path("mine.tex").write_text("\\input{latex/macros}\n" + DISPLAY.replace("2", "x^2 + 7"))
    assert derive("latex", "mine.tex", "--set", "x=3").exit_code == 0
    assert "Settings" in Path("latex/macros.tex").read_text()


def test_proofs_of_different_claims_never_replace_each_other():
    write_claims("a/c.toml", same="1 < 2")
    write_claims("b/c.toml", same="x < x + 1")
    for _ in range(2):
        derive("prove", "x^2 >= 0", "--save-proofs", "p")
        derive("prove", "exp(x) > 0", "--save-proofs", "p")
        derive("check", "a/c.toml", "--save-proofs", "p")
        derive("check", "b/c.toml", "--save-proofs", "p")
    assert saved() == ["1 < 2", "exp(x) > 0", "x < x + 1", "x^2 >= 0"]
    derive("check", "b/c.toml", "--set", "x=1", "--save-proofs", "p")
    assert len(saved()) == 5


def test_the_proof_of_a_changed_or_deleted_claim_is_removed(monkeypatch):
    write_claims("a/c.toml", kept="0 < 1", edited="1 < 2", deleted="2 < 3")
    derive("check", "a/c.toml", "--save-proofs", "p")
    write_claims("a/c.toml", kept="0 < 1", edited="2 < 1")
    assert "removed" in derive("check", "a/c.toml", "edited", "--save-proofs", "p").stderr
    assert saved() == ["0 < 1", "2 < 3"]
    with monkeypatch.context() as patch:
        patch.chdir("a")
        derive("check", "c.toml", "--save-proofs", "../p")
    assert saved() == ["0 < 1"]


def test_questions_that_differ_only_in_their_parameters_keep_their_own_proofs():
    question = ["prove", "a*x ≲ x", "--given", "0 < a <= 2", "--given", "x > 0", "--save-proofs", "p"]
    derive(*question)
    first = saved()
    derive(*question, "--depends", "a")
    assert len(saved()) > len(first) > 0
