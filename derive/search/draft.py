"""What a technique hands to the search: a few rules applied in a row, and how promising the result is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import log2
from typing import Any, NamedTuple

from derive.formula.tree import Expr, subexpressions, variable
from derive.kernel.context import evident
from derive.kernel.domain import implied
from derive.kernel.goal import Fact, Goal, ProofError
from derive.kernel.proof import Step, subgoals
from derive.kernel.terms import is_rational_power, negate, remembered
from derive.search.cloud import Cloud

FORCED = 0.01  # the cost of a move to an equivalent goal, which no sample may veto
_ALGEBRAIC = ("num", "var", "const", "add", "mul")


class Draft(NamedTuple):
    """Each rule is applied to the last goal that the one before left. A refusal spoils the draft."""

    open: tuple[Goal, ...]
    applied: tuple[tuple[str, tuple[Any, ...], int], ...] = ()
    refusal: ProofError | None = None

    @property
    def goal(self) -> Goal:
        return self.open[-1]

    def then(self, rule: str, *arguments: Any) -> Draft:
        if self.refusal:
            return self
        try:
            left = subgoals(self.goal, rule, arguments)
        except ProofError as refusal:
            return self._replace(refusal=refusal.with_traceback(None))
        return Draft((*self.open[:-1], *left), (*self.applied, (rule, arguments, len(left))))

    def having(self, *facts: Fact) -> Draft:
        """With each fact proved first, unless it is evident."""
        draft = self
        for fact in facts:
            draft = draft if evident(draft.goal.showing(fact)) else draft.then("have", fact)
        return draft

    def completed(self, proofs: Sequence[Step]) -> Step:
        """The proof, given one for each open goal."""
        steps = list(proofs)
        for rule, arguments, count in reversed(self.applied):
            first = len(steps) - count
            steps[first:] = [Step(rule, arguments, tuple(steps[first:]))]
        return steps[0]


def start(goal: Goal) -> Draft:
    return Draft((goal,))


class FalseGoal(Exception):
    """A technique has found that the goal cannot be proved."""


class Move(NamedTuple):
    """`cost` is near 0 for a step that loses nothing and simplifies, and 1 or more for a guess."""

    draft: Draft
    cost: float


class Later(NamedTuple):
    """Moves that take work to find, left until the search is ready to pay `cost`."""

    moves: Iterator[Move | Later]
    cost: float


Moves = Iterator[Move | Later]
Technique = Callable[[Goal, Cloud], Moves]


def dearer(moves: Moves, extra: float) -> Moves:
    for move in moves:
        if isinstance(move, Later):
            yield Later(dearer(move.moves, extra), move.cost + extra)
        else:
            yield Move(move.draft, move.cost + extra)


@remembered
def atoms(term: Expr) -> tuple[Expr, ...]:
    """The parts with variables in them that are not rational functions, innermost first."""
    return tuple(
        node
        for node in subexpressions(term)
        if node.variables
        and node.op not in _ALGEBRAIC
        and not (is_rational_power(node) and node.args[1].value.denominator == 1)
    )


@remembered
def transcendental(term: Expr) -> tuple[Expr, ...]:
    return tuple(a for a in atoms(term) if not is_rational_power(a) and a.op not in ("abs", "min", "max"))


def complexity(goal: Goal) -> float:
    """How hard a goal looks, on the scale of the moves' costs."""
    terms = [goal.target.term, *[h.term for h in goal.hypotheses if atoms(h.term)]]
    found = {a for term in terms for a in atoms(term)}
    functions = {a for term in terms for a in transcendental(term)}
    nested = [a for a in functions if a.op != "exp" and transcendental(a.args[0])]
    size = 1.6 * max(term.size for term in terms) + 0.4 * goal.target.term.size
    return (
        0.12 * len(goal.variables)
        + 0.05 * (len(functions) + len(nested))
        + 0.03 * len(found)
        + 0.18 * log2(16 + size)
    )


def all_terms(goal: Goal) -> list[Expr]:
    return [goal.target.term, *[h.term for h in goal.hypotheses]]


def linked_variables(names: frozenset[str], groups: Sequence[frozenset[str]]) -> set[str]:
    """These names, and all that a chain of groups ties to them."""
    linked = set(names)
    for _ in groups:
        linked.update(*[group for group in groups if group & linked])
    return linked


def is_sign_condition(goal: Goal, hypothesis: Fact) -> bool:
    """Whether the hypothesis only gives the sign of a part of another formula, which needs it."""
    terms = hypothesis.term, negate(hypothesis.term)
    return any(f.term in terms for term in all_terms(goal) for f in implied(term))


def fresh_variable(goal: Goal) -> Expr:
    taken = goal.variables | goal.integers
    names = (f"{letter}{index or ''}" for index in range(len(taken) + 1) for letter in "uvwz")
    return variable(next(name for name in names if name not in taken))
