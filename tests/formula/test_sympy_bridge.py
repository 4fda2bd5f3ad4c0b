import pytest
import sympy

from derive.errors import InputError
from derive.formula.sympy_bridge import expression_from_sympy, relation_from_sympy, to_sympy
from derive.formula.text_reader import parse_expression, parse_relation
from derive.formula.tree import UNARY_FUNCTIONS, call, variable

x, y = sympy.symbols("x y", real=True)


def there(text):
    return to_sympy(parse_expression(text))


def test_names_that_sympy_reserves_are_symbols():
    assert {s.name for s in there("E + I + N + S + beta + gamma + lambda").free_symbols} == {
        *("E", "I", "N", "S", "beta", "gamma", "lambda")
    }


def test_decimals_are_exact_and_symbols_can_be_given():
    assert to_sympy(parse_expression("0.1*a + e^pi"), {"a": x}) == x / 10 + sympy.exp(sympy.pi)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("floor(log(2^31 - 1)/log(2))", sympy.floor),
        ("max(0, log(1 + exp(-30)))", sympy.Max),
        ("abs(log(1 + exp(-30)))", sympy.Abs),
        ("9^9^9^9", sympy.Pow),
        ("exp(10^12*log(2))", sympy.exp),
        ("factorial(10^12)", sympy.factorial),
    ],
)
def test_what_sympy_would_get_wrong_or_never_finish_is_left_unevaluated(text, function):
    assert there(text).func is function


def test_a_relation_is_not_decided():
    assert isinstance(to_sympy(parse_relation("log(1 + exp(-30)) > 0")), sympy.StrictGreaterThan)


@pytest.mark.parametrize("function", UNARY_FUNCTIONS)
def test_each_function_returns(function):
    expr = call(function, variable("x"))
    assert expression_from_sympy(to_sympy(expr)) is expr


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (sympy.And(x > 0, x <= y, y < 1), "0 < x <= y < 1"),
        (x >= y, "x >= y"),
        (sympy.Ne(x, sympy.Float(0.1)), "x != 1/10"),
        (sympy.And(x >= 1, sympy.Lt(x, sympy.oo, evaluate=False)), "1 <= x"),
        (sympy.Symbol(r"\alpha_{0}") < sympy.Symbol("β"), "alpha_0 < beta"),
    ],
)
def test_a_relation_from_sympy(source, text):
    assert str(relation_from_sympy(source)) == text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (x**2 >= 0, "became True"),
        (x == y, "became False"),
        (sympy.And(x > 0, y > 1), "not one chain"),
        (sympy.Or(x > 0, y > 1), "not Or"),
        (x + y, "expected a relation"),
        (sympy.zeta(x) > 1, "zeta"),
        (sympy.Eq(sympy.I * x, y), "I is not a real number"),
        (sympy.Symbol("e") > x, "reserved"),
        (sympy.Symbol("x") > x, "two different"),
        (None, "not NoneType"),
    ],
)
def test_what_cannot_come_from_sympy(source, message):
    with pytest.raises(InputError, match=message):
        relation_from_sympy(source)
