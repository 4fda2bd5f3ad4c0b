"""Look for an admissible point where a claim is false or undefined. The kernel certifies what is found."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, combinations, count, islice, product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.tree import NEGATED, Expr, call, subexpressions
from derive.kernel.calculus import derivative
from derive.kernel.terms import canonical
from derive.kernel.witness import Failure, certify, is_admissible
from derive.numeric.arrays import Array, Mask, Points, Values, evaluate
from derive.numeric.point import PRECISIONS, Point
from derive.search.descent import Descent, tightness
from derive.search.extremes import Explorer
from derive.search.guessing import closed_forms, decimal_of
from derive.search.placing import place_near
from derive.search.plan import Plan, links_of, variables_of
from derive.search.refutation import refutation, result_at
from derive.search.region import ZERO, Link, domain_conditions
from derive.search.result import Result
from derive.search.sampling import PLAIN, RandomChoice, Sweep, admissible, margin, plan_for, select, walk

# Each item is a point worth certifying, or None to let the caller look at the clock.
Suspects = Iterator[Point | None]

STRICT = ("<", ">", "!=")
MAX_DIFFERENTIATED_SIZE = 150
MAX_PLAIN_SIZE = 15
ROUNDS = 60
SWEEP, SWEEPS_A_ROUND, MAX_SWEPT_AIMS = 30_000, 8, 3
PLAN_VARIANTS = 5
ON_END = 1e-12  # a double this near a closed end stands for the end
AT_ROOT = 1e-11  # how well bisection locates a tie
SECONDS_FOR_A_PLAINER_WITNESS = 0.5


class Effort(NamedTuple):
    chains: int
    generations: int
    tries: int
    tolerance: float  # how well the end of a descent locates a tie; 0 to guess no closed forms


BRIEF, NARROW, DEEP = Effort(32, 10, 1, 0.0), Effort(24, 45, 4, 1e-6), Effort(64, 60, 4, 1e-6)


def _negated(link: Link) -> Link:
    return link[0], NEGATED[link[1]], link[2]


def _stationary(goal: Link) -> Iterator[Link]:
    """Where the sides touch without crossing, each derivative of the gap is 0."""
    gap = goal[0] - goal[2]
    for name in sorted(gap.variables) if gap.size <= MAX_DIFFERENTIATED_SIZE else ():
        with suppress(InputError):  # floor and the like have no derivative
            yield derivative(canonical(gap), name), "==", ZERO


def _plainest_first(points: Points, chosen: Mask) -> Iterator[dict[str, float]]:
    """The distinct chosen points, those made of plain numbers first."""
    if not chosen.any():
        return
    values = np.array(list(points.values()))[:, chosen]
    place = np.minimum(np.searchsorted(PLAIN, values), len(PLAIN) - 1)
    oddness = (
        6 * (PLAIN[place] != values) + np.abs(np.log(np.abs(values) + (values == 0))) + (values <= 0) / 4
    )
    seen = set()
    for column in np.argsort(oddness.sum(axis=0), kind="stable"):
        if (point := tuple(values[:, column].tolist())) not in seen:
            seen.add(point)
            yield dict(zip(points, point, strict=True))


class _Search:
    def __init__(self, claim: Claim, seed: int) -> None:
        self.claim, self.hypotheses = claim, links_of(claim.hypotheses)
        self.rng, self.random = np.random.default_rng(seed % 2**64), Random(seed)
        self.shown = claim.conclusion.links
        conditions = dict.fromkeys(link for link, _ in domain_conditions(*claim.conclusion.sides))
        self.conditions = [link for link in conditions if link[0].variables]

    def _plan_for(self, links: Iterable[Link], variant: int) -> Plan:
        return plan_for(tuple(links), self.claim.variables, frozenset(self.claim.integer), variant)

    def plan(self, variant: int = 0, *aims: Link) -> Plan:
        return self._plan_for((*self.hypotheses, *aims), variant)

    def cloud(self, plan: Plan, size: int, plain: float) -> dict[str, Array]:
        points = walk(plan, size, RandomChoice(self.rng, plain))
        return select(points, admissible(plan, points, {}))

    def inspect(self, plan: Plan, points: Points, tries: int, tolerance: float = 0.0) -> Suspects:
        """Exact points near those that clearly fail, tie where they must not, or are beyond doubles."""
        known: dict[Expr, Values] = {}
        failing: Any = np.isnan(
            [evaluate(side, points, known).value for side in self.claim.conclusion.sides]
        ).any(axis=0)
        tied, doubtful = np.zeros_like(failing), np.zeros_like(failing)
        for goal in self.shown:
            gap, error = margin(goal, points, known)
            failing |= gap < -2 * error
            doubtful |= gap < error
        for point in islice(_plainest_first(points, failing), 2 * tries):
            yield place_near(plan, {name: decimal_of(x) for name, x in point.items()}, ON_END)
        for goal in (*self.shown, *self.conditions):
            if goal[1] in STRICT:
                gap, error = margin(goal, points, known)
                tied |= (gap <= 8 * error) & (error < np.inf)
        for point in islice(_plainest_first(points, tied), tries):
            yield from self._exactly(plan, point, tolerance)
        for point in islice(_plainest_first(points, doubtful & ~tied), tries if tolerance else 1):
            yield from self._exactly(plan, point, 0.0)

    def _exactly(self, plan: Plan, point: dict[str, float], tolerance: float) -> Suspects:
        """A tie survives only at the very point, which may be irrational."""
        decimals = {name: decimal_of(x) for name, x in point.items()}
        yield place_near(plan, decimals, ON_END, exact=True)
        if tolerance:
            guesses = [
                [c] if c.height_bits() < 14 else [*islice(closed_forms(point[name], tolerance), 3), c]
                for name, c in decimals.items()
            ]
            for guess in islice(product(*guesses), 6):
                yield place_near(plan, dict(zip(point, guess, strict=True)), ON_END, exact=True)

    def descend(self, plan: Plan, goal: Link, cloud: Points, effort: Effort, free: float) -> Suspects:
        """Minimise the goal's gap from points of the cloud, and inspect where that ends."""
        size = len(cloud[self.claim.variables[0]])
        if not size:
            return
        # Each chain starts at the best of a few points: the best of all are too much alike.
        scores = tightness(goal, cloud, {}, self.random.randrange(2))
        rivals = self.rng.integers(0, size, (self.random.choice((2, 4, 16)), effort.chains))
        starts = select(cloud, rivals[scores[rivals].argmin(axis=0), np.arange(effort.chains)])
        descent = Descent(plan, goal, starts, self.rng, free)
        for _ in descent.generations(effort.generations):
            if (descent.score < 0).any():
                break
            yield None
        ends = descent.best()
        yield from self.inspect(
            plan, select(ends, admissible(self.plan(), ends, {})), effort.tries, effort.tolerance
        )

    def through_hypothesis(self, link: Link, variant: int) -> Suspects:
        """For a thin region: start where `show` fails, and work towards an unsolved hypothesis."""
        others = [other for other in self.hypotheses if other != link]
        plan = self._plan_for([*others, _negated(self.random.choice(self.shown))], variant)
        yield from self.descend(plan, _negated(link), self.cloud(plan, 500, plain=0.1), DEEP, free=1)

    def aims(self) -> list[Link]:
        """Conditions to add to the hypotheses, so that the sampler lands where claims tend to fail."""
        goals = [*self.shown, *self.conditions]
        aims = [_negated(goal) for goal in goals if goal[1] != "=="]
        aims += [(left, "==", right) for left, operator, right in goals if operator in ("<", ">")]
        aims += [aim for goal in self.shown if goal[1] in STRICT for aim in _stationary(goal)]
        for node in subexpressions(*self.claim.conclusion.sides):
            if node.op in ("min", "max"):
                aims += [(a, "==", b) for a, b in islice(combinations(node.args, 2), 6)]
            elif node.op in ("abs", "tan"):
                aims.append((node.args[0] if node.op == "abs" else call("cos", *node.args), "==", ZERO))
            elif node.op in ("floor", "ceil"):
                aims += [(node.args[0], "==", ZERO + k) for k in (1, 2)]
            elif node.op == "pow" and node.args[0].op == "add":  # the bottom of a narrow well
                aims.append((node.args[0], "==", ZERO))
        return [aim for aim in dict.fromkeys(aims) if variables_of(aim)]

    def sweeps(self, aims: list[Link]) -> Iterator[Suspects]:
        """Consecutive integers, also with the last one as near as it can be to where an aim is met."""
        equations = [
            (aim,) for aim in aims if aim[1] == "==" and variables_of(aim) <= set(self.claim.integer)
        ]
        for batch in count() if self.claim.integer else ():
            for plan in dict.fromkeys(self.plan(0, *aim) for aim in [(), *equations[:MAX_SWEPT_AIMS]]):
                points = walk(plan, SWEEP, Sweep(plan, SWEEP, batch, self.rng))
                points = select(points, admissible(self.plan(), points, {}))
                yield self.inspect(self.plan(), points, 3)

    def quick(self) -> Suspects:
        plan = self.plan()
        cloud = self.cloud(plan, 512, plain=0.4)
        yield from self.inspect(plan, cloud, 3)
        for goal in self.shown[:3]:
            if goal[1] != "==":
                yield from self.descend(plan, goal, cloud, BRIEF, free=0.9)

    def thorough(self) -> Suspects:
        """Every method in turn, again and again, with the variables in other orders."""
        aims, random = self.aims(), self.random
        sweeps = self.sweeps(aims)
        edges = [link for link in self.conditions if link[0].op != "var"]
        for turn in range(ROUNDS):
            variant, goal = turn % PLAN_VARIANTS, self.shown[turn % len(self.shown)]
            plan = self.plan(variant)
            cloud = self.cloud(plan, 3000, plain=0.3)
            yield from self.inspect(plan, cloud, 6, AT_ROOT)
            for sweep in islice(sweeps, SWEEPS_A_ROUND):
                yield from chain(sweep, [None])
            yield from self.descend(plan, goal, cloud, DEEP, random.choice((1, 1, 0.8, 0.5)))
            for aim in aims[8 * turn :][:8] or random.sample(aims, min(2, len(aims))):
                aimed = self.plan(variant, aim)
                yield from self.inspect(aimed, self.cloud(aimed, 300, plain=0.7), 3, AT_ROOT)
                yield None
            for _ in range(3):
                yield from Explorer(self.claim, plan, goal, random).suspects(25, 50)
            for tie in [goal] * (goal[1] in STRICT) + random.sample(edges, min(1, len(edges))):
                yield from self.descend(
                    plan, tie, self.cloud(plan, 200, plain=1), NARROW, random.choice((0, 0.5, 1))
                )
            if unsolved := [link for link in plan.unsolved if link in self.hypotheses and link[1] != "=="]:
                yield from self.through_hypothesis(random.choice(unsolved), variant)


