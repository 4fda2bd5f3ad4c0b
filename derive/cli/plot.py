"""derive plot"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import derive
from derive import classification
from derive.cli import options, simulate
from derive.cli.targets import is_file, load_targets
from derive.errors import InputError
from derive.formula.claim import Claim
from derive.paper.model import Paper
from derive.paper.parts import Entry
from derive.report.files import write_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EXAMPLE_RANGE = ("alpha=1/4..4", "C_M=16")


@click.group()
def command() -> None:
    """Draw a figure as PDF, SVG or PNG, by the ending of -o FILE."""


def _written(draw: Callable[..., Axes]) -> Callable[..., None]:
    """Give a function that draws the options that say where its figure goes."""

    @options.force_option
    @click.option(
        "--output", "-o", required=True, type=Path, metavar="FILE", help="A .pdf, .svg or .png file."
    )
    @wraps(draw)
    def write(output: Path, force: bool, **choices: Any) -> None:
        from derive.report.canvas import METADATA, figure_bytes

        if (format := output.suffix.lower().removeprefix(".")) not in METADATA:
            raise InputError("expected a name that ends in .pdf, .svg or .png", (str(output),))
        write_file(output, figure_bytes(draw(**choices), format), force)

    return write


def _family_options(draw: options.F) -> options.F:
    points = click.option(
        "--points", type=int, metavar="N", help="Levels.  [default: 120, or 24 if simulated]"
    )
    return click.argument("family", default="two-point")(points(simulate.experiment_options(draw)))


def _experiment(family: str, points: int | None, **choices: Any) -> classification.Experiment:
    usual = 120 if family == "two-point" and choices["repetitions"] is None else 24
    return simulate.run(family, usual if points is None else points, **choices)


@command.command()
@_written
@_family_options
def confidence(**choices: Any) -> Axes:
    """P(excess risk >= lambda) between its bounds. FAMILY is as in `derive simulate`."""
    return classification.plot_confidence(_experiment(**choices))


@command.command()
@_written
@_family_options
def exponent(**choices: Any) -> Axes:
    """-log P/n against lambda, with the slope theta. FAMILY is as in `derive simulate`."""
    return classification.plot_exponent(_experiment(**choices))


@command.command()
@_written
@options.set_option
def rates(settings: tuple[str, ...]) -> Axes:
    """The rate over (alpha, r), with the fast-rate boundary."""
    return classification.plot_rates(settings)


@command.command()
@_written
@click.argument("name", default="c")
@options.targets_argument
@options.set_option
def constant(name: str, targets: tuple[str, ...], settings: tuple[str, ...]) -> Axes:
    """A constant over a range, on each route. Set one parameter to a range, and the others to values.

    \b
    derive plot constant D theorem-1 --set alpha=1/2..4 --set C_M=16 --set B=100 -o D.pdf
    """
    papers = load_targets(targets, settings if settings or targets else EXAMPLE_RANGE)
    statements = [statement for paper in papers for statement in paper.selected]
    having = [s for s in statements if any(constant.name == name for constant in s.constants)]
    if not (having or len(statements) == 1):
        raise InputError(f"there is no constant '{name}'; `derive constants` lists them")
    return derive.plot_constant((having or statements)[0], name)


@command.command(cls=options.FormulaCommand)
@_written
@click.argument("source", metavar="RELATION|ID|FILE")
@click.argument("name", required=False)
@options.hypothesis_options
@click.option("--along", metavar="NAME", help="The variable on the horizontal axis.")
@options.set_option
@options.timeout_option
@options.seed_option
def claim(
    source: str,
    name: str | None,
    along: str | None,
    settings: tuple[str, ...],
    timeout: float,
    seed: int,
    **hypotheses: Any,
) -> Axes:
    """A claim's sides around its counterexample or tightest point.

    The claim is a relation, or the entry or step NAME of a file or of a statement of the paper.

    \b
    derive plot claim "log(1+x) <= x - x^2/2" --given "x > 0" -o claim.pdf
    derive plot claim kl-chi2 bound --set k=2 -o claim.pdf
    """
    if name is None and not is_file(source):
        papers = [Paper(entries=[Entry("claim", Claim(source, **hypotheses))]).set(settings)]
    elif any(hypotheses.values()):
        raise InputError("--given, --integer and --let go with a relation; use --set to change a range")
    else:
        papers = load_targets([source], settings)
    return derive.plot_claim(derive.prove(_named(papers, name), timeout=timeout, seed=seed), along=along)


def _named(papers: list[Paper], name: str | None) -> Claim:
    items: dict[str, Any] = {entry.name: entry.item for paper in papers for entry in paper.entries}
    items |= {step.name: step.claim for paper in papers for step in paper.steps}
    items = {key: item for key, item in items.items() if isinstance(item, Claim | InputError)}
    matches = [key for key in items if name in (None, key, key.partition("/")[2])]
    if len(matches) != 1:
        raise InputError(f"name one of the claims: {', '.join(items) or 'there is none'}")
    if isinstance(item := items[matches[0]], InputError):
        raise item
    return item
