"""Compare two formulas at an exact point with mpmath, raising the precision until the answer is clear.

This shares no arithmetic with Arb or the prover, so it is a second opinion on both. It certifies nothing.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import mpmath

from derive.formula.tree import Expr, fold, subexpressions
from derive.numeric.point import MAX_EXACT_BITS, Undecided, Undefined

PRECISIONS = (128, 512, 2048)  # bits, on top of those that the point itself takes to write
GUARD_BITS = 32
# mpmath takes minutes over exp(10^(10^6)).
MAX_ARGUMENT_BITS = 5000

Value = Any  # a Fraction, which is exact, or an mpf


@cache
def _context() -> Any:
    """Our own, since mpmath's precision is global."""
    return mpmath.MPContext()


def _height(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


class _Run:
    """One evaluation in which every inexact result is nudged by `noise`. A second, with other noise, shows
    how many digits survive: even 1 + 1e-400 - 1 does not look exact."""

    def __init__(self, point: Mapping[str, Expr], noise: int) -> None:
        self.mp, self.point, self.noise = _context(), point, noise
        self.known: dict[Expr, Value] = {}

    def value(self, expr: Expr) -> Value:
        return fold(expr, self._nudged, self.known)

    def real(self, x: Value) -> Value:
        return self.mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x

    def _nudge(self, x: Value, salt: int) -> Value:
        if not self.noise:
            return x
        return x + self.mp.ldexp(x * (self.noise * (salt % 251 + 128)), -self.mp.prec)

    def _nudged(self, node: Expr, args: list[Value]) -> Value:
        exact = self._exact(node, args) if all(isinstance(a, Fraction) for a in args) else None
        if exact is not None and not (isinstance(exact, Fraction) and _height(exact) > MAX_EXACT_BITS):
            return exact
        result = self._inexact(node, args) if exact is None else self.real(exact)
        return result if isinstance(result, Fraction) else self._nudge(result, node.order)

    def _exact(self, node: Expr, args: list[Fraction]) -> Value | None:
        match node.op, args:
            case "num", _:
                return node.value
            case "var", _:
                return self.value(self.point[node.name])
            case "div", [top, bottom] if bottom:
                return top / bottom
            case "pow", [base, exponent] if base and exponent.denominator == 1:
                return base**exponent if _height(base) * abs(exponent) <= MAX_EXACT_BITS else None
            case "floor" | "ceil", [x]:
                return Fraction(getattr(math, node.op)(x))
            case op, _ if op in _ARITHMETIC:
                return _ARITHMETIC[op](args)
        return None

    def _refuse(self, node: Expr, argument: Expr) -> ArithmeticError:
        """An inexact argument outside the domain may only be rounding."""
        return Undefined(node) if isinstance(self.known[argument], Fraction) else Undecided()

    def _inexact(self, node: Expr, given: list[Value]) -> Value:
        mp, op = self.mp, node.op
        if op == "const":
            return +getattr(mp, node.name)
        args = [self._nudge(self.real(a), i) if isinstance(a, Fraction) else a for i, a in enumerate(given)]
        x = args[0]
        if op in _ARITHMETIC:
            return _ARITHMETIC[op](args)
        if op == "pow":
            return self._power(node, given, args)
        if op in ("factorial", "binomial"):
            return self._counted(node, given)
        if (op == "div" and not args[1]) or (op in ("log", "gamma") and x <= 0) or (op == "sqrt" and x < 0):
            raise self._refuse(node, node.args[-1])
        if op == "div":
            return x / args[1]
        if op not in ("log", "sqrt", "atan") and x and mp.mag(x) > MAX_ARGUMENT_BITS:
            raise Undecided
        if op in ("floor", "ceil") and (not x or mp.mag(x) < mp.prec // 2):
            if abs(x - mp.nint(x)) <= mp.ldexp(abs(x), -mp.prec // 2):
                raise Undecided
            return Fraction(int(getattr(mp, op)(x)))
        return getattr(mp, op)(x)

    def _power(self, node: Expr, given: list[Value], args: list[Value]) -> Value:
        (x, y), exponent = args, given[1]
        whole = isinstance(exponent, Fraction) and exponent.denominator == 1
        if not x:
            if y < 0 or not isinstance(given[0], Fraction):
                raise self._refuse(node, node.args[0])
            return Fraction(not y)
        if x < 0 and not whole:
            raise self._refuse(node, node.args[isinstance(given[0], Fraction)])
        if y and self.mp.mag(y) > MAX_ARGUMENT_BITS:
            raise Undecided
        return self.mp.exp(y * self.mp.log(abs(x))) * (-1 if x < 0 and exponent % 2 else 1)

    def _counted(self, node: Expr, given: list[Value]) -> Value:
        for argument, value in zip(node.args, given, strict=True):
            if not isinstance(value, Fraction) or value < 0 or value.denominator > 1:
                raise self._refuse(node, argument)
        whole = [value.numerator for value in given]
        if whole[0] <= 1000 or whole[-1] > whole[0]:
            return Fraction((math.factorial if node.op == "factorial" else math.comb)(*whole))
        if whole[0].bit_length() > self.mp.prec:
            raise Undecided
        return getattr(self.mp, node.op)(*whole)


_ARITHMETIC: dict[str, Any] = {
    "add": lambda args: reduce(operator.add, args),
    "mul": lambda args: reduce(operator.mul, args),
    "neg": lambda args: -args[0],
    "abs": lambda args: abs(args[0]),
    "min": min,
    "max": max,
}


def compare(left: Expr, right: Expr, point: Mapping[str, Expr]) -> tuple[int, float]:
    """The sign of left - right, and the natural log of that gap over the larger side.

    Inexact sides that agree at every precision give (0, -inf). Raises Undefined, or Undecided where no
    precision gives values.
    """
    mp, tie = _context(), False
    length = max((_height(c.value) for c in subexpressions(*point.values()) if c.op == "num"), default=0)
    for bits in PRECISIONS:
        mp.prec, tie = bits + min(length, PRECISIONS[-1]), False
        with suppress(Undecided, OverflowError):
            run, other = _Run(point, 1), _Run(point, -1)
            a, b = run.value(left), run.value(right)
            exact = isinstance(a, Fraction) and isinstance(b, Fraction)
            gap = run.real(a - b) if exact else run.real(a) - run.real(b)
            if exact and not gap:
                return 0, -math.inf
            size = max(abs(run.real(a)), abs(run.real(b)))
            drift = (
                0
                if exact
                else sum(abs(run.real(other.value(e)) - run.real(v)) for e, v in ((left, a), (right, b)))
            )
            if abs(gap) > mp.ldexp(drift, GUARD_BITS):
                return int(mp.sign(gap)), float(mp.log(abs(gap) / size))
            tie = drift <= mp.ldexp(max(size, 1), -mp.prec // 4)
    if tie:
        return 0, -math.inf
    raise Undecided
