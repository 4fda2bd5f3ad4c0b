"""Checks of the numbers that a caller gives."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

from derive import InputError

Number = Fraction | float
LARGEST_SAMPLE = 10**15  # counts stay exact as doubles
MOST_CELLS = 100_000


def real(name: str, value: Any) -> Number:
    """A finite number, kept exact if it is rational."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise InputError(f"expected a finite number, but found {value!r}", (name,))


def positive(name: str, value: Any) -> Number:
    number = real(name, value)
    if number <= 0:
        raise InputError(f"expected a positive number, but found {value}", (name,))
    return number


def whole(name: str, value: Any, least: int, most: int) -> int:
    number = int(value) if isinstance(value, Integral) else real(name, value)
    if number != int(number) or not least <= number <= most:
        raise InputError(f"expected an integer from {least} to {most:,}, but found {value}", (name,))
    return int(number)


def each(name: str, values: Any) -> list[Any]:
    """A list, or one item given in its place."""
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not items:
        raise InputError("expected at least one value", (name,))
    return items


def probabilities(name: str, values: Any) -> tuple[Number, ...]:
    numbers = tuple(real(name, value) for value in each(name, values))
    for number in numbers:
        if not 0 <= number <= 1:
            raise InputError(f"{number} is not between 0 and 1", (name,))
    return numbers
