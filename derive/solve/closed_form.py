"""Guess a closed form from a number's digits, by lattice reduction. A guess is only ever a thing to prove."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, ctx, fmpz_mat

from derive.formula.text_reader import parse_expression
from derive.formula.tidy import tidy
from derive.formula.tree import PI, E, Expr, call, number
from derive.kernel.terms import canonical
from derive.numeric.interval import enclose, exact, fraction
from derive.numeric.point import scientific

BITS = 400
SPARE_DIGITS = 5  # a relation must explain this many digits more than it takes to write down
_ONE = number(1)
_FAMILIAR = (
    "log(2)", "e", "pi", "log(3)", "sqrt(e)", "e^2", "pi^2", "sqrt(pi)", "sqrt(2*pi)", "log(2)^2",
    "sqrt(2)", "sqrt(3)", "sqrt(5)", "e*log(2)",
)  # fmt: skip
_FACTORS = (number(2), number(3), number(5), number(7), E, PI, call("log", number(2)))
# A guess, with the number of digits that it takes to write down.
Guess = tuple[float, Expr]


@cache
def _ball(constant: Expr) -> Any:
    return arb(enclose(constant, {}, BITS).low)


def _relation(numbers: Sequence[Any], digits: int) -> list[int] | None:
    """Small integers, the first not 0, with which the numbers sum to 0 as far as the digits tell."""
    scale = arb(10) ** digits
    column = [(x * scale).mid().floor().unique_fmpz() for x in numbers]
    rows = [[int(i == j) for j in range(len(column))] + [entry] for i, entry in enumerate(column)]
    *found, rest = map(int, fmpz_mat(rows).lll().tolist()[0])
    return found if found[0] and abs(rest) <= 10 * sum(map(abs, found)) else None


def _length(integers: Sequence[int]) -> float:
    return sum(0.3 + math.log10(1 + 2 * abs(k)) for k in integers)


def _combination(x: Any, basis: Sequence[Expr], digits: int) -> Iterator[Guess]:
    if found := _relation([x, *map(_ball, basis)], digits):
        terms = [number(Fraction(-k, found[0])) * b for k, b in zip(found[1:], basis, strict=True)]
        yield _length(found), Expr("add", tuple(terms))


def _direct_forms(x: Any, constants: Sequence[Expr], digits: int) -> Iterator[Guess]:
    """(a + b*K)/(c + d*K) for one constant K, or a sum of logarithms."""
    yield from _combination(x, [_ONE, *(call("log", prime) for prime in _FACTORS[:3])], digits)
    for constant in constants:
        k = _ball(constant)
        yield from ((1 + length, guess) for length, guess in _combination(x, [_ONE, constant], digits))
        if found := _relation([x * k, x, k, arb(1)], digits):
            d, c, b, a = found
            yield 1 + _length(found), (constant * -b - a) / (constant * d + c)


def _power_products(x: Any, digits: int) -> Iterator[Guess]:
    for factors in (_FACTORS[:3], _FACTORS):
        if found := _relation([x.log(), *(_ball(factor).log() for factor in factors)], digits):
            powers = [f ** number(Fraction(-k, found[0])) for k, f in zip(found[1:], factors, strict=True)]
            yield _length(found), Expr("mul", tuple(powers))


def _surd(x: Any, digits: int) -> Iterator[Guess]:
    if (found := _relation([x * x, x, arb(1)], digits)) and found[1] ** 2 > 4 * found[0] * found[2]:
        a, b, c = found
        root = call("sqrt", number(b * b - 4 * a * c))
        yield _length(found), ((root if 2 * a * x + b > 0 else -root) - b) / (2 * a)


def _guesses(x: Any, constants: Sequence[Expr], digits: int) -> Iterator[Guess]:
    """For a positive number."""
    yield from _power_products(x, digits)
    inverses: list[tuple[Any, float, Callable[[Expr], Expr]]] = [
        (x, 0, lambda y: y),
        (x * x, 1, lambda y: call("sqrt", y)),
        (x.log(), 1, lambda y: call("exp", y)),
        (min(x, arb(20)).exp(), 1, lambda y: call("log", y)),
    ]
    for y, surcharge, undo in inverses:
        for length, guess in (*_surd(y, digits), *_direct_forms(y, constants, digits)):
            yield length + surcharge, undo(guess)


def significant(value: Fraction, digits: int, rounding: str = "nearest") -> Fraction:
    """Rounded "down", "up" or to the "nearest" decimal with this many significant digits."""
    mantissa, shift = scientific(exact(value), digits, rounding)
    return int(mantissa) * Fraction(10) ** int(shift)


def simple_fraction(value: Fraction, digits: int) -> Fraction | None:
    """A fraction that agrees with the value to `digits` digits and is much shorter than that."""
    if not value:
        return value
    exponent = (abs(value.numerator).bit_length() - value.denominator.bit_length()) * 3 // 10
    for scale in (Fraction(1), Fraction(10) ** exponent):
        near = (value / scale).limit_denominator(10 ** (digits // 2))
        short = abs(near.numerator) * near.denominator <= 10 ** (digits - SPARE_DIGITS)
        if short and abs(near * scale - value) * 10**digits <= abs(value):
            return near * scale
    return None


def closed_form(value: Fraction, digits: int, constants: Sequence[Expr] = ()) -> Expr | None:
    """The shortest formula found that has the value's first `digits` digits. It may use `constants`."""
    if (near := simple_fraction(value, digits)) is not None:
        return tidy(number(near))
    if not 1e-30 < abs(value) < 1e30:
        return None
    with ctx.workprec(BITS):
        known = [*constants, *map(parse_expression, _FAMILIAR)]
        guesses = sorted(_guesses(arb(exact(abs(value))), known, digits - 2), key=lambda guess: guess[0])
    for length, guess in guesses:
        if length <= digits - SPARE_DIGITS:
            signed = canonical(guess if value > 0 else -guess)
            found = enclose(signed, {}, BITS)
            if found.bounded and abs(fraction(found.low) - value) * 10**digits <= abs(value):
                return tidy(signed)
    return None
