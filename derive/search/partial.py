"""For a claim that could not be proved whole, the parts of its range on which it is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from derive.formula.claim import Claim, restated
from derive.formula.tree import Expr, Relation, rational, variable
from derive.numeric.arrays import approximate
from derive.search.clock import Clock
from derive.search.cloud import simplest_between
from derive.search.prover import find_proof
from derive.search.sampling import sample_claim

SHARES = (0.5, 0.2)
ATTEMPTS = 4


def _conditions(claim: Claim, tightest: Mapping[str, Expr], seed: int) -> Iterator[Relation]:
    """Half-lines and middles of a variable's range, those that avoid the tightest point first."""
    points = sample_claim(claim, 400, seed)
    for share in SHARES:
        for name, values in points.items():
            if len(values):
                worst = approximate(tightest[name], {})[0] if name in tightest else np.nan
                for above in sorted((True, False), key=lambda up: up == (worst > np.median(values))):
                    middle = 1 - share if above else share
                    cut = simplest_between(*np.quantile(values, [middle - 0.1, middle + 0.1]))
                    if values.min() < cut < values.max():
                        yield Relation.of(variable(name), ">=" if above else "<=", rational(cut))


def proved_part(
    claim: Claim, tightest: Mapping[str, Expr] | None, seconds: float, seed: int
) -> tuple[str, ...]:
    clock, proved = Clock(seconds), dict[tuple[object, ...], str]()
    for condition in _conditions(claim, tightest or {}, seed):
        if clock.left <= 0:
            break
        side = condition.sides[0], condition.operators
        narrower = restated(claim, None, condition)
        if side not in proved and find_proof(narrower, min(seconds / ATTEMPTS, clock.left), seed):
            proved[side] = str(condition)
    return tuple(proved.values())
