"""derive latex"""

from __future__ import annotations

from pathlib import Path

import click

from derive.cli import options
from derive.cli.running import print_errors, run_options
from derive.cli.targets import load_targets
from derive.paper.outcome import ERROR, exit_status, tally
from derive.paper.runner import tasks_of
from derive.paper.storage import inputs, is_among
from derive.report.files import is_ours, refuse_foreign, write_files
from derive.report.latex import WRITERS, check_papers, latex_files
from derive.report.terminal import Progress


def _is_current(path: Path, content: str) -> bool:
    """Line ends do not count, as version control may convert them."""
    try:
        return path.read_text(encoding="utf-8-sig") == content
    except (OSError, UnicodeDecodeError):
        return False


@click.command()
@options.targets_argument
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="latex",
    show_default=True,
    metavar="DIR",
    help="The folder to write to.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if the files there are stale.")
@options.set_option
@options.timeout_option
@options.jobs_option
@options.seed_option
@options.force_option
@options.no_cache_option
def command(
    targets: tuple[str, ...],
    output: Path,
    check: bool,
    settings: tuple[str, ...],
    timeout: float,
    jobs: int | None,
    seed: int,
    force: bool,
    no_cache: bool,
) -> None:
    """Write rates.tex, macros.tex and a standalone paper.tex with the statements, steps and proofs."""
    papers = load_targets(targets, settings)
    for name in () if check else WRITERS:
        path = output / name
        # A manuscript inputs the macros and rates that we wrote for it, and those are ours to renew.
        if is_ours(path) and not is_among(path, map(Path, targets)):
            inputs.difference_update([file for file in inputs if is_among(path, [file])])
        refuse_foreign(path, force)  # before the wait, not only after it
    with Progress(len(tasks_of(papers))) as progress:
        everything = check_papers(papers, run_options(timeout, seed, jobs, no_cache), progress.advance)
    outcomes = [outcome for checked in everything for outcome in checked.outcomes]
    print_errors(outcomes)
    files = {output / name: content for name, content in latex_files(everything).items()}
    verdicts = [outcome.verdict for outcome in outcomes]
    stale = [str(path) for path, content in files.items() if check and not _is_current(path, content)]
    if check:
        done = f"stale: {', '.join(stale)}" if stale else f"{output} is up to date"
    else:
        write_files(files, force)
        done = f"wrote {', '.join(map(str, files))}"
    click.echo(f"{tally(verdicts) or 'nothing to check'}; {done}")
    raise SystemExit(1 if stale and ERROR not in verdicts else exit_status(verdicts))
