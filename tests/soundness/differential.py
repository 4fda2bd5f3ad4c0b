"""Search for proofs with the sampling filter off, and hunt for a counterexample to what the kernel accepts.

    python -m tests.soundness.differential --count 20000 --seed 0 --jobs 2

Claim number i of a run has the seed `seed + i`, so `--count 1 --seed N` repeats one of them.
"""

import argparse
import sys
import traceback
from collections import Counter
from random import Random

from derive.kernel.proof import verify
from derive.paper.pool import Job, run_jobs
from derive.search.counterexample import find_counterexample
from derive.search.prover import ProofSearch
from tests.soundness import oracle
from tests.soundness.generators import mutant, random_claim, touching_claim

SEARCH_SECONDS = 0.015
HANG_SECONDS = 5
GOALS_CHECKED = 8  # of those that the search closed on its way


def claim_for(seed):
    """A claim, and whether it is false by construction."""
    random = Random(seed)
    generate = random.choice((mutant, mutant, mutant, random_claim, touching_claim))
    return generate(random), generate is touching_claim


def faults_of(proof, is_false, points, seed):
    claim = proof.claim
    if is_false:
        yield "accepted, but false"
    if proof.vacuous and points:
        yield f"called vacuous, but {points[0]} is admissible"
    if wrong := next((point for point in points if oracle.claim_fails(claim, point)), None):
        yield f"accepted, but fails at {wrong}"
    if result := find_counterexample(claim, 0.05, seed, False):
        yield f"accepted, but {result}"


def examine(seed, seconds):
    """Counts for one claim, and a line for each fault."""
    (claim, is_false), random = claim_for(seed), Random(seed)
    points = list(oracle.points_of_claim(claim, random, 24))
    counts, faults = Counter(claims=1), []
    counts["false"] = is_false or any(oracle.claim_fails(claim, point) for point in points)
    try:
        vacuous = bool(claim.given) and random.random() < (0.05 if points else 0.7)
        search = ProofSearch(claim, seed, vacuous=vacuous, sampling_filter=False)
        if proof := search.run(seconds):
            counts["accepted"] = 1
            points += oracle.points_of_claim(claim, random, 40)
            faults += [("unsound", fault) for fault in faults_of(proof, is_false, points, seed)]
            if random.random() < 0.25:
                verify(proof.to_json())
        closed = [goal for goal, node in search._nodes.items() if node.proof]
        for goal in random.sample(closed, min(len(closed), GOALS_CHECKED)):
            counts["closed goals checked"] += 1
            if (point := oracle.counterexample(goal, random, 8)) is not None:
                faults.append(("unsound", f"closed {goal}, which fails at {point}"))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        faults.append(("crashes", f"{place.filename}:{place.lineno}: {type(error).__name__}: {error}"))
    counts.update({kind for kind, _ in faults})
    return counts, [f"{kind}: seed {seed}: {claim}: {fault}" for kind, fault in faults]


def run(count, seed, jobs, seconds=SEARCH_SECONDS, report=print):
    total = Counter(dict.fromkeys(("claims", "false", "accepted", "unsound", "crashes", "lost"), 0))
    work = (Job(examine, (seed + index, seconds), HANG_SECONDS + seconds) for index in range(count))
    for index, outcome in run_jobs(work, jobs):
        if not isinstance(outcome, tuple):
            outcome = (
                {"claims": 1, "lost": 1},
                [f"lost: seed {seed + index}: {claim_for(seed + index)[0]}: {outcome}"],
            )
        total.update(outcome[0])
        for line in outcome[1]:
            report(line)
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument(
        "--seconds", type=float, default=SEARCH_SECONDS, help="of proof search for each claim"
    )
    counts = run(**vars(parser.parse_args()))
    print(", ".join(f"{name}: {number}" for name, number in counts.items()))
    sys.exit(1 if counts["unsound"] or counts["crashes"] else 0)
