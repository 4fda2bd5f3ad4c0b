"""Give a machine-made tree the shape that a mathematician writes: fractions, minus signs, roots, x^a.

The value is unchanged wherever the tree is defined. This is for display; no verdict rests on it.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from derive.formula.tree import E, Expr, call, number, rational

_ONE = number(1)
_HALF = rational(Fraction(1, 2))
_RANK = {"num": 0, "const": 1, "var": 2, "add": 4, "sqrt": 5, "exp": 7}


@lru_cache(maxsize=20_000)  # the steps of a proof share most of their parts
def tidy(expr: Expr) -> Expr:
    return _tidied(expr, list(map(tidy, expr.args)))


def _signed(expr: Expr) -> tuple[bool, Expr]:
    """Whether a tidy tree starts with a minus sign that covers all of it, and the rest."""
    return (True, expr.args[0]) if expr.op == "neg" else (False, expr)


def _tidied(node: Expr, args: list[Expr]) -> Expr:
    match node.op:
        case "num":
            return _quotient(node.value, [], [])
        case "add":
            return _sum(args)
        case "neg":
            return _product([-_ONE, *args], [])
        case "mul":
            return _product(args, [])
        case "div":
            return _product(args[:1], args[1:])
        case "pow":
            return _power(*args)
        case "exp":
            return _exponential(args[0])
    return Expr(node.op, tuple(args)) if args else node


@lru_cache(maxsize=20_000)
def _alphabetical(expr: Expr) -> str:
    return str(expr).lower()


def _place(factor: Expr) -> tuple[int, str]:
    base = factor.args[0] if factor.op == "pow" else factor
    return _RANK.get(base.op, 6), _alphabetical(base)


def _sum(args: list[Expr]) -> Expr:
    terms = [term for arg in args for term in (arg.args if arg.op == "add" else (arg,))]
    terms.sort(key=lambda t: (t.op == "neg", bool(t.variables), _signed(t)[1].size, _alphabetical(t)))
    return Expr("add", tuple(terms))


def _joined(factors: list[Expr]) -> Expr:
    return Expr("mul", tuple(factors)) if len(factors) > 1 else factors[0] if factors else _ONE


def _quotient(coefficient: Fraction, top: list[Expr], bottom: list[Expr]) -> Expr:
    above, below = (
        [*([number(whole)] if whole != 1 else []), *sorted(factors, key=_place)]
        for whole, factors in ((abs(coefficient.numerator), top), (coefficient.denominator, bottom))
    )
    size = _joined(above) / _joined(below) if below else _joined(above)
    return -size if coefficient < 0 else size


def _product(top: list[Expr], bottom: list[Expr]) -> Expr:
    coefficient = Fraction(1)
    exponents: dict[Expr, list[Expr]] = {}
    pending = [(factor, False) for factor in top] + [(factor, True) for factor in bottom]
    symbolic = set()
    for factor, below in pending:
        if factor.op == "num" and factor.value:
            coefficient *= 1 / factor.value if below else factor.value
        elif factor.op == "add" and all(term.op == "neg" for term in factor.args):
            pending.append((-_sum([term.args[0] for term in factor.args]), below))
        elif factor.op in ("neg", "mul", "div"):
            coefficient *= -1 if factor.op == "neg" else 1
            pending += [(a, below != (factor.op == "div" and i == 1)) for i, a in enumerate(factor.args)]
        else:
            base, exponent = (
                factor.args
                if factor.op == "pow"
                else (factor.args[0], _HALF)
                if factor.op == "sqrt"
                else (factor, _ONE)
            )
            exponents.setdefault(base, []).append(_product([-_ONE, exponent], []) if below else exponent)
            if exponent.variables:
                symbolic.add(base)
    above: list[Expr] = []
    under: list[Expr] = []
    for base, parts in exponents.items():
        # n * n^(-a) reads better as n^(1 - a).
        for exponent in [_sum(parts)] if base in symbolic and len(parts) > 1 else parts:
            negative, size = _signed(exponent)
            if negative and base not in symbolic:
                under.append(_power(base, size))
            else:
                above.append(_power(base, exponent))
    return _quotient(coefficient, _under_one_root(above), _under_one_root(under))


def _under_one_root(factors: list[Expr]) -> list[Expr]:
    roots = [factor.args[0] for factor in factors if factor.op == "sqrt"]
    if len(roots) < 2:
        return factors
    return [*(factor for factor in factors if factor.op != "sqrt"), call("sqrt", _product(roots, []))]


def _power(base: Expr, exponent: Expr) -> Expr:
    negative, size = _signed(exponent)
    if negative and size.op == "num":
        return _product([], [_power(base, size)])
    return base if exponent is _ONE else call("sqrt", base) if exponent is _HALF else base**exponent


def _exponential(argument: Expr) -> Expr:
    """exp(a*log(x) + b) as x^a * exp(b)."""
    if argument is _ONE:
        return E
    exponents: dict[Expr, list[Expr]] = {}
    for term in argument.args if argument.op == "add" else (argument,):
        negative, size = _signed(term)
        top, *bottom = size.args if size.op == "div" else (size,)
        factors = list(top.args if top.op == "mul" else (top,))
        logs = [factor for factor in factors if factor.op == "log"]
        if len(logs) == 1:
            rest = [factor for factor in factors if factor.op != "log"] + [-_ONE] * negative
            exponents.setdefault(logs[0].args[0], []).append(_product(rest, bottom))
        else:
            exponents.setdefault(E, []).append(term)
    totals = {base: _sum(parts) if len(parts) > 1 else parts[0] for base, parts in exponents.items()}
    return _product(
        [call("exp", total) if base is E else _power(base, total) for base, total in totals.items()], []
    )
