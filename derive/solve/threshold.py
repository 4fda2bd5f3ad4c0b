"""The value of one variable beyond which a claim holds: its supremum where the claim fails."""

from __future__ import annotations

import math
from dataclasses import replace
from time import monotonic

from derive.formula.claim import Claim
from derive.formula.tree import NEGATED, Expr, Relation, call, variable
from derive.numeric.point import leaf, rational_of, value_at
from derive.search.prover import find_proof
from derive.search.region import Link
from derive.solve.landscape import Landscape
from derive.solve.place import Bound
from derive.solve.problem import restated
from derive.solve.supremum import Enclosure, maximise, negative, reach


def failing_region(claim: Claim, link: Link, height: Expr) -> Landscape:
    left, operator, right = link
    return Landscape.within(claim, height).assuming(Relation.of(left, NEGATED[operator], right))


def beyond(name: str, upwards: bool, value: Expr) -> Relation:
    return Relation.of(variable(name), ">=" if upwards else "<=", value)


def _next_integer(bound: Bound) -> Bound:
    return leaf(rational_of(value_at(call("floor", bound) + 1))) if isinstance(bound, Expr) else bound


def threshold(
    claim: Claim, name: str, upwards: bool, seconds: float, seed: int, sharp: bool = True
) -> Enclosure:
    """Upwards: the claim holds wherever the variable is at least `upper`, and the least such number is at
    least `lower`. `upper` is -inf if the claim holds everywhere. Downwards is the mirror image."""
    deadline, links = monotonic() + seconds, claim.conclusion.links
    height = variable(name) if upwards else -variable(name)
    first = _next_integer if name in claim.integer else lambda bound: bound

    def bounded(bound: Expr) -> Claim:
        start = first(bound)
        assert isinstance(start, Expr)
        return restated(claim, None, beyond(name, upwards, start if upwards else negative(start)))

    regions = [failing_region(claim, link, height) for link in links]
    if len(regions) > 1:
        reached = [reach(region, seconds / 4 / len(regions), seed) for region in regions]
        regions = [
            max(zip(regions, reached, strict=True), key=lambda r: r[1].value if r[1] else -math.inf)[0]
        ]
    found = maximise(regions[0], bounded, deadline - monotonic(), seed, sharp)
    if found.lower == -math.inf and (proof := find_proof(claim, max(0, deadline - monotonic()), seed)):
        found = Enclosure(-math.inf, -math.inf, proofs=(proof,), tight=True)
    found = replace(found, lower=first(found.lower), upper=first(found.upper))
    return found if upwards else found.negated()
