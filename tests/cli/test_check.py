"""check, prove and verify, as typed."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli.group import COMMANDS, main

CLAIMS = """\
[[claim]]
name = "true"
given = "0 <= x <= 1"
show = "x^2 <= x"

[[claim]]
name = "../false"
given = ["0 < delta <= 1"]
show = "delta <= dleta"
"""
DERIVE = [sys.executable, "-c", "from derive.cli import main; main()"]
# True, but as hard as number theory: the search runs to its time limit.
HARD = '[[claim]]\nname = "hard"\ngiven = ["a >= 1", "b >= 1", "c >= 1"]\ninteger = ["a", "b", "c"]\n'
HARD += 'show = "a^7 + b^7 != c^7"\n'
posix = pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DERIVE_CACHE", str(tmp_path / "cache"))
    Path("claims.toml").write_text(CLAIMS)


def derive(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def lines(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert f"{name} [OPTIONS]" in derive(name, "--help").stdout


def test_the_table_gives_places_the_counterexample_and_the_typo():
    run = derive("check", "claims.toml")
    assert run.exit_code == 1
    assert run.stdout.startswith("claims.toml:1:")
    assert "\nclaims.toml:6:" in run.stdout
    assert "at delta = " in run.stdout
    assert "'dleta' is in no hypothesis" in run.stdout
    assert "did you mean 'delta'?" in run.stdout
    assert "1 proved, 1 refuted" in run.stdout


def test_json_and_the_cache():
    true, false = lines(derive("check", "claims.toml", "--json"))
    assert (true["name"], true["verdict"], true["line"], "cached" in true) == ("true", "proved", 1, False)
    assert (false["witness"].keys(), false["unconstrained"]) == ({"delta", "dleta"}, ["dleta"])
    assert all(line["cached"] for line in lines(derive("check", "claims.toml", "--json")))
    assert not any("cached" in line for line in lines(derive("check", "claims.toml", "--json", "--no-cache")))


def test_extrema_and_rates_go_through_the_same_door():
    Path("more.toml").write_text(
        '[[extremum]]\ngiven = "0 <= q <= 1"\nsup = "q*(1 - q)"\n'
        '[[rate]]\nminimize = "h^2 + 1/(n*h)"\nover = "h"\nlarge = "n"\n'
    )
    run = derive("check", "more.toml", "--json")
    extremum, rate = lines(run)
    assert (run.exit_code, extremum["upper"], rate["exponent"]) == (0, "1/4", "-2/3")
    assert "1/4" in derive("check", "more.toml", "--explain").stdout


def test_a_bad_entry_gets_one_line_and_the_rest_are_checked():
    Path("claims.toml").write_text(CLAIMS.replace("x^2", "x^^2"))
    run = derive("check", "claims.toml", "--json")
    assert (run.exit_code, run.stderr) == (2, "claims.toml:1: error: true: show: column 3: unexpected '^'\n")
    assert [line["verdict"] for line in lines(run)] == ["error", "refuted"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "absent.toml"], "absent.toml: cannot read it"),
        (["check", "kl-chi"], "did you mean 'kl-chi2'?"),
        (["check", "claims.toml", "--set", "delt=1"], "did you mean 'delta'?"),
        (["check", "claims.toml", "--timeout", "nan"], "timeout"),
        (["check", "--watch"], "needs a file"),
        (["prove", "x <= 0,5"], "column 6"),
        (["prove", "-x <= 0,5"], "column 7"),
        (["verify", "."], "no saved proof"),
    ],
)
def test_bad_input_is_one_line(arguments, message):
    run = derive(*arguments)
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr


def test_a_name_narrows_a_file():
    assert [line["name"] for line in lines(derive("check", "claims.toml", "true", "--json"))] == ["true"]


@pytest.mark.parametrize(("settings", "status"), [("", 0), ("k=2", 1), ("a=1/20 k=8", 1), ("a=1/20", 0)])
def test_settings_replace_the_papers_own(settings, status):
    run = derive("check", "kl-chi2", "--json", *(f"--set={setting}" for setting in settings.split()))
    assert run.exit_code == status
    assert {line["statement"] for line in lines(run)} == {"kl-chi2"}


def test_a_refuted_range_comes_with_its_proved_part():
    (line,) = lines(derive("check", "claims.toml", "true", "--set", "x=0..3", "--json"))
    assert (line["verdict"], line["proved_range"]) == ("refuted", ["0 <= x <= 1"])


@pytest.mark.parametrize(
    ("arguments", "status", "start"),
    [
        (["log(1+x) <= x", "--given", "x > -1"], 0, "proved"),
        (["-x^2 <= 0"], 0, "proved"),
        (["-h <= 1", "--given", "-1 <= h"], 0, "proved"),
        ([r"\frac{x}{2} \le x", "--given", r"x \ge 0"], 0, "proved"),
        (["s >= n", "--let", "s = n^2", "--integer", "n"], 0, "proved"),
        (["s >= n", "--let", "s = n^2"], 1, "refuted"),
        (["x/x = 1"], 1, "undefined"),
        (["x > 5", "--given", "x > 1", "--given", "x < 0"], 1, "vacuous"),
    ],
)
def test_prove(arguments, status, start):
    run = derive("prove", *arguments)
    assert (run.exit_code, run.stdout.partition(":")[0]) == (status, start)


def test_explain_adds_the_proof_or_what_stayed_open():
    plain, explained = (derive("prove", "exp(x) >= 1 + x", *more).stdout for more in ([], ["--explain"]))
    assert explained.startswith(plain)
    assert explained != plain
    Path("hard.toml").write_text(HARD)
    run = derive("check", "hard.toml", "--explain", "--timeout", "2")
    assert run.exit_code == 3
    assert "open goal" in run.stdout


def test_saved_proofs_verify_until_they_are_changed():
    Path("claims.toml").write_text(CLAIMS.replace('"true"', '"../true"'))
    for _ in range(2):
        assert derive("check", "claims.toml", "--save-proofs", "proofs").exit_code == 1
    (file,) = Path("proofs").iterdir()
    run = derive("verify", "proofs")
    assert run.exit_code == 0
    assert "proved: x^2 <= x for 0 <= x <= 1" in run.stdout
    file.write_text(file.read_text().replace("0 <= x <= 1", "0 <= x <= 2"))
    run = derive("verify", "proofs", "--json")
    assert (run.exit_code, lines(run)[0]["verdict"]) == (1, "rejected")
    file.write_text("mine")
    assert derive("verify", "proofs").exit_code == 2
    assert "--force" in derive("check", "claims.toml", "--save-proofs", "proofs").stderr
    assert file.read_text() == "mine"


def test_a_name_cannot_command_the_terminal():
    Path("claims.toml").write_text(CLAIMS.replace('"true"', r'"a\u001b[2J\nb"'))
    assert r"a\x1b[2J b" in derive("check", "claims.toml").stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "lark", "flint"}),
        (["prove", "log(1+x) <= x", "--given", "x > -1"], {"sympy", "scipy", "matplotlib", "hypothesis"}),
        (["verify", "proofs"], {"sympy", "derive.search.decide", "derive.search.prover"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    derive("check", "claims.toml", "--save-proofs", "proofs")
    command = [DERIVE[0], "-X", "importtime", *DERIVE[1:], *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unwanted


@posix
def test_enormous_input_gets_a_verdict_or_a_refusal_in_2_gb():
    shows = ["9^9^9^9 > 1", "factorial(10^12) > 1", "(" * 100_000 + "x" + ")" * 100_000 + " > 0", "1 < 2"]
    Path("big.toml").write_text("".join(f'[[claim]]\nshow = "{show}"\n' for show in shows))
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)); "
    command = [*DERIVE[:2], cap + DERIVE[2], "check", "big.toml", "--json"]
    run = subprocess.run(command, capture_output=True, text=True)
    tower, factorial, brackets, plain = (line["verdict"] for line in lines(run))
    assert {tower, factorial} <= {"proved", "tested", "unknown"}
    assert (brackets, plain, run.stderr.count("\n")) == ("error", "proved", 1)


def start(*arguments, before=""):
    command = [*DERIVE[:2], before + DERIVE[2], *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0
    )


def stop(process):
    """Ctrl-C, as a terminal sends it. The pipes close only when the workers, which share them, are gone."""
    os.killpg(process.pid, signal.SIGINT)
    return process.communicate(timeout=30)[1]


@posix
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_ctrl_c_keeps_the_results_and_leaves_no_process(method):
    Path("claims.toml").write_text(CLAIMS + HARD)
    before = f"import multiprocessing; multiprocessing.set_start_method('{method}'); "
    process = start("check", "claims.toml", "--json", "--timeout", "600", "--jobs", "2", before=before)
    verdicts = [json.loads(process.stdout.readline())["verdict"] for _ in range(2)]
    assert (stop(process), process.returncode) == ("interrupted\n", 130)
    assert verdicts == ["proved", "refuted"]


@posix
def test_watch_checks_again_on_save():
    process = start("check", "claims.toml", "--json", "--watch")
    try:
        before = [json.loads(process.stdout.readline()) for _ in range(2)]
        Path("draft").write_text(CLAIMS.replace("dleta", "1"))
        Path("draft").replace("claims.toml")
        after = [json.loads(process.stdout.readline()) for _ in range(2)]
    finally:
        stop(process)
    assert [line["verdict"] for line in before + after] == ["proved", "refuted", "proved", "proved"]
    assert after[0]["cached"]


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ([r"\log n \lesssim n^{1/2}", "--given", "n >= 1"], 0, "log(n) <= 2/e*n^(1/2)"),
        (["log(n) ≳ n", "--given", "n >= 2"], 1, "no constant will do"),
        ([r"n + 1 \asymp n", "--given", "n >= 1"], 0, "n + 1 ≍ n"),
        ([r"n^{-1/2} \asymp 1", "--given", "n >= 1"], 1, "n^(-1/2) ≍ 1"),
        (["a*x ≲ x", "--given", "a > 0", "--given", "x > 0", "--depends", "a"], 0, "proved"),
        (["2^n >= n^3", "--integer", "n", "--large", "n"], 0, "n >= 10"),
        ([r"a \lesssim b \le c"], 2, "between two formulas"),
        ([r"a \lesssim \foo"], 2, "column 12"),
        ([r"a x \lesssim_a x"], 2, "with --depends"),
        (["a <= b", "--depends", "a"], 2, "--depends"),
    ],
)
def test_prove_finds_constants_and_thresholds(arguments, status, text):
    result = CliRunner().invoke(main, ["prove", *arguments, "--timeout", "30"])
    assert (result.exit_code, text in result.output) == (status, True), result.output


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["prove", "gamma(1-gamma) >= 1", "--given", "0<gamma<1"], 2, "gamma*(...) or gamma_function(...)"),
        (["prove", "gamma(1+x) > 0", "--given", "x > γ"], 2, "gamma*(...) or gamma_function(...)"),
        (["sup", "Γ(1−Γ)", "--given", "0<Γ<1"], 2, "Gamma*(...) or"),
        (["prove", "gamma*(1-gamma) >= 1", "--given", "0<gamma<1"], 1, "refuted: gamma*(1 - gamma)"),
        (["prove", r"\gamma(1-\gamma) \ge 1", "--given", "0<gamma<1"], 1, "refuted: gamma*(1 - gamma)"),
        (["prove", "gamma_function(γ) > 0", "--given", "γ > 0"], 0, "proved: gamma_function(gamma) > 0"),
        (["prove", "gamma(x) > 0", "--given", "x > 0"], 0, "proved: gamma(x) > 0"),
        (["prove", "n!=n^n", "--integer", "n", "--given", "n>=2"], 2, "write 'n! = m' or 'n != m'"),
        (["prove", "(j+1)!=j", "--integer", "j"], 2, "column 6"),
        (["prove", "5!=121"], 2, "may be a factorial"),
        (["prove", "n!=0", "--integer", "n", "--given", "n>=2"], 0, "proved: n ≠ 0"),
        (["prove", "x!=y", "--given", "x<y"], 0, "proved: x ≠ y"),
        (["prove", "(m-n)^2 >= 1", "--integer", "m,n", "--given", "m!=n"], 0, "proved"),
        (["prove", "e + 1/e > 3", "--given", "e > 0"], 2, "'e' is the constant"),
        (["prove", "π*(1-π) <= 1/4", "--given", "0<π<1"], 2, "'pi' is the constant"),
        (["prove", "log(x) >= 1", "--given", "x >= e"], 0, "proved"),
    ],
)
def test_a_typed_formula_with_two_readings_is_refused(arguments, status, text):
    run = derive(*arguments)
    assert (run.exit_code, text in run.output) == (status, True), run.output


def test_a_claim_file_keeps_the_meaning_of_its_format_and_shows_it():
    Path("claims.toml").write_text(
        '[[claim]]\nshow = "gamma(gamma) > 0"\ngiven = "gamma > 0"\n'
        '[[claim]]\nshow = "n!=n^2"\ngiven = ["n >= 2", "e > 0"]\ninteger = "n"\n'
    )
    run = derive("check", "claims.toml", "--save-proofs", "proofs")
    assert (run.exit_code, derive("verify", "proofs").exit_code) == (0, 0)
    for text in ("gamma_function(gamma) > 0", "n ≠ n^2", "e is the constant"):
        assert text in run.stdout


def test_a_name_leaves_out_the_files_that_lack_it():
    Path("other.toml").write_text('[[claim]]\nname = "b"\nshow = "2 <= 1"\n')
    run = derive("check", "claims.toml", "other.toml", "true", "--json")
    assert (run.exit_code, [line["name"] for line in lines(run)]) == (0, ["true"])


def test_a_statement_with_no_steps_is_unsettled():
    Path("model.toml").write_text('[[statement]]\nid = "bare"\n')
    run = derive("check", "model.toml")
    assert (run.exit_code, "no steps" in run.stdout, "not all" in run.stdout) == (3, True, False)
    assert [derive(command, "model.toml").exit_code for command in ("report", "latex")] == [3, 3]
