"""Hand the goal to Z3, adding the axioms' instances that its spurious models violate."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import z3

from derive.formula.tree import Expr, number, subexpressions
from derive.kernel.arithmetic import Abstraction, abstracted, new_solver, satisfiable
from derive.kernel.axioms import Instance
from derive.kernel.context import context
from derive.kernel.goal import Goal
from derive.kernel.terms import ONE, add, divide, function, multiply, negate, subtract
from derive.search.clock import seconds_left
from derive.search.cloud import Cloud, simplest_between
from derive.search.draft import FalseGoal, Move, all_terms, start, transcendental
from derive.search.techniques.factorials import chord_instances

# For each level: Z3's steps, and the seconds after which it is stopped if it has not counted them.
EFFORT = [(20_000, 0.1), (60_000, 0.25), (600_000, 1.2)]
MAX_CANDIDATES = [0, 40, 80]
# On polynomials of high degree, Z3 heeds neither limit.
MAX_DEGREE = [10, 14, 22]
MAX_ROUNDS = 10
MAX_ANGLES, MAX_MULTIPLE = 6, 4


def _definitions(goal: Goal) -> list[Instance]:
    """The instances that say what a function is."""
    found, nodes = [], list(subexpressions(*all_terms(goal)))
    for node in nodes:
        if node.op in ("abs", "min", "max", "floor", "ceil"):
            found.append(Instance(node.op, node.args))
        elif node.op == "log" and node.args[0].op == "gamma" and node.variables:
            u = node.args[0].args[0]
            found.append(
                Instance("Stirling", (subtract(u, ONE) if context(goal).sign(subtract(u, ONE)) > 0 else u,))
            )
        elif node.op == "sin" and function("cos", *node.args) in nodes:
            found.append(Instance("circle", node.args))
        elif node.op == "erf" and function("erfc", *node.args) in nodes:
            found.append(Instance("erf and erfc", node.args))
    return list(dict.fromkeys([*found, *_angle_sums(nodes)]))


def _angle_sums(nodes: list[Expr]) -> Iterator[Instance]:
    """For each angle that is the sum or difference of two others, or a small multiple of one."""
    angles = list(dict.fromkeys(node.args[0] for node in nodes if node.op in ("sin", "cos")))[:MAX_ANGLES]
    for a, b in product(angles, repeat=2):
        steps = []
        if a is b:
            multiples = [multiply(number(k), a) for k in range(1, MAX_MULTIPLE + 1)]
            steps = multiples[: max(k for k, angle in enumerate(multiples) if angle in angles)]
        elif subtract(a, b) in angles and subtract(a, b) is not b and a.size < b.size + subtract(a, b).size:
            steps = [negate(b)]
        elif add(a, b) in angles:
            steps = [b]
        for step in steps:
            yield from (Instance("angle sum", (a, step)), Instance("circle", (a,)), Instance("circle", (b,)))


def _candidates(goal: Goal, cloud: Cloud) -> Iterator[Instance]:
    """Tangents and comparisons among the goal's own atoms, the plainest first."""
    nodes = list(subexpressions(*all_terms(goal)))
    moving = {
        op: [n.args[0] for n in nodes if n.op == op and n.variables]
        for op in ("exp", "log", "erf", "erfc", "atan", "floor", "ceil", "sin", "cos")
    }
    yield from chord_instances(goal)
    yield from (Instance("sine sign", (u,)) for u in moving["sin"])
    yield from (Instance("cosine sign", (u,)) for u in moving["cos"])
    yield from (Instance("exp tangent", (u,)) for u in moving["exp"])
    yield from (Instance("log tangent", (u,)) for u in moving["log"])
    for op in ("exp", "log", "erf", "erfc", "atan", "floor", "ceil"):
        yield from (Instance(f"{op} order", pair) for pair in combinations(moving[op], 2))
    yield from (Instance("log tangent", (divide(ONE, u),)) for u in moving["log"])
    yield from (Instance("exp tangent", (negate(u),)) for u in moving["exp"])
    for u in moving["exp"]:
        yield Instance("exp order", (u, number(0)))
        yield from (Instance("log order", (function("exp", u), v)) for v in moving["log"])
    for u, v in combinations(moving["log"], 2):
        yield from (Instance("log tangent", (ratio,)) for ratio in (divide(u, v), divide(v, u)))
    for u, v in combinations(moving["exp"], 2):
        yield from (Instance("exp tangent", (gap,)) for gap in (subtract(u, v), subtract(v, u)))
    yield from _constant_comparisons(
        goal, cloud, moving["log"], [n.args[0] for n in nodes if n.op == "log" and not n.variables]
    )


