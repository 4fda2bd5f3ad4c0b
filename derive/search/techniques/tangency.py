"""One variable, and a point of equality: differentiate until a derivative is clear of 0, then bisect."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from derive.formula.tree import Expr, number, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.goal import Goal, fact
from derive.kernel.rules import essential
from derive.kernel.terms import ONE, ZERO, subtract
from derive.numeric.interval import Infinite, exact, fraction
from derive.numeric.taylor import order_of_zero
from derive.search.cloud import Cloud, simplest_between
from derive.search.draft import Draft, Move, start, transcendental
from derive.search.techniques.derivatives import smooth_variables

MAX_SIZE = 4000
REACHES = np.geomspace(1e-4, 4, 60)


def _safe_reach(slope: Expr, name: str, centre: Fraction, side: int) -> float:
    """How far from the point the derivative keeps the sign that it has there."""
    signs = Cloud({name: float(centre) + side * REACHES}).signs(slope)
    changed = signs != signs[0]
    return float(REACHES[np.argmax(changed) - 1] if changed.any() else np.inf) if signs[0] else 0.0


def _from_point(begin: Draft, name: str, centre: Fraction) -> Iterator[Move]:
    x, term = variable(name), begin.goal.target.term
    span = context(begin.goal).range(x)
    order = order_of_zero(term, exact(centre))
    if not order:
        return
    if span.low < exact(centre) < span.high:
        yield Move(begin.then("cases", fact(subtract(x, number(centre)), ">=")), 0.1)
        return
    side, far = (1, span.high) if span.low == exact(centre) else (-1, span.low)
    slope = term
    for _ in range(order):
        if (slope := derivative(slope, name)).size > MAX_SIZE:
            return
    reach = _safe_reach(slope, name, centre, side)
    width = np.inf if isinstance(far, Infinite) else abs(float(far) - centre)
    if reach and (reach <= width or width > REACHES[-1]):
        reach = min(reach, REACHES[-1])
        cut = centre + side * simplest_between(0.55 * reach, 0.9 * reach)
        begin = begin.then("cases", fact(subtract(x, number(cut)), ">" if side > 0 else "<"))
    strictly = begin.goal.target.operator == ">"
    for _ in range(order):
        begin = begin.then("monotone", name, number(centre), side, False, strictly)
    yield Move(begin, 0.15)


def from_equality(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    if len(goal.target.term.variables) == 1 and transcendental(goal.target.term):
        for name in smooth_variables(goal, cloud):
            span = context(goal).range(variable(name))
            ends = [
                fraction(end) for end in span[:2] if not isinstance(end, Infinite) and end.height_bits() < 30
            ]
            inner = [
                c
                for c in (ZERO.value, ONE.value, Fraction(1, 2), -ONE.value)
                if span.low < exact(c) < span.high
            ]
            cleared = essential(goal.target, context(goal)) != goal.target
            for centre in (*inner, *ends):
                moves = list(_from_point(start(goal), name, centre))
                yield from moves or (_from_point(start(goal).then("factor"), name, centre) if cleared else ())
