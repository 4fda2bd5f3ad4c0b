"""The rules that move one variable along a segment. On the segment the variable is real, never an integer."""

from __future__ import annotations

from typing import NamedTuple

from derive.formula.tree import Expr, replace, subexpressions, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context, evident
from derive.kernel.domain import JUMPS, Obligations, smoothness
from derive.kernel.goal import FALSE, Fact, Goal, ProofError, fact, require
from derive.kernel.limits import limit
from derive.kernel.terms import (
    ONE,
    ZERO,
    divide,
    multiply,
    negate,
    remembered,
    substitute,
    subtract,
)  # fmt: skip

_SIGNS = {1: ">=", -1: "<="}
_STRICT_SIGNS = {1: ">", -1: "<"}


class Bound(NamedTuple):
    """A hypothesis that puts a variable above (side 1) or below (side -1) a value."""

    hypothesis: Fact
    side: int
    value: Expr


@remembered
def affine_parts(term: Expr, name: str) -> tuple[Expr, Expr] | None:
    """Terms without the variable such that term = slope*variable + rest, if it is written that way."""
    moving = [a for a in term.args if name in a.variables]
    if moving and not (term.op == "add" or (term.op == "mul" and len(moving) == 1)):
        return None
    if not all(affine_parts(a, name) for a in moving):
        return None
    return derivative(term, name), substitute(term, {variable(name): ZERO})


def bounds(goal: Goal, name: str) -> list[Bound]:
    found = []
    for hypothesis in goal.hypotheses:
        parts = name in hypothesis.term.variables and affine_parts(hypothesis.term, name)
        if parts and hypothesis.is_inequality and (side := context(goal).sign(parts[0])):
            found.append(Bound(hypothesis, side, negate(divide(parts[1], parts[0]))))
    return found


def _noting(goal: Goal, facts: list[Fact]) -> Goal:
    for known in facts:
        goal = goal if evident(goal.showing(known)) else goal.assuming(known)
    return goal


def without(goal: Goal, name: str) -> Goal:
    """The hypotheses' consequences for the other variables. Each lower bound is below each upper one."""
    rest = goal.under(h for h in goal.hypotheses if name not in h.term.variables)
    own = bounds(goal, name)
    facts = [fact(derivative(b.hypothesis.term, name), _STRICT_SIGNS[b.side]) for b in own]
    for low, high in ((a, b) for a in own if a.side > 0 for b in own if b.side < 0):
        strict = ">" in (low.hypothesis.operator, high.hypothesis.operator)
        facts.append(fact(subtract(high.value, low.value), ">" if strict else ">="))
    for other in map(variable, sorted(goal.variables - {name})):
        if sign := context(goal).weak_sign(other):
            facts.append(fact(other, (_STRICT_SIGNS if context(goal).sign(other) else _SIGNS)[sign]))
    return _noting(rest._replace(integers=goal.integers - {name}), facts)


def eliminate(goal: Goal, name: str) -> list[Goal]:
    """Forget a variable that is not in the target."""
    require(name not in goal.target.term.variables, "the variable is in the target")
    return [without(goal, name)]


def _beyond(name: str, point: Expr, side: int, strict: bool = True) -> Fact:
    return fact(subtract(variable(name), point), (_STRICT_SIGNS if strict else _SIGNS)[side])


def segment(goal: Goal, name: str, point: Expr | None, side: int) -> Goal:
    """Hypotheses that hold strictly between an admissible point and `point`, which it is on this side of."""
    result = without(goal, name)
    if point is not None:
        result = result.assuming(_beyond(name, point, side))
    result = result.assuming(*[b.hypothesis for b in bounds(goal, name) if b.side != side])
    for hypothesis in goal.hypotheses:
        if (
            name in hypothesis.term.variables
            and hypothesis.is_inequality
            and hypothesis not in result.hypotheses
        ):
            result = (
                result.assuming(hypothesis) if _grows_towards_end(result, hypothesis, name, side) else result
            )
    return result


def _grows_towards_end(along: Goal, hypothesis: Fact, name: str, side: int) -> bool:
    try:
        smooth = all(evident(along.showing(f)) for f in smoothness(hypothesis.term, name))
    except ProofError:
        return False
    return smooth and context(along).weak_sign(derivative(hypothesis.term, name)) == -side


def _smooth_on(along: Goal, name: str, *terms: Expr) -> Obligations:
    obligations = Obligations(along)
    obligations.need(f for term in terms for f in smoothness(term, name))
    return obligations


