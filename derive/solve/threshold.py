"""The value of one variable beyond which a claim holds: its supremum where the claim fails."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from time import monotonic

from derive.formula.claim import Claim, restated
from derive.formula.tree import NEGATED, Expr, Relation, call, number, variable
from derive.numeric.point import leaf, rational_of, value_at
from derive.search.counterexample import find_counterexample
from derive.search.prover import ProofSearch
from derive.search.region import REVERSED, Link, constant_sign
from derive.search.sampling import sample
from derive.solve.landscape import Landscape
from derive.solve.place import Bound
from derive.solve.supremum import Enclosure, emptiness, maximise, negative, reach

SECONDS_FOR_AN_END = 0.3


def failing_region(claim: Claim, link: Link, height: Expr) -> Landscape:
    left, operator, right = link
    return Landscape.within(claim, height).assuming(Relation.of(left, NEGATED[operator], right))


def beyond(name: str, upwards: bool, value: Expr) -> Relation:
    return Relation.of(variable(name), ">=" if upwards else "<=", value)


def _next_integer(bound: Bound) -> Bound:
    return leaf(rational_of(value_at(call("floor", bound) + 1))) if isinstance(bound, Expr) else bound


def _furthest_failure(
    claim: Claim, name: str, upwards: bool, seconds: float, seed: int
) -> tuple[Landscape, Fraction | float]:
    """The link of the claim that fails furthest out, and how far that is."""
    links, height = claim.conclusion.links, variable(name) if upwards else -variable(name)
    regions = [failing_region(claim, link, height) for link in links]
    reached = ((region, reach(region, seconds / len(links), seed)) for region in regions)
    return max(((region, r.value if r else -math.inf) for region, r in reached), key=lambda pair: pair[1])


def has_safe_end(claim: Claim, name: str, upwards: bool, seconds: float, seed: int) -> bool:
    """Whether some admissible values seem to lie beyond all those at which the claim fails."""
    furthest = _furthest_failure(claim, name, upwards, seconds, seed)[1]
    if isinstance(furthest, float):
        return furthest < 0
    past = (furthest + (abs(furthest) or Fraction(1)) / 10**4) * (1 if upwards else -1)
    hypotheses = (*claim.hypotheses, beyond(name, upwards, number(past)))
    return abs(past) > 1e300 or bool(len(sample(hypotheses, claim.variables, claim.integer, 64, seed)[name]))


def threshold(
    claim: Claim, name: str, upwards: bool, seconds: float, seed: int, sharp: bool = True
) -> Enclosure:
    """Upwards: the claim holds wherever the variable is at least `upper`, and the least such number is at
    least `lower`. `upper` is -inf if the claim holds everywhere. Downwards is the mirror image."""
    deadline, links = monotonic() + seconds, claim.conclusion.links
    first = _next_integer if name in claim.integer else lambda bound: bound

    def bounded(bound: Expr) -> Claim:
        start = first(bound)
        assert isinstance(start, Expr)
        return restated(claim, None, beyond(name, upwards, start if upwards else negative(start)))

    region = failing_region(claim, links[0], variable(name) if upwards else -variable(name))
    if len(links) > 1:
        region = _furthest_failure(claim, name, upwards, seconds / 4, seed)[0]
    throughout = None if find_counterexample(claim, seconds / 10, seed, False) else ProofSearch(claim, seed)
    if not (proof := throughout and throughout.run(seconds / 6)):
        found = maximise(region, bounded, deadline - monotonic(), seed, sharp)
        proof = throughout.run(deadline - monotonic()) if throughout and found.lower == -math.inf else None
    if proof:
        found = Enclosure(-math.inf, -math.inf, proofs=(proof,), tight=True)
    found = replace(found, lower=first(found.lower), upper=first(found.upper))
    return found if upwards else found.negated()


def edge_from(claim: Claim, name: str, safe: Expr, lower: bool, seconds: float, seed: int) -> Enclosure:
    """The threshold among the values below one at which the claim holds; above it, unless `lower`."""
    found = threshold(restated(claim, None, beyond(name, not lower, safe)), name, lower, seconds, seed)
    inner = found.upper if lower else found.lower
    if isinstance(inner, Expr):
        further = constant_sign(safe - inner) == (1 if lower else -1)
    else:
        further = (inner < 0) == lower
    if further:
        return found
    found = replace(found, upper=safe) if lower else replace(found, lower=safe)
    return replace(found, tight=found.tight and isinstance(inner, Expr))


def within_range(claim: Claim, name: str, upwards: bool, found: Enclosure, seed: int) -> Enclosure:
    """A threshold past the end of the range says nothing, unless the claim fails right up to that end."""

    def nothing(operator: str, value: Bound) -> bool:
        if not isinstance(value, Expr):
            return False
        past = Relation.of(variable(name), operator if upwards else REVERSED[operator], value)
        return bool(emptiness(restated(claim, None, past), SECONDS_FOR_AN_END, seed))

    unsafe, safe = (found.lower, found.upper) if upwards else (found.upper, found.lower)
    if not nothing(">=", safe):
        return found
    far = math.inf if upwards else -math.inf
    attained = name not in claim.integer and not found.place.limits
    if nothing(">" if attained else ">=", unsafe):
        return replace(found, lower=far, upper=far)
    return replace(found, upper=far, tight=False) if upwards else replace(found, lower=far, tight=False)
