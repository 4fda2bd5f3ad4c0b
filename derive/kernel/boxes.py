"""Close a goal by cutting the variables' ranges into boxes on which intervals settle it."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache, reduce
from math import log2

from flint import fmpq

from derive.formula.tree import Expr, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.domain import smoothness
from derive.kernel.goal import Fact, Goal, ProofError, require
from derive.kernel.polynomials import expanded
from derive.numeric.interval import INF, MINUS_INF, REALS, End, Interval, enclose
from derive.numeric.taylor import taylor_enclosure

Box = dict[str, Interval]
MAX_CUTS = 200
MAX_PRECISION = 1 << 14


def _size(value: End) -> float:
    """Roughly log2 |value|. It only steers the cuts."""
    if value is INF or value is MINUS_INF or value == 0:
        return -1e9 if value == 0 else 1e9
    return log2(abs(int(value.p))) - log2(int(value.q))


def cut_point(span: Interval) -> End:
    low, high = span.low, span.high
    if low < 0:
        return fmpq(0) if high > 0 else -cut_point(span.negated())
    if high is INF:
        return fmpq(1) if low < 1 else 4 * low if low < 1 << 20 else low * low
    if low > 0 and high > 16 * low:
        return fmpq(2) ** round((_size(low) + _size(high)) / 2)
    return (low + high) / 2


class _Bisection:
    def __init__(self, goal: Goal, bits: int) -> None:
        self.goal, self.target, self.bits = goal, goal.target, bits
        self.names = sorted(goal.target.term.variables)
        self.smooth: set[Fact] | None = None
        if goal.target.is_inequality:
            with suppress(ProofError):
                self.smooth = {f for name in self.names for f in smoothness(goal.target.term, name)}

    def holds(self, fact: Fact, box: Box, known: dict[Expr, Interval]) -> bool:
        return enclose(fact.term, box, self.bits, known).satisfies(fact.operator)

    def remaining(self, box: Box, active: list[Fact], cuts: int) -> list[tuple[Box, list[Fact], int]]:
        """The smaller boxes that settle this one. `active` are the hypotheses that may fail in it."""
        known: dict[Expr, Interval] = {}
        if self.holds(self.target, box, known) or any(self.holds(h.negated(), box, known) for h in active):
            return []
        active = [h for h in active if not self.holds(h, box, known)]
        moving = sorted(frozenset(self.names).union(*[h.term.variables for h in active]))
        moving = [name for name in moving if box[name].low != box[name].high]
        require(moving and cuts < MAX_CUTS, "the boxes have become too small")
        chosen = moving[cuts % len(moving)]
        closed = {name: Interval(span.low, span.high) for name, span in box.items()}
        if self.by_taylor(closed):
            return []
        smooth_box = next((b for b in (closed, box) if self.is_smooth(b)), None)
        if smooth_box:
            slopes = self.slopes(smooth_box, smooth_box is not closed)
            face = smooth_box | {
                name: _lowest_face(smooth_box[name], slope) for name, slope in slopes.items()
            }
            if self.centred(face, slopes).satisfies(self.target.operator):
                return []
            if not active:
                if any(face[name].low == face[name].high for name in moving):
                    return [(face, active, cuts + 1)]
                if all(box[name].bounded for name in moving):
                    chosen = max(
                        moving, key=lambda n: _size(slopes[n].absolute().high * (box[n].high - box[n].low))
                    )
        at, span = cut_point(box[chosen]), box[chosen]
        require(at.height_bits() <= MAX_CUTS, "the boxes have run off to infinity")
        halves = [
            span.meet(Interval(MINUS_INF, at)),
            span.meet(Interval(at, INF, chosen in self.goal.integers)),
        ]
        halves = [half.integers() if chosen in self.goal.integers else half for half in halves]
        return [(box | {chosen: half}, active, cuts + 1) for half in halves if not half.empty]

    def is_smooth(self, box: Box) -> bool:
        known: dict[Expr, Interval] = {}
        return self.smooth is not None and all(self.holds(fact, box, known) for fact in self.smooth)

    def slopes(self, box: Box, near_a_pole: bool) -> Box:
        known: dict[Expr, Interval] = {}
        found = {}
        for name in self.names:
            slope = derivative(self.target.term, name)
            forms = (slope, expanded(slope)) if near_a_pole else (slope,)  # in x*(1/x + 1), x must cancel
            found[name] = reduce(Interval.meet, [enclose(form, box, self.bits, known) for form in forms])
        return found

    def centred(self, box: Box, slopes: Box) -> Interval:
        """The mean value theorem."""
        if not all(box[name].bounded for name in self.names):
            return REALS
        centre = {name: Interval.point((box[name].low + box[name].high) / 2) for name in self.names}
        total = enclose(self.target.term, centre, self.bits)
        for name, slope in slopes.items():
            total = total.plus(slope.times(box[name].plus(centre[name].negated())))
        return total

    def by_taylor(self, box: Box) -> bool:
        if len(self.names) != 1 or not box[self.names[0]].bounded:
            return False
        return taylor_enclosure(self.target.term, box[self.names[0]]).satisfies(self.target.operator)


def _lowest_face(span: Interval, slope: Interval) -> Interval:
    """The end where a monotone function is least, if the span includes that end."""
    if slope.low >= 0 and span.low is not MINUS_INF and not span.low_open:
        return Interval.point(span.low)
    if slope.high <= 0 and span.high is not INF and not span.high_open:
        return Interval.point(span.high)
    return span


@lru_cache(maxsize=256)
def bisect(goal: Goal, boxes: int, bits: int) -> list[Goal]:
    """On each of at most `boxes` boxes, the target holds or a hypothesis fails."""
    require(2 <= bits <= MAX_PRECISION, "the precision is out of range")
    bisection, known = _Bisection(goal, bits), context(goal)
    whole = {name: known.range(variable(name)) for name in goal.variables}
    pending = [(whole, [h for h in goal.hypotheses if h.term.variables], 0)]
    for _ in range(boxes):
        pending += bisection.remaining(*pending.pop())
        if not pending:
            return []
    raise ProofError("more boxes are needed")
