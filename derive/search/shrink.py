"""Turn a certified point into one that a person would write."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx, fmpq

from derive.formula.text_printer import decimal_text
from derive.formula.tree import Expr, number, rational
from derive.numeric.point import Evaluator, Point, Undecided, excludes_zero
from derive.search.placing import Coordinate, Room, bits_for, decades, place_near, rounded
from derive.search.plan import Plan, Step

_PLAINEST = [fmpq(1), fmpq(0), fmpq(2), fmpq(1, 2), fmpq(-1), fmpq(10), fmpq(1, 10)]
_DIGITS = (1, 2, 3, 4, 6, 9, 13, 18, 30, 60)


@lru_cache(maxsize=1024)
def written(coordinate: Coordinate) -> Expr:
    """1/3 as a fraction, 0.37 as a decimal, and 1 - 1e-30 as a difference."""
    if isinstance(coordinate, Expr):
        return coordinate
    value = Fraction(int(coordinate.p), int(coordinate.q))
    if decimal_text(abs(value)) is None or (value.denominator in (2, 4) and abs(value) < 2):
        return rational(value)
    mark = Fraction(round(4 * value), 4)
    if mark and 0 < abs(value - mark) < Fraction(1, 10**6):
        return written(fmpq(*mark.as_integer_ratio())) + _signed(value - mark)
    return _signed(value)


def _signed(value: Fraction) -> Expr:
    return -number(-value) if value < 0 else number(value)


@lru_cache(maxsize=1024)
def complexity(coordinate: Coordinate) -> tuple[int, int]:
    """The one meaning of "simpler": shorter when written, then made of smaller numbers."""
    if isinstance(coordinate, Expr):
        return len(str(coordinate)), 0
    if coordinate in _PLAINEST:
        return 1, _PLAINEST.index(coordinate) - len(_PLAINEST)
    return len(str(written(coordinate))), coordinate.height_bits()


def _total(point: Point) -> tuple[int, ...]:
    return tuple(map(sum, zip(*map(complexity, point.values()), strict=True)))


def _candidates(room: Room, current: Coordinate) -> Iterator[Coordinate]:
    """Plain numbers, milder magnitudes and roundings, both of the value and of its distance to an end."""
    yield from _PLAINEST
    value = room.value(current)
    closed = [end.value for end in room.ends if isinstance(end.value, fmpq)]
    yield from closed
    near = [end for end in closed if abs(value - end) < abs(value) / 20]
    for mark in (fmpq(0), *near):
        distance = value - mark
        if not excludes_zero(distance):
            continue
        size, direction = decades(distance), 1 if distance > 0 else -1
        for power in sorted({round(size * share) for share in (0.01, 0.125, 0.25, 0.5, 0.75, 1)}, key=abs):
            with suppress(Undecided):
                yield room.beside(mark, direction * arb(10) ** power, 1)
        for digits in _DIGITS:
            roundings = [rounded(distance, digits, way) for way in ("down", "up")]
            yield from (r if mark == 0 else mark + r for r in roundings if mark == 0 or isinstance(r, fmpq))
            if roundings[0] == roundings[1]:
                break


def _simpler_values(step: Step, point: Point) -> list[Coordinate]:
    with ctx.workprec(bits_for(point)):
        room, current = Room(step, Evaluator(point), exact=False), point[step.name]
        limit = complexity(current)
        values = {c for c in _candidates(room, current) if room.contains(c) and complexity(c) < limit}
    return sorted(values, key=lambda c: (complexity(c), str(c)))


def shrink(plan: Plan, point: Point, fails: Callable[[Point], bool], tries: int) -> Point:
    """A simpler point at which `fails` is still true, found in at most `tries` calls."""
    seen: set[tuple[Coordinate, ...]] = set()

    def improves(target: Point, reach: float = 0.0) -> bool:
        nonlocal point
        moved = place_near(plan, target, reach) if len(seen) < tries else None
        if moved is None or tuple(moved.values()) in seen or _total(moved) >= _total(point):
            return False
        seen.add(tuple(moved.values()))
        if not fails(moved):
            return False
        point = moved
        return True

    # Variables that are tied to each other can only be rounded together.
    for digits in _DIGITS[:7]:
        target = {name: rounded(c, digits) if isinstance(c, fmpq) else c for name, c in point.items()}
        if target == point or improves(target) or improves(target, 10.0**-digits):
            break
    for _ in range(3):
        before = point
        for step in plan.steps:
            if not step.roots and point[step.name] not in _PLAINEST[:2] and len(seen) < tries:
                any(improves({**point, step.name: value}) for value in _simpler_values(step, point))
        if point is before or len(point) == 1:
            break
    return point
