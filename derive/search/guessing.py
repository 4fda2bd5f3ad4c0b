"""Guess the exact number behind a double."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from flint import fmpq

from derive.formula.tree import PI, E, Expr, call, number, rational
from derive.search.placing import Coordinate, simplest

# Each form maps x to something that may be a simple fraction, and builds x back from that fraction.
_FORMS: list[tuple[Callable[[float], float], Callable[[Expr], Expr]]] = [
    (lambda x: x, lambda r: r),
    (lambda x: x * x, lambda r: call("sqrt", r)),
    (math.log, lambda r: call("exp", r)),
    (math.exp, lambda r: call("log", r)),
    (lambda x: x / math.pi, lambda r: r * PI),
    (lambda x: x / math.e, lambda r: r * E),
    (lambda x: x * math.e, lambda r: r / E),
    (lambda x: x**3, lambda r: r ** Fraction(1, 3)),
    (lambda x: x**4, lambda r: r ** Fraction(1, 4)),
    (lambda x: math.exp(2 * x), lambda r: call("log", r) / 2),
    (lambda x: math.exp(3 * x), lambda r: call("log", r) / 3),
    (lambda x: x * math.log(2), lambda r: r / call("log", number(2))),
    (lambda x: math.exp(x * x), lambda r: call("sqrt", call("log", r))),
    (lambda x: math.exp(1 / x), lambda r: number(1) / call("log", r)),
    (math.tan, lambda r: call("atan", r)),
    (math.log1p, lambda r: call("exp", r) - 1),
    (lambda x: math.log1p(-x), lambda r: number(1) - call("exp", r)),
]


def decimal_of(x: float) -> Coordinate:
    """The simple fraction or the shortest decimal that rounds to x."""
    if abs(x) < 1e9 and (top := round(x * 2520)) / 2520 == x:
        return fmpq(top, 2520)
    return fmpq(*Fraction(repr(x)).as_integer_ratio())


def _fraction_near(x: float, tolerance: float) -> Fraction | None:
    """A fraction that is too simple to be this near by chance."""
    guess = Fraction(x).limit_denominator(int(0.1 / math.sqrt(tolerance * max(abs(x), tolerance))) + 1)
    return (
        guess
        if guess and abs(guess - x) <= tolerance * abs(x) and abs(guess.numerator) * tolerance < 0.01
        else None
    )


def closed_forms(x: float, tolerance: float) -> Iterator[Coordinate]:
    """Exact numbers within a relative tolerance of x, the likeliest first."""
    if abs(x) <= tolerance:
        yield fmpq(0)
    for forward, back in _FORMS:
        with suppress(ValueError, ArithmeticError):
            if guess := _fraction_near(forward(abs(x)), tolerance):
                size = back(rational(guess))
                yield simplest(size if x > 0 else -size)
    for scale, shift in product((1, 2, 3, 4, 6), range(-6, 7)):
        root = scale * x - shift
        if shift and 1 < abs(root) < 8 and abs(root * root - round(root * root)) <= 16 * tolerance:
            surd = call("sqrt", number(round(root * root)))
            yield simplest((rational(shift) + (surd if root > 0 else -surd)) / scale)
