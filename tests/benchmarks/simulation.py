"""Time the simulation beside a plain NumPy loop that draws each sample, and measure its peak memory."""

import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from derive.classification import (
    LipschitzNetERM,
    MajorityVote,
    Sample,
    ThresholdERM,
    hypercube_family,
    power_family,
    simulate,
    two_point_family,
)

N = 10**5
MODELS = {
    "two-point": (two_point_family(alpha=1, C_M=2, h=0.25), MajorityVote([0])),
    "hypercube, 16 cells": (hypercube_family([1, -1] * 8, alpha=1, delta=0.01), MajorityVote(range(16))),
    "threshold, 64 cells": (power_family(1, 1), ThresholdERM()),
    "lipschitz, 64 cells": (power_family(1, 1), LipschitzNetERM(1, N ** (-1 / 4))),
}


def plain_loop(distribution, classifier, repetitions):
    rng = np.random.default_rng(0)
    masses, eta = np.array(distribution.masses, dtype=float), np.array(distribution.eta, dtype=float)
    cells, points = len(masses), np.array(distribution.points)
    for _ in range(repetitions):
        x = rng.choice(cells, size=N, p=masses)
        y = rng.random(N) < eta[x]
        counts = np.bincount(x + cells * y, minlength=2 * cells)
        classifier(Sample(points, counts[cells:], counts[:cells]))


def cpu_seconds(function, *args, **options):
    start = time.process_time()
    function(*args, **options)
    return time.process_time() - start


def main():
    simulate(*MODELS["two-point"], N, 0.01)  # imports
    print(f"CPU time a repetition, on one thread, n = {N:,} (target: 100 times as fast as the loop)")
    for name, model in MODELS.items():
        loop = cpu_seconds(plain_loop, *model, 100) / 100
        with ThreadPoolExecutor(1) as executor:
            ours, huge = (
                cpu_seconds(simulate, *model, n, 0.01, repetitions=50_000, executor=executor) / 50_000
                for n in (N, 10**12)
            )
        print(
            f"{name:20} loop {loop * 1e6:6.0f} us, derive {ours * 1e6:5.2f} us: {loop / ours:6.0f} times;"
            f" at n = 10^12, {huge * 1e6:5.2f} us"
        )
    start = time.perf_counter()
    cpu = cpu_seconds(simulate, *MODELS["lipschitz, 64 cells"], N, 0.01, repetitions=10**6)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"10^6 of lipschitz on all cores: {time.perf_counter() - start:.1f} s ({cpu:.1f} s of CPU),"
        f" peak memory {peak:.0f} MB (target: under 500)"
    )


if __name__ == "__main__":
    main()
