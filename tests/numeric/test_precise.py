import math

import mpmath
import pytest

from derive.formula.text_reader import parse_expression as parse
from derive.formula.tree import UNARY_FUNCTIONS
from derive.numeric.point import Undecided, Undefined, decimal
from derive.numeric.precise import compare


@pytest.mark.parametrize(
    ("left", "right", "x", "sign"),
    [
        ("log(1 + x)", "x", "1e-400", -1),
        ("exp(x) - 1 - x", "0", "1e-100", 1),
        ("1 + exp(-x)", "1", "900", 1),
        ("sqrt(x + 1) - sqrt(x)", "1/(2*sqrt(x))", "1e30", -1),
        ("exp(log(x))", "x", "3/7", 0),
        ("sin(pi*x)", "0", "3", 0),
        ("x/3 + x/6", "x/2", "0.1", 0),
        ("(-x)^3", "-pi^3", "pi", 0),
        ("binomial(2*x, x)", "4^x", "10^9", -1),
        ("min(x, sqrt(2))", "max(1/x, 1.4)", "3/2", 1),
    ],
)
def test_sign_of_the_gap(left, right, x, sign):
    assert compare(parse(left), parse(right), {"x": parse(x)})[0] == sign


@pytest.mark.parametrize("name", UNARY_FUNCTIONS)
def test_agrees_with_arb(name):
    formula = parse(f"{name}({'30' if name == 'factorial' else '7/3'})*pi")
    assert compare(formula, parse(decimal(formula, 50, "down")), {})[0] == 1
    assert compare(formula, parse(decimal(formula, 50, "up")), {})[0] == -1


def test_gap_is_relative_and_the_global_precision_is_left_alone():
    before = mpmath.mp.prec
    assert compare(parse("100"), parse("99"), {})[1] == pytest.approx(math.log(0.01))
    assert mpmath.mp.prec == before


@pytest.mark.parametrize("text", ["log(-1)", "1/0", "(-1)^(1/2)", "0^(-1)", "factorial(1/2)", "gamma(0)"])
def test_never_goes_complex(text):
    with pytest.raises(Undefined):
        compare(parse(text), parse("0"), {})


@pytest.mark.parametrize("text", ["9^9^9^9", "exp(10^(10^6))", "floor(log(27)/log(3))"])
def test_gives_up_where_it_cannot_tell(text):
    with pytest.raises(Undecided):
        compare(parse(text), parse("0"), {})
