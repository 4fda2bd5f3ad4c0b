"""Choose the free tuning of a bound, in floating point. A poor choice costs sharpness, never soundness."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from derive.formula.tree import Expr, Relation, call, replace, variable
from derive.numeric.arrays import Array, Mask, approximate
from derive.search.region import Link

DECADES = 100  # n, lambda and the tuning are sought between 10^-DECADES and 10^DECADES
_COMPARE: dict[str, Any] = {
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "==": np.equal, "!=": np.not_equal,
}  # fmt: skip


def best_tuning(
    failure: Expr,
    conditions: Sequence[Relation],
    point: Mapping[str, Expr],
    level: Expr | None,
    wanted: str,
    name: str,
) -> Decimal | None:
    """The `name` that makes `wanted` least: the failure, or the n or lambda that brings it to `level`."""
    values = {variable(key): value for key, value in point.items()}
    # The failure itself underflows long before its logarithm does.
    exponent = replace(failure.args[0] if failure.op == "exp" else call("log", failure), values)
    links = [link for condition in conditions for link in condition.replace(values).links]

    def holds(link: Link, points: dict[str, Array]) -> Mask:
        # Plain doubles, in which an overflow stays infinite and so still compares rightly.
        return _COMPARE[link[1]](approximate(link[0], points), approximate(link[2], points))

    def log_failure(points: dict[str, Array]) -> Array:
        result = approximate(exponent, points)
        allowed: Mask = ~np.isnan(result)
        for link in links:
            allowed = allowed & holds(link, points)
        return np.where(allowed, result, np.inf)

    def cost(tunings: Array) -> Array:
        if level is None:
            return log_failure({name: tunings})
        target = approximate(call("log", level), {name: tunings})
        low = np.full_like(tunings, 0 if wanted == "n" else -DECADES)
        high = np.full_like(tunings, DECADES)
        # A condition that holds for the least value sets an upper limit, past which the search turns back.
        ceilings = {link: holds(link, {name: tunings, wanted: 10**low}) for link in links}
        for _ in range(50):
            middle = (low + high) / 2
            points = {name: tunings, wanted: 10**middle}
            past = log_failure(points) <= target
            for link, is_ceiling in ceilings.items():
                past = past | (is_ceiling & ~holds(link, points))
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        return np.where(log_failure({name: tunings, wanted: 10**high}) <= target, high, np.inf)

    tunings = np.logspace(-DECADES, DECADES, 2001)
    for _ in range(4):
        costs = cost(tunings)
        best = int(np.argmin(costs))
        if costs[best] == np.inf:
            return None
        # Rounded before they are tried, as the best one may lie at the edge of what is allowed.
        chosen, around = f"{tunings[best]:.6g}", tunings[[max(best - 1, 0), min(best + 1, len(tunings) - 1)]]
        tunings = np.array([float(f"{tuning:.6g}") for tuning in np.geomspace(around[0], around[1], 101)])
    return Decimal(chosen)
