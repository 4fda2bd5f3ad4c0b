import pytest

from derive import Claim
from derive.formula.text_reader import parse_expression as parse
from derive.kernel.witness import Failure, certify, is_admissible


def at(show, x, given=(), integer=()):
    return certify(Claim(show, given, integer), {"x": parse(x)})


@pytest.mark.parametrize(
    ("show", "x"),
    [
        ("x < 1/3", "1/3"),
        ("0 < x < 1 < 2*x", "1/4"),
        ("log(1 + x) >= x", "1e-1000"),
        ("exp(-x) <= 0", "10^100"),
        ("x + 2/x > 2*sqrt(2)", "sqrt(2)"),
        ("factorial(x) <= 2^x", "10^12"),
        ("x == x + 1e-900", "pi"),
    ],
)
def test_certifies_a_false_claim(show, x):
    assert at(show, x) == Failure(undefined=None, delicate=False)


@pytest.mark.parametrize(
    ("show", "x"),
    [
        ("x <= 1/3", "1/3"),
        ("exp(log(x)) == x", "3"),
        ("sin(x)^2 + cos(x)^2 <= 1", "1"),
        ("1 + exp(-x) > 1", "10^9"),
        ("floor(log(x)/log(3)) == 5", "243"),
        ("1/(1 + exp(-x) - 1) > 0", "10^9"),
        ("sqrt(sqrt(x)^2 - x) >= 0", "2"),
        ("(-1)^(sqrt(x)^2) == 1", "2"),
        ("9^9^9^x > 0", "9"),
        ("9^9^9^x < 9^9^9^(x + 1)", "9"),
        ("9^9^9^x != 9^9^9^(x + 1)", "9"),
    ],
)
def test_refuses_where_the_claim_is_true(show, x):
    assert at(show, x) is None


@pytest.mark.parametrize(
    ("given", "x"),
    [
        ("x > 0", "0"),
        ("x >= sqrt(2)", "1.41421356237309504880168872420969807856"),
        ("x^2 == 2", "1.4142135623730950488016887242096980785697"),
        ("x^2 != 2", "sqrt(2)"),
        ("x/x == 1", "0"),
        ("0*log(x) <= 1", "-1"),
        ("1 + exp(-x) <= 1", "10^9"),
        ("9^9^9^x < 0", "9"),
        ("1 < 2", "1/0"),
    ],
)
def test_refuses_a_point_that_is_not_certainly_admissible(given, x):
    assert at("0*x > 1", x, given) is None


@pytest.mark.parametrize(
    ("x", "whole"),
    [
        ("6/3", True),
        ("3*10^1000000", True),
        ("5/2", False),
        ("10^(-3)", False),
        ("pi", False),
        ("1 + exp(-10^9)", False),
        ("2^0.5", False),
        ("0.5*3", False),
    ],
)
def test_an_integer_must_certainly_be_one(x, whole):
    assert is_admissible(Claim("x > 0", integer="x"), {"x": parse(x)}) == whole


def test_undefined_is_judged_as_written_and_outranks_a_false_link():
    assert at("x/x == 1", "0").undefined is parse("x/x")
    assert at("2 < 1 < log(x)", "0").undefined is parse("log(x)")


def test_a_failure_that_rounding_would_hide_is_delicate():
    assert at("1/(x^2 - 2) > 0", "sqrt(2)") == Failure(parse("1/(x^2 - 2)"), delicate=True)
    assert at("floor(log(x)/log(3)) < 5", "243") == Failure(None, delicate=True)
