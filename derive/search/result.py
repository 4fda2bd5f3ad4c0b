"""What checking a claim found."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from derive.formula.claim import Claim
from derive.formula.tree import Expr

if TYPE_CHECKING:
    from derive.kernel.proof import Proof
    from derive.search.explain import Line

GENERAL = "a more general claim"  # the name of a lemma that the search made up, whose proof must be told


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    TESTED = "tested"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Result:
    claim: Claim
    verdict: Verdict
    seconds: float = 0.0
    proof: Proof | None = field(default=None, repr=False)  # proved, vacuous
    explanation: tuple[Line, ...] = field(default=(), repr=False)  # the proof in words, if asked for ahead
    witness: dict[str, Expr] | None = None  # refuted, undefined: an exact value for each variable
    sides: tuple[str, ...] = ()  # refuted: each side's value at the witness, as a decimal
    undefined: Expr | None = None  # undefined: the sub-expression that has no value
    points: int = 0  # tested: how many admissible points held
    tightest: dict[str, Expr] | None = None  # tested: where the gap was smallest
    open_goal: str = ""  # tested: the subgoal that the proof search could not close
    proved_part: tuple[str, ...] = ()  # tested: conditions under each of which the claim is proved
    reason: str = ""  # unknown: why

    def _repr_latex_(self) -> str:
        from derive.formula.latex.printer import claim_to_latex, to_latex
        from derive.formula.tree import variable

        point = ",\\ ".join(
            f"{to_latex(variable(k))} = {to_latex(v)}" for k, v in (self.witness or {}).items()
        )
        at = f"\\text{{ at }} {point}" if point else ""
        return f"${claim_to_latex(self.claim)} \\qquad \\textbf{{{self.verdict}}}{at}$"
