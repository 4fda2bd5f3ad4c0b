import pickle
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from derive.formula.text_reader import parse_expression as parse
from derive.formula.tree import UNARY_FUNCTIONS
from derive.numeric.interval import INF, MINUS_INF, REALS, Interval, enclose, exact, shortened
from tests.soundness import oracle
from tests.soundness.generators import formula, random_span, seeds

FORMULAS = [f"{name}(x)" for name in UNARY_FUNCTIONS] + [
    "x + y", "x - y", "x*y", "x/y", "1/x", "x^y", "min(x, y)", "max(x, y)", "max(x, y, 1)",
    "binomial(x, y)", "x^0", "x^2", "x^3", "x^-1", "x^-2", "x^-3", "x^(1/2)", "x^(-1/2)", "x^(2/3)",
    "x^(7/100)", "x^1001", "x^pi", "0^x", "2^x", "(1/2)^x", "(-1)^x", "(-2)^x", "e*x",
]  # fmt: skip


def count_contained(expr, random):
    spans = {name: random_span(random) for name in "xy"}
    found, count = (
        enclose(expr, {name: span for name, (span, _) in spans.items()}, random.choice((8, 53, 80))),
        0,
    )
    for _ in range(5):
        point = {name: random.choice(members) for name, (_, members) in spans.items()}
        try:
            assert oracle.contains(found, oracle.value(expr, point)), (expr, spans, point, found)
            count += 1
        except (oracle.Undefined, oracle.Unsure):
            continue
    return count


@pytest.mark.parametrize("text", FORMULAS)
def test_an_enclosure_contains_each_value(text):
    assert sum(count_contained(parse(text), Random(seed)) for seed in seeds(100)) > 15


def test_an_enclosure_of_a_nested_formula_contains_each_value():
    assert sum(count_contained(formula(r, ["x", "y"], 3), r) for r in map(Random, seeds(600))) > 1000


def span(text):
    """An interval in the usual notation, such as (0, 1/2]."""
    ends = [
        {"inf": INF, "-inf": MINUS_INF}.get(end) or exact(Fraction(end)) for end in text[1:-1].split(", ")
    ]
    return Interval(*ends, text[0] == "(", text[-1] == ")")


@pytest.mark.parametrize(
    ("text", "x", "y", "expected"),
    [
        ("x*y", "(0, 1]", "[2, 3]", "(0, 3]"),
        ("x*y", "(0, 1]", "[0, 3)", "[0, 3)"),
        ("x*y", "[0, 0]", "(1, inf)", "[0, 0]"),
        ("x*y", "[-1, 2)", "(-3, 1]", "(-6, 3)"),
        ("x + y", "(0, 1]", "[0, 1]", "(0, 2]"),
        ("1/x", "[1, inf)", "[0, 0]", "(0, 1]"),
        ("x^2", "(-1, 1]", "[0, 0]", "[0, 1]"),
        ("sqrt(x)", "(1/4, 9]", "[0, 0]", "(1/2, 3]"),
        ("exp(x)", "(-inf, 0]", "[0, 0]", "(0, 1]"),
        ("x^y", "[0, 1)", "[0, 1]", "[0, 1]"),
        ("floor(x)", "(0, 2)", "[0, 0]", "[0, 1]"),
        ("ceil(x)", "(0, 2)", "[0, 0]", "[1, 2]"),
        ("max(x, y)", "(0, 1)", "[0, 1]", "(0, 1]"),
        ("tanh(x)", "[0, inf)", "[0, 0]", "[0, 1)"),
    ],
)
def test_an_end_is_open_exactly_when_it_is_not_attained(text, x, y, expected):
    assert enclose(parse(text), {"x": span(x), "y": span(y)}) == span(expected)


@pytest.mark.parametrize(("text", "x"), [("1/x", "[-1, 1]"), ("tan(x)", "[1, 2]"), ("tan(x)", "[0, 7]")])
def test_a_pole_leaves_no_bound(text, x):
    assert enclose(parse(text), {"x": span(x)}) == REALS


@pytest.mark.parametrize("text", ["9^9^9", "exp(10^400)", "gamma(10^400)", "cosh(10^400)", "factorial(10^9)"])
def test_a_vast_value_has_no_upper_end_and_its_reciprocal_is_positive(text):
    vast, minute = enclose(parse(text), {}), enclose(parse(f"1/{text}"), {})
    assert vast.high is INF and vast.positive
    assert minute.positive and minute.low == 0 < minute.high


@pytest.mark.parametrize("text", FORMULAS)
def test_an_empty_argument_does_not_crash(text):
    """Contradictory hypotheses leave empty ranges."""
    spans = [
        span(text)
        for text in ("[1, 0]", "[1, -1]", "[0, -1]", "(0, 0)", "[-1, -2]", "[2, inf)", "(-inf, inf)")
    ]
    for x, y in product(spans, repeat=2):
        found = enclose(parse(text), {"x": x, "y": y})
        assert found.low is not INF and found.high is not MINUS_INF


def test_shortening_only_widens():
    for seed in seeds(300):
        original, _ = random_span(Random(seed))
        assert shortened(original, 4).meet(original) == original


def test_infinite_ends_survive_pickling():
    assert not pickle.loads(pickle.dumps(REALS)).bounded
