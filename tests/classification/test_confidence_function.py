"""The accuracy confidence function: exact, simulated and tilted, each against the others."""

import math
import multiprocessing
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp
from scipy.stats import binom

from derive import InputError
from derive.classification import (
    FiniteDistribution,
    FiniteERM,
    LipschitzNetERM,
    MajorityVote,
    ThresholdERM,
    exact_confidence,
    power_family,
    simulate,
    two_point_family,
    vote_error,
)

ATOM = two_point_family(alpha=1, C_M=2, h=F(1, 4))
VOTE = MajorityVote(cells=[0])
THREE = FiniteDistribution([0.3, 0.3, 0.4], [0.2, 0.7, 1])


def rational_vote_error(right, wrong, n):
    return sum(
        math.comb(n, i) * math.comb(n - i, j) * right**i * wrong**j * (1 - right - wrong) ** (n - i - j)
        * (F(1, 2) if i == j else 1)
        for i in range(n + 1)
        for j in range(i, n - i + 1)
    )  # fmt: skip


def contains(estimate, value):
    return estimate.low <= value <= estimate.high


def test_two_point_value():
    [exact] = exact_confidence(ATOM, VOTE, 100, F(1, 4))
    assert str(exact) == "1.00180980543e-4"
    assert exact_confidence(ATOM, VOTE, 100, 0.2501)[0].probability == 0


@pytest.mark.parametrize("n", [1, 2, 7, 40])
@pytest.mark.parametrize(
    ("right", "wrong"),
    [(F(3, 8), F(1, 8)), (F(501, 1000), F(499, 1000)), (F(1, 3), 0), (F(2, 10**9), F(1, 10**9))],
)
def test_the_integral_encloses_the_finite_sum(right, wrong, n):
    error = vote_error(right, wrong, n)
    assert F(error.low) <= rational_vote_error(right, wrong, n) <= F(error.high)
    assert error.high - error.low < error.low / 10**15


def test_doubles_that_add_up_to_over_1():
    error = vote_error(1 - 1e-12, 1e-12, 50).probability
    assert float(error) == pytest.approx(math.comb(50, 25) / 2 * 1e-300, rel=1e-9, abs=0)


def test_a_million_observations_do_not_underflow():
    n, (right, wrong) = 10**6, (3 / 8, 1 / 8)
    # The terms that matter have about as many votes each way as the tilted walk does.
    centre = round(n * math.sqrt(right * wrong) / (1 / 2 + 2 * math.sqrt(right * wrong)))
    i = np.arange(centre - 4000, centre + 4000)[:, None]
    j = i + np.arange(60)
    terms = gammaln(n + 1) - gammaln(i + 1) - gammaln(j + 1) - gammaln(n - i - j + 1)
    terms += i * math.log(right) + j * math.log(wrong) + (n - i - j + (i == j)) * math.log(1 / 2)
    [exact] = exact_confidence(ATOM, VOTE, n, 0.25)
    assert float(exact.probability.ln()) == pytest.approx(logsumexp(terms), abs=1e-6)
    assert str(exact).endswith("e-30116")


def test_the_sum_over_samples_agrees_with_the_integral():
    [summed] = exact_confidence(ATOM, lambda sample: VOTE(sample), 30, 0.25)
    assert contains(summed, exact_confidence(ATOM, VOTE, 30, 0.25)[0].probability)
    assert summed.high - summed.low < summed.low / 10**9


def test_an_unseen_sure_cell_is_a_coin_toss_for_plain_majority_vote():
    [anywhere] = exact_confidence(ATOM, MajorityVote(), 2, 0.5)
    assert float(anywhere.probability) == pytest.approx(1 / 8)


@pytest.mark.parametrize("tilt", [False, True])
@pytest.mark.parametrize(
    "classifier",
    [MajorityVote(), ThresholdERM(), FiniteERM([[1, 0, 1], [0, 1, 1], [0, 1, 0]]), LipschitzNetERM(2, 0.3)],
)
def test_simulation_agrees_with_the_exact_sum(classifier, tilt):
    levels = [0.1, 0.18, 0.3]
    estimates = simulate(THREE, classifier, 25, levels, repetitions=40_000, tilt=tilt)
    for exact, estimate in zip(exact_confidence(THREE, classifier, 25, levels), estimates, strict=True):
        assert contains(estimate, exact.probability)
    tilted = tilt and not isinstance(classifier, LipschitzNetERM)
    assert estimates[-1].method == ("importance sampling" if tilted else "simulation")


