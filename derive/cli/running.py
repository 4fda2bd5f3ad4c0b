"""What `check`, `prove` and `report` share: their options, and printing outcomes as they come."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from derive.paper.cache import cache_folder
from derive.paper.outcome import ERROR, Outcome
from derive.paper.runner import Options, Task, run_tasks
from derive.report.proof_files import ProofFolder
from derive.report.terminal import Progress, error_line

save_proofs_option = click.option(
    "--save-proofs",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write each proof there as JSON, for `derive verify`.",
)


def run_options(timeout: float, seed: int, jobs: int | None, no_cache: bool) -> Options:
    return Options(timeout, seed, jobs, None if no_cache else cache_folder())


def run_and_print(
    tasks: Sequence[Task],
    run: Options,
    render: Callable[[Outcome], str],
    errors_too: bool,
    proofs: ProofFolder | None,
) -> list[str]:
    """The verdicts, in order. Bad input goes to standard error, and with `errors_too` is rendered as well."""
    verdicts = []

    def deliver(outcome: Outcome) -> None:
        verdicts.append(outcome.verdict)
        if outcome.verdict == ERROR:
            progress.echo(error_line(outcome), err=True)
        if outcome.verdict != ERROR or errors_too:
            progress.echo(render(outcome))
        if proofs:
            proofs.save(outcome)

    with Progress(len(tasks)) as progress:
        run_tasks(tasks, run, deliver, progress.advance)
    return verdicts
