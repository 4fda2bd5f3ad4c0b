"""Split into cases: at kinks, at the edge of a range, where a derivative changes sign, at small integers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, permutations

import numpy as np

from derive.formula.tree import Expr, number, replace, subexpressions, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal, fact
from derive.kernel.terms import ONE, negate, substitute, subtract
from derive.numeric.interval import MINUS_INF, Infinite, fraction
from derive.search.cloud import Cloud, simplest_between
from derive.search.draft import Move, all_terms, atoms, start, transcendental
from derive.search.techniques.derivatives import smooth_variables
from derive.search.techniques.roots import plain_points
from derive.search.techniques.tidying import leaving_zero


def _branches(relation: Fact, kink: Expr) -> list[Fact]:
    values = (kink.args[0], negate(kink.args[0])) if kink.op == "abs" else kink.args
    return [fact(substitute(relation.term, {kink: value}), relation.operator) for value in values]


def _kinks_in(term: Expr) -> list[Expr]:
    return [a for a in atoms(term) if a.op in ("abs", "min", "max")]


def _unfolded_hypothesis(goal: Goal, cloud: Cloud, hypothesis: Fact, kink: Expr) -> Move:
    """A bound on a maximum is a pair of bounds, or a choice between two."""
    branches = _branches(hypothesis, kink)
    holding = [b for b in branches if cloud.allows(b)]
    if not holding:
        return Move(start(goal).then("cases", branches[0]), 0.1)
    spent = (hypothesis, *[b.negated() for b in branches])
    draft = start(goal).having(*holding)
    return Move(draft.then("keep", tuple(h for h in draft.goal.hypotheses if h not in spent)), 0.03)


def kinks(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    in_target = _kinks_in(goal.target.term)
    for hypothesis in goal.hypotheses if cloud.size else ():
        own = [k for k in _kinks_in(hypothesis.term) if k not in in_target]
        if own and hypothesis.is_inequality:
            yield _unfolded_hypothesis(goal, cloud, hypothesis, own[-1])
            break
    for kink in in_target[-1:] if cloud.size and goal.target.is_inequality else ():
        branches = _branches(goal.target, kink)
        if branches := [b for b in branches if cloud.allows(b) and cloud.defines(b.term)]:
            known = all(b in goal.hypotheses for b in branches)
            switch = kink.args[0] if kink.op == "abs" else subtract(*kink.args)
            yield Move(
                start(goal).then("cases", fact(switch, ">=")) if known else start(goal).having(*branches),
                0.05,
            )
    found = [a for term in all_terms(goal) for a in _kinks_in(term)]
    buried = {k for a in transcendental(goal.target.term) for k in _kinks_in(a)}
    for rank, kink in enumerate(list(dict.fromkeys(found))[:2]):
        switch = kink.args[0] if kink.op == "abs" else subtract(*kink.args)
        if sign := cloud.sign(switch):
            yield Move(start(goal).then("have", fact(switch, ">=" if sign > 0 else "<=")), 0.05)
        yield Move(
            start(goal).then("cases", fact(switch, ">=")),
            (0.06 if kink in buried else 0.15) + 0.6 * rank + 0.5 * abs(sign),
        )


def boundaries(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Set apart the points where a factor or a root is 0, so that it can be divided by or have a log."""
    known = context(goal)
    nodes = list(subexpressions(*all_terms(goal)))
    under_roots = [n.args[0] for n in nodes if n.op == "pow" and not known.is_integer(n.args[1])]
    in_products = [a for n in nodes if n.op == "mul" for a in n.args if a.op == "var"]
    costs = dict.fromkeys(under_roots, 0.1)
    costs |= {subtract(n.args[0], ONE): 0.1 for n in nodes if n.op == "gamma"}
    costs |= {term: 0.4 for term in in_products if term not in costs}
    for term in [t for t in costs if known.weak_sign(t) and not known.sign(t)][:2]:
        draft = leaving_zero(goal, cloud, term)
        yield Move(draft, costs[term] * (1 if draft.applied and draft.applied[0][0] == "cases" else 0.3))
    for excess in [subtract(*n.args) for n in nodes if n.op == "binomial"][:1]:
        if not cloud.sign(excess):
            yield Move(start(goal).then("cases", fact(excess, ">=")), 0.03)
    for hypothesis in goal.hypotheses:
        if (
            hypothesis.operator == "!="
            and not known.weak_sign(hypothesis.term)
            and not cloud.sign(hypothesis.term)
        ):
            yield Move(start(goal).then("cases", Fact(hypothesis.term, ">")), 0.1)
            break


def _turning_cuts(x: Expr, slope: Expr, cloud: Cloud) -> Iterator[Expr]:
    """Simple values short of the first and the last place where the target turns."""
    signs = cloud.signs(slope)
    values, signs = cloud.points[x.name][signs != 0], signs[signs != 0]
    for direction in (1, -1) if len(values) else ():
        order = np.argsort(direction * values)
        run = int(np.argmax(signs[order] != signs[order[0]]))
        if run >= 10:
            first, last = values[order[0]], values[order[run]]
            reach = min(abs(last - first), 2 * max(1, abs(last)))
            cut = simplest_between(*sorted((last - direction * 0.6 * reach, last - direction * 0.25 * reach)))
            if 1e-6 < abs(cut) < 1e30 or not cut:
                yield number(cut)


def split_range(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    term = goal.target.term
    for name in smooth_variables(goal, cloud) if atoms(term) else ():
        x, cost = variable(name), 0.35 * len(term.variables)
        for point in plain_points(term, name):
            side = cloud.signs(subtract(x, point))
            at_point = replace(term, {x: point})
            if (
                (side > 0).any()
                and (side < 0).any()
                and (cloud.vanishes(at_point) or not cloud.defines(at_point))
            ):
                yield Move(start(goal).then("cases", fact(subtract(x, point), ">")), cost / 2)
                break
        else:
            for cut in _turning_cuts(x, derivative(term, name), cloud):
                yield Move(start(goal).then("cases", fact(subtract(x, cut), ">=")), cost)
            inner = [p for p in (ONE, number(0)) if not cloud.sign(subtract(x, p))]
            yield from (
                Move(start(goal).then("cases", fact(subtract(x, p), ">=")), cost + 0.6) for p in inner[:1]
            )


def small_integers(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    known = context(goal)
    wholes = [variable(n) for n in sorted(goal.integers)] + [
        a for a in atoms(goal.target.term) if a.op in ("floor", "ceil")
    ]
    for whole in wholes:
        span = known.range(whole)
        end = span.high + -1 if span.low is MINUS_INF else span.low
        if not isinstance(end, Infinite):
            few = span.bounded and span.high - span.low <= 12
            cost = (
                0.05
                if few
                else 0.2
                + 0.05 * min(abs(float(fraction(end)) if end.height_bits() < 20 else 20), 20)
                + 0.1 * len(wholes)
            )
            yield Move(start(goal).then("integer_cases", subtract(whole, number(fraction(end)))), cost)


def integer_order(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Of two integers in one equation, the first is at most the second or at least 1 more."""
    for equation in (f.term for f in (goal.target, *goal.hypotheses) if not f.is_inequality):
        for x, y in islice(permutations(map(variable, sorted(equation.variables & goal.integers)), 2), 2):
            if not context(goal).weak_sign(subtract(x, y)):
                yield Move(start(goal).then("integer_cases", subtract(x, y)), 0.3)
