"""Each axiom, at a hundred digits."""

from fractions import Fraction
from itertools import product

import pytest

from derive.formula.tree import variable
from derive.kernel.axioms import AXIOMS, Instance
from tests.soundness import oracle

SIZES = "0 1e-3 1/10 1/2 1 3/2 157/100 158/100 2 314/100 315/100 5 7"
VALUES = sorted({sign * Fraction(size) for size in SIZES.split() for sign in (1, -1)} | {Fraction(40)})


def link_holds(left, operator, right, point):
    sides = oracle.value(left, point), oracle.value(right, point)
    return oracle.agree(*sides) if operator == "==" else oracle.compare(*sides) in oracle.SIGNS[operator]


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_holds_wherever_it_is_defined(name):
    names = "ab" if "b)" in AXIOMS[name][0] else "a"
    for premises, conclusion in Instance(name, tuple(map(variable, names))).clauses():
        checked = 0
        for values in product(VALUES, repeat=len(names)):
            point = dict(zip(names, values, strict=True))
            try:
                if oracle.holds(oracle.links_of(premises), point):
                    assert all(link_holds(*link, point) for link in conclusion.links), (conclusion, point)
                    checked += 1
            except (oracle.Undefined, oracle.Unsure):
                continue
        assert checked >= 6, conclusion
