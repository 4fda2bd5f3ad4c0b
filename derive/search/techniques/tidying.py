"""Steps that lose nothing: normal form, solving equations, dropping what cannot matter, settling signs."""

from __future__ import annotations

from collections.abc import Iterator

from derive.formula.tree import Expr, number, subexpressions, variable
from derive.kernel.calculus_rules import affine_parts, bounds
from derive.kernel.context import context, evident
from derive.kernel.goal import Fact, Goal, fact
from derive.kernel.polynomials import factored
from derive.kernel.rules import essential
from derive.kernel.terms import (
    ZERO,
    divide,
    factors,
    is_rational_power,
    linear,
    negate,
    substitute,
    subtract,
    summands,
)
from derive.numeric.interval import fraction
from derive.search.cloud import Cloud
from derive.search.draft import (
    FORCED,
    Draft,
    Move,
    all_terms,
    atoms,
    fresh_variable,
    linked_variables,
    start,
    transcendental,
)
from derive.search.techniques.roots import solutions


def forced_move(goal: Goal, cloud: Cloud) -> Move | None:
    """A move so surely good that nothing else need be tried on this goal."""
    for step in (
        _fixed_variable,
        _solved_equation,
        _normal_form,
        _relevant_only,
        _spare_variable,
        _factored,
        _solved_for_function,
        _in_logs,
        _zero_product,
        _power_base,
    ):
        draft = step(goal, cloud)
        if draft and not draft.refusal and draft.open != (goal,):
            return Move(draft, FORCED)
    return None


def _fixed_variable(goal: Goal, cloud: Cloud) -> Draft | None:
    for x in map(variable, sorted(goal.variables)):
        span = context(goal).range(x)
        if span.low == span.high:
            return start(goal).then("rewrite", x, number(fraction(span.low)))
    return None


def _normal_form(goal: Goal, cloud: Cloud) -> Draft | None:
    once = start(goal).then("simplify")
    changed = once.goal.target != goal.target or set(once.goal.hypotheses) != set(goal.hypotheses)
    return once if changed and once.then("simplify").goal != goal else None


def _solved_equation(goal: Goal, cloud: Cloud) -> Draft | None:
    for term, operator in goal.hypotheses:
        if operator == "==" or (operator == ">=" and evident(goal.showing(Fact(term, "==")))):
            for name in sorted(
                term.variables, key=lambda n: (n in goal.integers, n in goal.target.term.variables, n)
            ):
                parts = affine_parts(term, name)
                if parts and context(goal).shows(Fact(parts[0], "!=")):
                    value = negate(divide(parts[1], parts[0]))
                    if name not in goal.integers or context(goal).is_integer(value):
                        return _solving(goal, variable(name), value)
    return None


