"""Named families beside the paper's bounds, their plots, and the two commands."""

import json
import math
from decimal import Decimal

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from derive import InputError, plot_constant
from derive.classification import paper, plot_confidence, plot_exponent, plot_rates, run_experiment
from derive.cli import main

EXAMPLE = ["--set=alpha=1", "--set=C_M=2", "--set=h=1/4"]


def run(*args):
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


def curve(ax, label):
    [line] = [line for line in ax.lines if line.get_label().startswith(label)]
    return np.array(line.get_data(), dtype=float)


@pytest.fixture(scope="module")
def two_point():
    return run_experiment("two-point", points=12)


def test_the_two_point_line():
    result = run("simulate", "two-point", *EXAMPLE, "--set=n=100", "--json")
    line = json.loads(result.output)
    exponent = -math.log(1 - (1 - math.sqrt(3) / 2) / 2)
    assert result.exit_code == 0
    assert line["probability"] == "1.00180980543e-4"
    assert float(line["lower"]) == pytest.approx(math.exp(-200 * exponent) / 4, rel=1e-10)
    assert float(line["upper"]) == pytest.approx(math.exp(-100 * exponent) / 2, rel=1e-10)
    assert line["bounds"]["Theorem 1, textbook"] is None


def test_the_line_does_not_underflow():
    line = json.loads(run("simulate", "two-point", *EXAMPLE, "--set=n=10^6", "--json").output)
    assert (
        0
        < Decimal(line["lower"])
        < Decimal(line["probability"])
        < Decimal(line["upper"])
        < Decimal("1e-30000")
    )


@pytest.mark.parametrize(
    ("family", "settings", "violated"),
    [
        ("two-point", ["h=1/4", "n=100", "I=1/5"], "two-point upper"),
        ("two-point", ["h=1/4", "n=100", "I=1/100"], "two-point lower"),
        ("threshold", ["lambda=1/100", "c=50", "D=1/100"], "Theorem 1, textbook"),
        ("hypercube", ["delta=1/100", "c_4=1/100"], "Proposition 5"),
    ],
)
def test_a_false_bound_is_caught(family, settings, violated):
    result = run("simulate", family, *(f"--set={setting}" for setting in settings))
    assert result.exit_code == 1
    assert "VIOLATED" in result.output
    assert f"Violated: {violated}" in result.output


@pytest.mark.parametrize("alpha", ["1/2", "1", "3"])
@pytest.mark.parametrize("family", ["two-point", "hypercube", "threshold", "lipschitz"])
def test_no_classifier_violates_a_bound(family, alpha):
    experiment = run_experiment(family, {"alpha": alpha, "n": 10**6}, points=5, repetitions=1000)
    assert experiment.violated == []
    assert any(row.upper is not None and row.upper < 0.01 for row in experiment.rows)


def test_the_output_does_not_depend_on_the_workers():
    one, three = (run("simulate", "threshold", "--points=2", "--json", "-j", jobs).output for jobs in (1, 3))
    assert one == three
    assert len(one.splitlines()) == 2


@pytest.mark.parametrize("family", ["two-point", "hypercube"])
def test_the_default_levels_suit_any_margin_constant(family):
    experiment = run_experiment(family, {"C_M": 100}, points=2, repetitions=100)
    assert experiment.fixed["C_M"] == "100"
    assert experiment.violated == []


def test_any_parameter_can_be_swept():
    experiment = run_experiment("two-point", {"h": "1/4", "n": "1..100"}, points=3)
    assert [row.estimate.n for row in experiment.rows] == [1, 10, 100]
    assert experiment.rows[0].estimate.probability == Decimal("0.375")


