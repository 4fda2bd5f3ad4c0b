"""Remember results by the content of their claims. The cache is not trusted.

A proof from it is replayed by the kernel, and a counterexample is certified again. `tested`, which
establishes nothing, is repeated only for the same search. Whatever does not hold up is a miss.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import Any

import derive
from derive.formula.claim import Claim
from derive.formula.text_reader import parse_expression
from derive.formula.tree import Expr
from derive.kernel.proof import verify
from derive.kernel.witness import certify
from derive.paper.storage import replace_file
from derive.search.decide import decide
from derive.search.refutation import result_at
from derive.search.result import Result, Verdict

Record = dict[str, Any]


def cache_folder() -> Path:
    if chosen := os.environ.get("DERIVE_CACHE"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("derive", appauthor=False)


def cache_file(folder: Path, claim: Claim, seed: int) -> Path:
    """Not by name or place, so that an edit elsewhere in a file changes nothing."""
    hints = [*claim.use, *claim.split, *(f"{name} = {body}" for name, body in claim.substitute)]
    key = json.dumps([str(claim), list(map(str, hints)), seed])
    return folder / f"{sha256(key.encode()).hexdigest()[:40]}.json"


@cache
def _code_stamp() -> str:
    sources = sorted(Path(derive.__file__).parent.rglob("*.py"))
    return str([source.stat().st_mtime_ns for source in sources])


def _seal(file: Path, seconds: float, fields: Record) -> str:
    """Ties a `tested` record to its claim, its time limit and this installation, and shows up damage."""
    return sha256(json.dumps([file.name, float(seconds), _code_stamp(), fields]).encode()).hexdigest()


def _texts(point: dict[str, Expr]) -> dict[str, str]:
    return {name: str(value) for name, value in point.items()}


def _point(texts: dict[str, str]) -> dict[str, Expr]:
    return {name: parse_expression(text) for name, text in texts.items()}


def _record(result: Result, file: Path, seconds: float) -> Record | None:
    if result.proof:
        return {"proof": result.proof.to_json()}
    if result.witness is not None:
        return {"witness": _texts(result.witness)}
    if result.verdict != Verdict.TESTED:
        return None
    fields = {
        "points": result.points,
        "tightest": result.tightest and _texts(result.tightest),
        "open_goal": result.open_goal,
        "proved_part": result.proved_part,
        "reason": result.reason,
    }
    return {"tested": fields, "seal": _seal(file, seconds, fields)}


def _content(claim: Claim) -> tuple[Any, ...]:
    return claim.show, claim.given, claim.integer, claim.let


def _recall(claim: Claim, file: Path, seconds: float) -> Result | None:
    record = json.loads(file.read_bytes())
    if "proof" in record:
        record["proof"]["claim"]["name"] = claim.name
        proof = verify(record["proof"])
        verdict = Verdict.VACUOUS if proof.vacuous else Verdict.PROVED
        return Result(claim, verdict, proof=proof) if _content(proof.claim) == _content(claim) else None
    if "witness" in record:
        point = _point(record["witness"])
        closed = point.keys() == set(claim.variables) and not any(v.variables for v in point.values())
        failure = certify(claim, point) if closed else None
        return result_at(claim, point, failure) if failure else None
    fields = record["tested"]
    if record["seal"] != _seal(file, seconds, fields):
        return None
    fields |= {"tightest": fields["tightest"] and _point(fields["tightest"])}
    return Result(claim, Verdict.TESTED, **fields | {"proved_part": tuple(fields["proved_part"])})


def decide_with_cache(claim: Claim, seconds: float, seed: int, folder: Path | None) -> tuple[Result, bool]:
    """The result, and whether it came from the cache."""
    if folder is None:
        return decide(claim, seconds, seed), False
    started, file = perf_counter(), cache_file(folder, claim, seed)
    with suppress(Exception):  # A missing or damaged file can fail in any way.
        if result := _recall(claim, file, seconds):
            return replace(result, seconds=perf_counter() - started), True
    result = decide(claim, seconds, seed)
    if record := _record(result, file, seconds):
        with suppress(OSError):
            replace_file(file, json.dumps(record).encode())
    return result, False
