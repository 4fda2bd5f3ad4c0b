"""Constants at every point of a grid.

Doubles with a running error bound give the values, with a margin a thousand times that bound. Wherever they
cannot tell a hypothesis or enough digits, exact arithmetic and Arb take over.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, number, replace, variable
from derive.kernel.terms import canonical
from derive.kernel.witness import is_admissible
from derive.numeric.arrays import Values, approximate, evaluate
from derive.numeric.interval import fraction
from derive.numeric.point import Undecided, Undefined, decimal, value_at
from derive.paper.constants import range_of
from derive.paper.parts import Constant
from derive.paper.ranges import Range, fractional
from derive.paper.settings import Setting
from derive.search.sampling import margin
from derive.solve.attainment import plainest
from derive.solve.ties import without_ties

DEFAULT_POINTS = 5
MAX_POINTS = 1_000_000
SAFETY = 1000
SMALL_GRID = 300  # up to this many points, a value that lies on a printed decimal is checked for being exact
Texts = NDArray[Any]  # of str


@dataclass(frozen=True)
class Column:
    """Each array broadcasts to the grid, with one axis for each of its parameters."""

    constant: Constant
    lower: Texts  # decimals, rounded down; "" where there is no value
    upper: Texts
    outside: Texts  # why there is no value; "" where there is one


@dataclass(frozen=True)
class Grid:
    axes: dict[str, list[Expr]]
    columns: list[Column]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    def flat(self, texts: Texts) -> list[str]:
        """One entry for each point, the last parameter changing fastest."""
        return np.broadcast_to(texts, self.shape).ravel().tolist()


def _axis(setting: Setting, count: int, integer: bool) -> list[Expr]:
    where = Range((setting,), frozenset([setting.name] * integer))
    span = where.box[setting.name]
    if not span.bounded:
        raise InputError("a grid needs a range with two ends", (str(setting),))
    low, high = map(fraction, span[:2])
    steps = count - 1 + span.low_open + span.high_open
    points = [low + (high - low) * (k + span.low_open) / steps for k in range(count)]
    values = map(number, dict.fromkeys(Fraction(round(x)) if integer else x for x in points))
    name, formula = variable(setting.name), where.formulas[variable(setting.name)]
    return [x if formula is name else plainest(replace(formula, {name: x})) for x in values]


def _axes(chosen: Sequence[Constant], counts: Mapping[str, int]) -> dict[str, list[Expr]]:
    ranged = {n: s for c in chosen for n, s in c.settings.items() if not s.value and n in c.bears_on}
    if not ranged:
        raise InputError("a grid needs a constant with all its parameters set, and one of them to LOW..HIGH")
    for name in counts.keys() - ranged.keys() - {""}:
        raise InputError(
            f"'{name}' is not set to a range on which a constant depends{suggestion(name, ranged)}", ("grid",)
        )
    sizes = {name: counts.get(name, counts.get("", DEFAULT_POINTS)) for name in ranged}
    if min(sizes.values()) < 2 or math.prod(sizes.values()) > MAX_POINTS:
        raise InputError(
            f"a grid has at least 2 points a parameter, and at most {MAX_POINTS:,} in all", ("grid",)
        )
    integer = {name for constant in chosen for name in constant.integer}
    return {name: _axis(ranged[name], sizes[name], name in integer) for name in sorted(ranged, key=str.lower)}


def _printed(values: Any, digits: int) -> Texts:
    return np.array([f"%.{digits}g" % x for x in values.ravel().tolist()], object).reshape(values.shape)


class _Tabulator:
    def __init__(self, axes: dict[str, list[Expr]], digits: int) -> None:
        self.axes, self.digits = axes, digits
        doubles = [[approximate(x, {})[0] for x in axis] for axis in axes.values()]
        self.points = dict(zip(axes, np.meshgrid(*doubles, indexing="ij", sparse=True), strict=True))
        self.known: dict[Expr, Values] = {}
        self.holds, self.values = cache(self._holds), cache(self._values)

    def _point(self, index: Any) -> dict[str, Expr]:
        return {name: axis[i] for (name, axis), i in zip(self.axes.items(), index, strict=True)}

    def _holds(self, hypothesis: Relation) -> Any:
        margins = [margin(link, self.points, self.known) for link in hypothesis.links]
        holds: Any = True
        fails: Any = False
        for (gap, error), operator in zip(margins, hypothesis.operators, strict=True):
            holds = holds & (gap > SAFETY * error) & (operator != "==")
            fails = fails | (gap < -SAFETY * error)
        holds, claim = np.array(holds), Claim(hypothesis, hypothesis)
        for index in np.argwhere(~(holds | fails)):
            holds[tuple(index)] = is_admissible(claim, self._point(index))
        return holds

    def _exactly(self, expression: Expr, index: Any) -> tuple[str, str]:
        at = without_ties(replace(expression, {variable(name): x for name, x in self._point(index).items()}))
        try:
            value_at(at)
            return decimal(canonical(at), self.digits, "down"), decimal(canonical(at), self.digits, "up")
        except (Undefined, Undecided):
            return "", ""

    def _values(
        self, expression: Expr, allowed: tuple[tuple[Relation, Relation], ...]
    ) -> tuple[Texts, Texts, Texts]:
        value, error = evaluate(expression, self.points, self.known)
        outside = np.full([1] * len(self.axes), "", object)
        for hypothesis, text in allowed:
            outside = np.where(self.holds(hypothesis), outside, f"outside the hypothesis {text}").astype(
                object
            )
        value, error, outside = np.broadcast_arrays(value, error, outside)
        with np.errstate(all="ignore"):
            reach = SAFETY * error + 1e-14 * np.abs(value)
            unit = 10.0 ** (np.floor(np.log10(np.abs(value) + 2 * reach)) - self.digits + 1)
            down, up = np.floor((value - reach) / unit), np.ceil((value + reach) / unit)
            usable = (reach < unit / 4) & (np.abs(np.log10(unit)) < 250)
            lower, upper = _printed(down * unit, self.digits), _printed(up * unit, self.digits)
        inside = outside == ""
        small = math.prod(map(len, self.axes.values())) <= SMALL_GRID
        for index in np.argwhere(inside & (~usable | ((up - down > 1) & small))):
            lower[tuple(index)], upper[tuple(index)] = self._exactly(expression, index)
        outside = np.where(inside & (lower == ""), "it has no value that can be computed", outside).astype(
            object
        )
        return np.where(outside == "", lower, ""), np.where(outside == "", upper, ""), outside

    def column(self, constant: Constant) -> Column:
        where = range_of(constant)
        values = {name: value for name, value in where.formulas.items() if not value.variables}
        if broken := fractional(where):
            blank = np.full([1] * len(self.axes), "", object)
            return Column(constant, blank, blank, blank + str(broken[0]))
        placed = ((h.replace(values), h) for h in constant.hypotheses)
        allowed = tuple(pair for pair in placed if pair[0].variables <= self.axes.keys())
        return Column(constant, *self.values(replace(constant.expression, values), allowed))


def tabulate(chosen: Sequence[Constant], counts: Mapping[str, int], digits: int = 8) -> Grid:
    """The constants whose parameters are all set, at evenly spaced values of each one that is set to a range.

    `counts` is the number of points for each parameter, or under "" for all the others.
    """
    complete = [constant for constant in chosen if constant.settings.keys() >= set(constant.parameters)]
    tabulator = _Tabulator(_axes(complete, counts), digits)
    varying = [c for c in complete if not tabulator.axes.keys().isdisjoint(c.bears_on)]
    return Grid(tabulator.axes, [tabulator.column(constant) for constant in varying])
