import math
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import derive
from derive.formula.reading import read_expression
from derive.kernel.normal import vanishes
from derive.kernel.proof import verify
from derive.solve import supremum
from derive.solve.closed_form import closed_form
from derive.solve.extrema import ExtremumProblem, solve_extremum

PROBLEMS = {
    e["name"]: e for e in tomllib.loads(Path(__file__).with_name("extrema.toml").read_text())["extremum"]
}
PATIENT = 120  # seconds; none of these needs it, however slow the machine


def solved(kind, *stated, **more):
    return solve_extremum(ExtremumProblem(kind, *stated, **more), PATIENT)


def named(name):
    entry = PROBLEMS[name]
    kind = "sup" if "sup" in entry else "inf"
    return solved(kind, entry[kind], entry.get("given", ()), entry.get("integer", ()), entry.get("let", ()))


def number(formula):
    return Fraction(derive.evaluate(formula))


def same(found, expected):
    return vanishes(found - read_expression(expected))


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("x-log-x", "at x = 1/e"),
        ("chernoff-upper", "at d = 1"),
        ("chernoff-lower", "as d -> 0"),
        ("pinsker", "as q -> 1/2 with p = 1/2"),
        ("euler-limit", "as n -> inf"),
        ("poly-geometric", "at n = 3"),
        ("heavy-ball", "at eta = 2/5"),
        ("simplex", "at x = 1/4, y = 1/2"),
        ("sum-roots", "at a = 1, b = 1, c = 1"),
        ("exp-infimum", "as x -> inf"),
        ("landweber", "as k -> inf, s -> 0"),
    ],
)
def test_a_closed_form_is_proved_from_both_sides(name, place):
    found = named(name)
    assert found.verdict == "proved"
    assert same(found.exact, PROBLEMS[name]["value"])
    assert str(found.place) == place
    assert verify(found.proofs[0].to_json()).claim.given == found.problem.setting.given


@pytest.mark.parametrize("name", ["silu", "gauss-markov", "floor-half"])
def test_any_other_value_is_enclosed(name):
    found, true = named(name), number(PROBLEMS[name]["value"])
    lower, upper = number(found.lower), number(found.upper)
    assert found.verdict == "proved"
    assert lower <= true <= upper <= lower + abs(true) / 10**6


@pytest.mark.parametrize("name", ["entropy-gini-sup", "loglog", "harmonic", "power-tail", "chi2-kl"])
def test_an_infinite_supremum_comes_with_its_escape(name):
    found = named(name)
    assert (found.lower, found.upper, bool(found.place.limits)) == (math.inf, math.inf, True)


@pytest.mark.parametrize(
    ("formula", "given", "value"),
    [
        ("x", "x <= 10^400", "10^400"),
        ("min(log(x), 10^50)", "x > 1", "10^50"),
        ("x/(1 + x/10^80)", "x > 0", "10^80"),
    ],
)
def test_a_huge_value_is_not_taken_for_infinity(formula, given, value):
    found = solve_extremum(ExtremumProblem("sup", formula, given), 1)
    assert found.lower != math.inf
    assert found.lower == -math.inf or number(found.lower) <= number(value)


def test_a_value_near_a_closed_form_is_not_taken_for_it():
    found = solved("sup", "1/3 + 1e-40 - x^2")
    assert number(found.lower) <= Fraction(1, 3) + Fraction(1, 10**40) <= number(found.upper)


def test_a_narrow_spike_is_not_missed():
    found = solve_extremum(ExtremumProblem("sup", "exp(-x^2) + 2*exp(-10^12*(x - 7.123456)^2)"), 2)
    assert found.upper == math.inf or number(found.upper) >= 2


def test_without_a_proof_the_guess_is_not_an_upper_bound(monkeypatch):
    monkeypatch.setattr(supremum.ProofSearch, "run", lambda self, seconds: None)
    found = solve_extremum(ExtremumProblem("sup", "x*exp(-x)"), 2)
    assert (found.verdict, found.upper, found.exact) == ("tested", math.inf, None)
    assert same(found.lower, "1/e")


