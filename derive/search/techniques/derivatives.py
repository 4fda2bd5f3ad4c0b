"""Move one variable to where the target is least, and show by the derivative that it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, product

import numpy as np

from derive.formula.tree import Expr, number, replace, variable
from derive.kernel.calculus import derivative
from derive.kernel.calculus_rules import bounds
from derive.kernel.context import context, evident
from derive.kernel.domain import smoothness
from derive.kernel.goal import Fact, Goal, ProofError, fact
from derive.kernel.limits import UnknownSign
from derive.kernel.normal import normal
from derive.kernel.rules import essential
from derive.kernel.terms import ONE, add, divide, factors, function, multiply, negate, power, subtract
from derive.numeric.interval import Infinite, fraction
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, atoms, start, transcendental
from derive.search.techniques.roots import coincidences, collected, plain_points, solutions

MAX_SIZE = 500


def smooth_variables(goal: Goal, cloud: Cloud) -> Iterator[str]:
    term = goal.target.term
    for name in sorted(term.variables) if goal.target.is_inequality and term.size <= MAX_SIZE else ():
        try:
            conditions = smoothness(term, name)
        except ProofError:
            continue
        if not cloud.judges or all(f.operator != "!=" or cloud.sign(f.term) for f in conditions):
            yield name


def ends(goal: Goal, cloud: Cloud, name: str, side: int) -> list[Expr | None]:
    """Values that the variable lies above (side 1) or below (side -1), the closest first. None is infinity."""
    known, x = context(goal), variable(name)
    stated = bounds(goal, name)
    found = [b.value for b in stated if b.side == side]
    for hypothesis in goal.hypotheses:
        if (
            name in hypothesis.term.variables
            and hypothesis not in [b.hypothesis for b in stated]
            and hypothesis.is_inequality
        ):
            roots = solutions(hypothesis.term, name, known, cloud)
            found += [r for r in roots if cloud.defines(r) and cloud.sign(subtract(x, r)) == side]
    end = known.range(x).low if side > 0 else known.range(x).high
    if not isinstance(end, Infinite) and end.height_bits() < 40 and all(v.op != "num" for v in found):
        found.append(number(fraction(end)))
    found = list(dict.fromkeys(found))
    found.sort(key=lambda v: -sum(np.mean(side * cloud.signs(subtract(v, w))) for w in found))
    return [*found] or [None]


def _with_signs(begin: Draft, cloud: Cloud, finish: Callable[[Draft], Draft]) -> Draft:
    """Where a limit turns on the sign of a parameter, settle that sign first."""
    for _ in range(3):
        draft = finish(begin)
        if not isinstance(draft.refusal, UnknownSign) or not draft.refusal.term.variables <= set(
            cloud.points
        ):
            break
        term = draft.refusal.term
        positive = fact(term, ">" if cloud.sign(term) >= 0 else "<")
        if not (cloud.sign(term) and cloud.allows(positive)):
            return begin.then("cases", positive)
        begin = begin.then("have", positive)
    return draft


def _needs_limit(goal: Goal, cloud: Cloud, name: str, point: Expr | None) -> bool:
    if point is None:
        return True
    value, error = cloud.values(replace(goal.target.term, {variable(name): point}))
    return bool(np.isnan(value).any() or np.isinf(error).all())


def _difficulty(slope: Goal, original: Expr) -> float:
    """Small if the derivative's sign is a plainer question than the target's."""
    if evident(slope) or evident(slope.showing(reduced := essential(slope.target, context(slope)))):
        return 0.0
    before, after = (len(transcendental(t)) + len(atoms(t)) / 2 for t in (original, reduced.term))
    growth = min(reduced.term.size, slope.target.term.size) / original.size
    return (0.1 if not after else 0.25 if after < before else 0.6) + 0.08 * min(growth, 8)


def towards(begin: Draft, cloud: Cloud, name: str, point: Expr | None, side: int) -> Iterator[Move]:
    goal = begin.goal
    term, operator = goal.target
    by_limit = _needs_limit(goal, cloud, name, point)
    if (
        point is not None
        and not by_limit
        and not cloud.allows(Fact(replace(term, {variable(name): point}), ">="))
    ):
        return
    for one_side in [side] if side or not by_limit else []:
        for strictly in (False, True)[: 1 + (operator == ">")]:
            arguments = name, point, one_side, by_limit, strictly
            draft = _with_signs(begin, cloud, lambda d, a=arguments: d.then("monotone", *a))
            if not draft.refusal:
                is_split = draft.applied[-1][0] == "cases"
                yield Move(draft, 0.5 if is_split else 0.12 + _difficulty(draft.goal, term) + 0.1 * by_limit)


def _falls_towards(cloud: Cloud, slope: Expr, name: str, point: Expr) -> bool:
    agreement = cloud.signs(slope) * cloud.signs(subtract(variable(name), point))
    return (
        cloud.defines(point)
        and agreement.any()
        and (agreement.mean() > 0 if not cloud.judges else not (agreement < 0).any())
    )


def _moves(begin: Draft, cloud: Cloud, name: str) -> Iterator[Move]:
    goal, x = begin.goal, variable(name)
    slope, known = derivative(goal.target.term, name), context(goal)
    side = cloud.sign(slope) or int(cloud.vanishes(slope))
    if side:
        points = ends(goal, cloud, name, side)
        if len(points) > 1 and not cloud.sign(subtract(*points[:2])):
            points.append(function("max" if side > 0 else "min", *points[:2]))
        for rank, point in enumerate(points[:4]):
            yield from (Move(d, cost + 0.1 * rank) for d, cost in towards(begin, cloud, name, point, side))
    if not side or not cloud.judges:
        term = goal.target.term
        guesses = (
            plain_points(term, name),
            lambda: solutions(slope, name, known, cloud),
            coincidences(term, name, known, cloud),
        )
        for point in chain.from_iterable(g() if callable(g) else g for g in guesses):
            if _falls_towards(cloud, slope, name, point):
                if _needs_limit(goal, cloud, name, point):
                    yield Move(begin.then("cases", fact(subtract(x, point), ">")), 0.3)
                yield from towards(begin, cloud, name, point, 0)
                return


def monotone(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    for name in smooth_variables(goal, cloud):
        yield from _moves(start(goal), cloud, name)


def isolate_function(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Divide by a function's coefficient, so that differentiating removes it or the rest."""
    known = context(goal)
    reduced = essential(goal.target, known)
    begin = start(goal) if reduced == goal.target else start(goal).then("factor")
    for name in smooth_variables(goal, cloud):
        functions = [a for a in transcendental(reduced.term) if name in a.variables]
        coefficients: dict[Expr, Expr] = {}
        for part, c in collected(reduced.term, name).items() if functions else ():
            inner = multiply(*[b for b in factors(part) if b in functions and b.op != "exp"])
            if inner is ONE:
                # Without a logarithm to remove, divide by a whole part, to make it constant.
                coefficients[Expr("neg", (part,))] = part
            else:
                coefficients[inner] = add(
                    coefficients.get(inner, number(0)), divide(multiply(c, part), inner)
                )
        has_logs = any(key.op != "neg" for key in coefficients)
        for key, coefficient in list(coefficients.items())[:6]:
            coefficient = normal(coefficient, known)
            divisor = multiply(
                *[power(b, number(k)) for b, k in factors(coefficient).items() if name in b.variables]
            )
            if divisor is ONE and begin.applied and key.op != "neg":
                yield from (Move(d, cost + 0.05) for d, cost in _moves(begin, cloud, name))
            elif divisor is not ONE:
                penalty = 0.05 if key.op != "neg" else 0.7 if has_logs else 0.3
                yield from _scaled(begin, cloud, name, divisor, penalty)


