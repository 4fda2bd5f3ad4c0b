"""The greatest value of a formula on a box, by monotonicity and branch and bound."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from time import monotonic
from typing import NamedTuple

from derive.formula.tree import Expr, Relation, number, variable
from derive.formula.tree import replace as put
from derive.kernel.boxes import cut_point
from derive.kernel.goal import Fact, ProofError, facts_of
from derive.kernel.paths import TIME, Tail
from derive.kernel.terms import canonical
from derive.numeric.interval import INF, MINUS_INF, End, Interval, exact
from derive.numeric.point import leaf
from derive.solve.slopes import Box, Slopes, slopes

GAP = exact(1) / 10**7  # the relative width at which the search stops
MAX_BOXES = 4000


class Top(NamedTuple):
    """The greatest value lies in [low, high]. It is at least `low` at `point`, or on the way to `limits`."""

    low: End
    high: End
    point: dict[str, End]
    limits: dict[str, End]

    @property
    def tight(self) -> bool:
        return self.low is INF or (self.low is not MINUS_INF and self.high <= self.low + abs(self.low) * GAP)


@dataclass(frozen=True)
class _Part:
    height: Expr
    box: Box
    active: tuple[Fact, ...]  # the conditions that may fail in the box
    limits: dict[str, End]  # variables that have gone to an open end, leaving `height` as the limit


def _relations(box: Box) -> Iterator[Relation]:
    for name, span in box.items():
        if span.low is not MINUS_INF:
            yield Relation.of(variable(name), ">" if span.low_open else ">=", leaf(span.low))
        if span.high is not INF:
            yield Relation.of(variable(name), "<" if span.high_open else "<=", leaf(span.high))


def _direction(slope: Interval) -> int:
    """The way in which a variable can move without loss; 0 if neither is known to be."""
    return 1 if slope.low >= 0 else -1 if slope.high <= 0 else 0


class _Search:
    def __init__(self, integers: Collection[str]) -> None:
        self.integers = integers
        self.best = Top(MINUS_INF, INF, {}, {})
        self.waiting: list[tuple[End, int, _Part, str]] = []
        self.order = count()

    def _centre(self, box: Box) -> dict[str, End]:
        centre = {}
        for name, span in box.items():
            middle = span.low if span.low == span.high else cut_point(span)
            centre[name] = exact(int(middle.floor())) if name in self.integers else middle
        return centre

    def _visit(self, part: _Part, point: dict[str, End]) -> Slopes:
        """The height at a point. It is a lower bound if the point is certainly admissible."""
        box = {name: Interval.point(x) for name, x in point.items()}
        known: dict[Expr, Slopes] = {}
        found = slopes(part.height, box, known)
        if found.defined and box == part.box and found.value.high > self.best.low:
            # At a corner, roots often come out even, and then the value should be exact.
            term = canonical(put(part.height, {variable(name): leaf(x) for name, x in point.items()}))
            found = found._replace(value=Interval.point(exact(term.value))) if term.op == "num" else found
        if found.defined and found.value.low > self.best.low:
            conditions = [(slopes(f.term, box, known), f.operator) for f in part.active]
            if all(c.defined and c.value.satisfies(operator) for c, operator in conditions):
                self.best = Top(found.value.low, INF, point, part.limits)
        return found

    def _to_open_end(self, part: _Part, name: str, way: int) -> _Part | None:
        """Where the height only rises towards an end that is left out, its limit there takes its place."""
        end = part.box[name].high if way > 0 else part.box[name].low
        path = TIME * way if end is INF or end is MINUS_INF else leaf(end) - number(way) / TIME
        rest = {other: span for other, span in part.box.items() if other != name}
        with suppress(ProofError):
            limit = Tail(_relations(rest)).limit_along({variable(name): path}, part.height, (), ())
            if isinstance(limit, Expr):
                return _Part(limit, rest, part.active, part.limits | {name: end})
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
            elif (way := _direction(pulls[0])) and all(_direction(pull) == way for pull in pulls):
                end, is_open = (span.high, span.high_open) if way > 0 else (span.low, span.low_open)
                if is_open or end is INF or end is MINUS_INF:
                    open_ends.append((name, way))
                else:
                    faces[name] = Interval.point(end)
        if faces:
            return replace(part, box={**part.box, **faces})
        limits = (
            self._to_open_end(part, *end) for end in open_ends if not part.active and self.best.low is not INF
        )
        return next(filter(None, limits), None)

    def add(self, part: _Part) -> None:
        known: dict[Expr, Slopes] = {}
        found = slopes(part.height, part.box, known)
        conditions = {fact: slopes(fact.term, part.box, known) for fact in part.active}
        if found.value.high <= self.best.low or any(_fails(f, c.value) for f, c in conditions.items()):
            return
        conditions = {
            f: c for f, c in conditions.items() if not (c.defined and c.value.satisfies(f.operator))
        }
        part = replace(part, active=tuple(conditions))
        if all(f.is_inequality for f in conditions) and (
            face := self._narrowed(part, found, [*conditions.values()])
        ):
            return self.add(face)
        centre = self._centre(part.box)
        # The mean value theorem about the centre.
        rises = {n: s.times(part.box[n].plus(Interval.point(-centre[n]))) for n, s in found.plain.items()}
        high = self._visit(part, centre).value.high
        high = min(
            found.value.high, sum((rise.high for rise in rises.values()), high) if found.defined else INF
        )
        wide = [name for name, span in part.box.items() if span.low != span.high]
        if wide and all(rises.get(name, Interval()).high is not INF for name in wide) and not conditions:
            chosen = max(wide, key=lambda name: rises[name].high)
        else:
            chosen = wide[next(self.order) % len(wide)] if wide else ""
        heapq.heappush(self.waiting, (-high, next(self.order), part, chosen))

    def cut(self, part: _Part, name: str) -> None:
        span, at = part.box[name], self._centre(part.box)[name]
        above = at + 1 if name in self.integers else at
        for half in (span.meet(Interval(MINUS_INF, at)), span.meet(Interval(above, INF))):
            if not half.empty:
                self.add(replace(part, box={**part.box, name: half}))

    @property
    def top(self) -> Top:
        return self.best._replace(
            high=max(self.best.low, -self.waiting[0][0]) if self.waiting else self.best.low
        )


def _fails(fact: Fact, value: Interval) -> bool:
    opposite = fact.negated()
    return (value.negated() if fact.is_inequality else value).satisfies(opposite.operator)


def greatest_on_box(
    height: Expr, box: Box, integers: Collection[str], conditions: Sequence[Relation], seconds: float
) -> Top:
    """Over the points of the box that satisfy `conditions`, and at which the height is defined."""
    search, deadline = _Search(integers), monotonic() + seconds
    search.add(_Part(height, box, tuple(f for c in conditions for f in facts_of(c)), {}))
    for _ in range(MAX_BOXES):
        if not search.waiting or search.top.tight or not search.waiting[0][3] or monotonic() > deadline:
            break
        search.cut(*heapq.heappop(search.waiting)[2:])
    return search.top
