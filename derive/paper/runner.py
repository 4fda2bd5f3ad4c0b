"""Check every step and entry of some papers, on all cores, and hand the outcomes over in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.paper.cache import decide_with_cache
from derive.paper.model import Paper
from derive.paper.outcome import ERROR, Outcome
from derive.paper.pool import Job, Lost, check_timeout, run_jobs
from derive.search.explain import explain
from derive.search.result import Result, Verdict

# The search imports Hypothesis only when a claim is left to testing. Under a shorter limit than this,
# that would use up the claim's time, so it is imported first.
SHORT_TIMEOUT = 5.0


@dataclass(frozen=True)
class Options:
    timeout: float = 10.0
    seed: int = 0
    jobs: int | None = None
    cache: Path | None = None
    explained: bool = False  # tell each proof in its worker, where the steps are already worked out

    def __post_init__(self) -> None:
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError("expected a whole number, 0 or above", ("seed",))
        # They may be NumPy's numbers, which JSON and `random` do not take.
        vars(self).update(seed=int(self.seed), timeout=check_timeout(self.timeout))


@dataclass(frozen=True)
class Task:
    """An outcome, which is a blank to fill in if it has an item, and the names that are set to ranges."""

    outcome: Outcome
    ranged: tuple[str, ...] = ()


def tasks_of(papers: Iterable[Paper]) -> list[Task]:
    tasks = []
    for paper in papers:
        ranged = tuple(name for name, s in paper.settings.items() if not (s.value or s.infinite))
        tasks += [Task(outcome, ranged) for outcome in _blanks(paper)]
    return tasks


def _blanks(paper: Paper) -> Iterator[Outcome]:
    for step in paper.steps:
        yield Outcome(step.name, Verdict.UNKNOWN if step.claim else step.kind, step.claim, step=step)
    for statement in paper.selected:
        if statement.complete and not statement.steps:
            yield Outcome(statement.id, Verdict.UNKNOWN, reason="it has no steps to check", file=paper.file)
    for entry in paper.entries:
        blank = Outcome(entry.name, Verdict.UNKNOWN, file=entry.file, line=entry.line)
        if isinstance(entry.item, InputError):
            within = tuple(part for part in entry.item.place if part != blank.place)
            yield replace(blank, verdict=ERROR, reason=str(InputError(entry.item.cause, within)))
        else:
            yield replace(blank, item=entry.item, assumed=entry.assumed)


def _decided(claim: Claim, options: Options) -> tuple[Result, bool]:
    result, cached = decide_with_cache(claim, options.timeout, options.seed, options.cache)
    if options.explained and result.proof:
        result = replace(result, explanation=tuple(explain(result.proof)))
    return result, cached


def _job(item: Any, options: Options) -> Job[tuple[Any, bool]]:
    seconds = options.timeout
    imports = ("derive.search.testing",) if seconds < SHORT_TIMEOUT else ()
    if isinstance(item, Claim):
        return Job(_decided, (item, options), seconds, imports)
    from derive.paper.problems import solve

    return Job(solve, (item, seconds, options.seed), seconds, imports)


def _filled(blank: Outcome, value: tuple[Any, bool] | Lost | InputError) -> Outcome:
    if isinstance(value, InputError):
        return replace(blank, verdict=ERROR, reason=str(value))
    if not isinstance(value, Lost):
        answer, cached = value
        return replace(blank, verdict=answer.verdict, answer=answer, seconds=answer.seconds, cached=cached)
    if isinstance(blank.item, Claim):
        return _filled(
            blank, (Result(blank.item, Verdict.UNKNOWN, value.seconds, reason=value.reason), False)
        )
    return replace(blank, reason=value.reason, seconds=value.seconds)


def _range_job(claim: Claim, name: str, options: Options) -> Job[Any]:
    from derive.solve.proved_range import proved_range

    return Job(proved_range, (claim, name, options.timeout, options.seed), options.timeout)


class _InOrder:
    """Holds each outcome until those before it are delivered, and it awaits no further answer itself."""

    def __init__(self, deliver: Callable[[Outcome], None]) -> None:
        self.deliver, self.delivered = deliver, 0
        self.held: dict[int, Outcome] = {}
        self.awaited: list[int] = []

    def put(self, index: int, outcome: Outcome) -> None:
        self.held[index] = outcome
        while self.delivered in self.held and self.delivered not in self.awaited:
            self.delivered += 1
            self.deliver(self.held.pop(self.delivered - 1))

    def flush(self) -> None:
        for index in sorted(self.held):
            self.deliver(self.held.pop(index))


def run_tasks(
    tasks: Sequence[Task],
    options: Options,
    deliver: Callable[[Outcome], None],
    advance: Callable[[], None] = lambda: None,
) -> None:
    """Call `advance` as each task ends and `deliver` in order. Ctrl-C first delivers all that has ended."""
    queue = _InOrder(deliver)
    open_tasks = [index for index, task in enumerate(tasks) if task.outcome.item is not None]
    ranges: list[tuple[int, Job[Any]]] = []
    try:
        for index, task in enumerate(tasks):
            if task.outcome.item is None:
                advance()
                queue.put(index, task.outcome)
        jobs = (_job(tasks[index].outcome.item, options) for index in open_tasks)
        with closing(run_jobs(jobs, options.jobs)) as values:
            for position, value in values:
                index = open_tasks[position]
                outcome = _filled(tasks[index].outcome, value)
                if outcome.result and outcome.verdict == Verdict.REFUTED:
                    for name in (name for name in tasks[index].ranged if name in outcome.item.variables):
                        ranges.append((index, _range_job(outcome.item, name, options)))
                        queue.awaited.append(index)
                queue.put(index, outcome)
                advance()
        with closing(run_jobs((job for _, job in ranges), options.jobs)) as parts:
            for position, part in parts:
                index = ranges[position][0]
                outcome, found = queue.held[index], () if isinstance(part, Lost | InputError) else part
                queue.awaited.remove(index)
                queue.put(index, replace(outcome, proved_range=(*(outcome.proved_range or ()), *found)))
    except KeyboardInterrupt:
        queue.flush()
        raise
