"""Interval bisection, for a target with room to spare."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derive.formula.tree import Expr, variable
from derive.kernel.context import context
from derive.kernel.goal import Goal
from derive.numeric.interval import BITS
from derive.search.clock import seconds_left
from derive.search.cloud import Cloud
from derive.search.draft import Move, start

SECONDS_PER_PART = 1e-5  # of the target, for one box and one variable
NEAR_ZERO = 1e-10
HIGH_PRECISIONS = (BITS, 512, 8192)


def _touches_zero(term: Expr, cloud: Cloud) -> bool:
    """Whether the term comes down to rounding error, other than at a pole."""
    value, error = cloud.values(term)
    typical = np.median(np.abs(value[error < np.inf])) if (error < np.inf).any() else 0
    return bool(((np.abs(value) <= 100 * error) & (error <= 1e-3 * typical + NEAR_ZERO)).any())


def bisect(goal: Goal, cloud: Cloud, boxes: int) -> Iterator[Move]:
    term = goal.target.term
    if goal.target.operator == "==":
        return
    if not goal.variables:
        yield from (Move(start(goal).then("bisect", 1, bits), 0.0) for bits in HIGH_PRECISIONS)
        return
    unbounded = sum(not context(goal).range(variable(name)).bounded for name in term.variables)
    if unbounded > (len(term.variables) <= 2):
        return
    if cloud.judges and _touches_zero(term, cloud) and (boxes > 100 or unbounded):
        return
    if boxes * term.size * (1 + len(term.variables)) * SECONDS_PER_PART < 4 * seconds_left():
        yield Move(start(goal).then("bisect", boxes, BITS), 0.0)


def bisect_line(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """With one variable, bisection nearly always succeeds unless the target comes near 0."""
    term = goal.target.term
    value, error = cloud.values(term)
    if len(term.variables) == 1 and not (np.abs(value) + error < NEAR_ZERO).any():
        yield from bisect(goal, cloud, 1000)
