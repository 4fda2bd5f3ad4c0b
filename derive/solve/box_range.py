"""The greatest value of a formula on a box, by monotonicity and branch and bound."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count
from time import monotonic
from typing import NamedTuple

from derive.formula.tree import NEGATED, Expr, Relation, number, variable
from derive.formula.tree import replace as put
from derive.kernel.boxes import cut_point
from derive.kernel.goal import Fact, ProofError
from derive.kernel.paths import TIME, Tail
from derive.kernel.terms import canonical
from derive.numeric.interval import INF, MINUS_INF, End, Interval, exact
from derive.numeric.point import leaf
from derive.search.plan import links_of
from derive.search.region import Link
from derive.solve.box_forms import below_rounding, direction, simplified
from derive.solve.landscape import Landscape, climb
from derive.solve.ridge import ridge_bound
from derive.solve.slopes import Box, Slopes, Survey, relations_of, slopes
from derive.solve.ties import without_ties

GAP = exact(4) / 10**7  # the relative width at which the search stops
MAX_CUTS = 100
FARTHEST = exact(10**300)  # a half-line is not cut past this, as each cut squares its end
FEW_BOXES, BOXES_A_ROUND, MAX_BOXES = 15, 40, 5000


class Top(NamedTuple):
    """The greatest value lies in [low, high]. It is at least `low` at `point`, or on the way to `limits`."""

    low: End
    high: End
    point: dict[str, End]
    limits: dict[str, End]
    doubtful: Box | None = None  # if known: the greatest value is `low`, or that on this box

    @property
    def tight(self) -> bool:
        return self.low is INF or (self.low is not MINUS_INF and self.high <= self.low + abs(self.low) * GAP)


@dataclass(frozen=True)
class _Part:
    height: Expr
    box: Box
    active: tuple[Fact, ...]  # the conditions that may fail in the box
    limits: dict[str, End]  # variables that have gone to an open end, leaving `height` as the limit
    cuts: int = 0


def _is_open(span: Interval, way: int) -> bool:
    return span.high_open or span.high is INF if way > 0 else span.low_open or span.low is MINUS_INF


def _at_corner(part: _Part, found: Slopes) -> Expr:
    """Intervals cannot tell on which side of a jump, or of the edge of its domain, a single point lies."""
    low, high = found.value[:2]
    blurred = not (found.defined and found.value.bounded) or high > low + abs(low) * GAP
    if not blurred or any(part.box[name].low != part.box[name].high for name in part.height.variables):
        return part.height
    return without_ties(put(part.height, {variable(n): leaf(part.box[n].low) for n in part.height.variables}))


class _Search:
    def __init__(self, integers: Collection[str]) -> None:
        self.integers = integers
        self.best = Top(MINUS_INF, INF, {}, {})
        self.waiting: list[tuple[End, int, _Part, str, Survey]] = []
        self.exact_at: _Part | None = None  # a single point whose height is exactly `best.low`
        self.order = count()

    def _centre(self, box: Box) -> dict[str, End]:
        centre = {}
        for name, span in box.items():
            middle = span.low if span.low == span.high else cut_point(span)
            centre[name] = exact(int(middle.floor())) if name in self.integers else middle
        return centre

    def visit(self, part: _Part, point: dict[str, End]) -> None:
        """Take the height at a point of the part as a lower bound, if the point is certainly admissible."""
        box = {name: Interval.point(x) for name, x in point.items()}
        survey = Survey(box)
        found = survey.slopes(part.height)
        if found.defined and box == part.box:
            # At a corner, roots often come out even, and then the value should be exact.
            term = canonical(put(part.height, {variable(name): leaf(x) for name, x in point.items()}))
            found = found._replace(value=Interval.point(exact(term.value))) if term.op == "num" else found
        allowed = all(_holds(fact, survey.slopes(fact.term)) for fact in part.active)
        if allowed and found.defined and found.value.low > self.best.low:
            self.best = Top(found.value.low, INF, point, part.limits)
            self.exact_at = part if found.value.low == found.value.high and box == part.box else None

    def _to_open_end(self, part: _Part, name: str, way: int) -> _Part | None:
        """Where the height only rises towards an end that is left out, its limit there takes its place."""
        end = part.box[name].high if way > 0 else part.box[name].low
        path = TIME * way if end is INF or end is MINUS_INF else leaf(end) - number(way) / TIME
        rest = {other: span for other, span in part.box.items() if other != name}
        # Rounding has no limits, but a lower bound that tends to infinity is enough.
        for height in dict.fromkeys([part.height, below_rounding(part.height, part.box)]):
            with suppress(ProofError):
                limit = Tail(relations_of(rest)).limit_along({variable(name): path}, height, (), ())
                if isinstance(limit, Expr):
                    return (
                        _Part(limit, rest, (), part.limits | {name: end}) if height is part.height else None
                    )
                if limit > 0:
                    self.best = Top(INF, INF, self._centre(rest), part.limits | {name: end})
        return None

    def _narrowed(self, part: _Part, found: Slopes, conditions: list[Slopes]) -> _Part | None:
        """A face of the box, or a limit at its edge, that holds its greatest value."""
        faces, open_ends = {}, []
        for name, span in part.box.items():
            if span.low == span.high or not found.defined:
                continue
            pulls = [c.plain[name] for c in (found, *conditions) if name in c.plain]
            if not pulls:
                faces[name] = Interval.point(self._centre({name: span})[name])
            elif (way := direction(pulls[0])) and all(direction(pull) == way for pull in pulls):
                if _is_open(span, way):
                    open_ends.append((name, way))
                else:
                    faces[name] = Interval.point(span.high if way > 0 else span.low)
        if faces:
            return replace(part, box={**part.box, **faces})
        limits = (
            self._to_open_end(part, *end) for end in open_ends if not part.active and self.best.low is not INF
        )
        return next(filter(None, limits), None)

    def add(self, part: _Part, earlier: Survey | None = None) -> None:
        centre = self._centre(part.box)
        survey = Survey(part.box, centre, earlier)
        found = survey.slopes(part.height)
        conditions = {fact: survey.slopes(fact.term) for fact in part.active}
        if found.value.high <= self.best.low or any(_fails(f, c.value) for f, c in conditions.items()):
            return
        conditions = {fact: slopes for fact, slopes in conditions.items() if not _holds(fact, slopes)}
        part = replace(part, active=tuple(conditions))
        if (height := _at_corner(part, found)) is not part.height:
            return self.add(replace(part, height=height))
        if all(f.is_inequality for f in conditions) and (
            face := self._narrowed(part, found, [*conditions.values()])
        ):
            return self.add(face, survey)
        wide = [name for name, span in part.box.items() if span.low != span.high]
        if not (wide and found.defined and not conditions):
            self.visit(part, centre)
        elif (middle := survey.at_centre(part.height).low) > self.best.low:
            self.best = Top(middle, INF, centre, part.limits)
        if self.exact_at is part:
            return
        gradient = found.relative or found.plain
        wide = [name for name in wide if abs(centre[name]) < FARTHEST]
        spreads = {
            n: gradient.get(n, Interval()).absolute().high * (part.box[n].high + -part.box[n].low)
            for n in wide
        }
        if wide and INF not in spreads.values() and not conditions:
            chosen = max(wide, key=spreads.__getitem__)
        else:
            chosen = wide[part.cuts % len(wide)] if wide else ""
        heapq.heappush(self.waiting, (-found.value.high, next(self.order), part, chosen, survey))

    def cut(self, part: _Part, name: str, survey: Survey) -> None:
        span, at = part.box[name], self._centre(part.box)[name]
        above = at + 1 if name in self.integers else at
        for half in (span.meet(Interval(MINUS_INF, at)), span.meet(Interval(above, INF))):
            if not half.empty:
                self.add(replace(part, box={**part.box, name: half}, cuts=part.cuts + 1), survey)

    @property
    def top(self) -> Top:
        return self.best._replace(
            high=max(self.best.low, -self.waiting[0][0]) if self.waiting else self.best.low
        )

    def run(self, whole: _Part, boxes: int, deadline: float) -> Top:
        for name, span in whole.box.items() if not whole.active else ():
            line = {other: Interval.point(x) for other, x in self._centre(whole.box).items()} | {name: span}
            for way in (way for way in (-1, 1) if _is_open(span, way) and self.best.low is not INF):
                if end := self._to_open_end(replace(whole, box=line), name, way):
                    self.add(end)
        self.add(whole)
        return self.go_on(whole, boxes, deadline)

    def is_over(self, deadline: float) -> bool:
        if not self.waiting or self.top.tight or monotonic() > deadline:
            return True
        return not self.waiting[0][3] or self.waiting[0][2].cuts > MAX_CUTS

    def go_on(self, whole: _Part, boxes: int, deadline: float) -> Top:
        for _ in range(boxes):
            if self.is_over(deadline):
                break
            self.cut(*heapq.heappop(self.waiting)[2:])
        left = [part for high, _, part, *_ in self.waiting if -high > self.best.low]
        if not left or any(part.limits for part in left):
            return self.top._replace(doubtful=None)
        return self.top._replace(
            doubtful={n: reduce(Interval.join, [p.box[n] for p in left]) for n in whole.box}
        )


def _as_written(link: Link) -> Fact:
    """Not in canonical form, which would forget where the sides are undefined."""
    left, operator, right = link
    return Fact(right - left if "<" in operator else left - right, operator.replace("<", ">"))


def _holds(fact: Fact, found: Slopes) -> bool:
    return found.defined and found.value.satisfies(fact.operator)


def _fails(fact: Fact, value: Interval) -> bool:
    return value.negated().satisfies(NEGATED[fact.operator].replace("<", ">"))


def _ceiling(reached: Top, deadline: float, height: Expr, box: Box) -> End | None:
    search = _Search(())
    search.best = reached
    high = search.run(_Part(height, box, (), {}), BOXES_A_ROUND, deadline).high
    return high if reached._replace(high=high).tight else None


def _in_rounds(search: _Search, whole: _Part, deadline: float) -> Top:
    """Each time that the doubt retreats to a face of the box, a ridge is sought on that face."""
    top, faces = search.run(whole, BOXES_A_ROUND, deadline), set[frozenset[str]]()
    for _ in range(MAX_BOXES // BOXES_A_ROUND):
        if search.is_over(deadline):
            break
        if (box := top.doubtful) and top.low is not MINUS_INF:
            face = frozenset(name for name, span in box.items() if span.low == span.high)
            if face not in faces:
                faces.add(face)
                high = ridge_bound(whole.height, box, top.point, partial(_ceiling, top, deadline))
                if high is not None:
                    return top._replace(high=high)
        top = search.go_on(whole, BOXES_A_ROUND, deadline)
    return top


def greatest_on_box(
    height: Expr, box: Box, integers: Collection[str], conditions: Sequence[Relation], seconds: float
) -> Top:
    """Over the points of the box that satisfy `conditions`, and at which the height is defined."""
    deadline, facts = monotonic() + seconds, tuple(map(_as_written, links_of(conditions)))
    top = _Search(integers).run(_Part(height, box, facts, {}), FEW_BOXES, deadline)
    if top.tight or top.high is MINUS_INF or monotonic() > deadline:
        return top
    if slopes(height, box).defined:
        height = simplified(height, box)
    search = _Search(integers)
    search.best = top
    if peak := climb(Landscape(height, (*relations_of(box), *conditions), frozenset(integers)), 0):
        point = {
            n: min(max(exact(peak.point[n].value), span.low), span.high)
            for n, span in box.items()
            if n in peak.point
        }
        if len(point) == len(box) and not any(box[n].meet(Interval.point(x)).empty for n, x in point.items()):
            search.visit(_Part(height, box, facts, {}), point)
    return _in_rounds(search, _Part(height, box, facts, {}), deadline)
