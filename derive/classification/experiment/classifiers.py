"""Classifiers, as functions of the number of each label seen in each cell."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np
from numpy.typing import ArrayLike

from derive import InputError

from .arguments import MOST_CELLS, Number, each, positive, whole
from .distribution import Array, ExcessRisk, FiniteDistribution, reaches

COIN = 0.5  # in a fitted rule: a fair coin labels this cell
MOST_RIVALS = 1000
MOST_OBSERVATIONS = 10**7


@dataclass(frozen=True)
class Sample:
    """What a classifier sees: in the cell at `points[i]`, `ones[i]` labels were 1 and `zeros[i]` were 0."""

    points: Array
    ones: Array
    zeros: Array
    _rng: np.random.Generator | None = field(default=None, repr=False)

    @property
    def rng(self) -> np.random.Generator:
        """Seeded randomness, for a classifier that needs some."""
        if self._rng is None:
            raise InputError("a classifier that uses randomness or the sample's order can only be simulated")
        return self._rng

    def observations(self) -> tuple[Array, Array]:
        """The sample as arrays X and Y, in random order. Unlike the counts, this takes time in n."""
        counts = np.concatenate([self.ones, self.zeros])
        if counts.sum() > MOST_OBSERVATIONS:
            raise InputError(f"at most {MOST_OBSERVATIONS:,} observations are listed; use the counts", ("n",))
        outcomes = self.rng.permutation(np.repeat(np.arange(len(counts)), counts))
        return self.points[outcomes % len(self.points)], (outcomes < len(self.points)).astype(int)


class Classifier(ABC):
    """A classifier that is fitted to many samples at once. Call it on one `Sample` for one rule."""

    @abstractmethod
    def fit(self, points: Array, votes: Array) -> Array:
        """A rule for each row of `votes`, which holds each cell's ones less its zeros."""

    def rivals(self, distribution: FiniteDistribution, level: float) -> Array | None:
        """Rules of which one does no worse than the Bayes rule on any sample that leads to an excess risk
        of `level` or more. None if no short list is known."""
        return None

    def wins_by_cell(self, distribution: FiniteDistribution) -> bool:
        """Whether that rival still does no worse when each cell's errors are weighted by its |logit eta|."""
        return False

    def __call__(self, sample: Sample) -> Array:
        return self.fit(sample.points, (sample.ones - sample.zeros)[np.newaxis].astype(float))[0]


AnyClassifier = Classifier | Callable[[Sample], ArrayLike]


def check_model(distribution: object, classifier: object) -> None:
    if not isinstance(distribution, FiniteDistribution):
        raise InputError(
            f"expected a FiniteDistribution, not {type(distribution).__name__}", ("distribution",)
        )
    if isinstance(classifier, type) or not callable(classifier):
        raise InputError("expected one such as MajorityVote(), or a function of the sample", ("classifier",))


def fit_each(
    classifier: AnyClassifier, points: Array, counts: Array, rng: np.random.Generator | None
) -> Array:
    """A rule for each row of outcome counts. Its labels are 0, 1 or COIN."""
    if isinstance(classifier, Classifier):
        ones, zeros = np.split(counts, 2, axis=1)
        return classifier.fit(points, ones - zeros)
    rules = np.empty((len(counts), len(points)))
    for rule, row in zip(rules, counts.astype(np.int64), strict=True):
        labels = np.asarray(classifier(Sample(points.copy(), row[: len(points)], row[len(points) :], rng)))
        if labels.shape != points.shape or labels.dtype.kind not in "biuf":
            raise InputError(f"it must return a label for each of the {len(points)} cells", ("classifier",))
        rule[:] = labels
    if not np.isin(rules, (0, 1, COIN)).all():
        raise InputError("each label must be 0, 1, or 0.5 for a fair coin", ("classifier",))
    return rules


