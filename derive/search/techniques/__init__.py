"""The techniques, and how long each waits for the cheaper ones to fail."""

from __future__ import annotations

from functools import partial

from derive.kernel.goal import Goal
from derive.search.cloud import Cloud
from derive.search.draft import Technique
from derive.search.techniques import (
    bisection,
    budgets,
    cases,
    derivatives,
    factorials,
    forgetting,
    indirect,
    lemmas,
    logarithms,
    products,
    replacement,
    roundings,
    solver,
    substitution,
    tangency,
    tidying,
)  # fmt: skip

_TECHNIQUES: list[tuple[Technique, float]] = [
    (tidying.signs, 0.0),
    (products.factor, 0.02),
    (tidying.solve_equation, 0.05),
    (forgetting.unneeded, 0.13),
    (partial(solver.arithmetic, level=0), 0.1),
    (derivatives.monotone, 0.15),
    (logarithms.take_logs, 0.2),
    (logarithms.square, 0.12),
    (cases.kinks, 0.1),
    (partial(bisection.bisect, boxes=40), 0.25),
    (factorials.stirling, 0.05),
    (factorials.chords, 0.07),
    (factorials.stepwise, 0.1),
    (lemmas.merged_logs, 0.25),
    (roundings.relax, 0.25),
    (roundings.remainder, 0.55),
    (lemmas.weighted_means, 0.14),
    (bisection.bisect_line, 0.26),
    (tangency.from_equality, 0.3),
    (indirect.other_relations, 0.3),
    (substitution.generalise, 0.3),
    (derivatives.isolate_function, 0.3),
    (replacement.replace_by_bound, 0.35),
    (budgets.split_sum, 0.3),
    (partial(solver.arithmetic, level=1), 0.5),
    (substitution.symmetry, 0.5),
    (derivatives.between_ends, 0.6),
    (cases.boundaries, 0.3),
    (cases.split_range, 0.55),
    (indirect.contrapose, 0.8),
    (partial(bisection.bisect, boxes=600), 1.2),
    (cases.small_integers, 0.8),
    (cases.integer_order, 0.9),
    (partial(solver.arithmetic, level=2), 2.0),
    (indirect.induction, 2.5),
    (partial(bisection.bisect, boxes=6000), 2.8),
]
# With no admissible point in sight, only a contradiction is worth looking for.
_WITHOUT_POINTS: list[tuple[Technique, float]] = [
    (partial(solver.arithmetic, level=0), 0.0),
    (tidying.solve_equation, 0.05),
    (indirect.contrapose, 0.1),
    (logarithms.take_logs, 0.1),
    (partial(solver.arithmetic, level=1), 0.2),
    (cases.kinks, 0.3),
    (tidying.signs, 0.3),
    (cases.integer_order, 0.6),
    (partial(bisection.bisect, boxes=600), 1.0),
    (partial(solver.arithmetic, level=2), 1.5),
]
# Intervals are often tighter on a formula as written than on its normal form.
_BEFORE_TIDYING: list[tuple[Technique, float]] = [
    (lemmas.jensen, 0.0),
    (partial(bisection.bisect, boxes=40), 0.2),
    (partial(bisection.bisect, boxes=600), 1.0),
    (partial(bisection.bisect, boxes=6000), 2.6),
]


def techniques_for(goal: Goal, cloud: Cloud) -> tuple[list[tuple[Technique, float]], bool]:
    """The techniques to try, and whether the goal is already tidy."""
    if move := tidying.forced_move(goal, cloud):
        rewritten = move.draft.applied[0][0] == "simplify" and goal.target != move.draft.goal.target
        return [(lambda goal, cloud: iter([move]), 0.0), *_BEFORE_TIDYING * rewritten], False
    return _TECHNIQUES if cloud.size else _WITHOUT_POINTS, True
