"""One step of Newton's method towards a stationary point, from values known to hundreds of digits."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

_SMALL = 2.0**-60  # at this precision, differences over so small a step are as good as derivatives


def newton_step(
    height: Callable[[dict[str, Fraction]], Any], point: Mapping[str, Fraction]
) -> dict[str, Fraction] | None:
    """How far to shift each variable. `height(shifts)` is an arb, or None where it is not known."""
    steps = {name: Fraction(_SMALL) * (abs(x) or 1) for name, x in point.items()}
    pairs, count = list(combinations(enumerate(steps), 2)), len(steps)
    moves = [{name: sign * step} for sign in (1, -1) for name, step in steps.items()]
    moves += [{a: steps[a], b: steps[b]} for (_, a), (_, b) in pairs]
    base, *heights = (height(move) for move in ({}, *moves))
    if any(value is None for value in (base, *heights)):
        return None
    rises = [(value - base) / (abs(base) if base != 0 else 1) for value in heights]
    up, down = rises[:count], rises[count : 2 * count]
    slope = np.array([float((u - d) / _SMALL / 2) for u, d in zip(up, down, strict=True)])
    curvature = np.diag([float((u + d) / _SMALL**2) for u, d in zip(up, down, strict=True)])
    for ((i, _), (j, _)), both in zip(pairs, rises[2 * count :], strict=True):
        curvature[i, j] = curvature[j, i] = float((both - up[i] - up[j]) / _SMALL**2)
    if not (np.isfinite(slope).all() and np.isfinite(curvature).all()):
        return None
    # Least squares, because a flat direction makes the curvature singular.
    shifts = np.nan_to_num(np.linalg.lstsq(curvature, -slope, rcond=1e-10)[0] / _SMALL)
    return {name: Fraction(x) * step for (name, step), x in zip(steps.items(), shifts, strict=True)}