def _scaled(begin: Draft, cloud: Cloud, name: str, divisor: Expr, penalty: float) -> Iterator[Move]:
    positive = divisor if cloud.sign(divisor) >= 0 else negate(divisor)
    if cloud.sign(divisor) and cloud.allows(Fact(positive, ">")):
        draft = begin.then("scale", positive).then("simplify")
        if not draft.refusal:
            yield from (Move(d, cost + penalty) for d, cost in _moves(draft, cloud, name))
            yield from (Move(d, cost + penalty + 0.3) for d, cost in _between_ends(draft, cloud, name))
    elif sums := [b for b in factors(divisor) if not context(begin.goal).sign(b)]:
        sign = ">" if context(begin.goal).range(sums[0]).high > 0 else "<"
        yield Move(begin.then("cases", fact(sums[0], sign)), 0.5 + penalty)


def _between_ends(begin: Draft, cloud: Cloud, name: str) -> Iterator[Move]:
    goal = begin.goal
    term = goal.target.term
    slope = derivative(term, name)
    if cloud.judges and cloud.sign(slope):
        return
    bends_down = cloud.sign(derivative(slope, name)) < 0 or cloud.vanishes(derivative(slope, name))
    for low, high in list(product(ends(goal, cloud, name, 1), ends(goal, cloud, name, -1)))[:2]:
        by_limit = tuple(_needs_limit(goal, cloud, name, end) for end in (low, high))
        if bends_down:
            draft = _with_signs(
                begin, cloud, lambda d, a=(name, low, high, by_limit, ONE): d.then("concave", *a)
            )
            if not draft.refusal:
                yield Move(draft, 0.2 + _difficulty(draft.goal, term))
                continue
        if len(transcendental(term)) and term.size < 120:
            yield Move(
                _with_signs(begin, cloud, lambda d, a=(name, low, high, by_limit): d.then("critical", *a)),
                1.3,
            )


def between_ends(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """A concave target is least at an end, and any other at an end or a critical point."""
    for name in smooth_variables(goal, cloud):
        yield from _between_ends(start(goal), cloud, name)
