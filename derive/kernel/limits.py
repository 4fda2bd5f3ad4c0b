"""One-sided limits by leading terms, for a term that is differentiable near the end in question."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from derive.formula.tree import PI, Expr, number, subexpressions, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal, ProofError, require
from derive.kernel.normal import normal
from derive.kernel.polynomials import expanded, exponential, factored
from derive.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    divide,
    factors,
    function,
    linear,
    multiply,
    negate,
    power,
    product,
    substitute,
    subtract,
    summands,
)  # fmt: skip

T = variable("distance to the end")
LOG_T = function("log", T)
MAX_REFINEMENTS = 4
MAX_STEPS = 5000
_AT_INFINITY = {"erf": ONE, "atan": multiply(HALF, PI)}


class UnknownSign(ProofError):
    """The limit depends on the sign of `term`, which is not evident."""

    def __init__(self, term: Expr) -> None:
        super().__init__("the limit depends on a sign that is not evident")
        self.term = term


class Leading(NamedTuple):
    """(coefficient + o(1)) * exp(scale) * log(1/T)^logs, as T falls to 0. The coefficient may be 0."""

    coefficient: Expr
    scale: Expr = ZERO
    logs: Fraction = Fraction(0)


def limit(term: Expr, name: str, point: Expr | None, side: int, outside: Goal) -> Expr | int:
    """The limit as the variable comes to `point` from above (side 1) or below (side -1).

    With no point, the variable goes to -side*infinity. An infinite limit is the int 1 or -1.
    `outside` has the hypotheses, none of which mentions the variable.
    """
    taken = term.variables | outside.variables | outside.integers | (point or ZERO).variables
    require(T.name not in taken, "a variable has a reserved name")
    path = divide(number(-side), T) if point is None else add(point, multiply(number(side), T))
    calculator = _Limits(outside.assuming(Fact(T, ">")))
    near = normal(substitute(term, {variable(name): path}), calculator.known)
    try:
        return calculator.value(near)
    except UnknownSign:
        raise
    except ProofError:
        return calculator.value(factored(calculator.with_finite_logs(near)))


class _Limits:
    def __init__(self, goal: Goal) -> None:
        self.known = context(goal)
        self.refinements = self.steps = 0
        self.found: dict[tuple[Expr, int], Leading] = {}

    def sign(self, constant: Expr) -> int:
        constant = normal(constant, self.known)
        require(constant is not ZERO, "the leading terms cancel")
        if not (sign := self.known.sign(constant)):
            raise UnknownSign(constant)
        return sign

    def growth(self, scale: Expr, logs: Fraction) -> int:
        """Whether exp(scale) * log(1/T)^logs tends to infinity (1), tends to 0 (-1), or is 1 (0)."""
        if factored(scale) is ZERO:
            return (logs > 0) - (logs < 0)
        exponent = self.value(factored(divide(scale, LOG_T)))
        return -(exponent if isinstance(exponent, int) else self.sign(exponent))

    def value(self, term: Expr) -> Expr | int:
        coefficient, scale, logs = self.leading(term)
        growth = self.growth(scale, logs)
        return self.sign(coefficient) if growth > 0 else coefficient if growth == 0 else ZERO

    def with_finite_logs(self, term: Expr) -> Expr:
        """Write log(u) as s + log(u*exp(-s)), for the scale s of u, so that infinite parts can cancel."""
        logs = {}
        for node in subexpressions(term):
            if (
                node.op == "log"
                and node is not LOG_T
                and (scale := self.leading(node.args[0]).scale) is not ZERO
            ):
                logs[node] = add(scale, function("log", multiply(node.args[0], exponential(negate(scale)))))
        return substitute(term, logs)

    def leading(self, term: Expr) -> Leading:
        self.steps += 1
        require(self.steps < MAX_STEPS, "the limit takes too many steps")
        key = term, self.refinements
        if key not in self.found:
            self.found[key] = self._leading(term)
        return self.found[key]

    def _leading(self, term: Expr) -> Leading:
        if T.name not in term.variables:
            return Leading(term)
        if term is T or term is LOG_T:
            return Leading(ONE, LOG_T) if term is T else Leading(MINUS_ONE, ZERO, Fraction(1))
        if term.op == "mul" or (term.op == "pow" and term.args[1].op == "num"):
            return self._product(term)
        found = self._sum(term) if term.op == "add" else self._function(term)
        found = found._replace(coefficient=normal(found.coefficient, self.known))
        if found.coefficient is ZERO and self.growth(found.scale, found.logs) <= 0:
            return better if (better := self._refined(term)).coefficient is not ZERO else found
        return found

    def _product(self, term: Expr) -> Leading:
        parts = [(self.leading(base), k, T.name in base.variables) for base, k in factors(term).items()]
        for part, k, moving in parts:
            if k < 0 and moving:
                self.sign(part.coefficient)
        return Leading(
            product((part.coefficient, k) for part, k, _ in parts),
            linear((part.scale, k) for part, k, _ in parts),
            sum((part.logs * k for part, k, _ in parts), Fraction(0)),
        )

    def _sum(self, term: Expr) -> Leading:
        # Smaller terms need not be comparable with each other, so start from the likeliest leader.
        largest, *others = sorted(map(self.leading, term.args), key=lambda part: part.scale.size)
        for part in others:
            order = self.growth(subtract(part.scale, largest.scale), part.logs - largest.logs)
            if order == 0:
                largest = largest._replace(coefficient=add(largest.coefficient, part.coefficient))
            elif order > 0:
                largest = part
        return largest

    def _refined(self, term: Expr) -> Leading:
        """A term that tends to 0 is the integral of its derivative (l'Hopital's rule)."""
        if self.refinements >= MAX_REFINEMENTS:
            return Leading(ZERO)
        self.refinements += 1
        try:
            coefficient, scale, logs = self.leading(normal(derivative(term, T.name), self.known))
        except ProofError:
            return Leading(ZERO)
        finally:
            self.refinements -= 1
        order = factored(add(divide(scale, LOG_T), ONE))
        if T.name in order.variables or self.known.sign(order) <= 0:
            return Leading(ZERO)
        return Leading(divide(coefficient, order), add(scale, LOG_T), logs)

    def _exponential(self, argument: Expr) -> Leading:
        values = [
            (part, self.value(part)) for part in (linear([p]) for p in summands(expanded(argument)).items())
        ]
        finite = add(*[value for _, value in values if isinstance(value, Expr)])
        scale = add(*[part for part, value in values if isinstance(value, int)])
        # A scale such as log(T)/(1 + T) is log(T), up to something that has a limit.
        with suppress(ProofError):
            if isinstance(order := self.value(factored(divide(scale, LOG_T))), Expr):
                rest = self.value(factored(subtract(scale, multiply(order, LOG_T))))
                if isinstance(rest, Expr):
                    finite, scale = add(finite, rest), multiply(order, LOG_T)
        return Leading(function("exp", finite), scale)

    def _function(self, term: Expr) -> Leading:
        require(
            term.op in ("exp", "log", "abs", "sin", "cos", "atan", "erf", "erfc"), f"no limit of {term.op}"
        )
        argument = term.args[0]
        if term.op == "exp":
            return self._exponential(argument)
        if term.op == "abs":
            inner = self.leading(argument)
            return inner._replace(coefficient=function("abs", inner.coefficient))
        if term.op == "log":
            coefficient, scale, logs = self.leading(argument)
            require(self.sign(coefficient) > 0, "the logarithm's argument is negative")
            if self.growth(scale, logs) == 0:
                return Leading(function("log", coefficient))
            require(self.growth(scale, Fraction(0)), "no limit of a repeated logarithm")
            return self.leading(scale)
        end = self.value(argument)
        if isinstance(end, Expr):
            return Leading(function(term.op, end))
        if term.op == "erfc":
            tail = divide(
                function("exp", negate(power(argument, number(2)))), multiply(argument, power(PI, HALF))
            )
            return self.leading(tail) if end > 0 else Leading(number(2))
        require(term.op in _AT_INFINITY, f"{term.op} has no limit at infinity")
        return Leading(multiply(number(end), _AT_INFINITY[term.op]))
