"""Choose the free tuning of a bound, in floating point. A poor choice costs sharpness, never soundness."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from derive.formula.tree import Expr, Relation, call, replace, variable
from derive.numeric.arrays import Array, Mask, evaluate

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

    def log_failure(points: dict[str, Array]) -> Array:
        result = evaluate(exponent, points).value
        allowed: Mask = ~np.isnan(result)
        for left, relation, right in links:
            allowed = allowed & _COMPARE[relation](
                evaluate(left, points).value, evaluate(right, points).value
            )
        return np.where(allowed, result, np.inf)

    def cost(tunings: Array) -> Array:
        if level is None:
            return log_failure({name: tunings})
        target = evaluate(call("log", level), {name: tunings}).value
        low, high = np.full_like(tunings, -DECADES), np.full_like(tunings, DECADES)
        for _ in range(50):
            middle = (low + high) / 2
            within = log_failure({name: tunings, wanted: 10**middle}) <= target
            low, high = np.where(within, low, middle), np.where(within, middle, high)
        return np.where(high < DECADES, high, np.inf)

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