def solve_equation(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    """An equation that is not linear in any variable."""
    for term in (h.term for h in goal.hypotheses if h.operator == "=="):
        if goal.target.operator != "==" or not goal.target.term.variables <= term.variables:
            for x in map(variable, sorted(term.variables - goal.integers)):
                for root in solutions(term, x.name, context(goal), cloud):
                    if cloud.vanishes(subtract(x, root)) or not cloud.size:
                        yield Move(start(goal).then("rewrite", x, root), 0.03 + root.size / 300)


def _solved_for_function(goal: Goal, cloud: Cloud) -> Draft | None:
    u = fresh_variable(goal)
    for equation in (h.term for h in goal.hypotheses if h.operator == "=="):
        for atom in (a for a in transcendental(goal.target.term) if a in atoms(equation)):
            parts = affine_parts(substitute(equation, {atom: u}), u.name)
            if parts and context(goal).shows(Fact(parts[0], "!=")):
                return _solving(goal, atom, negate(divide(parts[1], parts[0])))
    return None


def _solving(goal: Goal, x: Expr, value: Expr) -> Draft | None:
    # The goal that x equals its value has the same equation among its hypotheses.
    if goal.target == fact(subtract(x, value), "=="):
        return None
    return start(goal).then("rewrite", x, value)


def _relevant_only(goal: Goal, cloud: Cloud) -> Draft | None:
    if not cloud.size or not cloud.judges:
        return None
    linked = linked_variables(goal.target.term.variables, [h.term.variables for h in goal.hypotheses])
    kept = [h for h in goal.hypotheses if h.term.variables & linked]
    unused_integers = goal.integers - goal.variables
    return (
        start(goal).then("keep", tuple(kept)) if len(kept) < len(goal.hypotheses) or unused_integers else None
    )


def _spare_variable(goal: Goal, cloud: Cloud) -> Draft | None:
    for name in sorted(goal.variables - goal.target.term.variables) if cloud.size else ():
        own = bounds(goal, name)
        below = sum(b.side > 0 for b in own)
        if below * (len(own) - below) <= (
            4 if name not in goal.integers or all(context(goal).is_integer(b.value) for b in own) else 0
        ):
            others = [
                h
                for h in goal.hypotheses
                if name in h.term.variables and h not in [b.hypothesis for b in own]
            ]
            if not others or _are_redundant(goal, cloud, others):
                return start(goal).then("eliminate", name)
    return None


def _are_redundant(goal: Goal, cloud: Cloud, hypotheses: list[Fact]) -> bool:
    if any(h.operator == "==" for h in hypotheses) or not cloud.judges:
        return False
    wider = cloud.for_goal(goal.under(h for h in goal.hypotheses if h not in hypotheses))
    return all(wider.allows(h) and wider.defines(h.term) for h in hypotheses)


def _factored(goal: Goal, cloud: Cloud) -> Draft | None:
    product = essential(goal.target, context(goal))
    smaller = product.term.size < goal.target.term.size
    return start(goal).then("factor") if smaller or evident(goal.showing(product)) else None


def _in_logs(goal: Goal, cloud: Cloud) -> Draft | None:
    """Two products of powers are best compared by their logs, and two sums of logs as products."""
    term, known = goal.target.term, context(goal)
    parts = summands(term)
    left = linear(p for p in parts.items() if p[1] > 0)
    functions = {b.op for m in parts for b in factors(m) if b in transcendental(term)}
    if len(parts) == 2 and functions == {"exp"}:
        if known.sign(left) > 0 and known.sign(subtract(left, term)) > 0:
            return start(goal).then("apply_increasing", "log", goal.target, left)
    elif len(parts) > 1 and all(
        m.op == "log" and abs(c) <= 4 and not transcendental(m.args[0]) for m, c in parts.items()
    ):
        return start(goal).then("apply_increasing", "exp", goal.target, left)
    return None


def leaving_zero(goal: Goal, cloud: Cloud, term: Expr) -> Draft:
    """Set apart the points where a term is 0: by continuity if that is simple, else by cases."""
    known = context(goal)
    for name in sorted(term.variables) if known.weak_sign(term) and cloud.size else ():
        for edge in (b for b in bounds(goal, name) if b.hypothesis.operator == ">="):
            draft = start(goal).then("interior", name, edge.hypothesis)
            has_room = all(evident(g) for g in draft.open[:-1] if g.hypotheses == goal.hypotheses)
            if not draft.refusal and has_room and context(draft.goal).sign(term):
                return draft
    return start(goal).then("cases", fact(term, "!=" if known.weak_sign(term) else ">"))


def _zero_product(goal: Goal, cloud: Cloud) -> Draft | None:
    for equation in (h for h in goal.hypotheses if h.operator == "=="):
        parts = [base for base in factors(essential(equation, context(goal)).term) if base.variables]
        if len(parts) > 1 and not any(fact(part, "==") in goal.hypotheses for part in parts):
            return start(goal).then("cases", fact(min(parts, key=lambda part: part.size), "!="))
    return None


def _power_base(goal: Goal, cloud: Cloud) -> Draft | None:
    """A symbolic power has a normal form only once its base is known to be positive or 0."""
    known = context(goal)
    powers = [n for n in subexpressions(*all_terms(goal)) if n.op == "pow" and not is_rational_power(n)]
    for base, exponent in sorted((n.args for n in powers), key=lambda pair: pair[0].size):
        term = exponent if base is ZERO else base
        if not known.sign(term) and not evident(goal.showing(Fact(term, "=="))):
            needs_proof = cloud.sign(term) > 0 and not known.weak_sign(term)
            return None if needs_proof else leaving_zero(goal, cloud, term)
    return None


def _needing_a_sign(goal: Goal) -> Iterator[Expr]:
    """Terms whose unknown sign blocks the normal form."""
    for node in subexpressions(*all_terms(goal)):
        if node.op == "binomial":
            yield subtract(*node.args)
        elif node.op == "log" or (is_rational_power(node) and node.args[1].value.denominator > 1):
            parts = [base for base in factors(factored(node.args[0])) if base.variables]
            yield from parts if len(parts) > 1 else ()
        elif node.op == "pow" and (node.args[1].value < 0 or not is_rational_power(node)):
            yield node.args[node.args[0] is ZERO]


def signs(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    settled = []
    for term in _needing_a_sign(goal):
        if not context(goal).weak_sign(term) and (sign := cloud.sign(term)):
            strict = fact(term, ">" if sign > 0 else "<")
            settled.append(strict if cloud.allows(strict) else strict._replace(operator=">="))
    if settled and all(f.term is not goal.target.term for f in settled):
        weaker = [f._replace(operator=">=") if cloud.touches_zero(f.term) else f for f in settled]
        yield Move(start(goal).having(*settled), 0.02 if weaker == settled else 0.15)
        if weaker != settled:
            yield Move(start(goal).having(*weaker), 0.02)