def _constant_comparisons(
    goal: Goal, cloud: Cloud, arguments: list[Expr], constants: list[Expr]
) -> Iterator[Instance]:
    """Exact values at the ends of a range, where a rounded bound would not do."""
    for u in arguments:
        values = cloud.accurate(u)
        if np.isfinite(values).any():
            for end in (np.nanmin(values), np.nanmax(values)):
                if (
                    1e-3 < end < 1e4
                    and (near := simplest_between(end * (1 - 1e-6), end * (1 + 1e-6))).denominator < 100
                    and near != 1
                ):
                    yield Instance("log order", (u, number(near)))
    for u, v in combinations(arguments, 2):
        for c in constants[:2]:
            yield from (Instance("log order", pair) for pair in ((u, multiply(c, v)), (v, multiply(c, u))))


def _is_too_steep(abstraction: Abstraction, level: int) -> bool:
    return abstraction.degree > MAX_DEGREE[level] * (4 if len(abstraction.atoms) == 1 else 1)


def _violated_instances(
    goal: Goal, fixed: list[Instance], cloud: Cloud, method: str, level: int
) -> list[Instance] | None:
    """Enough of the candidates to leave Z3 no model, if there are enough."""
    candidates = list(dict.fromkeys(_candidates(goal, cloud)))[: MAX_CANDIDATES[level]]
    abstraction = abstracted(goal, (*fixed, *candidates))
    if _is_too_steep(abstraction, level):
        return None
    effort, seconds = EFFORT[level]
    solver = new_solver(method, min(seconds, seconds_left()), effort)
    solver.from_string(abstraction.script(method, with_instances=False))
    formulas = z3.parse_smt2_string(
        abstraction.declarations(method) + "".join(f"(assert {f})" for f in abstraction.instances),
        ctx=solver.ctx,
    )
    solver.add(*formulas[: len(fixed)])
    unused, used = dict(zip(candidates, formulas[len(fixed) :], strict=True)), list(fixed)
    for _ in range(MAX_ROUNDS):
        outcome = solver.check()
        if outcome != z3.sat or seconds_left() <= 0:
            return used if outcome == z3.unsat else None
        model = solver.model()
        violated = (
            c for c, formula in unused.items() if z3.is_false(model.eval(formula, model_completion=True))
        )
        batch = [c for _, c in zip(range(2), violated, strict=False)]
        if not batch:
            return None
        solver.add(*[unused.pop(c) for c in batch])
        used += batch
    return None


def _needs_axioms(goal: Goal, cloud: Cloud, functions: list[Expr]) -> bool:
    """Whether the goal fails once its functions take their values from other points."""
    mixed = cloud.with_values_of_other_points(functions)
    return cloud.judges and bool((mixed.fails(goal.target) & mixed.meets(goal)).any())


def arithmetic(goal: Goal, cloud: Cloud, level: int) -> Iterator[Move]:
    functions = [a for term in all_terms(goal) for a in transcendental(term) if a.op not in ("floor", "ceil")]
    (effort, seconds), definitions = EFFORT[level], _definitions(goal)
    if (
        functions
        and not level
        and not any(i.axiom in ("Stirling", "angle sum") for i in definitions)
        and _needs_axioms(goal, cloud, functions)
    ):
        return
    methods = ["cells"]
    if level and not (level == 1 and functions):
        methods.append(
            "integer"
            if goal.integers or len(functions) < sum(len(transcendental(t)) for t in all_terms(goal))
            else "linearised"
        )
    for method in methods:
        instances: list[Instance] | None = definitions
        if functions and level:
            instances = _violated_instances(goal, definitions, cloud, method, level)
        if instances is not None and not _is_too_steep(abstracted(goal, tuple(instances)), level):
            script = abstracted(goal, tuple(instances)).script(method)
            outcome = satisfiable(script, method, min(seconds, seconds_left()), effort)
            if outcome is False:
                yield Move(start(goal).then("arithmetic", tuple(instances), method), 0.0)
                return
            if (
                outcome
                and not goal.integers
                and all(a.op == "var" for a in abstracted(goal, tuple(instances)).atoms)
            ):
                raise FalseGoal
