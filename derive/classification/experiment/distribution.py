"""A law of (X, Y) in which X takes finitely many values."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive import InputError

from .arguments import Number, each, positive, probabilities, real

Array = NDArray[Any]
HALF = Fraction(1, 2)


@dataclass(frozen=True, init=False)
class FiniteDistribution:
    """Cell i has mass `masses[i]`, lies at `points[i]`, and has the label 1 with probability `eta[i]`.

    The points default to the midpoints of equal parts of [0, 1]. A rule is a label for each cell.
    Given fractions, every result that is rational is exact.
    """

    masses: tuple[Number, ...]
    eta: tuple[Number, ...]
    points: tuple[float, ...]

    def __init__(
        self, masses: Iterable[Number], eta: Iterable[Number], points: Iterable[Number] | None = None
    ) -> None:
        masses, eta = probabilities("masses", masses), probabilities("eta", eta)
        cells, total = len(masses), sum(masses)
        if points is None:
            points = [(cell + 0.5) / cells for cell in range(cells)]
        places = tuple(float(real("points", point)) for point in each("points", points))
        for name, values in (("eta", eta), ("points", places)):
            if len(values) != cells:
                raise InputError(f"expected {cells} values, one for each mass, not {len(values)}", (name,))
        if math.fabs(total - 1) > (1e-9 if isinstance(total, float) else 0):
            raise InputError(f"they add up to {total}, not to 1", ("masses",))
        vars(self).update(masses=tuple(mass / total for mass in masses), eta=eta, points=places)

    @property
    def bayes_rule(self) -> tuple[int, ...]:
        return tuple(int(eta >= HALF) for eta in self.eta)

    @property
    def bayes_risk(self) -> Number:
        return self.risk(self.bayes_rule)

    @property
    def costs(self) -> tuple[Number, ...]:
        """What the wrong label on each cell adds to the risk."""
        return tuple(mass * abs(2 * eta - 1) for mass, eta in zip(self.masses, self.eta, strict=True))

    @property
    def outcomes(self) -> tuple[Number, ...]:
        """The law of one observation: P(cell, 1) for each cell, then P(cell, 0) for each."""
        cells = list(zip(self.masses, self.eta, strict=True))
        return (*(mass * eta for mass, eta in cells), *(mass * (1 - eta) for mass, eta in cells))

    def risk(self, rule: Iterable[int]) -> Number:
        labels = self._labels(rule)
        return _total(self.outcomes, [*(not label for label in labels), *labels])

    def excess_risk(self, rule: Iterable[int]) -> Number:
        return _total(self.costs, self._differ(rule, self.bayes_rule))

    def distance(self, rule: Iterable[int], other: Iterable[int]) -> Number:
        """The mass on which two rules differ."""
        return _total(self.masses, self._differ(rule, other))

    def margin_constant(self, alpha: Number, *, weak: bool = False) -> Number:
        """The least C_M with mu(|eta - 1/2| <= t) <= C_M t^alpha for all t > 0.

        It is infinite if eta = 1/2 has mass, unless `weak`, which leaves those ties out.
        """
        alpha = positive("alpha", alpha)
        cells: list[tuple[Any, Number]] = sorted(
            (abs(eta - HALF), mass)
            for eta, mass in zip(self.eta, self.masses, strict=True)
            if mass and not (weak and eta == HALF)
        )
        within = accumulate(mass for _, mass in cells)
        powers = (gap**alpha for gap, _ in cells)
        ratios = (mass / power if power else math.inf for mass, power in zip(within, powers, strict=True))
        return max(ratios, default=Fraction(0))

    def kl(self, other: FiniteDistribution) -> float:
        """The Kullback-Leibler divergence of this law from `other`, for one observation."""
        pairs = [(p, q) for p, q in self._paired(other) if p]
        return math.fsum(p * math.log(p / q) if q else math.inf for p, q in pairs)

    def chi_squared(self, other: FiniteDistribution) -> Number:
        """The chi-squared divergence of this law from `other`, for one observation."""
        terms = ((p - q) ** 2 / q if q else math.inf for p, q in self._paired(other) if p != q)
        return sum(terms, Fraction(0))

    def _paired(self, other: FiniteDistribution) -> Iterable[tuple[Number, Number]]:
        if self.points != other.points:
            raise InputError("the two distributions are not on the same cells")
        return zip(self.outcomes, other.outcomes, strict=True)

    def _labels(self, rule: Iterable[int]) -> list[bool]:
        labels = each("rule", rule)
        if len(labels) != len(self.masses) or any(label not in (0, 1) for label in labels):
            raise InputError(f"expected a label, 0 or 1, for each of the {len(self.masses)} cells", ("rule",))
        return [bool(label) for label in labels]

    def _differ(self, rule: Iterable[int], other: Iterable[int]) -> list[bool]:
        return [a != b for a, b in zip(self._labels(rule), self._labels(other), strict=True)]


def _total(values: Iterable[Number], chosen: Iterable[bool]) -> Number:
    return sum((value for value, take in zip(values, chosen, strict=True) if take), Fraction(0))


def draw_counts(outcomes: Array, n: int, repetitions: int, rng: np.random.Generator) -> Array:
    """How often each outcome occurs in each of many samples of size n, at a cost that is free of n."""
    # NumPy gives its last outcome whatever rounding leaves over, so impossible ones are kept from it.
    possible = outcomes > 0
    counts = np.zeros((repetitions, len(outcomes)))
    counts[:, possible] = rng.multinomial(n, outcomes[possible] / outcomes.sum(), size=repetitions)
    return counts


class ExcessRisk:
    """The excess risks of many rules at once, and which levels they reach."""

    def __init__(self, distribution: FiniteDistribution) -> None:
        self.costs = np.array(distribution.costs, dtype=float)
        self.bayes_rule = np.array(distribution.bayes_rule, dtype=bool)

    def __call__(self, rules: Array) -> Array:
        return np.einsum("...c,c->...", rules != self.bayes_rule, self.costs)


def reaches(excess: Any, level: Any) -> Any:
    """Whether excess >= level. A level is often exactly some rule's risk, which rounding must not lose."""
    return excess >= level * (1 - 1e-12)
