"""From a point that the kernel has certified to the result that a reader sees."""

from __future__ import annotations

from derive.formula.claim import Claim
from derive.formula.tree import Expr
from derive.kernel.witness import Failure, certify
from derive.numeric.point import PRECISIONS, Point, Undecided, decimal
from derive.search.plan import links_of
from derive.search.result import Result, Verdict
from derive.search.sampling import plan_for
from derive.search.shrink import shrink, written


def _sides(claim: Claim, point: Point) -> tuple[str, ...]:
    """Each side's value, with digits enough to tell different sides apart."""

    def text(side: Expr, digits: int) -> str:
        try:
            return decimal(side, digits, point=point)
        except Undecided:
            return "out of range"

    sides = claim.conclusion.sides
    finest = None
    for digits in (6, 12, 24, 48):
        texts = tuple(text(side, digits) for side in sides)
        if len(set(texts)) == len(texts):
            return texts
        finest = finest or texts
    return finest or ()


def result_at(claim: Claim, point: Point, failure: Failure) -> Result:
    """The result for a point that the kernel has certified."""
    witness = {name: written(point[name]) for name in claim.variables}
    if failure.undefined:
        return Result(claim, Verdict.UNDEFINED, witness=witness, undefined=failure.undefined)
    return Result(claim, Verdict.REFUTED, witness=witness, sides=_sides(claim, point))


def refutation(claim: Claim, point: Point, failure: Failure) -> Result:
    """`result_at` the simplest point, reached from a certified one, that the kernel also certifies."""
    failures = {tuple(sorted(point.items())): failure}

    def fails(candidate: Point) -> bool:
        found = certify(claim, candidate, PRECISIONS[:3])
        if (
            found is None
            or found.delicate > failure.delicate
            or bool(found.undefined) != bool(failure.undefined)
        ):
            return False
        failures[tuple(sorted(candidate.items()))] = found
        return True

    if point:
        plan = plan_for(links_of(claim.hypotheses), claim.variables, frozenset(claim.integer), 0)
        point = shrink(plan, point, fails)
    return result_at(claim, point, failures[tuple(sorted(point.items()))])
