"""Best orders, fixed points and comparisons, for all values of the parameters."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_each, read_relation
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, call, variable
from derive.search.result import Verdict
from derive.solve.rates.algebra import DIVERGING, Linear, Refusal, Scalar
from derive.solve.rates.cells import Cell, Settled, Space
from derive.solve.rates.optimum import Optimum, find_optimum
from derive.solve.rates.parameters import Parameters
from derive.solve.rates.problem import RateProblem
from derive.solve.rates.regions import conditions, merge, single_formula
from derive.solve.rates.result import Alternatives, Conditions, Rate, RateComparison, Regime, order_formula
from derive.solve.rates.transcendental import Link, Mode

_LOGS = DIVERGING[:3]
_SETTING = {Mode.TUNED: "==", Mode.LARGE: ">=", Mode.SMALL: "<="}


def _exponents(form: Linear) -> list[Scalar]:
    return [form[scale] for scale in _LOGS]


def _order(form: Linear, large: str, cell: Cell) -> Expr:
    return order_formula(large, *map(cell.formula, _exponents(form)))


def _setting(link: Link, optimum: Optimum, large: str, cell: Cell) -> Relation:
    value = link.setting(optimum.point) * (cell.parameters.value(link.factor) if link.factor else 1)
    terms, scale = [], variable(large)
    for coefficient in _exponents(value):
        scale = call("log", scale)
        terms += [tidy(cell.formula(coefficient) * scale)] if coefficient else []
    return Relation.of(link.label, _SETTING[link.mode], Expr("add", tuple(terms)) if terms[1:] else terms[0])


def _regime(problem: RateProblem, part: Settled[Optimum], where: Conditions) -> Regime:
    cell, optimum = part
    tuning = {name: Linear.of(name).at(optimum.point) for name in problem.over}
    tuned = [link for link in optimum.links if link.mode in _SETTING and link.order.unknowns]
    return Regime(
        where,
        cell.formula(optimum.value[_LOGS[0]]),
        cell.formula(optimum.value[_LOGS[1]]),
        _order(optimum.value, problem.large, cell),
        {name: _order(form, problem.large, cell) for name, form in tuning.items()},
        tuple(_setting(link, optimum, problem.large, cell) for link in tuned),
        optimum.balanced,
        optimum.active,
    )


def _solve(problem: RateProblem, seconds: float) -> Rate:
    space = Space(Parameters(problem.parameters, problem.hypotheses), seconds)
    cells = space.cover(partial(find_optimum, problem))
    if not cells:
        return Rate(problem, Verdict.VACUOUS, reason="the conditions on the parameters contradict each other")

    def whole_answer(optimum: Optimum) -> list[Scalar]:
        tuning = [Linear.of(name).at(optimum.point) for name in problem.over]
        return [exponent for form in (optimum.value, *tuning) for exponent in _exponents(form)]

    regimes = tuple(
        _regime(problem, group.first, conditions(space, region))
        for group in merge(space, cells, whole_answer)
        for region in group.regions
    )
    cases = tuple(
        (_order(first.answer.value, problem.large, first.cell), tuple(conditions(space, r) for r in regions))
        for first, regions in merge(space, cells, lambda optimum: _exponents(optimum.value))
    )
    exponent = single_formula(space, cells, lambda optimum: optimum.value[_LOGS[0]])
    log_exponent = single_formula(space, cells, lambda optimum: optimum.value[_LOGS[1]])
    return Rate(problem, Verdict.PROVED, exponent, log_exponent, regimes, cases)


def solve_rate(problem: RateProblem, seconds: float = 10.0) -> Rate:
    started = time.perf_counter()
    try:
        found = _solve(problem, seconds)
    except Refusal as refusal:
        untuned = not problem.over and problem.parameters
        hint = "; no variable is tuned, so all are parameters" if untuned else ""
        found = Rate(problem, Verdict.UNKNOWN, reason=f"{refusal}{hint}")
    return replace(found, seconds=time.perf_counter() - started)


def rate(
    minimize: Formula,
    over: Formula = (),
    large: Formula = "n",
    given: Formula = (),
    let: Formula = (),
    name: str = "rate",
    integer: Formula = (),
    *,
    timeout: float = 10.0,
) -> Rate:
    """The least order of `minimize` over the positive variables `over`, as `large` tends to infinity."""
    return solve_rate(RateProblem(minimize, over, large, given, let, name, integer), timeout)


def fixed_point(
    equation: Formula,
    unknown: Formula,
    large: Formula = "n",
    given: Formula = (),
    let: Formula = (),
    name: str = "fixed-point",
    *,
    timeout: float = 10.0,
) -> Rate:
    """The order of the least positive solution of an equation, or of an inequality, in one unknown."""
    return solve_rate(RateProblem.of_fixed_point(equation, unknown, large, given, let, name), timeout)


def compare_rates(
    first: Formula, second: Formula, large: Formula = "n", given: Formula = (), *, timeout: float = 10.0
) -> RateComparison:
    """Exactly where the first rate is faster than the second. Each is a Rate, or a formula in `large`.

    Parameters of the same name are the same. Raises InputError if either rate is outside the class.
    """
    sides = [
        side.problem if isinstance(side, Rate) else RateProblem(side, (), large) for side in (first, second)
    ]
    stated = read_each("given", given, read_relation)
    known = {name for side in sides for name in (*side.parameters, side.large)}
    for name in sorted({name for relation in stated for name in relation.variables} - known):
        raise InputError(f"'{name}' is a parameter of neither rate{suggestion(name, known)}", ("given",))
    own = sides[0].setting
    narrowed = sides[0].with_setting(Claim(own.show, (*own.given, *stated), own.integer, own.let, own.name))
    return compare_problems(narrowed, sides[1], timeout)


def compare_problems(first: RateProblem, second: RateProblem, seconds: float) -> RateComparison:
    problems = first, second
    names = sorted({*first.parameters, *second.parameters})
    if clash := [name for problem in problems for name in (*problem.over, problem.large) if name in names]:
        raise InputError(f"'{clash[0]}' is a parameter of one rate, but is tuned or large in the other")

    def difference(cell: Cell) -> int:
        gap = find_optimum(first, cell).value - find_optimum(second, cell).value
        return next(filter(None, map(cell.sign, gap.scales)), 0)

    try:
        space = Space(Parameters(names, (*first.hypotheses, *second.hypotheses)), seconds)
        cells = space.cover(difference)
        if not cells:
            raise Refusal("the conditions on the parameters contradict each other")
        where: dict[int, Alternatives] = {
            group.first.answer: tuple(conditions(space, region) for region in group.regions)
            for group in merge(space, cells, lambda sign: [sign])
        }
    except Refusal as refusal:
        raise InputError(f"the rates cannot be compared: {refusal}") from None
    return RateComparison(where.get(-1, ()), where.get(0, ()), where.get(1, ()))
