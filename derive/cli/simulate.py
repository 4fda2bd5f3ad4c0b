"""derive simulate"""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import click

from derive import classification
from derive.cli import options
from derive.paper.pool import available_cores
from derive.report.terminal import Progress

if TYPE_CHECKING:
    from derive.classification import Experiment


def experiment_options(command: options.F) -> options.F:
    """The options that `run` takes."""
    for option in (
        click.option("--no-tilt", is_flag=True, help="Do not use importance sampling."),
        click.option("--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="[default: one a core]"),
        options.seed_option,
        click.option("--repetitions", type=int, metavar="N", help="Samples to draw.  [default: 10000]"),
        options.set_option,
    ):
        command = option(command)
    return command


def run(
    family: str,
    points: int,
    settings: tuple[str, ...],
    repetitions: int | None,
    seed: int,
    jobs: int | None,
    no_tilt: bool,
) -> Experiment:
    with Progress(100) as bar, ThreadPoolExecutor(jobs or available_cores()) as executor:

        def show(percent: int, _total: int) -> None:
            while bar.done < percent:
                bar.advance()

        return classification.run_experiment(
            family,
            settings,
            points=points,
            repetitions=repetitions,
            seed=seed,
            tilt=not no_tilt,
            executor=executor,
            progress=show,
        )


@click.command()
@click.argument("family")
@experiment_options
@click.option("--points", default=8, show_default=True, metavar="N", help="Places along a range.")
@options.json_option
def command(family: str, as_json: bool, **choices: Any) -> None:
    """Print P(excess risk >= lambda) beside its bounds, and exit with 1 if one is violated.

    \b
    FAMILY      parameters, of which one may be a range
    two-point   alpha, C_M, n, h or lambda, B, r   (exact; also simulated with --repetitions)
    hypercube   alpha, C_M, C, c_2, b, n, delta or lambda, B, r
    threshold   alpha, C_M, beta, cells, n, lambda, B, r
    lipschitz   alpha, C_M, beta, L, cells, n, lambda

    \b
    derive simulate two-point --set alpha=1 --set C_M=2 --set h=1/4 --set n=100
    """
    experiment = run(family, **choices)
    if as_json:
        for row in experiment.rows:
            click.echo(json.dumps({"family": family} | row.to_json()))
    else:
        click.echo(str(experiment))
    raise SystemExit(1 if experiment.violated else 0)
