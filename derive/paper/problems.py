"""Solve an entry that is not a plain claim. Only runs that have one import the solvers."""

from __future__ import annotations

from typing import Any

from derive.solve.best import BestProblem, solve_best
from derive.solve.existence import solve_existence
from derive.solve.extrema import ExtremumProblem, solve_extremum
from derive.solve.rates import RateProblem, solve_rate


def solve(problem: Any, seconds: float, seed: int) -> tuple[Any, bool]:
    """The answer, and that it did not come from the cache."""
    match problem:
        case ExtremumProblem():
            return solve_extremum(problem, seconds, seed), False
        case RateProblem():
            return solve_rate(problem, seconds), False
        case BestProblem():
            return solve_best(problem, seconds, seed), False
    return solve_existence(problem, seconds, seed), False
