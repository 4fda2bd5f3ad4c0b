"""The value of a formula, as a Python number."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import MAX_EMAX, Decimal
from fractions import Fraction

from derive.errors import InputError
from derive.formula.reading import Formula, read_expression, read_name
from derive.numeric.interval import fraction
from derive.numeric.point import Undecided, Undefined, excludes_zero, rational_of, scientific, value_at

DIGITS = 20


def evaluate(formula: Formula, values: Mapping[str, Formula] | None = None) -> Fraction | Decimal:
    """A Fraction if rational arithmetic gives the value, and else a Decimal of 20 digits and any size."""
    expr = read_expression(formula)
    point = {read_name(name): read_expression(value) for name, value in (values or {}).items()}
    for name in sorted(expr.variables):
        if name not in point or point[name].variables:
            raise InputError(f"'{name}' needs a number as its value")
    try:
        value = value_at(expr, point, 4 * DIGITS)
    except Undefined as error:
        raise InputError(f"{error.part} has no real value here") from None
    except Undecided:
        raise InputError(f"{expr} is too large, or too close to a jump, to evaluate here") from None
    if (exact := rational_of(value)) is not None:
        return fraction(exact)
    mantissa, shift = scientific(value, DIGITS) if excludes_zero(value) else (0, 0)
    if abs(shift) > MAX_EMAX // 2:
        raise InputError(f"{expr} is too large or too small for a decimal here")
    return Decimal(f"{mantissa}e{shift}")
