"""A claim file as pytest sees it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from click import unstyle

from derive.cli.pytest_plugin import NAMES
from derive.errors import InputError
from derive.paper.cache import cache_folder
from derive.paper.loading import load, with_own_settings
from derive.paper.outcome import ERROR, Outcome
from derive.paper.runner import Options, Task, run_tasks, tasks_of
from derive.paper.settings import read_settings, require_known
from derive.report.terminal import error_line, paragraph
from derive.search.result import Verdict


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            paper = load(self.path)
            if settings := read_settings(self.config.option.derive_set):
                self.config.stash.setdefault(NAMES, set()).update(paper.names)
                paper = with_own_settings(paper, settings)
            for task in tasks_of([paper]):
                yield ClaimItem.from_parent(self, name=task.outcome.name, task=task)
        except InputError as error:
            raise self.CollectError(str(error)) from None


def check_settings(config: pytest.Config) -> None:
    """Once all is collected: a name that is set must be in one file at least."""
    try:
        require_known(read_settings(config.option.derive_set), frozenset(config.stash[NAMES]))
    except InputError as error:
        raise pytest.UsageError(f"--derive-set: {error}") from None


class ClaimItem(pytest.Item):
    def __init__(self, *, task: Task, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.task = task

    def runtest(self) -> None:
        given = self.config.option
        cache = None if given.derive_no_cache else cache_folder()
        run_tasks([self.task], Options(given.derive_timeout, given.derive_seed, 1, cache), self._judge)

    def _judge(self, outcome: Outcome) -> None:
        if outcome.verdict == Verdict.PROVED:
            return
        if outcome.verdict == ERROR:
            pytest.fail(error_line(outcome), pytrace=False)
        if outcome.step and outcome.item is None:
            pytest.skip(f"{outcome.verdict}, so there is nothing to prove")
        if outcome.verdict == Verdict.TESTED and self.config.option.derive_allow_tested:
            pytest.xfail("tested, but not proved")
        if outcome.item is None:
            pytest.fail(outcome.reason, pytrace=False)
        where = f"\n{outcome.place}: {outcome.name}" if outcome.line else ""
        pytest.fail(
            unstyle(paragraph(outcome, explain=outcome.verdict == Verdict.TESTED)) + where, pytrace=False
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        outcome = self.task.outcome
        return Path(outcome.file or self.path), (outcome.line or 1) - 1, self.name
