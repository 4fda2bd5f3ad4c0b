"""The value of a formula at an exact point: a rational where that is cheap, else a ball that contains it.

Trusted. A comparison of Arb balls is True only when it holds for all their members, and this module acts
only on comparisons that are True.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from flint import arb, ctx, fmpq, fmpz

from derive.formula.tree import Expr, call, fold, number

Number = Any  # an fmpq or an arb; python-flint has no types
# The value of each variable: an fmpq, or a formula without variables.
Point = Mapping[str, Any]

PRECISIONS = (96, 384, 2048, 16384)  # bits
MAX_EXACT_BITS = 40_000
MAX_EXACT_FACTORIAL = 3000


class Undefined(ArithmeticError):
    """`part` certainly has no real value."""

    def __init__(self, part: Expr) -> None:
        super().__init__(part)
        self.part = part


class Undecided(ArithmeticError):
    """The working precision cannot tell."""


def rational_of(value: Number) -> Number | None:
    """The value as an fmpq, if it is known exactly and is small enough to write out."""
    if isinstance(value, fmpq):
        return value
    if not (value.is_exact() and value.is_finite()):
        return None
    mantissa, exponent = value.man_exp()
    return mantissa * fmpq(2) ** int(exponent) if abs(exponent) <= MAX_EXACT_BITS else None


def leaf(value: Number) -> Expr:
    return number(Fraction(int(value.p), int(value.q)))


def excludes_zero(value: Number) -> bool:
    return value > 0 or value < 0


def _bounded(value: Number) -> Number:
    """Long rationals become balls, and infinite balls NaN, with which no comparison is True."""
    if isinstance(value, fmpq):
        return arb(value) if value.height_bits() > MAX_EXACT_BITS else value
    return value if value.is_finite() else arb.nan()


def _extreme(op: str, a: Number, b: Number) -> Number:
    if a <= b or b <= a:
        return a if (a <= b) == (op == "min") else b
    return getattr(arb(a), op)(arb(b))


class Evaluator:
    """Values at one point. Use it within one `ctx.workprec`, as `settle` arranges.

    `vanishes` says that a defined formula without variables is certainly 0. It settles ties that no
    precision can, and `ties` lists those it settled.
    """

    def __init__(self, point: Point, vanishes: Callable[[Expr], bool] | None = None) -> None:
        self.point, self.vanishes = point, vanishes
        self.known: dict[Expr, Number] = {}
        self.ties: list[tuple[Expr, Expr]] = []

    def value(self, expr: Expr) -> Number:
        """Raises Undefined or Undecided. A ball may be NaN: the value exists, but is out of reach."""
        return fold(expr, lambda node, args: _bounded(self._step(node, args)), self.known)

    def compare(self, left: Expr, right: Expr) -> int:
        """The sign of left - right."""
        a, b = self.value(left), self.value(right)
        if a > b:
            return 1
        if a < b:
            return -1
        if a == b or left is right:
            return 0
        if self.vanishes and arb(a - b).is_finite() and self.vanishes(self.closed(left) - self.closed(right)):
            self.ties.append((left, right))
            return 0
        raise Undecided

    def closed(self, expr: Expr) -> Expr:
        """The formula at this point, with a number in place of each part that is known exactly."""
        self.value(expr)

        def step(node: Expr, args: list[Expr]) -> Expr:
            if (exact := rational_of(self.known[node])) is not None:
                return leaf(exact)
            if node.op == "var":
                return self.closed(self.point[node.name])
            return Expr(node.op, tuple(args)) if args else node

        return fold(expr, step)

    def integer(self, expr: Expr) -> Number | None:
        """The value as an fmpz, or None if it is certainly not an integer."""
        value = self.value(expr)
        if (exact := rational_of(value)) is not None:
            return exact.p if exact.q == 1 else None
        if not value.contains_integer():
            return None
        only = value.unique_fmpz() if abs(value) < arb(2) ** MAX_EXACT_BITS else None
        if only is None:
            raise Undecided
        return only if self.compare(expr, leaf(fmpq(only))) == 0 else None

    def _sign(self, expr: Expr) -> int:
        return self.compare(expr, number(0))

    def _step(self, node: Expr, args: list[Number]) -> Number:
        match node.op:
            case "num":
                return fmpq(node.value.numerator, node.value.denominator)
            case "var":
                given = self.point[node.name]
                return self.value(given) if isinstance(given, Expr) else given
            case "const":
                return {"e": arb.const_e, "pi": arb.pi}[node.name]()
            case "add" | "mul":
                combine = getattr(operator, node.op)
                return reduce(lambda a, b: _bounded(combine(a, b)), args)
            case "neg":
                return -args[0]
            case "abs":
                return abs(args[0])
            case "min" | "max":
                return reduce(lambda a, b: _extreme(node.op, a, b), args)
            case "div":
                if not excludes_zero(args[1]) and self._sign(node.args[1]) == 0:
                    raise Undefined(node)
                return args[0] / args[1]
            case "pow":
                return self._power(node, *args)
            case "floor" | "ceil":
                return self._rounded(node, args[0])
            case "factorial" | "binomial":
                return self._counted(node)
            case "log" | "gamma" | "sqrt" if not args[0] > 0:
                if self._sign(node.args[0]) == 0 and node.op == "sqrt":
                    return fmpq(0)
                raise Undefined(node)
            case "tan" if self._sign(call("cos", node.args[0])) == 0:
                raise Undefined(node)
        return getattr(arb(args[0]), node.op)()

    def _power(self, node: Expr, base: Number, exponent: Number) -> Number:
        sign = 1 if base > 0 else None
        if isinstance(exponent, fmpq) and exponent.q == 1:
            if exponent < 0 and not (sign or self._sign(node.args[0])):
                raise Undefined(node)
            if isinstance(base, fmpq) and base.height_bits() * abs(exponent) <= MAX_EXACT_BITS:
                return base ** int(exponent.p)
            if exponent > 0 and not excludes_zero(base):
                return arb(0, 1) * abs(arb(base)).upper() ** exponent.p
            if 0 <= exponent < 2**32:
                return arb(base) ** exponent.p
        sign = sign or self._sign(node.args[0])
        if sign > 0:
            return arb(base) ** arb(exponent)
        if sign == 0:
            if (exponent_sign := self._sign(node.args[1])) < 0:
                raise Undefined(node)
            return fmpq(1 - exponent_sign)
        if (whole := self.integer(node.args[1])) is None:
            raise Undefined(node)
        return arb(-base) ** arb(whole) * (-1 if whole % 2 else 1)

    def _rounded(self, node: Expr, value: Number) -> Number:
        if isinstance(value, fmpq):
            return fmpq(getattr(value, node.op)())
        if self.vanishes and value.contains_integer():
            with suppress(Undecided):
                if (whole := self.integer(node.args[0])) is not None:
                    return arb(whole)
        return getattr(value, node.op)()

    def _counted(self, node: Expr) -> Number:
        whole: list[Any] = [self.integer(argument) for argument in node.args]
        if any(n is None or n < 0 for n in whole):
            raise Undefined(node)
        n = whole[0]
        if node.op == "factorial":
            return arb(fmpz.fac_ui(int(n))) if n <= MAX_EXACT_FACTORIAL else arb(n + 1).gamma()
        k = min(whole[1], n - whole[1])
        if k < 0:
            return fmpq(0)
        if k * n.bit_length() <= MAX_EXACT_BITS:
            return arb(math.comb(int(n), int(k)))
        return arb(n + 1).gamma() / arb(k + 1).gamma() / arb(n - k + 1).gamma()


def settle(
    question: Callable[[Evaluator], Any],
    point: Point,
    vanishes: Callable[[Expr], bool] | None = None,
    precisions: tuple[int, ...] = PRECISIONS,
) -> Any:
    """The answer at the first precision at which `question` does not raise Undecided."""
    for bits in precisions:
        with ctx.workprec(bits), suppress(Undecided):
            # Symbolic work is slow, and most near ties go away at the second precision.
            return question(Evaluator(point, vanishes if bits > precisions[0] else None))
    raise Undecided


def value_at(expr: Expr, point: Point | None = None, bits: int = 64) -> Number:
    """An fmpq, a ball with `bits` correct bits, or a minute ball around 0. Raises Undefined or Undecided."""

    def accurate(at: Evaluator) -> Number:
        value = at.value(expr)
        if isinstance(value, fmpq) or (value.is_finite() and value.rel_accuracy_bits() >= bits):
            return value
        if ctx.prec < PRECISIONS[-1] or not value.rad() < arb(2) ** -PRECISIONS[-2]:
            raise Undecided
        return value

    return settle(accurate, point or {})


def scientific(value: Number, digits: int, rounding: str = "nearest") -> tuple[Number, Number]:
    """m of about `digits` digits and k, with m*10^k near the value, or certainly "down" or "up" of it."""
    if value == 0:
        return fmpz(0), fmpz(0)
    size = abs(arb(value)).upper()
    with ctx.workprec(4 * digits + 64 + 2 * size.man_exp()[1].bit_length()):
        shift = (size.log() / arb.const_log10()).mid().floor().unique_fmpz() - digits + 1
        if (exact := rational_of(value)) is not None:
            scaled = exact / fmpq(10) ** int(shift)
        else:
            end = {"down": arb.lower, "up": arb.upper, "nearest": arb.mid}[rounding]
            scaled = end(value / arb(10) ** shift).fmpq()
    return {"down": fmpq.floor, "up": fmpq.ceil, "nearest": fmpq.round}[rounding](scaled), shift


def decimal(
    expr: Expr,
    digits: int = 6,
    rounding: Literal["down", "up", "nearest"] = "nearest",
    point: Point | None = None,
) -> str:
    """The value to `digits` significant digits: "down" is certainly at most it, and "up" at least it."""
    value = value_at(expr, point, 4 * digits + 16)
    mantissa, shift = scientific(value, digits, rounding)
    if mantissa == 0 or (rounding == "nearest" and not excludes_zero(value)):
        return "0"
    figures = str(abs(mantissa))
    exponent, figures = shift + len(figures) - 1, figures.rstrip("0")
    if -5 < exponent < max(digits, 9):
        return (
            f"{Decimal(f'{mantissa}e{shift}'):f}".rstrip("0").rstrip(".")
            if shift < 0
            else str(mantissa * 10**shift)
        )
    return f"{'-' * (mantissa < 0)}{figures[0]}{'.' * (len(figures) > 1)}{figures[1:]}e{exponent}"
