"""Slopes and ranges against values at points, on random formulas."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.formula.reading import read_expression, read_relation
from derive.formula.tree import Expr, call, number, variable
from derive.numeric.interval import INF, Interval, enclose, exact
from derive.solve.box_range import greatest_on_box
from derive.solve.ridge import ridge_bound
from derive.solve.slopes import Survey, slopes

UNARY = ["exp", "log", "sqrt", "abs", "neg", "floor", "ceil", "sin", "tan", "tanh", "cosh", "erfc", "gamma"]
fractions = st.fractions(-3, 5, max_denominator=4)
formulas = st.recursive(
    st.sampled_from([variable("x"), variable("x"), variable("y")]) | fractions.map(number),
    lambda inner: (
        st.builds(call, st.sampled_from(UNARY), inner)
        | st.builds(call, st.sampled_from(["add", "mul", "div", "div", "pow", "min", "max"]), inner, inner)
    ),
    max_leaves=7,
).filter(lambda formula: "x" in formula.variables)


@st.composite
def spans(draw):
    """An interval, and two different points in it."""
    low, width = draw(fractions), draw(st.sampled_from([Fraction(1, 50), Fraction(1), Fraction(4)]))
    shares = draw(st.lists(st.integers(1, 20), min_size=2, max_size=2, unique=True))
    high = draw(st.sampled_from([exact(low + width), exact(low + width), INF]))
    return Interval(exact(low), high, draw(st.booleans())), [exact(low + width * k / 20) for k in shares]


def value(formula: Expr, x, y):
    point = {"x": Interval.point(x), "y": Interval.point(y)}
    return enclose(formula, point, 200) if slopes(formula, point).defined else None


@settings(derandomize=True, deadline=None, max_examples=400)
@given(formulas, spans(), spans())
def test_slopes_contain_difference_quotients(formula, across, up):
    (span, (a, b)), (other, (y, centre)) = across, up
    found = Survey({"x": span, "y": other}, {"x": b, "y": centre}).slopes(formula)
    first, second = value(formula, a, y), value(formula, b, y)
    if first and second:
        quotient = second.plus(first.negated()).times(Interval.point(1 / (b - a)))
        assert not found.value.meet(first).empty
        assert not found.plain.get("x", Interval.point(exact(0))).meet(quotient).empty


@settings(derandomize=True, deadline=None, max_examples=60)
@given(formulas, spans(), spans())
def test_no_point_is_above_the_greatest_value(formula, across, up):
    top = greatest_on_box(formula, {"x": across[0], "y": up[0]}, (), (), 0.03)
    assert top.low <= top.high
    for x, y in zip(across[1], up[1], strict=True):
        assert not (at := value(formula, x, y)) or at.low <= top.high


@pytest.mark.parametrize(
    ("formula", "integers", "conditions", "greatest"),
    [
        ("x*(7 - x)*y", (), [], Fraction(49, 2)),
        ("x*(7 - x)*y", ("x",), [], 24),
        ("x + y", (), ["x <= 3*y - 1"], 7),
        ("y*min(1, x)^y*x^(-y)", (), [], 2),
    ],
)
def test_greatest_value(formula, integers, conditions, greatest):
    box = {"x": Interval(exact(1), exact(10)), "y": Interval(exact(1), exact(2))}
    top = greatest_on_box(read_expression(formula), box, integers, [*map(read_relation, conditions)], 60)
    assert top.tight
    assert top.low <= exact(greatest) <= top.high


RIDGE = {"x": Interval(exact(2), exact(100)), "a": Interval(exact(1), exact(2))}


def test_a_level_ridge_between_two_cases():
    top = greatest_on_box(read_expression("min(x^(-1/a), x/8^(1 + a))"), RIDGE, (), (), 120)
    assert top.tight
    assert top.low <= exact(1) / 8 <= top.high


def test_a_ridge_that_is_level_only_near_the_peak_hides_nothing():
    height = read_expression("min(x^(-1/a), max(1, a - 1/2)*x/8^(1 + a))")

    high = ridge_bound(
        height, RIDGE, {"x": exact(8), "a": exact(1)}, lambda case, box: slopes(case, box).value.high
    )
    assert float(high) >= (1.5 / 8**3) ** (1 / 3)
