"""A formula for the stationary point or kink that a numerical peak sits on. Untrusted."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

from derive.formula.tidy import tidy
from derive.formula.tree import Expr, call, fold, number, subexpressions
from derive.kernel.calculus import derivative
from derive.kernel.context import Context
from derive.kernel.goal import ProofError
from derive.kernel.normal import normal
from derive.kernel.polynomials import factored
from derive.kernel.terms import canonical, factors, linear, split_coefficient, summands
from derive.numeric.arrays import Points, approximate
from derive.search.region import isolate


def _value(expr: Expr, point: Points) -> float:
    return float(approximate(expr, point)[0])


def _active_branches(height: Expr, point: Points) -> Expr:
    def branch(node: Expr, args: list[Expr]) -> Expr:
        if node.op in ("min", "max"):
            return {"min": min, "max": max}[node.op](args, key=lambda a: _value(a, point))
        if node.op == "abs":
            return args[0] if _value(args[0], point) >= 0 else -args[0]
        return Expr(node.op, tuple(args)) if args else node

    return fold(height, branch)


def _relative_slope(term: Expr, name: str) -> Expr:
    """The derivative of a product's logarithm, which is free of the powers that clutter its own."""
    logarithms = [
        number(k) * (base.args[1] * call("log", base.args[0]) if base.op == "pow" else call("log", base))
        for base, k in factors(split_coefficient(term)[1]).items()
    ]
    return derivative(canonical(Expr("add", (number(0), number(0), *logarithms))), name)


def _equations(height: Expr, name: str, point: Points) -> Iterator[Expr]:
    """Terms that may vanish at the peak."""
    for node in subexpressions(height):
        if node.op in ("min", "max"):
            yield from (
                _active_branches(a - b, point) for a in node.args for b in node.args if a.order < b.order
            )
        elif node.op == "abs":
            yield node.args[0]
    with suppress(ProofError):
        smooth = canonical(_active_branches(height, point))
        yield derivative(smooth, name)
        yield _relative_slope(smooth, name)


def _roots(term: Expr, name: str, known: Context) -> Iterator[Expr]:
    term = normal(canonical(term), known)
    for factor in dict.fromkeys([*factors(term), *factors(factored(term))]):
        forms = [factor]
        sides = [
            [(m, abs(c)) for m, c in summands(factor).items() if (c > 0) == sign] for sign in (True, False)
        ]
        if all(sides):
            # Powers with symbolic exponents balance where their logarithms, which are linear, do.
            forms.append(
                normal(canonical(call("log", linear(sides[0])) - call("log", linear(sides[1]))), known)
            )
        for form in forms:
            yield from (bound.value for bound in isolate((tidy(form), "==", number(0)), name))
            yield from (bound.value for bound in isolate((form, "==", number(0)), name))


def stationary_value(height: Expr, name: str, peak: Mapping[str, Expr], known: Context) -> Expr | None:
    """A formula for one variable in terms of the others that has the variable's value at `peak`."""
    point = {other: approximate(value, {}) for other, value in peak.items()}
    for equation in _equations(height, name, point):
        for root in _roots(equation, name, known):
            if math.isclose(_value(root, point), point[name][0], rel_tol=1e-6, abs_tol=1e-300):
                return root
    return None
