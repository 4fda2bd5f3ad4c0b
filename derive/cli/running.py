"""What the commands that check things share: running tasks, and printing outcomes as they come."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

import click

from derive.paper.cache import cache_folder
from derive.paper.model import Paper
from derive.paper.outcome import ERROR, Outcome, exit_status
from derive.paper.parts import Entry
from derive.paper.runner import Options, Task, run_tasks, tasks_of
from derive.report.json_lines import json_line
from derive.report.proof_files import ProofFolder
from derive.report.terminal import Progress, error_line, paragraph, printable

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
    for file in proofs.remove_stale() if proofs else ():
        click.echo(f"removed {printable(str(file))}: its claim has changed or gone", err=True)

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


def run_quietly(tasks: Sequence[Task], run: Options) -> list[Outcome]:
    """With a progress bar, and nothing else printed."""
    outcomes: list[Outcome] = []
    with Progress(len(tasks)) as progress:
        run_tasks(tasks, run, outcomes.append, progress.advance)
    return outcomes


def print_errors(outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes:
        if outcome.verdict == ERROR:
            click.echo(error_line(outcome), err=True)


def answer_and_exit(
    entry: Entry,
    *,
    settings: Sequence[str],
    explain: bool,
    as_json: bool,
    timeout: float,
    seed: int,
    save_proofs: Path | None,
    force: bool,
    no_cache: bool = True,
) -> NoReturn:
    """For a command that asks one question. The keywords are those that its options pass."""
    papers = [Paper(entries=[entry]).set(settings)]
    verdicts = run_and_print(
        tasks_of(papers),
        run_options(timeout, seed, None, no_cache),
        partial(json_line if as_json else paragraph, explain=explain),
        errors_too=as_json,
        proofs=ProofFolder(save_proofs, papers, force) if save_proofs else None,
    )
    raise SystemExit(exit_status(verdicts))
