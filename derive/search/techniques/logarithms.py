"""Take logs of products and powers, so that exponents become coefficients; or undo a sum of logs."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from derive.formula.tree import Expr
from derive.kernel.context import context
from derive.kernel.goal import FALSE, Fact, Goal
from derive.kernel.polynomials import factored
from derive.kernel.rules import essential
from derive.kernel.terms import ONE, factors, linear, primitive, subtract, summands
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, is_sign_condition, start, transcendental


def _weight(term: Expr) -> int:
    """How many factors of a product get simpler under a logarithm."""
    if term.op == "add":
        return 0
    return sum(
        2 * (base.op in ("exp", "gamma")) or k.denominator > 1 or abs(k) > 4
        for base, k in factors(term).items()
        if base.variables
    )


def _by_exponential(term: Expr) -> list[Expr]:
    """The summands, with those that share an exponential taken together."""
    groups: dict[tuple[Expr, ...], list[tuple[Expr, Fraction]]] = {}
    for monomial, c in summands(term).items():
        shared = tuple(b for b in factors(monomial) if b.op in ("exp", "gamma") and b.variables)
        groups.setdefault(shared, []).append((monomial, c))
    return [linear(group) for group in groups.values()]


def sides(goal: Goal, relation: Fact, cloud: Cloud) -> Iterator[tuple[Expr, float]]:
    """Left sides such that both sides are positive and one is a product that a logarithm simplifies."""
    term = relation.term
    sign = cloud.sign if cloud.size else context(goal).sign
    parts, groups = [linear([p]) for p in summands(term).items()], _by_exponential(term)
    plain = all(
        len(summands(group)) == 1 or not transcendental(factored(group)) or factored(group).op != "add"
        for group in groups
    )
    options = [(groups[0], 0.1 if plain else 0.5)] if len(groups) == 2 else []
    for part in sorted(parts, key=_weight, reverse=True)[:3] if len(parts) > 1 else ():
        if _weight(part):
            alone = all(sign(other) == -sign(part) for other in parts if other is not part)
            options.append(
                (part, (0.1 if len(parts) == 2 else 0.3 if alone else 0.9) + 0.2 * (len(groups) == 1))
            )
    seen = set()
    for part, cost in options:
        left = part if sign(part) > 0 else subtract(term, part)
        both = left, subtract(left, term)
        if left not in seen and all(sign(s) > 0 and cloud.allows(Fact(s, ">")) for s in both):
            seen.add(left)
            yield left, cost


def _hypotheses_in_logs(draft: Draft, cloud: Cloud) -> Draft:
    for hypothesis in draft.goal.hypotheses:
        for left, cost in (
            sides(draft.goal, hypothesis, cloud)
            if hypothesis.term.size > 3 and not is_sign_condition(draft.goal, hypothesis)
            else ()
        ):
            if cost > 0.5:
                break
            draft = draft.then("apply_increasing", "log", hypothesis, left)
            draft = draft.then("keep", tuple(h for h in draft.goal.hypotheses if h != hypothesis))
            break
    return draft


def square(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Put the terms with one square root on one side, and square."""
    reduced = essential(goal.target, context(goal))
    form = start(goal) if reduced == goal.target else start(goal).then("factor")
    parts = summands(reduced.term)
    roots = {
        m: tuple(b for b, k in factors(m).items() if k.denominator == 2 and b.op == "add") for m in parts
    }
    kinds = list(dict.fromkeys(roots.values()))
    for kind in [k for k in kinds if k][: 1 if len(kinds) == 2 else 3] if 2 <= len(kinds) <= 4 else ():
        part = linear(p for p in parts.items() if roots[p[0]] == kind)
        left = part if cloud.sign(part) > 0 else subtract(reduced.term, part)
        if cloud.sign(left) > 0 and cloud.sign(subtract(left, reduced.term)) > 0:
            yield Move(
                form.then("apply_increasing", "square", reduced, left), 0.05 if len(kinds) == 2 else 0.4
            )


def take_logs(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    forms = [start(goal)]
    if goal.target != FALSE and essential(goal.target, context(goal)) != goal.target:
        forms.append(start(goal).then("factor"))
    everywhere = _hypotheses_in_logs(start(goal), cloud)
    for form in forms:
        for left, cost in sides(goal, form.goal.target, cloud):
            cost += 0.05 * len(form.applied)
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
