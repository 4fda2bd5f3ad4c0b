import json
from decimal import Decimal
from fractions import Fraction
from math import comb

import pytest
from click.testing import CliRunner

from derive import InputError, bound
from derive.classification import paper
from derive.cli import main

CLASS = {"alpha": 1, "C_M": 2, "B": 1, "r": 1}
BRACKETS = {"kappa": 2, "c_M": "1/2", "rho": "1/2", "c_mu": 1, "B": 1, "C_bar": 1}


def by_route(id, parameters, asked):
    return {each.route: each for each in bound(paper[id], parameters | asked)}


def test_the_sample_sizes_of_theorem_1_from_the_command_line():
    settings = [
        f"--set={name}={value}" for name, value in (CLASS | {"lambda": 0.05, "failure": 0.01}).items()
    ]
    output = CliRunner().invoke(main, ["bound", "theorem-1", *settings, "--json"]).output
    lines = {line["route"]: line for line in map(json.loads, output.splitlines())}
    assert {route: line["n"] for route, line in lines.items()} == {
        "textbook": "287094",
        "sharp": "10401",
        "lower": "478",
    }
    assert "AC_n" in lines["sharp"]["note"]


@pytest.mark.parametrize(
    ("id", "parameters", "route"),
    [
        ("theorem-1", CLASS, "textbook"),
        ("theorem-1", CLASS, "sharp"),
        ("theorem-1", {"alpha": "inf", "t_0": "1/4", "B": 1, "r": 1}, "sharp"),
        ("theorem-2", BRACKETS, "textbook"),
    ],
)
def test_the_three_directions_agree_and_the_sample_size_is_least(id, parameters, route):
    level = Decimal("1e-6")
    n = by_route(id, parameters, {"lambda": "0.05", "failure": str(level)})[route].n
    at, before = (by_route(id, parameters, {"lambda": "0.05", "n": m})[route].failure for m in (n, n - 1))
    assert at <= level
    assert before is None or before > level
    tolerance = by_route(id, parameters, {"n": n, "failure": str(level)})[route].lambda_
    assert Decimal("0.0499") < tolerance <= Decimal("0.05")


def test_below_the_critical_level_there_is_no_guarantee():
    found = by_route("theorem-1", CLASS, {"lambda": "0.05", "n": 100})
    assert (found["textbook"].failure, found["sharp"].failure) == (None, None)
    assert found["textbook"].reason == "no guarantee: lambda is below the critical level"


@pytest.mark.parametrize("n", [1, 7, 30])
def test_the_lower_bound_is_the_exact_error_of_majority_vote_rounded_down(n):
    right, wrong = Fraction(3, 8), Fraction(1, 8)  # h = 1/4 on an atom of mass 1/2
    error = sum(
        comb(n, i) * comb(n - i, j) * right**i * wrong**j / 2 ** (n - i - j) / (2 if i == j else 1)
        for j in range(n + 1)
        for i in range(min(j, n - j) + 1)
    )
    (found,) = bound(paper["two-point"], {"lambda": "1/4"}, alpha=1, C_M=2, n=n)
    assert error * Fraction("0.99998") < Fraction(found.failure) <= error


def test_the_lower_bound_is_left_out_where_it_does_not_apply():
    lower = by_route("theorem-1", CLASS | {"C_M": 1}, {"lambda": "0.05", "n": 100})["lower"]
    assert (lower.failure, lower.reason) == (None, "does not apply: the hypothesis C_M >= 2^alpha fails")


def test_a_constant_set_by_hand_is_flagged():
    assert (
        "taking c as set"
        in by_route("theorem-1", CLASS | {"c": 1}, {"lambda": "0.5", "n": 10**4})["textbook"].text
    )


@pytest.mark.parametrize(
    ("id", "settings", "cause"),
    [
        ("theorem-1", CLASS | {"n": 10}, "exactly two"),
        ("theorem-1", CLASS | {"n": 10, "lambda": 0.1, "failure": 0.1}, "exactly two"),
        ("theorem-1", {"alpha": 1, "n": 10, "failure": 0.1}, "set B, C_M, r"),
        ("theorem-1", CLASS | {"n": 10, "failure": 1}, "to below 1"),
        ("theorem-1", CLASS | {"n": "9^9^9", "failure": 0.1}, "at most 1e100"),
        ("theorem-1", CLASS | {"n": 0, "failure": 0.1}, "n >= 1 fails"),
        ("theorem-1", CLASS | {"n": 2.5, "failure": 0.1}, "n is an integer"),
        ("theorem-1", CLASS | {"n": 10, "lambda": -1}, "lambda must be from"),
        ("theorem-1", CLASS | {"n": 10, "failure": 0.1, "B": "1..2"}, "one number"),
        ("theorem-1", CLASS | {"n": 10, "failur": 0.1}, "did you mean 'failure'"),
        ("theorem-2", BRACKETS | {"rho": 1, "n": 10, "failure": 0.1}, "0 < rho < 1 fails"),
        ("lemma-1", {"n": 10, "failure": 0.1}, "has no bound; these have: theorem-1"),
    ],
)
def test_bad_input_names_its_cause(id, settings, cause):
    with pytest.raises(InputError, match=cause):
        bound(paper[id], settings)


def test_the_tuning_is_not_misled_by_overflow():
    found = by_route("theorem-1", CLASS | {"alpha": 1000}, {"lambda": "0.05", "failure": "0.01"})
    assert (found["textbook"].n, found["sharp"].n) == (7946, 114)
