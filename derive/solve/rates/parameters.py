"""The parameters of a rate problem: their formulas as rational functions, and what is known of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from flint import fmpq

from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, call, number, rational, replace, subexpressions, variable
from derive.kernel.terms import prime_powers
from derive.numeric.interval import Infinite, Interval, enclose, exact, fraction
from derive.solve.rates.algebra import (
    MAX_SYMBOLS,
    ONE,
    RING,
    ZERO,
    Polynomial,
    Ratio,
    Refusal,
    Scalar,
    symbol,
)

Signs = frozenset[int]
SIGNS: dict[str, Signs] = {
    "<": frozenset({-1}), "<=": frozenset({-1, 0}), "==": frozenset({0}),
    ">": frozenset({1}), ">=": frozenset({0, 1}), "!=": frozenset({-1, 1}),
}  # fmt: skip
ANY_SIGN = frozenset({-1, 0, 1})
MAX_EXPANDED_POWER = 16
EPSILON_NAME = "epsilon_0"


class Condition(NamedTuple):
    """`value` is defined and has one of the `signs`."""

    value: Scalar
    signs: Signs


def holds(value: Scalar, operator: str) -> Condition:
    return Condition(value, SIGNS[operator])


def sign_of(value: Scalar) -> int:
    return (value > 0) - (value < 0)


class Parameters:
    """A formula that is not rational, such as log(2) or min(r, 1), is one more symbol, tied down by facts.

    The facts are true wherever the hypotheses are, so what follows from them holds for all parameters.
    """

    def __init__(self, names: Iterable[str], hypotheses: Sequence[Relation]) -> None:
        self.symbols: list[Expr] = [variable(EPSILON_NAME)]
        self.facts: list[tuple[Condition, ...]] = []  # each holds if one of its conditions does
        self.ranges: dict[int, Interval] = {}
        self.irreducible: dict[str, Polynomial] = {}
        self._values: dict[Expr, Scalar] = {}
        self._logs: list[tuple[Scalar, Scalar]] = []
        self._factors: dict[str, tuple[int, list[tuple[str, int]]]] = {}
        self._stated: dict[str, Signs] = {}
        equations = (link for hypothesis in hypotheses for link in hypothesis.links if link[1] == "==")
        self._pinned = {
            left: right for left, _, right in equations if left.op == "var" and not right.variables
        }
        for name in names:
            self._values[variable(name)] = self._new_symbol(variable(name))
        for hypothesis in hypotheses:
            for condition in self.divisors(*hypothesis.sides):
                self._assume(condition)
            for left, operator, right in hypothesis.links:
                self._assume(holds(self.value(left) - self.value(right), operator))

    def _new_symbol(self, expr: Expr) -> Ratio:
        if len(self.symbols) > MAX_SYMBOLS:
            raise Refusal(f"the problem has more than {MAX_SYMBOLS} parameters and functions of them")
        self.symbols.append(expr)
        return symbol(len(self.symbols) - 1)

    def _assume(self, condition: Condition) -> None:
        self.facts.append((condition,))
        value, signs = condition
        if not isinstance(value, Ratio) or not value.bottom.is_one():
            return
        lead, factors = self.factors(value.top)
        if len(factors) == 1 and factors[0][1] == 1:
            key, signs = factors[0][0], frozenset(lead * sign for sign in signs)
            self._stated[key] = self._stated.get(key, ANY_SIGN) & signs
            self._narrow(self.irreducible[key], signs)

    def _narrow(self, factor: Polynomial, signs: Signs) -> None:
        """Note the range that a condition gives to a symbol, if it is a bound on one."""
        degrees = factor.degrees()
        if sum(degrees) != 1:
            return
        index, end = degrees.index(1), -factor[(0,) * len(degrees)] / factor.leading_coefficient()
        known = self.ranges.get(index, Interval())
        if -1 not in signs and not known.low > end:
            known = known._replace(low=end, low_open=0 not in signs)
        if 1 not in signs and not known.high < end:
            known = known._replace(high=end, high_open=0 not in signs)
        self.ranges[index] = known

    def divisors(self, *formulas: Expr) -> Iterator[Condition]:
        for node in subexpressions(*formulas):
            if node.op == "div":
                yield holds(self.value(node.args[1]), "!=")

    def value(self, expr: Expr) -> Scalar:
        expr = replace(expr, self._pinned) if self._pinned else expr
        if expr not in self._values:
            try:
                self._values[expr] = self._translate(expr, [self.value(arg) for arg in expr.args])
            except ZeroDivisionError:
                raise Refusal(f"{expr} divides by 0") from None
        return self._values[expr]

    def _translate(self, node: Expr, args: list[Scalar]) -> Scalar:
        constant = not any(isinstance(arg, Ratio) for arg in args)
        match node.op:
            case "num":
                return exact(node.value)
            case "add":
                return sum(args, ZERO)
            case "mul":
                return prod(args, start=ONE)
            case "neg":
                return -args[0]
            case "div":
                return args[0] / args[1]
            case "pow" if isinstance(args[1], fmpq) and args[1].q == 1 and _expands(args[0], int(args[1].p)):
                return args[0] ** int(args[1].p)
            case "pow" if args[0] == ONE:
                return ONE
            case "log" if constant and args[0] > 0:
                powers = prime_powers(fraction(args[0]))
                if powers != {fraction(args[0]): 1} or node.args[0].op != "num":
                    return sum((self.value(call("log", number(p))) * k for p, k in powers.items()), ZERO)
        box = {s.name: self.ranges.get(i, Interval()) for i, s in enumerate(self.symbols) if s.op == "var"}
        bounds = enclose(node, {} if constant else box)
        if not node.variables and bounds.low == bounds.high:
            return bounds.low
        atom = self._new_symbol(node)
        # Where a function may be undefined, its range says nothing about the parameters.
        if bounds.low < bounds.high:
            for end, operator in (
                (bounds.low, ">" if bounds.low_open else ">="),
                (bounds.high, "<" if bounds.high_open else "<="),
            ):
                if not isinstance(end, Infinite):
                    self._assume(holds(atom - end, operator))
        self.facts += self._facts(node.op, atom, args)
        return atom

    def _facts(self, op: str, atom: Ratio, args: list[Scalar]) -> Iterator[tuple[Condition, ...]]:
        x = args[0] if args else ZERO
        match op:
            case "min" | "max" | "abs":
                options = [x, -x] if op == "abs" else args
                yield tuple(holds(atom - option, "==") for option in options)
                yield from ((holds(atom - option, "<=" if op == "min" else ">="),) for option in options)
            case "floor" | "ceil":
                gap = x - atom if op == "floor" else atom - x
                yield from ((holds(gap, ">="),), (holds(gap - 1, "<"),))
            case "sqrt":
                yield holds(x, "<"), holds(atom * atom - x, "==")
                yield (holds(atom, ">="),)
            case "exp":
                yield (holds(atom, ">"),)
                yield from _same_sign(atom - 1, x)
            case "pow":
                yield holds(x, "<="), holds(atom, ">")
                yield holds(x, "!="), holds(args[1], "<="), holds(atom, "==")
                yield from ((holds(x, "<="), *fact) for fact in _same_sign(atom - 1, (x - 1) * args[1]))
            case "log":
                for other, its_log in [(ONE, ZERO), *self._logs]:
                    outside = holds(x, "<="), holds(other, "<=")
                    yield from ((*outside, *fact) for fact in _same_sign(atom - its_log, x - other))
                self._logs.append((x, atom))

    def factors(self, polynomial: Polynomial) -> tuple[int, list[tuple[str, int]]]:
        """The sign of the constant, and each irreducible factor's key and multiplicity."""
        text = str(polynomial)
        if text not in self._factors:
            constant, factors = polynomial.factor()
            self.irreducible.update((str(factor), factor) for factor, _ in factors)
            self._factors[text] = sign_of(constant), [(str(factor), int(count)) for factor, count in factors]
        return self._factors[text]

    def evident_signs(self, key: str) -> Signs:
        """The signs that a factor may have, as far as its coefficients show about the ends of the ranges."""
        shifted = self.irreducible[key]
        moves, positive, signs = list(RING.gens()), set(), self._stated.get(key, ANY_SIGN)
        for index, degree in enumerate(shifted.degrees()):
            if degree:
                known = self.ranges.get(index, Interval())
                if isinstance(known.low, Infinite):
                    return signs
                moves[index] += known.low
                positive |= {index} if known.low_open else set()
        terms = list(shifted.compose(*moves).terms())
        if any(coefficient < 0 for _, coefficient in terms):
            return signs
        strict = any(all(i in positive for i, power in enumerate(powers) if power) for powers, _ in terms)
        return signs & SIGNS[">" if strict else ">="]

    def polynomial_formula(self, polynomial: Polynomial) -> Expr:
        terms = []
        for powers, coefficient in polynomial.terms():
            factors = [self.symbols[i] ** int(power) for i, power in enumerate(powers) if power]
            terms.append(reduce(Expr.__mul__, factors, rational(fraction(coefficient))))
        return tidy(Expr("add", tuple(terms)) if len(terms) > 1 else terms[0] if terms else number(0))

    def relation(self, key: str, signs: Signs) -> Relation:
        """A condition on a factor, with its negative terms taken to the right."""
        factor = self.irreducible[key]
        left = RING.from_dict({powers: value for powers, value in factor.terms() if value > 0})
        right = left - factor
        if len(left) == 1 and right.is_constant():
            left, right = (side / left.leading_coefficient() for side in (left, right))
        operator = next(operator for operator in SIGNS if SIGNS[operator] == signs)
        return Relation.of(self.polynomial_formula(left), operator, self.polynomial_formula(right))


def _expands(base: Scalar, power: int) -> bool:
    if isinstance(base, Ratio):
        return abs(power) * max(base.top.total_degree(), base.bottom.total_degree()) <= MAX_EXPANDED_POWER
    return abs(power) * base.height_bits() <= 1 << 16


def _same_sign(first: Scalar, second: Scalar) -> Iterator[tuple[Condition, ...]]:
    for unless, then in (("<=", ">"), (">=", "<"), ("!=", "==")):
        yield holds(second, unless), holds(first, then)
