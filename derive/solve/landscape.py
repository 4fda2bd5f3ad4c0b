"""A formula to maximise over a region, and an uncertified search for its highest point in doubles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from time import monotonic
from typing import NamedTuple

import numpy as np

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, number, variable
from derive.formula.tree import replace as put
from derive.numeric.arrays import Array, Points, approximate, evaluate
from derive.search.descent import Descent
from derive.search.plan import Plan, links_of
from derive.search.sampling import admissible, joined, plan_for, sample, select

SAMPLES = 3000
CHAINS = 24
GENERATIONS = 100
PATIENCE = 4  # generations without a gain, for each variable, before the search stops


@dataclass(frozen=True)
class Landscape:
    """Its formulas are in the free variables alone."""

    height: Expr
    hypotheses: tuple[Relation, ...]
    integer: frozenset[str]

    @staticmethod
    def within(claim: Claim, height: Expr) -> Landscape:
        return Landscape(height, claim.hypotheses, frozenset(claim.integer))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted(self.height.variables.union(*(h.variables for h in self.hypotheses))))

    @cached_property
    def plan(self) -> Plan:
        return plan_for(links_of(self.hypotheses), self.variables, self.integer)

    @cached_property
    def region(self) -> Claim:
        """A claim that holds wherever the height is defined."""
        return self.claim(Relation.of(self.height, "<=", self.height))

    def claim(self, show: Relation) -> Claim:
        present = show.variables.union(*(h.variables for h in self.hypotheses))
        return Claim(show, self.hypotheses, sorted(self.integer & present))

    def cloud(self, seed: int) -> dict[str, Array]:
        return sample(self.hypotheses, self.variables, self.integer, SAMPLES, seed)

    def assuming(self, *relations: Relation) -> Landscape:
        return replace(self, hypotheses=(*self.hypotheses, *relations))

    def fixing(self, values: Mapping[Expr, Expr]) -> Landscape:
        hypotheses = tuple(h.replace(values) for h in self.hypotheses)
        return Landscape(put(self.height, values), hypotheses, self.integer)


class Peak(NamedTuple):
    point: dict[str, Expr]
    height: float  # less its rounding error, so that noise is never mistaken for height
    fixed: tuple[str, ...] = ()  # variables that were put at 1 without loss


def _heights(landscape: Landscape, points: Points) -> Array:
    value, error = evaluate(landscape.height, points)
    with np.errstate(all="ignore"):
        return np.nan_to_num(value - error, nan=-np.inf, neginf=-np.inf)


def climb(landscape: Landscape, seed: int, start: Mapping[str, Expr] | None = None) -> Peak | None:
    """The highest point found from `start`, or else from a sample. None if no admissible point was met."""
    if not landscape.variables:
        return Peak({}, float(_heights(landscape, {})[0]))
    if start is None:
        cloud = landscape.cloud(seed)
    else:
        cloud = {name: approximate(start[name], {}) for name in landscape.variables}
        cloud = select(cloud, admissible(landscape.plan, cloud, {}))
    heights, rng = _heights(landscape, cloud), np.random.default_rng(seed)
    if not len(heights):
        return None
    # Half the chains start at the very best points, and the others spread out over lesser hills.
    rivals = rng.integers(0, len(heights), (16, CHAINS // 2))
    spread = rivals[heights[rivals].argmax(axis=0), np.arange(CHAINS // 2)]
    starts = select(cloud, np.concatenate([np.argsort(-heights, kind="stable")[: CHAINS // 2], spread]))
    descent = Descent(landscape.plan, (number(0), ">=", landscape.height), starts, rng, free=1.0)
    record, idle = -np.inf, 0
    for _ in descent.generations(GENERATIONS):
        height = _heights(landscape, descent.best()).max()
        record, idle = (height, 0) if height - 1e-13 * abs(height) > record else (record, idle + 1)
        if idle > PATIENCE * len(landscape.variables):
            break
    points = joined(descent.best(), starts)
    heights = _heights(landscape, points)
    best = int(heights.argmax())
    return Peak(
        {name: number(Fraction(column[best])) for name, column in points.items()}, float(heights[best])
    )


def normalised(landscape: Landscape, peak: Peak, seed: int, deadline: float) -> Peak:
    """Where a whole curve of points is highest, as by homogeneity, the one with the most variables at 1."""
    for name in landscape.variables:
        if len(landscape.variables) > 1 and monotonic() < deadline:
            narrowed = landscape.fixing({variable(name): number(1)})
            other = climb(narrowed, seed)
            if other and other.height >= peak.height - 1e-7 * abs(peak.height):
                point = peak.point | other.point | {name: number(1)}
                landscape, peak = narrowed, Peak(point, other.height, (*peak.fixed, name))
    return peak


def tails(landscape: Landscape, seed: int) -> list[Relation]:
    """Cases that cut the low tails, where calculus has room, off the hills, where intervals do best."""
    if not 1 <= len(landscape.variables) <= 2:
        return []
    cloud = landscape.cloud(seed)
    heights, cuts = _heights(landscape, cloud), []
    top = heights.max(initial=-np.inf)
    for name, values in cloud.items() if np.isfinite(top) else ():
        for way, operator in ((1, ">"), (-1, "<")):
            outer = way * values[np.isfinite(heights)]
            edges = ((way * values[heights >= top - drop * abs(top)]).max() for drop in (0.5, 0.1, 0.01))
            edge = next((x for x in edges if abs(x) < 1e12 and (outer > x + 1e-3 * abs(x)).sum() > 20), None)
            if edge:
                cuts.append(Relation.of(variable(name), operator, number(Fraction(f"{way * edge:.3g}"))))
    return cuts
