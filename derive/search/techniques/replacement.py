"""Put a bound in place of a part in which the target is monotone."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from derive.formula.tree import Expr, number, replace, subexpressions
from derive.kernel.calculus_rules import affine_parts
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal, fact
from derive.kernel.terms import (
    EULER,
    HALF,
    ONE,
    ZERO,
    add,
    divide,
    function,
    linear,
    multiply,
    negate,
    power,
    substitute,
    subtract,
    summands,
)  # fmt: skip
from derive.numeric.interval import Infinite, fraction
from derive.search.cloud import Cloud, simplest_between
from derive.search.draft import Later, Moves, atoms, dearer, fresh_variable, start
from derive.search.techniques.derivatives import towards
from derive.search.techniques.lemmas import bernoulli
from derive.search.techniques.substitution import named

TWO = number(2)
MAX_MOVES = 6


def _standard_bounds(part: Expr, goal: Goal) -> Iterator[tuple[Expr, float]]:
    """Terms that often lie to one side of the part, each with a cost for what it loses."""
    u = part.args[0]
    match part.op:
        case "ceil":
            yield from ((u, 0.1), (add(u, ONE), 0.1), (multiply(TWO, u), 0.3))
        case "floor":
            yield from ((u, 0.1), (subtract(u, ONE), 0.1), (multiply(HALF, u), 0.3))
        case "max" | "min":
            yield from ((part.args[0], 0.15), (part.args[1], 0.15), (add(*part.args), 0.5))
        case "abs":
            yield add(*[function("abs", linear([p])) for p in summands(u).items()]), 0.4
        case "log":
            yield from (
                (subtract(u, ONE), 0.45),
                (subtract(ONE, divide(ONE, u)), 0.45),
                (divide(u, EULER), 0.6),
            )
            for other in atoms(goal.target.term):
                if other.op == "log" and other is not part and other.variables & part.variables:
                    ratio = divide(u, other.args[0])
                    yield other, 0.3
                    yield from (
                        (add(other, b), 0.45)
                        for b in (subtract(ratio, ONE), subtract(ONE, divide(ONE, ratio)))
                    )
            yield multiply(TWO, subtract(power(u, HALF), ONE)), 0.8
        case "exp":
            yield from (
                (other, 0.3) for other in atoms(goal.target.term) if other.op == "exp" and other is not part
            )
            yield from (
                (add(ONE, u), 0.5),
                (divide(ONE, subtract(ONE, u)), 0.5),
                (add(ONE, u, power(u, TWO)), 0.7),
            )
            yield from ((add(ONE, u, multiply(HALF, power(u, TWO))), 0.7), (add(ONE, multiply(HALF, u)), 0.7))
        case "pow" if u.op == "add" and part.args[1].op == "num" and 0 < part.args[1].value < 1:
            yield add(*[power(linear([p]), part.args[1]) for p in summands(u).items()]), 0.4
        case "sin" | "atan":
            yield u, 0.6
        case "erfc":
            yield function("exp", negate(power(u, TWO))), 0.7


def _stated_bounds(part: Expr, goal: Goal) -> Iterator[tuple[Expr, float]]:
    u = fresh_variable(goal)
    for term, operator in goal.hypotheses:
        if (
            operator != "!="
            and part.variables <= term.variables
            and (hidden := substitute(term, {part: u})) is not term
        ):
            parts = affine_parts(hidden, u.name)
            if parts and parts[0] is not ZERO:
                bound = negate(divide(parts[1], parts[0]))
                yield bound, 0.15 + bound.size / 150
    span = context(goal).range(part)
    for end, direction in ((span.low, 1), (-span.high, -1)):
        if not isinstance(end, Infinite) and end.height_bits() < 400 and (atoms(part) or part.op != "add"):
            low = fraction(end)
            yield (
                number(
                    direction
                    * (low if end.height_bits() <= 30 else simplest_between(low - abs(low) / 500, low))
                ),
                0.3,
            )


def _observed_bounds(part: Expr, cloud: Cloud) -> Iterator[tuple[Expr, float]]:
    """Simple numbers at, or a little beyond, the extremes seen."""
    values = cloud.accurate(part)
    for direction in (1, -1) if np.isfinite(values).any() and part.size > 5 else ():
        low = float(np.nanmin(direction * values))
        if 1e-3 < abs(low) < 1e5:
            for slack in (0.002, 0.15):
                yield (
                    number(direction * simplest_between(low - slack * abs(low), low + 1e-9 * abs(low))),
                    0.55,
                )


def _dominant_terms(part: Expr, cloud: Cloud) -> Iterator[tuple[Expr, float]]:
    """A sum lies between multiples of its leading term."""
    pieces = [linear([p]) for p in summands(part).items()] if part.op == "add" else []
    for piece in pieces[:5]:
        if len(pieces) > 2:
            yield subtract(part, piece), 0.6
        ratios = cloud.accurate(part) / cloud.accurate(piece)
        if piece.variables and np.isfinite(ratios).any():
            for ratio, slack in ((np.nanmin(ratios), -1), (np.nanmax(ratios), 1)):
                if 1e-2 < ratio < 1e3:
                    near = simplest_between(*sorted((ratio * (1 - slack * 1e-3), ratio * (1 + slack * 0.08))))
                    yield multiply(number(Fraction(near)), piece), 0.45


def replace_by_bound(goal: Goal, cloud: Cloud) -> Moves:
    term = goal.target.term
    found: list[tuple[float, int, Expr, Expr, int]] = []
    if not goal.target.is_inequality or term.size > 400:
        return
    for part in subexpressions(term):
        if (
            (part is term and part.op == "add")
            or not part.variables
            or not (part in atoms(term) or part.op == "add")
        ):
            continue
        for bound, cost in (
            *_stated_bounds(part, goal),
            *_standard_bounds(part, goal),
            *_dominant_terms(part, cloud),
            *_observed_bounds(part, cloud),
            *[(tangent, 0.3) for tangent, _, _ in bernoulli(part, cloud)],
        ):
            side = cloud.sign(subtract(part, bound)) if cloud.defines(bound) else 0
            relaxed = replace(term, {part: bound})
            if (
                side
                and cloud.defines(relaxed)
                and cloud.allows(Fact(relaxed, ">="))
                and cloud.sign(term - relaxed) > 0
            ):
                gain = len(atoms(term)) - len(atoms(substitute(term, {part: bound})))
                found.append((cost - 0.04 * min(gain, 2), len(found), part, bound, side))
    for cost, _, part, bound, side in sorted(found)[:MAX_MOVES]:
        yield Later(dearer(_replacing(goal, cloud, part, bound, side), cost - 0.12), cost)


def _replacing(goal: Goal, cloud: Cloud, part: Expr, bound: Expr, side: int) -> Moves:
    operator = ">" if side > 0 else "<"
    strict = goal.target.operator == ">" and part.op in ("floor", "ceil") and bound is not part.args[0]
    step = fact(subtract(part, bound), operator if strict else operator + "=")
    if step != goal.target:
        begin = start(goal)
        for _, lemma, values in (found for found in bernoulli(part, cloud) if found[0] is bound):
            begin = begin.then("use", lemma, values)
        draft, u = named(begin.then("have", step), part)
        wider = Cloud(cloud.points | {u.name: cloud.values(part).value}, cloud.source)
        if not draft.refusal:
            yield from towards(draft, wider, u.name, bound, side)
