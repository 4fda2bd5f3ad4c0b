"""Close a goal by the signs of a polynomial's coefficients, with each atom measured from an end."""

from __future__ import annotations

from math import prod

from derive.kernel.context import context
from derive.kernel.goal import Goal, require
from derive.kernel.polynomials import Polynomial, Ring
from derive.kernel.rules import essential
from derive.numeric.interval import INF, MINUS_INF, Interval, shortened

MAX_COEFFICIENTS = 40_000
BOUND_BITS = 24


def _from_ends(polynomial: Polynomial, index: int, span: Interval) -> Polynomial:
    """A polynomial in t >= 0 with the same sign, where x is low + t, high - t, or (low + high*t)/(1 + t)."""
    generators = list(polynomial.context().gens())
    t, degree = generators[index], polynomial.degrees()[index]
    if not span.bounded:
        generators[index] = span.high - t if span.low is MINUS_INF else span.low + t
        return polynomial.compose(*generators)
    total, rest = 0 * t, polynomial
    for k in range(degree + 1):
        rest, part = divmod(rest, t)
        total += part * (span.low + span.high * t) ** k * (1 + t) ** (degree - k)
    return total


def coefficients(goal: Goal) -> list[Goal]:
    """No coefficient is negative. For a strict target, those of all the box's corners are positive."""
    known = context(goal)
    term, operator = essential(goal.target, known)
    require(operator in (">", ">="), "the target is not an inequality")
    ring = Ring(term)
    polynomial, denominator = ring.quotient(term)
    require(denominator.is_one() and not polynomial.is_zero(), "the target is not a polynomial")
    degrees = polynomial.degrees()
    require(prod(d + 1 for d in degrees) <= MAX_COEFFICIENTS, "the polynomial is too large")
    corners: list[tuple[int, ...]] = [()]
    for index, atom in enumerate(ring.atoms):
        span = shortened(known.range(atom), BOUND_BITS)
        if span.low is MINUS_INF and span.high is INF:
            require(all(powers[index] % 2 == 0 for powers in polynomial.monoms()), "an atom has no bound")
        else:
            polynomial = _from_ends(polynomial, index, span)
        if operator == ">":
            corners = [(*corner, d) for corner in corners for d in {0, degrees[index] * span.bounded}]
    require(all(c > 0 for c in polynomial.coeffs()), "a coefficient is negative")
    require(
        operator == ">=" or (ring.atoms and all(polynomial[corner] > 0 for corner in corners)),
        "it may be 0 at a corner",
    )
    return []
