"""Sharp constants from Python. These functions print nothing, and their time limits are hard ones."""

from __future__ import annotations

import math
from typing import Any

from derive.formula.claim import Claim
from derive.formula.reading import Formula
from derive.paper.pool import Lost, run_job
from derive.search.result import Verdict
from derive.solve.best import Best, BestProblem, solve_best
from derive.solve.extrema import Extremum, ExtremumProblem, solve_extremum

_NOTHING_KNOWN: dict[str, Any] = {"verdict": Verdict.UNKNOWN, "lower": -math.inf, "upper": math.inf}


def _extremum(problem: ExtremumProblem, timeout: float, seed: int) -> Extremum:
    answer = run_job(solve_extremum, problem, timeout, seed, seconds=timeout)
    if isinstance(answer, Lost):
        return Extremum(problem=problem, reason=answer.reason, seconds=answer.seconds, **_NOTHING_KNOWN)
    return answer


def sup(
    expression: Formula,
    given: Formula = (),
    integer: Formula = (),
    let: Formula = (),
    *,
    in_terms_of: Formula = (),
    timeout: float = 10.0,
    seed: int = 0,
) -> Extremum:
    """The supremum over the points where every `given` holds, enclosed for certain."""
    return _extremum(
        ExtremumProblem("sup", expression, given, integer, let, in_terms_of=in_terms_of), timeout, seed
    )


def inf(
    expression: Formula,
    given: Formula = (),
    integer: Formula = (),
    let: Formula = (),
    *,
    in_terms_of: Formula = (),
    timeout: float = 10.0,
    seed: int = 0,
) -> Extremum:
    """The infimum over the points where every `given` holds, enclosed for certain."""
    return _extremum(
        ExtremumProblem("inf", expression, given, integer, let, in_terms_of=in_terms_of), timeout, seed
    )


def best(
    unknown: Formula,
    show: Formula,
    given: Formula = (),
    integer: Formula = (),
    let: Formula = (),
    *,
    in_terms_of: Formula = (),
    timeout: float = 10.0,
    seed: int = 0,
) -> Best:
    """The least or greatest `unknown` for which `show` holds; for an integer, from which value on it does."""
    problem = BestProblem(Claim(show, given, integer, let), unknown, in_terms_of)
    answer = run_job(solve_best, problem, timeout, seed, seconds=timeout)
    if isinstance(answer, Lost):
        return Best(problem=problem, reason=answer.reason, seconds=answer.seconds, **_NOTHING_KNOWN)
    return answer
