"""Get rid of floors and ceilings, by what they add or by the remainder of a variable."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from derive.formula.tree import Expr, number, variable
from derive.kernel.context import context
from derive.kernel.goal import Goal, fact
from derive.kernel.terms import ONE, add, divide, function, multiply, subtract, summands
from derive.search.cloud import Cloud
from derive.search.draft import Move, all_terms, atoms, fresh_variable, start
from derive.search.techniques.substitution import changed_variable, range_facts


def _roundings(goal: Goal) -> list[Expr]:
    return list(dict.fromkeys(a for t in all_terms(goal) for a in atoms(t) if a.op in ("floor", "ceil")))


def relax(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Write ceil(x) as x + u or floor(x) as x - u, for any u in [0, 1). The rest often cancels against x."""
    for rounding in _roundings(goal)[::-1][:2]:
        x, u = rounding.args[0], fresh_variable(goal)
        excess, value = (
            (subtract(rounding, x), add(x, u))
            if rounding.op == "ceil"
            else (subtract(x, rounding), subtract(x, u))
        )
        draft = start(goal).then("define", u.name, excess)
        for bound in (fact(u, ">="), fact(subtract(u, ONE), "<"), *range_facts(draft.goal, rounding)):
            draft = draft.then("have", bound)
        yield Move(draft.then("rewrite", rounding, value), 0.15)


def remainder(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Write x as a whole number of periods plus a remainder, so that each floor has only a few values."""
    for x in map(variable, sorted(goal.target.term.variables)):
        slopes = [summands(a.args[0])[x] for a in _roundings(goal) if x in summands(a.args[0])]
        if len(slopes) > 1 and not context(goal).range(x).bounded:
            period, periods = number(lcm(*[k.denominator for k in slopes])), fresh_variable(goal)
            whole = function("floor", divide(x, period))
            rest = subtract(x, multiply(period, whole))
            draft = start(goal).having(fact(rest, ">="), fact(subtract(rest, period), "<"))
            draft = draft.then("define", periods.name, whole)
            draft = draft.then("keep", draft.goal.hypotheses[:-1])
            yield Move(changed_variable(draft, x, number(1), multiply(period, periods)), 0.1)
