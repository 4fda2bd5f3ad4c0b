"""Cover the parameters' range with cells, on each of which one argument settles the problem.

The argument runs at a sample point and notes each sign that it relies on. Those signs are its cell.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from flint import fmpq

from derive.formula.tidy import tidy
from derive.formula.tree import E, Expr, call, number, rational, subexpressions
from derive.numeric.interval import Infinite, Interval, enclose, fraction
from derive.solve.rates.algebra import (
    MAX_SYMBOLS,
    ONE,
    ZERO,
    Polynomial,
    Ratio,
    Refusal,
    Scalar,
    by_powers_of_epsilon,
    has_epsilon,
)
from derive.solve.rates.parameters import ANY_SIGN, SIGNS, Parameters, Signs, sign_of

if TYPE_CHECKING:
    from derive.solve.rates.decision import Decider

T = TypeVar("T")
Region = Mapping[str, Signs]  # the signs that each of some irreducible factors may have


class OutOfTime(Refusal):
    def __init__(self) -> None:
        super().__init__("the time limit was reached")


class _NewSymbol(Exception):
    """The argument met a function of the parameters to which the sample gives no value."""


class Sample(NamedTuple):
    sign: Callable[[Polynomial], int]
    describe: Callable[[int], str]  # a symbol's value


def rational_sample(values: Sequence[Scalar]) -> Sample:
    padded = [*values, *[ZERO] * (MAX_SYMBOLS + 1 - len(values))]
    return Sample(lambda polynomial: sign_of(polynomial(*padded)), lambda index: str(padded[index]))


class Space:
    """The parameters, a deadline, and Z3 once a question needs it."""

    def __init__(self, parameters: Parameters, seconds: float) -> None:
        self.parameters = parameters
        self.deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left

    @cached_property
    def decider(self) -> Decider:
        from derive.solve.rates.decision import Decider

        return Decider(self)

    def _typical_sample(self) -> Sample | None:
        """A point inside the stated ranges, if it happens to be admissible. It spares loading Z3."""
        values, box = [ZERO], dict[str, Interval]()
        for index, expr in enumerate(self.parameters.symbols[1:], 1):
            low, high, *_ = self.parameters.ranges.get(index, Interval())
            share = fmpq(7 + index, 17 + 4 * index)
            if expr.op != "var":
                low, high, *_ = enclose(expr, box)
            if isinstance(low, Infinite):
                value = share if isinstance(high, Infinite) else high - share
            else:
                value = low + (1 + share if isinstance(high, Infinite) else share * (high - low))
            box[expr.name] = Interval.point(value)
            values.append(value)
        cell = Cell(self, rational_sample(values))

        def true(value: Scalar, signs: Signs) -> bool:
            return (not isinstance(value, Ratio) or cell.sample.sign(value.bottom) != 0) and cell.peek(
                value
            ) in signs

        admissible = all(any(true(*condition) for condition in fact) for fact in self.parameters.facts)
        return cell.sample if admissible else None

    def cover(self, argument: Callable[[Cell], T]) -> list[Settled[T]]:
        """Cells that hold every admissible point between them; none if no point is admissible."""
        settled: list[Settled[T]] = []
        while not settled or settled[-1].cell.region:
            sample = None if settled else self._typical_sample()
            sample = sample or self.decider.sample_outside([part.cell.region for part in settled])
            if sample is None:
                break
            cell = Cell(self, sample)
            try:
                settled.append(Settled(cell, argument(cell)))
            except _NewSymbol:
                continue
            except OutOfTime:
                raise
            except Refusal as refusal:
                raise Refusal(f"{refusal}{cell.example()}") from None
        return settled


class Cell:
    """`peek` looks at the sample alone, to guide a search. What the other methods say holds on `region`."""

    def __init__(self, space: Space, sample: Sample) -> None:
        self.space, self.parameters, self.sample = space, space.parameters, sample
        self.region: dict[str, Signs] = {}
        self._symbols = len(self.parameters.symbols)
        self._noted: set[tuple[str, Signs]] = set()
        self._signs: dict[str, int] = {}

    def _peek(self, polynomial: Polynomial) -> int:
        text = str(polynomial)
        if text not in self._signs:
            signs = map(self.sample.sign, by_powers_of_epsilon(polynomial))
            self._signs[text] = next(filter(None, signs), 0)
        return self._signs[text]

    def peek(self, *values: Scalar) -> int:
        """The sign of the first value that is not 0."""
        for value in values:
            found = (
                self._peek(value.top) * self._peek(value.bottom)
                if isinstance(value, Ratio)
                else sign_of(value)
            )
            if found:
                return found
        return 0

    def _note(self, key: str, signs: Signs) -> None:
        if (key, signs) not in self._noted:
            self._noted.add((key, signs))
            if not self.parameters.evident_signs(key) <= signs:
                self.region[key] = self.region.get(key, ANY_SIGN) & signs

    def _factors(self, polynomial: Polynomial) -> list[tuple[str, int, int]]:
        """Each factor's key, multiplicity and sign at the sample."""
        _, factors = self.parameters.factors(polynomial)
        return [(key, count, self._peek(self.parameters.irreducible[key])) for key, count in factors]

    def _fix_sign(self, polynomial: Polynomial) -> None:
        for coefficient in by_powers_of_epsilon(polynomial):
            factors = self._factors(coefficient)
            if vanishing := [key for key, _, sign in factors if not sign]:
                self._note(vanishing[0], SIGNS["=="])
                continue
            for key, count, sign in factors:
                self._note(key, frozenset({sign}) if count % 2 else SIGNS["!="])
            return

    def keep_defined(self, *values: Scalar) -> None:
        for value in values:
            if isinstance(value, Ratio):
                self._fix_sign(value.bottom)

    def sign(self, value: Scalar) -> int:
        if isinstance(value, Ratio):
            self._fix_sign(value.top)
            self._fix_sign(value.bottom)
        return self.peek(value)

    def _keep_nonnegative(self, value: Scalar) -> None:
        if not isinstance(value, Ratio) or has_epsilon(value):
            self.sign(value)
            return
        self.keep_defined(value)
        odd = [(key, sign) for key, count, sign in self._factors(value.top) if count % 2]
        product = self.parameters.factors(value.top)[0] * self._peek(value.bottom)
        for _, sign in odd:
            product *= sign or 1
        vanishing = [key for key, sign in odd if not sign]
        if product < 0 and not vanishing:
            self.sign(value)
            return
        for key, sign in odd:
            # A factor that vanishes here may take whichever sign keeps the product non-negative.
            self._note(key, frozenset({0, sign or (product if key == vanishing[0] else 1)}))

    def nonnegative(self, *values: Scalar) -> bool:
        """Whether the first value that is not 0 is positive. Only a yes holds on the whole cell."""
        if self.peek(*values) < 0:
            return False
        for index, value in enumerate(values, 1):
            if self.peek(value) and index < len(values):
                self.sign(value)
                break
            self._keep_nonnegative(value)
        return True

    def evidently_zero(self, value: Scalar) -> bool:
        """Whether a value is 0 all over the cell as it stands."""
        if not isinstance(value, Ratio):
            return not value
        zero = SIGNS["=="]
        keys = [key for key, _ in self.parameters.factors(value.top)[1]]
        return any(
            self.region.get(key, ANY_SIGN) & self.parameters.evident_signs(key) == zero for key in keys
        )

    def value(self, expr: Expr) -> Scalar:
        """A formula of the parameters, which must be defined on the cell."""
        value = self.parameters.value(expr)
        if len(self.parameters.symbols) != self._symbols:
            raise _NewSymbol
        for node in subexpressions(expr):
            if node.args and not self._defined(node.op, [self.parameters.value(arg) for arg in node.args]):
                raise Refusal(f"{node} may be undefined")
        return value

    def _defined(self, op: str, args: list[Scalar]) -> bool:
        match op:
            case "div":
                return self.sign(args[1]) != 0
            case "log" | "gamma":
                return self.sign(args[0]) > 0
            case "sqrt" | "factorial" | "binomial":
                return all(self.nonnegative(arg) for arg in args)
            case "pow" if isinstance(args[1], fmpq) and args[1].q == 1:
                return args[1] >= 0 or self.sign(args[0]) != 0
            case "pow":
                return self.sign(args[0]) > 0 or (self.peek(args[0]) == 0 and self.sign(args[1]) > 0)
        return True

    def log(self, expr: Expr) -> Scalar:
        """The logarithm of a positive formula of the parameters, split over its factors."""
        if expr is E or expr.op == "exp":
            return self.value(expr.args[0]) if expr.args else ONE
        bases = expr.args[:1] if expr.op == "pow" else expr.args
        if expr.op in ("mul", "div", "pow", "sqrt") and all(
            self.sign(self.value(base)) > 0 for base in bases
        ):
            logs = [self.log(base) for base in bases]
            match expr.op:
                case "mul":
                    return sum(logs, ZERO)
                case "div":
                    return logs[0] - logs[1]
            return logs[0] * (self.value(expr.args[1]) if expr.op == "pow" else fmpq(1, 2))
        return self.value(call("log", expr))

    def formula(self, value: Scalar) -> Expr:
        """A value in factors, each written so as to be positive here."""
        if not isinstance(value, Ratio):
            return rational(fraction(value))
        sides = []
        for polynomial in (value.top, value.bottom):
            constant, factors = polynomial.factor()
            parts = []
            for factor, count in factors:
                sign = -1 if self._peek(factor) < 0 and min(factor.coeffs()) < 0 else 1
                constant *= sign**count
                parts.append(self.parameters.polynomial_formula(factor * sign) ** int(count))
            sides.append(Expr("mul", (number(1), number(fraction(constant)), *parts)))
        return tidy(sides[0] / sides[1])

    def example(self) -> str:
        """The sample's values of the parameters on which the argument's course depended."""
        symbols = self.parameters.symbols
        used = {
            name
            for key in self.region
            for index, degree in enumerate(self.parameters.irreducible[key].degrees())
            if degree
            for name in symbols[index].variables
        }
        shown = [f"{s} = {self.sample.describe(i)}" for i, s in enumerate(symbols) if i and s.name in used]
        return f" (for example at {', '.join(shown)})" if shown else ""


class Settled(NamedTuple, Generic[T]):
    cell: Cell
    answer: T
