"""The supremum or infimum of a formula, enclosed for certain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_each, read_expression, read_name
from derive.formula.tree import Expr, Relation, number
from derive.search.result import Verdict
from derive.solve.place import Bound, Place

if TYPE_CHECKING:
    from derive.kernel.proof import Proof


@dataclass(frozen=True, init=False)
class ExtremumProblem:
    """The `kind` of `expression` over the admissible points, as a formula of `in_terms_of` if any are named."""

    kind: Literal["sup", "inf"]
    setting: Claim  # holds the expression, as the left side of `show`, and the hypotheses
    in_terms_of: tuple[str, ...]

    def __init__(
        self,
        kind: Literal["sup", "inf"],
        expression: Formula,
        given: Formula = (),
        integer: Formula = (),
        let: Formula = (),
        name: str = "extremum",
        in_terms_of: Formula = (),
    ) -> None:
        expressions = read_each(kind, expression, read_expression)
        if len(expressions) != 1:
            raise InputError("expected one formula", (kind,))
        setting = Claim(Relation.of(expressions[0], "<=", number(0)), given, integer, let, name)
        vars(self).update(
            kind=kind, setting=setting, in_terms_of=variables_of(setting, "in_terms_of", in_terms_of)
        )

    @property
    def name(self) -> str:
        return self.setting.name

    @property
    def expression(self) -> Expr:
        return self.setting.show.sides[0]

    def __str__(self) -> str:
        return f"{self.kind} {self.expression}{str(self.setting).removeprefix(str(self.setting.show))}"


def variables_of(claim: Claim, key: str, names: Formula) -> tuple[str, ...]:
    """Read names that must be free variables of the claim."""
    read = tuple(dict.fromkeys(read_each(key, names, read_name)))
    for name in read:
        if name not in claim.variables:
            raise InputError(f"'{name}' is not a variable here{suggestion(name, claim.variables)}", (key,))
    return read


@dataclass(frozen=True)
class Extremum:
    problem: ExtremumProblem
    verdict: Verdict
    lower: Bound | None = None
    upper: Bound | None = None
    place: Place = Place()
    proofs: tuple[Proof, ...] = ()
    seconds: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "lower": str(self.lower), "upper": str(self.upper)}