class MajorityVote(Classifier):
    """Each cell gets its more frequent label, and a fair coin settles a tie: ERM over all rules.

    Given `cells`, it votes only on the cells with those indices, and labels the others 1.
    """

    def __init__(self, cells: Iterable[int] | None = None) -> None:
        self.cells = (
            None if cells is None else [whole("cells", i, 0, MOST_CELLS) for i in each("cells", cells)]
        )

    def _voted(self, cells: int) -> Array:
        if self.cells is None:
            return np.ones(cells, dtype=bool)
        if max(self.cells) >= cells:
            raise InputError(f"there is no cell {max(self.cells)} among {cells}, counting from 0", ("cells",))
        return np.isin(np.arange(cells), self.cells)

    def stakes(self, distribution: FiniteDistribution) -> Array | None:
        """What a wrong vote costs in each cell. None if a label that is not voted on costs something."""
        excess, voted = ExcessRisk(distribution), self._voted(len(distribution.points))
        return None if excess(excess.bayes_rule | ~voted) > 0 else excess.costs * voted

    def fit(self, points: Array, votes: Array) -> Array:
        return np.where(self._voted(len(points)), (np.sign(votes) + 1) / 2, 1)

    def rivals(self, distribution: FiniteDistribution, level: float) -> Array | None:
        if (stakes := self.stakes(distribution)) is None:
            return None
        # Wrong on a set of cells, it is wrong on each least subset that costs as much as the level.
        subsets = list(islice(_least_subsets(stakes, level), MOST_RIVALS + 1))
        if len(subsets) > MOST_RIVALS:
            return None
        rules = np.tile(np.array(distribution.bayes_rule, dtype=bool), (len(subsets), 1))
        for rule, cells in zip(rules, subsets, strict=True):
            rule[cells] ^= True
        return rules

    def wins_by_cell(self, distribution: FiniteDistribution) -> bool:
        return True


def _least_subsets(costs: Array, level: float) -> Iterator[list[int]]:
    """The sets of cells that cost `level` or more, and would not without their cheapest cell."""
    order = np.argsort(-costs)
    remaining = np.append(np.cumsum(costs[order][::-1])[::-1], 0)
    stack: list[tuple[list[int], float, int]] = [([], 0.0, 0)]
    while stack:
        chosen, cost, position = stack.pop()
        if reaches(cost, level):
            yield chosen
        elif reaches(cost + remaining[position], level):
            cell = order[position]
            stack += [(chosen, cost, position + 1), ([*chosen, cell], cost + costs[cell], position + 1)]


