"""Whether a condition may be relied on at a point. What no precision can tell counts as not holding."""

from __future__ import annotations

from derive.formula.tree import Relation
from derive.kernel.witness import is_true
from derive.numeric.point import Point, Undecided


def surely_true(relation: Relation, point: Point) -> bool:
    try:
        return is_true(relation, point)
    except Undecided:
        return False
