"""Split a sum against a budget: one cost is at most a share of one asset, and the rest balances."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from derive.formula.tree import Expr, number
from derive.kernel.context import context
from derive.kernel.goal import Fact, Goal
from derive.kernel.terms import add, divide, factors, linear, multiply, subtract, summands
from derive.search.cloud import Cloud, simplest_between
from derive.search.draft import Move, atoms, start

MAX_PARTS = 9
TOLERANCE = 1e-6


def _parts(term: Expr) -> list[Expr]:
    """The summands, with a product distributed over its one bracket."""
    parts = []
    for part in (linear([p]) for p in summands(term).items()):
        sums = [b for b, k in factors(part).items() if b.op == "add" and k == 1]
        parts += [multiply(divide(part, sums[0]), a) for a in sums[0].args] if len(sums) == 1 else [part]
    return parts


def _shares(term: Expr, cost: Expr, asset: Expr, cloud: Cloud) -> Iterator[Expr]:
    """A share of the asset that covers the cost and that the other terms can spare."""
    size = cloud.accurate(asset)
    needed, spare = -cloud.accurate(cost) / size, cloud.accurate(subtract(term, cost)) / size
    if np.isfinite(needed).any() and np.isfinite(spare).any():
        low, high = np.nanmax(needed), min(np.nanmin(spare), 1.0)
        if 0 < low <= high * (1 + TOLERANCE):
            # A narrow gap is the sample's: the true share is then a simple one at its edge.
            room = high - low if high > 1.05 * low else 0.0
            share = (
                1
                if high > 1 - TOLERANCE
                else simplest_between(
                    low * (1 - TOLERANCE) + room / 8, max(high, low) * (1 + TOLERANCE) - room / 8
                )
            )
            yield multiply(number(share), asset)


def split_sum(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    term, found = goal.target.term, {}
    if not goal.target.is_inequality:
        return
    for parts in dict.fromkeys((tuple(linear([p]) for p in summands(term).items()), tuple(_parts(term)))):
        if not 3 <= len(parts) <= MAX_PARTS:
            continue
        assets, costs = [p for p in parts if cloud.sign(p) > 0], [p for p in parts if cloud.sign(p) < 0]
        for cost in costs:
            for asset in [*assets, *([add(*assets)] if len(assets) > 1 and len(costs) > 1 else [])]:
                for share in _shares(term, cost, asset, cloud):
                    found[add(share, cost)] = parts
        for count in (1, 2, 3):
            for group in combinations(parts, count) if 2 * count <= len(parts) else ():
                if cloud.sign(piece := add(*group)) > 0 and (count > 1 or atoms(piece)):
                    found[piece] = parts
    moves: list[tuple[float, int, Expr, Expr]] = []
    for piece, parts in found.items():
        rest = subtract(add(*parts), piece)
        if cloud.allows(Fact(piece, ">=")) and cloud.allows(Fact(rest, ">=")):
            separated = len(term.variables) - min(len(piece.variables), len(rest.variables))
            free = context(goal).weak_sign(piece) > 0
            moves.append((0.3 - 0.05 * min(separated, 2) + 0.25 * free, len(moves), piece, rest))
    for price, _, piece, rest in sorted(moves)[:4]:
        strict_rest = (
            goal.target.operator == ">" and cloud.allows(Fact(rest, ">")) and not cloud.vanishes(rest)
        )
        yield Move(start(goal).then("through", piece, strict_rest), price)
