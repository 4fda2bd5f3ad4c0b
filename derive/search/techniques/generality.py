"""Prove a more general claim, in which each part that the author repeats is a variable of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import count

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, subexpressions, variable
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal
from derive.kernel.proof import starting_goals
from derive.kernel.terms import ZERO, canonical
from derive.search.cloud import Cloud
from derive.search.draft import Later, Move, Moves, atoms, complexity, linked_variables, start
from derive.search.result import GENERAL
from derive.search.techniques.substitution import range_ends

MAX_TRIALS = 6


def _repeated_parts(claim: Claim) -> list[Expr]:
    """As written, since the normal form would spread them out. The largest come first."""
    sides = [side for relation in (claim.conclusion, *claim.hypotheses) for side in relation.sides]
    uses = Counter([*sides, *(argument for node in subexpressions(*sides) for argument in node.args)])
    parts = [part for part, times in uses.items() if times > 1 and part.args and part.variables]
    return sorted((p for p in parts if len(p.variables) > 1 or atoms(canonical(p))), key=lambda p: -p.size)


def _bounds(u: Expr, value: Expr, goal: Goal, cloud: Cloud) -> Iterator[Relation]:
    yield from (Relation.of(u, operator, end) for operator, end in range_ends(goal, value))
    if not context(goal).weak_sign(value) and cloud.sign(value) > 0:
        yield Relation.of(u, ">" if cloud.allows(Fact(value, ">")) else ">=", ZERO)


def _seems_true(claim: Claim, cloud: Cloud) -> bool:
    for goal in starting_goals(claim, False):
        points = cloud.source.of(goal)
        if not (points.size and points.allows(goal.target)):
            return False
    return True


def _named(claim: Claim, part: Expr, u: Expr, bounds: list[Relation], is_integer: bool) -> Claim:
    show, *given = (relation.replace({part: u}) for relation in (claim.conclusion, *claim.hypotheses))
    linked = linked_variables(show.variables, [relation.variables for relation in given])
    given = [relation for relation in (*given, *bounds) if relation.variables & linked]
    integers = [name for name in (*claim.integer, *[u.name] * is_integer) if name in linked]
    return Claim(show, given, integers, name=GENERAL)


def _moves(claim: Claim, goal: Goal, cloud: Cloud) -> Moves:
    values = {name: variable(name) for name in claim.variables}
    names = (name for index in count(1) if (name := f"u_{index}") not in claim.variables)
    lemma, u = claim, variable(next(names))
    for part in _repeated_parts(claim)[:MAX_TRIALS]:
        value = canonical(part)
        if not value.variables <= set(cloud.points) or not cloud.defines(value):
            continue
        trial = _named(lemma, part, u, list(_bounds(u, value, goal, cloud)), context(goal).is_integer(value))
        if u.name in trial.variables and _seems_true(trial, cloud):
            values[u.name], lemma, u = value, trial, variable(next(names))
    if lemma is not claim:
        yield Move(start(goal).then("use", lemma, tuple(values[name] for name in lemma.variables)), 0.02)


def generalised(claim: Claim, goal: Goal, cloud: Cloud) -> Moves:
    if cloud.size and len(goal.variables) > 1:
        yield Later(_moves(claim, goal, cloud), complexity(goal) - 0.1)
