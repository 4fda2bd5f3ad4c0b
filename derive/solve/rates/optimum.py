"""The best order on one cell: no necessary case goes below it, and a sufficient case attains it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from flint import fmpq

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, subexpressions
from derive.solve.rates.algebra import (
    DIVERGING,
    EPSILON,
    LOG_N,
    LOGLOG_N,
    MARGIN,
    ZERO,
    Linear,
    Refusal,
    Scalar,
    has_epsilon,
    quotient,
)
from derive.solve.rates.branches import Branch, Kind, Row, at_most, explore
from derive.solve.rates.cells import Cell, OutOfTime
from derive.solve.rates.orders import Orders, Term
from derive.solve.rates.problem import RateProblem
from derive.solve.rates.programme import (
    Point,
    confirm_contradiction,
    independent,
    lower_bound,
    minimise,
    satisfies,
)
from derive.solve.rates.transcendental import NOTHING, Link, Mode

_VALUE = Linear.of("the value")  # the logarithm of the objective


class Optimum(NamedTuple):
    value: Linear
    point: Point
    balanced: tuple[Expr, ...]  # the terms that have the optimal order
    active: tuple[Relation, ...]  # the constraints that hold with equal orders
    links: tuple[Link, ...]


class _Case(NamedTuple):
    sign: int
    terms: tuple[Term, ...]
    rows: list[Row]
    links: list[Link]
    cancelled: list[Expr]

    @property
    def objective_rows(self) -> list[Linear]:
        return [term.form - _VALUE for term in self.terms]


def _read(problem: RateProblem, branch: Branch) -> _Case:
    orders = Orders(branch, problem.large, problem.over)
    for name in problem.whole_tuning:
        branch.impose([at_most(NOTHING, Linear.of(name), Kind.EXACT)])
    for constraint in problem.constraints:
        ((left, operator, right),) = constraint.links
        if operator == "!=":
            raise Refusal(f"the constraint {constraint} is outside the class: use <, <= or ==")
        if operator in ("<", "<=", "=="):
            orders.constrain(left, operator == "<", right, constraint)
        if operator in (">", ">=", "=="):
            orders.constrain(right, operator == ">", left, constraint)
    objective = orders.of(problem.objective)
    return _Case(objective.sign, objective.terms, branch.rows, orders.links, orders.cancelled)


def _on_value(row: Row, link: Link, cell: Cell) -> Row | None:
    """A constraint such as j <= log2(n), where j stands in an exponent, as a row on j's value."""
    if row.factor is None or link.factor is None or not link.order.unknowns:
        return None
    unknown = link.order.unknowns[0]
    power = row.form[unknown] / link.order[unknown]
    rest = row.form - (link.order - LOGLOG_N) * power
    if not isinstance(power, fmpq) or not power or rest.unknowns or rest.on(DIVERGING):
        return None
    limit = cell.value(row.factor ** cell.formula(-1 / power))
    return Row((Linear.of(link.name) - LOG_N * limit) * power, Kind.ROUGH, row.constraint)


def _without_lower_bound(problem: RateProblem, case: _Case) -> str:
    if untuned := [part for part in case.cancelled if part.variables.isdisjoint(problem.over)]:
        return (
            f"the leading terms of {untuned[0]} may cancel, and orders do not tell what is left: "
            "write it without the cancellation"
        )
    if case.sign <= 0:
        return (
            "the formula may be 0 or negative: state the signs of its constants, "
            "and ranges that keep its logarithms and differences positive"
        )
    if problem.equation:
        cause = f"it may hold for arbitrarily small {problem.minimize}"
    elif problem.over:
        cause = "some tuning may make the formula arbitrarily small"
    else:
        cause = "the formula may fall faster than all of them"
    return f"no power of {problem.large} is a lower bound: {cause}"


def _lower_bounds(problem: RateProblem, cell: Cell) -> Iterator[Linear]:
    for case in explore(cell, True, partial(_read, problem)):
        restated = [_on_value(row, link, cell) for row in case.rows for link in case.links]
        rows = [*case.objective_rows, *(row.necessary for row in (*case.rows, *restated) if row)]
        solution = minimise(_VALUE, rows, cell)
        if solution and solution.point is None:
            confirm_contradiction(rows, solution, cell)
        elif case.sign <= 0 or solution is None:
            raise Refusal(_without_lower_bound(problem, case))
        else:
            yield lower_bound(_VALUE, rows, solution, cell).on(DIVERGING)


def _realisable_rows(case: _Case, problem: RateProblem, cell: Cell) -> list[Row] | None:
    """The case's rows, with room for fine-tuning and rounding; None if its links cannot be realised."""
    tuned = [link for link in case.links if link.mode is Mode.TUNED]
    if not independent([link.order for link in tuned], cell):
        return None
    for link in case.links:
        if link.mode in (Mode.LARGE, Mode.SMALL):
            others = [*case.objective_rows, *(row.form for row in case.rows if row not in link.own_rows)]
            direction = -1 if link.mode is Mode.LARGE else 1
            if not all(cell.nonnegative(form[link.name] * direction) for form in others):
                return None
    moved = {unknown for link in tuned for unknown in link.order.unknowns}
    rows = []
    for row in case.rows:
        restated = next(filter(None, (_on_value(row, link, cell) for link in tuned)), None)
        # A whole tuning variable is rounded up.
        disturbed = row.kind in (Kind.EXACT, Kind.STRICT) and (
            not moved.isdisjoint(row.form.unknowns)
            or not all(cell.nonnegative(-row.form[name]) for name in problem.whole_tuning)
        )
        rows.append(restated or (Row(row.form + MARGIN, row.kind, row.constraint) if disturbed else row))
    # Rounding m changes a tuned quantity by a fraction 1/m of itself, which must be a bounded amount.
    whole = [(link, name) for link in tuned for name in problem.whole_tuning if link.order[name]]
    return [*rows, *(at_most(link.order, Linear.of(name)) for link, name in whole)]


