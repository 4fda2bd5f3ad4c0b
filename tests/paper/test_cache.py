import json

import pytest

from derive import Claim, Result, Verdict
from derive.paper import cache
from derive.paper.cache import cache_file, decide_with_cache

TRUE = Claim("x^2 <= x", "0 <= x <= 1")
FALSE = Claim("x^2 <= x", "0 <= x <= 2")


def run(claim, folder, seconds=20, seed=0):
    result, cached = decide_with_cache(claim, seconds, seed, folder)
    return result.verdict, cached


@pytest.mark.parametrize("claim", [TRUE, FALSE, Claim("log(x) <= x"), Claim("x > 5", ["x > 1", "x < 0"])])
def test_the_second_run_gives_the_same_without_searching(tmp_path, monkeypatch, claim):
    first, _ = decide_with_cache(claim, 20, 0, tmp_path)
    monkeypatch.setattr(cache, "decide", None)
    second, cached = decide_with_cache(claim, 20, 0, tmp_path)
    assert cached
    for field in ("verdict", "witness", "sides", "undefined"):
        assert getattr(second, field) == getattr(first, field)


def test_a_new_name_is_a_hit_and_a_new_seed_a_miss(tmp_path):
    run(TRUE, tmp_path)
    result, cached = decide_with_cache(Claim(TRUE.show, TRUE.given, name="other"), 20, 0, tmp_path)
    assert (cached, result.proof.claim.name) == (True, "other")
    assert run(TRUE, tmp_path, seed=1) == ("proved", False)


@pytest.mark.parametrize(("source", "target", "truth"), [(TRUE, FALSE, "refuted"), (FALSE, TRUE, "proved")])
def test_the_record_of_another_claim_is_a_miss(tmp_path, source, target, truth):
    run(source, tmp_path)
    cache_file(tmp_path, source, 0).rename(cache_file(tmp_path, target, 0))
    assert run(target, tmp_path) == (truth, False)


def test_a_proof_relabelled_as_of_a_false_claim_is_a_miss(tmp_path):
    run(TRUE, tmp_path)
    forged = cache_file(tmp_path, TRUE, 0).read_text().replace("0 <= x <= 1", "0 <= x <= 2")
    assert "0 <= x <= 2" in forged
    cache_file(tmp_path, FALSE, 0).write_text(forged)
    assert run(FALSE, tmp_path) == ("refuted", False)


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\x00", b"[]", b'{"proof": 1}', b'{"witness": {}}', b'{"witness": {"x": "x"}}']
)
def test_damage_is_a_miss_and_is_repaired(tmp_path, damage):
    cache_file(tmp_path, TRUE, 0).write_bytes(damage)
    assert [run(TRUE, tmp_path), run(TRUE, tmp_path)] == [("proved", False), ("proved", True)]


def test_a_cache_that_cannot_be_written_costs_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert run(TRUE, tmp_path / "file") == ("proved", False)


def test_tested_is_repeated_only_for_the_same_search(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "decide", lambda claim, *_: Result(claim, Verdict.TESTED, points=7))
    assert [run(TRUE, tmp_path, seconds)[1] for seconds in (1, 1, 2)] == [False, True, False]
    file = cache_file(tmp_path, TRUE, 0)
    record = json.loads(file.read_text())
    record["tested"]["points"] = 8
    file.write_text(json.dumps(record))
    assert run(TRUE, tmp_path, 2) == ("tested", False)
