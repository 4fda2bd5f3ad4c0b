"""derive report"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from derive.cli import options
from derive.cli.running import print_errors, run_options, run_quietly
from derive.cli.targets import load_targets
from derive.paper.outcome import Outcome, exit_status, tally
from derive.paper.pool import Job, run_jobs
from derive.paper.runner import tasks_of
from derive.report.files import refuse_foreign, write_file
from derive.report.html import html_report
from derive.search.result import Result

PLOT_SECONDS = 20.0


def _svg(result: Result) -> bytes:
    from derive.report.canvas import figure_bytes
    from derive.report.plots import plot_claim

    return figure_bytes(plot_claim(result), "svg")


def _plots(outcomes: Sequence[Outcome], jobs: int | None) -> dict[int, bytes]:
    """Around each counterexample or tightest point. A claim that cannot be drawn goes without."""
    drawn = [
        (i, o.result) for i, o in enumerate(outcomes) if o.result and (o.result.witness or o.result.tightest)
    ]
    images = run_jobs((Job(_svg, (result,), PLOT_SECONDS) for _, result in drawn), jobs)
    return {drawn[position][0]: image for position, image in images if isinstance(image, bytes)}


@click.command()
@options.targets_argument
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write.",
)
@options.set_option
@options.timeout_option
@options.jobs_option
@options.seed_option
@options.force_option
@options.no_cache_option
def command(
    targets: tuple[str, ...],
    output: Path,
    settings: tuple[str, ...],
    timeout: float,
    jobs: int | None,
    seed: int,
    force: bool,
    no_cache: bool,
) -> None:
    """Check as `derive check` does, and write the results as one HTML file that works offline."""
    papers, run = load_targets(targets, settings), run_options(timeout, seed, jobs, no_cache)
    refuse_foreign(output, force)  # before the wait, not only after it
    checked = [(paper, run_quietly(tasks_of([paper]), run)) for paper in papers]
    everything = [outcome for _, outcomes in checked for outcome in outcomes]
    print_errors(everything)
    page = html_report([(paper, outcomes, _plots(outcomes, jobs)) for paper, outcomes in checked], run)
    write_file(output, page, force)
    verdicts = [outcome.verdict for outcome in everything]
    click.echo(f"{tally(verdicts)}; wrote {output}")
    raise SystemExit(exit_status(verdicts))
