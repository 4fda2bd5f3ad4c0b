import json
import subprocess
import sys

import pytest
import sympy

import derive
from derive import Claim, InputError
from derive.paper.model import Paper


def test_prove_takes_text_sympy_and_claims_and_prints_nothing(capfd):
    x = sympy.Symbol("x")
    assert derive.prove("log(1+x) <= x", given="x > -1").verdict == "proved"
    assert derive.prove(x**2 <= x, [x >= 0, x <= 1]).proof is not None
    result = derive.prove(Claim("n^2 > n", "n >= 1", "n"))
    assert (result.verdict, str(result.witness["n"])) == ("refuted", "1")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "call",
    [
        lambda: derive.prove("x <"),
        lambda: derive.prove(Claim("x > 0"), given="x > 1"),
        lambda: derive.prove("x > 0", timeout=0),
        lambda: derive.prove("x > 0", seed=-1),
        lambda: derive.check(Claim("x > 0"), jobs=0),
        lambda: derive.check(Claim("x > 0"), set={"y": 1}),
        lambda: derive.check(42),
        lambda: derive.check("no such file.toml"),
        lambda: derive.verify("no such folder"),
    ],
)
def test_bad_input_raises(call):
    with pytest.raises(InputError):
        call()


def test_check_takes_claims_files_and_papers_together(tmp_path):
    file = tmp_path / "claims.toml"
    file.write_text('[[claim]]\nname = "bad"\nshow = "x <"\n')
    paper = Paper("A paper")
    paper.parameter("a", "a >= 1")
    lemma = paper.statement("lemma")
    lemma.step("square", "a^2 >= a")
    lemma.cite("known", "A known result.", "A book")
    outcomes = derive.check([Claim("1 < 2", name="a|<b>")], file, paper)
    assert outcomes.verdicts == {
        "a|<b>": "proved",
        "bad": "error",
        "lemma/square": "proved",
        "lemma/known": "cited",
    }
    assert (outcomes.ok, outcomes["bad"].line, outcomes[-1].statement) == (False, 1, "lemma")
    assert "a|<b>" not in outcomes._repr_markdown_()
    assert derive.check(lemma).ok
    assert derive.check(lemma, set={"a": "1/2"})[0].verdict == "refuted"


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import derive\nprint('once')\nprint(derive.prove('x^2 >= 0').verdict)\n")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("once\nproved\n", "")


def test_a_result_is_true_only_if_proved():
    assert derive.prove("x^2 >= 0") and derive.check(Claim("x^2 >= 0"))
    assert not derive.prove("x^2 > 0") and not derive.check(Claim("x^2 > 0"))
    assert not derive.prove("x > 0", ["x > 1", "x < 0"])
    holds, fails = derive.check(Claim("x^2 >= 0", name="a"), Claim("x^2 > 0", name="b"))
    assert holds and not fails


def test_a_replay_is_true_only_if_the_proof_is_accepted(tmp_path):
    proof = derive.prove("x^2 >= 0").proof.to_json()
    (tmp_path / "a.json").write_text(json.dumps(proof))
    (tmp_path / "b.json").write_text(json.dumps(proof | {"claim": proof["claim"] | {"show": "x^2 > 0"}}))
    assert list(map(bool, derive.verify(tmp_path))) == [True, False]


def test_results_read_as_text():
    refuted = derive.prove("x^2 > 0")
    assert repr(refuted) == "<Result refuted: x^2 > 0; at x = 0>"
    assert derive.explain(refuted).startswith("at x = 0\nx^2 = 0")
    assert "derivative" in derive.explain(derive.prove("log(1+x) <= x", "x > -1"))


def test_sympy_assumptions_reach_the_solvers():
    x, s, n = sympy.symbols("x s n", positive=True)
    assert derive.prove(sympy.log(x) <= x - 1)
    assert derive.sup(sympy.log(x) / x).verdict == "proved"
    assert len(repr(derive.sup(x * (1 - x)))) < 400
    assert derive.rate(x ** (2 * s) + 1 / (n * x), over=x).solved
