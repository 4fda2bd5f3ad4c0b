"""What the rules act on.

A goal asserts: at each point where the integers are whole, every hypothesis is defined and true, and the
target is defined, the target is true. That the target is defined is always a goal of its own.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from derive.errors import InputError
from derive.formula.tree import Expr, Relation
from derive.kernel.terms import ZERO, canonical, negate, primitive, subtract


class ProofError(InputError):
    """A rule does not apply, or a proof is incomplete."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ProofError(otherwise)


class Fact(NamedTuple):
    """`term` stands in the relation `operator`, one of > >= == !=, to 0."""

    term: Expr
    operator: str

    def negated(self) -> Fact:
        return Fact(negate(self.term), {">": ">=", ">=": ">", "==": "!=", "!=": "=="}[self.operator])

    @property
    def is_inequality(self) -> bool:
        return self.operator in (">", ">=")


def fact(term: Expr, operator: str) -> Fact:
    """A fact in its one spelling; < and <= are turned round."""
    require(operator in ("<", "<=", ">", ">=", "==", "!="), "unknown relation")
    return Fact(primitive(negate(term) if "<" in operator else term)[1], operator.replace("<", ">"))


def facts_of(relation: Relation) -> list[Fact]:
    return [fact(subtract(canonical(left), canonical(right)), op) for left, op, right in relation.links]


FALSE = Fact(ZERO, ">")


class Goal(NamedTuple):
    hypotheses: tuple[Fact, ...]
    target: Fact
    integers: frozenset[str]

    def showing(self, target: Fact) -> Goal:
        return Goal(self.hypotheses, target, self.integers)

    def assuming(self, *facts: Fact) -> Goal:
        return self.under((*self.hypotheses, *facts))

    def under(self, hypotheses: Iterable[Fact]) -> Goal:
        return Goal(tuple(dict.fromkeys(hypotheses)), self.target, self.integers)

    @property
    def variables(self) -> frozenset[str]:
        return self.target.term.variables.union(*(h.term.variables for h in self.hypotheses))
