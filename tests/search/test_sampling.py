import numpy as np
import pytest

from derive import Claim
from derive.formula.text_reader import parse_expression, parse_relation
from derive.numeric.arrays import approximate
from derive.search.region import EDGE, isolate
from derive.search.sampling import sample


def cloud(*given, integer=(), seed=0):
    claim = Claim("0 < 1", given, integer)
    return sample(claim.hypotheses, claim.variables, claim.integer, 400, seed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 - 2*x > 7", [("<", -2)]),
        ("x + 1 <= x/2 + y", [("<=", 2)]),
        ("log(1 + x) >= y", [(">=", np.e**2 - 1)]),
        ("abs(x - 1) < y", [("<", 3), (">", -1)]),
        ("x^2 - 3*x <= -2", [("<=", 2), (">=", 1)]),
        ("(1/2)^x <= 1/8", [(">=", 3)]),
        ("max(x, 2*x) <= y", [("<=", 2), ("<=", 1)]),
        ("ceil(x) <= 2.5", [("<=", 2)]),
        ("floor(x) <= 2.5", [("<", 3)]),
        ("x^3 == -8", [("==", -2)]),
        ("x*y <= 1", [(EDGE, 0.5)]),
        ("x*exp(x) <= 1", []),
    ],
)
def test_isolate(text, expected):
    bounds = isolate(parse_relation(text).links[0], "x")
    found = [(operator, approximate(value, {"y": np.array([2.0])})[0]) for operator, value in bounds]
    assert found == [(operator, pytest.approx(value)) for operator, value in expected]


@pytest.mark.parametrize(
    ("given", "slack"),
    [
        (["x >= 0", "y >= 0", "z >= 0", "x + y + z <= 1e-6"], "min(x, y, z, 1e-6 - x - y - z)"),
        (["1e-30 < d < 1e-20"], "min(d/1e-30 - 1, 1 - d/1e-20)"),
        (["x^2 + y^2 + z^2 == 1"], "-abs(x^2 + y^2 + z^2 - 1)"),
        (["x^3 + x + y^3 + y == 4", "0 < x < 1"], "-abs(x^3 + x + y^3 + y - 4)"),
        (["0 < d < 1", "t > 0", "n*t^2 >= log(2/d)", "n <= 5"], "min(n*t^2/log(2/d) - 1, 5 - n)"),
        (["log(x - 1000) < sqrt(-y)"], "min(x - 1000, -y)"),
        (["x > 1", "x <= 4*log(x)"], "4*log(x) - x"),
    ],
)
def test_coupled_regions_are_filled_up_to_their_boundary(given, slack):
    values = approximate(parse_expression(slack), cloud(*given))
    assert len(values) >= 200
    assert -1e-12 <= values.min() <= 1e-5


@pytest.mark.parametrize(
    "given",
    [
        ["T >= 3", "d >= 0", "c >= 1", "R <= c*((log(T)/T)^(1/(d + 2)))^(-d - 1)"],
        ["K >= 2", "n >= K", "D >= 8*sqrt(K/n)", "s >= log(n*D^2/K)"],
        ["n >= 2", "0 < d < 1", "8*log(n/d) <= k <= n"],
    ],
)
def test_a_bound_without_a_value_rejects_no_point(given):
    assert all(len(values) >= 200 for values in cloud(*given).values())


def test_cloud_has_corners_ties_and_extremes():
    points = cloud("0 <= p <= 1", "0 <= q <= 1", "n >= 1", integer="n")
    p, q, n = points["p"], points["q"], points["n"]
    assert ((p == 0) & (q == 1) & (n == 1)).any()
    assert ((p == q) & (p > 0) & (p < 1)).any()
    assert ((p > 0) & (p < 1e-10)).any()
    assert n.max() > 1e12
    assert (n == np.rint(n)).all()


def test_cancellation_in_a_bound_does_not_leak_points():
    points = cloud("0 < p < 1", "0 < q < 1", "c >= p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))")
    assert (points["c"] >= 1.999 * (points["p"] - points["q"]) ** 2).all()


def test_strict_ends_are_left_out():
    points = cloud("0 < x < y < 1")
    assert (points["x"] > 0).all()
    assert (points["x"] < points["y"]).all()
    assert (points["y"] < 1).all()


@pytest.mark.parametrize("given", [["x > 1", "x < 1"], ["x^2 < 0"], ["x > 1", "0 < a < 1", "x <= x^a"]])
def test_an_empty_region_gives_no_points(given):
    assert len(cloud(*given)["x"]) == 0


def test_the_seed_decides():
    first, again, other = (cloud("x > 0", seed=seed)["x"].tolist() for seed in (1, 1, -2))
    assert first == again != other
