"""Guess where a term vanishes, as a formula of the other variables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from derive.formula.tree import Expr, number, variable
from derive.kernel.context import Context
from derive.kernel.normal import normal, simplified
from derive.kernel.polynomials import expanded
from derive.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    canonical,
    divide,
    factors,
    function,
    linear,
    multiply,
    negate,
    product,
    subtract,
    summands,
)  # fmt: skip
from derive.search.cloud import Cloud
from derive.search.draft import atoms
from derive.search.region import isolate

MAX_SIZE = 200


def collected(term: Expr, name: str) -> dict[Expr, Expr]:
    """The expanded term as a sum of (part with the variable) * (coefficient without it)."""
    groups: dict[Expr, Expr] = {}
    for monomial, c in summands(expanded(term)).items():
        moving = []
        for base, k in factors(monomial).items():
            if base.op == "exp":
                base = function(
                    "exp", linear(p for p in summands(base.args[0]).items() if name in p[0].variables)
                )
            if name in base.variables:
                moving.append((base, k))
        part = product(moving)
        groups[part] = add(groups.get(part, ZERO), expanded(multiply(number(c), divide(monomial, part))))
    return groups


def _forms(term: Expr, name: str, known: Context, cloud: Cloud) -> Iterator[Expr]:
    """Terms with the same zeros, in which the variable may stand only once."""
    yield term
    groups = collected(term, name)
    parts = [multiply(part, c) for part, c in groups.items()]
    yield Expr("add", tuple(Expr("mul", pair) for pair in groups.items())) if len(groups) > 1 else term
    if len(parts) == 2 and atoms(term) and (sign := cloud.sign(parts[0]) or -cloud.sign(parts[1]) or 1):
        ratio = normal(divide(negate(parts[0]), parts[1]), known)
        yield from _forms_of_logs(simplified(function("log", ratio), known), name, known, sign)
    else:
        yield from _forms_of_logs(term, name, known, 0)


def _forms_of_logs(term: Expr, name: str, known: Context, collect: int) -> Iterator[Expr]:
    groups = collected(term, name)
    if collect and len(groups) > 1:
        yield Expr("add", tuple(Expr("mul", pair) for pair in groups.items()))
    logs = [part for part in groups if part.op == "log"]
    if len(logs) > 1 and len(logs) + (ONE in groups) == len(groups):
        unit = normal(divide(term, groups[logs[0]]), known)
        for base in factors(normal(subtract(function("exp", unit), ONE), known)):
            if len(parts := collected(base, name)) > 1:
                yield Expr("add", tuple(Expr("mul", pair) for pair in parts.items()))


def solutions(term: Expr, name: str, known: Context, cloud: Cloud) -> list[Expr]:
    found: list[Expr] = []
    for base, k in factors(normal(term, known)).items():
        if k > 0 and name in base.variables and base.size <= MAX_SIZE and not known.sign(base):
            for form in _forms(base, name, known, cloud):
                if roots := [canonical(b.value) for b in isolate((form, "==", ZERO), name)]:
                    found += [normal(root, known) for root in roots if name not in root.variables]
                    break
    return found


def plain_points(term: Expr, name: str) -> Iterator[Expr]:
    yield from (ZERO, ONE, HALF, MINUS_ONE)
    others = [variable(other) for other in sorted(term.variables - {name})]
    yield from others
    yield from map(negate, others)


def coincidences(term: Expr, name: str, known: Context, cloud: Cloud) -> Iterator[Expr]:
    """Where two logarithms or exponentials have one argument, and where variables are in proportion."""
    for op, neutral in (("log", ONE), ("exp", ZERO)):
        arguments = [a.args[0] for a in atoms(term) if a.op == op][:6]
        for u, v in combinations([*arguments, neutral], 2):
            if name in (gap := subtract(u, v)).variables and not atoms(gap):
                yield from solutions(gap, name, known, cloud)
    others = [variable(other) for other in sorted(term.variables - {name})]
    if 3 <= len(others) <= 5:
        yield from dict.fromkeys(divide(multiply(a, b), c) for a, b, c in permutations(others, 3))
