"""Reach a verdict on a claim, sharing the time between refuting, proving and testing."""

from __future__ import annotations

from dataclasses import replace

from derive.formula.claim import Claim
from derive.kernel.proof import Proof
from derive.search.clock import Clock
from derive.search.counterexample import find_counterexample, is_inhabited
from derive.search.explain import goal_text
from derive.search.partial import proved_part
from derive.search.prover import ProofSearch
from derive.search.result import Result, Verdict

# Shares of the time limit, first for a proof and then for a counterexample.
ROUNDS = ((0.03, 0.03), (0.2, 0.1), (0.25, 0.12), (1.0, 0.0))
KEPT_FOR_TESTING = 0.14
TESTING_SHARE = 0.7  # of what is left


def decide(claim: Claim, timeout: float = 10.0, seed: int = 0) -> Result:
    """The time limit is kept between steps only. `derive.prove` also enforces it inside them."""
    clock = Clock(timeout)
    return replace(_decide(claim, clock, timeout, seed), seconds=clock.elapsed)


def _by_proof(proof: Proof) -> Result:
    return Result(proof.claim, Verdict.VACUOUS if proof.vacuous else Verdict.PROVED, proof=proof)


def _decide(claim: Claim, clock: Clock, timeout: float, seed: int) -> Result:
    if found := find_counterexample(claim, timeout / 4, seed, thorough=False):
        return found
    search = ProofSearch(claim, seed)
    # A claim with no admissible point is true too, but `vacuous` is what its author needs to hear.
    vacuity = None if is_inhabited(claim, seed) else ProofSearch(claim, seed, vacuous=True)
    proof = None
    for turn, (proving, refuting) in enumerate(ROUNDS):
        seconds = min(proving * timeout, clock.left - KEPT_FOR_TESTING * timeout)
        seconds /= 2 if vacuity and not proof else 1
        if vacuity and (empty := vacuity.run(seconds)):
            return _by_proof(empty)
        proof = proof or search.run(seconds)
        if proof and (not vacuity or turn == len(ROUNDS) - 1):
            return _by_proof(proof)
        seconds = min(refuting * timeout, clock.left)
        if (
            seconds > 0
            and not proof
            and (found := find_counterexample(claim, seconds, seed + turn, thorough=True))
        ):
            return found
    # Hypothesis is slow to import, and most claims are decided without it.
    from derive.search.testing import test_claim

    result = test_claim(claim, TESTING_SHARE * clock.left, seed)
    if result.verdict is not Verdict.TESTED:
        return result
    stuck = goal_text(search.open_goal) if search.open_goal else ""
    return replace(
        result, open_goal=stuck, proved_part=proved_part(claim, result.tightest, clock.left / 2, seed)
    )
