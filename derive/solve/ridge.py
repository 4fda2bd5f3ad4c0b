"""Bound a formula whose greatest value is taken along a whole curve, where two cases of a min meet.

No box fits such a curve. If a part of the formula is constant along it, that part becomes a coordinate,
and one case bounds the formula on each side of its value.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from derive.formula.tree import Expr, subexpressions, variable
from derive.formula.tree import replace as put
from derive.kernel.normal import normal
from derive.kernel.terms import ZERO, canonical
from derive.numeric.arrays import approximate
from derive.numeric.interval import INF, MINUS_INF, End, Interval, enclose
from derive.numeric.point import leaf
from derive.search.region import isolate
from derive.solve.box_forms import as_powers, cases_in, pull, simplified
from derive.solve.slopes import Box, context_of, slopes

# A certain upper bound of a formula on a box, if it is close enough to the greatest value known.
Ceiling = Callable[[Expr, Box], End | None]

_LEVEL = variable("level along the ridge")  # no formula can use this name


def _coordinates(height: Expr, box: Box) -> Iterator[tuple[Expr, str, Expr]]:
    """A part, one of its variables, and that variable as a formula of the part's level and the others."""
    parts = (part for part in subexpressions(height) if len(part.variables) > 1 and not cases_in(part))
    for part in sorted(parts, key=lambda part: part.size):
        for name in sorted(part.variables):
            for bound in isolate((part, "==", _LEVEL), name):
                yield part, name, bound.value


def _is_level(moved: Expr, box: Box, point: Mapping[str, End]) -> bool:
    """Whether the height seems to stay the same when one variable moves a little. This only saves time."""
    at = {name: np.full(3, float(x)) for name, x in point.items()}
    for name in box.keys() - {_LEVEL.name}:
        values = approximate(moved, at | {name: at[name] * np.array([1, 0.999, 1.001])})
        if any(math.isclose(values[0], value, rel_tol=1e-9) for value in values[1:]):
            return True
    return False


def _single_cases(height: Expr, box: Box) -> Iterator[Expr]:
    """Upper bounds of the height, each with one argument in place of a min or max."""
    for inner in sorted(cases_in(height), key=lambda inner: -inner.size):
        if pull(height, inner, box) == (1 if inner.op == "min" else -1):
            yield from (put(height, {inner: argument}) for argument in inner.args)


def _on_one_side(height: Expr, box: Box, ceiling: Ceiling) -> End | None:
    bounds = (ceiling(as_powers(simplified(case, box), box), box) for case in _single_cases(height, box))
    return next((bound for bound in bounds if bound is not None), None)


def ridge_bound(height: Expr, box: Box, peak: Mapping[str, End], ceiling: Ceiling) -> End | None:
    """An upper bound on the box, if the ridge through `peak` gives one that `ceiling` accepts."""
    wide = {name: span for name, span in box.items() if span.low != span.high}
    height = put(height, {variable(name): leaf(box[name].low) for name in box.keys() - wide.keys()})
    if not (cases_in(height) and wide.keys() <= peak.keys() and slopes(height, wide).defined):
        return None
    at_peak = {name: Interval.point(peak[name]) for name in wide}
    for part, name, inverse in _coordinates(height, wide):
        level, span = enclose(part, at_peak), slopes(part, wide).value
        moved = put(put(height, {part: _LEVEL}), {variable(name): inverse})
        # It holds the image of the box, and more.
        around = {other: s for other, s in wide.items() if other != name} | {_LEVEL.name: span}
        if not (level.bounded and _is_level(moved, around, {**peak, _LEVEL.name: level.low})):
            continue
        undone = normal(canonical(put(inverse, {_LEVEL: part}) - variable(name)), context_of(wide))
        if undone is not ZERO or not slopes(inverse, around).defined:
            continue
        sides = span.meet(Interval(MINUS_INF, level.low)), span.meet(Interval(level.low, INF))
        bounds = [_on_one_side(moved, around | {_LEVEL.name: s}, ceiling) for s in sides if not s.empty]
        found = [bound for bound in bounds if bound is not None]
        if len(found) == len(bounds):
            return max(found)
    return None
