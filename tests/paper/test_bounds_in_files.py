"""Bounds that hold only on part of the range, or are not monotone."""

import json
import math
from decimal import Decimal

import pytest

import derive

HOEFFDING = "2*exp(-n*lambda^2/8)"


@pytest.fixture
def solved(tmp_path):
    def solve(asked, **bound):
        fields = ", ".join(f"{key} = {json.dumps(value)}" for key, value in bound.items())
        file = tmp_path / "model.toml"
        file.write_text(
            'parameter = [{name = "n", range = "n >= 1", integer = true}, '
            '{name = "lambda", range = "lambda > 0"}, {name = "t", range = "t > 0"}]\n'
            f'statement = [{{id = "s", bound = [{{{fields}}}]}}]\n'
        )
        (found,) = derive.bound(derive.load(file)["s"], asked, failure="0.05")
        return found

    return solve


@pytest.mark.parametrize("given", ["lambda <= 0.3", "lambda < 1", "0.17 <= lambda <= 0.1718"])
def test_lambda_may_have_an_upper_limit(solved, given):
    assert solved({"n": 1000}, failure=HOEFFDING, given=given).lambda_ == Decimal("0.171788")


def test_a_tuned_lambda_may_have_an_upper_limit(solved):
    found = solved({"n": 1000}, failure="2*exp(n*(2*t^2 - t*lambda))", given="lambda <= 0.3", tune="t")
    assert found.lambda_ == Decimal("0.171788")


def test_no_guarantee_is_certified(solved):
    found = solved({"n": 10}, failure=HOEFFDING, given="lambda <= 0.3")
    assert not found
    assert found.reason.startswith("no guarantee, for any lambda")


@pytest.mark.parametrize(
    ("growth", "count"),
    [
        ("4*(2*e*n/10)^10", lambda n: 4 * (2 * math.e * n / 10) ** 10),
        ("binomial(2*n, 10)", lambda n: math.comb(2 * n, 10)),
    ],
)
def test_n_is_that_from_which_on_the_bound_holds(solved, growth, count):
    found = solved({"lambda": "0.1"}, failure=f"{growth}*exp(-n*lambda^2/8)")
    assert found
    assert found.n == 1 + max(n for n in range(1, 200_000) if count(n) * math.exp(-n / 800) > 0.05)


def test_a_bound_that_rises_gives_no_n(solved):
    found = solved({"lambda": "0.01"}, failure="n*lambda")
    assert found.n is None
    assert "at n = 5, but it is not for larger n" in found.reason


def test_an_upper_limit_on_n_is_shown(solved):
    found = solved({"lambda": "0.1"}, failure=HOEFFDING, given="n <= 5000")
    assert (found.n, found.text) == (math.ceil(800 * math.log(40)), "up to n = 5000")


def test_a_lower_bound_that_applies_on_part_of_the_range(solved):
    bound = {"failure": "exp(-n*lambda^2)/4", "given": ["n >= 20", "0.02 <= lambda <= 0.09"], "lower": True}
    assert solved({"lambda": "0.05"}, **bound).n == math.ceil(400 * math.log(5))
    assert solved({"n": 1000}, **bound).lambda_ == Decimal("0.0401178")