class FiniteERM(Classifier):
    """The rule with the fewest errors on the sample among `rules`; the first of them, in a tie."""

    def __init__(self, rules: Iterable[Iterable[int]]) -> None:
        table = np.array(list(rules), dtype=object)
        if table.ndim != 2 or not table.size or not np.isin(table, (0, 1)).all():
            raise InputError("expected rules of one length, each a list of the labels 0 and 1", ("rules",))
        self.rules = table.astype(bool)

    def _on(self, cells: int) -> Array:
        if self.rules.shape[1] != cells:
            raise InputError(f"they label {self.rules.shape[1]} cells, but there are {cells}", ("rules",))
        return self.rules

    def fit(self, points: Array, votes: Array) -> Array:
        rules = self._on(len(points))
        weights = rules.T.astype(float)
        blocks = np.array_split(votes, 1 + len(votes) * len(rules) // 2**21)
        return rules[np.concatenate([np.argmax(block @ weights, axis=1) for block in blocks])]

    def rivals(self, distribution: FiniteDistribution, level: float) -> Array | None:
        rules, excess = self._on(len(distribution.points)), ExcessRisk(distribution)
        bad = rules[reaches(excess(rules), level)]
        return bad if (rules == excess.bayes_rule).all(axis=1).any() and len(bad) <= MOST_RIVALS else None


@dataclass(frozen=True)
class ThresholdERM(Classifier):
    """ERM over the rules 1{x >= t}; the least t, in a tie."""

    def fit(self, points: Array, votes: Array) -> Array:
        order = np.argsort(points)
        thresholds, cells_below = np.unique(np.append(points, np.inf), return_counts=True)
        votes_below = np.cumsum(np.pad(votes[:, order], ((0, 0), (1, 0))), axis=1)
        best = np.argmin(votes_below[:, np.cumsum(cells_below) - cells_below], axis=1)
        return points >= thresholds[best, np.newaxis]

    def rivals(self, distribution: FiniteDistribution, level: float) -> Array | None:
        points = np.array(distribution.points)
        if len(points) > MOST_RIVALS:
            return None
        thresholds = np.unique(np.append(points, np.inf))
        return FiniteERM(points >= thresholds[:, np.newaxis]).rivals(distribution, level)

    def wins_by_cell(self, distribution: FiniteDistribution) -> bool:
        # The chosen threshold beats each one nearer the true one. If eta rises, those comparisons add up
        # to the weighted one.
        cells = sorted(zip(distribution.points, distribution.eta, strict=True))
        return all(x < y and low <= high for (x, low), (y, high) in pairwise(cells))


class LipschitzNetERM(Classifier):
    """ERM over the plug-in rules of an epsilon-net of the L-Lipschitz functions from [0, 1] to [0, 1].

    The net holds the zigzags that start at 1/2 + (2k + 1/2) epsilon, for an integer k, and on each
    interval of length epsilon/L rise or fall by epsilon. Dynamic programming finds the best one.
    """

    # Heights above 1/2, in units of epsilon. A zigzag that goes further can be folded back into these
    # without changing its rule, so the search is over the whole net's rules.
    _HEIGHTS = (-1.5, -0.5, 0.5, 1.5)

    def __init__(self, L: Number, epsilon: Number) -> None:
        self.L, self.epsilon = float(positive("L", L)), float(positive("epsilon", epsilon))
        if MOST_CELLS**2 * self.epsilon < self.L:
            raise InputError(f"L/epsilon may be at most {MOST_CELLS**2:,}", ("epsilon",))

    @property
    def entropy(self) -> float:
        """The logarithm of the number of zigzags in the net."""
        starts = math.ceil(1 / (2 * self.epsilon)) + 1
        return math.log(starts) + math.ceil(self.L / self.epsilon) * math.log(2)

    def fit(self, points: Array, votes: Array) -> Array:
        if points.min() < 0 or points.max() > 1:
            raise InputError("the net is for points in [0, 1]", ("points",))
        position = points * (self.L / self.epsilon)
        interval = np.maximum(np.ceil(position) - 1, 0).astype(int)
        # Node j allows two of the heights, by its parity: state 0 is below 1/2 and state 1 above.
        score = np.zeros((2, len(votes)))
        trail = []
        reached = 0
        for index in np.unique(interval):
            # Any state leads to any other within two intervals, so longer empty stretches add nothing.
            for step in range(max(reached, index - 2), index + 1):
                cells = np.flatnonzero(interval == step)
                labels, allowed = self._moves(step, position[cells] - step)
                gains = np.where(allowed[..., np.newaxis], labels @ votes[:, cells].T, -np.inf)
                totals = score[:, np.newaxis] + gains
                trail.append((cells, labels, totals[1] > totals[0]))
                score = totals.max(axis=0)
            reached = index + 1
        rules = np.empty(votes.shape, dtype=bool)
        state = score.argmax(axis=0)
        for cells, labels, came_from_above in reversed(trail):
            before = came_from_above[state, np.arange(len(votes))].astype(int)
            rules[:, cells] = labels[before, state]
            state = before
        return rules

    def _moves(self, step: int, offsets: Array) -> tuple[Array, Array]:
        """For each state at the two ends of an interval: the labels at the offsets, and if it is a move."""
        start = np.array(self._HEIGHTS[step % 2 :: 2])[:, np.newaxis]
        rise = np.array(self._HEIGHTS[1 - step % 2 :: 2]) - start
        return start[..., np.newaxis] + rise[..., np.newaxis] * offsets >= 0, np.abs(rise) == 1
