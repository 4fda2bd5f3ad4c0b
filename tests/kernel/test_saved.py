import json
from copy import deepcopy
from random import Random

import pytest

from derive.kernel.proof import RULES, Proof, ProofError, Step, verify
from tests.kernel.test_rules import ACCEPTED, EVIDENT, claim, fact, proof_by
from tests.soundness.generators import seeds

JUNK = (
    None, True, False, 0, 1, -1, 2, 10**30, 0.5, float("nan"), "", "x", "y", "n", "0", "-1", "1/0",
    "log(-1)", "0^x", "sqrt(-x^2)", "9^9^9", "x^(10^30)", "gamma(10^400)", "exp(exp(exp(exp(9))))",
    "floor(x)", "inf", "x > 0", ">", "<", "==", "(" * 500, "\ud800", "\\frac{1}{", "__import__('os')", [],
    {}, [[]], [0, 0], ["x", ">"], [None], *RULES,
)  # fmt: skip


def saved(text, rule, *arguments):
    return json.loads(json.dumps(proof_by(text, rule, *arguments).to_json()))


@pytest.fixture
def tangent():
    """exp(x) >= 1 + x, by the slope on each side of 0."""
    return saved(*next(case for case in ACCEPTED if case[1] == "monotone"))


@pytest.mark.parametrize("case", ACCEPTED, ids=lambda case: f"{case[1]}: {case[0]}")
def test_a_proof_is_read_back_as_it_was_written(case):
    data = saved(*case)
    proof = verify(data)
    assert proof.claim == claim(case[0])
    assert proof.to_json() == data


@pytest.mark.parametrize(
    "show", ["exp(x) > 1 + x", "exp(x) >= 1 + 2*x", "exp(x) >= x/x + x", "exp(x) <= 1 + x"]
)
def test_a_changed_claim_is_rejected(tangent, show):
    tangent["claim"]["show"] = show
    with pytest.raises(ProofError):
        verify(tangent)


@pytest.mark.parametrize("key", ["given", "integer"])
def test_a_dropped_condition_is_rejected(key):
    data = saved("n >= 1 | n > 0", "evident")
    data["claim"][key] = []
    with pytest.raises(ProofError):
        verify(data)


@pytest.mark.parametrize(
    "change",
    [
        {"arguments": ["x", "1", 0, False, False]},
        {"arguments": ["x", "0", 1, False, False]},
        {"arguments": ["x", "0", 0, False]},
        {"arguments": ["x", "0", "0", False, False]},
        {"rule": "evident", "arguments": [], "then": []},
        {"rule": "trust me"},
    ],
)
def test_a_changed_step_is_rejected(tangent, change):
    tangent["steps"][-1] |= change
    with pytest.raises(ProofError):
        verify(tangent)


def test_a_missing_case_is_rejected(tangent):
    tangent["steps"][-1]["then"].pop()
    with pytest.raises(ProofError, match="cases to prove"):
        verify(tangent)


@pytest.mark.parametrize("change", [{"start": []}, {"start": [-1]}, {"vacuous": True}, {"derive_proof": 99}])
def test_a_changed_heading_is_rejected(tangent, change):
    with pytest.raises(ProofError):
        verify(tangent | change)


def test_a_step_cannot_rest_on_itself():
    data = saved("x^2 >= 0", "evident")
    data["claim"]["show"] = "x >= 0"
    data["steps"] = [{"rule": "simplify", "arguments": [], "then": [0]}]
    with pytest.raises(ProofError, match="before"):
        verify(data)


def test_a_very_deep_proof_is_refused():
    data = saved("x^2 >= 0", "evident")
    data["steps"] += [{"rule": "factor", "arguments": [], "then": [n]} for n in range(5000)]
    with pytest.raises(ProofError, match="deeply"):
        verify(data | {"start": [5000]})


def test_a_shared_step_is_written_and_replayed_once():
    step = EVIDENT
    for _ in range(60):
        step = Step("cases", (fact("x > 0"),), (step, step))
    assert len(verify(Proof(claim("x^2 >= 0"), (step,)).to_json()).to_json()["steps"]) == 61


def slots(data):
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(item, dict | list):
            yield from slots(item)


def test_a_damaged_file_gives_only_proof_errors():
    originals, rejected = [saved(*case) for case in ACCEPTED], 0
    for seed in seeds(1500):
        random = Random(seed)
        data = deepcopy(random.choice(originals))
        part = data["steps"][-1]["arguments"] if random.random() < 0.5 else data
        holder, key = random.choice(list(slots(part or data)))
        if random.random() < 0.15:
            del holder[key]
        else:
            holder[key] = deepcopy(random.choice(JUNK[: -len(RULES)] if key != "rule" else JUNK))
        try:
            verify(data)
        except ProofError:
            rejected += 1
    assert rejected > 1000
