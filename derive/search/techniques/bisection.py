"""Interval bisection, for a target with room to spare."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derive.formula.tree import variable
from derive.kernel.context import context
from derive.kernel.goal import Goal
from derive.numeric.interval import BITS
from derive.search.clock import seconds_left
from derive.search.cloud import Cloud
from derive.search.draft import Move, start

SECONDS_PER_PART = 1e-5  # of the target, for one box and one variable
NEAR_ZERO = 1e-10
HIGH_PRECISIONS = (BITS, 512, 8192)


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
    value, error = cloud.values(term)
    touches_zero = np.isfinite(error) & (np.abs(value) <= 100 * error)
    if cloud.judges and touches_zero.any() and (boxes > 100 or unbounded):
        return
    if boxes * term.size * (1 + len(term.variables)) * SECONDS_PER_PART < 4 * seconds_left():
        yield Move(start(goal).then("bisect", boxes, BITS), 0.0)


def bisect_line(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """With one variable, bisection nearly always succeeds unless the target comes near 0."""
    term = goal.target.term
    if (
        len(term.variables) == 1
        and not (np.abs(cloud.values(term).value[np.isfinite(cloud.values(term).error)]) < NEAR_ZERO).any()
    ):
        yield from bisect(goal, cloud, 1000)
