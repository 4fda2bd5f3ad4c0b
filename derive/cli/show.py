"""derive show"""

from __future__ import annotations

import click

from derive.cli import options
from derive.cli.running import run_options, run_quietly
from derive.cli.targets import load_targets
from derive.errors import InputError
from derive.paper.model import Paper
from derive.paper.outcome import Outcome
from derive.paper.outline import outline
from derive.paper.prose import plain
from derive.paper.runner import Options, Task


def _contents(paper: Paper) -> str:
    width = max(len(statement.id) for statement in paper.selected) + 2
    rows = (
        f"{s.id:<{width}}{plain(s.title)} {' '.join(f'({n})' for n in s.equations)}".rstrip()
        for s in paper.selected
    )
    return "\n".join([plain(paper.title), "", *rows])


def _verdicts(paper: Paper, run: Options) -> dict[str, str]:
    """Of the selected statements, and of all that they rest on."""
    ids = dict.fromkeys(id for statement in paper.selected for id in (statement.id, *statement.foundations))
    steps = [step for id in ids for step in paper[id].steps if step.claim]
    tasks = [Task(Outcome(step.name, "unknown", step.claim)) for step in steps]
    return {outcome.name: outcome.verdict for outcome in run_quietly(tasks, run)}


@click.command()
@options.targets_argument
@options.set_option
@click.option("--no-check", is_flag=True, help="Do not check the steps; leave out verdicts and status.")
@options.timeout_option
@options.jobs_option
@options.seed_option
@options.no_cache_option
def command(
    targets: tuple[str, ...],
    settings: tuple[str, ...],
    no_check: bool,
    timeout: float,
    jobs: int | None,
    seed: int,
    no_cache: bool,
) -> None:
    """Print a statement, its steps with their verdicts, and what it rests on.

    An ID is a statement's, or the number of an equation. With no target, list the paper's statements.
    """
    blocks = []
    for paper in load_targets(targets, settings):
        if not paper.selected:
            raise InputError("it has no statements to show; `derive check` lists its entries", (paper.file,))
        if not targets:
            blocks.append(_contents(paper))
            continue
        verdicts = None if no_check else _verdicts(paper, run_options(timeout, seed, jobs, no_cache))
        blocks += [outline(statement, verdicts) for statement in paper.selected]
    click.echo("\n\n\n".join(blocks))
