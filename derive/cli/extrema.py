"""derive sup, derive inf and derive best"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import click

from derive.cli import options
from derive.cli.running import answer_and_exit, save_proofs_option
from derive.formula.claim import Claim
from derive.paper.parts import Entry
from derive.solve.best import BestProblem
from derive.solve.extrema import ExtremumProblem

Names = tuple[str, ...]


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    in_terms_of = click.option(
        "--in-terms-of",
        multiple=True,
        callback=options.split_names,
        metavar="NAME",
        help="Find the answer as a formula of this parameter; repeatable.",
    )
    shared: list[Callable[[Any], Any]] = [
        options.hypothesis_options, in_terms_of, options.set_option, options.explain_option,
        options.json_option, options.timeout_option, options.seed_option, save_proofs_option,
        options.force_option,
    ]  # fmt: skip
    for option in reversed(shared):
        command = option(command)
    return command


def _extremum_command(kind: Literal["sup", "inf"], noun: str, example: str) -> click.Command:
    help = f"Enclose the {noun} of a formula for certain.\n\n\b\nderive {kind} {example}"

    @click.command(kind, cls=options.FormulaCommand, help=help)
    @click.argument("expression", metavar="FORMULA")
    @_shared_options
    def command(
        expression: str, given: Names, integer: Names, let: Names, in_terms_of: Names, **run: Any
    ) -> None:
        problem = ExtremumProblem(kind, expression, given, integer, let, kind, in_terms_of)
        answer_and_exit(Entry(problem.name, problem), **run)

    return command


sup = _extremum_command("sup", "supremum", '"log(n)/sqrt(n)" --given "n >= 1"')
inf = _extremum_command("inf", "infimum", '"x*log(x)" --given "x > 0"')


@click.command(cls=options.FormulaCommand)
@click.argument("unknown")
@click.argument("show", metavar="RELATION")
@_shared_options
def best(
    unknown: str, show: str, given: Names, integer: Names, let: Names, in_terms_of: Names, **run: Any
) -> None:
    """Find the least or greatest UNKNOWN for which a relation holds; for an integer, from which value on.

    \b
    derive best C "cosh(x) <= exp(C*x^2)"
    derive best n "log(n)^2 <= sqrt(n)" --integer n --given "n >= 1"
    """
    problem = BestProblem(Claim(show, given, integer, let, "best"), unknown, in_terms_of)
    answer_and_exit(Entry(problem.name, problem), **run)
