"""Settle what rounding hides in a formula without variables, such as ceil(log(8)/log(2)) = 3."""

from __future__ import annotations

from flint import ctx

from derive.formula.tree import Expr
from derive.kernel.normal import vanishes
from derive.numeric.point import PRECISIONS, Evaluator, Undecided, Undefined


def without_ties(expr: Expr) -> Expr:
    """The same value, with a number for each part that is known exactly. Unchanged if it may have none."""
    with ctx.workprec(PRECISIONS[1]):
        try:
            return Evaluator({}, vanishes).closed(expr)
        except (Undecided, Undefined):
            return expr
