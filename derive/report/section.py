"""A claim along one variable, the others held at a point. In exact numbers, so that any scale can be seen."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
from flint import fmpq

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import read_expression
from derive.formula.tree import Expr, Relation, variable
from derive.kernel.witness import certify, is_admissible
from derive.numeric.arrays import approximate
from derive.numeric.point import PRECISIONS, Number, Undecided, Undefined, rational_of, value_at
from derive.paper.certainty import surely_true
from derive.search.plan import links_of, variables_of
from derive.search.region import isolate
from derive.search.sampling import sample_claim

State = Literal["holds", "fails", "outside"]
STEPS = 200
QUICK = PRECISIONS[:-1]


@dataclass(frozen=True)
class Section:
    claim: Claim
    point: dict[str, Expr]
    name: str
    centre: Number

    @property
    def integer(self) -> bool:
        return self.name in self.claim.integer

    @cached_property
    def followers(self) -> dict[str, Expr]:
        """Variables that must move too, to keep the equations among the hypotheses true."""
        found: dict[str, Expr] = {}
        for link in links_of(self.claim.hypotheses):
            if link[1] == "==" and variables_of(link) & {self.name, *found}:
                taken = {self.name, *found}.union(*(value.variables for value in found.values()))
                roots = (
                    (other, root.value)
                    for other in sorted(variables_of(link) - taken)
                    for root in isolate(link, other)
                    if surely_true(Relation.of(variable(other), "==", root.value), self.point)
                )
                found.update(islice(roots, 1))
        return found

    def _at(self, x: Number) -> dict[str, Any]:
        return self.point if x == self.centre else {**self.point, **self.followers, self.name: x}

    def state(self, x: Number) -> State:
        if not is_admissible(self.claim, self._at(x), QUICK):
            return "outside"
        return "fails" if certify(self.claim, self._at(x), QUICK) else "holds"

    def value(self, expr: Expr, x: Number) -> Number | None:
        try:
            return value_at(expr, self._at(x), 24)
        except (Undefined, Undecided):
            return None

    def _edge(self, direction: int, states: tuple[State, ...]) -> Number:
        """How far the states last from the centre, within twice its size."""

        def within(offset: Number) -> bool:
            return self.state(self.centre + direction * self._step(offset)) in states

        size = abs(self.centre) or fmpq(1)
        reach = 2 * max(size, fmpq(1))
        near = [size / 16**k for k in range(25, 0, -1)] + [reach / 2**k for k in range(5, 30, 3)]
        inside = fmpq(0)
        for outside in sorted([*near, *(scale * k / 16 for scale in (size, reach) for k in range(1, 17))]):
            if not within(outside):
                break
            inside = outside
        for _ in range(12 if 0 < inside < outside else 0):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if within(middle) else (inside, middle)
        return self.centre + direction * self._step(inside)

    def _step(self, offset: Number) -> Number:
        return fmpq(offset.floor()) if self.integer else offset

    @cached_property
    def admissible(self) -> tuple[Number, Number]:
        return self._edge(-1, ("holds", "fails")), self._edge(1, ("holds", "fails"))

    @cached_property
    def failing(self) -> tuple[Number, Number]:
        if self.state(self.centre) != "fails":
            return self.centre, self.centre
        return self._edge(-1, ("fails",)), self._edge(1, ("fails",))

    @property
    def merit(self) -> tuple[bool, ...]:
        """Best is a variable that can move, and along which the claim turns from false to true."""
        low, high = self.admissible
        return low < high, self.failing != self.admissible, not self.integer

    def grid(self) -> list[Number]:
        """Places that show the failing stretch with room around it, or else the admissible one."""
        (low, high), (first, last) = self.admissible, self.failing
        if low == high:
            low, high = self.centre - (abs(self.centre) or 1), self.centre + (abs(self.centre) or 1)
        if first < last or (self.integer and self.state(self.centre) == "fails"):
            room = last - first + 3 * self.integer
            low, high = max(low, first - room), min(high, last + room)
        margin = (high - low) / 25
        places = (low - margin + (high - low + 2 * margin) * k / STEPS for k in range(STEPS + 1))
        return sorted({self.centre, *map(self._step, places)})


def best_section(claim: Claim, point: dict[str, Expr], along: str | None) -> Section:
    names = sorted(claim.conclusion.variables)
    if along is not None and along not in names:
        raise InputError(f"'{along}' is no variable of the claim's sides{suggestion(along, names)}")
    sections = []
    for name in [along] if along else names:
        with suppress(Undecided):
            value = value_at(point[name])
            if (centre := rational_of(value if isinstance(value, fmpq) else value.mid())) is not None:
                sections.append(Section(claim, point, name, centre))
    if not sections:
        raise InputError("there is no variable to draw the claim along, or its value is too large")
    return max(sections, key=lambda section: section.merit)


def tightest_point(claim: Claim) -> dict[str, Expr]:
    """Among sampled points of moderate size, the one where the sides are closest, in few digits."""
    cloud = sample_claim(claim, 4000, 0)
    if not cloud or not len(sizes := np.array(list(cloud.values())).T):
        raise InputError("no admissible point was found to draw the claim around")
    with np.errstate(all="ignore"):
        decades = np.abs(np.log10(np.abs(np.where(sizes == 0, 1, sizes)))).max(axis=1)
        gaps = np.full(len(sizes), np.inf)
        for left, _, right in claim.conclusion.links:
            a, b = approximate(left, cloud, {}), approximate(right, cloud, {})
            gaps = np.fmin(gaps, np.abs(a - b) / np.maximum(np.abs(a) + np.abs(b), 1))
    best = sizes[np.lexsort((decades, gaps, decades > decades.min() + 1.5))[0]]
    for digits in (2, 3, 6, 17):
        point = {name: read_expression(f"{x:.{digits}g}") for name, x in zip(cloud, best, strict=True)}
        if is_admissible(claim, point):
            break
    return point
