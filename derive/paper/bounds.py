"""Numbers to use: from any two of n, lambda and the probability of failure, the third, certified.

Floating point only chooses the tuning. Every answer is then checked in exact or ball arithmetic, and
rounded to the safe side.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import takewhile
from typing import Any, Literal

from flint import arb, ctx

from derive.errors import InputError
from derive.formula.reading import Formula, read_expression, read_relation
from derive.formula.tree import Expr, Relation, number, variable
from derive.formula.tree import replace as put
from derive.numeric.point import Evaluator, decimal, scientific
from derive.paper.certainty import surely_true
from derive.paper.parts import Bound
from derive.paper.prose import plain
from derive.paper.scope import Scope, Unavailable, variables_of
from derive.paper.settings import Setting, read_settings, require_known
from derive.paper.statement import Statement
from derive.paper.tuning import DECADES, best_tuning
from derive.solve.stretches import Line, Stretch
from derive.solve.ties import without_ties

QUANTITIES = ("n", "lambda", "failure")
DIGITS = 6
_LIMITS = {
    "n": (f"abs(n) <= 1e{DECADES}", f"n may be at most 1e{DECADES}"),
    "lambda": (f"1e-{DECADES} <= lambda <= 1e{DECADES}", f"lambda must be from 1e-{DECADES} to 1e{DECADES}"),
    "failure": ("1e-300 <= failure < 1", "a probability of failure must be from 1e-300 to below 1"),
}
_STEPS = 9 * 10 ** (DIGITS - 1)  # values of lambda in a decade
_INDICES = {"n": (1, 10**DECADES), "lambda": (0, 2 * DECADES * _STEPS)}
_LAMBDA_DECADES = range(0, _INDICES["lambda"][1] + 1, _STEPS)

Point = dict[str, Expr]


@dataclass(frozen=True)
class Guarantee:
    """With `n` observations, the tolerance `lambda_` is missed with probability at most `failure`.

    On the route "lower" the value found is instead one that no method improves on. Where there is no
    guarantee it is None, `reason` says why, and the Guarantee is false.
    """

    route: str
    n: int | None
    lambda_: Decimal | None
    failure: Decimal | None
    text: str = ""
    reason: str = ""
    tuning: dict[str, Decimal] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return not self.reason

    def to_json(self) -> dict[str, Any]:
        values = zip(QUANTITIES, (self.n, self.lambda_, self.failure), strict=True)
        numbers = {name: None if value is None else f"{Decimal(value):g}" for name, value in values}
        more = {
            "note": self.text,
            "reason": self.reason,
            "tuning": {k: f"{v:g}" for k, v in self.tuning.items()},
        }
        return {"route": self.route, **numbers, **{key: value for key, value in more.items() if value}}


class _NotApplicable(InputError):
    """The parameters are unset, or outside the hypotheses."""


def bound(
    statement: Statement, settings: Iterable[str] | Mapping[str, Formula] = (), /, **values: Formula
) -> list[Guarantee]:
    """Set the parameters and two of `n`, `lambda` and `failure`; get the third on each route."""
    chosen = {**statement.paper.settings, **read_settings(settings), **read_settings(values)}
    wanted = [name for name in QUANTITIES if name not in chosen]
    require_known(chosen, {*statement.paper.names, "failure"})
    paper = statement.paper.set({name: s for name, s in chosen.items() if name != "failure"})
    bounds = [b for s in paper.statements for b in s.bounds if statement.id in (b.statement, *b.beside)]
    if not bounds:
        others = dict.fromkeys(id for s in paper.statements for b in s.bounds for id in (s.id, *b.beside))
        raise InputError(f"{statement.id} has no bound" + f"; these have: {', '.join(others)}" * bool(others))
    if len(wanted) != 1:
        raise InputError("set exactly two of n, lambda and failure")
    paper.select(statement.id)
    asked = {name: _number(chosen[name]) for name in QUANTITIES if name in chosen}
    for name, value in asked.items():
        limit, meaning = _LIMITS[name]
        if not surely_true(read_relation(limit), {name: value}):
            raise InputError(meaning, (str(chosen[name]),))
    found = []
    for each in bounds:
        free = [name for name in (*wanted, each.tune) if name not in ("", "failure", *chosen)]
        home = paper.set({name: Setting(name, None, None) for name in free})[each.statement]
        routes = [each.route] if each.route else paper.routes or ("",)
        for route in routes[-1:] if each.lower else routes:
            blank = _blank(
                "lower" if each.lower else route, asked, plain(_note(each, home.scope(route), chosen))
            )
            try:
                found.append(_Problem(each, home.scope(route), asked, free).answer(blank, wanted[0]))
            except ArithmeticError:
                raise InputError("these values are too large or too small to work with") from None
            except _NotApplicable as error:
                if not each.lower or len(bounds) == 1:
                    raise InputError(error.cause, (statement.id,)) from None
                found.append(replace(blank, reason=f"does not apply: {error.cause}"))
    return found


def _number(setting: Setting) -> Expr:
    if not setting.value or setting.variables:
        raise InputError("a bound needs one number here", (str(setting),))
    return setting.value


def _blank(route: str, asked: Point, text: str) -> Guarantee:
    n = int(Decimal(decimal(asked["n"], DECADES + 1))) if "n" in asked else None
    rest = (Decimal(decimal(asked[name], 15)) if name in asked else None for name in QUANTITIES[1:])
    return Guarantee(route, n, next(rest), next(rest), text)


def _note(stated: Bound, scope: Scope, chosen: Mapping[str, Setting]) -> str:
    with suppress(Unavailable):
        roots = variables_of([stated.failure, *stated.given])
        used = roots | variables_of(scope.definitions(roots).values())
        if by_hand := sorted(name for name in used & chosen.keys() if scope.symbols[name][0].formulas):
            return f"{stated.text} (taking {', '.join(by_hand)} as set; `derive check` says if that is sound)"
    return stated.text


class _Problem:
    """One bound on one route, with every parameter a number but those in `free`."""

    def __init__(self, stated: Bound, scope: Scope, asked: Point, free: list[str]) -> None:
        self.scope = scope
        self.stated, self.level, self.tuned = stated, asked.get("failure"), stated.tune in free
        try:
            self.failure = scope.expand(stated.failure)
            own = [scope.expand_relation(relation) for relation in stated.given]
        except Unavailable as missing:
            raise _NotApplicable(f"'{missing}' has no value in this case") from None
        known = {name: s for name, s in scope.known.items() if name not in free}
        needed = variables_of([self.failure, *own]).difference(free)
        if unset := sorted(needed - known.keys()):
            raise _NotApplicable(f"set {', '.join(unset)}")
        self.point = {name: _number(s) for name, s in known.items() if name in needed or s.value}
        # Each condition, and what to say when it fails.
        self.conditions = {
            expanded: plain(stated.otherwise) or f"it needs {written}"
            for written, expanded in zip(stated.given, own, strict=True)
        }
        for hypothesis in scope.hypotheses([stated.failure, *stated.given]):
            if not hypothesis.variables <= {*self.point, *free}:
                continue
            if not hypothesis.variables.isdisjoint(free):
                self.conditions[hypothesis] = f"it needs {hypothesis}"
            elif not surely_true(hypothesis, self.point):
                raise _NotApplicable(f"the hypothesis {hypothesis} fails")

    def answer(self, blank: Guarantee, wanted: str) -> Guarantee:
        if self.tuned:
            name = self.stated.tune
            value = best_tuning(self.failure, list(self.conditions), self.point, self.level, wanted, name)
            if value is None:
                return self._without_guarantee(blank, f", for any {name}", False)
            self.point[name], blank = number(Fraction(value)), replace(blank, tuning={name: value})
        if wanted == "failure":
            return self._with_failure(blank)
        if not self.stated.lower:
            return self._sufficient_n(blank) if wanted == "n" else self._sufficient_lambda(blank)
        if self._never_applies(wanted, *_INDICES[wanted]):
            raise _NotApplicable(self._broken(self.point | {wanted: number(_value(wanted, 1))}))
        return self._necessary_n(blank) if wanted == "n" else self._necessary_lambda(blank)

    def _broken(self, point: Point) -> str:
        return next(
            (why for condition, why in self.conditions.items() if not surely_true(condition, point)), ""
        )

    def _line(self, name: str, *more: Relation) -> Line:
        return Line([*self.conditions, *more], self.point, name, None if name == "n" else _lambda_at)

    def _never_applies(self, name: str, low: int, high: int) -> bool:
        return all(part.holds is False for part in self._line(name).stretches(low, high))

    def _stretches(self, name: str, backwards: bool) -> Iterator[Stretch]:
        """Where the conditions hold and the formula is within the level or, for a lower bound, above it."""
        assert self.level
        goal = Relation.of(self.failure, ">" if self.stated.lower else "<=", self.level)
        return self._line(name, goal).stretches(*_INDICES[name], backwards)

    def _settled(self, name: str, index: int) -> bool:
        """Whether the failure is certainly within the level or, for a lower bound, certainly above it."""
        point = self.point | {name: number(_value(name, index))}
        assert self.level
        if self._broken(point):
            return False
        if not self.stated.lower:
            return surely_true(Relation.of(self.failure, "<=", self.level), point)
        return any(surely_true(Relation.of(least, ">", self.level), point) for least in self._at_least(point))

    def _at_least(self, point: Point) -> Iterator[Expr]:
        """Lower bounds on the failure: the formula, and then the exact value, which is dearer."""
        yield self.failure
        if self.stated.exact:
            bits = 128 + 4 * max(abs(Decimal(decimal(point[name])).adjusted()) for name in QUANTITIES[:2])
            ball = arb(0)
            with ctx.workprec(bits), suppress(ArithmeticError):
                at = Evaluator(point)
                ball = self.stated.exact(lambda text: arb(at.value(self.scope.expand(read_expression(text)))))
            if ball > 0:
                mantissa, shift = scientific(ball, 2 * DIGITS, "down")
                yield number(int(mantissa)) * number(10) ** number(int(shift))

    def _rounded(self, formula: Expr, rounding: Literal["down", "up"]) -> Decimal:
        at = put(formula, {variable(name): value for name, value in self.point.items()})
        return Decimal(decimal(without_ties(at), DIGITS, rounding))

    def _with_failure(self, blank: Guarantee) -> Guarantee:
        lower = self.stated.lower
        if broken := self._broken(self.point):
            return replace(blank, reason=f"{'does not apply' if lower else 'no guarantee'}: {broken}")
        if not (lower or surely_true(Relation.of(self.failure, "<", number(1)), self.point)):
            return self._without_guarantee(blank, ": the bound is not below 1", True)
        try:
            if lower:
                failure = max(self._rounded(least, "down") for least in self._at_least(self.point))
            else:
                failure = self._rounded(self.failure, "up")
        except ArithmeticError:
            return replace(blank, reason="the probability is too small to write down")
        return replace(blank, failure=failure)

    def _without_guarantee(self, blank: Guarantee, where: str, certain: bool) -> Guarantee:
        """Only one tuning was tried, so another might do."""
        found = "" if certain and not self.tuned else " was found"
        return replace(blank, reason=f"no guarantee{found}{where}", tuning={})

    def _sufficient_n(self, blank: Guarantee) -> Guarantee:
        """The n from which on the bound is within the level. It may be so by accident for a tiny n, too."""
        stretches, certain = self._stretches("n", backwards=True), True
        for last in stretches:
            if last.holds:
                break
            certain = certain and last.holds is False
        else:
            return self._without_guarantee(blank, f" for n up to 1e{DECADES}", certain)
        if last.high < 10**DECADES:
            if not self._never_applies("n", last.high + 1, 10**DECADES):
                cause = "it is not" if certain else "it could not be shown to stay so"
                where = f": the bound is within the level at n = {last.high}, but {cause} for larger n"
                return self._without_guarantee(blank, where, certain)
            blank = replace(blank, text="; ".join(filter(None, [blank.text, f"up to n = {last.high}"])))
        return replace(blank, n=min(part.low for part in (last, *takewhile(lambda s: s.holds, stretches))))

    def _sufficient_lambda(self, blank: Guarantee) -> Guarantee:
        reached, certain = partial(self._settled, "lambda"), True
        if (top := next(filter(reached, _LAMBDA_DECADES), None)) is not None:
            return _with_lambda(blank, _least(reached, max(top - _STEPS, -1), top))
        # The values that work may all lie between two powers of ten.
        for part in self._stretches("lambda", backwards=False):
            if part.holds:
                return _with_lambda(blank, part.low)
            certain = certain and part.holds is False
        return self._without_guarantee(blank, f", for any lambda from 1e-{DECADES} to 1e{DECADES}", certain)

    def _last_excluded(self, name: str) -> int | None:
        return next((part.high for part in self._stretches(name, backwards=True) if part.holds), None)

    def _necessary_n(self, blank: Guarantee) -> Guarantee:
        """A method can ignore observations, so an n that is excluded excludes all smaller ones."""
        low = 1 if self._settled("n", 1) else self._last_excluded("n") or 0
        while low and self._settled("n", 10 * low):
            if (low := 10 * low) >= 10**DECADES:
                return replace(blank, reason=f"no n up to 1e{DECADES} is enough")
        return replace(blank, n=_least(lambda n: not self._settled("n", n), low, 10 * low or 1))

    def _necessary_lambda(self, blank: Guarantee) -> Guarantee:
        excluded = partial(self._settled, "lambda")
        low = next(filter(excluded, reversed(_LAMBDA_DECADES)), None)
        if low is None and (low := self._last_excluded("lambda")) is None:
            reason = f"does not apply: no lambda from 1e-{DECADES} to 1e{DECADES} was found that it excludes"
            return replace(blank, reason=reason)
        next_decade = low - low % _STEPS + _STEPS
        return _with_lambda(blank, _least(lambda index: not excluded(index), low, next_decade) - 1)


def _lambda_as_decimal(index: int) -> Decimal:
    """The decimals of DIGITS digits, counted from the least lambda."""
    decade, step = divmod(index, _STEPS)
    return Decimal(f"{10 ** (DIGITS - 1) + step}e{decade - DECADES - DIGITS + 1}")


def _lambda_at(index: int) -> Fraction:
    return Fraction(_lambda_as_decimal(index))


def _value(name: str, index: int) -> Fraction:
    return Fraction(index) if name == "n" else _lambda_at(index)


def _with_lambda(blank: Guarantee, index: int) -> Guarantee:
    return replace(blank, lambda_=_lambda_as_decimal(index).normalize())


def _least(holds: Callable[[int], bool], low: int, high: int) -> int:
    """A whole number in (low, high] at which it holds, just after one at which it does not."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