def test_importance_sampling_reaches_the_far_tail():
    [exact] = exact_confidence(ATOM, VOTE, 357, 0.25)
    [estimate] = simulate(ATOM, VOTE, 357, 0.25, repetitions=200_000, tilt=True)
    assert Decimal("0.9e-12") < exact.probability < Decimal("1.1e-12")
    assert contains(estimate, exact.probability)
    assert estimate.high < estimate.low * Decimal("1.08")


@pytest.mark.parametrize("tilt", [False, True])
def test_intervals_cover_as_often_as_they_say(tilt):
    [exact] = exact_confidence(ATOM, VOTE, 12, 0.25)
    runs = [
        simulate(ATOM, VOTE, 12, 0.25, repetitions=400, seed=s, confidence=0.8, tilt=tilt) for s in range(200)
    ]
    assert 150 <= sum(contains(estimate, exact.probability) for [estimate] in runs) <= 185


def test_the_interval_is_the_exact_binomial_one():
    [estimate] = simulate(ATOM, VOTE, 20, 0.25, repetitions=500, confidence=0.9)
    assert binom.cdf(estimate.hits, 500, float(estimate.high)) == pytest.approx(0.05)
    assert binom.sf(estimate.hits - 1, 500, float(estimate.low)) == pytest.approx(0.05)


def test_no_hits_gives_an_upper_limit():
    [estimate] = simulate(ATOM, VOTE, 10**12, 0.25, repetitions=1000, confidence=0.95)
    assert estimate.probability is None
    assert float(estimate.high) == pytest.approx(1 - 0.025 ** (1 / 1000))
    assert str(estimate) == "< 0.00369"


def first_label(sample):
    _, y = sample.observations()
    return np.full(len(sample.points), y[0])


def test_a_function_of_the_observations_is_a_classifier():
    [estimate] = simulate(THREE, first_label, 50, 0.5, repetitions=2000)
    assert contains(estimate, 0.3 * 0.8 + 0.3 * 0.3)
    with pytest.raises(InputError, match="only be simulated"):
        exact_confidence(THREE, first_label, 3, 0.5)


def run_on(executor, seed=5):
    family = power_family(1, 1)
    return simulate(
        family, ThresholdERM(), 200, [0.003, 0.2], repetitions=7000, seed=seed, tilt=True, executor=executor
    )


def test_the_numbers_depend_on_the_seed_and_not_on_the_workers():
    with ThreadPoolExecutor(1) as one, ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as two:
        assert run_on(one) == run_on(two) == run_on(None) != run_on(None, seed=6)


def test_a_dask_cluster_is_an_executor(tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert run_on(client.get_executor()) == run_on(None)


def test_progress_is_reported_and_memory_is_flat():
    calls = []
    with ThreadPoolExecutor(1) as executor:
        tracemalloc.start()
        simulate(
            ATOM, VOTE, 10**5, 0.25, repetitions=10**6, executor=executor, progress=lambda *a: calls.append(a)
        )
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert len(calls) > 10
    assert calls == sorted(calls)
    assert calls[-1] == (10**6, 10**6)
    assert peak < 30e6


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: simulate(ATOM, VOTE, 10.5, 0.1), "n: expected an integer"),
        (lambda: simulate(ATOM, VOTE, 10, 0), "level: expected a positive"),
        (lambda: simulate(ATOM, VOTE, 10, 0.1, repetitions=0), "repetitions"),
        (lambda: simulate(ATOM, VOTE, 10, 0.1, confidence=95), "confidence"),
        (lambda: simulate(ATOM, MajorityVote, 10, 0.1), "such as MajorityVote"),
        (lambda: exact_confidence([1], VOTE, 10, 0.1), "a FiniteDistribution"),
        (lambda: simulate(ATOM, "erm", 10, 0.1), "a function of the sample"),
        (lambda: simulate(ATOM, lambda sample: 1, 10, 0.1), "each of the 2 cells"),
        (lambda: simulate(ATOM, lambda sample: [0.7, 1], 10, 0.1), "must be 0, 1"),
        (lambda: simulate(ATOM, FiniteERM([[0, 1, 1]]), 10, 0.1), "label 3 cells"),
        (lambda: simulate(ATOM, MajorityVote([2]), 10, 0.1), "no cell 2"),
        (lambda: exact_confidence(THREE, ThresholdERM(), 10**6, 0.1), "simulate it"),
    ],
)
def test_bad_input_is_named(run, message):
    with pytest.raises(InputError, match=message):
        run()
