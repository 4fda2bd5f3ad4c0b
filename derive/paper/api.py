"""Checking from Python. These functions print nothing, and their time limits are hard ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.reading import Formula
from derive.paper.cache import cache_folder
from derive.paper.loading import Target, papers_of, with_settings
from derive.paper.outcome import Outcome, Outcomes
from derive.paper.replay import Replay, proof_files, replay_all
from derive.paper.runner import Options, run_tasks, tasks_of
from derive.search.result import Result, Verdict


def check(
    target: Target,
    /,
    *more: Target,
    set: Mapping[str, Formula] | Iterable[str] = (),
    timeout: float = 10.0,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
) -> Outcomes:
    """Check claims, papers, statements or files, on all cores, with `timeout` seconds for each entry.

    `set` replaces values and ranges, as in {"k": 2, "a": "1/20..1/4"}. An entry of a file that cannot
    be read has the verdict "error", and the others are still checked.
    """
    options = Options(timeout, seed, jobs, cache_folder() if cache else None)
    outcomes: list[Outcome] = []
    run_tasks(tasks_of(with_settings(list(papers_of([target, *more])), set)), options, outcomes.append)
    return Outcomes(outcomes)


class Decision(Result):
    """A Result that is true only if its claim is proved, so that `assert prove(...)` can fail."""

    def __bool__(self) -> bool:
        return self.verdict == Verdict.PROVED

    def __str__(self) -> str:
        point = ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items())
        return "; ".join(
            filter(None, [f"{self.verdict}: {self.claim}", point and f"at {point}", self.reason])
        )

    def __repr__(self) -> str:
        return f"<Result {self}>"


def prove(
    show: Formula,
    given: Formula = (),
    integer: Formula = (),
    let: Formula = (),
    *,
    use: Iterable[Claim] = (),
    split: Formula = (),
    substitute: Formula = (),
    timeout: float = 10.0,
    seed: int = 0,
) -> Result:
    """Prove or refute that `show` holds wherever every `given` does. `show` may also be a whole Claim."""
    if not isinstance(show, Claim):
        show = Claim(show, given, integer, let, use=use, split=split, substitute=substitute)
    elif any(part != () for part in (given, integer, let, use, split, substitute)):
        raise InputError("a Claim has its own hypotheses and hints; give them when you make it")
    (outcome,) = check(show, timeout=timeout, seed=seed, cache=False)
    if outcome.result is None:
        raise InputError(outcome.reason)
    return Decision(**vars(outcome.result))


def verify(*paths: str | PathLike[str], timeout: float = 10.0, jobs: int | None = None) -> list[Replay]:
    """Replay saved proofs (files, or folders of them) through the kernel alone."""
    return list(replay_all(proof_files(paths), timeout, jobs))
