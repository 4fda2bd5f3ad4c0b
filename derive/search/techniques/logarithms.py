"""Take logs of products and powers, so that exponents become coefficients; or undo a sum of logs."""

from __future__ import annotations

from collections.abc import Iterator

from derive.formula.tree import Expr
from derive.kernel.context import context
from derive.kernel.goal import FALSE, Fact, Goal
from derive.kernel.rules import essential
from derive.kernel.terms import ONE, factors, linear, primitive, subtract, summands
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, start


def _weight(term: Expr) -> int:
    """How many factors of a product get simpler under a logarithm."""
    if term.op == "add":
        return 0
    return sum(
        2 * (base.op in ("exp", "gamma")) or k.denominator > 1 or abs(k) > 4
        for base, k in factors(term).items()
        if base.variables
    )


def sides(goal: Goal, relation: Fact, cloud: Cloud) -> Iterator[tuple[Expr, int]]:
    """Left sides such that both sides are positive, and one is a product that a logarithm simplifies."""
    parts = [linear([p]) for p in summands(relation.term).items()]
    sign = cloud.sign if cloud.size else context(goal).sign
    for part in sorted(parts, key=_weight, reverse=True)[:3] if len(parts) > 1 else ():
        rest = subtract(relation.term, part)
        if _weight(part) and sign(part) * sign(rest) < 0:
            left = part if sign(part) > 0 else rest
            if all(cloud.allows(Fact(side, ">")) for side in (left, subtract(left, relation.term))):
                yield left, len(parts)
                if len(parts) == 2:
                    return


def _hypotheses_in_logs(draft: Draft, cloud: Cloud) -> Draft:
    for hypothesis in draft.goal.hypotheses:
        for left, _ in sides(draft.goal, hypothesis, cloud) if hypothesis.term.size > 3 else ():
            draft = draft.then("apply_increasing", "log", hypothesis, left)
            draft = draft.then("keep", tuple(h for h in draft.goal.hypotheses if h != hypothesis))
            break
    return draft


def take_logs(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    forms = [start(goal)]
    if goal.target != FALSE and essential(goal.target, context(goal)) != goal.target:
        forms.append(start(goal).then("factor"))
    everywhere = _hypotheses_in_logs(start(goal), cloud)
    for form in forms:
        for left, count in sides(goal, form.goal.target, cloud):
            has_exp = any(
                base.op in ("exp", "gamma") for m in summands(form.goal.target.term) for base in factors(m)
            )
            cost = (0.1 if count == 2 else 0.35) + 0.3 * (not has_exp) + 0.1 * len(form.applied)
            draft = form.then("apply_increasing", "log", form.goal.target, left)
            yield Move(draft, cost)
            if everywhere.applied:
                yield Move(_hypotheses_in_logs(draft, cloud), cost)
        parts = summands(form.goal.target.term)
        sizes = summands(primitive(linear(p for p in parts.items() if p[0].op == "log"))[1]).values()
        if sum(m.op == "log" for m in parts) > 1 and max(map(abs, sizes)) <= 8:
            pure = all(m.op == "log" or m is ONE for m in parts)
            left = linear(p for p in parts.items() if p[1] > 0)
            yield Move(form.then("apply_increasing", "exp", form.goal.target, left), 0.1 if pure else 1.2)
    if everywhere.applied:
        yield Move(everywhere, 0.4 if cloud.size else 0.05)
