import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import derive
from derive.cli.latex import command
from derive.report.latex_layout import prose

LONG_SUM = " + ".join(f"x{i}^2/(1 + x{i}^2)" for i in range(30))
SQUARES = " + ".join(f"y{i}^2" for i in range(25))
AWKWARD_NAME = r"100% a_b \input{x} ^^5c <b> 中 " + "w" * 150
CLAIMS = f"""
[[claim]]
name = {json.dumps(AWKWARD_NAME)}
given = ["x > 0"]
show = "log(x) <= x - 1"

[[claim]]
name = "long"
show = "1/({SQUARES} + 1) + 2*({LONG_SUM}) >= 0"

[[rate]]
name = "delta"
given = ["p > 0", "eps <= 1"]
minimize = "eps + (1 + eps^(1 - p/2))/sqrt(n)"
over = ["eps"]
large = "n"

[[rate]]
name = "Delta"
given = ["c > 0"]
minimize = "exp(-c*t) + t/n"
over = ["t"]
large = "n"
"""
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DERIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.toml").write_text(CLAIMS, encoding="utf-8")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(command, [*arguments, "-o", "out"]).exit_code


def small_paper():
    paper = derive.Paper("50% & $x^2$ and $\\input{secret}$", notation={"a": r"\undefined"})
    statement = paper.statement("step-1", "A_1")
    statement.parameter("a", "a > 0")
    statement.constant("c", "1/(2*a)")
    statement.constant("C", "2/a", kind="exponent")
    statement.step("order", "c < C")
    return paper


def compiled(folder, name):
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name], cwd=folder, capture_output=True
    )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    assert "Overfull" not in log


@needs_tex
@pytest.mark.parametrize("targets", [["claims.toml"], ["rates", "holder", "kl-chi2"]])
def test_the_files_compile_and_stay_on_the_page(folder, targets):
    run(*targets)
    compiled(folder / "out", "paper.tex")
    macros = re.findall(r"\\newcommand\{(\\\w+)\}", (folder / "out/macros.tex").read_text(encoding="utf-8"))
    used = "\n\n".join(f"{macro} and ${macro}^2_1$" for macro in macros)
    (folder / "out/own.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\input{macros}"
        rf"\begin{{document}}\input{{rates}}{used}\end{{document}}"
    )
    assert macros
    compiled(folder / "out", "own.tex")


@needs_tex
def test_awkward_titles_and_notation_compile(folder):
    (folder / "paper.tex").write_text(derive.latex(small_paper())["paper.tex"], encoding="utf-8")
    compiled(folder, "paper.tex")


@pytest.mark.parametrize("source", [r"$\input{x}$", "$x}{$", "$x%$", "$^^5cinput$", r"$\left(x$", "$x^a^b$"])
def test_what_is_not_plain_mathematics_stays_text(source):
    assert prose(source).startswith(r"\$")


def test_macros_take_set_values_that_meet_the_hypotheses():
    assert (
        r"{\constantStepOneC}{\ensuremath{{\frac{1}{6}}}}"
        in derive.latex(small_paper(), set={"a": 3})["macros.tex"]
    )
    outside = derive.latex(small_paper(), set={"a": -3})
    assert "it needs a > 0" in outside["macros.tex"]
    assert "{6}" not in outside["macros.tex"]
    assert "refuted" in outside["paper.tex"]


def test_check_and_foreign_files(folder):
    assert run("claims.toml", "--check") == 1
    assert not (folder / "out").exists()
    assert run("claims.toml") == run("claims.toml", "--check") == 0
    assert r"\emph{Proof.}" in (folder / "out/paper.tex").read_text(encoding="utf-8")
    assert run("claims.toml", "--check", "--set", "p=3") == 1
    (folder / "out/paper.tex").write_text("my own paper")
    assert run("claims.toml") != 0
    assert (folder / "out/paper.tex").read_text() == "my own paper"


def test_bytes_do_not_depend_on_cache_workers_or_hashing(folder):
    for index, options in enumerate([["--jobs", "2"], ["--jobs", "1"], ["--no-cache"]]):
        call = [
            sys.executable,
            "-c",
            "from derive.cli import main; main()",
            "latex",
            "claims.toml",
            "-o",
            str(index),
        ]
        subprocess.run([*call, *options], env=os.environ | {"PYTHONHASHSEED": str(index)}, check=True)
    for name in ("paper.tex", "rates.tex", "macros.tex"):
        assert len({(folder / str(index) / name).read_bytes() for index in range(3)}) == 1


def test_force_does_not_overwrite_the_manuscript_being_checked(tmp_path):
    manuscript, text = tmp_path / "paper.tex", "% derive: check\n\\[ x^2 \\ge 0 \\]\n"
    manuscript.write_text(text)
    result = CliRunner().invoke(command, [str(manuscript), "-o", str(tmp_path), "--force"])
    assert "is an input" in str(result.exception)
    assert manuscript.read_text() == text
