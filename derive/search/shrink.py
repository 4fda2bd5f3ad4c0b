"""Turn a certified point into one that a person would write."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx, fmpq

from derive.formula.text_printer import decimal_text
from derive.formula.tree import Expr, number, rational
from derive.numeric.point import Evaluator, Point, Undecided, excludes_zero, leaf
from derive.search.placing import MAX_DECADES, Coordinate, Room, bits_for, decades, place_near, rounded
from derive.search.plan import Plan, Step

MAX_SECONDS = 1.0  # shrinking takes milliseconds, but for very large formulas
MAX_PASSES = 20
_PLAINEST = [fmpq(1), fmpq(0), fmpq(2), fmpq(1, 2), fmpq(-1), fmpq(10), fmpq(1, 10)]
_DIGITS = (1, 2, 3, 4, 6, 9, 13, 18, 30, 60)


@lru_cache(maxsize=1024)
def written(coordinate: Coordinate) -> Expr:
    """1/3 as a fraction, 0.37 as a decimal, and 1 - 1e-30 as a difference."""
    if isinstance(coordinate, Expr):
        return coordinate
    value = leaf(coordinate).value
    dyadic = value.denominator % 5 and (value.denominator > 4 or (value.denominator > 1 and abs(value) < 2))
    if dyadic or decimal_text(abs(value)) is None:
        return rational(value)
    mark = rounded(coordinate, 3)
    if isinstance(mark, fmpq) and 0 < abs(coordinate - mark) < abs(mark) / 10**7:
        return written(mark) + _signed(leaf(coordinate - mark).value)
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
    if complexity(current)[0] == 1:
        return
    value = room.value(current)
    closed = [end.value for end in room.ends if isinstance(end.value, fmpq)]
    yield from closed
    near = [end for end in closed if abs(value - end) < abs(value) / 20]
    yield from (rounded(value * share, 1) for share in (fmpq(1, 2), fmpq(2)))
    for mark in (fmpq(0), *near):
        distance = value - mark
        if not excludes_zero(distance):
            continue
        size, direction = decades(distance), 1 if distance > 0 else -1
        for power in {round(size * share) for share in (0.01, 0.125, 0.25, 0.5, 0.75, 1)}:
            if abs(power) < MAX_DECADES:
                yield mark + direction * fmpq(10) ** power
            elif mark == 0:
                yield rounded(direction * arb(10) ** power, 1)
        for digits in _DIGITS:
            roundings = [rounded(distance, digits, way) for way in ("down", "up")]
            yield from (r if mark == 0 else mark + r for r in roundings if mark == 0 or isinstance(r, fmpq))
            if roundings[0] == roundings[1]:
                break


def _simpler_values(step: Step, point: Point) -> list[Coordinate]:
    current, values = point[step.name], set()
    with ctx.workprec(bits_for(point)), suppress(Undecided):
        room = Room(step, Evaluator(point), exact=False)
        for candidate in _candidates(room, current):
            if (
                candidate != current
                and room.contains(candidate)
                and complexity(candidate) < complexity(current)
            ):
                values.add(candidate)
    return sorted(values, key=lambda c: (complexity(c), str(c)))


def shrink(plan: Plan, point: Point, fails: Callable[[Point], bool]) -> Point:
    """A point that is no less simple, at which `fails` is still true."""
    deadline = time.monotonic() + MAX_SECONDS
    seen: set[tuple[Coordinate, ...]] = set()

    def improves(target: Point, reach: float = 0.0) -> bool:
        nonlocal point
        moved = place_near(plan, target, reach) if time.monotonic() < deadline else None
        if moved is None or tuple(moved.values()) in seen or _total(moved) >= _total(point):
            return False
        seen.add(tuple(moved.values()))
        if not fails(moved):
            return False
        point = moved
        return True

    # Variables that are tied to each other can only be rounded together.
    for digits in _DIGITS[:7] if len(point) > 1 else ():
        target = {name: rounded(c, digits) if isinstance(c, fmpq) else c for name, c in point.items()}
        if target == point or improves(target) or improves(target, 10.0**-digits):
            break
    for _ in range(MAX_PASSES):
        before = point
        for step in plan.steps:
            if not step.roots and point[step.name] not in _PLAINEST[:2] and time.monotonic() < deadline:
                equal = [name for name, c in point.items() if type(c) is fmpq and c == point[step.name]]
                any(
                    improves({**point, **dict.fromkeys(names, value)})
                    for value in _simpler_values(step, point)
                    for names in ([equal, [step.name]] if len(equal) > 1 else [[step.name]])
                )
        if point is before:
            break
    return point