def _without_epsilon(value: Scalar, cell: Cell) -> Scalar:
    """The ratio of the lowest powers of ε, which is the value if that does not depend on ε on this cell."""
    if not has_epsilon(value):
        return value
    top, bottom = value.top, value.bottom
    while bottom:
        (top, above), (bottom, below) = divmod(top, EPSILON.top), divmod(bottom, EPSILON.top)
        if cell.sign(quotient(below, below**0)):
            return quotient(above, below)
    return ZERO


def _attain(bound: Linear, case: _Case, problem: RateProblem, cell: Cell) -> Optimum | None:
    rows = _realisable_rows(case, problem, cell) if case.sign > 0 else None
    if rows is None:
        return None
    forms = [*case.objective_rows, *(row.sufficient for row in rows)]
    # A vertex that leans on no row with ε makes the more explicit tuning.
    explicit = [form for form in forms if not any(map(has_epsilon, form.scales))]
    for searched in [explicit, forms] if len(explicit) < len(forms) else [forms]:
        solution = minimise(_VALUE, searched, cell)
        if solution is None or solution.point is None:
            continue
        point = solution.point
        reached = _VALUE.at(point).on(DIVERGING)
        if cell.peek(*(reached - bound).scales) or not satisfies(point, forms, cell):
            continue
        value = Linear({scale: _without_epsilon(reached[scale], cell) for scale in DIVERGING})
        if any(map(cell.sign, (reached - value).scales)):
            continue

        def tight(form: Linear, point: Point = point) -> bool:
            gap = form.at(point).on(DIVERGING).scales
            # A fixed point must be clear of the other constraints on the whole cell, so it notes the signs.
            return not any(map(cell.sign, gap)) if problem.equation else all(map(cell.evidently_zero, gap))

        # A term with a one-sided link is only known to be at most its form.
        estimated = [link.name for link in case.links if link.mode in (Mode.LARGE, Mode.SMALL)]
        known = (term for term in case.terms if not term.form.on(estimated))
        balanced = dict.fromkeys(term.label for term in known if tight(term.form - _VALUE))
        active = dict.fromkeys(
            row.constraint for row in rows if row.constraint and row.form.unknowns and tight(row.form)
        )
        return Optimum(value, point, tuple(balanced), tuple(active), tuple(case.links))
    return None


def _least_order(problem: RateProblem, cell: Cell) -> Optimum:
    bounds = list(_lower_bounds(problem, cell))
    if not bounds:
        subject = f"positive {problem.minimize}" if problem.equation else "tuning"
        if not problem.over:
            raise Refusal(f"for large {problem.large}, the constraints fail or the formula is undefined")
        raise Refusal(
            f"for large {problem.large}, no {subject} meets the constraints and makes the formula defined"
        )
    least = reduce(lambda a, b: b if cell.peek(*(a - b).scales) > 0 else a, bounds)
    for case in explore(cell, False, partial(_read, problem)):
        optimum = _attain(least, case, problem, cell)
        if optimum and all(cell.nonnegative(*(bound - optimum.value).scales) for bound in bounds):
            if any(map(cell.sign, optimum.value.on(DIVERGING[2:]).scales)):
                raise Refusal(f"the order has a factor log(log({problem.large})), which is outside the class")
            return optimum
    raise Refusal(
        f"the bounds from above and below do not meet: the order may not be a power of {problem.large} times "
        f"a power of log({problem.large}), or it depends on the constants in a constraint or an exponent"
    )


def _first_crossing(problem: RateProblem, equation: Relation, cell: Cell) -> Optimum:
    """An equation's least solution is where one side first reaches the other, as both are continuous."""
    setting, reasons = problem.setting, []
    if (
        any(
            node.op in ("floor", "ceil") and node.variables.intersection(problem.over)
            for node in subexpressions(*setting.expand(equation).sides)
        )
        or problem.whole_tuning
    ):
        raise Refusal("an equation with rounding may have no solution: ask for the inequality instead")
    for direction in (">=", "<="):
        crossing = Relation(equation.sides, (direction,))
        given = [crossing if relation == equation else relation for relation in setting.given]
        try:
            optimum = _least_order(
                problem.with_setting(Claim(setting.show, given, setting.integer, setting.let)), cell
            )
        except OutOfTime:
            raise
        except Refusal as refusal:
            reasons.append(f"with {direction}, {refusal}")
            continue
        if optimum.active == (setting.expand(crossing),):
            return optimum
        reasons.append(f"with {direction}, something else than the equation stops the unknown")
    raise Refusal("; ".join(reasons))


def find_optimum(problem: RateProblem, cell: Cell) -> Optimum:
    if problem.equation and problem.equation.operators == ("==",):
        return _first_crossing(problem, problem.equation, cell)
    return _least_order(problem, cell)
