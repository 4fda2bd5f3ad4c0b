"""Build exact points by following a plan, at any magnitude. Untrusted: callers check the finished point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from derive.formula.limits import MAX_DEPTH, MAX_DIGITS
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, number, rational, subexpressions, variable
from derive.kernel.terms import canonical
from derive.numeric.point import Evaluator, Number, Point, Undecided, Undefined, rational_of, scientific
from derive.search.plan import Plan, Step
from derive.search.region import Bound

Coordinate = Any  # an fmpq, or a formula without variables

MAX_DECADES = 1200  # beyond this a number is kept as m*10^k, and nothing is added to it
MAX_EXPONENT = 1e30
BITS = 192
INWARD_DIGITS = 20


def rounded(value: Number, digits: int, rounding: str = "nearest") -> Coordinate:
    if not arb(value).is_finite() or abs(decades(value)) > MAX_EXPONENT:
        raise Undecided
    mantissa, shift = scientific(value, digits, rounding)
    if mantissa == 0:
        return fmpq(0)
    if abs(shift) <= MAX_DECADES:
        return mantissa * fmpq(10) ** int(shift)
    while mantissa % 10 == 0:
        mantissa, shift = mantissa // 10, shift + 1
    power = number(10) ** int(shift)
    return power if mantissa == 1 else rational(int(mantissa)) * power


def decades(value: Number) -> float:
    """log10 of the size, and 0 for 0."""
    return 0.0 if value == 0 else float((abs(arb(value)).upper().log() / arb.const_log10()).mid())


def simplest(closed: Expr) -> Coordinate:
    term = canonical(closed)
    return fmpq(term.value.numerator, term.value.denominator) if term.op == "num" else tidy(term)


def _readable(coordinate: Coordinate) -> bool:
    """Whether it can be typed back in: a digit takes more than three bits."""
    if isinstance(coordinate, fmpq):
        return coordinate.height_bits() <= 3 * MAX_DIGITS
    numbers = (node.value for node in subexpressions(coordinate))
    return coordinate.depth <= MAX_DEPTH and all(_readable(fmpq(*n.as_integer_ratio())) for n in numbers)


class End(NamedTuple):
    value: Number
    formula: Expr
    strict: bool
    inward: int  # 1 at a lower end, -1 at an upper one


class Gene(NamedTuple):
    """A place in any room: 10^decades away from something, which `anchor` selects."""

    anchor: int
    decades: float
    digits: int


# What an anchor can select: each of these ways, on either side, and for the last two any mark.
IN_PROPORTION, FROM_END, FROM_ZERO, ON_END, NEAR_MARK, ON_MARK = WAYS = range(6)
ANCHOR_BITS = 7


class Room:
    """The values left to one variable once those before it are fixed."""

    def __init__(self, step: Step, at: Evaluator, exact: bool) -> None:
        """With `exact`, an irrational end is reached by its formula, and not by a decimal just inside."""
        self.step, self.at, self.exact = step, at, exact
        self.low, self.high = self._end(step.lower, 1), self._end(step.upper, -1)
        self.ends = [end for end in (self.low, self.high) if end]

    def _defined(self, formulas: tuple[Expr, ...]) -> Iterator[tuple[Expr, Number]]:
        for formula in formulas:
            with suppress(Undefined, Undecided):
                if arb(value := self.at.value(formula)).is_finite():
                    yield formula, value

    def _end(self, bounds: tuple[Bound, ...], inward: int) -> End | None:
        best = None
        for bound in bounds:
            for formula, value in self._defined((bound.value,)):
                end = End(value, formula, len(bound.operator) == 1, inward)
                if not best or inward * (value - best.value) > 0 or (end.strict and value == best.value):
                    best = end
        if not (best and self.step.integer) or abs(best.value) > arb(10) ** MAX_DECADES:
            return best
        edge = inward * best.value
        edge = edge if isinstance(edge, fmpq) else rational_of(edge.upper()) or fmpq(0)
        return End(
            fmpq(inward * (edge.floor() + 1 if best.strict else edge.ceil())), best.formula, False, inward
        )

    def value(self, coordinate: Coordinate) -> Number:
        return self.at.value(coordinate) if isinstance(coordinate, Expr) else coordinate

    def contains(self, coordinate: Coordinate) -> bool:
        if self.step.integer and isinstance(coordinate, fmpq) and coordinate.q != 1:
            return False
        value = self.value(coordinate)
        margins = [(end.inward * (value - end.value), end.strict) for end in self.ends]
        return not any(margin < 0 or (strict and not margin > 0) for margin, strict in margins)

    def _coordinate(self, formula: Expr, value: Number) -> Coordinate:
        if (exact := rational_of(value)) is None:
            return simplest(self.at.closed(formula))
        return exact if _readable(exact) else rounded(exact, INWARD_DIGITS)

    def roots(self) -> list[Coordinate]:
        return [
            c
            for c in (self._coordinate(*root) for root in self._defined(self.step.roots))
            if self.contains(c)
        ]

    def on(self, end: End) -> Coordinate:
        """The end itself if it belongs to the room, else a number just inside."""
        if not end.strict and (self.exact or rational_of(end.value) is not None):
            return self._coordinate(end.formula, end.value)
        if not end.strict:
            return rounded(end.value, INWARD_DIGITS, "up" if end.inward > 0 else "down")
        return self.beside(end.value, end.inward * self._scale(end) / 10**12, 1)

    def _scale(self, end: End) -> Number:
        if self.low and self.high:
            return (self.high.value - self.low.value) / 2
        return abs(end.value) if abs(end.value) > 0 else fmpq(1)

    def beside(self, mark: Number, distance: Number, digits: int) -> Coordinate:
        """About mark + distance, with `digits` digits of the distance."""
        if not abs(distance) > 0:
            raise Undecided
        exact = rational_of(mark)
        if exact is not None and exact.height_bits() < 64 and abs(decades(distance)) < MAX_DECADES - digits:
            value = exact + rounded(distance, digits)
        else:
            shared = max(0.0, decades(mark) - decades(distance)) if abs(mark) > 0 else 0
            if not shared <= MAX_DECADES:
                raise Undecided
            value = rounded(mark + distance, digits + int(shared) + (shared > 0))
        return fmpq(value.round()) if self.step.integer and isinstance(value, fmpq) else value

    def nearest(self, target: Coordinate, reach: float = 0.0) -> Coordinate:
        """The target, moved into the room, and onto a closed end that is within the relative `reach`."""
        value = self.value(target)
        if self.step.roots:
            return min(self.roots(), key=lambda root: arb(abs(self.value(root) - value)).mid(), default=None)
        if self.step.integer and isinstance(target, fmpq):
            target = value = fmpq(value.round())
        for end in self.ends:
            margin = end.inward * (value - end.value)
            if (not margin > 0) if end.strict else margin < 0 or (reach and margin < arb(reach) * abs(value)):
                return self.on(end)
        return target

    def at_gene(self, gene: Gene) -> Coordinate:
        if self.step.roots:
            roots = self.roots()
            return roots[gene.anchor % len(roots)] if roots else None
        which, way = divmod(gene.anchor // 2, len(WAYS))
        direction = 1 - 2 * (gene.anchor % 2)
        size = arb(10) ** (abs(gene.decades) if self.step.integer else gene.decades)
        end = self.ends[gene.anchor % len(self.ends)] if self.ends else None
        marks = (
            list(self._defined((*self.step.edges, *map(variable, self.at.point)))) if way >= NEAR_MARK else []
        )
        formula, mark = marks[which % len(marks)] if marks else (number(0), fmpq(0))
        with suppress(Undecided):
            if end and way <= FROM_END:
                value = self.beside(end.value, end.inward * size, gene.digits) if way == FROM_END else None
            elif way == ON_END:
                value = self.on(end) if end else fmpq(0)
            elif way == ON_MARK and marks and not self.step.integer:
                value = self._coordinate(formula, mark)
            else:
                distance = abs(mark) * min(size.mid(), (1 / size).mid()) if abs(mark) > 0 else size
                value = self.beside(mark, direction * distance, gene.digits)
            if value is not None and self.contains(value):
                return value
        if not end:
            return fmpq(0)
        share = arb(10) ** -abs(gene.decades) if len(self.ends) == 2 else size
        with suppress(Undecided):
            if self.contains(
                value := self.beside(end.value, end.inward * self._scale(end) * share, gene.digits)
            ):
                return value
        return self.on(end)


def place(
    plan: Plan, choose: Callable[[Room], Coordinate], exact: bool = False, bits: int = BITS
) -> dict[str, Coordinate] | None:
    """The point that `choose` builds, one variable after another, or None if it gives up with None."""
    point: dict[str, Coordinate] = {}
    with ctx.workprec(bits), suppress(Undecided, Undefined):
        at = Evaluator(point)
        for step in plan.steps:
            if (value := choose(Room(step, at, exact))) is None or not _readable(value):
                return None
            point[step.name] = value
        return point
    return None


def bits_for(point: Point) -> int:
    return BITS + max((c.height_bits() for c in point.values() if isinstance(c, fmpq)), default=0)


def place_near(
    plan: Plan, target: Point, reach: float = 0.0, exact: bool = False
) -> dict[str, Coordinate] | None:
    return place(plan, lambda room: room.nearest(target[room.step.name], reach), exact, bits_for(target))


def place_genes(plan: Plan, genes: Mapping[str, Gene], exact: bool = False) -> dict[str, Coordinate] | None:
    bits = BITS + 4 * int(min(MAX_DECADES, max((abs(gene.decades) for gene in genes.values()), default=0)))
    return place(plan, lambda room: room.at_gene(genes[room.step.name]), exact, bits)
