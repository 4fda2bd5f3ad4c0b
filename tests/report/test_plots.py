"""The plot of a claim's sides: what is drawn is what the formulas give."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from derive import Claim, InputError, Result, Verdict, plot_claim
from derive.formula.reading import read_expression
from derive.report.canvas import figure_bytes
from derive.report.files import write_file


def refuted(claim, **witness):
    return Result(claim, Verdict.REFUTED, witness={k: read_expression(v) for k, v in witness.items()})


def curves(ax):
    return [np.array(line.get_data(), dtype=float) for line in ax.lines]


def shaded(ax, label):
    [band] = [band for band in ax.collections if band.get_label() == label]
    x = np.concatenate([path.vertices[:, 0] for path in band.get_paths()])
    return x.min(), x.max()


def test_the_sides_and_the_failing_stretch():
    ax = plot_claim(refuted(Claim("x*y <= x^2 + 3/16", ["x > 0", "y > 0"]), x="1/2", y="1"), along="x")
    (x, left), (_, right), (mark, _) = curves(ax)
    assert left[x > 0] == pytest.approx(x[x > 0])
    assert right[x > 0] == pytest.approx(x[x > 0] ** 2 + 3 / 16)
    assert mark[0] == 0.5
    assert shaded(ax, "claim fails") == pytest.approx((1 / 4, 3 / 4), abs=0.01)
    assert shaded(ax, "outside the hypotheses")[1] == pytest.approx(0, abs=0.01)


def test_a_true_claim_is_drawn_around_its_tightest_point():
    ax = Figure().add_subplot()
    assert plot_claim(Result(Claim("log(x) <= x/e", "x > 0"), Verdict.PROVED), ax) is ax
    assert curves(ax)[2][0][0] == pytest.approx(np.e, abs=0.1)
    assert "claim fails" not in ax.get_legend_handles_labels()[1]


def test_a_point_beyond_doubles_gets_a_scaled_axis():
    ax = plot_claim(refuted(Claim("log(1/x) <= 1000", "0 < x < 1"), x="1e-500"))
    assert "10^{-500}" in ax.get_xlabel()
    assert np.nanmin(curves(ax)[0][1]) == pytest.approx(500 * np.log(10), abs=2)


def test_a_gap_that_doubles_cannot_see_gets_its_own_axis():
    ax = plot_claim(refuted(Claim("exp(x) <= 1 + x + x^2/2", "0 < x < 1e-9"), x="5e-10"))
    x, gap = curves(ax.figure.axes[1])[1]
    known = ~np.isnan(gap)
    assert known.sum() > 100
    assert gap[known] == pytest.approx(x[known] ** 3 / 6, rel=1e-4, abs=0)


def test_an_equation_among_the_hypotheses_is_kept():
    ax = plot_claim(refuted(Claim("p*q <= 1/5", ["p + q == 1", "0 < p < 1"]), p="1/2", q="1/2"))
    p, product = curves(ax)[0]
    assert np.nanmax(np.abs(product - p * (1 - p))) < 1e-9
    assert np.isfinite(product).sum() > 100


def test_an_integer_stays_whole():
    ax = plot_claim(refuted(Claim("n^2 <= 2^n", "n >= 1", "n"), n="3"))
    assert curves(ax)[0][0].tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert shaded(ax, "claim fails") == (2.5, 3.5)


@pytest.mark.parametrize(
    ("result", "along", "message"),
    [
        (refuted(Claim("2 < 1")), None, "no variable|no admissible"),
        (refuted(Claim("x < 1"), x="2"), "y", "'y' is no variable"),
        (Result(Claim("x < 1", ["x > 2", "x < 0"]), Verdict.VACUOUS), None, "no admissible point"),
    ],
)
def test_nothing_to_draw(result, along, message):
    with pytest.raises(InputError, match=message):
        plot_claim(result, along=along)


@pytest.mark.parametrize("format", ["pdf", "svg", "png"])
def test_files_are_stable_and_known_as_ours(format, tmp_path):
    first, second = (figure_bytes(plot_claim(refuted(Claim("x < 1"), x="2")), format) for _ in range(2))
    assert first == second
    write_file(tmp_path / "plot", first)
    write_file(tmp_path / "plot", b"another")
    assert (tmp_path / "plot").read_bytes() == b"another"
