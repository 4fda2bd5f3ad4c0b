"""Prove something else: an inequality for an equation, a hypothesis's negation, an induction step."""

from __future__ import annotations

from collections.abc import Iterator

from derive.formula.tree import variable
from derive.kernel.context import context
from derive.kernel.goal import FALSE, Goal, fact
from derive.numeric.interval import MINUS_INF
from derive.search.cloud import Cloud
from derive.search.draft import Move, atoms, start, transcendental


def other_relations(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    term, operator = goal.target
    if operator == "==":
        yield Move(start(goal).then("both_ways"), 0.3)
    elif operator == "!=" and (sign := cloud.sign(term)):
        yield Move(start(goal).then("have", fact(term, ">" if sign > 0 else "<")), 0.02)


def contrapose(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    if not cloud.size and goal.target != FALSE:
        yield Move(
            start(goal).then("have", FALSE), 0.7 if any(h.operator == "==" for h in goal.hypotheses) else 0.07
        )
        return
    weight = len(transcendental(goal.target.term)) * 20 + goal.target.term.size
    heavy = [
        h for h in goal.hypotheses if not cloud.size or len(atoms(h.term)) * 20 + h.term.size > weight + 10
    ]
    for rank, hypothesis in enumerate(sorted(heavy, key=lambda h: -h.term.size)[:3]):
        yield Move(start(goal).then("contrapose", hypothesis), (0.5 if cloud.size else 0.1) + 0.3 * rank)


def induction(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    inside = {n for a in atoms(goal.target.term) if a.op in ("gamma", "exp", "pow") for n in a.variables}
    for name in sorted(goal.integers & inside):
        low = context(goal).range(variable(name)).low
        if low is not MINUS_INF and abs(low) < 1000:
            yield Move(start(goal).then("induction", name, int(low)), 0.5)
