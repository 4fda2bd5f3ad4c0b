"""Search where doubles cannot: past their range, and where cancellation leaves them no digits."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random

from flint import arb

from derive.formula.claim import Claim
from derive.kernel.witness import SIGNS, is_admissible
from derive.numeric.point import Evaluator, Point, Undecided, Undefined, excludes_zero, settle
from derive.search.placing import ANCHOR_BITS, MAX_EXPONENT, Gene, place_genes
from derive.search.plan import Plan
from derive.search.region import Link

PRECISIONS = (128, 768, 6144)
DIGITS = 9
SUSPECT = -math.inf
# How many decades a variable may lie from its anchor. A point draws all its variables from the first few.
SPANS = (1.5, 1.5, 6, 25, 25, 120, 500, 1100, 1e4, 1e6, 1e12, 1e27)


def _log_gap(at: Evaluator, goal: Link) -> float:
    """log(gap / smaller side) where the goal holds, and SUSPECT where it does not."""
    left, right = at.value(goal[0]), at.value(goal[2])
    if at.compare(goal[0], goal[2]) not in SIGNS[goal[1]]:
        return SUSPECT
    gap, smaller = abs(arb(left - right)), min(abs(arb(side)).mid() for side in (left, right))
    if gap == 0:
        return math.inf
    if gap.rel_accuracy_bits() < 40:
        raise Undecided
    return float((gap / smaller if excludes_zero(smaller) else gap).log().mid())


def _random_gene(random: Random, wildness: int) -> Gene:
    span = SPANS[random.choice((0, random.randint(0, wildness), wildness))]
    size = random.uniform(0, span) if span <= 1e4 else span ** random.uniform(0.5, 1)
    return Gene(random.getrandbits(ANCHOR_BITS), random.choice((-size, size)), DIGITS)


class Explorer:
    """Random points in Arb, and a climb from the tightest of them."""

    def __init__(self, claim: Claim, plan: Plan, goal: Link, random: Random) -> None:
        self.claim, self.plan, self.goal, self.random = claim, plan, goal, random

    def _score(self, genes: dict[str, Gene]) -> tuple[float, Point | None]:
        point = place_genes(self.plan, genes)
        if point is None or (self.plan.unsolved and not is_admissible(self.claim, point, PRECISIONS[:2])):
            return math.inf, None
        try:
            score = settle(lambda at: _log_gap(at, self.goal), point, precisions=PRECISIONS)
        except Undefined:
            score = SUSPECT
        except Undecided:
            score = math.inf
        return (math.inf, point) if score == SUSPECT else (score, None)

    def _mutated(self, genes: dict[str, Gene], moving: list[str], wildness: int) -> dict[str, Gene]:
        random, mutant = self.random, dict(genes)
        step = random.gauss(0, 1) * 10 ** random.uniform(-3, 0)
        for name in moving if random.random() < 0.3 else [random.choice(moving)]:
            gene = genes[name]
            moved = gene._replace(
                decades=max(-MAX_EXPONENT, min(MAX_EXPONENT, gene.decades + step * (1 + abs(gene.decades))))
            )
            mutant[name] = _random_gene(random, wildness) if random.random() < 0.15 else moved
        return mutant

    def suspects(self, draws: int, climbs: int) -> Iterator[Point | None]:
        """One item for each point tried, so that the caller can stop: the point if the goal fails there."""
        random, names = self.random, self.claim.variables
        tried = []
        for _ in range(draws):
            wildness = random.randrange(2, len(SPANS))
            genes = {name: _random_gene(random, wildness) for name in names}
            score, suspect = self._score(genes)
            tried.append((score, wildness, genes))
            yield suspect
        # The very tightest points tend to sit on a trivial equality, so take the best of a few.
        best, wildness, genes = min(random.sample(tried, min(draws, 4)), key=lambda entry: entry[0])
        moving = random.sample(names, random.randint(1, len(names)))
        for _ in range(climbs):
            mutant = self._mutated(genes, moving, wildness)
            score, suspect = self._score(mutant)
            if score <= best:
                best, genes = score, mutant
            yield suspect
