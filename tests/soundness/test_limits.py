"""The values of a term come close to the limit that the kernel gives it."""

from fractions import Fraction
from random import Random

from derive.formula.tree import number
from derive.kernel.domain import smoothness
from derive.kernel.goal import ProofError
from derive.kernel.limits import limit
from derive.kernel.rules import admissible
from derive.kernel.terms import canonical
from tests.soundness import oracle
from tests.soundness.generators import claim_of, formula, hypotheses, seeds
from tests.soundness.oracle import Undefined, Unsure, real, value

FUNCTIONS = ("exp", "log", "sin", "cos", "atan", "erf", "erfc", "tanh", "sinh", "cosh", "tan")
DISTANCES = [Fraction(1, 10**k) for k in (2, 3, 4, 8, 16, 64, 256)]


def values_on_the_way(term, end, side, point):
    found, smooth = [], oracle.links_of_facts(smoothness(term, "x"))
    for distance in DISTANCES:
        at = point | {"x": -side / distance if end is None else end + side * distance}
        try:
            if not oracle.holds(smooth, at):
                return []
            found.append(real(value(term, at)))
        except Undefined:
            return []
        except Unsure:
            break
    return found


def test_a_term_approaches_its_limit():
    compared = 0
    for seed in seeds(900):
        random = Random(seed)
        term = canonical(formula(random, ["x", "x", "x", "y"], random.choice((2, 3, 3, 4)), FUNCTIONS))
        end, side = random.choice((None, 0, 0, 1)), random.choice((1, -1))
        claim = claim_of("y > 0", hypotheses(random, ["y"]))
        try:
            found = limit(term, "x", None if end is None else number(end), side, admissible(claim))
            points = [
                p for p in oracle.points_of_claim(claim, random, 3) if p["y"].denominator < 5 > abs(p["y"])
            ]
            paths = [(point, values_on_the_way(term, end, side, point)) for point in points]
        except ProofError:
            continue
        for point, values in paths:
            if len(values) < 3 or "x" not in term.variables:
                continue
            *_, before, last = values
            if isinstance(found, int):
                assert found * last > found * before, (term, end, side, point, found)
            else:
                try:
                    expected = real(value(found, point))
                except Unsure:
                    continue
                allowed = max(1e-9 * (1 + abs(expected)), 0.8 * abs(before - expected))
                assert abs(last - expected) <= allowed, (term, end, side, point, found)
            compared += 1
    assert compared > 300
