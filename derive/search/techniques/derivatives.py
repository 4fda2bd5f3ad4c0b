"""Move one variable to where the target is least, and show by the derivative that it is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product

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
from derive.kernel.terms import ONE, ZERO, add, divide, factors, function, multiply, negate, power, subtract
from derive.numeric.interval import Infinite, fraction
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Later, Move, Moves, atoms, dearer, start, transcendental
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
    """Values that the variable lies above (side 1) or below (side -1), closest first. None is infinity."""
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
    if len(found) > 1 and not cloud.sign(subtract(*found[:2])):
        found.append(function("max" if side > 0 else "min", *found[:2]))
    return [*found] or [None]


def _with_signs(begin: Draft, cloud: Cloud, rule: str, *arguments: object) -> Draft:
    """Where a limit turns on the sign of a parameter, settle that sign first."""
    for _ in range(3):
        draft = begin.then(rule, *arguments)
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
    if slope.target.term.size > MAX_SIZE:
        return 1.5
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
            draft = _with_signs(begin, cloud, "monotone", *arguments)
            meets_the_point = (
                strictly
                and point is not None
                and not cloud.allows(Fact(subtract(variable(name), point), "!="))
            )
            if not draft.refusal and not meets_the_point:
                is_split = draft.applied[-1][0] == "cases"
                yield Move(draft, 0.5 if is_split else 0.12 + _difficulty(draft.goal, term) + 0.1 * by_limit)


def _falls_towards(cloud: Cloud, slope: Expr, name: str, point: Expr) -> bool:
    agreement = cloud.signs(slope) * cloud.signs(subtract(variable(name), point))
    agrees = not (agreement < 0).any() if cloud.judges else agreement.sum() > 0
    return cloud.defines(point) and bool(agreement.any() and agrees)


def _towards_first(begin: Draft, cloud: Cloud, name: str, points: Iterable[Expr]) -> Iterator[Move]:
    slope = derivative(begin.goal.target.term, name)
    for point in points:
        if _falls_towards(cloud, slope, name, point):
            if _needs_limit(begin.goal, cloud, name, point):
                yield Move(begin.then("cases", fact(subtract(variable(name), point), ">")), 0.3)
            yield from towards(begin, cloud, name, point, 0)
            return


def _towards_a_root(begin: Draft, cloud: Cloud, name: str) -> Moves:
    term, known = begin.goal.target.term, context(begin.goal)
    roots = solutions(derivative(term, name), name, known, cloud)
    yield from _towards_first(begin, cloud, name, roots)
    if not roots:
        yield Later(_towards_first(begin, cloud, name, coincidences(term, name, known, cloud)), 0.4)


def _moves(begin: Draft, cloud: Cloud, name: str) -> Moves:
    goal = begin.goal
    slope = derivative(goal.target.term, name)
    side = cloud.sign(slope) or int(cloud.vanishes(slope))
    if side:
        points = ends(goal, cloud, name, side)
        for rank, point in enumerate(points[:4]):
            # Moving to the only stated bound loses nothing.
            only = [b.value for b in bounds(goal, name) if b.side == side and b.value.variables] == [point]
            extra = -0.07 if only else 0.1 * rank + (point.size / 150 if point else 0)
            yield Later(dearer(towards(begin, cloud, name, point, side), extra), extra)
    if not side or not cloud.judges:
        plain = list(_towards_first(begin, cloud, name, plain_points(goal.target.term, name)))
        yield from plain
        if not plain:
            yield Later(_towards_a_root(begin, cloud, name), 0.2 + slope.size / 1000)


def monotone(goal: Goal, cloud: Cloud) -> Moves:
    for name in smooth_variables(goal, cloud):
        yield from _moves(start(goal), cloud, name)


def _divisors(term: Expr, name: str) -> Iterator[tuple[Expr, float]]:
    """The coefficient of each logarithm or like function; failing those, each exponential."""
    functions = [a for a in transcendental(term) if name in a.variables]
    coefficients: dict[Expr, Expr] = {}
    growths: dict[Expr, None] = {}
    for part, c in collected(term, name).items() if functions else ():
        inner = multiply(*[b for b in factors(part) if b in functions and b.op != "exp"])
        if inner is not ONE:
            coefficients[inner] = add(coefficients.get(inner, ZERO), divide(multiply(c, part), inner))
        else:
            growth = multiply(*[b for b in factors(part) if b.op == "exp"])
            growths[part if any(a.op == "log" and name in a.variables for a in atoms(growth)) else growth] = (
                None
            )
    yield from ((c, 0.05) for c in list(coefficients.values())[:5])
    yield from ((g, 0.6 if coefficients else 0.15) for g in growths if len(growths) <= 4)


def isolate_function(goal: Goal, cloud: Cloud) -> Moves:
    """Divide by a function's coefficient, so that differentiating removes it or the rest."""
    known = context(goal)
    reduced = essential(goal.target, known)
    begin = start(goal) if reduced == goal.target else start(goal).then("factor")
    for name in smooth_variables(goal, cloud) if reduced.term.size <= MAX_SIZE else ():
        penalties: dict[Expr, float] = {}
        for coefficient, penalty in _divisors(reduced.term, name):
            moving = [(b, k) for b, k in factors(normal(coefficient, known)).items() if name in b.variables]
            awkward = any(transcendental(b) for b, _ in moving if b.op != "exp")
            penalties.setdefault(multiply(*[power(b, number(k)) for b, k in moving]), penalty + 0.2 * awkward)
        for divisor, penalty in penalties.items():
            if divisor is not ONE:
                yield Later(_scaled(begin, cloud, name, divisor, penalty), 0.25 + penalty)
            elif begin.applied:
                yield Later(dearer(_moves(begin, cloud, name), penalty), 0.25 + penalty)


