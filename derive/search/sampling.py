"""Draw admissible points in doubles: moderate, extreme, on and near the boundary, and with ties."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation
from derive.numeric.arrays import ROUNDING, Array, Mask, Points, Values, approximate, evaluate
from derive.search.plan import Plan, Step, links_of, make_plan, variables_of
from derive.search.region import BELOW, Link, constant_sign, solve

# Given a step, its limits at each point and the variables drawn so far, the next variable's values.
Choose = Callable[[Step, Array, Array, dict[str, Array]], Array]

OPEN_END = 1e-12  # how far, relatively, a point stays from a strict bound
TINY = 1e-280
TABLE = 1024
CANDIDATES = 8  # tries at each point for a hypothesis that could not be solved
SECTIONS = 16
PROBES = 128
_FRACTIONS = [1e-6, 1e-3, 0.01, 0.1, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 0.9, 0.99]
_SIZES = [*_FRACTIONS, 1, 1.5, 2, 3, 4, 5, 8, 10, 16, 100, 1e3, 1e4, 1e6]
PLAIN = np.array(sorted([0, *_SIZES, *(-size for size in _SIZES)]))
# Each point has one temper for all its variables, so that many are moderate, or at a corner, in every one.
TAME, SPREAD, CORNER, WILD = range(4)
TEMPERS = np.array([TAME, SPREAD, CORNER, TAME, SPREAD, WILD, TAME, CORNER])


@cache
def _tables() -> tuple[Array, Array, Array]:
    """For each temper: sizes, shares of an interval, and factors for a near tie."""
    rng = np.random.default_rng(0)

    def mix(*parts: Array) -> Array:
        return np.choose(np.arange(TABLE) % len(parts), parts)

    def decades(low: float, high: float) -> Array:
        return 10.0 ** rng.uniform(low, high, TABLE)

    def moderate() -> Array:
        return np.exp(rng.normal(0, 1.3, TABLE))

    plain, halves = rng.choice([0.25, 0.5, 1, 1, 2, 3, 4, 10], TABLE), rng.choice([0.25, 0.5], TABLE)
    even = rng.uniform(0, 0.5, TABLE)
    sizes = [
        mix(moderate(), moderate(), moderate(), plain),
        mix(moderate(), decades(-3, 3), decades(-6, 6)),
        mix(moderate(), plain, decades(-4, 4), decades(-9, 9)),
        mix(moderate(), decades(-8, 8), decades(-16, 16), decades(-16, 16), decades(-50, 50)),
    ]
    shares = [
        mix(*[even] * 6, halves),
        mix(even, decades(-3, -0.3), decades(-6, -0.3)),
        mix(even, halves, decades(-3, -0.3), decades(-9, -3)),
        mix(even, decades(-8, 0), decades(-14, 0), decades(-50, 0)),
    ]
    nearness = 1 + rng.choice([-1, 1], TABLE) * mix(np.zeros(TABLE), decades(-2, 0), decades(-6, -1))
    return np.concatenate(sizes), np.concatenate(shares), nearness


def slack(links: Sequence[Link], points: Points) -> Array:
    """The least margin by which the links hold; an equation's is left minus right."""
    known: dict[Expr, Any] = {}
    gaps = [
        (approximate(a, points, known) - approximate(b, points, known)) * (-1 if operator in BELOW else 1)
        for a, operator, b in links
    ]
    return np.min(gaps, axis=0)


def _bisect(
    links: Sequence[Link], name: str, points: Points, inside: Array, outside: Array, rounds: int
) -> Array:
    """Move from values where the links hold towards values where they fail, stopping just short."""
    trial = {other: values[:, None] for other, values in points.items()}
    shares, rows = np.linspace(0, 1, SECTIONS + 1), np.arange(len(inside))
    for _ in range(rounds):
        a, b = inside[:, None], outside[:, None]
        grid = np.where(b / a > 0, a * (b / a) ** shares, a + (b - a) * shares)
        grid[:, 0], grid[:, -1] = inside, outside
        holds = np.broadcast_to(slack(links, {name: grid} | trial) >= 0, grid.shape)
        failure = np.maximum(np.argmin(holds, axis=1), 1)
        inside, outside = grid[rows, failure - 1], grid[rows, failure]
    return inside


def _plain(values: Array, low: Array, high: Array) -> Array:
    """A neighbouring plain number where the limits hold one, but an end stays an end."""
    first, last = np.searchsorted(PLAIN, low), np.searchsorted(PLAIN, high, side="right") - 1
    index = np.minimum(np.maximum(np.searchsorted(PLAIN, values), first), last)
    return np.where((first <= last) & (values != low) & (values != high), PLAIN[index], values)


