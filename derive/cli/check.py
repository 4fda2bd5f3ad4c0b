"""derive check"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from time import monotonic

import click

from derive.cli import options
from derive.cli.running import run_and_print, run_options, save_proofs_option
from derive.cli.targets import is_file, load_targets
from derive.paper.model import Paper
from derive.paper.outcome import exit_status, tally
from derive.paper.runner import tasks_of
from derive.report.json_lines import json_line
from derive.report.proof_files import ProofFolder
from derive.report.terminal import Table, statement_rows


def _summarise(papers: Sequence[Paper], verdicts: Sequence[str], seconds: float) -> None:
    remaining = iter(verdicts)
    for paper in papers:
        names = [step.name for step in paper.steps]
        own = list(islice(remaining, len(tasks_of([paper]))))
        if rows := statement_rows(paper, dict(zip(names, own, strict=False))):
            click.echo("\n".join(["", *rows]))
    click.echo(f"\n{tally(verdicts) or 'nothing to check'} in {seconds:.1f} s")


@click.command()
@options.targets_argument
@options.set_option
@options.explain_option
@options.json_option
@options.timeout_option
@options.jobs_option
@options.seed_option
@save_proofs_option
@options.force_option
@options.no_cache_option
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved, until Ctrl-C.")
def command(
    targets: tuple[str, ...],
    settings: tuple[str, ...],
    explain: bool,
    as_json: bool,
    timeout: float,
    jobs: int | None,
    seed: int,
    save_proofs: Path | None,
    force: bool,
    no_cache: bool,
    watch: bool,
) -> None:
    """Check claim files and models (.toml, .py), manuscripts (.tex), or statements by ID.

    With no target, check the whole of the paper on the accuracy of classification.
    """

    def check() -> int:
        started = monotonic()
        papers = load_targets(targets, settings)
        tasks = tasks_of(papers)
        table = Table([task.outcome for task in tasks], explain)
        verdicts = run_and_print(
            tasks,
            run_options(timeout, seed, jobs, no_cache),
            partial(json_line, explain=explain) if as_json else table.row,
            errors_too=as_json,
            proofs=ProofFolder(save_proofs, papers, force) if save_proofs else None,
        )
        if not as_json:
            _summarise(papers, verdicts, monotonic() - started)
        return exit_status(verdicts)

    if not watch:
        raise SystemExit(check())
    from derive.cli.watch import repeat_on_save

    repeat_on_save(check, [Path(target) for target in targets if is_file(target)])
