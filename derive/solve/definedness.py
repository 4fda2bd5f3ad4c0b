"""Whether a formula has a value at every admissible point.

A point at which a hypothesis is undefined is not admissible. So a proof that assumes `n >= formula` says
nothing where the formula has no value, and needs this one beside it.
"""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from derive.formula.claim import Claim, restated
from derive.formula.tree import Expr, Relation
from derive.search.counterexample import find_counterexample
from derive.search.prover import find_proof
from derive.search.result import Result

if TYPE_CHECKING:
    from derive.kernel.proof import Proof


class Definedness(NamedTuple):
    """At most one of these; neither if it could not be told."""

    proof: Proof | None = None
    failure: Result | None = None


def has_value(claim: Claim, formula: Expr) -> Claim:
    return restated(claim, Relation.of(formula, "==", formula))


def definedness(claim: Claim, formula: Expr, seconds: float, seed: int) -> Definedness:
    """Under the hypotheses of the claim."""
    deadline, defined = monotonic() + seconds, has_value(claim, formula)
    if failure := find_counterexample(defined, seconds / 5, seed, False):
        return Definedness(failure=failure)
    if proof := find_proof(defined, seconds / 2, seed):
        return Definedness(proof)
    return Definedness(failure=find_counterexample(defined, deadline - monotonic(), seed, True))
