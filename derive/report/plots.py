"""Plot the sides of a claim around its counterexample or its tightest point."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from derive.formula.tree import Expr, variable
from derive.numeric.point import Number, decimal
from derive.report.canvas import doubles, math_label, paper_axes, shade
from derive.report.section import Section, best_section, tightest_point
from derive.search.result import Result, Verdict

LONGEST_LABEL = 60  # characters of a formula in a legend
MOST_FIXED = 6  # variables named in the title
MARKS = {Verdict.REFUTED: "counterexample", Verdict.UNDEFINED: "undefined here"}


def plot_claim(result: Result, ax: Axes | None = None, *, along: str | None = None) -> Axes:
    """Draw each side against one variable, the others held at the counterexample or the tightest point.

    `along` names the variable; by default it is one along which the claim turns from false to true.
    """
    claim = result.claim
    section = best_section(claim, result.witness or result.tightest or tightest_point(claim), along)
    places = section.grid()
    x, x_label = _abscissa(section, places)
    values = [section.value(side, place) for side in claim.conclusion.sides for place in places]
    heights, y_scale = doubles(values)
    sides = heights.reshape(-1, len(places))
    states = np.array([section.state(place) for place in places])
    if (states != "outside").sum() > 2:
        sides[:, states == "outside"] = np.nan
    dots: Any = {"marker": "o", "markersize": 3} if section.integer and len(places) < 60 else {}
    with paper_axes(ax) as ax:
        for index, (side, style) in enumerate(zip(sides, cycle(("-", "--", "-.")), strict=False)):
            ax.plot(x, side, linestyle=style, label=_side_label(claim.show.sides, index), **dots)
        _frame(ax, sides)
        failing = "undefined or false" if result.verdict == Verdict.UNDEFINED else "claim fails"
        shade(ax, x, states == "fails", "#D55E00", failing)
        shade(ax, x, states == "outside", "0.4", "outside the hypotheses")
        mark = MARKS.get(result.verdict, "tightest point found")
        ax.axvline(x[places.index(section.centre)], color="black", linewidth=0.7, linestyle=":", label=mark)
        ax.set(xlabel=x_label, ylabel=f"value{y_scale}", xlim=(x[0], x[-1]), title=_title(section))
        gap_lines = _magnify_gap(ax, section, places, x, sides) if len(sides) == 2 else []
        handles = [*ax.get_legend_handles_labels()[0], *gap_lines]
        ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
    return ax


def _abscissa(section: Section, places: list[Number]) -> tuple[Any, str]:
    name = math_label(variable(section.name))
    if (places[-1] - places[0]) * 1000 < abs(section.centre):
        x, scale = doubles([place - section.centre for place in places])
        return x, f"offset of {name} from {_value_label(section.point[section.name])}{scale}"
    x, scale = doubles(places)
    return x, f"{name}{scale}"


def _value_label(value: Expr) -> str:
    if len(text := str(value)) > 24:
        return "…" if value.variables else f"about {decimal(value, 4)}"
    return f"${text}$" if set(text) <= set("0123456789./-") else math_label(value)


def _title(section: Section) -> str:
    fixed = sorted(section.claim.conclusion.variables - {section.name})
    values = section.point | section.followers
    parts = [f"{math_label(variable(name))} = {_value_label(values[name])}" for name in fixed]
    return ", ".join(parts[:MOST_FIXED] + ["…"] * (len(parts) > MOST_FIXED))


def _side_label(sides: Sequence[Expr], index: int) -> str:
    if len(str(sides[index])) <= LONGEST_LABEL:
        return math_label(sides[index])
    return ("left side", "right side")[index] if len(sides) == 2 else f"side {index + 1}"


def _frame(ax: Axes, heights: Any) -> None:
    """Fit the axis to these heights, on a log scale if a plain one would flatten most of them."""
    known = heights[np.isfinite(heights)]
    if not known.size or np.ptp(known) <= 1e-9 * np.abs(known).max():
        return
    if known.min() > 0 and np.quantile(known, 0.45) < known.max() / 300:
        ax.set(yscale="log", ylim=(known.min() / 2, known.max() * 2))
        return
    # A pole is cut off.
    low, high = np.quantile(known, (0.05, 0.95))
    if 0 < high - low < np.ptp(known) / 4:
        ax.set_ylim(max(known.min(), 2 * low - high), min(known.max(), 2 * high - low))


def _magnify_gap(ax: Axes, section: Section, places: list[Number], x: Any, sides: Any) -> list[Any]:
    """Where the two curves cannot be told apart, add their difference on an axis of its own."""
    low, high = ax.get_ylim()
    if ax.get_yscale() == "log" or (np.abs(sides[0] - sides[1]) > (high - low) / 40).any():
        return []
    left, right = section.claim.conclusion.sides
    gaps, scale = doubles([section.value(left - right, place) for place in places])
    gaps[np.isnan(sides[0])] = np.nan
    if not np.nan_to_num(gaps).any():
        return []
    twin = ax.twinx()
    twin.axhline(0, color="0.6", linewidth=0.5)
    twin.set_ylabel(f"left − right{scale}")
    return list(twin.plot(x, gaps, color="0.25", linewidth=0.9, label="left − right (right axis)"))
