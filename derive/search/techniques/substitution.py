"""Fewer variables: name a part that some variables never leave, or use a scaling or a shift."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations

import numpy as np

from derive.formula.tree import Expr, number, rational, subexpressions, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal, fact
from derive.kernel.terms import (
    add,
    canonical,
    divide,
    factors,
    linear,
    multiply,
    power,
    product,
    substitute,
    subtract,
    summands,
)
from derive.numeric.interval import Infinite, fraction
from derive.search.cloud import Cloud, simplest_between
from derive.search.draft import Draft, Move, all_terms, atoms, fresh_variable, start
from derive.search.techniques.derivatives import smooth_variables


def range_ends(goal: Goal, term: Expr) -> Iterator[tuple[str, Expr]]:
    """The term's evident bounds, rounded outward where they are long."""
    span = context(goal).range(term)
    for side, direction in ((span, 1), (span.negated(), -1)):
        if not isinstance(side.low, Infinite) and side.low.height_bits() < 400:
            end = fraction(side.low)
            short = end if side.low.height_bits() <= 30 else simplest_between(end - abs(end) / 2000, end)
            operator = (">" if direction > 0 else "<") + ("" if side.low_open else "=")
            yield operator, rational(direction * short)


def range_facts(goal: Goal, term: Expr) -> list[Fact]:
    return [fact(subtract(term, canonical(end)), operator) for operator, end in range_ends(goal, term)]


def named(begin: Draft, term: Expr) -> tuple[Draft, Expr]:
    """Give the term a name that keeps its evident bounds."""
    u = fresh_variable(begin.goal)
    for bound in range_facts(begin.goal, term):
        begin = begin.then("have", bound)
    return begin.then("define", u.name, term), u


def _abstracted(goal: Goal, term: Expr, lost: frozenset[str]) -> Draft:
    u = fresh_variable(goal)
    draft = start(goal).then("define", u.name, term)
    for bound in range_facts(draft.goal, u):
        draft = draft.then("have", bound)
    return draft.then("keep", tuple(h for h in draft.goal.hypotheses if not h.term.variables & lost))


def generalise(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    u, target = fresh_variable(goal), goal.target.term
    coupled = [h.term for h in goal.hypotheses if len(h.term.variables) > 1]
    found = []
    for part in subexpressions(target):
        if part is not target and part.variables and (atoms(part) or len(part.variables) > 1):
            lost = part.variables - substitute(target, {part: u}).variables
            if lost:
                elsewhere = lost & frozenset().union(*[substitute(t, {part: u}).variables for t in coupled])
                gain = len(lost) - 1 + len(atoms(part)) / 2
                found.append(
                    (0.3 / (0.5 + gain) + 0.5 * bool(elsewhere) + 0.3 * (lost != part.variables), part, lost)
                )
    for cost, part, lost in sorted(found, key=lambda f: (f[0], -f[1].size))[:4]:
        yield Move(_abstracted(goal, part, lost), cost)
    yield from _grouped(goal, cloud)


def _grouped(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Two variables that only ever stand together, as x*y^k or x + k*y, become one."""
    terms = [t for t in all_terms(goal) if t is goal.target.term or len(t.variables) > 1]
    nodes = list(subexpressions(*terms))
    monomials = [
        factors(m)
        for n in [
            *terms,
            *[a for n in nodes if n.op not in ("mul", "pow") for a in n.args],
            *[n.args[0] for n in nodes if n.op == "pow" and n.args[0].op == "add"],
        ]
        for m in summands(n)
    ]
    sums = [summands(n) for n in [*terms, *[a for n in nodes if n.op != "add" for a in n.args]]]
    known = context(goal)
    for pair in combinations(map(variable, sorted(goal.target.term.variables)), 2):
        for x, y in (pair, pair[::-1]):
            if (
                (k := _common_ratio(monomials, x, y))
                and known.sign(y) > 0
                and (k.denominator == 1 or known.sign(x) > 0)
            ):
                yield Move(changed_variable(start(goal), x, product([(y, -k)]), number(0)), 0.1)
                return
            if k := _common_ratio(sums, x, y):
                yield Move(changed_variable(start(goal), x, number(1), linear([(y, -k)])), 0.1)
                return


def _common_ratio(tables: list[Mapping[Expr, Fraction]], x: Expr, y: Expr) -> Fraction | None:
    ratios = {
        table.get(y, 0) / table[x] if x in table else None for table in tables if x in table or y in table
    }
    return ratios.pop() if len(ratios) == 1 else None


def changed_variable(begin: Draft, x: Expr, scale: Expr, shift: Expr) -> Draft:
    """Write x as scale*u + shift."""
    u = fresh_variable(begin.goal)
    draft = begin.then("define", u.name, divide(subtract(x, shift), scale))
    return draft.then("rewrite", x, add(multiply(scale, u), shift))


def symmetry(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """Find weights under which the target is homogeneous, or shifts that it does not see."""
    term, known = goal.target.term, context(goal)
    names = [variable(name) for name in smooth_variables(goal, cloud)]
    slopes = [derivative(term, x.name) for x in names]
    for scaling in (True, False):
        columns = [multiply(x, s) if scaling else s for x, s in zip(names, slopes, strict=True)]
        for weights in _dependencies([*columns, term], cloud):
            moving = {x: k for x, k in zip(names, weights, strict=False) if k}
            pivots = [y for y in moving if not scaling or known.sign(y) > 0]
            if len(moving) > 1 and pivots:
                y = min(pivots, key=lambda p: (abs(moving[p]), p.name in goal.integers))
                draft = start(goal)
                for x, k in moving.items():
                    if x is not y:
                        ratio = number(k / moving[y])
                        pair = (power(y, ratio), number(0)) if scaling else (number(1), multiply(ratio, y))
                        draft = changed_variable(draft, x, *pair)
                yield Move(draft.then("simplify").then("factor"), 0.15)
                return


def _dependencies(terms: list[Expr], cloud: Cloud) -> Iterator[list[Fraction]]:
    """Small rational weights under which the terms sum to 0 at every point."""
    matrix = np.array([cloud.accurate(term) for term in terms]).T
    matrix = matrix[
        np.isfinite(matrix).all(axis=1) & (np.abs(matrix) < 1e100).all(axis=1) & matrix.any(axis=1)
    ]
    if len(terms) > 2 and len(matrix) > 3 * len(terms):
        matrix /= np.abs(matrix).max(axis=1, keepdims=True)
        for last in range(1, len(terms)):
            weights = np.linalg.lstsq(matrix[:, :last], -matrix[:, last], rcond=1e-7)[0]
            exact = [Fraction(w).limit_denominator(12) for w in weights] + [Fraction(1)]
            if np.abs(matrix[:, : last + 1] @ np.array(exact, float)).max() < 1e-5:
                yield exact
                return
