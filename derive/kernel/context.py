"""What is evident from some hypotheses: a range for every term, by interval arithmetic alone."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce

from derive.formula.tree import Expr, call, number, variable
from derive.kernel.goal import Fact, Goal
from derive.kernel.polynomials import factored
from derive.kernel.terms import ONE, factors, is_rational_power, linear, primitive, remembered, summands
from derive.numeric.interval import INF, MINUS_INF, NONNEGATIVE, POSITIVE, REALS, Interval, exact, image

_ZERO = exact(0)
_ALLOWED = {">": POSITIVE, ">=": NONNEGATIVE, "==": Interval.point(_ZERO)}
_INVERSES = {"exp": call("log", ONE), "log": call("exp", ONE)}
_POWER = Expr("pow", (ONE, ONE))
MAX_FACTORED_SIZE = 80


@lru_cache(maxsize=4096)
def _point(value: Fraction) -> Interval:
    return Interval.point(exact(value))


@remembered
def _affine(term: Expr) -> tuple[Interval, Expr, Interval]:
    """term = scale*core + shift, where all multiples and shifts of a term share one core."""
    parts = summands(term)
    scale, core = primitive(linear((m, c) for m, c in parts.items() if m is not ONE))
    if next(iter(summands(core).values()), 1) < 0:
        scale, core = -scale, linear([(core, Fraction(-1))])
    return _point(scale), core, _point(parts.get(ONE, Fraction(0)))


def _oriented(term: Expr) -> Expr:
    term = primitive(term)[1]
    return linear([(term, Fraction(-1))]) if next(iter(summands(term).values()), 1) < 0 else term


def _signs(values: Interval) -> Interval:
    """All the numbers that have a sign found among the values."""
    return Interval(
        _ZERO if values.low >= 0 else MINUS_INF,
        _ZERO if values.high <= 0 else INF,
        values.positive,
        values.negative,
    )


class Context:
    """Holds for each point where the hypotheses do. Of a term, it speaks only where that is defined."""

    def __init__(self, integers: frozenset[str], earlier: Context | None = None) -> None:
        self.integers = integers
        self.absurd: bool = earlier.absurd if earlier else False
        self._bounds: dict[Expr, Interval] = dict(earlier._bounds) if earlier else {}
        self._nonzero: set[Expr] = set(earlier._nonzero) if earlier else set()
        self._sums: list[Expr] = list(earlier._sums) if earlier else []
        self._ranges: dict[Expr, Interval] = {}
        self.simplified: dict[Expr, Expr] = {}

    def range(self, term: Expr) -> Interval:
        found = self._ranges.get(term)
        if found is None:
            found = self._ranges[term] = self._computed_range(term)
        return found

    def _computed_range(self, term: Expr) -> Interval:
        if term.op == "num":
            return image(term, [])
        found = REALS if term.op == "var" else image(term, [self.range(a) for a in term.args])
        if term.op in ("add", "mul"):
            scale, core, shift = _affine(term)
            if core in self._bounds:
                found = found.meet(self._bounds[core].times(scale).plus(shift))
            if term.op == "add" and found.low < 0 < found.high:
                self._ranges[term] = found  # a known sum may contain this one
                found = found.meet(self._range_beside_known_sums(summands(term)))
                if found.low < 0 < found.high and term.size <= MAX_FACTORED_SIZE:
                    found = found.meet(self._sign_of_difference(term))
        elif term in self._bounds:
            found = found.meet(self._bounds[term])
        if (found.low == 0 or found.high == 0) and self._is_nonzero(term):
            found = found.meet(POSITIVE if found.low == 0 else POSITIVE.negated())
        return (
            found.integers()
            if (self.integers or term.op in ("floor", "ceil")) and self.is_integer(term)
            else found
        )

    def _range_beside_known_sums(self, parts: Mapping[Expr, Fraction]) -> Interval:
        """Write the sum as a multiple of one that a hypothesis bounds, plus a remainder."""
        found = REALS
        for core in self._sums:
            known = summands(core)
            ratios = [parts[m] / c for m, c in known.items() if m in parts]
            for ratio in dict.fromkeys(ratios) if len(ratios) > 1 else ():
                total = self._bounds[core].times(_point(ratio))
                for m in {**parts, **known}:
                    total = total.plus(self.range(m).times(_point(parts.get(m, 0) - ratio * known.get(m, 0))))
                found = found.meet(total)
        return found

    def _sign_of_difference(self, term: Expr) -> Interval:
        """f(u) - f(v) has the sign of u - v for an increasing f; and a sum has that of its factored form."""
        if len(term.args) == 2:
            (a, c), (b, d) = summands(term).items()
            if (
                c == -d
                and a.op == b.op
                and (
                    a.op in ("exp", "log")
                    or (is_rational_power(a) and a.args[1] is b.args[1] and 0 < a.args[1].value < 1)
                )
            ):
                return _signs(self.range(linear([(a.args[0], c), (b.args[0], d)])))
            if (product := factored(term)).op != "add":
                return _signs(self.range(product))
        return REALS

    def _is_nonzero(self, term: Expr) -> bool:
        if term.op in ("mul", "abs", "pow"):
            needed = term.args if term.op == "mul" else term.args[:1]
            if all(self.shows(Fact(a, "!=")) for a in needed):
                return True
        return bool(self._nonzero) and _oriented(term) in self._nonzero

    def is_integer(self, term: Expr) -> bool:
        match term.op:
            case "num":
                return term.value.denominator == 1
            case "var":
                return term.name in self.integers
            case "add" | "mul" | "abs" | "min" | "max":
                return all(map(self.is_integer, term.args))
            case "pow":
                return all(map(self.is_integer, term.args)) and self.range(term.args[1]).low >= 0
        return term.op in ("floor", "ceil", "factorial", "binomial")

    def shows(self, fact: Fact) -> bool:
        if self.absurd or self.range(fact.term).satisfies(fact.operator):
            return True
        return fact.operator == "!=" and self._is_nonzero(fact.term)

    def weak_sign(self, term: Expr) -> int:
        """1 if the term is evidently >= 0, else -1 if it is evidently <= 0, else 0."""
        found = self.range(term)
        return 1 if found.low >= 0 else -1 if found.high <= 0 else 0

    def sign(self, term: Expr) -> int:
        """1 if the term is evidently > 0, -1 if it is evidently < 0, else 0."""
        found = self.range(term)
        return 1 if found.positive else -1 if found.negative else 0

    def learn(self, fact: Fact) -> None:
        if fact.operator == "!=":
            self.absurd |= self.range(fact.term).satisfies("==")
            self._nonzero.update(_oriented(base) for base in (fact.term, *factors(factored(fact.term))))
            self._ranges = {}
            return
        self._narrow(fact.term, _ALLOWED[fact.operator])
        if fact.term.op == "add" and fact.term.depth > 3 and fact.term.size <= MAX_FACTORED_SIZE:
            self._narrow(factored(fact.term), _ALLOWED[fact.operator])

    def _narrow(self, term: Expr, allowed: Interval) -> None:
        """Record that the term is defined and in `allowed`, and what follows for its arguments."""
        before = self.range(term)
        allowed = before.meet(allowed)
        self.absurd |= allowed.empty
        if self.absurd or allowed == before or not term.variables:
            return
        parts = [self.range(a) for a in term.args]
        scale, core, shift = _affine(term)
        if core.op == "add" and core not in self._bounds:
            self._sums.append(core)
        self._bounds[core] = (
            allowed.plus(shift.negated()).times(scale.reciprocal()).meet(self._bounds.get(core, REALS))
        )
        self._ranges = {t: r for t, r in self._ranges.items() if not term.variables <= t.variables}
        for index, argument in enumerate(term.args):
            if argument.variables:
                self._narrow(
                    argument, _preimage(term, allowed, parts[index], parts[:index] + parts[index + 1 :])
                )


def _preimage(term: Expr, allowed: Interval, own: Interval, others: list[Interval]) -> Interval:
    """Where one argument lies, now within `own`, given the term's range and the other arguments'."""
    if term.op == "add":
        return allowed.plus(reduce(Interval.plus, others).negated())
    if term.op == "mul":
        rest = reduce(Interval.times, others)
        return allowed.times(rest.reciprocal()) if rest.satisfies("!=") or allowed.satisfies("!=") else REALS
    if term.op in _INVERSES:
        return image(_INVERSES[term.op], [allowed])
    if term.op in ("max", "min"):
        below = term.op == "max"
        return (
            REALS._replace(high=allowed.high, high_open=allowed.high_open)
            if below
            else REALS._replace(low=allowed.low, low_open=allowed.low_open)
        )
    if term.op == "abs" or is_rational_power(term):
        k = term.args[1].value if term.op == "pow" else Fraction(1)
        size = image(_POWER, [allowed.absolute(), image(number(1 / k), [])])
        if term.op == "pow" and k % 2:
            own = allowed if k.denominator == 1 else NONNEGATIVE
        return size if own.low >= 0 else size.negated() if own.high <= 0 else size.join(size.negated())
    return REALS


@lru_cache(maxsize=2048)
def _context(hypotheses: tuple[Fact, ...], integers: frozenset[str]) -> Context:
    if not hypotheses:
        return Context(integers)
    *earlier, last = hypotheses
    before = _context(tuple(earlier), integers)
    known = Context(integers, before)
    known.learn(last)
    changed = {
        name for name in last.term.variables if known.range(variable(name)) != before.range(variable(name))
    }
    for hypothesis in reversed(earlier):
        is_plain_bound = hypothesis.term.size <= 5 and len(hypothesis.term.variables) == 1
        if changed & hypothesis.term.variables and not is_plain_bound:
            known.learn(hypothesis)
    known._ranges = {}
    return known


def context(goal: Goal) -> Context:
    return _context(goal.hypotheses, goal.integers)


def evident(goal: Goal) -> bool:
    return goal.target in goal.hypotheses or context(goal).shows(goal.target)
