"""One value of an unknown for which a claim holds, or a certificate that there is none.

Nothing here assumes that the claim gets easier as the unknown grows or falls.
"""

from __future__ import annotations

import math
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from derive.formula.claim import Claim, restated
from derive.formula.tree import Expr, Relation, number, variable
from derive.search.counterexample import find_counterexample
from derive.search.plan import links_of, variables_of
from derive.search.prover import find_proof
from derive.search.region import ABOVE, BELOW
from derive.solve.landscape import Landscape
from derive.solve.parametric import maximise_in_terms_of
from derive.solve.place import NOWHERE, Place
from derive.solve.proved_range import safe_values
from derive.solve.supremum import emptiness

if TYPE_CHECKING:
    from derive.kernel.proof import Proof

ROUNDS = 10


class Trial(NamedTuple):
    """The claim is proved at `value`. If that is None, it is certified to fail for every admissible value."""

    value: Expr | None
    proofs: tuple[Proof, ...]
    place: Place = NOWHERE  # where it fails, whatever the value


def is_coupled(claim: Claim, name: str) -> bool:
    """Whether the range of another variable depends on this one."""
    return any({name} < variables_of(link) for link in links_of(claim.hypotheses))


def _at(claim: Claim, name: str, value: Expr) -> Claim:
    return restated(claim, None, Relation.of(variable(name), "==", value))


def _from_counterexamples(claim: Claim, name: str, seconds: float, seed: int) -> Trial | None:
    """Each counterexample to one value is a condition that every value must meet."""
    deadline, points = monotonic() + seconds, list[Place]()
    needs = restated(claim, Relation.of(number(0), ">", number(1)), claim.show)
    for _ in range(ROUNDS):
        left = deadline - monotonic()
        if left <= 0:
            break
        if not (found := find_counterexample(needs, left / 4, seed, False)):
            proof = emptiness(needs, left, seed)
            return Trial(None, (proof,), Place.one_of(points)) if proof else None
        value = (found.witness or {})[name]
        if not (failure := find_counterexample(_at(claim, name, value), left / 4, seed, False)):
            proof = find_proof(_at(claim, name, value), left / 2, seed)
            return Trial(value, (proof,)) if proof else None
        if is_coupled(claim, name):
            break  # the point may not be admissible for other values
        points.append(Place({other: x for other, x in (failure.witness or {}).items() if other != name}))
        instance = claim.conclusion.replace({variable(other): x for other, x in points[-1].values.items()})
        needs = restated(needs, None, instance)
    return None


def _from_a_scan(claim: Claim, name: str, seconds: float, seed: int) -> Trial | None:
    values = safe_values(claim, name, seconds / 2, seed)
    for value in values:
        if proof := find_proof(_at(claim, name, value), seconds / 2 / len(values), seed):
            return Trial(value, (proof,))
    return None


def _from_the_worst_point(claim: Claim, name: str, seconds: float, seed: int) -> Trial | None:
    """A point or path, as a formula of the unknown, at which the claim always fails."""
    links = [link for link in claim.conclusion.links if link[1] in ABOVE + BELOW]
    for left, operator, right in links:
        excess = Landscape.within(claim, left - right if operator in BELOW else right - left)
        found = maximise_in_terms_of(excess, [name], None, seconds / 2 / len(links), seed)
        if found.lower == math.inf:
            return Trial(None, found.proofs, found.place)
        if isinstance(found.lower, Expr):
            positive = excess.claim(Relation.of(found.lower, ">", number(0)))
            if proof := find_proof(positive, seconds / 2 / len(links), seed):
                return Trial(None, (*found.proofs, proof), found.place)
    return None


def workable_value(claim: Claim, name: str, seconds: float, seed: int) -> Trial | None:
    """None if neither a value nor a certificate was found."""
    deadline = monotonic() + seconds
    for way, share in ((_from_counterexamples, 0.5), (_from_a_scan, 0.4), (_from_the_worst_point, 1.0)):
        if trial := way(claim, name, share * (deadline - monotonic()), seed):
            return trial
    return None
