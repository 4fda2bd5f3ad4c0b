"""Classical inequalities. Each use carries the lemma's own proof, which the search finds like any other."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations

from derive.formula.claim import Claim
from derive.formula.tree import Expr, number, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal
from derive.kernel.normal import normal
from derive.kernel.polynomials import factored
from derive.kernel.terms import (
    ONE,
    add,
    divide,
    factors,
    function,
    linear,
    multiply,
    negate,
    power,
    product,
    subtract,
    summands,
)  # fmt: skip
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, start, transcendental

_LIBRARY = {
    "weighted AM-GM": ("a^w*b^(1 - w) <= w*a + (1 - w)*b", ["a > 0", "b > 0", "0 < w < 1"]),
    "the tangent to log": ("log(a) <= a - 1", ["a > 0"]),
    "Bernoulli's inequality": ("a^r >= 1 + r*(a - 1)", ["a > 0", "r >= 1"]),
    "Bernoulli's inequality for roots": ("a^r <= 1 + r*(a - 1)", ["a > 0", "0 <= r <= 1"]),
}


@cache
def lemma(name: str) -> Claim:
    return Claim(*_LIBRARY[name], name=name)


def _parts(term: Expr) -> list[Expr]:
    return [linear([p]) for p in summands(term).items()]


def _peeled(begin: Draft, name: str, values: tuple[Expr, ...], piece: Expr) -> Draft:
    """Take from the target a piece that a lemma shows to be at least 0."""
    draft = begin.then("use", lemma(name), values).then(
        "through", subtract(begin.goal.target.term, piece), False
    )
    return draft.then("keep", begin.goal.hypotheses)


def weighted_means(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Two powers of a variable outweigh a third between them, with weights read off the exponents."""
    known, parts = context(goal), _parts(goal.target.term)
    if not goal.target.is_inequality or len(parts) != 3 or not transcendental(goal.target.term):
        return
    for first, second in combinations([p for p in parts if known.sign(p) > 0], 2):
        third = negate(subtract(goal.target.term, add(first, second)))
        for x in map(variable, sorted(goal.target.term.variables) if known.sign(third) > 0 else ()):
            i, j, k = (
                normal(divide(multiply(x, derivative(p, x.name)), p), known) for p in (first, second, third)
            )
            if i is not j and not any(x.name in exponent.variables for exponent in (i, j, k)):
                w = normal(divide(subtract(k, j), subtract(i, j)), known)
                v = subtract(ONE, w)
                if w.variables and cloud.allows(Fact(w, ">")) and cloud.allows(Fact(v, ">")):
                    a, b = divide(first, w), divide(second, v)
                    piece = subtract(add(first, second), multiply(power(a, w), power(b, v)))
                    yield Move(_peeled(start(goal), "weighted AM-GM", (a, b, w), piece), 0.2)


def _above_log(u: Expr) -> Expr:
    """How far the tangent at 1 lies above log(u)."""
    return subtract(subtract(u, ONE), function("log", u))


def jensen(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Jensen's inequality for log, on the target as written: a tangent at the mean, under each weight."""
    logs = []  # the target has a term -weight*log(argument)
    for part in _parts(goal.target.term):
        found = [base for base, k in factors(part).items() if base.op == "log" and k == 1]
        if len(found) == 1 and (sign := cloud.sign(weight := negate(divide(part, found[0])))):
            logs.append(
                (weight, found[0].args[0]) if sign > 0 else (negate(weight), divide(ONE, found[0].args[0]))
            )
    if not goal.target.is_inequality or not 2 <= len(logs) <= 6:
        return
    total = add(*[weight for weight, _ in logs])
    means = [
        pair for pair in logs if len(logs) > 2 and cloud.vanishes(subtract(total, add(pair[0], pair[0])))
    ]
    for mean in means or [(ONE, ONE)]:
        ratios = [
            (weight, multiply(argument, mean[1])) for weight, argument in logs if (weight, argument) != mean
        ]
        pieces = [multiply(weight, _above_log(u)) for weight, u in ratios]
        if cloud.allows(Fact(subtract(goal.target.term, add(*pieces)), ">=")):
            draft = start(goal)
            for (_, u), piece in zip(ratios, pieces, strict=True):
                draft = _peeled(draft, "the tangent to log", (u,), piece)
            yield Move(draft, 0.05)


def merged_logs(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """The normal form spreads log(1 + a/b) out. Gather such logs again, and take the tangent at 1."""
    groups: dict[Expr, list[tuple[Expr, Fraction]]] = {}
    for monomial, c in summands(goal.target.term).items() if goal.target.is_inequality else ():
        for log in (base for base, k in factors(monomial).items() if base.op == "log" and k == 1):
            groups.setdefault(divide(monomial, log), []).append((log.args[0], c))
    for cofactor, logs in groups.items():
        for size in dict.fromkeys(abs(c) for argument, c in logs if argument.op == "add" and len(logs) > 1):
            whole = [(argument, c / size) for argument, c in logs if (c / size).denominator == 1]
            sign = cloud.sign(cofactor)
            if len(whole) > 1 and sign and all(abs(k) <= 4 for _, k in whole):
                ratio = product((argument, -sign * k) for argument, k in whole)
                piece = multiply(number(sign * size), cofactor, _above_log(ratio))
                if cloud.allows(Fact(subtract(goal.target.term, piece), ">=")):
                    yield Move(_peeled(start(goal), "the tangent to log", (ratio,), piece), 0.2)


def bernoulli(part: Expr, cloud: Cloud) -> Iterator[tuple[Expr, Claim, tuple[Expr, ...]]]:
    """For a power a^r, its tangent at a = 1, with the lemma and values that compare the two."""
    logs = [a for a in transcendental(part.args[0]) if a.op == "log"] if part.op == "exp" else []
    if len(logs) == 1:
        a, r = logs[0].args[0], factored(divide(part.args[0], logs[0]))
        for name, conditions in (("", [subtract(r, ONE)]), (" for roots", [r, subtract(ONE, r)])):
            if not transcendental(r) and all(cloud.allows(Fact(c, ">=")) for c in conditions):
                yield add(ONE, multiply(r, subtract(a, ONE))), lemma("Bernoulli's inequality" + name), (a, r)
