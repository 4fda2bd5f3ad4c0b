"""Enclose a function of one variable by its Taylor polynomial and Lagrange's remainder, in Arb."""

from __future__ import annotations

from functools import reduce
from operator import add, mul
from typing import Any

from flint import arb, arb_series, ctx

from derive.formula.tree import Expr, fold
from derive.numeric.interval import BITS, REALS, End, Interval, exact, from_ball

ORDER = 8
_ENTIRE = ("exp", "sin", "cos", "atan", "erf", "erfc")


class _NotAnalytic(Exception):
    pass


def _sign(series: Any) -> int:
    if not (series[0] > 0 or series[0] < 0):
        raise _NotAnalytic
    return 1 if series[0] > 0 else -1


def _log(series: Any) -> Any:
    if _sign(series) < 0:
        raise _NotAnalytic
    return series.log()


def _coefficients(term: Expr, at: Any) -> Any:
    def step(node: Expr, args: list[Any]) -> Any:
        match node.op:
            case "var":
                return arb_series([at, 1], prec=ORDER + 1)
            case "num":
                return arb_series([exact(node.value)], prec=ORDER + 1)
            case "const" if node.name == "pi":
                return arb_series([arb.pi()], prec=ORDER + 1)
            case "add" | "mul":
                return reduce(add if node.op == "add" else mul, args)
            case "pow" if node.args[1].op == "num" and node.args[1].value in range(-64, 65):
                k = int(node.args[1].value)
                return reduce(mul, [args[0] if k > 0 or not _sign(args[0]) else args[0].inv()] * abs(k))
            case "pow":
                return (_log(args[0]) * args[1]).exp()
            case "log":
                return _log(args[0])
            case "gamma" if _sign(args[0]) > 0:
                return args[0].gamma()
            case "abs":
                return args[0] * _sign(args[0])
            case "tan" if _sign(args[0].cos()):
                return args[0].tan()
            case op if op in _ENTIRE:
                return getattr(args[0], op)()
        raise _NotAnalytic

    return fold(term, step)


def taylor_enclosure(term: Expr, span: Interval) -> Interval:
    """Contains a canonical term's values as its only variable runs over a bounded span."""
    with ctx.workprec(2 * BITS):
        centre, offset = arb((span.low + span.high) / 2), arb(0, 1) * ((span.high - span.low) / 2)
        try:
            middle, whole = _coefficients(term, centre), _coefficients(term, centre + offset)
        except _NotAnalytic:
            return REALS
        if min(middle.prec, whole.prec) <= ORDER:
            return REALS
        total = whole[ORDER]
        for degree in reversed(range(ORDER)):
            total = total * offset + middle[degree]
        return from_ball(total)


def order_of_zero(term: Expr, point: End) -> int | None:
    """The first derivative that is certainly not 0 at the point, if the term is analytic there."""
    with ctx.workprec(2 * BITS):
        try:
            series = _coefficients(term, arb(point))
        except _NotAnalytic:
            return None
        return next((k for k in range(ORDER + 1) if series[k] > 0 or series[k] < 0), None)
