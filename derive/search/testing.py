"""Test a claim with mpmath, at one point or at points drawn by Hypothesis."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import hypothesis

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_expression
from derive.formula.tree import Expr
from derive.kernel.witness import SIGNS, certify, is_true
from derive.numeric.point import Undecided, Undefined
from derive.numeric.precise import compare
from derive.search.placing import simplest
from derive.search.refutation import refutation
from derive.search.result import Result, Verdict
from derive.search.shrink import written
from derive.search.strategies import Value, attempts

EXAMPLES = 300
GRACE = 0.2  # seconds


def _log_gap(claim: Claim, point: Mapping[str, Expr]) -> float | None:
    """The log of the smallest relative gap, or None where `show` is false or undefined. Raises Undecided."""
    try:
        outcomes = [
            (operator, *compare(left, right, point)) for left, operator, right in claim.conclusion.links
        ]
    except Undefined:
        return None
    except Undecided:
        outcomes = []
    if any(sign and sign not in SIGNS[operator] for operator, sign, _ in outcomes):
        return None
    # Floating point cannot tell a tie from a gap below its precision, nor a pole from a near miss.
    unclear = not outcomes or any(sign not in SIGNS[operator] for operator, sign, _ in outcomes)
    if unclear and not is_true(claim.conclusion, point):
        return None
    return min((gap for _, _, gap in outcomes), default=-math.inf)


def holds_at(claim: Claim, point: Mapping[str, Formula]) -> bool:
    """Whether `show` is defined and true at the point, by mpmath. The hypotheses are not looked at.

    A point at which no precision can tell, such as one where a side is exp(exp(10^30)), is not a failure:
    it gives True.
    """
    values = {name: read_expression(value) for name, value in point.items()}
    if missing := sorted(claim.conclusion.variables.difference(values)):
        raise InputError(f"the point has no value for '{missing[0]}'")
    for name, value in values.items():
        if value.variables:
            raise InputError(f"the value of '{name}' is not a number: {value}")
    try:
        return _log_gap(claim, values) is not None
    except Undecided:
        return True


@dataclass
class _Tally:
    claim: Claim
    gaps: dict[tuple[Expr, ...], float] = field(default_factory=dict)
    undecided: int = 0
    refuted: Result | None = None

    def record(self, drawn: Mapping[str, Formula]) -> None:
        point = {name: read_expression(value) for name, value in drawn.items()}
        try:
            gap = _log_gap(self.claim, point)
        except Undecided:
            self.undecided += 1
            return
        if gap is not None:
            self.gaps[tuple(point.values())] = gap
            return
        exact = {name: simplest(value) for name, value in point.items()}
        if failure := certify(self.claim, exact):
            self.refuted = refutation(self.claim, exact, failure)
        else:
            self.undecided += 1

    def result(self) -> Result:
        if self.refuted:
            return self.refuted
        if self.gaps:
            values = min(self.gaps, key=self.gaps.__getitem__)
            tightest = {
                name: written(simplest(v)) for name, v in zip(self.claim.variables, values, strict=True)
            }
            return Result(self.claim, Verdict.TESTED, points=len(self.gaps), tightest=tightest)
        if self.undecided:
            reason = "the values are too large, or too close, to compare"
            reason += " at any admissible point tried" if self.claim.variables else ""
        else:
            reason = "no admissible point was found; the hypotheses may contradict each other"
        return Result(self.claim, Verdict.UNKNOWN, reason=reason)


class _Finished(BaseException):
    """Leaves Hypothesis at once. It would catch an Exception, and replay and shrink the example."""


def test_claim(claim: Claim, seconds: float, seed: int) -> Result:
    """`tested`, `unknown`, or a certified counterexample. The same seed draws the same points."""
    tally, deadline = _Tally(claim), time.monotonic() + seconds

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(attempts(claim))
    def run(point: dict[str, Value] | None) -> None:
        if point is not None:
            tally.record(point)
        # However late it is, try for one point: `tested` says more than `unknown`.
        if tally.refuted or time.monotonic() > deadline + (0 if tally.gaps else GRACE):
            raise _Finished

    with suppress(_Finished):
        run()
    return tally.result()
