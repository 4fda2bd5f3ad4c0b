"""Importance sampling: draw samples on which a bad rule looks as good as the Bayes rule."""

from __future__ import annotations

from decimal import Decimal

import numpy as np

from .distribution import Array, FiniteDistribution, draw_counts
from .estimate import context

STEEPEST = 40.0  # the slope for a rival that no observation can favour


class Tilt:
    """A mixture of exponential tilts, one for each rival rule.

    Let S_j be the errors of rival j less those of the Bayes rule, times a slope (`by_cell`: each cell's own).
    The mixture has the density sum_j exp(-S_j)/scale, so a sample with some S_j <= 0 weighs at most `scale`.
    Keeping a hit with probability weight/scale then makes the hits binomial, with mean probability/scale,
    so that the confidence interval is as exact as without a tilt.
    """

    def __init__(self, distribution: FiniteDistribution, rivals: Array, by_cell: bool, n: int) -> None:
        from scipy.special import logsumexp

        outcomes = np.array(distribution.outcomes, dtype=float)
        change = rivals.astype(float) - distribution.bayes_rule
        extra_loss = np.hstack([-change, change])
        if by_cell:
            other_label = np.roll(outcomes, len(outcomes) // 2)
            worse, better = np.maximum(outcomes, other_label), np.minimum(outcomes, other_label)
        else:
            worse, better = ((sign * extra_loss > 0) @ outcomes[:, np.newaxis] for sign in (1, -1))
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = np.fmin(np.log(worse / better) / 2, STEEPEST)
        self._exponents = -slopes * extra_loss
        self._laws = outcomes * np.exp(self._exponents)
        # log1p keeps the digits of a rate near 0, which n multiplies; a plain log those of a large one.
        shortfall = np.expm1(self._exponents) @ outcomes
        rates = np.where(
            shortfall > -0.5, np.log1p(np.maximum(shortfall, -0.5)), np.log(self._laws.sum(axis=1))
        )
        self.log_scale = float(logsumexp(n * rates))
        shares = np.exp(n * (rates - rates.max()))
        self._shares = shares / shares.sum()
        self._n = n

    @property
    def scale(self) -> Decimal:
        return context().exp(Decimal(self.log_scale))

    def draw(self, repetitions: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Outcome counts, and for each sample whether a hit is to be kept."""
        sizes = rng.multinomial(repetitions, self._shares)
        counts = np.vstack(
            [draw_counts(self._laws[rival], self._n, sizes[rival], rng) for rival in np.flatnonzero(sizes)]
        )
        with np.errstate(over="ignore"):
            density = np.exp(np.einsum("so,ro->sr", counts, self._exponents)).sum(axis=1)
        return counts, density * (1 - rng.random(repetitions)) <= 1

    def __len__(self) -> int:
        return len(self._shares)
