"""derive bound"""

from __future__ import annotations

import json
from collections.abc import Iterator
from decimal import Decimal

import click

from derive.cli import options
from derive.cli.targets import is_file, load_targets
from derive.errors import InputError
from derive.paper.bounds import QUANTITIES, Guarantee, bound


def _table(guarantees: list[Guarantee]) -> Iterator[str]:
    rows: list[tuple[str, ...]] = [("route", *QUANTITIES)]
    notes = [""]
    for each in guarantees:
        numbers = (f"{Decimal(v):,g}" if v is not None else "-" for v in (each.n, each.lambda_, each.failure))
        rows.append((each.route or "upper", *numbers))
        tuning = [f"{name} = {value:g}" for name, value in each.tuning.items()]
        notes.append(each.reason or "; ".join(filter(None, [each.text, *tuning])))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for (route, *cells), note in zip(rows, notes, strict=True):
        yield "  ".join([route.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), note]).rstrip()


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="[FILE] ID")
@options.set_option
@options.json_option
def command(targets: tuple[str, ...], settings: tuple[str, ...], as_json: bool) -> None:
    """Set a statement's parameters and two of n, lambda and failure; get the third, certified.

    Each route gives a value that suffices. The route "lower" gives one that no method improves on.
    """
    statements = [statement for paper in load_targets(targets) for statement in paper.selected]
    if all(map(is_file, targets)):
        statements = [statement for statement in statements if statement.bounds]
    if len(statements) != 1:
        raise InputError("name one statement that has a bound")
    guarantees = bound(statements[0], settings)
    if as_json:
        applying = [each for each in guarantees if each.route != "lower" or not each.reason]
        records = (each.to_json() for each in applying or guarantees)
        click.echo("\n".join(map(json.dumps, records)))
    else:
        click.echo("\n".join(_table(guarantees)))
