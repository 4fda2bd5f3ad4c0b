"""The accuracy confidence function by simulation, with exact binomial confidence intervals."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from derive import InputError

from .arguments import LARGEST_SAMPLE, Number, each, positive, real, whole
from .classifiers import COIN, AnyClassifier, Classifier, check_model, fit_each
from .distribution import Array, ExcessRisk, FiniteDistribution, draw_counts, reaches
from .estimate import Estimate, context
from .tilt import Tilt

REPETITIONS = 10_000
MOST_REPETITIONS = 10**10
BATCH_NUMBERS = 2**18  # the size of a batch's largest array, which bounds a worker's memory
BATCH_FOR_FUNCTIONS = 250  # a plain function sees one sample at a time, so its batches are slow
MOST_PENDING = 1024
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class _Run:
    """One stream of samples, and the levels that it is counted against."""

    classifier: AnyClassifier
    points: Array
    outcomes: Array
    excess: ExcessRisk
    n: int
    levels: tuple[float, ...]
    tilt: Tilt | None

    @property
    def batch_size(self) -> int:
        size = max(BATCH_NUMBERS // max(len(self.outcomes), len(self.tilt or ()), len(self.levels)), 1)
        return size if isinstance(self.classifier, Classifier) else min(size, BATCH_FOR_FUNCTIONS)


def _count_hits(run: _Run, size: int, seed: tuple[int, int]) -> Array:
    rng = np.random.default_rng(seed)
    if run.tilt is None:
        counts, kept = draw_counts(run.outcomes, run.n, size, rng), np.ones(size, dtype=bool)
    else:
        counts, kept = run.tilt.draw(size, rng)
    rules = fit_each(run.classifier, run.points, counts, rng)
    if (tossed := rules == COIN).any():
        rules[tossed] = rng.integers(2, size=tossed.sum())
    return reaches(run.excess(rules[kept])[:, np.newaxis], np.array(run.levels)).sum(axis=0)


def simulate(
    distribution: FiniteDistribution,
    classifier: AnyClassifier,
    n: int,
    levels: Number | Iterable[Number],
    *,
    repetitions: int = REPETITIONS,
    seed: int = 0,
    confidence: float = 0.999,
    tilt: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> list[Estimate]:
    """Estimate P(excess risk >= level) for each level, from `repetitions` samples of size n.

    `classifier` is one of ours, or a function from a `Sample` to a label for each cell. With `tilt`,
    importance sampling is used at each level where it is available and helps. Without an `executor`, our
    classifiers use all cores and a function runs in the calling thread. The numbers depend on the seed
    alone. `progress` is called with the samples done and their total.
    """
    n = whole("n", n, 1, LARGEST_SAMPLE)
    repetitions = whole("repetitions", repetitions, 1, MOST_REPETITIONS)
    seed = whole("seed", seed, 0, 2**63)
    if not 0 < real("confidence", confidence) < 1:
        raise InputError(f"expected a number between 0 and 1, but found {confidence}", ("confidence",))
    check_model(distribution, classifier)
    wanted = [float(positive("level", level)) for level in each("level", levels)]
    runs = _plan(distribution, classifier, n, list(dict.fromkeys(wanted)), tilt)
    estimates = {}
    with ExitStack() as stack:
        if executor is None and isinstance(classifier, Classifier):
            executor = stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
        done = 0
        for run in runs:
            hits = np.zeros(len(run.levels), dtype=np.int64)
            for size, counted in stack.enter_context(closing(_batches(run, repetitions, seed, executor))):
                hits += counted
                done += size
                if progress:
                    progress(done, repetitions * len(runs))
            for level, count in zip(run.levels, hits.tolist(), strict=True):
                estimates[level] = _estimate(run, level, count, repetitions, float(confidence))
    return [estimates[level] for level in wanted]


def _plan(
    distribution: FiniteDistribution, classifier: AnyClassifier, n: int, levels: list[float], tilt: bool
) -> list[_Run]:
    """A run for each level that has a useful tilt, and one for all the others."""
    tilts: dict[float, Tilt] = {}
    if tilt and isinstance(classifier, Classifier):
        for level in levels:
            rivals = classifier.rivals(distribution, level)
            if rivals is not None and len(rivals):
                found = Tilt(distribution, rivals, classifier.wins_by_cell(distribution), n)
                tilts |= {level: found} if found.log_scale < 0 else {}
    groups: list[tuple[tuple[float, ...], Tilt | None]] = [
        ((level,), found) for level, found in tilts.items()
    ]
    if plain := tuple(level for level in levels if level not in tilts):
        groups.append((plain, None))
    points, outcomes = np.array(distribution.points), np.array(distribution.outcomes, dtype=float)
    return [_Run(classifier, points, outcomes, ExcessRisk(distribution), n, *group) for group in groups]


def _batches(
    run: _Run, repetitions: int, seed: int, executor: Executor | None
) -> Generator[tuple[int, Array], None, None]:
    """The size and hits of each batch. Batches and their seeds do not depend on the workers."""
    jobs: Iterator[tuple[int, tuple[int, int]]] = (
        (min(run.batch_size, repetitions - start), (start, seed))
        for start in range(0, repetitions, run.batch_size)
    )
    if executor is None:
        yield from ((size, _count_hits(run, size, key)) for size, key in jobs)
        return
    pending: deque[tuple[int, Future[Array]]] = deque()
    try:
        while (job := next(jobs, None)) or pending:
            if job:
                pending.append((job[0], executor.submit(_count_hits, run, *job)))
            if not job or len(pending) >= MOST_PENDING:
                size, future = pending.popleft()
                yield size, future.result()
    finally:
        for _, future in pending:
            future.cancel()


def _estimate(run: _Run, level: float, hits: int, repetitions: int, confidence: float) -> Estimate:
    """Clopper and Pearson's interval, times the scale of the tilt."""
    from scipy.special import betainccinv, betaincinv

    tail = (1 - confidence) / 2
    low = betaincinv(hits, repetitions - hits + 1, tail) if hits else 0.0
    high = betainccinv(hits + 1, repetitions - hits, tail) if hits < repetitions else 1.0
    scale = Decimal(1) if run.tilt is None else run.tilt.scale
    share, low, high = (context(12).multiply(scale, Decimal(x)) for x in (hits / repetitions, low, high))
    return Estimate(
        run.n,
        level,
        share if hits else None,
        low,
        high,
        "simulation" if run.tilt is None else "importance sampling",
        confidence,
        hits,
        repetitions,
    )
