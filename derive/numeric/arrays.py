"""Evaluate a formula at many points at once, in doubles. For search only: nothing here certifies."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive.formula.tree import Expr, fold

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Points = Mapping[str, Array]

ROUNDING = 2.0**-52
UNDERFLOW = 1e-290


class Values(NamedTuple):
    """`value` is NaN where undefined; `error` is inf there, and where doubles cannot tell."""

    value: Array
    error: Array


def _elementwise(function: Callable[[float], float]) -> Callable[[Any], Any]:
    """NumPy lacks erf and gamma, and importing SciPy takes longer than most claims do."""
    return lambda x: np.fromiter(map(function, np.ravel(x).tolist()), float).reshape(np.shape(x))


_log_gamma = _elementwise(lambda x: math.lgamma(x) if 0 < x < 1e300 else math.nan)
_gamma = _elementwise(lambda x: math.nan if not x > 0 else math.gamma(x) if 1e-300 < x < 171 else math.inf)


def _binomial(n: Any, k: Any) -> Any:
    value = np.exp(_log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1))
    return np.where(k > n, 0.0, np.where(value < 1e11, np.rint(value), value))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "neg": np.negative, "div": np.divide, "pow": np.power, "exp": np.exp, "log": np.log, "sqrt": np.sqrt,
    "abs": np.abs, "floor": np.floor, "ceil": np.ceil, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "atan": np.arctan, "erf": _elementwise(math.erf),
    "erfc": _elementwise(math.erfc), "gamma": _gamma, "factorial": lambda n: _gamma(n + 1),
    "binomial": _binomial,
}  # fmt: skip
_FOLDED: dict[str, Any] = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}


def _value(node: Expr, args: list[Any], points: Points) -> Any:
    if node.op in _FOLDED:
        return reduce(_FOLDED[node.op], args)
    if args:
        return _FUNCTIONS[node.op](*args)
    if node.op == "var":
        return points[node.name]
    if node.op == "const":
        return np.float64(math.e if node.name == "e" else math.pi)
    try:
        return np.float64(node.value.numerator / node.value.denominator)
    except OverflowError:
        return np.float64(math.inf if node.value > 0 else -math.inf)


def _share(x: Any, error: Any) -> Any:
    """A bound on the error of log|x| and on the relative error of 1/x; inf where x may be 0."""
    return error / np.maximum(np.abs(x) - error, 0.0)


def _power_error(node: Expr, base: Values, exponent: Values, value: Any) -> Any:
    size, y = np.abs(base.value), exponent.value
    drift = np.abs(y) * _share(size, base.error)
    if node.args[1].op != "num" or node.args[1].value.denominator > 2:
        drift = drift + np.abs(np.log(size)) * exponent.error
    near_zero = size <= 2 * base.error
    error = np.abs(value) * np.expm1(drift)
    if near_zero.any():
        # 0^y jumps at y = 0, and has no value below it.
        steady = (y > exponent.error) | ((y == 0) & (exponent.error == 0) & np.isfinite(base.error))
        reach = np.where(y == 0, 0.0, (size + base.error) ** y)
        error = np.where(near_zero, np.where(steady, reach, np.inf), error)
    return error


def _inherited_error(node: Expr, args: list[Values], value: Any) -> Any:
    """How far the errors of the arguments can move the value."""
    x, error = args[0]
    match node.op:
        case "add":
            total = reduce(np.add, [a.error for a in args])
            partial_sums = [ROUNDING * np.abs(a.value) for a in args[2:]]
            return reduce(np.add, partial_sums, total)
        case "mul":
            size = np.abs(x)
            for factor in args[1:]:
                other = np.abs(factor.value)
                error = error * (other + factor.error) + size * factor.error + UNDERFLOW
                size = size * other
            return error + ROUNDING * len(args) * size
        case "div":
            room = np.maximum(np.abs(args[1].value) - args[1].error, 0.0)
            return (error + np.abs(value) * args[1].error) / room + UNDERFLOW
        case "pow":
            return _power_error(node, args[0], args[1], value) + UNDERFLOW
        case "exp":
            return np.maximum(value * np.expm1(np.minimum(error, 1.0)), np.exp(x + error) - value) + UNDERFLOW
        case "sinh" | "cosh":
            return np.cosh(np.abs(x) + error) * error
        case "log":
            return _share(x, error)
        case "sqrt":
            return np.fmin(error / value, np.sqrt(error))
        case "floor" | "ceil":
            return _FUNCTIONS[node.op](x + error) - _FUNCTIONS[node.op](x - error)
        case "min" | "max":
            return reduce(np.maximum, [a.error - np.abs(a.value - value) for a in args])
        case "tan":
            return error / np.maximum(np.abs(np.cos(x)) - error, 0.0) ** 2
        case "erf" | "erfc":
            slope = 1.2 * np.exp(-(np.maximum(np.abs(x) - error, 0.0) ** 2))
            return slope * error + 4 * ROUNDING * np.abs(value) + UNDERFLOW
        case "gamma":
            return value * np.expm1(_share(x, error) + np.log(2 + x) * error + 16 * ROUNDING)
        case "factorial" | "binomial":
            moved = reduce(np.add, [a.error for a in args]) + 8 * ROUNDING * (x + 2)
            return (value + 1) * np.expm1(np.log(2 + x) * moved)
    return error


def _fractional(x: Values) -> Any:
    return np.abs(x.value - np.rint(x.value)) > x.error


def _outside_domain(node: Expr, args: list[Values]) -> Any:
    """Where the arguments are outside the function's domain by more than their errors."""
    x, last = args[0], args[-1]
    match node.op:
        case "log" | "gamma":
            return x.value <= -x.error
        case "sqrt":
            return x.value < -x.error
        case "div":
            return (last.value == 0) & (last.error == 0)
        case "pow":
            pole = (x.value == 0) & (x.error == 0) & (last.value < -last.error)
            return pole | ((x.value < -x.error) & _fractional(last))
        case "factorial" | "binomial":
            return reduce(np.logical_or, [(a.value < -a.error) | _fractional(a) for a in args])
    return False


