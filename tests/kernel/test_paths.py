import pytest

from derive.formula.reading import read_expression, read_relation
from derive.formula.tree import replace, variable
from derive.kernel.goal import ProofError
from derive.kernel.normal import vanishes
from derive.kernel.paths import TIME, Tail


def limit(height, x, given=(), integers=(), known=()):
    path = {variable("x"): replace(read_expression(x), {variable("t"): TIME})}
    tail = Tail(map(read_relation, known))
    return tail.limit_along(path, read_expression(height), map(read_relation, given), integers)


@pytest.mark.parametrize(
    ("height", "x", "given", "value"),
    [
        ("(exp(x) - 1 - x)/x^2", "1/t", ["0 < x < 1e-30"], "1/2"),
        ("(1 - 1/x)^x", "t", ["x > 10^9"], "1/e"),
        ("x^(1/(1 + x))/x", "1/t", [], "1"),
        ("min(x, 10^30)", "t", [], "10^30"),
        ("max(x, 2*x)/x", "t", [], "2"),
        ("max(x, x + sin(x))^(-2)", "t", [], "0"),
        ("abs(x)/x", "-1/t", ["x != 0"], "-1"),
    ],
)
def test_finite_limits(height, x, given, value):
    assert vanishes(limit(height, x, given) - read_expression(value))


def test_infinite_limits():
    assert (limit("x^(1/100)/log(x)", "t"), limit("log(x)", "1/t")) == (1, -1)


@pytest.mark.parametrize(
    ("height", "x", "more"),
    [
        ("x", "t", {"given": ["x <= 10^100"]}),
        ("1/x", "1/t", {"given": ["x < 0"]}),
        ("1/x", "1/t", {"given": ["x == 0"]}),
        ("x", "t", {"given": ["x - x > 0"]}),
        ("x", "t", {"given": ["0*log(5 - x) <= 1"]}),
        ("x", "t", {"given": ["sin(x) > 0"]}),
        ("x + 0*sqrt(-x)", "t", {}),
        ("x*(x - x)/(x - x)", "t", {}),
        ("x", "t/2", {"integers": ["x"]}),
        ("x", "exp(t)", {"integers": ["x"]}),
        ("a*x", "t", {}),
        ("1/x", "a/t", {"given": ["x > 0"], "known": ["a >= 0"]}),
        ("x^a", "t", {"known": ["a >= 0"]}),
        ("1", "a", {"given": ["x <= 1"], "known": ["a > 0"]}),
    ],
)
def test_refusals(height, x, more):
    with pytest.raises(ProofError):
        limit(height, x, **more)
