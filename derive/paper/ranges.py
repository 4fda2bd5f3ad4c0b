"""The range that settings give a constant's parameters, and whether it lies within the stated hypotheses."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.reading import read_expression
from derive.formula.tree import Expr, Relation, call, number, replace, variable
from derive.kernel.goal import facts_of
from derive.kernel.terms import canonical
from derive.numeric.interval import INF, MINUS_INF, End, Interval, exact
from derive.numeric.point import decimal, leaf, rational_of, value_at
from derive.numeric.value import evaluate
from derive.paper.certainty import surely_true
from derive.paper.settings import Setting
from derive.search.counterexample import find_counterexample
from derive.search.prover import find_proof
from derive.solve.attainment import plainest
from derive.solve.box_range import Top, greatest_on_box
from derive.solve.place import Bound, Place
from derive.solve.slopes import slopes

SECONDS_FOR_A_HYPOTHESIS = 1.0


@dataclass(frozen=True)
class Breach:
    """A hypothesis that the settings do not guarantee."""

    hypothesis: str
    everywhere: bool  # it is certainly false on the whole range
    witness: Place | None = None  # where it certainly fails; None if that could not be settled

    def __str__(self) -> str:
        if self.everywhere:
            return f"outside the hypothesis {self.hypothesis}"
        if self.witness is None:
            return f"the hypothesis {self.hypothesis} could not be shown on the whole range"
        return f"part of the range breaks the hypothesis {self.hypothesis}, for example {self.witness}"


def _exact_end(end: Expr) -> Expr:
    """A number leaf if the end is rational."""
    evaluate(end)  # refuses an end that has no value
    term = canonical(end)
    return term if term.op == "num" else end


@dataclass(frozen=True)
class Range:
    """Each parameter is a formula of a coordinate of its name, and those lie in a box with rational ends."""

    settings: tuple[Setting, ...]
    integer: frozenset[str]

    def __post_init__(self) -> None:
        for setting in self.settings:
            try:
                self._coordinate(setting)
            except InputError as error:
                raise error.within(str(setting)) from None

    def _coordinate(self, setting: Setting) -> tuple[Expr, Interval | None]:
        low, high = (end and _exact_end(end) for end in (setting.low, setting.high))
        x, opens = variable(setting.name), (setting.low_open, setting.high_open)
        if low and setting.value:
            return low, None
        if low and high and not surely_true(Relation.of(low, "<" if any(opens) else "<=", high), {}):
            raise InputError("the range is empty")
        if setting.name in self.integer:
            low = low and (call("floor", low) + 1 if opens[0] else call("ceil", low))
            high = high and (call("ceil", high) - 1 if opens[1] else call("floor", high))
            low, high = (end and leaf(rational_of(value_at(end))) for end in (low, high))
            opens = (False, False)
            if low and high and low.value > high.value:
                raise InputError(f"{setting.name} is an integer, and the range has none")
        if all(end is None or end.op == "num" for end in (low, high)):
            return x, Interval(
                exact(low.value) if low else MINUS_INF, exact(high.value) if high else INF, *opens
            )
        if low and high:
            return low + x * (high - low), Interval(exact(0), exact(1), *opens)
        return (
            (low + x, Interval(exact(0), INF, opens[0]))
            if low
            else (x + (high or 0), Interval(MINUS_INF, exact(0), False, opens[1]))
        )

    @cached_property
    def formulas(self) -> dict[Expr, Expr]:
        return {variable(setting.name): self._coordinate(setting)[0] for setting in self.settings}

    @cached_property
    def box(self) -> dict[str, Interval]:
        return {s.name: span for s in self.settings if (span := self._coordinate(s)[1])}

    @property
    def relations(self) -> list[Relation]:
        return [relation for setting in self.settings for relation in setting.relations]

    def only(self, names: Iterable[str]) -> Range:
        kept = frozenset(names)
        return Range(tuple(s for s in self.settings if s.name in kept), self.integer & kept)

    def claim(self, show: Relation, *given: Relation) -> Claim:
        given = (*self.relations, *given)
        present = show.variables.union(*(relation.variables for relation in given))
        return Claim(show, given, sorted(self.integer & present))

    def greatest(self, height: Expr, conditions: Iterable[Relation], seconds: float) -> Top:
        moved = [condition.replace(self.formulas) for condition in conditions]
        return greatest_on_box(replace(height, self.formulas), self.box, self.integer, moved, seconds)

    def place(self, top: Top) -> Place:
        def parameter(name: str, end: End) -> Bound:
            if end is INF or end is MINUS_INF:
                return float(end)
            return plainest(replace(self.formulas[variable(name)], {variable(name): leaf(end)}))

        ends = {name: self.box[name][:2] for name in top.point}
        near = {
            name for name, x in top.point.items() if (x.q > 1000 or abs(x) > 10**9) and x not in ends[name]
        }
        values = {
            name: x for name, end in sorted(top.point.items()) if isinstance(x := parameter(name, end), Expr)
        }
        values |= {name: read_expression(decimal(values[name], 4)) for name in near}
        return Place(
            values, {name: parameter(name, end) for name, end in sorted(top.limits.items())}, bool(near)
        )

    def surely_defined(self, formula: Expr) -> bool:
        return slopes(replace(formula, self.formulas), self.box).defined


def _evident(relation: Relation, where: Range) -> bool:
    if not all(map(where.surely_defined, relation.sides)):
        return False
    for term, operator in facts_of(relation):
        if not slopes(replace(term, where.formulas), where.box).value.satisfies(operator):
            lowest = -where.greatest(-term, (), SECONDS_FOR_A_HYPOTHESIS / 10).high
            if not Interval(lowest).satisfies(operator):
                return False
    return True


@lru_cache(maxsize=1024)
def breach(hypothesis: Relation, where: Range) -> Breach | None:
    """None if the hypothesis certainly holds on the whole range."""
    claim, text = where.claim(hypothesis), str(hypothesis)
    if _evident(hypothesis, where):
        return None
    if failure := find_counterexample(claim, SECONDS_FOR_A_HYPOTHESIS, 0, False):
        never = where.greatest(number(0), [hypothesis], SECONDS_FOR_A_HYPOTHESIS / 10).high is MINUS_INF
        return Breach(text, never or not where.box, Place(failure.witness or {}))
    return None if find_proof(claim, SECONDS_FOR_A_HYPOTHESIS) else Breach(text, False)


def fractional(where: Range) -> list[Breach]:
    """The integer parameters that are set to values which are not integers."""
    values = [(s.name, s.value) for s in where.settings if s.value and s.name in where.integer]
    return [
        Breach(f"{name} an integer", True)
        for name, x in values
        if not surely_true(Relation.of(call("floor", x), "==", x), {})
    ]
