"""Certify that a claim fails at a point. The only source of the verdicts `refuted` and `undefined`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, variable
from derive.numeric.point import PRECISIONS, Evaluator, Point, Undecided, Undefined, excludes_zero, settle

# The signs of left - right under which each relation holds.
SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


@dataclass(frozen=True)
class Failure:
    undefined: Expr | None  # the part of `show` without a value; None where `show` is defined and false
    # It rests on an exact zero or integer that rounding hides, so a reader's calculator may disagree.
    delicate: bool


@lru_cache(maxsize=64)
def _vanishes(expr: Expr) -> bool:
    from derive.kernel.normal import vanishes  # most claims never meet a tie

    return vanishes(expr)


def _link_holds(at: Evaluator, left: Expr, operator: str, right: Expr) -> bool:
    # A ball that only touches the other side settles a weak inequality, though not the sign.
    if operator in ("<=", ">="):
        low, high = (left, right) if operator == "<=" else (right, left)
        if at.value(low) <= at.value(high):
            return True
    return at.compare(left, right) in SIGNS[operator]


def _all_hold(at: Evaluator, relations: Iterable[Relation]) -> bool:
    """One false link decides, even if another cannot be told. Raises Undefined or Undecided."""
    decided = True
    for relation in relations:
        for side in relation.sides:
            at.value(side)
        for link in relation.links:
            try:
                if not _link_holds(at, *link):
                    return False
            except Undecided:
                decided = False
    if not decided:
        raise Undecided
    return True


def _is_integer(at: Evaluator, expr: Expr) -> bool:
    """Powers of whole numbers, such as 10^(10^6), are integers without being computed."""
    if expr.op == "var" and isinstance(at.point[expr.name], Expr):
        return _is_integer(at, at.point[expr.name])
    if expr.op in ("neg", "mul") and all(_is_integer(at, argument) for argument in expr.args):
        return True
    if expr.op == "pow" and all(
        a.op == "num" and a.value.denominator == 1 and a.value >= 0 for a in expr.args
    ):
        return True
    return at.integer(expr) is not None


def _admissible(at: Evaluator, claim: Claim) -> bool:
    try:
        for name in claim.variables:
            at.value(variable(name))
        return all(_is_integer(at, variable(n)) for n in claim.integer) and _all_hold(at, claim.hypotheses)
    except Undefined:
        return False


def _delicate(at: Evaluator, claim: Claim) -> bool:
    """A tie between two sides that are not 0 shows in their digits; any other tie does not."""
    links = {link[::2] for relation in (claim.conclusion, *claim.hypotheses) for link in relation.links}
    return any(tie not in links or not excludes_zero(at.value(tie[0])) for tie in at.ties)


def is_true(relation: Relation, point: Point) -> bool:
    """Whether the relation is defined and true at the point. Raises Undecided."""
    try:
        return settle(lambda at: _all_hold(at, [relation]), point, _vanishes)
    except Undefined:
        return False


def is_admissible(claim: Claim, point: Point, precisions: tuple[int, ...] = PRECISIONS) -> bool:
    """True only if every hypothesis is certainly defined and true at the point."""
    try:
        return settle(lambda at: _admissible(at, claim), point, _vanishes, precisions)
    except Undecided:
        return False


def certify(claim: Claim, point: Point, precisions: tuple[int, ...] = PRECISIONS) -> Failure | None:
    """How the claim fails, if the point is certainly admissible and it certainly does."""

    def failure(at: Evaluator) -> Failure | None:
        undefined = None
        try:
            if _all_hold(at, [claim.conclusion]):
                return None
        except Undefined as error:
            undefined = error.part
        if not _admissible(at, claim):
            return None
        return Failure(undefined, _delicate(at, claim))

    try:
        return settle(failure, point, _vanishes, precisions)
    except Undecided:
        return None
