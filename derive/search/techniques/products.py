"""Factor the target, and find the sign of each factor."""

from __future__ import annotations

from collections.abc import Iterator

from derive.formula.tree import Expr
from derive.kernel.context import context
from derive.kernel.goal import Goal, fact
from derive.kernel.rules import essential
from derive.kernel.terms import factors
from derive.search.cloud import Cloud
from derive.search.draft import Move, start


def factor(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    product = essential(goal.target, context(goal))
    parts = sorted((base for base in factors(product.term) if base.op != "num"), key=lambda base: base.size)
    draft = start(goal) if product == goal.target else start(goal).then("factor")
    if not (by_coefficients := start(goal).then("coefficients")).refusal:
        yield Move(by_coefficients, 0.0)
    elif len(parts) > 1 or product.term.op == "pow":
        yield from _by_factors(Move(draft, 0.05), parts, cloud)
    elif product != goal.target:
        yield Move(draft, 1.0)


def _by_factors(move: Move, parts: list[Expr], cloud: Cloud) -> Iterator[Move]:
    draft, cost = move
    target, known = draft.goal.target, context(draft.goal)
    if target.operator == "==":
        yield from (Move(draft.then("have", fact(p, "==")), cost) for p in parts if cloud.vanishes(p))
    elif target.operator == "!=":
        yield Move(draft.having(*[fact(p, "!=") for p in parts]), cost)
    else:
        signed = [p for p in parts if factors(target.term)[p] == 1 or target.operator == ">"]
        if all(map(cloud.sign, signed)):
            strict = "" if target.operator == ">" else "="
            yield Move(
                draft.having(*[fact(p, (">" if cloud.sign(p) > 0 else "<") + strict) for p in signed]), cost
            )
            cost += 0.8
    for part in parts:
        if not known.sign(part):
            yield Move(
                draft.then("cases", fact(part, ">" if known.range(part).high > 0 else "<")), cost + 0.05
            )
            break
