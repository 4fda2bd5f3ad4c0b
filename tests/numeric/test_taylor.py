from random import Random

import pytest

from derive.formula.text_reader import parse_expression as parse
from derive.kernel.terms import canonical
from derive.numeric.interval import REALS, Interval, exact
from derive.numeric.taylor import taylor_enclosure
from tests.soundness import oracle
from tests.soundness.generators import formula, random_span, seeds


def enclosure(text, low, high):
    return taylor_enclosure(canonical(parse(text)), Interval(exact(low) / 100, exact(high) / 100))


def test_an_enclosure_contains_each_value():
    compared = 0
    for random in map(Random, seeds(1500)):
        term, (span, members) = (
            canonical(formula(random, ["x"], random.choice((1, 2, 3)))),
            random_span(random),
        )
        if span.bounded and term.variables and (found := taylor_enclosure(term, span)) != REALS:
            for x in members:
                try:
                    assert oracle.contains(found, oracle.value(term, {"x": x})), (term, span, x)
                    compared += 1
                except (oracle.Undefined, oracle.Unsure):
                    continue
    assert compared > 1000


def test_it_sees_through_cancellation():
    assert enclosure("exp(x) - 1 - x - x^2/2", 9, 11).positive


def test_the_remainder_counts():
    assert enclosure("x^9", -100, 100).high >= 1
    assert enclosure("x^8", -100, 100).high >= 1


@pytest.mark.parametrize(
    "text", ["1/x", "log(x)", "sqrt(x)", "abs(x)", "floor(x)", "tan(2*x)", "x^x", "max(x, 0)"]
)
def test_it_says_nothing_across_a_singularity(text):
    assert enclosure(text, -10, 100) == REALS
