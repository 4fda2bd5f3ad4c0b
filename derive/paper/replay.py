"""Replay saved proofs through the kernel alone. Nothing here imports the search."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.kernel import proof as kernel
from derive.paper.outcome import ERROR, REJECTED
from derive.paper.pool import Job, Lost, run_jobs
from derive.paper.storage import read_source
from derive.search.result import Verdict


@dataclass(frozen=True)
class Replay:
    """`verdict` is proved or vacuous; rejected; unknown if the replay was stopped; error if it is no JSON."""

    file: Path
    verdict: str
    claim: Claim | None = None  # what the proof is of, if it was accepted
    reason: str = ""

    def __bool__(self) -> bool:
        return self.verdict == Verdict.PROVED


def _replay(file: Path) -> Replay:
    try:
        data = json.loads(read_source(file))
    except InputError as error:
        return Replay(file, ERROR, reason=error.cause)
    except (ValueError, RecursionError) as error:
        return Replay(file, ERROR, reason=f"not readable as JSON: {error}")
    try:
        proof = kernel.verify(data)
    except InputError as error:
        return Replay(file, REJECTED, reason=str(error))
    return Replay(file, Verdict.VACUOUS if proof.vacuous else Verdict.PROVED, proof.claim)


def proof_files(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """The files named, and the JSON files in the folders named."""
    files = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError("there is no such file or folder", (str(path),))
        if not (found := sorted(path.glob("*.json")) if path.is_dir() else [path]):
            raise InputError("there is no saved proof in this folder", (str(path),))
        files += found
    return files


def replay_all(files: list[Path], timeout: float, jobs: int | None) -> Iterator[Replay]:
    """In the order of `files`."""
    ended: dict[int, Replay] = {}
    given = 0
    # A worker that is reused may have started in another folder.
    with closing(run_jobs((Job(_replay, (file.absolute(),), timeout) for file in files), jobs)) as values:
        for index, value in values:
            if isinstance(value, Replay):
                ended[index] = replace(value, file=files[index])
            else:
                reason = value.reason if isinstance(value, Lost) else str(value)
                ended[index] = Replay(files[index], Verdict.UNKNOWN, reason=reason)
            while given in ended:
                yield ended.pop(given)
                given += 1
