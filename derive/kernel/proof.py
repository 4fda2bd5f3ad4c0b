"""A proof is a tree of rules. Only replaying it here makes a `Proof`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from derive.formula.claim import Claim
from derive.formula.tree import Expr
from derive.kernel import arithmetic, boxes, calculus_rules, coefficients, rules
from derive.kernel.axioms import Instance
from derive.kernel.goal import Fact, Goal, ProofError, fact, require
from derive.kernel.terms import canonical

__all__ = ["RULES", "Proof", "ProofError", "Step", "subgoals", "verify"]

RULES: dict[str, Callable[..., list[Goal]]] = {
    rule.__name__: rule
    for rule in (
        rules.evident, rules.simplify, rules.factor, rules.scale, rules.have, rules.cases,
        rules.integer_cases, rules.contrapose, rules.keep, rules.both_ways, rules.through,
        rules.apply_increasing, rules.define, rules.rewrite, rules.use, rules.induction,
        calculus_rules.eliminate, calculus_rules.interior, calculus_rules.monotone,
        calculus_rules.concave, calculus_rules.critical,
        arithmetic.arithmetic, boxes.bisect, coefficients.coefficients,
    )
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Step:
    """A rule, its arguments after the goal, and a step for each goal that it leaves."""

    rule: str
    arguments: tuple[Any, ...] = ()
    then: tuple[Step, ...] = ()


def _well_formed(value: object) -> Any:
    """The rules rely on terms being canonical, which the search is not trusted to ensure."""
    if isinstance(value, Expr):
        return canonical(value)
    if isinstance(value, Fact):
        return fact(canonical(value.term), value.operator)
    if isinstance(value, Instance):
        return Instance(value.axiom, _well_formed(value.terms))
    if isinstance(value, tuple):
        return tuple(map(_well_formed, value))
    require(isinstance(value, str | int | Claim | None), "an argument is of an unknown kind")
    require(not isinstance(value, str) or value.isprintable(), "a name cannot be printed")
    return value


def subgoals(goal: Goal, rule: str, arguments: tuple[Any, ...]) -> list[Goal]:
    require(rule in RULES, f"there is no rule '{rule}'")
    return RULES[rule](goal, *_well_formed(arguments))


def starting_goals(claim: Claim, vacuous: bool) -> list[Goal]:
    return [rules.admissible(claim)] if vacuous else rules.goals_of(claim)


@dataclass(frozen=True, eq=False)
class Proof:
    """That a claim holds, or if `vacuous` that no point is admissible. Constructing one checks it."""

    claim: Claim
    steps: tuple[Step, ...]
    vacuous: bool = False

    def __post_init__(self) -> None:
        _replay(starting_goals(self.claim, self.vacuous), self.steps, set())

    def __repr__(self) -> str:
        return f"<Proof of {self.claim}>"

    def to_json(self) -> dict[str, Any]:
        from derive.kernel.saved import encode

        return encode(self)


def _replay(goals: Sequence[Goal], steps: Sequence[Step], done: set[tuple[Goal, Step]]) -> None:
    require(len(goals) == len(steps), f"there are {len(goals)} cases to prove, but {len(steps)} proofs")
    for goal, step in zip(goals, steps, strict=True):
        if (goal, step) not in done:
            try:
                remaining = subgoals(goal, step.rule, step.arguments)
            except ProofError as error:
                raise ProofError(error.cause, (f"rule '{step.rule}'",)) from None
            _replay(remaining, step.then, done)
            done.add((goal, step))


def verify(data: object) -> Proof:
    """Replay a proof that `Proof.to_json` wrote."""
    from derive.kernel.saved import decode

    return decode(data)
