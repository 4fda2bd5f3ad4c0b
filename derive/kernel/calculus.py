"""Derivatives, valid where `domain.smoothness` holds."""

from __future__ import annotations

from collections.abc import Callable

from derive.formula.tree import PI, Expr, number
from derive.kernel.goal import require
from derive.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    divide,
    function,
    multiply,
    negate,
    power,
    remembered,
    subtract,
)  # fmt: skip

_TWO = number(2)


def _gaussian(u: Expr) -> Expr:
    return divide(multiply(_TWO, function("exp", negate(power(u, _TWO)))), power(PI, HALF))


_SLOPES: dict[str, Callable[[Expr], Expr]] = {
    "exp": lambda u: function("exp", u),
    "log": lambda u: power(u, MINUS_ONE),
    "abs": lambda u: divide(u, function("abs", u)),
    "sinh": lambda u: function("cosh", u),
    "cosh": lambda u: function("sinh", u),
    "tanh": lambda u: power(function("cosh", u), number(-2)),
    "sin": lambda u: function("cos", u),
    "cos": lambda u: negate(function("sin", u)),
    "tan": lambda u: power(function("cos", u), number(-2)),
    "atan": lambda u: divide(ONE, add(ONE, power(u, _TWO))),
    "erf": _gaussian,
    "erfc": lambda u: negate(_gaussian(u)),
}


@remembered
def derivative(term: Expr, name: str) -> Expr:
    if name not in term.variables:
        return ZERO
    args, slopes = term.args, [derivative(a, name) for a in term.args]
    match term.op:
        case "var":
            return ONE
        case "add":
            return add(*slopes)
        case "mul":
            return add(
                *[multiply(s, *args[:i], *args[i + 1 :]) for i, s in enumerate(slopes) if s is not ZERO]
            )
        case "pow":
            by_base = multiply(args[1], power(args[0], subtract(args[1], ONE)), slopes[0])
            return add(by_base, multiply(term, function("log", args[0]), slopes[1]))
        case "min" | "max":
            spread = multiply(_SLOPES["abs"](subtract(*args)), subtract(*slopes))
            return multiply(HALF, add(*slopes, spread if term.op == "max" else negate(spread)))
    require(term.op in _SLOPES, f"cannot differentiate {term.op}")
    return multiply(_SLOPES[term.op](args[0]), slopes[0])
