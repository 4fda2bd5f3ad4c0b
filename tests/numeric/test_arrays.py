import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from derive.formula.text_reader import parse_expression as parse
from derive.formula.tree import UNARY_FUNCTIONS, number, variable
from derive.numeric.arrays import approximate, evaluate
from derive.numeric.point import Undecided, Undefined, value_at

FORMULAS = [
    *(f"{name}(x)" for name in UNARY_FUNCTIONS),
    *(f"{name}((x + y) - y)" for name in UNARY_FUNCTIONS),
    "x^y",
    "(x - y)^3/x",
    "(x*y)^(-2)",
    "(1 + x)^(1/x)",
    "x*y*x*y/x^2",
    "binomial(x, y)",
    "min(x, y/3) - max(x/3, y)",
    "log(1 + x) - x + x^2/2",
    "log(exp(-x^2))",
    "log(x)^0",
]
VALUES = [0, 1, -1, 2, 7, 40, 0.5, -0.3, 1e-9, -1e-17, 1e-200, 1 - 1e-12, 800.5, 1e15, -1e200]


@pytest.mark.parametrize("text", FORMULAS)
def test_errors_cover_the_true_value_and_nan_means_undefined(text):
    formula = parse(text)
    x, y = (axis.ravel() for axis in np.meshgrid(VALUES, VALUES))
    informative = 0
    for a, b, value, error in zip(x, y, *evaluate(formula, {"x": x, "y": y}), strict=True):
        try:
            true = value_at(formula, {"x": fmpq(*a.as_integer_ratio()), "y": fmpq(*b.as_integer_ratio())})
        except Undefined:
            continue
        except Undecided:
            assert not math.isnan(value)
            continue
        assert not math.isnan(value), (a, b)
        assert not abs(true - arb(value)) > 2 * error, (a, b)
        informative += error <= 1e-9 * abs(value)
    assert informative >= 10


@pytest.mark.parametrize("text", ["log(x)", "0*sqrt(x)", "x^(1/2)", "factorial(x)", "log(x)^0"])
def test_undefined_is_nan(text):
    assert np.isnan(evaluate(parse(text), {"x": np.array([-2.0])}).value).all()


def test_overflow_is_doubt_and_not_undefined():
    value, error = evaluate(parse("exp(x) - exp(x)"), {"x": np.array([1.0, 1000.0])})
    assert value.tolist() == [0, 0]
    assert error[0] < 1e-14
    assert error[1] == math.inf


def test_constants_and_canonical_leaves_have_a_value_at_each_point():
    points = {"x": np.array([4.0, 9.0])}
    assert evaluate(number(Fraction(-1, 2)), points).value.tolist() == [-0.5, -0.5]
    assert approximate(variable("x") ** number(Fraction(1, 2)), points).tolist() == [2, 3]
