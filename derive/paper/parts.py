"""What a paper is made of, as readers of it see it: steps, constants, loose entries and status."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from derive.formula.claim import Claim
from derive.formula.reading import Definitions
from derive.formula.tree import Expr, Relation, variable
from derive.paper.settings import Settings

# From a function that gives a formula's value as a python-flint ball, to a ball around a probability.
Exact = Callable[[Callable[[str], Any]], Any]


class StepKind(StrEnum):
    ANALYTIC = "analytic"
    CITED = "cited"
    ARGUED = "argued"


class ConstantKind(StrEnum):
    CONSTANT = "constant"
    EXPONENT = "exponent"
    RATE = "rate"
    DEFINITION = "definition"  # a working quantity, such as a radius or a tail


class Status(StrEnum):
    """How far a statement is established. Only PROVED means proved outright."""

    PROVED = "proved with everything it rests on"
    STEPS_PROVED = "steps proved; rests on steps that are unchecked or not proved"
    CONDITIONAL = "steps proved; rests on citation or prose"
    CITED = "cited"
    ARGUED = "argued in prose"
    OPEN = "not all steps proved"
    FAILED = "a step fails"


@dataclass(frozen=True)
class Step:
    """One line of a statement's proof. `text` and `source` are prose, with LaTeX between dollar signs."""

    name: str  # "theorem-1/union"; "/2" is added for a link of a chain, "@sharp" where routes differ
    statement: str
    kind: StepKind
    text: str
    route: str = ""  # "" if it is the same on every route
    claim: Claim | None = None  # analytic
    source: str = ""  # cited
    rests_on: tuple[str, ...] = ()  # the other statements whose constants, steps or conclusions it uses

    @property
    def sympy(self) -> Any:
        """The claim's conclusion in the parameters alone, as a SymPy relation."""
        from derive.formula.sympy_bridge import to_sympy

        return to_sympy(self.claim.conclusion) if self.claim else None


@dataclass(frozen=True)
class Constant:
    """A derived constant on one route. A constant that is set to a number counts as a parameter."""

    name: str
    statement: str
    route: str
    formula: Expr  # as derived, in terms of earlier constants
    let: Definitions  # those constants
    expression: Expr  # in the parameters alone
    hypotheses: tuple[Relation, ...]  # as stated, whatever is set; in the parameters alone
    integer: tuple[str, ...]
    settings: Settings  # what is set, or has a default, among the variables of `expression` and `hypotheses`
    kind: ConstantKind = ConstantKind.CONSTANT
    text: str = ""
    on_every_route: bool = False  # whether every route gives this same expression
    given: tuple[Relation, ...] = ()  # those hypotheses that are its own, beyond what the statement asks

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(sorted(self.expression.variables))

    @property
    def bears_on(self) -> set[str]:
        """The parameters of its formula and of its own hypotheses."""
        return set(self.parameters).union(*(condition.variables for condition in self.given))

    def values_among(self, settings: Settings) -> dict[str, Expr]:
        """Those of its names that are set to one number."""
        mine = (settings[name] for name in self.settings if name in settings)
        return {s.name: s.value for s in mine if s.value and not s.value.variables}

    def broken_hypothesis(self, settings: Settings) -> Relation | None:
        """A hypothesis that the values which are set do not certainly meet."""
        from derive.paper.certainty import surely_true

        values = self.values_among(settings)
        checkable = (h for h in self.hypotheses if values and h.variables <= values.keys())
        return next((hypothesis for hypothesis in checkable if not surely_true(hypothesis, values)), None)

    @property
    def route_label(self) -> str:
        """The route, where the routes disagree."""
        return "" if self.on_every_route else self.route

    @property
    def closed_form(self) -> Expr:
        """`expression` with its powers collected, for display. No verdict or number rests on it."""
        from derive.paper.derivation import closed_form

        return closed_form(self.expression, frozenset(filter(self._is_positive, self.parameters)))

    def _is_positive(self, name: str) -> bool:
        links = [link for hypothesis in self.hypotheses for link in hypothesis.links]
        rising = [(b, op, a) if ">" in op else (a, op, b) for a, op, b in links if op not in ("==", "!=")]
        bounds = [(low, op) for low, op, high in rising if high is variable(name) and low.op == "num"]
        return any(low.value > 0 or "=" not in op for low, op in bounds)

    @property
    def sympy(self) -> Any:
        from derive.formula.sympy_bridge import to_sympy

        return to_sympy(self.expression)

    def _repr_latex_(self) -> str:
        return Relation.of(variable(self.name), "==", self.closed_form)._repr_latex_()


def distinct(constants: Iterable[Constant]) -> list[Constant]:
    """One for each route, or one in all where the routes agree."""
    found: dict[tuple[str, str, str], Constant] = {}
    for constant in constants:
        found.setdefault((constant.statement, constant.name, constant.route_label), constant)
    return list(found.values())


@dataclass(frozen=True)
class Bound:
    """See `Statement.bound`."""

    statement: str
    failure: Expr
    given: tuple[Relation, ...]
    text: str
    otherwise: str
    route: str
    tune: str
    lower: bool
    beside: tuple[str, ...]
    exact: Exact | None


@dataclass(frozen=True)
class Entry:
    """Something to check that belongs to no statement, and where it was written.

    `item` is a Claim, an InputError, or a problem, whose `setting` is a Claim that holds its hypotheses
    and whose `with_setting(claim)` replaces them.
    """

    name: str
    item: Any
    file: str = ""
    line: int | None = None
    assumed: tuple[str, ...] = ()  # hypotheses that were read from a display, and not given by a comment
