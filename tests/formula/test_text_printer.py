import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.formula.text_reader import parse_expression
from derive.formula.tree import PI, UNARY_FUNCTIONS, E, Expr, number, variable
from derive.numeric.point import value_at

DECIMALS = st.builds(lambda m, k: number(m * Fraction(10) ** k), st.integers(0, 10**6), st.integers(-40, 40))
LEAVES = DECIMALS | st.sampled_from([E, PI, *map(variable, ["x", "lambda", "gamma", "C_M", "e1", "c'"])])


def nodes(children):
    def node(operations, least, most):
        return st.builds(
            Expr, st.sampled_from(operations), st.lists(children, min_size=least, max_size=most).map(tuple)
        )

    return st.one_of(
        node(["neg"], 1, 1),
        node(["add", "mul"], 2, 4),
        node(["div", "pow"], 2, 2),
        node(UNARY_FUNCTIONS, 1, 1),
        node(["min", "max", "binomial"], 2, 2),
    )


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.recursive(LEAVES, nodes, max_leaves=12))
def test_a_printed_formula_parses_back_to_itself(formula):
    assert parse_expression(str(formula)) is formula
    assert pickle.loads(pickle.dumps(formula)) is formula


@pytest.mark.parametrize(
    "text",
    ["a - (b - c)", "a/(b*c)", "a*b/c", "(-x)^2", "-x^2", "(a^b)^c", "x/x + 0*log(x)", "1e-30*n", "0.25"],
)
def test_a_formula_is_printed_as_it_was_written(text):
    assert str(parse_expression(text)) == text


@pytest.mark.parametrize("leaf", [Fraction(-2), Fraction(2, 3), Fraction(-2, 3), Fraction(-1, 2)])
@pytest.mark.parametrize("operation", ["add", "mul", "div", "pow"])
def test_any_rational_leaf_keeps_its_value(leaf, operation):
    for args in ((number(leaf), number(2)), (number(2), number(leaf))):
        formula = Expr(operation, args)
        assert abs(value_at(parse_expression(str(formula))) - value_at(formula)) * 10**12 < 1
