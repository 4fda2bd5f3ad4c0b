"""derive constants"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

import click

from derive.cli import options
from derive.cli.targets import load_targets
from derive.errors import InputError
from derive.formula.latex.printer import Notation
from derive.formula.reading import read_name
from derive.paper.constants import ConstantValue, constants_of, evaluate_constants
from derive.paper.grid import DEFAULT_POINTS, tabulate
from derive.paper.parts import Constant, distinct
from derive.paper.range_file import RangeFile, read_range_file
from derive.paper.settings import read_settings
from derive.report import constants as ranges
from derive.report import constants_grid as grids


def _counts(texts: Sequence[str]) -> dict[str, int]:
    counts = {}
    for name, _, count in (text.rpartition("=") for text in texts):
        if not (count.strip().isdecimal() and len(count) < 20):
            raise InputError(f"expected a number of points, as N or NAME=N, but found '{count}'", ("--grid",))
        counts[name and read_name(name)] = int(count)
    return counts


def _split_targets(targets: Sequence[str]) -> tuple[RangeFile, list[str]]:
    files = {t: kept for t in targets if t.lower().endswith(".toml") and (kept := read_range_file(Path(t)))}
    if len(files) > 1:
        raise InputError("give one range file at a time")
    return next(iter(files.values()), RangeFile()), [target for target in targets if target not in files]


def _write(writers: ModuleType, data: object, form: str, notation: Notation) -> None:
    plain = {"table": writers.as_table, "json": writers.as_json, "csv": writers.as_csv}
    text = writers.as_latex(data, notation) if form == "latex" else plain[form](data)
    sys.stdout.writelines([text] if isinstance(text, str) else text)


def _on_grid(chosen: Sequence[Constant], counts: Mapping[str, int], form: str, notation: Notation) -> int:
    grid = tabulate(chosen, counts, 8 if form in ("json", "csv") else 5)
    _write(grids, grid, form, notation)
    return int(any(column.outside.any() for column in grid.columns))


def _on_range(values: Sequence[ConstantValue], form: str, notation: Notation) -> int:
    _write(ranges, values, form, notation)
    if any(value.outside or value.problem for value in values):
        return 1
    return 0 if all(value.settled for value in values) else 3


@click.command()
@options.targets_argument
@options.set_option
@click.option("--route", metavar="NAME", help="Only this route, such as textbook or sharp.")
@click.option(
    "--grid",
    multiple=True,
    is_flag=False,
    flag_value=str(DEFAULT_POINTS),
    metavar="[N|NAME=N]",
    help=f"Tabulate at N evenly spaced values of each range, or of that one.  [default N: {DEFAULT_POINTS}]",
)
@click.option(
    "--format", "form", type=click.Choice(["table", "json", "csv", "latex"]), help="[default: table]"
)
@options.json_option
@options.timeout_option
@options.jobs_option
def command(
    targets: tuple[str, ...],
    settings: tuple[str, ...],
    route: str | None,
    grid: tuple[str, ...],
    form: str | None,
    as_json: bool,
    timeout: float,
    jobs: int | None,
) -> None:
    """Show each constant's formula, and its value or its least and greatest values on a range.

    A FILE is a model of your own, or a TOML file of ranges with a [set] table.

    \b
    derive constants theorem-1 --set alpha=1 --set C_M=2 --set B=1
    derive constants --set alpha=1/2..4 --set C_M=16..100
    """
    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} contradict each other")
    form = "json" if as_json else form or "table"
    kept, others = _split_targets(targets)
    papers = load_targets(
        others or kept.statements, map(str, (kept.settings | read_settings(settings)).values())
    )
    chosen = constants_of(papers, route or kept.route)
    chosen = chosen if form in ("json", "csv") else distinct(chosen)
    if not chosen:
        click.echo("there are no constants here", err=True)
        return
    notation = {name: latex for paper in papers for name, latex in paper.notation.items()}
    if counts := kept.grid | _counts(grid):
        raise SystemExit(_on_grid(chosen if form == "json" else distinct(chosen), counts, form, notation))
    raise SystemExit(_on_range(evaluate_constants(chosen, timeout, jobs), form, notation))
