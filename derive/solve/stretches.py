"""Where conditions on one variable hold among very many of its values, without assuming monotonicity."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from derive.formula.tree import NEGATED, Expr, Relation, fold, number, variable
from derive.kernel.terms import canonical, summands
from derive.kernel.witness import is_true
from derive.numeric.interval import Interval, exact
from derive.numeric.point import Undecided
from derive.search.plan import links_of
from derive.solve.slopes import Survey

MAX_BOXES = 3000
MAX_FACTORS = 200


class Stretch(NamedTuple):
    """The conditions hold at each index from `low` to `high`, or fail at each; None if unsettled."""

    low: int
    high: int
    holds: bool | None


def _without_binomials(expr: Expr, name: str) -> Expr:
    """For a whole variable, binomial(2*n, 3) as a product, which has slopes between the integers."""

    def whole(term: Expr) -> bool:
        parts = summands(term).items()
        return all(m in (variable(name), number(1)) and c.denominator == 1 and c >= 0 for m, c in parts)

    def step(node: Expr, args: list[Expr]) -> Expr:
        if node.op == "binomial" and args[0].variables and not args[1].variables:
            top, k = map(canonical, args)
            if whole(top) and k.op == "num" and whole(k) and 1 <= k.value <= MAX_FACTORS:
                parts = (args[0] - i for i in range(int(k.value)))
                return Expr("mul", (number(Fraction(1, math.factorial(int(k.value)))), *parts))
        return Expr(node.op, tuple(args)) if args else node

    return fold(expr, step)


class Line:
    """The values `scale(index)` of one variable, rising with the index; by default the index itself."""

    def __init__(
        self,
        conditions: Sequence[Relation],
        point: Mapping[str, Expr],
        name: str,
        scale: Callable[[int], Fraction] | None = None,
    ) -> None:
        fixed = {variable(other): value for other, value in point.items() if other != name}
        self.links = [Relation.of(*link).replace(fixed) for link in links_of(conditions)]
        self.name, self.whole, self.scale = name, scale is None, scale or Fraction
        gaps = {link: link.sides[0] - link.sides[1] for link in self.links}
        self.gaps = {link: _without_binomials(gap, name) if self.whole else gap for link, gap in gaps.items()}
        self._at = cache(self._at_index)

    def _at_index(self, link: Relation, index: int) -> bool | None:
        try:
            return is_true(link, {self.name: number(self.scale(index))})
        except Undecided:
            return None

    def _between(self, link: Relation, low: int, high: int, survey: Survey) -> bool | None:
        if low == high or not link.variables:
            return self._at(link, low if link.variables else 0)
        (operator,), found = link.operators, survey.slopes(self.gaps[link])
        for holds, relation in ((True, operator), (False, NEGATED[operator])):
            value = found.value.negated() if "<" in relation else found.value
            if (found.defined or not holds) and value.satisfies(relation.replace("<", ">")):
                return holds
        slope = found.plain.get(self.name, Interval.point(exact(0)))
        if found.defined and operator not in ("==", "!=") and (slope.low >= 0 or slope.high <= 0):
            return self._at(link, low) if self._at(link, low) == self._at(link, high) else None
        return None

    def _holds(self, low: int, middle: int, high: int) -> bool | None:
        start, centre, end = (exact(self.scale(index)) for index in (low, middle, high))
        survey, settled = Survey({self.name: Interval(start, end)}, {self.name: centre}), True
        for link in self.links:
            if (holds := self._between(link, low, high, survey)) is False:
                return False
            settled = settled and bool(holds)
        return settled or None

    def stretches(self, low: int, high: int, backwards: bool = False) -> Iterator[Stretch]:
        """They cover the indices from `low` to `high`, in order."""
        pending, boxes = [(low, high)], 0
        while pending:
            (low, high), boxes = pending.pop(), boxes + 1
            middle = math.isqrt(low * high) if self.whole and 0 < 4 * low < high else (low + high) // 2
            holds = self._holds(low, middle, high)
            if holds is not None or low == high or boxes > MAX_BOXES:
                yield Stretch(low, high, holds)
            else:
                halves = [(low, middle), (middle + 1, high)]
                pending += halves if backwards else halves[::-1]
