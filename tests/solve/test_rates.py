import pickle

import pytest

from derive import InputError, compare_rates, fixed_point, rate
from derive.formula.tree import number
from derive.numeric.point import value_at
from derive.solve.rates.algebra import LOG_N, ONE, Linear
from derive.solve.rates.cells import Cell, Space, rational_sample
from derive.solve.rates.parameters import Parameters
from derive.solve.rates.programme import Solution, confirm_contradiction, lower_bound, satisfies


def texts(items):
    return [str(item) for item in items]


def test_tuning_and_balance():
    found = rate("h^(2*beta) + 1/(n*h^d) + 1/n", "h", given=["beta > 0", "d >= 1"])
    (regime,) = found.regimes
    assert str(found.exponent) == "-2*beta/(d + 2*beta)"
    assert str(regime.tuning["h"]) == "n^(-1/(d + 2*beta))"
    assert texts(regime.balanced) == ["h^(2*beta)", "1/(n*h^d)"]
    assert pickle.loads(pickle.dumps(found)).to_json() == found.to_json()


def test_regimes_have_conditions_and_cases():
    found = rate("eps + (1 + eps^(1 - p/2))/sqrt(n)", "eps", given=["p > 0", "eps <= 1"])
    assert {str(r.order): texts(r.conditions) for r in found.regimes} == {
        "n^(-1/2)": ["p <= 2"],
        "n^(-1/p)": ["p >= 2"],
    }
    assert found.to_latex().startswith(r"\begin{cases}")
    assert r"n^{-1/p} & \text{if } p \ge 2" in found._repr_latex_()


def test_a_boundary_can_have_a_log_factor_of_its_own():
    found = rate("min(n^a*log(n), n*log(n)^3, n^(2*a - 1)*log(n)^2)", given="a > 0")
    assert {str(r.log_exponent): texts(r.conditions) for r in found.regimes} == {
        "2": ["a < 1"],
        "1": ["a == 1"],
        "3": ["a > 1"],
    }
    assert [value_at(found.log_exponent, {"a": number(a) / 2}) for a in (1, 2, 3)] == [2, 1, 3]


def test_an_irrational_boundary():
    found = rate("min(n^(a^2)*log(n), n^2*log(n)^3, n^(2*a^2 - 2)*log(n)^2)", given="a > 0")
    assert {str(r.log_exponent): texts(r.conditions) for r in found.regimes}["1"] == ["a^2 == 2"]


def test_a_term_that_is_only_made_small_enough_does_not_balance():
    (regime,) = rate("x + exp(-n*x^2/(1 + x))", "x").regimes
    assert (texts(regime.balanced), regime.settings[0].operators) == (["x"], (">=",))


def test_the_constant_in_an_exponent_is_given():
    (regime,) = rate("exp(-c*t) + 1/sqrt(n)*t", "t", given="c > 0").regimes
    assert texts(regime.settings) == ["t == log(n)/(2*c) - log(log(n))/c"]


@pytest.mark.parametrize(("limit", "exponent"), [("log(n)/2", "-1/2"), ("3*log(n)", "-1")])
def test_a_constraint_s_constant_matters_in_an_exponent(limit, exponent):
    assert str(rate("exp(-t) + t/n", "t", given=f"t <= {limit}").exponent) == exponent


@pytest.mark.parametrize(
    ("formula", "given", "reason"),
    [
        ("h + sin(h)/n", [], "sin(h) is outside the class"),
        ("h/n", [], "arbitrarily small"),
        ("h + log(h)/n", [], "0 or negative"),
        ("C*h + 1/(n*h)", [], "C = "),
        ("1/h + h*log(n/h)/n", ["1 <= h <= n"], "do not meet"),
        ("exp(-h) + h/log(n)", [], "do not meet"),
        ("h + log(log(n))/(n*h)", [], "factor log(log(n))"),
        ("exp(-h^2) + exp(h)/n", [], "do not meet"),
        ("h + 1/(n*h)", ["2 <= h <= 1"], "no tuning meets"),
        ("h + 1/(n*h)", ["h < 1", "h >= 1"], "no tuning meets"),
        ("h + 1/(n*h)", ["h^2 + 1 <= h"], "do not meet"),
        ("h^(1/a) + 1/(n*h)", ["a >= 0"], "undefined"),
        ("exp(-h) + h/n", ["h + 1/h <= log(n)"], "do not meet"),
    ],
)
def test_refusals_name_their_cause(formula, given, reason):
    found = rate(formula, "h", given=given)
    assert (found.exponent, found.verdict, found.to_json()["log_exponent"]) == (None, "unknown", None)
    assert reason in found.reason


