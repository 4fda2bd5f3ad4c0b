"""Admissible points of a goal, in doubles. They steer the proof search and discard false subgoals."""

from __future__ import annotations

from fractions import Fraction
from math import ceil

import numpy as np

from derive.formula.tree import Expr, Relation, subexpressions
from derive.kernel.goal import Fact, Goal
from derive.kernel.terms import ZERO, is_rational_power
from derive.numeric.arrays import Array, Mask, Values, evaluate
from derive.search.sampling import sample, select

SIZE = 600
SAFETY = 8  # a value counts as non-zero when it is this many times its rounding error
_EXACT = ("num", "var", "add", "mul", "floor", "ceil", "abs", "min", "max")


def _is_whole_power(node: Expr) -> bool:
    return is_rational_power(node) and node.args[1].value in (-1, 2)


class Clouds:
    """Draws each region's points once. Soundness tests turn `judge` off, so that only the kernel says no."""

    def __init__(self, seed: int = 0, judge: bool = True) -> None:
        self.seed, self.judge = seed, judge
        self._drawn: dict[tuple[object, ...], Cloud] = {}

    def of(self, goal: Goal, variables: frozenset[str] = frozenset(), same_as: Cloud | None = None) -> Cloud:
        variables |= goal.variables
        key = frozenset(goal.hypotheses), goal.integers, variables
        if key not in self._drawn:
            self._drawn[key] = same_as or self._draw(goal, variables)
        return self._drawn[key]

    def _draw(self, goal: Goal, variables: frozenset[str]) -> Cloud:
        relations = [Relation.of(h.term, h.operator, ZERO) for h in goal.hypotheses]
        cloud = Cloud(sample(relations, sorted(variables), goal.integers, SIZE, self.seed), self)
        # A point rounded onto a curved boundary may lie outside it, and refute a true subgoal.
        curved = [h.term for h in goal.hypotheses if h.operator == ">=" and h.term.depth > 3]
        inside = np.all([(cloud.signs(term) > 0) | cloud.zeros(term) for term in curved], axis=0)
        return (
            Cloud(select(cloud.points, inside), self)
            if cloud.size and cloud.points and curved and 0.1 < np.mean(inside) < 1
            else cloud
        )


class Cloud:
    def __init__(self, points: dict[str, Array], source: Clouds | None = None) -> None:
        self.points = points
        self.source = source or Clouds()
        self.judges = self.source.judge
        self.size = len(next(iter(points.values()), [0]))
        self._known: dict[Expr, Values] = {}
        self._signs: dict[Expr, Array] = {}

    def for_goal(self, goal: Goal) -> Cloud:
        """Points for other hypotheses, in at least these variables."""
        return self.source.of(goal, frozenset(self.points))

    def meets(self, goal: Goal) -> Mask:
        """Where the goal's hypotheses clearly hold."""
        holding = [self.signs(h.term) > 0 if h.is_inequality else ~self.fails(h) for h in goal.hypotheses]
        return np.all([np.ones(self.size, bool), *holding], axis=0)

    def restricted_to(self, goal: Goal) -> Cloud:
        return Cloud(select(self.points, self.meets(goal)), self.source)

    def with_values_of_other_points(self, terms: list[Expr]) -> Cloud:
        mixed = Cloud(self.points, self.source)
        mixed._known = {term: Values(*(np.roll(a, 1) for a in self.values(term))) for term in terms}
        return mixed

    def values(self, term: Expr) -> Values:
        return evaluate(term, self.points, self._known)

    def signs(self, term: Expr) -> Array:
        """1 or -1 at each point; 0 where doubles cannot tell it from 0, or it is undefined."""
        if term not in self._signs:
            value, error = self.values(term)
            self._signs[term] = np.where(np.abs(value) / SAFETY > error, np.sign(value), 0.0)
        return self._signs[term]

    def accurate(self, term: Expr) -> Array:
        """The values, with NaN where they have few correct digits."""
        value, error = self.values(term)
        return np.where(error <= 1e-7 * np.abs(value), value, np.nan)

    def zeros(self, term: Expr) -> Mask:
        value, error = self.values(term)
        is_zero = value == 0
        if is_zero.any() and all(node.op in _EXACT or _is_whole_power(node) for node in subexpressions(term)):
            # On small integers, doubles do not reach 0 by rounding.
            small = [
                (np.abs(x) <= 100) & (x == np.rint(x)) for x in map(self.points.__getitem__, term.variables)
            ]
            return is_zero & ((error == 0) | np.all(small, axis=0) & (error < 1e-9))
        return is_zero & (error == 0)

    def touches_zero(self, term: Expr) -> bool:
        """Whether the term may well be 0 somewhere, though rounding leaves that uncertain."""
        value, error = self.values(term)
        return bool(((value == 0) & (error < 1e-9)).any())

    def fails(self, fact: Fact) -> Mask:
        signs = self.signs(fact.term)
        wrong = signs != 0 if fact.operator == "==" else signs < 0 if fact.is_inequality else signs > 1
        return wrong | self.zeros(fact.term) if fact.operator in (">", "!=") else wrong

    def allows(self, fact: Fact) -> bool:
        return not self.judges or not self.fails(fact).any()

    def defines(self, term: Expr) -> bool:
        return not self.judges or not np.isnan(self.values(term).value).any()

    def sign(self, term: Expr) -> int:
        """1 if the term is seen positive and never negative, -1 for the reverse, and else 0."""
        signs = self.signs(term)
        if not self.judges:
            return int(np.sign(signs.sum()))
        return int((signs > 0).any()) - int((signs < 0).any())

    def vanishes(self, term: Expr) -> bool:
        return not self.signs(term).any() and bool(np.isfinite(self.values(term).error).any())


def simplest_between(low: float | Fraction, high: float | Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval."""
    low, high = Fraction(low), Fraction(high)
    if low <= 0:
        return Fraction(0) if high >= 0 else -simplest_between(-high, -low)
    if (whole := ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))
