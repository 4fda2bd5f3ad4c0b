"""The supremum or infimum of a formula, enclosed for certain."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, Literal

from derive.errors import InputError
from derive.formula.claim import Claim, restated
from derive.formula.reading import Formula, read_each, read_expression
from derive.formula.tree import Expr, Relation, number
from derive.search.region import domain_conditions
from derive.search.result import Verdict
from derive.solve.landscape import Landscape
from derive.solve.parametric import maximise_in_terms_of
from derive.solve.problem import Answer, Problem, variables_named
from derive.solve.supremum import Enclosure, emptiness, maximise, negative

MAX_RESTRICTIONS = 8


@dataclass(frozen=True, init=False)
class ExtremumProblem(Problem):
    """The `kind` of `expression` over the admissible points, as a formula of any `in_terms_of`."""

    kind: Literal["sup", "inf"]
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
        setting = Claim(
            Relation.of(expressions[0], "<=", number(0)), given, integer, let, name, assuming=expression
        )
        vars(self).update(
            kind=kind, setting=setting, in_terms_of=variables_named(setting, "in_terms_of", in_terms_of)
        )

    @property
    def expression(self) -> Expr:
        return self.setting.show.sides[0]

    def __str__(self) -> str:
        return f"{self.kind} {self.expression}{self.conditions}"


@dataclass(frozen=True, kw_only=True)
class Extremum(Answer):
    """If the verdict is `undefined`, the enclosure is over the points that meet `restrictions`."""

    problem: ExtremumProblem
    restrictions: tuple[Relation, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | (
            {"restrictions": [*map(str, self.restrictions)]} if self.restrictions else {}
        )

    def __str__(self) -> str:
        lines = [self.obstacle]
        if self.lower is not None:
            where = f"where {' and '.join(map(str, self.restrictions))}: " if self.restrictions else ""
            lines.append(where + self.stating(self.problem.kind))
        if self.place:
            reach = "approached" if self.place.is_limit else "attained"
            extreme = "largest" if self.problem.kind == "sup" else "smallest"
            lines.append(f"{extreme if self.exact is None else reach} {self.place}")
        if self.verdict == Verdict.TESTED:
            lines.append("no closer bound was proved in the time allowed")
        return "\n".join(filter(None, lines))

    def _repr_latex_(self) -> str:
        from derive.formula.latex.printer import to_latex

        where = r",\ ".join(map(to_latex, (*self.problem.setting.given, *self.restrictions)))
        return self.stating_in_latex(
            rf"\{self.problem.kind}_{{{where}}} \left[{to_latex(self.problem.expression)}\right]"
        )


def _enclosed(problem: ExtremumProblem, setting: Claim, seconds: float, seed: int) -> Enclosure:
    upwards, height = problem.kind == "sup", setting.conclusion.sides[0]

    def bounded(bound: Expr) -> Claim:
        operator, limit = ("<=", bound) if upwards else (">=", negative(bound))
        return restated(setting, Relation.of(problem.expression, operator, limit))

    landscape = Landscape.within(setting, height if upwards else -height)
    if problem.in_terms_of:
        found = maximise_in_terms_of(landscape, problem.in_terms_of, bounded, seconds, seed)
    else:
        found = maximise(landscape, bounded, seconds, seed)
    return found if upwards else found.negated()


def _where_defined(part: Expr, known: tuple[Relation, ...]) -> list[Relation]:
    conditions = [Relation.of(*link) for link, node in domain_conditions(part) if node is part]
    return [condition for condition in conditions if condition not in known][:1]


def solve_extremum(problem: ExtremumProblem, seconds: float = 10.0, seed: int = 0) -> Extremum:
    """In this process, stopping itself after about `seconds` with the enclosure so far."""
    started = monotonic()
    answer = Extremum(problem=problem, verdict=Verdict.UNKNOWN)
    for _ in range(MAX_RESTRICTIONS):
        setting = restated(problem.setting, None, *answer.restrictions)
        found = _enclosed(problem, setting, started + seconds - monotonic(), seed)
        if not (found.undefined and found.undefined.undefined):
            break
        answer = replace(answer, verdict=Verdict.UNDEFINED, failure=answer.failure or found.undefined)
        if not (more := _where_defined(found.undefined.undefined, answer.restrictions)):
            break
        answer = replace(answer, restrictions=(*answer.restrictions, *more))
    if (found.lower, found.upper) != (-math.inf, math.inf):
        verdict = answer.verdict if answer.failure else Verdict.PROVED if found.tight else Verdict.TESTED
        answer = replace(
            answer,
            verdict=verdict,
            lower=found.lower,
            upper=found.upper,
            place=found.place,
            proofs=found.proofs,
        )
    elif not answer.failure and (proof := emptiness(setting, started + seconds - monotonic(), seed)):
        answer = replace(answer, verdict=Verdict.VACUOUS, proofs=(proof,))
    return replace(answer, seconds=monotonic() - started)