def is_inhabited(claim: Claim, seed: int) -> bool:
    """Whether an admissible point turns up. One in doubles is not enough: it may owe that to rounding."""
    if not (claim.given and claim.variables):
        return not claim.given or is_admissible(claim, {})
    search = _Search(claim, seed)
    with np.errstate(all="ignore"):
        for plan in map(search.plan, range(3)):
            cloud = search.cloud(plan, 128, plain=0.1)
            for row in list(zip(*cloud.values(), strict=True))[::-1][:12]:
                point = place_near(plan, {n: decimal_of(float(x)) for n, x in zip(cloud, row, strict=True)})
                if point and is_admissible(claim, point, PRECISIONS[:2]):
                    return True
    return False


def _formula_size(point: Point) -> int:
    return max((value.size for value in point.values() if isinstance(value, Expr)), default=0)


def find_counterexample(claim: Claim, seconds: float, seed: int, thorough: bool) -> Result | None:
    """A `refuted` or `undefined` result, or None. The quick pass does a small, fixed amount of work."""
    if not claim.variables:
        failure = certify(claim, {})
        return result_at(claim, {}, failure) if failure else None
    deadline, search = time.monotonic() + seconds, _Search(claim, seed)
    # Certified, but delicate or a long formula: kept in case nothing plainer turns up soon.
    awkward: list[tuple[Point, Failure]] = []

    def suspects() -> Suspects:
        yield from search.quick()
        if thorough or awkward:
            yield from search.thorough()

    with np.errstate(all="ignore"):
        for point in suspects():
            if point and (failure := certify(claim, point, PRECISIONS if thorough else PRECISIONS[:3])):
                if not failure.delicate and _formula_size(point) <= MAX_PLAIN_SIZE:
                    return refutation(claim, point, failure)
                awkward.append((point, failure))
                deadline = min(deadline, time.monotonic() + SECONDS_FOR_A_PLAINER_WITNESS)
            if time.monotonic() > deadline:
                break
        best = min(awkward, key=lambda found: (found[1].delicate, _formula_size(found[0])), default=None)
        return refutation(claim, *best) if best else None
