import csv
import io
import json
import math
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import derive
from derive.classification import paper
from derive.cli.constants import command
from derive.cli.extrema import best, inf

EXAMPLES = sorted((Path(__file__).parents[2] / "checks/ranges").glob("*.toml"))


def run(*arguments, **settings):
    chosen = [f"--set={name}={value}" for name, value in settings.items()]
    return CliRunner().invoke(command, [*map(str, arguments), *chosen, "--timeout=100"])


def lines(*arguments, **settings):
    found = map(json.loads, run(*arguments, "--json", **settings).stdout.splitlines())
    return {(line["name"], line["route"]): line for line in found}


def encloses(line, value):
    lower, upper = Fraction(line["lower"]), Fraction(line["upper"])
    return lower <= value * (1 + 1e-14) and value * (1 - 1e-14) <= upper <= lower * (1 + Fraction(1, 10**6))


def test_values_where_the_parameters_are_set():
    found = lines("theorem-1", alpha=1, C_M=2)
    assert (found["c", "textbook"]["lower"], found["c", "textbook"]["upper"]) == ("3/416", "3/416")
    assert encloses(found["K", "sharp"], math.sqrt(2))
    assert derive.evaluate(found["K", "textbook"]["formula"], {"alpha": 2, "C_M": 4}) == pytest.approx(2)
    assert (found["D", "textbook"]["lower"], found["D", "textbook"]["unset"]) == (None, ["B"])


def test_route():
    assert {route for _, route in lines("lemma-1", "--route", "sharp")} == {"sharp"}
    assert "did you mean 'sharp'" in str(run("--route", "shrap").exception)


def test_least_and_greatest_on_a_range():
    ratio = lines("two-point", alpha="1/4..4", C_M="16..100")["ratio", "sharp"]
    assert encloses(ratio["greatest"], math.exp(1 / math.e))
    assert float(ratio["greatest"]["near"]["alpha"]) == pytest.approx(1 / (math.e - 1), rel=1e-2)
    assert encloses(ratio["least"], 1.25**0.8)
    assert (ratio["lower"], ratio["upper"]) == (ratio["least"]["lower"], ratio["greatest"]["upper"])


def test_irrational_ends():
    kappa = lines("lemma-1", alpha="1/pi..e")["kappa", "sharp"]
    assert encloses(kappa["greatest"], 1 + math.pi)
    assert kappa["least"]["at"] == {"alpha": "e"}


def test_a_degenerate_constant():
    kappa = lines("lemma-1", alpha="0<..inf")["kappa", "sharp"]
    assert (kappa["lower"], kappa["upper"], kappa["degenerate"]) == ("1", "inf", True)
    assert kappa["greatest"] == {"lower": "inf", "upper": "inf", "tends_to": {"alpha": "0"}}


def test_outside_a_hypothesis_there_is_no_number():
    c_low = lines("two-point", alpha=2, C_M=3)["c_low", "sharp"]
    assert (c_low["lower"], c_low["outside"], "least" in c_low) == (None, ["C_M >= 2^alpha"], False)
    assert run("two-point", alpha=2, C_M=3).exit_code == 1
    assert run("two-point", alpha=2, C_M=4).exit_code == 0


def test_part_of_a_range_outside_a_hypothesis_is_named():
    kappa = lines("two-point", alpha="1..4", C_M=4)["kappa", "sharp"]
    assert (kappa["lower"], kappa["outside"]) == (None, ["C_M >= 2^alpha"])
    assert encloses(kappa["least"], 1.5)


@pytest.mark.parametrize("points", [3, 20])
def test_a_grid_encloses_each_value(points):
    result = run("two-point", "--grid", points, "--format", "csv", alpha="1..3", C_M="4..8")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert len(rows) == points**2
    for row in rows:
        alpha, size = Fraction(row["alpha"]), Fraction(row["C_M"])
        ends = {end: row[f"two-point c_low sharp {end}"] for end in ("lower", "upper")}
        if size**alpha.denominator >= 2**alpha.numerator:
            assert encloses(ends, (2 * size) ** (-1 / (1 + float(alpha))))
        else:
            assert (ends["lower"], "2^alpha" in row["two-point c_low sharp message"]) == ("", True)


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["--grid", "3"], {"alpha": "1..inf"}, "two ends"),
        (["--grid", "3"], {"alpha": "1"}, "LOW..HIGH"),
        (["--grid", "alpa=3"], {"alpha": "1..2"}, "did you mean 'alpha'"),
        (["--grid", "many"], {"alpha": "1..2"}, "number of points"),
        (["--grid", "2000"], {"alpha": "1..2", "C_M": "4..5"}, "at most 1,000,000"),
    ],
)
def test_bad_grids(arguments, settings, message):
    assert message in str(run("lemma-1", *arguments, **settings).exception)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_example_range_files(path):
    assert run(path).exit_code == 0


def test_the_command_line_overrides_a_range_file(tmp_path):
    path = tmp_path / "ranges.toml"
    path.write_bytes('\ufeffstatements = "lemma-1"\r\n[set]\r\n"α" = [0.5, 4]\r\nC_M = 100\r\n'.encode())
    found = lines(path, C_M=4)["K", "textbook"]
    assert found["upper"] == "4"
    path.write_text("rout = 'sharp'\n[set]\n")
    assert "did you mean 'route'" in str(run(path).exception)


def test_names_stay_text(tmp_path):
    path = tmp_path / "model.py"
    path.write_text(
        "from derive import Paper\npaper = Paper()\ns = paper.statement('=1+1%')\n"
        "s.parameter('x', 'x > 0')\ns.constant('c', '-x')\n"
    )
    row = run(path, "--format", "csv", x=2).stdout.splitlines()[1]
    assert row.startswith("'=1+1%,,c,'-x,-2,-2")
    assert "'=1+1% c lower" in run(path, "--format", "csv", "--grid", 2, x="1..2").stdout
    assert r"=1+1\%" in run(path, "--format", "latex", x=2).stdout


def test_from_python():
    values = derive.constants(paper["kl-chi2"], {"a": "1/20..1/4"}, route="sharp")
    (k,) = (value for value in values if value.constant.name == "k")
    assert (k.lower, k.upper, str(k.greatest.place)) == (Fraction(8, 3), Fraction(200, 19), "at a = 1/20")


def test_extremum_commands():
    found = CliRunner().invoke(inf, ["-x*exp(-a*x)", "--given", "a >= 1", "--set", "a=2..3", "--json"])
    assert (found.exit_code, json.loads(found.stdout)["at"]) == (0, {"a": "2", "x": "1/2"})
    assert CliRunner().invoke(best, ["C", "x <= C"]).exit_code == 1


def test_a_rounded_logarithm_is_exact_at_a_power(tmp_path):
    file = tmp_path / "bits.toml"
    file.write_text(
        'parameter = [{name = "M", range = "M >= 2", integer = true}]\n'
        'statement = [{id = "s", constant = [{name = "bits", formula = "ceil(log2(M))"}]}]\n'
    )
    for setting, ends in (("8", (3, 3)), ("4..16", (2, 4))):
        (found,) = derive.constants(file, {"M": setting})
        assert found
        assert (found.lower, found.upper) == ends
    assert not derive.constants(file, {"M": 1})[0]
    assert run(file, "--grid=4", M="2..5").stdout.split()[-8:] == list("21324253")


def test_a_constant_set_by_hand_shows_its_value():
    assert "c_M = 3, as set" in run("lemma-1", alpha=1, C_M=2, c_M=3).stdout
