"""Hypothesis strategies for a claim's admissible points, for property tests."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import cycle

from hypothesis import reject
from hypothesis import strategies as st

from derive.formula.claim import Claim
from derive.formula.tree import Expr
from derive.kernel.witness import is_admissible
from derive.numeric.interval import fraction
from derive.numeric.point import PRECISIONS, Point
from derive.search.guessing import decimal_of
from derive.search.placing import ANCHOR_BITS, Coordinate, Gene, place_genes, place_near
from derive.search.plan import links_of
from derive.search.sampling import plan_for, sample_claim

Value = int | Fraction | Expr

TRIES = 3
MAX_GENES = 40  # further variables reuse them, since Hypothesis limits the draws of one example
RESERVE_BITS = 8
SPANS = (1, 2, 8, 32)  # in decades


def _bits(count: int) -> st.SearchStrategy[int]:
    """Unlike `st.integers`, this does not mix in constants from whichever modules happen to be loaded, which
    would make runs differ, and leave a .hypothesis folder behind."""
    return st.tuples(*[st.booleans()] * count).map(lambda bits: sum(bit << i for i, bit in enumerate(bits)))


def _gene(anchor: int, span: int, share: int, digits: int) -> Gene:
    return Gene(anchor, SPANS[span] * (share // 2) / 63 * (-1) ** share, 1 + digits)


_GENES = st.builds(_gene, _bits(ANCHOR_BITS), _bits(2), _bits(7), _bits(2))
_ROOTS = _bits(2).map(lambda which: Gene(which, 0.0, 1))


def _value(coordinate: Coordinate, integer: bool) -> Value:
    if isinstance(coordinate, Expr):
        return coordinate
    return int(coordinate.p) if integer else fraction(coordinate)


def attempts(claim: Claim) -> st.SearchStrategy[dict[str, Value] | None]:
    """An admissible point, or None if none was found."""
    plan = plan_for(links_of(claim.hypotheses), claim.variables, frozenset(claim.integer))
    names = [step.name for step in plan.steps]
    genes = st.tuples(*[_ROOTS if step.roots else _GENES for step in plan.steps[:MAX_GENES]])

    @cache
    def reserve() -> list[dict[str, float]]:
        """For thin regions that the bounds do not describe: points found in bulk, in doubles."""
        cloud = sample_claim(claim, 2**RESERVE_BITS, seed=0)
        rows = dict.fromkeys(zip(*(column.tolist() for column in cloud.values()), strict=True))
        return [dict(zip(cloud, row, strict=True)) for row in rows]

    def candidates(draw: st.DrawFn) -> Iterator[Point | None]:
        for _ in range(TRIES):
            yield place_genes(plan, dict(zip(names, cycle(draw(genes)))))
        if rows := reserve():
            start = draw(_bits(RESERVE_BITS)) % len(rows)
            for row in (rows[start:] + rows[:start])[:TRIES]:
                yield place_near(plan, {name: decimal_of(x) for name, x in row.items()})

    @st.composite
    def points(draw: st.DrawFn) -> dict[str, Value] | None:
        for point in candidates(draw):
            if point is not None and is_admissible(claim, point, PRECISIONS[:3]):
                return {name: _value(point[name], name in claim.integer) for name in claim.variables}
        return None

    return points()


def admissible_points(claim: Claim) -> st.SearchStrategy[dict[str, Value]]:
    """Exact points at which every hypothesis of the claim certainly holds.

    An integer variable gets an `int` and a real one a `Fraction`, or a formula such as sqrt(2) where an
    equation or a boundary leaves no rational. Each is drawn within bounds solved from the hypotheses.
    """
    return attempts(claim).map(lambda point: reject() if point is None else point)