def _end(goal: Goal, name: str, point: Expr | None, side: int, by_limit: bool, operator: str) -> list[Goal]:
    """The variable is on this side of the point, and the target's value or limit there is at least 0."""
    require(goal.target.is_inequality, "the target is not an inequality")
    require(point is None or name not in point.variables, "the end depends on the variable")
    obligations = Obligations(goal).defined(*([] if point is None else [point]))
    if point is not None and side:
        obligations.need([_beyond(name, point, side, by_limit)], then_assume=False)
    if point is None or by_limit:
        require(side, "a limit is taken from one side")
        value = limit(goal.target.term, name, point, side, without(obligations.goal, name))
        require(value != -1, "the target tends to minus infinity")
        return [
            *obligations.open,
            obligations.goal.showing(fact(value if isinstance(value, Expr) else ONE, operator)),
        ]
    at_point = {variable(name): point}
    obligations.defined(replace(goal.target.term, at_point))
    for node in subexpressions(goal.target.term):
        if node.op == "pow" and node.args[1].op != "num" and name in node.variables:
            # 0^y is continuous only for y > 0.
            base, exponent = (substitute(a, at_point) for a in node.args)
            obligations.need([fact(exponent if base is ZERO else base, ">")])
    return [
        *obligations.open,
        obligations.goal.showing(fact(substitute(goal.target.term, at_point), operator)),
    ]


def monotone(
    goal: Goal, name: str, point: Expr | None, side: int, by_limit: bool, strictly: bool
) -> list[Goal]:
    """The target holds at a point, or in the limit there, and grows as the variable moves away from it.

    Side 0 is both sides; no point is the infinite end. `strictly` takes strictness from the derivative.
    """
    require(side in (-1, 0, 1), "unknown side")
    term = goal.target.term
    subgoals = _end(goal, name, point, side, by_limit, ">=" if strictly else goal.target.operator)
    if strictly and point is not None:
        subgoals.append(goal.showing(fact(subtract(variable(name), point), "!=")))
    for direction in [side] if side else [1, -1]:
        obligations = _smooth_on(segment(goal, name, point, direction), name, term)
        slope = fact(derivative(term, name), (_STRICT_SIGNS if strictly else _SIGNS)[direction])
        subgoals += [*obligations.open, obligations.goal.showing(slope)]
    return subgoals


def interior(goal: Goal, name: str, hypothesis: Fact) -> list[Goal]:
    """Make a bound on the variable strict: by continuity, a weak inequality extends to the end."""
    own, term = bounds(goal, name), goal.target.term
    edge = next((b for b in own if b.hypothesis == hypothesis), None)
    if edge is None or goal.target.operator not in (">=", "==") or name in goal.integers:
        raise ProofError("it is not a weak target under a bound on a real variable")
    require(len(own) == sum(name in h.term.variables for h in goal.hypotheses), "a hypothesis is not a bound")
    room = [fact(subtract(b.value, edge.value), _STRICT_SIGNS[edge.side]) for b in own if b.side != edge.side]
    inside = goal.under(h._replace(operator=">") if h == hypothesis else h for h in goal.hypotheses)
    # The target must be defined next to the end, which the goal's own meaning does not say.
    obligations = Obligations(inside.showing(FALSE)).defined(term)
    for node in subexpressions(term):
        if name in node.variables:
            require(node.op not in JUMPS, f"{node.op} is not continuous")
            if node.op == "pow" and node.args[1].op != "num" and context(goal).sign(node.args[0]) <= 0:
                room.append(fact(node.args[1], ">"))
    return [*map(goal.showing, room), *obligations.open, inside]


def _between(goal: Goal, name: str, low: Expr | None, high: Expr | None) -> Goal:
    ends = [_beyond(name, end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
    return without(goal, name).assuming(*ends)


def concave(
    goal: Goal, name: str, low: Expr | None, high: Expr | None, by_limit: tuple[bool, ...], weight: Expr
) -> list[Goal]:
    """The target holds at both ends, and its derivative over a positive weight falls: it has no dip."""
    require(len(by_limit) == 2, "there are two ends")
    term, operator = goal.target
    ends = _end(goal, name, low, 1, by_limit[0], operator) + _end(goal, name, high, -1, by_limit[1], operator)
    obligations = _smooth_on(_between(goal, name, low, high), name, term).defined(weight)
    obligations.need([*smoothness(weight, name), fact(weight, ">")])
    slope = derivative(term, name)
    bend = subtract(multiply(derivative(slope, name), weight), multiply(slope, derivative(weight, name)))
    return [*ends, *obligations.open, obligations.goal.showing(fact(bend, "<="))]


def critical(
    goal: Goal, name: str, low: Expr | None, high: Expr | None, by_limit: tuple[bool, ...]
) -> list[Goal]:
    """The target holds at both ends, and wherever between them it may have a local minimum."""
    require(len(by_limit) == 2, "there are two ends")
    term = goal.target.term
    # A limit is never attained, so there at least 0 is enough.
    low_sign, high_sign = (
        ">=" if flag or end is None else goal.target.operator
        for flag, end in zip(by_limit, (low, high), strict=True)
    )
    ends = _end(goal, name, low, 1, by_limit[0], low_sign) + _end(
        goal, name, high, -1, by_limit[1], high_sign
    )
    obligations = _smooth_on(_between(goal, name, low, high), name, term)
    slope = derivative(term, name)
    return [
        *ends,
        *obligations.open,
        obligations.goal.assuming(fact(slope, "=="), fact(derivative(slope, name), ">=")),
    ]
