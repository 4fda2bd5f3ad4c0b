"""The values of a paper's constants, or their least and greatest values on a range, enclosed for certain."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from time import monotonic

from derive.errors import InputError, suggestion
from derive.formula.reading import Formula
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, number, variable
from derive.numeric.interval import INF, MINUS_INF, End, enclose, fraction
from derive.numeric.point import decimal, leaf
from derive.paper.loading import papers_of
from derive.paper.model import Paper
from derive.paper.parts import Constant
from derive.paper.pool import Job, Lost, run_jobs
from derive.paper.ranges import Breach, Range, breach, fractional
from derive.paper.statement import Statement
from derive.solve.box_range import Top
from derive.solve.definedness import definedness
from derive.solve.landscape import Landscape
from derive.solve.place import NOWHERE, Bound, Place
from derive.solve.slopes import relations_of
from derive.solve.supremum import TOLERANCE, maximise

Number = Fraction | float  # a float is infinite
SHORT_FRACTION = 12  # digits


def safe_text(value: Number, rounding: str, digits: int = 10) -> str:
    """A short fraction as it is, and otherwise a decimal rounded "down" or "up"."""
    if isinstance(value, float):
        return str(value)
    if abs(value.numerator) * value.denominator < 10**SHORT_FRACTION:
        return str(value)
    return decimal(number(value), digits, "down" if rounding == "down" else "up")


@dataclass(frozen=True)
class Extreme:
    """A least or greatest value lies in [lower, upper]. It is reached or approached at `place`."""

    lower: Number = -math.inf
    upper: Number = math.inf
    place: Place = NOWHERE

    @property
    def tight(self) -> bool:
        if isinstance(self.lower, float) or isinstance(self.upper, float):
            return self.lower == self.upper
        scale = 1 if self.lower < 0 < self.upper else min(abs(self.lower), abs(self.upper))
        return self.upper - self.lower <= TOLERANCE * scale

    @property
    def degenerate(self) -> bool:
        """Whether the constant tends to 0 or to infinity at an end of the range."""
        return bool(self.place.limits) and self.lower == self.upper and abs(self.lower) in (0, math.inf)

    def meet(self, other: Extreme) -> Extreme:
        """Two enclosures of a greatest value, as one."""
        return replace(
            max(self, other, key=lambda extreme: extreme.lower), upper=min(self.upper, other.upper)
        )

    def negated(self) -> Extreme:
        return Extreme(-self.upper, -self.lower, self.place)


@dataclass(frozen=True)
class ConstantValue:
    """`least` and `greatest` are over the part of the range that is within the hypotheses."""

    constant: Constant
    unset: tuple[str, ...] = ()  # parameters that it needs, and that have no value
    outside: tuple[Breach, ...] = ()
    problem: str = ""  # why there are no numbers although the hypotheses hold
    least: Extreme | None = None
    greatest: Extreme | None = None
    maybe_undefined: bool = False  # if so, `least` and `greatest` are over the points where it has a value

    @property
    def varies(self) -> bool:
        settings = self.constant.settings
        return any(not settings[name].value for name in self.constant.parameters if name in settings)

    @property
    def lower(self) -> Number | None:
        """With `upper`, it encloses the constant on the whole range, if it has a value all over that."""
        return self.least.lower if self.least and not (self.outside or self.maybe_undefined) else None

    @property
    def upper(self) -> Number | None:
        return self.greatest.upper if self.greatest and not (self.outside or self.maybe_undefined) else None

    @property
    def tight(self) -> bool:
        return all(extreme.tight for extreme in (self.least, self.greatest) if extreme)

    @property
    def settled(self) -> bool:
        return self.tight and not self.maybe_undefined

    @property
    def obstacles(self) -> list[str]:
        """Why there are no numbers for the whole range."""
        doubt = "it could not be shown to have a value on the whole range" * self.maybe_undefined
        return [text for text in (*map(str, self.outside), self.problem, doubt) if text]

    def __bool__(self) -> bool:
        """Whether it is enclosed tightly, on a range within the hypotheses."""
        return self.lower is not None and self.settled

    def __repr__(self) -> str:
        found = [*self.obstacles, self.unset and f"needs {', '.join(self.unset)}"]
        if self.lower is not None and self.upper is not None:
            found.append(f"in [{safe_text(self.lower, 'down')}, {safe_text(self.upper, 'up')}]")
        label = " ".join(filter(None, [self.constant.statement, self.constant.name, self.constant.route]))
        return f"<{label}: {'; '.join(str(part) for part in found if part)}>"


def _number(end: End) -> Number:
    return float(end) if end is INF or end is MINUS_INF else fraction(end)


def _rounded(bound: Bound, upwards: bool) -> Number:
    return _number(enclose(bound, {})[upwards]) if isinstance(bound, Expr) else bound


def _by_intervals(top: Top, where: Range) -> Extreme:
    return Extreme(_number(top.low), _number(top.high), where.place(top))


def _by_proof(
    height: Expr, where: Range, conditions: Sequence[Relation], top: Top, seconds: float
) -> Extreme:
    """What intervals leave in doubt is an extremum like any other, often in fewer variables."""
    box = top.doubtful or where.box
    pinned = {variable(name): leaf(span.low) for name, span in box.items() if span.low == span.high}
    rest = relations_of({name: span for name, span in box.items() if span.low != span.high})
    whole = Landscape(height, tuple(conditions), where.integer).fixing(where.formulas)
    landscape = whole.fixing(pinned).assuming(*rest)
    found = maximise(landscape, lambda b: landscape.claim(Relation.of(landscape.height, "<=", b)), seconds, 0)
    # A coordinate is the parameter itself, except on a range with an irrational end.
    plain = all(where.formulas[variable(name)] is variable(name) for name in box)
    values = {name.name: tidy(x) for name, x in pinned.items()} | found.place.values
    place = replace(found.place, values=dict(sorted(values.items()))) if plain else where.place(top)
    return Extreme(_rounded(found.lower, False), max(_rounded(found.upper, True), _number(top.low)), place)


def _greatest(height: Expr, where: Range, conditions: Sequence[Relation], seconds: float) -> Extreme:
    deadline = monotonic() + 0.9 * seconds
    top = where.greatest(height, conditions, seconds / 6)
    found = _by_intervals(top, where)
    if not found.tight and where.box and top.high is not MINUS_INF:
        found = found.meet(_by_proof(height, where, conditions, top, seconds / 2))
        if not found.tight:
            found = found.meet(
                _by_intervals(where.greatest(height, conditions, deadline - monotonic()), where)
            )
    return found


def _extremes(
    expression: Expr, where: Range, conditions: Sequence[Relation], seconds: float
) -> tuple[Extreme, Extreme, bool] | str:
    """The least and greatest values, and whether each point is shown to have one; or why there are none."""
    deadline, defined = monotonic() + seconds, where.surely_defined(expression)
    if not defined:
        claim = where.claim(Relation.of(expression, "==", expression), *conditions)
        proof, failure = definedness(claim, expression, seconds / 3, 0)
        if failure:
            return f"{failure.undefined} has no real value {Place(failure.witness or {})}"
        defined = bool(proof)
    least = _greatest(-expression, where, conditions, (deadline - monotonic()) / 2).negated()
    return least, _greatest(expression, where, conditions, deadline - monotonic()), defined


def range_of(constant: Constant) -> Range:
    settings = constant.settings
    return Range(tuple(settings[name] for name in sorted(settings)), frozenset(constant.integer))


def _prepared(constant: Constant) -> tuple[ConstantValue, tuple[Expr, Range, tuple[Relation, ...]] | None]:
    """What is known without numbers, and the question that gives the numbers if there can be any."""
    where, known = range_of(constant), constant.settings.keys()
    checkable = [hypothesis for hypothesis in constant.hypotheses if hypothesis.variables <= known]
    broken = {h: found for h in checkable if (found := breach(h, where.only(h.variables)))}
    outside = (*fractional(where), *broken.values())
    value = ConstantValue(constant, tuple(name for name in constant.parameters if name not in known), outside)
    if value.unset or any(found.everywhere for found in outside):
        return value, None
    names = constant.expression.variables.union(*(hypothesis.variables for hypothesis in broken))
    return value, (constant.expression, where.only(names), tuple(broken))


def evaluate_constants(
    chosen: Sequence[Constant], timeout: float = 10.0, jobs: int | None = None
) -> list[ConstantValue]:
    """With `timeout` seconds for each distinct constant."""
    prepared = [_prepared(constant) for constant in chosen]
    questions = list(dict.fromkeys(question for _, question in prepared if question))
    work = (Job(_extremes, (*question, timeout), timeout) for question in questions)
    answers = {questions[index]: answer for index, answer in run_jobs(work, jobs)}
    values = []
    for value, question in prepared:
        match answers[question] if question else None:
            case InputError() as error:
                raise error
            case Lost():
                value = replace(value, least=Extreme(), greatest=Extreme())
            case str(problem):
                value = replace(value, problem=problem)
            case (least, greatest, defined):
                value = replace(value, maybe_undefined=not defined)
                if greatest.upper != -math.inf and (greatest.place or not value.outside):
                    value = replace(value, least=least, greatest=greatest)
        values.append(value)
    return values


def constants_of(papers: Sequence[Paper], route: str | None) -> list[Constant]:
    routes = {name for paper in papers for statement in paper.selected for name in statement.routes if name}
    if route is not None and route not in routes:
        raise InputError(f"there is no route '{route}'{suggestion(route, routes)}")
    return [c for paper in papers for c in paper.constants if route is None or c.route in ("", route)]


def constants(
    target: Paper | Statement | str | PathLike[str],
    /,
    set: Mapping[str, Formula] | Iterable[str] = (),
    *,
    route: str | None = None,
    timeout: float = 10.0,
    jobs: int | None = None,
) -> list[ConstantValue]:
    """Each constant of a paper, statement or file, under settings like {"alpha": "1/2..4", "C_M": 16}."""
    if not isinstance(target, Paper | Statement | str | PathLike):
        raise InputError(f"expected a paper, a statement or a file, not {type(target).__name__}")
    (paper,) = papers_of(target)
    return evaluate_constants(constants_of([paper.set(set)], route), timeout, jobs)