def test_contradictory_parameters_and_time_limit():
    assert rate("h^a + 1/(n*h)", "h", given=["a > 1", "a < 0"]).verdict == "vacuous"
    assert "time limit" in rate("h + 1/(n*h)", "h", timeout=1e-9).reason


@pytest.mark.parametrize(("over", "large"), [("hh", "n"), ("h", "N"), ("n", "n")])
def test_unknown_names(over, large):
    with pytest.raises(InputError):
        rate("h + 1/(n*h)", over, large)


@pytest.mark.parametrize("equation", ["x = x^((1 - rho)/2)/sqrt(n)", "x^(-rho) == n*x", "x^(-rho) <= n*x"])
def test_fixed_points(equation):
    assert str(fixed_point(equation, "x", given="0 < rho < 1").exponent) == "-1/(1 + rho)"


def test_a_fixed_point_outside_the_constraints_is_refused():
    assert not fixed_point("x^2 = 1/n", "x", given="x >= 1/log(n)").solved
    assert not fixed_point("x = x + 1/n", "x").solved


def test_comparison():
    level = fixed_point(
        "n*x^((2 + alpha)/(1 + alpha)) = x^(-r/(1 + alpha))", "x", given=["alpha > 0", "r > 0"]
    )
    assert str(compare_rates(level, "n^(-1/2)")).startswith("faster exactly when alpha > r;")
    with_log = compare_rates("n^(-a)*log(n)", "1/n", given="a > 0")
    assert (texts(*with_log.faster), with_log.same, texts(*with_log.slower)) == (["a > 1"], (), ["a <= 1"])


def test_wrong_certificates_are_rejected():
    cell = Cell(Space(Parameters([], []), 10), rational_sample([]))
    x = Linear.of("x")
    rows = [LOG_N - x, x - LOG_N * 2]
    assert not lower_bound(x, rows, Solution({0: ONE}, {}), cell) - LOG_N
    for multipliers in ({1: -ONE}, {0: 2 * ONE}):
        with pytest.raises(AssertionError):
            lower_bound(x, rows, Solution(multipliers, {}), cell)
    with pytest.raises(AssertionError):
        confirm_contradiction(rows, Solution({0: ONE, 1: ONE}, None), cell)
    assert satisfies({"x": LOG_N}, rows, cell)
    assert not satisfies({"x": LOG_N * 3}, rows, cell)


@pytest.mark.parametrize(
    ("equation", "order"),
    [
        ("r = sqrt(r/n) + r/4 + 1/n", "n^(-1)"),
        ("r = r/2 + 1/n", "n^(-1)"),
        ("r = a*r + 1/sqrt(n)", "n^(-1/2)"),
        ("r >= (r + sqrt(r/n))/2 + log(n)/n", "n^(-1)*log(n)"),
        ("r = r + 1/n", "None"),
        ("r = r/a + 1/n", "None"),
    ],
)
def test_like_terms_of_a_fixed_point_are_collected(equation, order):
    assert str(fixed_point(equation, "r", given="0 < a < 1").order) == order


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("1 - exp(-1/n)", "may cancel"), ("sqrt(n + 1) - sqrt(n)", "may cancel"), ("exp(-n)", "fall faster")],
)
def test_a_refusal_blames_no_tuning_where_there_is_none(formula, cause):
    reason = rate(formula).reason
    assert cause in reason
    assert "tuning" not in reason


@pytest.mark.parametrize(
    ("bound", "given", "edge"),
    [("exp(-c*t) + t/n", "c >= 0", "c == 0"), ("rho^t + t/n", "0 < rho <= 1", "log(rho) == 0")],
)
def test_a_bound_that_stops_falling_at_the_edge_has_order_one_there(bound, given, edge):
    assert rate(bound, "t", given=given).summary.endswith(f"; 1 if {edge}")
