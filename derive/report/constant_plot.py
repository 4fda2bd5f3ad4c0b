"""Plot a constant over a parameter's range, one curve for each route."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from derive.errors import InputError, suggestion
from derive.formula.tree import Expr, number, variable
from derive.numeric.point import Number, Undecided, Undefined, value_at
from derive.numeric.value import evaluate
from derive.paper.certainty import surely_true
from derive.paper.parts import Constant
from derive.paper.settings import Setting
from derive.paper.statement import Statement
from derive.report.canvas import doubles, math_label, paper_axes, shade

STEPS = 120


def plot_constant(statement: Statement, name: str, ax: Axes | None = None) -> Axes:
    """Draw a constant against the one parameter that has a range; the others need values.

    For example, `plot_constant(paper.set(alpha="1/2..4", C_M=16)["theorem-1"], "c")`.
    """
    constants = statement.paper.select(statement.id).constants
    if not (routes := [constant for constant in constants if constant.name == name]):
        cause = f"it has no constant '{name}'{suggestion(name, [constant.name for constant in constants])}"
        raise InputError(cause, (statement.id,))
    routes = routes[:1] if routes[0].on_every_route else routes
    swept, fixed = _parameters(routes)
    x, logarithmic = _places(swept, swept.name in routes[0].integer)
    points = [fixed | {swept.name: place} for place in x]
    heights, scale = doubles([_value(constant, point) for constant in routes for point in points])
    curves, places = heights.reshape(len(routes), -1), np.array([float(evaluate(place)) for place in x])
    if np.isnan(curves).all():
        needs = ", ".join(map(str, routes[0].hypotheses))
        raise InputError(f"no point of {swept} meets the hypotheses: {needs}", (statement.id,))
    with paper_axes(ax) as ax:
        for constant, curve, style in zip(routes, curves, cycle(("-", "--", "-.")), strict=False):
            label = "every route" if constant.on_every_route else constant.route
            ax.plot(
                places, curve, linestyle=style, label=label.replace("$", r"\$") or math_label(variable(name))
            )
        shade(ax, places, np.isnan(curves).all(axis=0), "0.4", "outside the hypotheses")
        if logarithmic:
            ax.set_xscale("log")
            ax.tick_params(which="minor", labelbottom=False)
        if 0 < 20 * np.nanmin(curves) < np.nanmax(curves):
            ax.set_yscale("log")
        values = [f"{math_label(variable(key))} = {math_label(value)}" for key, value in fixed.items()]
        title = statement.title.replace("$", r"\$") + ": " * bool(values) + ", ".join(values)
        ax.set(xlabel=math_label(variable(swept.name)), ylabel=math_label(variable(name)) + scale)
        ax.set(title=title, xlim=(places[0], places[-1]))
        ax.legend()
    return ax


def _parameters(routes: list[Constant]) -> tuple[Setting, dict[str, Expr]]:
    settings = {name: setting for constant in routes for name, setting in constant.settings.items()}
    if unset := sorted({name for constant in routes for name in constant.parameters} - settings.keys()):
        raise InputError(f"{routes[0].name} depends on {', '.join(unset)}: set a value or a range for each")
    ranges = [setting for setting in settings.values() if not setting.value]
    if len(ranges) != 1:
        raise InputError(f"give exactly one of the parameters of {routes[0].name} a range LOW..HIGH")
    return ranges[0], {name: setting.value for name, setting in settings.items() if setting.value}


def _places(swept: Setting, integer: bool) -> tuple[list[Expr], bool]:
    """Places along the range, and whether they are spread on a log scale."""
    ends = [evaluate(end) for end in (swept.low, swept.high) if end]
    if len(ends) < 2 or not -1e300 < float(ends[0]) < float(ends[1]) < 1e300:
        raise InputError("a plot needs a bounded range, with LOW below HIGH", (str(swept),))
    low, high = map(float, ends)
    logarithmic = 0 < 50 * low < high
    spread = (np.geomspace if logarithmic else np.linspace)(low, high, STEPS + 1).tolist()
    if integer:
        inside = sorted({round(x) for x in spread if low <= round(x) <= high})
        if len(inside) < 2:
            raise InputError("the range holds fewer than two integers", (str(swept),))
        return list(map(number, inside)), logarithmic
    first, last = ([end] if end else [] for end in (swept.low, swept.high))
    return [*first, *(number(Fraction(x)) for x in spread[1:-1]), *last], logarithmic


def _value(constant: Constant, point: dict[str, Any]) -> Number | None:
    with suppress(Undefined, Undecided):
        if all(surely_true(h, point) for h in constant.hypotheses if h.variables <= point.keys()):
            return value_at(constant.expression, point, 24)
    return None
