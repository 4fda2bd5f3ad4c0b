"""Exact arithmetic for exponents: rational functions of the parameters, and linear forms over them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

MAX_SYMBOLS = 32
RING = fmpq_mpoly_ctx.get(("x", MAX_SYMBOLS + 1), "lex")
ZERO, ONE = fmpq(0), fmpq(1)

Polynomial = Any  # an element of RING
Scalar = Any  # a Ratio, or an fmpq if it is constant


class Refusal(Exception):
    """The problem lies outside the class that the solver settles. The message names the obstacle."""


class Ratio:
    """A quotient of polynomials in lowest terms, which is not constant."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        self.top, self.bottom = top, bottom

    def __add__(self, other: Scalar) -> Scalar:
        if not isinstance(other, Ratio):
            return Ratio(self.top + self.bottom * other, self.bottom)
        return quotient(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: Scalar) -> Scalar:
        if not isinstance(other, Ratio):
            return Ratio(self.top * other, self.bottom) if other else ZERO
        return quotient(self.top * other.top, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * (ONE / other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return quotient(self.bottom * other, self.top)

    def __pow__(self, power: int) -> Scalar:
        return quotient(self.top**power, self.bottom**power) if power >= 0 else (ONE / self) ** -power

    __radd__ = __add__
    __rmul__ = __mul__


def quotient(top: Polynomial, bottom: Polynomial) -> Scalar:
    common = top.gcd(bottom) * bottom.leading_coefficient()
    top, bottom = top / common, bottom / common
    if top.is_constant() and bottom.is_constant():
        return top.leading_coefficient() if top else ZERO
    return Ratio(top, bottom)


def symbol(index: int) -> Ratio:
    return Ratio(RING.gen(index), RING.constant(1))


# A positive constant that is small enough for the parameters at hand. The other symbols are parameters.
EPSILON = symbol(0)


def has_epsilon(value: Scalar) -> bool:
    return isinstance(value, Ratio) and bool(value.top.degrees()[0] or value.bottom.degrees()[0])


def by_powers_of_epsilon(polynomial: Polynomial) -> Iterable[Polynomial]:
    """The coefficients of 1, ε, ε², ...: the first that is not 0 gives the sign."""
    while polynomial:
        polynomial, coefficient = divmod(polynomial, EPSILON.top)
        if coefficient:
            yield coefficient


class Linear:
    """A sum of coefficient * key. A key is an unknown's name, one of SCALES, or a row's index."""

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Any, Scalar] | None = None) -> None:
        self.terms = {key: value for key, value in (terms or {}).items() if value}

    @staticmethod
    def of(key: Any) -> Linear:
        return Linear({key: ONE})

    def __getitem__(self, key: Any) -> Scalar:
        return self.terms.get(key, ZERO)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Linear) -> Linear:
        terms = dict(self.terms)
        for key, value in other.terms.items():
            terms[key] = terms[key] + value if key in terms else value
        return Linear(terms)

    def __mul__(self, factor: Scalar) -> Linear:
        return Linear({key: value * factor for key, value in self.terms.items()})

    def __truediv__(self, divisor: Scalar) -> Linear:
        return self * (ONE / divisor)

    def __neg__(self) -> Linear:
        return Linear({key: -value for key, value in self.terms.items()})

    def __sub__(self, other: Linear) -> Linear:
        return self + -other

    def without(self, key: Any) -> Linear:
        return Linear({other: value for other, value in self.terms.items() if other != key})

    def replace(self, key: Any, form: Linear) -> Linear:
        return self.without(key) + form * self[key] if key in self.terms else self

    def at(self, point: Mapping[str, Linear]) -> Linear:
        """The value at a point; an unknown that the point leaves out is 0."""
        return sum((point[key] * self[key] for key in self.unknowns if key in point), self.on(SCALES))

    def on(self, keys: Iterable[Any]) -> Linear:
        return Linear({key: self.terms[key] for key in keys if key in self.terms})

    @property
    def unknowns(self) -> list[Any]:
        return [key for key in self.terms if key not in SCALES]

    @property
    def scales(self) -> list[Scalar]:
        """The coefficients of the scales, from the largest scale down."""
        return [self.terms[scale] for scale in SCALES if scale in self.terms]


# Positive sizes, each larger than any fixed multiple of the next. No variable's name has a space.
SCALES = (
    "log n", "log log n", "log log log n", " unbounded",
    " bounded", " loose", " margin", " 1", " tiny", " strict",
)  # fmt: skip
DIVERGING = SCALES[:4]
(
    LOG_N,
    LOGLOG_N,
    LOGLOGLOG_N,
    UNBOUNDED,  # tends to infinity, however slowly
    BOUNDED,  # a constant above every error that taking orders makes
    LOOSE,  # a constant that an order may be off by
    MARGIN,  # a constant above what rounding or fine-tuning moves a tuning variable's logarithm
    UNIT,
    TINY,  # a small constant
    STRICT,  # positive, but perhaps tending to 0
) = map(Linear.of, SCALES)
