import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import Phase, find, given, settings

from derive import Claim, InputError, Verdict
from derive.formula.reading import read_expression
from derive.kernel.witness import is_admissible
from derive.search import testing
from derive.search.strategies import admissible_points, attempts

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@pytest.mark.parametrize(
    "hypotheses",
    [
        ["x >= 0", "y >= 0", "x + y <= 1"],
        ["1e-30 < d < 1e-20"],
        ["1e-500 < d < 1e-400"],
        ["1/p + 1/q == 1", "p > 1"],
        ["x^2 + y^2 == 1"],
        ["h^2 == 1/(n*sqrt(h))", "n >= 1"],
        ["1 <= k <= n <= 10^30"],
        ["0 < d < 1", "0 < t < 1", "n >= log(2/d)/t^2"],
        ["x > 1", "x <= 2.72*log(x)"],
    ],
)
def test_points_are_admissible_varied_and_hardly_ever_rejected(hypotheses):
    claim = Claim("0 < 1", hypotheses)
    claim = Claim("0 < 1", hypotheses, integer=sorted({"k", "n"}.intersection(claim.variables)))
    drawn = []

    @SEEDED
    @given(attempts(claim))
    def draw(point):
        drawn.append(point)

    draw()
    points = [{name: read_expression(value) for name, value in point.items()} for point in drawn if point]
    assert len(points) >= 0.95 * len(drawn)
    assert all(is_admissible(claim, point) for point in points)
    assert len({tuple(point.values()) for point in points}) >= 15


def test_values_are_python_numbers_and_reach_far():
    points = admissible_points(Claim("n*x >= 0", ["1 <= n <= 10^30", "0 < x < 1"], "n"))
    search = settings(SEEDED, max_examples=2000, phases=[Phase.generate])
    point = find(points, lambda point: 10**12 < point["n"] < 10**29 and point["x"] < 1e-9, settings=search)
    assert (type(point["n"]), type(point["x"])) == (int, Fraction)


@pytest.mark.parametrize(
    ("show", "x", "holds"),
    [
        ("log(1 + x) < x", "1e-300", True),
        ("log(1 + x) < x", 0, False),
        ("log(1 + x) < x", -1, False),
        ("exp(log(x)) == x", Fraction(1, 3), True),
        ("exp(log(x)) < x", 0.25, False),
        ("1 + exp(-x) > 1", 10**30, True),
        ("floor(log(x)/log(3)) == 4", 243, False),
    ],
)
def test_holds_at(show, x, holds):
    assert testing.holds_at(Claim(show), {"x": x}) == holds


@pytest.mark.parametrize("point", [{}, {"x": "y"}])
def test_holds_at_needs_a_number_for_each_variable(point):
    with pytest.raises(InputError, match="'x'"):
        testing.holds_at(Claim("x > 0"), point)


def test_a_true_claim_is_tested_the_same_way_for_the_same_seed():
    claim = Claim("log(x) <= x - 1 + y", ["x > 0", "y > 0"])
    first, again, other = (testing.test_claim(claim, 60, seed) for seed in (0, 0, 1))
    assert first.verdict == Verdict.TESTED
    assert first.points > 100
    assert is_admissible(claim, first.tightest)
    assert first == again != other


def test_a_failure_is_certified_and_shrunk():
    result = testing.test_claim(Claim("x^2 >= x", "x > 0"), 60, 0)
    assert (result.verdict, str(result.witness["x"])) == (Verdict.REFUTED, "1/2")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [(Claim("x > 0", ["x > 1", "x < 0"]), "no admissible point"), (Claim("9^9^9^9 > 1"), "too large")],
)
def test_unknown_says_why(claim, reason):
    result = testing.test_claim(claim, 0.2, 0)
    assert result.verdict == Verdict.UNKNOWN
    assert reason in result.reason


def test_testing_writes_nothing(tmp_path):
    code = "import derive, derive.search.testing as t; t.test_claim(derive.Claim('x^2 + y^2 >= 0'), 60, 0)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
