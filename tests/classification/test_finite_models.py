"""Distributions and classifiers, against brute force."""

import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

from derive import InputError
from derive.classification import (
    FiniteDistribution,
    FiniteERM,
    LipschitzNetERM,
    MajorityVote,
    Sample,
    ThresholdERM,
    hypercube_family,
    power_family,
    two_point_family,
)

THREE = FiniteDistribution([F(1, 4), F(1, 4), F(1, 2)], [F(1, 4), F(5, 8), 1])


def test_risks_are_exact():
    assert THREE.bayes_rule == (0, 1, 1)
    assert THREE.bayes_risk == F(1, 16) + F(3, 32)
    assert THREE.excess_risk([1, 0, 1]) == F(1, 8) + F(1, 16)
    assert THREE.distance([1, 0, 1], THREE.bayes_rule) == F(1, 2)


def test_margin_constant():
    assert THREE.margin_constant(1) == 2
    assert THREE.margin_constant(2) == 16
    assert THREE.margin_constant(0.5) == pytest.approx(math.sqrt(2))


def test_ties_break_only_the_strong_margin_condition():
    tied = FiniteDistribution([F(1, 2), F(1, 2)], [F(1, 2), 1])
    assert tied.margin_constant(1) == math.inf
    assert tied.margin_constant(1, weak=True) == 1
    assert FiniteDistribution([0, 1], [F(1, 2), 1]).margin_constant(1) == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: FiniteDistribution([0.5, 0.4], [0, 1]), "add up to 0.9"),
        (lambda: FiniteDistribution([2, -1], [0, 1]), "masses: 2 is not between"),
        (lambda: FiniteDistribution([1], [0, 1]), "eta: expected 1 values"),
        (lambda: FiniteDistribution([1], [math.nan]), "eta: expected a finite number"),
        (lambda: FiniteDistribution([], []), "at least one"),
        (lambda: THREE.excess_risk([0, 1]), "each of the 3 cells"),
        (lambda: THREE.risk([0, 1, -1]), "0 or 1"),
        (lambda: THREE.margin_constant(0), "alpha: expected a positive"),
        (lambda: THREE.kl(FiniteDistribution([1], [1])), "same cells"),
        (lambda: FiniteERM([[0, 1], [1]]), "one length"),
        (lambda: two_point_family(alpha=1, C_M=1, h=F(1, 4)), "C_M"),
        (lambda: two_point_family(alpha=1, C_M=8, h=F(1, 4)), "<= 1"),
        (lambda: hypercube_family([1, 0] * 4, alpha=1, delta=F(1, 4)), "signs"),
        (lambda: power_family(1, 1, cells=7), "even"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(("alpha", "beta"), [(1, 1), (0.5, 2), (3, 0.5)])
def test_power_family_has_its_margin_and_smoothness(alpha, beta):
    family = power_family(alpha, beta, cells=32)
    assert family.margin_constant(alpha) == pytest.approx(2**alpha)
    assert family.margin_constant(alpha + 0.5) > 1.5 * 2 ** (alpha + 0.5)
    x, eta = np.array(family.points), np.array(family.eta, dtype=float)
    assert np.abs(2 * eta - 1) == pytest.approx(np.abs(2 * x - 1) ** beta)
    assert family.bayes_rule == tuple(x > 0.5)


def test_two_point_family():
    above, below = (two_point_family(alpha=2, C_M=4, h=F(1, 4), sign=sign) for sign in (1, -1))
    assert above.masses == below.masses == (F(1, 4), F(3, 4))
    assert (above.eta, below.eta) == ((F(3, 4), 1), (F(1, 4), 1))
    assert above.margin_constant(2) == 4


def random_votes(cells, seed):
    return np.random.default_rng(seed).integers(-6, 7, size=(60, cells)).astype(float)


def assert_minimises(classifier, points, rules, seed):
    votes = random_votes(len(points), seed)
    fitted = classifier.fit(points, votes)
    assert {tuple(rule) for rule in fitted} <= {tuple(rule) for rule in rules}
    assert ((fitted * votes).sum(axis=1) == (votes @ np.array(rules).T).max(axis=1)).all()


@pytest.mark.parametrize(
    ("L", "epsilon", "cells"), [(1, 1 / 7, 30), (2, 0.23, 12), (1, 0.09, 3), (0.3, 0.5, 9)]
)
def test_dynamic_programme_finds_the_best_rule_of_the_whole_net(L, epsilon, cells):
    points = np.append(np.random.default_rng(cells).random(cells), [0, 1])
    intervals = math.ceil(L / epsilon)
    starts = [h for k in range(-9, 10) if abs(h := (2 * k + 0.5) * epsilon) < 0.5 + epsilon]
    nodes = np.arange(intervals + 1) * epsilon / L
    zigzags = [
        np.interp(points, nodes, start + epsilon * np.cumsum((0, *moves)))
        for start in starts
        for moves in product((-1, 1), repeat=intervals)
    ]
    net = LipschitzNetERM(L, epsilon)
    assert_minimises(net, points, np.array(zigzags) >= 0, seed=cells)
    assert math.log(len(zigzags)) <= net.entropy + 1e-12
    for phase in range(10):
        lipschitz = np.clip(L * np.sin(7 * points + phase) / 7 + phase / 20 - 0.2, -0.5, 0.5)
        assert np.abs(np.array(zigzags) - lipschitz).max(axis=1).min() <= epsilon


def test_threshold_and_finite_erm_minimise():
    points = np.array([0.7, 0.1, 0.4, 0.4, 0.9])
    rules = [points >= t for t in (0, 0.2, 0.5, 0.8, 1)]
    assert_minimises(ThresholdERM(), points, rules, seed=1)
    assert_minimises(FiniteERM(rules[1:]), points, rules[1:], seed=2)


def test_majority_vote_on_one_sample():
    sample = Sample(np.array(THREE.points), ones=np.array([1, 2, 0]), zeros=np.array([3, 2, 1]))
    assert MajorityVote()(sample).tolist() == [0, 0.5, 0]
    assert MajorityVote(cells=[0])(sample).tolist() == [0, 1, 1]