def test_a_formula_undefined_on_part_of_the_range_is_reported():
    found = solved("inf", "x*log(x)", "x > -1")
    assert found.verdict == "undefined"
    assert (str(found.failure.undefined), [*map(str, found.restrictions)]) == ("log(x)", ["x > 0"])
    assert same(found.exact, "-1/e")


def test_an_empty_range_has_no_value():
    found = solved("sup", "x", ["x > 1", "x^2 < 1"])
    assert (found.verdict, found.to_json()["lower"], found.to_json()["upper"]) == ("vacuous", None, None)


@pytest.mark.parametrize(
    ("kind", "formula", "given", "at", "value"),
    [
        ("sup", "x^a*exp(-x)", ["x > 0", "a > 0"], 3, "27/e^3"),
        ("inf", "h^2 + a/h", ["h > 0", "a > 0"], 16, "12"),
        ("sup", "a*x - x^2", ["0 <= x <= 1"], 5, "4"),
        ("sup", "a*x - x^2", ["0 <= x <= 1"], -1, "0"),
        ("sup", "(1 - exp(-a*x))/x", ["x > 0", "a > 0"], 7, "7"),
    ],
)
def test_in_terms_of_a_parameter(kind, formula, given, at, value):
    found = solved(kind, formula, given, in_terms_of="a")
    assert found.verdict == "proved"
    assert float(derive.evaluate(found.exact, {"a": at})) == pytest.approx(float(number(value)))


def test_an_unknown_parameter_is_refused():
    with pytest.raises(derive.InputError, match="did you mean 'alpha'"):
        ExtremumProblem("sup", "x^alpha", in_terms_of="alpa")


@pytest.mark.parametrize(
    "formula", ["8/3", "e - 2", "4*log(2) - 2", "5/4^(4/5)", "exp(1/e)", "1/sqrt(2*pi*e)"]
)
def test_closed_forms_are_recognised(formula):
    assert same(closed_form(number(formula), 18), formula)


def test_an_arbitrary_number_has_no_closed_form():
    assert closed_form(number("erf(1/3)"), 18) is None


def test_from_python():
    found = derive.sup("x*(1 - x)", timeout=PATIENT)
    assert str(found) == "sup = 1/4 = 0.25\nattained at x = 1/2"
    assert found._repr_latex_().endswith(r"= \frac{1}{4}$")


def test_the_assumptions_of_sympy_symbols_count():
    x = sympy.Symbol("x", positive=True)
    assert same(solved("inf", x + 1 / x).exact, "2")


def test_a_tiny_value_is_enclosed_to_a_relative_width():
    found = solved("inf", "1e-80*x/(1 + exp(-x))")
    assert 1 <= number(found.lower) / number(found.upper) <= 1 + Fraction(1, 10**6)


@pytest.mark.parametrize(
    ("kind", "formula", "given", "optimisers"),
    [
        ("sup", "x*a - x^2/2", ["0 <= x <= 1"], {-1: 0, 0.5: 0.5, 3: 1}),
        ("inf", "a/x + x", ["0 < x <= 1", "a > 0"], {0.25: 0.5, 4: 1}),
        ("sup", "x*(1 - x)^a", ["0 <= x <= 1", "a >= 1"], {1: 0.5, 3: 0.25}),
    ],
)
def test_the_optimiser_is_right_for_every_value_of_the_parameter(kind, formula, given, optimisers):
    found = solved(kind, formula, given, in_terms_of="a")
    assert found.verdict == "proved"
    assert {a: float(derive.evaluate(found.place.values["x"], {"a": a})) for a in optimisers} == optimisers


def test_an_optimiser_that_jumps_is_given_as_alternatives():
    found = solved("inf", "a*x", "-1 <= x <= 2", in_terms_of="a")
    assert str(found.exact) == "min(-a, 2*a)"
    assert sorted(place["at"]["x"] for place in found.to_json()["one_of"]) == ["-1", "2"]