@pytest.mark.parametrize(
    ("family", "settings", "message"),
    [
        ("twopoint", {}, "no family 'twopoint'"),
        ("two-point", {"alfa": 1}, "did you mean 'alpha'"),
        ("two-point", {"C_M": 1}, r"needs C_M >= 2\^alpha"),
        ("two-point", {"C_M": 8, "h": "1/4"}, "<= 1"),
        ("two-point", {"h": "1/4", "lambda": "1/4"}, "only one of them"),
        ("two-point", {"n": "10..100"}, "only one parameter may have a range"),
        ("two-point", {"n": "2.5"}, "n is an integer"),
        ("two-point", {"lambda": "0..1"}, "0 < LOW < HIGH"),
        ("two-point", {"alpha": "inf"}, "alpha=inf"),
        ("two-point", {"B": "1/2"}, r"at least log\(2\)"),
        ("two-point", {"n": "9^9^9"}, "1e100"),
        ("hypercube", {"lambda": "1/10"}, "delta < 1"),
        ("hypercube", {"b": 4}, "b >= 8"),
        ("threshold", {"C_M": 1}, "own margin constant"),
        ("lipschitz", {"beta": "1/2"}, "1 <= beta <= L"),
    ],
)
def test_bad_parameters_are_named(family, settings, message):
    with pytest.raises(InputError, match=message):
        run_experiment(family, settings)


def test_the_function_is_drawn_between_its_bounds(two_point):
    ax = plot_confidence(two_point, Figure().add_subplot())
    exact = curve(ax, "exact")[1]
    assert (curve(ax, "two-point lower")[1] <= exact).all()
    assert (exact <= curve(ax, "two-point upper")[1]).all()
    constant = 32 * 2 + 16 / 3  # 1/c_1, for K = 2
    critical = (2 * math.log(2) * constant) ** (2 / 3) / math.sqrt(10**5)
    assert curve(ax, "critical level, textbook")[0][0] == pytest.approx(critical)


def test_the_exponent_has_slope_theta(two_point):
    ax = plot_exponent(two_point)
    guide, exact = np.log(curve(ax, "slope")), np.log(curve(ax, "exact"))[:, -4:-2]
    assert np.diff(guide[1]) / np.diff(guide[0]) == pytest.approx(1.5)
    assert np.diff(exact[1]) / np.diff(exact[0]) == pytest.approx(1.5, abs=0.03)


def test_the_fast_rate_boundary_is_the_diagonal():
    alpha, r = plot_rates({"alpha": "0..3"}).collections[-1].get_paths()[0].vertices.T
    assert alpha.max() == pytest.approx(3)
    assert alpha == pytest.approx(r, abs=0.01)


def test_a_constant_on_each_route():
    ax = plot_constant(paper.set(a="1/10..3/5")["kl-chi2"], "k")
    a, textbook = curve(ax, "textbook")
    inside = a < 0.5 - 1e-9
    assert textbook[inside] == pytest.approx(2 / a[inside])
    assert curve(ax, "sharp")[1][inside] == pytest.approx((1 / (2 * a * (1 - a)))[inside])
    assert np.isnan(textbook[a > 0.5]).all()
    assert "outside the hypotheses" in ax.get_legend_handles_labels()[1]


@pytest.mark.parametrize(
    ("args", "file", "start"),
    [
        (["confidence", "--points=6"], "a.pdf", b"%PDF"),
        (["exponent", "hypercube", "--points=4", "--repetitions=200"], "a.svg", b"<?xml"),
        (["rates"], "a.PNG", b"\x89PNG"),
        (["constant"], "a.svg", b"<?xml"),
        (["claim", "-log(x) <= 1 - x", "--given", "x > 0"], "a.svg", b"<?xml"),
        (["claim", "kl-chi2", "bound", "--set", "k=2"], "a.svg", b"<?xml"),
    ],
)
def test_plot_writes_a_file(args, file, start, tmp_path):
    assert run("plot", *args, "-o", tmp_path / file).exit_code == 0
    assert (tmp_path / file).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("args", "file", "message"),
    [
        (["rates"], "a.jpg", ".pdf, .svg or .png"),
        (["rates"], "theirs.png", "--force"),
        (["rates", "--set=C_M=2"], "a.png", "ranges of alpha and r"),
        (["confidence", "--set=h=1/4"], "a.png", "needs a range of levels"),
        (["constant", "D", "theorem-1", "--set=alpha=1..2"], "a.png", "depends on B, C_M"),
        (["constant", "c", "--set=alpha=1..inf", "--set=C_M=2"], "a.png", "bounded range"),
        (["claim", "kl-chi2", "nothing"], "a.png", "name one of the claims"),
    ],
)
def test_plot_refuses(args, file, message, tmp_path):
    (tmp_path / "theirs.png").write_bytes(b"a drawing")
    result = run("plot", *args, "-o", tmp_path / file)
    assert result.exit_code == 2
    assert message in result.output
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"a drawing"]
