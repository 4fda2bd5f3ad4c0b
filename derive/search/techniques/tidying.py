"""Steps that lose nothing: normal form, solving equations, dropping what cannot matter, settling signs."""

from __future__ import annotations

from collections.abc import Iterator

from derive.formula.tree import Expr, number, subexpressions, variable
from derive.kernel.calculus_rules import affine_parts, bounds
from derive.kernel.context import context, evident
from derive.kernel.goal import Fact, Goal, fact
from derive.kernel.polynomials import factored
from derive.kernel.rules import essential
from derive.kernel.terms import ZERO, divide, factors, is_rational_power, negate, subtract
from derive.numeric.interval import fraction
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, all_terms, start

STEP = 0.01


def forced_move(goal: Goal, cloud: Cloud) -> Move | None:
    """A move so surely good that nothing else need be tried on this goal."""
    for step in (_fixed_variable, _normal_form, _solved_equation, _relevant_only, _spare_variable, _factored):
        draft = step(goal, cloud)
        if draft and not draft.refusal and draft.open != (goal,):
            return Move(draft, STEP)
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


def _solving(goal: Goal, x: Expr, value: Expr) -> Draft | None:
    # The goal that x equals its value has the same equation among its hypotheses.
    if goal.target == fact(subtract(x, value), "=="):
        return None
    return start(goal).then("rewrite", x, value)


def _relevant_only(goal: Goal, cloud: Cloud) -> Draft | None:
    if not cloud.size or not cloud.judges:
        return None
    linked = set(goal.target.term.variables)
    for _ in goal.hypotheses:
        linked.update(*[h.term.variables for h in goal.hypotheses if h.term.variables & linked])
    kept = [h for h in goal.hypotheses if h.term.variables & linked]
    for hypothesis in list(kept):
        weaker = [h for h in kept if h != hypothesis and h.term.variables <= hypothesis.term.variables]
        if len(hypothesis.term.variables) == 1 and evident(goal.under(weaker).showing(hypothesis)):
            kept.remove(hypothesis)
    unused_integers = goal.integers - goal.variables
    return (
        start(goal).then("keep", tuple(kept)) if len(kept) < len(goal.hypotheses) or unused_integers else None
    )


def _spare_variable(goal: Goal, cloud: Cloud) -> Draft | None:
    for name in sorted(goal.variables - goal.target.term.variables) if cloud.size else ():
        own = bounds(goal, name)
        if len(own) == sum(name in h.term.variables for h in goal.hypotheses):
            below = sum(b.side > 0 for b in own)
            pairs = below * (len(own) - below)
            if pairs <= (0 if name in goal.integers else 4):
                return start(goal).then("eliminate", name)
    return None


def _factored(goal: Goal, cloud: Cloud) -> Draft | None:
    product = essential(goal.target, context(goal))
    smaller = product.term.size < 0.8 * goal.target.term.size
    return start(goal).then("factor") if smaller or evident(goal.showing(product)) else None


def _needing_a_sign(goal: Goal) -> Iterator[tuple[Expr, bool]]:
    """Terms whose unknown sign blocks the normal form, and whether they may have to be split on."""
    for node in subexpressions(*all_terms(goal)):
        if node.op == "pow" and not is_rational_power(node):
            base, exponent = node.args
            yield exponent if base is ZERO else base, True
        elif node.op == "binomial":
            yield subtract(*node.args), False
        elif node.op == "log" or (node.op == "pow" and node.args[1].value.denominator > 1):
            parts = [base for base in factors(factored(node.args[0])) if base.variables]
            yield from ((base, False) for base in parts if len(parts) > 1)
        elif node.op == "pow" and node.args[1].value < 0:
            yield node.args[0], False


def signs(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    known, settled = context(goal), []
    for term, must_split in _needing_a_sign(goal):
        if must_split and not known.sign(term):
            if cloud.sign(term) > 0 and not known.weak_sign(term) and cloud.allows(Fact(term, ">")):
                yield Move(start(goal).then("have", fact(term, ">")), STEP)
            yield Move(
                start(goal).then("cases", fact(term, ">" if known.range(term).high > 0 else "<")), 5 * STEP
            )
            return
        if not must_split and not known.weak_sign(term) and (sign := cloud.sign(term)):
            settled.append(fact(term, ">=" if sign > 0 else "<="))
    if settled and goal.target not in settled:
        yield Move(start(goal).having(*[f for f in settled if f.term is not goal.target.term]), 5 * STEP)
