"""Enclose a supremum: below by a point or path that reaches a value, above by a proof."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from time import monotonic
from typing import TYPE_CHECKING, TypeVar, cast

from derive.formula.claim import Claim, restated
from derive.formula.tree import Expr, Relation, call, number
from derive.search.counterexample import find_counterexample
from derive.search.prover import ProofSearch, find_proof
from derive.search.result import Result, Verdict
from derive.solve.attainment import Attained, attain, plainest
from derive.solve.closed_form import significant
from derive.solve.landscape import Landscape, Peak, climb, normalised, tails
from derive.solve.place import NOWHERE, Bound, Place

if TYPE_CHECKING:
    from derive.kernel.proof import Proof

Bounded = Callable[[Expr], Claim]
B = TypeVar("B", bound=Bound)

TOLERANCE = Fraction(1, 10**6)  # relative; absolute if the enclosure contains 0
RESTARTS = 6
TURN = 0.4  # seconds


@dataclass(frozen=True)
class Enclosure:
    lower: Bound = -math.inf
    upper: Bound = math.inf
    place: Place = NOWHERE
    proofs: tuple[Proof, ...] = ()
    tight: bool = False
    undefined: Result | None = None  # a point at which the height has no value
    restrictions: tuple[Relation, ...] = ()  # it is reached only where some admissible point meets these

    def negated(self) -> Enclosure:
        return replace(self, lower=negative(self.upper), upper=negative(self.lower))


def negative(bound: B) -> B:
    if not isinstance(bound, Expr):
        return cast(B, -bound)
    if bound.op in ("min", "max"):
        return cast(B, call("min" if bound.op == "max" else "max", *map(negative, bound.args)))
    return cast(B, number(-bound.value) if bound.op == "num" else plainest(-bound))


def _just_above(value: Fraction) -> Expr:
    return number(significant(value + abs(value) * TOLERANCE * 8 / 10, 8, "up") if value else TOLERANCE / 2)


def _lower(reached: Attained) -> Bound:
    if isinstance(reached.value, float):
        return reached.value
    return reached.exact or number(significant(reached.value, 12, "down"))


def _sharp_bounds(reached: Attained) -> list[Expr]:
    """Upper bounds that would settle the matter, the best first."""
    value = Fraction(reached.value)
    bounds = [*filter(None, [reached.guess]), _just_above(value)]
    if reached.guess is number(0):
        # At a point, a tiny value may well be the true one.
        tiny = bounds[1:] if value and not reached.path.limits else []
        bounds = [*tiny, number(0), _just_above(Fraction(0))]
    elif -TOLERANCE / 2 < value < 0:
        bounds.append(number(0))
    return bounds


def _loose_bounds(value: Fraction) -> Iterator[Expr]:
    """Upper bounds to fall back on, the easiest first."""
    for margin in (Fraction(100), Fraction(1), Fraction(1, 20), Fraction(1, 1000)):
        yield number(significant(value + margin * (abs(value) or 1), 5, "up"))


class _Search:
    def __init__(self, landscape: Landscape, bounded: Bounded, seconds: float, seed: int) -> None:
        self.landscape, self.bounded, self.seconds, self.seed = landscape, bounded, seconds, seed
        self.deadline = monotonic() + 0.95 * seconds  # so that an answer is back before a hard limit
        self.reached: Attained | None = None
        self.undefined: Result | None = None
        self.searches: dict[Expr, ProofSearch] = {}

    @property
    def left(self) -> float:
        return max(0.0, self.deadline - monotonic())

    def start_from(self, peak: Peak | None) -> bool:
        """Whether this peak leads higher than any before."""
        found = peak and attain(self.landscape, peak, self.deadline)
        if not found or (self.reached and found.value <= self.reached.value):
            return False
        self.reached = found
        return True

    def surpass(self, thorough: bool) -> bool:
        """Whether the search for counterexamples leads higher than the value reached."""
        height, improved = self.landscape.height, False
        for _ in range(RESTARTS):
            if self.reached and self.reached.value == math.inf:
                break
            level = _just_above(Fraction(self.reached.value)) if self.reached else height - 1
            claim = self.landscape.claim(Relation.of(height, "<=", level))
            found = find_counterexample(claim, min(self.left, self.seconds / 10), self.seed, thorough)
            self.undefined = found if found and found.verdict == Verdict.UNDEFINED else None
            if not found or self.undefined or not (witness := found.witness):
                break
            starts = climb(self.landscape, self.seed, witness), Peak(witness, 0.0)
            if not sum(map(self.start_from, starts)):
                break
            improved = True
        return improved

    def proof(self, bound: Expr, seconds: float) -> Proof | None:
        """Go on with the search for a proof of this bound."""
        if min(seconds, self.left) <= 0:
            return None
        if bound not in self.searches:
            claim = self.bounded(bound)
            inexact = self.reached and bound is not self.reached.guess
            cuts = tails(self.landscape, self.seed) if inexact else []
            hinted = restated(claim, split=[cut for cut in cuts if cut.variables <= set(claim.variables)])
            self.searches[bound] = ProofSearch(hinted, self.seed)
        return self.searches[bound].run(min(seconds, self.left))

    def sharp(self, reached: Attained, seconds: float) -> Enclosure | None:
        """The bounds take turns, as it is not known which is the easier to prove."""
        bounds = _sharp_bounds(reached)
        turns = math.ceil(seconds / TURN / len(bounds))
        for bound in bounds * turns:
            if proof := self.proof(bound, seconds / turns / len(bounds)):
                better = None if bound is bounds[0] else self.proof(bounds[0], self.seconds / 10)
                bound, proof = (bounds[0], better) if better else (bound, proof)
                return Enclosure(_lower(reached), bound, reached.path.place, (proof,), True)
        return None

    def loose(self, reached: Attained) -> Enclosure:
        enclosure = Enclosure(_lower(reached), math.inf, reached.path.place)
        for bound in _loose_bounds(Fraction(reached.value)):
            if not (proof := self.proof(bound, self.left / 2)):
                break
            enclosure = replace(enclosure, upper=bound, proofs=(proof,))
        return enclosure

    def settled(self, seconds: float) -> Enclosure | None:
        """The answer, if nothing is left to do or the sharp bound can be proved in this time."""
        if self.undefined or not self.reached:
            return Enclosure(undefined=self.undefined) if self.undefined else None
        if self.reached.value == math.inf:
            return Enclosure(math.inf, math.inf, self.reached.path.place, (), True)
        return self.sharp(self.reached, seconds)


def _started(landscape: Landscape, bounded: Bounded, seconds: float, seed: int) -> _Search:
    search = _Search(landscape, bounded, seconds, seed)
    search.undefined = find_counterexample(landscape.region, seconds / 10, seed, False)
    if not search.undefined:
        if peak := climb(landscape, seed):
            search.start_from(normalised(landscape, peak, seed, monotonic() + seconds / 5))
        search.surpass(thorough=False)
    return search


def reach(landscape: Landscape, seconds: float, seed: int) -> Attained | None:
    """The highest value that a short search certifies as reached."""
    return _started(landscape, lambda _: landscape.region, seconds, seed).reached


def maximise(
    landscape: Landscape, bounded: Bounded, seconds: float, seed: int, sharp: bool = True
) -> Enclosure:
    """`bounded(b)` is a claim that implies that the supremum is at most b. Unless `sharp`, any b will do."""
    search = _started(landscape, bounded, seconds, seed)
    if answer := search.settled(seconds / 8):
        return answer
    search.surpass(thorough=True)
    if answer := search.settled(0.85 * search.left * sharp):
        return answer
    return search.loose(search.reached) if search.reached else Enclosure()


def emptiness(claim: Claim, seconds: float, seed: int) -> Proof | None:
    """A proof that no point is admissible for the claim."""
    absurd = restated(claim, Relation.of(number(0), ">", number(1)))
    return (
        None
        if find_counterexample(absurd, seconds / 4, seed, False)
        else find_proof(absurd, seconds / 2, seed)
    )
