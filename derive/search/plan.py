"""An order in which to draw the variables, with bounds on each in terms of those before it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random

from derive.formula.tree import Expr, Relation, replace, variable
from derive.search.region import (
    ABOVE,
    BELOW,
    EDGE,
    Bound,
    Link,
    Sign,
    Solution,
    difference,
    domain_conditions,
    solve,
)

# Limits on the conditions passed back to earlier variables, which would otherwise grow exponentially.
MAX_IMPLIED_SIZE = 200
MAX_IMPLIED = 8
MAX_COMPARISONS = 400  # with up to 20 variables, every one is considered for each place


@dataclass(frozen=True)
class Step:
    name: str
    integer: bool
    lower: tuple[Bound, ...]
    upper: tuple[Bound, ...]
    roots: tuple[Expr, ...]  # an equation fixes the variable at one of these
    edges: tuple[Expr, ...]  # where an unsolved hypothesis may change its truth
    unsolved: tuple[Link, ...]  # left to trial and bisection


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    links: tuple[Link, ...]  # the hypotheses, by which a finished point is judged
    unsolved: tuple[Link, ...]  # hypotheses, and consequences of them, that no bound guarantees


def links_of(relations: Iterable[Relation]) -> tuple[Link, ...]:
    return tuple(link for relation in relations for link in relation.links)


def variables_of(link: Link) -> frozenset[str]:
    return link[0].variables | link[2].variables


def _implicit(links: Sequence[Link], integers: Collection[str]) -> list[Link]:
    """The conditions for the hypotheses to have a value, but for powers whose base may well be negative."""
    return [
        link
        for link, node in domain_conditions(*(side for link in links for side in link[::2]))
        if link[1] != "!="
        and link[0].variables
        and not (node.op == "pow" and node.args[1].variables.intersection(integers))
    ]


def _implied(step: Step, sign: Sign) -> list[Link]:
    """What earlier variables must satisfy to leave room for this one (Fourier-Motzkin)."""
    fixed = step.roots if len(step.roots) == 1 else ()
    lower = [*step.lower, *(Bound(">=", root) for root in fixed)]
    upper = [*step.upper, *(Bound("<=", root) for root in fixed)]
    return [
        (low.value, "<" if low.operator == ">" or high.operator == "<" else "<=", high.value)
        for low, high in product(lower, upper)
        if low.value is not high.value
        and low.value.size + high.value.size <= MAX_IMPLIED_SIZE
        and (low.value.variables or high.value.variables)
        and sign(difference(high.value, low.value)) <= 0
    ][:MAX_IMPLIED]


def _step(name: str, integer: bool, solutions: dict[Link, Solution]) -> Step:
    bounds = list(dict.fromkeys(bound for solution in solutions.values() for bound in solution.bounds))
    return Step(
        name,
        integer,
        lower=tuple(b for b in bounds if b.operator in ABOVE),
        upper=tuple(b for b in bounds if b.operator in BELOW),
        roots=tuple(b.value for b in bounds if b.operator == "=="),
        edges=tuple(b.value for b in bounds if b.operator == EDGE),
        unsolved=tuple(link for link, solution in solutions.items() if not solution.complete),
    )


def _with_one_equation(name: str, solutions: dict[Link, Solution]) -> tuple[dict[Link, Solution], list[Link]]:
    """Once one equation fixes the variable, the other equations are about the earlier variables."""
    equations = [link for link in solutions if link[1] == "=="]
    for link in equations:
        if solutions[link].complete and [bound.operator for bound in solutions[link].bounds] == ["=="]:
            root = {variable(name): solutions[link].bounds[0].value}
            others = [other for other in equations if other != link]
            kept = {other: solved for other, solved in solutions.items() if other not in others}
            return kept, [(replace(left, root), "==", replace(right, root)) for left, _, right in others]
    return solutions, []


def _cost(solutions: dict[Link, Solution], integer: bool) -> float:
    """Low for a variable that is best drawn last: it settles an equation, or its bounds are simple."""
    equations = [solution for link, solution in solutions.items() if link[1] == "=="]
    cost = 8.0 * sum(not solution.complete for solution in solutions.values())
    bounds = [bound for solution in solutions.values() for bound in solution.bounds]
    above, below = (sum(b.operator in side for b in bounds) for side in (ABOVE, BELOW))
    if equations:
        cost += 100 * len(equations) - 120 * any(s.bounds for s in equations) + 60 * integer - 30
    return cost + above * below


def make_plan(
    links: Sequence[Link], variables: Sequence[str], integers: Collection[str], sign: Sign, variant: int = 0
) -> Plan:
    """Eliminate the variables one by one. Variant 0 is the likeliest to work; others shuffle the order."""
    solution = cache(lambda link, name: solve(link, name, sign))
    shuffle = Random(variant)
    waiting = dict.fromkeys(link for link in (*links, *_implicit(links, integers)) if link[1] != "!=")
    remaining, steps = list(variables), []
    while remaining:
        considered = remaining[-max(2, MAX_COMPARISONS // len(variables)) :]
        options: dict[str, dict[Link, Solution]] = {name: {} for name in considered}
        for link in waiting:
            for name in variables_of(link).intersection(considered):
                options[name][link] = solution(link, name)
        noise = {name: 10 * shuffle.random() if variant else 0 for name in considered}
        last = min(
            reversed(considered), key=lambda name: _cost(options[name], name in integers) + noise[name]
        )
        own, passed_back = _with_one_equation(last, options[last])
        steps.append(_step(last, last in integers, own))
        remaining.remove(last)
        for link in options[last]:
            del waiting[link]
        waiting.update(
            dict.fromkeys([*passed_back, *(c for solved in own.values() for c in solved.conditions)])
        )
        waiting.update(dict.fromkeys(_implied(steps[-1], sign)))
    unsolved = dict.fromkeys(link for step in steps for link in step.unsolved)
    return Plan(tuple(reversed(steps)), tuple(links), tuple(unsolved))