def _scaled(begin: Draft, cloud: Cloud, name: str, divisor: Expr, penalty: float) -> Moves:
    positive = divisor if cloud.sign(divisor) >= 0 else negate(divisor)
    if cloud.sign(divisor) and cloud.allows(Fact(positive, ">")):
        draft = begin.then("scale", positive).then("simplify")
        if not draft.refusal:
            yield from dearer(_moves(draft, cloud, name), penalty)
            yield Later(dearer(_between_ends(draft, cloud, name), penalty + 0.1), penalty + 0.6)
    elif sums := [b for b in factors(divisor) if not context(begin.goal).sign(b)]:
        sign = ">" if context(begin.goal).range(sums[0]).high > 0 else "<"
        yield Move(begin.then("cases", fact(sums[0], sign)), 0.5 + penalty)


def _between_ends(begin: Draft, cloud: Cloud, name: str) -> Moves:
    goal = begin.goal
    term = goal.target.term
    slope = derivative(term, name)
    bends_down = cloud.sign(derivative(slope, name)) < 0 or cloud.vanishes(derivative(slope, name))
    for low, high in list(product(ends(goal, cloud, name, 1), ends(goal, cloud, name, -1)))[:2]:
        by_limit = tuple(_needs_limit(goal, cloud, name, end) for end in (low, high))
        if bends_down:
            draft = _with_signs(begin, cloud, "concave", name, low, high, by_limit, ONE)
            if not draft.refusal:
                yield Move(draft, 0.2 + _difficulty(draft.goal, term))
                continue
        if transcendental(term) and term.size < 120:
            yield Later(_critical(begin, cloud, (name, low, high, by_limit)), 1.2)


def _critical(begin: Draft, cloud: Cloud, arguments: tuple[object, ...]) -> Moves:
    yield Move(_with_signs(begin, cloud, "critical", *arguments), 1.2)


def between_ends(goal: Goal, cloud: Cloud) -> Moves:
    """A concave target is least at an end, and any other at an end or a critical point."""
    for name in smooth_variables(goal, cloud):
        seems_monotone = abs(cloud.sign(derivative(goal.target.term, name)))
        yield Later(
            dearer(_between_ends(start(goal), cloud, name), 0.3 * seems_monotone), 1.5 * seems_monotone
        )
