"""The accuracy confidence function exactly, where the model allows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from itertools import combinations, islice, product

import numpy as np
from flint import arb, ctx, fmpq

from derive import InputError

from .arguments import LARGEST_SAMPLE, Number, each, positive, probabilities, whole
from .classifiers import COIN, AnyClassifier, MajorityVote, check_model, fit_each
from .distribution import Array, ExcessRisk, FiniteDistribution, reaches
from .estimate import Estimate, context
from .vote import vote_error_ball

MOST_COUNTS = 10**7  # samples times outcomes
MOST_COINS = 12
Enclosure = tuple[Decimal, Decimal, Decimal]


def exact_confidence(
    distribution: FiniteDistribution, classifier: AnyClassifier, n: int, levels: Number | Iterable[Number]
) -> list[Estimate]:
    """P(excess risk >= level) for each level, from a sample of size n.

    Majority vote is solved for any n when only one cell can cost anything. Any other model is summed
    over all its samples, which needs few cells and a small n.
    """
    n = whole("n", n, 1, LARGEST_SAMPLE)
    check_model(distribution, classifier)
    wanted = [float(positive("level", level)) for level in each("level", levels)]
    stakes = classifier.stakes(distribution) if isinstance(classifier, MajorityVote) else None
    if stakes is not None and np.count_nonzero(stakes) == 1:
        wrong, right = sorted(distribution.outcomes[stakes.argmax() :: len(stakes)])
        error, never = _vote_error(Fraction(right), Fraction(wrong), n), (Decimal(0),) * 3
        values = [error if reaches(stakes.max(), level) else never for level in wanted]
    else:
        values = _sum_over_samples(distribution, classifier, n, wanted)
    return [Estimate(n, level, *value) for level, value in zip(wanted, values, strict=True)]


def vote_error(right: Number, wrong: Number, n: int) -> Estimate:
    """The probability that the worse of two rules wins on a sample of size n, a tie counting a half.

    Each observation favours the better rule with probability `right`, and the worse with `wrong`.
    """
    right, wrong = (Fraction(x) for x in probabilities("right, wrong", (right, wrong)))
    if not wrong < right <= 1 - wrong + Fraction(1, 10**15):
        raise InputError("expected wrong < right and right + wrong <= 1")
    n = whole("n", n, 1, LARGEST_SAMPLE)
    return Estimate(n, float(right - wrong), *_vote_error(right, wrong, n))


def _vote_error(right: Fraction, wrong: Fraction, n: int) -> Enclosure:
    # Chances given as doubles may add up to a little over 1; the larger has the coarser rounding.
    right = min(right, 1 - wrong)
    if right == 1:
        return (Decimal(0),) * 3
    with ctx.workprec(192 + (1 - right).denominator.bit_length()):
        against, gap = (arb(fmpq(*chance.as_integer_ratio())) for chance in (wrong, right - wrong))
        return _decimals(vote_error_ball(against, gap, n))


def _decimals(value: arb) -> Enclosure:
    middle, radius, exponent = map(int, value.mid_rad_10exp(30))
    if not value.is_finite() or radius * 10**15 > middle:
        raise InputError("the exact probability could not be enclosed to 15 digits at these parameters")
    return (
        context(20).scaleb(middle, exponent),
        context(20, ROUND_FLOOR).scaleb(middle - radius, exponent),
        context(20, ROUND_CEILING).scaleb(middle + radius, exponent),
    )


def _sum_over_samples(
    distribution: FiniteDistribution, classifier: AnyClassifier, n: int, levels: list[float]
) -> list[Enclosure]:
    from scipy.special import gammaln, logsumexp

    outcomes = np.array(distribution.outcomes, dtype=float)
    possible = np.flatnonzero(outcomes)
    if len(possible) > 1000 or math.comb(n + len(possible) - 1, n) * len(possible) > MOST_COUNTS:
        raise InputError(f"this model has too many samples of size {n} to sum over; simulate it")
    excess, points = ExcessRisk(distribution), np.array(distribution.points)
    totals = np.full(len(levels), -np.inf)
    for seen in _compositions(n, len(possible)):
        counts = np.zeros((len(seen), len(outcomes)))
        counts[:, possible] = seen
        log_chances = gammaln(n + 1) + (seen * np.log(outcomes[possible]) - gammaln(seen + 1)).sum(axis=1)
        rules = fit_each(classifier, points, counts, None)
        tossed = np.flatnonzero((rules == COIN).any(axis=0) & (excess.costs > 0))
        if len(tossed) > MOST_COINS:
            raise InputError(f"coins may settle at most {MOST_COINS} cells in an exact sum; simulate it")
        for coins in product((0, 1), repeat=len(tossed)):
            labels = np.zeros(len(points))
            labels[tossed] = coins
            risks = excess(np.where(rules == COIN, labels, rules))
            sums = [logsumexp(log_chances[reaches(risks, level)]) for level in levels]
            totals = np.logaddexp(totals, np.array(sums) - len(tossed) * math.log(2))
    # Each logarithm is a sum of terms as large as n log n or n log p, in doubles.
    rounding = 1e-14 * (n + 100) * (math.log(n + 1) - math.log(outcomes[possible].min()))
    return [
        (_chance(total), _chance(total - rounding), _chance(total + rounding)) for total in totals.tolist()
    ]


def _chance(logarithm: float) -> Decimal:
    return context(17).exp(Decimal(min(logarithm, 0.0)))


def _compositions(n: int, parts: int) -> Iterator[Array]:
    """All ways to write n as an ordered sum of so many counts, in batches."""
    bars = combinations(range(n + parts - 1), parts - 1) if parts > 1 else iter([()])
    while batch := list(islice(bars, 2**18 // parts)):
        places = np.array(batch, dtype=np.int64).reshape(len(batch), parts - 1)
        yield np.diff(places, prepend=-1, append=n + parts - 1, axis=1) - 1
