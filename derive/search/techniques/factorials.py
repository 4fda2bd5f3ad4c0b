"""Bound the logs of factorials and gamma functions: by Stirling, in pairs by convexity, or step by step."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations, product

from derive.formula.tree import PI, Expr, number, variable
from derive.kernel.axioms import Instance
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal
from derive.kernel.normal import simplified
from derive.kernel.terms import (
    HALF,
    ONE,
    ZERO,
    add,
    canonical,
    divide,
    function,
    multiply,
    negate,
    power,
    substitute,
    subtract,
)  # fmt: skip
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, atoms, fresh_variable, start
from derive.search.techniques.derivatives import ends
from derive.search.techniques.substitution import changed_variable

MAX_LOGS = 4


def _series(goal: Goal, u: Expr) -> list[Expr]:
    """log(gamma(u)) with no, one and two corrections: below it, above it, and below it again."""
    a, shift = subtract(u, ONE), ZERO
    if context(goal).sign(a) <= 0:
        a, shift = u, function("log", u)
    leading = add(multiply(add(a, HALF), function("log", a)), negate(a), negate(shift))
    leading = add(leading, multiply(HALF, function("log", multiply(number(2), PI))))
    first = add(leading, divide(ONE, multiply(number(12), a)))
    return [leading, first, subtract(first, divide(ONE, multiply(number(360), power(a, number(3)))))]


def _logs_of_gamma(term: Expr) -> list[Expr]:
    return [a for a in atoms(term) if a.op == "log" and a.args[0].op == "gamma"]


def _slope(term: Expr, log: Expr) -> Expr:
    return subtract(substitute(term, {log: add(log, ONE)}), term)


def stirling(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Each one by its bound on the safe side."""
    term = goal.target.term
    logs = _logs_of_gamma(term)
    for below in (0, 2) if logs and goal.target.is_inequality else ():
        bounds = {}
        for log in logs:
            rises = cloud.sign(_slope(term, log)) > 0
            bounds[log] = _series(goal, log.args[0].args[0])[below if rises else 1]
        if cloud.allows(Fact(lower := substitute(term, bounds), ">=")):
            yield Move(start(goal).then("through", lower, True), 0.06 + 0.1 * below)


def chord_instances(goal: Goal) -> Iterator[Instance]:
    """Between two gamma functions of the target, or one and gamma(1). An argument may move by 1."""
    arguments = [log.args[0].args[0] for log in _logs_of_gamma(goal.target.term)][:MAX_LOGS]
    for pair in permutations(arguments if len(arguments) > 1 else [*arguments, ONE], 2):
        for a, end in product((pair[0], subtract(pair[0], ONE)), (pair[1], add(pair[1], ONE))):
            if context(goal).sign(a) > 0:
                yield Instance("gamma chord", (a, subtract(end, a)))


def chords(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """The ratio of two is about a power."""
    term, known = goal.target.term, context(goal)
    for instance in chord_instances(goal) if goal.target.is_inequality else ():
        gap = simplified(canonical(instance.clauses()[0][1].sides[0]), known)
        for log in _logs_of_gamma(gap)[:1]:
            piece = multiply(_slope(term, log), _slope(gap, log), gap)
            rest = simplified(subtract(term, piece), known)
            spent = not set(_logs_of_gamma(gap)) & set(atoms(rest))
            if spent and piece is not term and all(cloud.allows(Fact(t, ">=")) for t in (piece, rest)):
                strict_rest = goal.target.operator == ">" and bool(cloud.sign(rest))
                yield Move(start(goal).then("through", rest, not strict_rest), 0.08)


def _by_steps_from(goal: Goal, x: Expr, low: Expr) -> Draft:
    steps = fresh_variable(goal)
    draft = changed_variable(start(goal), x, ONE, low)
    previous = draft.goal.target.term
    draft = draft.then("induction", steps.name, 0)
    draft = draft.then("through", subtract(draft.goal.target.term, previous), True)
    return draft.then("keep", tuple(h for h in draft.goal.hypotheses if h.term is not previous))


def stepwise(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """In place of a derivative: the target rises at each step of an integer, where the factorials cancel."""
    term, known = goal.target.term, context(goal)
    logs = _logs_of_gamma(term) if goal.target.is_inequality else []
    for x in map(variable, sorted({name for log in logs for name in log.variables & goal.integers})):
        rise = simplified(subtract(substitute(term, {x: add(x, ONE)}), term), known)
        for low in ends(goal, cloud, x.name, 1) if not _logs_of_gamma(rise) and cloud.sign(rise) > 0 else ():
            if low and known.is_integer(low) and cloud.allows(Fact(substitute(term, {x: low}), ">=")):
                yield Move(_by_steps_from(goal, x, low), 0.15)
                break
