"""Solve a hypothesis for one variable. Untrusted: every point built from these bounds is checked again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from derive.formula.limits import MAX_DEPTH
from derive.formula.tree import PI, Expr, call, number, subexpressions
from derive.numeric.arrays import approximate

Link = tuple[Expr, str, Expr]
# 1 for a formula believed never negative, -1 for one never positive, and 0 otherwise.
Sign = Callable[[Expr], int]

ZERO, ONE, TWO = number(0), number(1), number(2)
MAX_STEPS, MAX_SIZE = 60, 2000  # each nested abs doubles the work
EDGE = "~"
REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!=", EDGE: EDGE}
BELOW, ABOVE = ("<", "<="), (">", ">=")


class Bound(NamedTuple):
    """`variable operator value`. With "==" the value is one of the roots; with EDGE, a place where the truth
    of the hypothesis may change. A bound says nothing where its value is undefined."""

    operator: str
    value: Expr


class Solution(NamedTuple):
    bounds: tuple[Bound, ...]
    conditions: tuple[Link, ...]  # what the other variables must satisfy for the bounds to exist
    complete: bool  # whether the bounds say all that the hypothesis does


def constant_sign(expr: Expr) -> int:
    if expr.op == "num":
        return (expr.value > 0) - (expr.value < 0)
    return 0 if expr.variables else int(np.sign(np.nan_to_num(approximate(expr, {})[0])))


def domain_conditions(*formulas: Expr) -> Iterator[tuple[Link, Expr]]:
    """Each condition under which the formulas have a value, with the part that needs it.

    For a power this is the usual case: no negative base, unless the exponent is constant and whole.
    """
    for node in subexpressions(*formulas):
        if node.op in ("log", "gamma"):
            yield (node.args[0], ">", ZERO), node
        elif node.op in ("sqrt", "factorial", "binomial"):
            yield from (((argument, ">=", ZERO), node) for argument in node.args)
        elif node.op == "div":
            yield (node.args[1], "!=", ZERO), node
        elif node.op == "pow":
            base, exponent = node.args
            if _whole(exponent) is None:
                yield (base, ">=", ZERO), node
            if constant_sign(exponent) <= 0:
                yield (base, "!=", ZERO), node


def _whole(expr: Expr) -> int | None:
    if expr.op == "neg":
        inner = _whole(expr.args[0])
        return None if inner is None else -inner
    return expr.value.numerator if expr.op == "num" and expr.value.denominator == 1 else None


def _plus(a: Expr, b: Expr) -> Expr:
    if a.op == b.op == "num":
        return number(a.value + b.value)
    return b if a is ZERO else a if b is ZERO else a + b


def _negated(a: Expr) -> Expr:
    return number(-a.value) if a.op == "num" else a.args[0] if a.op == "neg" else -a


def difference(a: Expr, b: Expr) -> Expr:
    return _plus(a, _negated(b))


def _times(a: Expr, b: Expr) -> Expr:
    if a.op == b.op == "num":
        return number(a.value * b.value)
    return ZERO if ZERO in (a, b) else b if a is ONE else a if b is ONE else a * b


def _over(a: Expr, b: Expr) -> Expr:
    if a.op == b.op == "num" and b is not ZERO:
        return number(a.value / b.value)
    return a if a is ZERO or b is ONE else _negated(a) if b is number(-1) else a / b


def _product(p: list[Expr], q: list[Expr]) -> list[Expr]:
    terms = [ZERO] * (len(p) + len(q) - 1)
    for i, a in enumerate(p):
        for j, b in enumerate(q):
            terms[i + j] = _plus(terms[i + j], _times(a, b))
    return terms


def _coefficients(expr: Expr, name: str, unknowns: set[Expr]) -> list[Expr]:
    """The formula as a polynomial of degree at most 2 in the parts that this adds to `unknowns`."""
    if name not in expr.variables:
        return [expr]
    first = expr.args[0] if expr.args else expr
    if expr.op == "neg":
        return [_negated(c) for c in _coefficients(first, name, unknowns)]
    if expr.op == "div" and name not in expr.args[1].variables:
        return [_over(c, expr.args[1]) for c in _coefficients(first, name, unknowns)]
    if expr.op == "add":
        parts = [_coefficients(a, name, unknowns) for a in expr.args]
        return [reduce(_plus, [p[i] for p in parts if i < len(p)]) for i in range(max(map(len, parts)))]
    if expr.op == "mul" or (expr.op == "pow" and expr.args[1] is TWO):
        inner: set[Expr] = set()
        parts = [_coefficients(a, name, inner) for a in (expr.args if expr.op == "mul" else (first, first))]
        if sum(len(p) - 1 for p in parts) <= 2:
            unknowns |= inner
            return reduce(_product, parts)
    unknowns.add(expr)
    return [ZERO, ONE]


def _monomial(expr: Expr, name: str) -> tuple[Expr, Expr] | None:
    """c and k, if the formula is c*x^k for positive x."""
    if name not in expr.variables or expr.op == "var":
        return (ONE, ONE) if expr.name == name else (expr, ZERO)
    parts = [part for argument in expr.args if (part := _monomial(argument, name))]
    if len(parts) < len(expr.args):
        return None
    match expr.op, parts:
        case "mul", _:
            return reduce(_times, [c for c, _ in parts]), reduce(_plus, [k for _, k in parts])
        case "div", [(c, k), (d, m)]:
            return _over(c, d), difference(k, m)
        case "sqrt", [(c, k)]:
            return call("sqrt", c), _over(k, TWO)
        case "pow", [(c, k), (power, _)] if name not in expr.args[1].variables:
            return c if c is ONE else c**power, _times(k, power)
    return None


def _is_a_pole(target: Expr) -> bool:
    """What undoing 1/x > 0 or exp(x) > 0 comes to. It bounds nothing."""
    inner = target.args[0] if target.op == "pow" else target
    return inner.op in ("div", "log") and inner.args[-1] is ZERO


def _turned(operator: str, sign: int) -> str:
    """The operator after both sides are multiplied by something of this sign."""
    if sign == 0 and operator in BELOW + ABOVE:
        return EDGE
    return operator if sign >= 0 else REVERSED[operator]


class _Solver:
    """Undoes the operations around one variable, from the outside in."""

    def __init__(self, name: str, sign: Sign) -> None:
        self.name, self.sign = name, sign
        self.bounds: list[Bound] = []
        self.conditions: list[Link] = []
        self.complete, self.steps = True, 0

    def solve(self, expr: Expr, operator: str, target: Expr) -> None:
        """Record what `expr operator target` says. The target is free of the variable."""
        holders = [a for a in expr.args if self.name in a.variables]
        self.steps += 1
        if self.steps > MAX_STEPS or target.size > MAX_SIZE or target.depth > MAX_DEPTH:
            self.complete = False
        elif _is_a_pole(target):
            return
        elif self.name not in expr.variables:
            if operator in BELOW + ABOVE:
                self.conditions.append((expr, operator, target))
        elif expr.op == "var":
            self.bounds.append(Bound(operator, target))
            self.complete &= operator != EDGE
        elif expr.op in ("min", "max"):
            each = operator in (BELOW if expr.op == "max" else ABOVE)
            for argument in expr.args:
                self.solve(argument, operator if each or operator == "==" else EDGE, target)
        elif len(holders) > 1 and expr.size > MAX_SIZE:
            self.complete = False
        elif len(holders) > 1:
            self._repeated(expr, operator, target)
        elif len(expr.args) == 1:
            self._function(expr.op, holders[0], operator, target)
        else:
            self._operation(expr, holders[0], operator, target)

    def _operation(self, expr: Expr, inner: Expr, operator: str, target: Expr) -> None:
        others, first = [a for a in expr.args if a is not inner], inner is expr.args[0]
        if expr.op == "add":
            rest = others[0] if len(others) == 1 else Expr("add", tuple(others))
            self.solve(inner, operator, difference(target, rest))
        elif expr.op == "mul":
            factor = reduce(_times, others)
            self.solve(inner, _turned(operator, self.sign(factor)), _over(target, factor))
        elif expr.op == "div" and first:
            self.solve(inner, _turned(operator, self.sign(others[0])), _times(target, others[0]))
        elif expr.op == "div":
            self._power(inner, number(-1), _turned(operator, self.sign(others[0])), _over(target, others[0]))
        elif expr.op == "pow" and first:
            self._power(inner, others[0], operator, target)
        elif expr.op == "pow":
            self._function("exp", inner * call("log", others[0]), operator, target)
        else:
            self.complete = False

    def _repeated(self, expr: Expr, operator: str, target: Expr) -> None:
        unknowns: set[Expr] = set()
        terms = _coefficients(expr, self.name, unknowns)
        if len(unknowns) == 1 and expr not in unknowns:
            self._polynomial(unknowns.pop(), [difference(terms[0], target), *terms[1:]], operator)
        elif expr.op == "div":
            top, bottom = expr.args
            cleared = difference(top, _times(target, bottom))
            self.solve(cleared, _turned(operator, self.sign(bottom)), ZERO)
        elif expr.op == "mul" and target is ZERO:
            for factor in expr.args:
                self.solve(factor, "==" if operator == "==" else EDGE, ZERO)
        elif expr.op == "add" and target is ZERO and (opposite := self._like_sides(expr)):
            self.solve(opposite, "==" if operator == "==" else EDGE, ZERO)
            self.complete = False
        else:
            self.complete = False
            self._balance(expr, "==" if operator == "==" else EDGE, target)

    def _balance(self, expr: Expr, operator: str, target: Expr) -> None:
        """The positive x at which two powers of it balance, as in h^(2*b) == 1/(n*h^d)."""
        sides = (expr.args[0], _negated(expr.args[1])) if expr.op == "add" else (expr, target)
        if expr.op == "add" and (len(expr.args) > 2 or target is not ZERO):
            return
        left, right = (_monomial(side, self.name) for side in sides)
        if left and right:
            root = _over(right[0], left[0]) ** _over(ONE, difference(left[1], right[1]))
            self.bounds.append(Bound(operator, root))

    @staticmethod
    def _like_sides(expr: Expr) -> Expr | None:
        """f(a) - f(b) vanishes where a - b does."""
        a, b = expr.args[0], _negated(expr.args[-1])
        if len(expr.args) == 2 and a.op == b.op and a.args and a.args[1:] == b.args[1:]:
            return difference(a.args[0], b.args[0])
        return None

    def _polynomial(self, unknown: Expr, terms: list[Expr], operator: str) -> None:
        if len(terms) == 2 or terms[2] is ZERO:
            self.solve(unknown, _turned(operator, self.sign(terms[1])), _over(_negated(terms[0]), terms[1]))
            return
        c, b, a = terms
        centre = _over(b, _times(TWO, a))
        square = difference(_times(centre, centre), _over(c, a))
        self._power(_plus(unknown, centre), TWO, _turned(operator, self.sign(a)), square)

    def _not_negative(self, operator: str, target: Expr) -> Expr:
        """The target of something that cannot be negative, ready for a root to be taken."""
        if self.sign(target) > 0 or target is ZERO:
            return target
        if operator in (*BELOW, "=="):
            self.conditions.append((ZERO, "<" if operator == "<" else "<=", target))
            return target
        self.complete &= operator != ">"
        return call("max", target, ZERO)

    def _power(self, base: Expr, exponent: Expr, operator: str, target: Expr) -> None:
        whole = _whole(exponent)
        if whole is not None and whole % 2 and (side := self.sign(base)) <= 0:
            if side < 0:
                self._power(_negated(base), exponent, REVERSED[operator], _negated(target))
            elif whole == -1:
                self.solve(base, "==" if operator == "==" else EDGE, _over(ONE, target))
            else:
                size = call("abs", target) ** number(Fraction(1, whole) - 1)
                root = target if target is ZERO else _times(target, size)
                self.solve(base, _turned(operator, whole > 0), root)
            return
        target = self._not_negative(operator, target)
        root = _over(ONE, target) if whole == -1 else target ** _over(ONE, exponent)
        if whole == 2:
            root = target if target in (ZERO, ONE) else call("sqrt", target)
        operator = _turned(operator, self.sign(exponent))
        if whole is None or self.sign(base) > 0:
            self.solve(base, operator, root)
        else:
            self._function("abs", base, operator, root)

    def _function(self, function: str, inner: Expr, operator: str, target: Expr) -> None:
        if function == "neg":
            self.solve(inner, REVERSED[operator], _negated(target))
        elif function == "log":
            self.solve(inner, operator, ONE if target is ZERO else call("exp", target))
        elif function == "exp":
            self.solve(
                inner, operator, ZERO if target is ONE else call("log", self._not_negative(operator, target))
            )
        elif function == "sqrt":
            self.solve(inner, operator, self._not_negative(operator, target) ** TWO)
        elif function == "abs":
            operator = EDGE if operator in ABOVE else operator
            self.solve(inner, operator, target)
            self.solve(inner, REVERSED[operator], _negated(target))
        elif function == "ceil":
            self._function("floor", _negated(inner), REVERSED[operator], _negated(target))
        elif function == "floor":
            self._floor(inner, operator, target)
        elif function == "sinh":
            self.solve(inner, operator, call("log", target + call("sqrt", target**2 + 1)))
        elif function == "cosh":
            self._function("abs", inner, operator, call("log", target + call("sqrt", target**2 - 1)))
        elif function == "tanh":
            self.solve(inner, operator, call("log", (ONE + target) / (ONE - target)) / 2)
        else:
            self.complete = False
            for root in _some_roots(function, target):
                self.solve(inner, "==" if operator == "==" else EDGE, root)

    def _floor(self, inner: Expr, operator: str, target: Expr) -> None:
        if operator in (">=", "==", "<"):
            self.solve(inner, "<" if operator == "<" else ">=", call("ceil", target))
        if operator != ">=" and operator != "<":
            above = ">=" if operator == ">" else EDGE if operator == EDGE else "<"
            self.solve(inner, above, call("floor", target) + 1)


def _some_roots(function: str, target: Expr) -> Iterable[Expr]:
    """Where a function without an inverse takes this value."""
    if function in ("sin", "cos"):
        arcsine = TWO * call("atan", target / (ONE + call("sqrt", ONE - target**2)))
        angle = ZERO if target is ZERO else arcsine
        return (angle, PI - angle) if function == "sin" else (PI / 2 - angle, angle - PI / 2)
    if function in ("tan", "atan"):
        return [call("atan" if function == "tan" else "tan", target)]
    return [ZERO] if function == "erf" and target is ZERO else []


def solve(link: Link, name: str, sign: Sign = constant_sign) -> Solution:
    left, operator, right = link
    solver = _Solver(name, sign)
    if name not in right.variables:
        solver.solve(left, operator, right)
    elif name not in left.variables:
        solver.solve(right, REVERSED[operator], left)
    else:
        solver.solve(Expr("add", (left, -right)), operator, ZERO)
    return Solution(tuple(dict.fromkeys(solver.bounds)), tuple(solver.conditions), solver.complete)


@lru_cache(maxsize=1024)
def isolate(link: Link, name: str) -> tuple[Bound, ...]:
    """The bounds that `left operator right` puts on one variable. Where a direction depends on the sign of
    another variable, the bound is an EDGE; `solve` takes what is known about signs."""
    return solve(link, name).bounds
