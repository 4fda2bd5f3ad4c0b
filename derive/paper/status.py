"""How far a statement is established, from the verdicts of its steps and of those below it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from derive.paper.parts import Status, StepKind

if TYPE_CHECKING:
    from derive.paper.statement import Statement


def status_of(statement: Statement, verdicts: Mapping[str, str]) -> Status:
    below = [statement.paper[id] for id in statement.foundations]
    found = {verdicts.get(step.name) for step in statement.steps if step.claim}
    if found & {"refuted", "undefined", "vacuous"}:
        return Status.FAILED
    if not _steps_stand(statement, verdicts):
        return Status.OPEN
    if not all(_steps_stand(each, verdicts) for each in below):
        return Status.STEPS_PROVED if found else Status.OPEN
    if not found:
        return Status.CITED if all(s.kind == StepKind.CITED for s in statement.steps) else Status.ARGUED
    outright = all(step.claim for each in (statement, *below) for step in each.steps)
    return Status.PROVED if outright else Status.CONDITIONAL


def _steps_stand(statement: Statement, verdicts: Mapping[str, str]) -> bool:
    """It has steps, all could be read, and the analytic ones are proved."""
    steps = statement.steps
    return (
        bool(steps) and statement.complete and all(verdicts.get(s.name) == "proved" for s in steps if s.claim)
    )
