from random import Random

import pytest

from derive.kernel.goal import FALSE
from derive.kernel.proof import RULES
from tests.soundness import differential, oracle
from tests.soundness.generators import TRUE_CLAIMS, written_claim


def test_the_kernel_accepts_nothing_false():
    faults = []
    counts = differential.run(150, 0, 1, report=faults.append)
    assert not counts["unsound"] and not counts["crashes"], faults
    assert counts["claims"] == 150 and counts["false"] > 50 and counts["accepted"] > 5


def test_an_unsound_rule_is_caught(monkeypatch):
    monkeypatch.setitem(RULES, "simplify", lambda goal: [goal.showing(FALSE.negated())])
    assert any(differential.examine(seed, 0.1)[0]["unsound"] for seed in range(50))


@pytest.mark.parametrize("text", TRUE_CLAIMS)
def test_the_oracle_finds_no_fault_in_a_true_claim(text):
    claim = written_claim(text)
    points = list(oracle.points_of_claim(claim, Random(0), 30))
    assert points and not any(oracle.claim_fails(claim, point) for point in points)
