"""Constants are given only where they were derived, and where they have a value."""

import json

import pytest
from click.testing import CliRunner

from derive.cli.group import main

RATE = """
parameter = [{ name = "p", range = "p > 0" }, { name = "n", range = "n >= 1" }]
[[statement]]
id = "s"
step = [{ name = "small", show = "R*p <= 2" }]
[[statement.constant]]
name = "R"
minimize = "eps + (1 + eps^(1 - p/2))/sqrt(n)"
over = "eps"
given = ["0 < p < 2", "eps <= 1"]
"""


@pytest.fixture
def run(tmp_path):
    def invoke(model, command, *arguments):
        (file := tmp_path / "model.toml").write_text(model)
        return CliRunner().invoke(main, [command, str(file), *arguments])

    return invoke


@pytest.fixture
def constant(run):
    def on_range(formula, *settings):
        model = f"""
        parameter = [{{ name = "x" }}, {{ name = "y" }}, {{ name = "n", integer = true }}]
        statement = [{{ id = "s", constant = [{{ name = "K", formula = "{formula}" }}] }}]
        """
        result = run(model, "constants", "--json", *(f"--set={setting}" for setting in settings))
        return result.exit_code, json.loads(result.stdout)

    return on_range


@pytest.mark.parametrize("command", [["constants"], ["show", "s", "--no-check"]])
def test_a_rate_keeps_its_hypotheses(run, command):
    outside = run(RATE, *command, "--set=p=4", "--set=n=10000").output
    assert "outside the hypothesis 0 < p < 2" in outside
    assert "1/100" not in outside
    inside = run(RATE, *command, "--set=p=1", "--set=n=10000").output
    assert "for 0 < p < 2" in inside
    assert "outside" not in inside


def test_a_grid_follows_a_hypothesis_on_a_name_that_is_not_in_the_formula(run):
    lines = run(RATE, "constants", "--set=p=1..3", "--set=n=100", "--grid=3", "--json").stdout.splitlines()
    assert [json.loads(line)["upper"] for line in lines] == ["0.1", None, None]


@pytest.mark.parametrize(("settings", "verdict"), [([], "proved"), (["--set=p=4"], "vacuous")])
def test_a_step_assumes_what_its_rate_did(run, settings, verdict):
    assert json.loads(run(RATE, "check", "--json", *settings).stdout)["verdict"] == verdict


def test_latex_leaves_a_rate_in_symbols_outside_its_hypotheses(run, tmp_path):
    run(RATE, "latex", "--set=p=4", "--set=n=100", "-o", str(tmp_path))
    for name in ("rates.tex", "paper.tex"):
        assert "outside the hypothesis $0 < p < 2$" in (tmp_path / name).read_text()
    assert "n^{-1/2}" in (tmp_path / "macros.tex").read_text()


@pytest.mark.parametrize(
    ("formula", "pole"), [("atan(1/(x^2 - 2))", "sqrt(2)"), ("1/(x^2 - 2)", "sqrt(2)"), ("tan(x)", "pi/2")]
)
def test_an_irrational_point_without_a_value_is_named(constant, formula, pole):
    status, fields = constant(formula, "x=1..2")
    assert (status, fields["upper"]) == (1, None)
    assert fields["message"].endswith(f"no real value at x = {pole}")


def test_numbers_are_not_settled_until_every_point_has_a_value(constant):
    status, fields = constant("atan(1/(x^3 - x - 1))", "x=1..2")
    assert (status, fields["lower"], fields["upper"]) == (3, None, None)
    assert "could not be shown to have a value" in fields["message"]
    assert constant("1/(x^2 - 2*x + 1.01)", "x=1..2")[0] == 0


@pytest.mark.parametrize(
    ("formula", "settings", "lower", "upper"),
    [
        ("ceil(n/2)", ["n=1..inf"], "1", "inf"),
        ("ceil(x)", ["x=1..inf"], "1", "inf"),
        ("3 - floor(x)", ["x=1..inf"], "-inf", "2"),
        ("x - floor(x)", ["x=0..inf"], "0", "1"),
        ("y/(-2)*(y + x) - cos(x)*y", ["x=-inf..-1", "y=1<..inf"], "-inf", "inf"),
    ],
)
def test_a_half_line_is_enclosed(constant, formula, settings, lower, upper):
    _, fields = constant(formula, *settings)
    assert (fields["lower"], fields["upper"]) == (lower, upper)


@pytest.mark.parametrize(("formula", "span"), [("x - floor(x)", "0..3"), ("log(ceil(x))*x", "0.5..<5")])
def test_json_tells_a_value_that_is_only_approached(constant, formula, span):
    _, fields = constant(formula, f"x={span}")
    assert set(fields["least"]) == {"lower", "upper", "at"}
    assert set(fields["greatest"]) == {"lower", "upper", "near"}