def _step(node: Expr, args: list[Values], points: Points) -> Values:
    value = _value(node, [a.value for a in args], points)
    if node.op in ("neg", "abs"):
        return Values(value, args[0].error)
    if args:
        error = _inherited_error(node, args, value) + ROUNDING * np.abs(value)
    elif node.op == "var":
        # A point on a boundary is itself a rounded value, unless it is a small whole number.
        size = np.abs(value)
        return Values(value, 2 * ROUNDING * size * ((value != np.rint(value)) | (size > 2.0**52)))
    else:
        exact = node.op == "num" and node.value.denominator == 1 and abs(value) < 2.0**53
        error = np.float64(0.0 if exact else ROUNDING * abs(value) + UNDERFLOW)
    if math.isfinite(error.sum()) and node.op not in ("factorial", "binomial"):
        return Values(value, error)
    undefined = _outside_domain(node, args) if args else False
    for argument in args:
        undefined = undefined | np.isnan(argument.value)
    usable = np.isfinite(error)
    value = np.where(undefined, np.nan, np.where(np.isfinite(value), value, 0.0))
    return Values(value, np.where(usable & ~np.isnan(value), error, np.inf))


def _spread(value: Any, points: Points) -> Array:
    """One entry for each point, also for a formula without variables."""
    return value if np.ndim(value) else np.full(np.shape(next(iter(points.values()), [0])), value)


def evaluate(expr: Expr, points: Points, known: dict[Expr, Values] | None = None) -> Values:
    """The values, with a running bound on rounding errors. `known` remembers nodes for the same points."""
    with np.errstate(all="ignore"):
        value, error = fold(expr, lambda node, args: _step(node, args, points), known)
    return Values(_spread(value, points), _spread(error, points))


def approximate(expr: Expr, points: Points, known: dict[Expr, Any] | None = None) -> Array:
    """Plain floating point: much faster than `evaluate`, and blind to rounding, overflow and poles."""
    with np.errstate(all="ignore"):
        return _spread(fold(expr, lambda node, args: _value(node, args, points), known), points)