class RandomChoice:
    """Chooses each variable at random within its limits; a share `plain` of the points keep to PLAIN."""

    def __init__(self, rng: np.random.Generator, plain: float = 0.0) -> None:
        self.rng, self.plain = rng, plain

    def __call__(self, step: Step, low: Array, high: Array, points: dict[str, Array]) -> Array:
        if not step.unsolved:
            return self._draw(step, low, high, points, 1)[0]
        tries = self._draw(step, low, high, points, CANDIDATES)
        equations = [link for link in step.unsolved if link[1] == "=="][:1]
        if equations and step.roots:
            return tries[0]
        links = equations or step.unsolved
        gaps = np.broadcast_to(slack(links, {step.name: tries} | points), tries.shape)
        columns = np.arange(len(low))
        good, bad = np.argmax(gaps >= 0, axis=0), np.argmax(gaps < 0, axis=0)
        values = tries[good, columns]
        crossing = (gaps[good, columns] >= 0) & (gaps[bad, columns] < 0)
        at = np.flatnonzero(crossing if equations else crossing & (columns % 5 == 0))
        if len(at):
            earlier = {name: column[at] for name, column in points.items()}
            values[at] = _bisect(
                links, step.name, earlier, values[at], tries[bad[at], at], 15 if equations else 5
            )
        return values

    def _draw(self, step: Step, low: Array, high: Array, points: dict[str, Array], rows: int) -> Array:
        count = len(low)
        if step.roots:
            roots = [evaluate(root, points or {"": low}) for root in step.roots]
            return self._one_of(
                [np.where((x == 0) | (error < 1e-9 * np.abs(x)), x, np.nan) for x, error in roots], rows
            )
        sizes, shares, nearness = _tables()
        temper = TEMPERS[np.arange(count) % len(TEMPERS)]
        index, side, way, kind = self.rng.integers(0, TABLE, (4, rows, count))
        size, index = sizes[temper * TABLE + index], (index + way) % TABLE
        from_low = np.isfinite(low) & (np.isinf(high) | (side % 2 == 0))
        end, width = np.where(from_low, low, high), high - low
        # A distance from an end is absolute, or in proportion to that end, or a share of the interval.
        away = size * np.where((way % 2 == 0) & (np.abs(end) > TINY), np.abs(end), 1.0)
        away = np.where(
            np.isinf(width) | ((way % 8 < 2) & (away < width)), away, width * shares[temper * TABLE + index]
        )
        on_end = (kind % 8 < np.where(temper == CORNER, 6, 1)) & (np.abs(end) != TINY)
        values = end + np.where(on_end, 0.0, np.where(from_low, away, -away))
        # Some points ignore the ends: they take a plain size, or 0, or lie by an earlier variable or an edge.
        free = np.where(side % 16 == 0, 0.0, np.where((side // 16) % 2 == 0, size, -size))
        edges = [approximate(edge, points or {"": low}) for edge in step.edges]
        if marks := [*points.values(), *edges * (1 + len(points))]:
            free = np.where(kind // 8 % 8 < 3, self._one_of(marks, rows) * nearness[index], free)
        unbound = np.isinf(end) | ((kind >= TABLE * 3 // 4) & (low <= free) & (free <= high))
        values = np.where(unbound, free, values)
        if plain := int(self.plain * count):
            values[:, :plain] = _plain(values[:, :plain], low[:plain], high[:plain])
        return np.rint(values) if step.integer else values

    def _one_of(self, options: list[Array], rows: int) -> Array:
        count = len(options[0])
        return np.array(options)[self.rng.integers(0, len(options), (rows, count)), np.arange(count)]


class Sweep:
    """Chooses consecutive values for the integers. Batch 0 takes the first few of each, in every combination;
    later batches run on through the first integer, and keep the others at their lower ends."""

    def __init__(self, plan: Plan, count: int, batch: int, rng: np.random.Generator) -> None:
        self.waiting = sum(step.integer and not step.roots for step in plan.steps)
        self.left, self.at_random = np.arange(count), RandomChoice(rng, plain=0.5)
        self.start = (batch - 1) * count if batch else None

    def __call__(self, step: Step, low: Array, high: Array, points: dict[str, Array]) -> Array:
        if step.roots or not step.integer:
            return self.at_random(step, low, high, points)
        if self.start is None:
            room = np.nan_to_num(np.fmax.reduce(high - low) + 1, nan=np.inf)
            width = max(1, int(min(room, (self.left[-1] + 1) ** (1 / self.waiting))))
            self.waiting, (self.left, offset) = self.waiting - 1, np.divmod(self.left, width)
        else:
            width, offset = 1, self.left + self.start
            self.start, self.left = 0, np.zeros_like(self.left)
        return np.where(np.isfinite(low), low, np.fmin(-(width // 2), high - width + 1)) + offset


def _limits(step: Step, points: Points, count: int, known: dict[Expr, Values]) -> tuple[Array, Array]:
    ends = []
    for direction, bounds in ((1, step.lower), (-1, step.upper)):
        end = np.full(count, -np.inf)
        for operator, formula in bounds:
            value, error = evaluate(formula, points, known)
            # A bound that has lost digits to cancellation is moved to its safe side.
            blurred = (error > 64 * ROUNDING * np.abs(value)) & (not step.integer)
            value = np.where(error < np.inf, direction * value + np.where(blurred, error, 0.0), np.nan)
            if operator in ("<", ">"):
                value = value + np.maximum(OPEN_END * np.abs(value), TINY)
            end = np.fmax(end, value)
        ends.append(direction * (np.ceil(end - 2 * ROUNDING * np.abs(end)) if step.integer else end))
    return ends[0], ends[1]


def walk(plan: Plan, count: int, choose: Choose) -> dict[str, Array]:
    """Points that follow the plan. Some may still fail a hypothesis: see `admissible`."""
    points: dict[str, Array] = {}
    known: dict[Expr, Values] = {}
    with np.errstate(all="ignore"):
        for step in plan.steps:
            low, high = _limits(step, points, count, known)
            values = choose(step, low, high, points)
            points[step.name] = (np.rint(values) if step.integer else values) + 0.0  # no negative zero
    return points


def margin(link: Link, points: Points, known: dict[Expr, Values]) -> Values:
    """By how much the link holds: negative where it fails, and at best 0 for an equation."""
    left, right = evaluate(link[0], points, known), evaluate(link[2], points, known)
    with np.errstate(all="ignore"):
        gap = right.value - left.value if link[1] in BELOW else left.value - right.value
        if link[1] in ("==", "!="):
            gap = np.abs(gap) if link[1] == "!=" else -np.abs(gap)
        return Values(gap, left.error + right.error)


def admissible(plan: Plan, points: Points, known: dict[Expr, Values]) -> Mask:
    """Where each hypothesis clearly holds, or is a tie up to rounding because the point was put there."""
    good: Any = np.isfinite(list(points.values())).all(axis=0)
    for link in dict.fromkeys((*plan.links, *plan.unsolved)):
        gap, error = margin(link, points, known)
        if link not in plan.links:  # a consequence, which says nothing where it is undefined
            good &= ~(error < np.inf) | (gap > error if link[1] in ("<", ">") else gap / 4 >= -error)
        elif link[1] == "==":
            good &= (gap / 4 >= -error) & (error < np.inf)
        elif link[1] in ("<", ">", "!="):
            good &= gap > error
        elif link in plan.unsolved:
            good &= gap >= error
        else:
            good &= np.where(error < 0.5, gap >= -error, (gap >= 0) & (error < np.inf))
    return good


@lru_cache(maxsize=256)
def plan_for(
    links: tuple[Link, ...], variables: tuple[str, ...], integers: frozenset[str], variant: int = 0
) -> Plan:
    """A plan that solves the hypotheses with the signs seen on a first, rougher cloud."""
    known: dict[Expr, Values] = {}

    @cache
    def probes() -> dict[str, Array]:
        simple = [link for link in links if len(variables_of(link)) == 1 or _solvable(link)]
        rough = make_plan(simple, variables, integers, constant_sign)
        points = walk(rough, PROBES, RandomChoice(np.random.default_rng(variant)))
        return select(points, admissible(rough, points, {}))

    @cache
    def sign(expr: Expr) -> int:
        if not expr.variables:
            return constant_sign(expr)
        values, error = evaluate(expr, probes(), known)
        return int((values > error).any()) - int((values < -error).any())

    return make_plan(links, variables, integers, sign, variant)


def _solvable(link: Link) -> bool:
    return all(solve(link, name).complete for name in variables_of(link))


def select(points: Points, which: Any) -> dict[str, Array]:
    return {name: values[which] for name, values in points.items()}


def joined(*clouds: Points) -> dict[str, Array]:
    return {name: np.concatenate([cloud[name] for cloud in clouds]) for name in clouds[0]}


def sample(
    hypotheses: Sequence[Relation], variables: Sequence[str], integers: Collection[str], count: int, seed: int
) -> dict[str, Array]:
    """Up to `count` admissible points, as one array for each variable; fewer or none in a thin region."""
    links = links_of(hypotheses)
    names = tuple(sorted(frozenset(variables).union(*map(variables_of, links))))
    choice = RandomChoice(np.random.default_rng(seed % 2**64))
    cloud = {name: np.empty(0) for name in names}
    for variant, size in enumerate((count + count // 4, 2 * count, 4 * count) if names else ()):
        plan = plan_for(links, names, frozenset(integers), variant)
        points = walk(plan, size, choice)
        cloud = joined(cloud, select(points, admissible(plan, points, {})))
        if 2 * len(cloud[names[0]]) >= count:
            break
    return select(cloud, slice(count))


def sample_claim(claim: Claim, count: int, seed: int) -> dict[str, Array]:
    return sample(claim.hypotheses, claim.variables, claim.integer, count, seed)
