"""Replace every log of a factorial or gamma function by Stirling's bound on the safe side."""

from __future__ import annotations

from collections.abc import Iterator

from derive.formula.tree import PI, Expr, number
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal
from derive.kernel.terms import (
    HALF,
    ONE,
    ZERO,
    add,
    divide,
    function,
    multiply,
    negate,
    power,
    substitute,
    subtract,
)  # fmt: skip
from derive.search.cloud import Cloud
from derive.search.draft import Move, atoms, start


def _series(goal: Goal, u: Expr) -> list[Expr]:
    """log(gamma(u)) with no, one and two corrections: below it, above it, and below it again."""
    a, shift = subtract(u, ONE), ZERO
    if context(goal).sign(a) <= 0:
        a, shift = u, function("log", u)
    leading = add(multiply(add(a, HALF), function("log", a)), negate(a), negate(shift))
    leading = add(leading, multiply(HALF, function("log", multiply(number(2), PI))))
    first = add(leading, divide(ONE, multiply(number(12), a)))
    return [leading, first, subtract(first, divide(ONE, multiply(number(360), power(a, number(3)))))]


def everywhere(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    term = goal.target.term
    logs = [a for a in atoms(term) if a.op == "log" and a.args[0].op == "gamma"]
    for below in (0, 2) if logs and goal.target.is_inequality else ():
        bounds = {}
        for log in logs:
            rises = cloud.sign(subtract(substitute(term, {log: add(log, ONE)}), term)) > 0
            bounds[log] = _series(goal, log.args[0].args[0])[below if rises else 1]
        if cloud.allows(Fact(lower := substitute(term, bounds), ">=")):
            yield Move(start(goal).then("through", lower, True), 0.06 + 0.1 * below)
