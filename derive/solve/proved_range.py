"""The part of a parameter's range on which a claim that fails elsewhere in it is proved."""

from __future__ import annotations

from fractions import Fraction
from time import monotonic

import numpy as np

from derive.formula.claim import Claim, restated
from derive.formula.tree import Expr, Relation, number, variable
from derive.search.counterexample import find_counterexample
from derive.search.plan import links_of
from derive.search.prover import find_proof
from derive.search.region import ABOVE, BELOW, REVERSED
from derive.search.sampling import sample_claim
from derive.solve.closed_form import significant
from derive.solve.landscape import SAMPLES
from derive.solve.threshold import edge_from

TRIALS = 9
End = tuple[str, Expr]  # the parameter stands in this relation to this number


def _stated_end(claim: Claim, name: str, operators: tuple[str, ...]) -> End | None:
    for left, operator, right in links_of(claim.hypotheses):
        for subject, relation, value in ((left, operator, right), (right, REVERSED[operator], left)):
            if subject is variable(name) and relation in operators and not value.variables:
                return relation, value
    return None


def _between(name: str, low: End | None, high: End | None) -> Relation | None:
    if low and high:
        return Relation((low[1], variable(name), high[1]), (REVERSED[low[0]], high[0]))
    return Relation.of(variable(name), *end) if (end := low or high) else None


def safe_values(claim: Claim, name: str, seconds: float, seed: int) -> list[Expr]:
    """One value from each stretch of the range in which no counterexample is found."""
    cloud = sample_claim(claim, SAMPLES, seed)
    if not len(values := np.unique(cloud[name])):
        return []
    safe, gap = [], True
    for x in np.unique(np.quantile(values, np.linspace(0, 1, TRIALS), method="nearest")):
        value = number(significant(Fraction(x), 3))
        at_value = restated(claim, None, Relation.of(variable(name), "==", value))
        if not len(sample_claim(at_value, 16, seed)[name]):
            continue
        fails = bool(find_counterexample(at_value, seconds / TRIALS, seed, False))
        safe += [value] if gap and not fails else []
        gap = fails
    return safe


def _edge(claim: Claim, name: str, safe: Expr, lower: bool, seconds: float, seed: int) -> End | None:
    """How far the claim is proved from a safe value, downwards if `lower`; the stated end if all the way."""
    found = edge_from(claim, name, safe, lower, seconds, seed)
    value = found.upper if lower else found.lower
    if not isinstance(value, Expr):
        return _stated_end(claim, name, ABOVE if lower else BELOW)
    return ">=" if lower else "<=", value


def proved_range(claim: Claim, name: str, seconds: float = 10.0, seed: int = 0) -> tuple[Relation, ...]:
    """Conditions on `name`, under each of which the kernel has proved the claim."""
    deadline, parts = monotonic() + 0.95 * seconds, []
    values = safe_values(claim, name, seconds / 5, seed)
    for index, safe in enumerate(values):
        share = (deadline - monotonic()) / (len(values) - index)
        low, high = (_edge(claim, name, safe, lower, share / 3, seed) for lower in (True, False))
        if (part := _between(name, low, high)) and find_proof(
            restated(claim, None, part), deadline - monotonic(), seed
        ):
            parts.append(part)
    return tuple(dict.fromkeys(parts))
