"""How large a formula may be. Each limit is far above real use."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from derive.errors import InputError
from derive.formula.tree import Expr, number

MAX_CHARACTERS = 50_000
MAX_DEPTH = 100
MAX_NODES = 100_000  # with every `let` written out
MAX_DIGITS = 4000


def within_limits(expr: Expr) -> Expr:
    if expr.depth > MAX_DEPTH:
        raise InputError(f"the formula nests more than {MAX_DEPTH} levels deep")
    if expr.size > MAX_NODES:
        raise InputError(f"the formula has more than {MAX_NODES:,} parts once written out")
    return expr


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the formula is longer than {MAX_CHARACTERS:,} characters")


def literal(digits: str) -> Expr:
    """The exact value of a decimal such as 0.1 or 1e-30."""
    mantissa, _, exponent = digits.lower().partition("e")
    if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"a number may have at most {MAX_DIGITS:,} digits when written out")
    return number(Fraction(Decimal(digits)))
