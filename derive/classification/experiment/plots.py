"""The paper's figures. Each function draws on the axes given, or on new ones, and returns them."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from derive import InputError, evaluate, math_label, paper_axes
from derive.classification.flagship import paper

from .comparison import Experiment, Settings
from .estimate import context
from .trials import FAMILIES

DECADES = 15  # of probability, in the plot of the function
LOWER_COLOUR = "#CC79A7"
BOUND_STYLES: dict[str, dict[str, Any]] = {
    "Theorem 1, textbook": {"color": "#0072B2"},
    "Theorem 1, sharp": {"color": "#D55E00"},
    "Chernoff on this net": {"color": "#009E73", "linestyle": "-."},
    "two-point upper": {"color": "#E69F00", "linestyle": "--"},
}


def plot_confidence(experiment: Experiment, ax: Axes | None = None) -> Axes:
    """P(excess risk >= lambda) between its bounds, with the critical level of each route."""
    with paper_axes(ax) as ax:
        _draw(ax, experiment, lambda p: max(float(p), 1e-300))
        ax.set(ylim=(10.0**-DECADES, 4), ylabel=r"$P(d(\hat f) \geq \lambda)$")
        _legend(ax)
    return ax


def plot_exponent(experiment: Experiment, ax: Axes | None = None) -> Axes:
    """-log P(excess risk >= lambda)/n on log axes, where the theory predicts the slope theta."""
    n = experiment.rows[0].estimate.n

    def exponent(p: Decimal) -> float:
        return -float(context().ln(p)) / n if 0 < p < 1 else math.nan

    with paper_axes(ax) as ax:
        _draw(ax, experiment, exponent)
        found = [
            (e.level, exponent(e.probability)) for e in (r.estimate for r in experiment.rows) if e.probability
        ]
        if found := [point for point in found if point[1] > 0]:
            (first, _), (last, height) = found[0], found[-1]
            x = np.geomspace(math.sqrt(first * last), last, 2)
            label = rf"slope $\theta = {experiment.theta:.3g}$"
            ax.plot(x, 6 * height * (x / last) ** experiment.theta, color="0.5", linewidth=2.2, label=label)
            ax.set_ylim(bottom=max(ax.get_ylim()[0], min(height for _, height in found) / 30))
        ax.set_ylabel(r"$-\log P(d(\hat f) \geq \lambda)\,/\,n$")
        _legend(ax)
    return ax


def _draw(ax: Axes, experiment: Experiment, height: Callable[[Decimal], float]) -> None:
    """The estimates and the bounds against lambda, each probability at its `height`."""
    if experiment.swept not in FAMILIES[experiment.family].levels:
        raise InputError("this plot needs a range of levels, as in lambda=1/1000..1/10")
    rows = experiment.rows
    levels = [row.estimate.level for row in rows]
    # No excess risk is above 1, so a critical level beyond that is left out.
    span = [
        *levels,
        *(b.critical_level for b in rows[0].bounds if b.critical_level and b.critical_level <= 1),
    ]
    ax.set(xscale="log", yscale="log", xlabel=r"$\lambda$", xlim=(min(span) / 1.15, max(span) * 1.15))
    ax.tick_params(which="minor", labelleft=False)
    fixed = experiment.fixed
    shown = (
        f"{math_label(k)} = {math_label(fixed[k])}" for k in ("n", "alpha", "C_M", "beta", "b") if k in fixed
    )
    ax.set_title(f"{experiment.title[0].upper()}{experiment.title[1:]}: {', '.join(shown)}")
    _draw_estimates(ax, experiment, height)
    for bounds in zip(*(row.bounds for row in rows), strict=True):
        style = BOUND_STYLES.get(bounds[0].name, {"color": LOWER_COLOUR, "linestyle": "--"})
        heights = [math.nan if bound.value is None else height(bound.value) for bound in bounds]
        if np.isfinite(heights).any():
            ax.plot(levels, heights, label=bounds[0].name, **style)
        if (critical := bounds[0].critical_level) and critical in span:
            label = bounds[0].name.replace("Theorem 1", "critical level")
            ax.axvline(critical, color=style["color"], linestyle=":", linewidth=1, label=label)


def _draw_estimates(ax: Axes, experiment: Experiment, height: Callable[[Decimal], float]) -> None:
    estimates = [row.estimate for row in experiment.rows]
    if exact := [e for e in estimates if e.method == "exact"]:
        heights = [height(e.high) for e in exact]
        ax.plot([e.level for e in exact], heights, color="black", linewidth=1.8, label="exact", zorder=3)
    dots: dict[str, Any] = {"color": "black", "linestyle": "none", "markersize": 3.5, "zorder": 3}
    for method, fill in (("simulation", "black"), ("importance sampling", "white")):
        if hit := [(e, e.probability) for e in estimates if e.method == method and e.probability]:
            x = [e.level for e, _ in hit]
            ax.plot(x, [height(p) for _, p in hit], marker="o", markerfacecolor=fill, label=method, **dots)
            ends = [height(e.low) for e, _ in hit], [height(e.high) for e, _ in hit]
            ax.vlines(x, *ends, color="black", linewidth=0.8)
    if missed := [e for e in estimates if e.probability is None]:
        marker = "v" if height(Decimal("0.1")) < height(Decimal("0.5")) else "^"
        heights = [height(e.high) for e in missed]
        ax.plot([e.level for e in missed], heights, marker=marker, label="no hits: limit", **dots)


def _legend(ax: Axes) -> None:
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=3, columnspacing=1.2)


def plot_rates(set: Settings = (), ax: Axes | None = None) -> Axes:
    """The exponent nu of the critical level n^-nu over (alpha, r), and where it passes 1/2.

    `set` may give ranges for the two, as in {"alpha": "0..10"}.
    """
    model = paper.set(alpha="0..4", r="0..4").set(set)
    grids = {}
    for name, setting in model.settings.items():
        low, high = (float(evaluate(end)) if end else math.nan for end in (setting.low, setting.high))
        if name not in ("alpha", "r") or not 0 <= low < high < 1e100:
            raise InputError("this plot takes bounded, non-negative ranges of alpha and r", (str(setting),))
        grids[name] = np.linspace(low, high, 41)
    formula = model["rates"].formula("nu")
    nu = [[float(evaluate(formula, {"alpha": a, "r": r})) for a in grids["alpha"]] for r in grids["r"]]
    surface = (grids["alpha"], grids["r"], nu)
    with paper_axes(ax) as ax:
        filled = ax.contourf(*surface, levels=np.linspace(0, 1, 21), cmap="RdBu")
        label = rf"$\nu$ = {math_label(formula)} in $\lambda_n = n^{{-\nu}}$"
        ax.figure.colorbar(filled, ax=ax, label=label, ticks=np.linspace(0, 1, 5))
        if np.min(nu) < 1 / 2 < np.max(nu):
            ax.contour(*surface, levels=[1 / 2], colors="black", linewidths=1.4)
            ax.plot([], [], color="black", label=r"$\nu = 1/2$: faster than $n^{-1/2}$ below this line")
            ax.legend(loc="lower right")
        ax.set(xlabel=r"margin exponent $\alpha$", ylabel="entropy exponent $r$")
    return ax
