"""derive sup, derive inf and derive best"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import click

from derive.cli import options
from derive.cli.running import run_and_print, run_options, save_proofs_option
from derive.formula.claim import Claim
from derive.paper.model import Paper
from derive.paper.outcome import exit_status
from derive.paper.parts import Entry
from derive.paper.runner import tasks_of
from derive.report.json_lines import json_line
from derive.report.proof_files import ProofFolder
from derive.report.terminal import paragraph
from derive.solve.best import BestProblem
from derive.solve.extrema import ExtremumProblem
from derive.solve.problem import Problem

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


def _run(
    problem: Problem,
    settings: Names,
    explain: bool,
    as_json: bool,
    timeout: float,
    seed: int,
    save_proofs: Path | None,
    force: bool,
) -> None:
    verdicts = run_and_print(
        tasks_of([Paper(entries=[Entry(problem.name, problem)]).set(settings)]),
        run_options(timeout, seed, None, no_cache=True),
        partial(json_line if as_json else paragraph, explain=explain),
        errors_too=as_json,
        proofs=ProofFolder(save_proofs, force) if save_proofs else None,
    )
    raise SystemExit(exit_status(verdicts))


def _extremum_command(kind: Literal["sup", "inf"], noun: str, example: str) -> click.Command:
    help = f"Enclose the {noun} of a formula for certain.\n\n\b\nderive {kind} {example}"

    @click.command(kind, cls=options.FormulaCommand, help=help)
    @click.argument("expression", metavar="FORMULA")
    @_shared_options
    def command(
        expression: str, given: Names, integer: Names, let: Names, in_terms_of: Names, **run: Any
    ) -> None:
        _run(ExtremumProblem(kind, expression, given, integer, let, kind, in_terms_of), **run)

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
    _run(BestProblem(Claim(show, given, integer, let, "best"), unknown, in_terms_of), **run)
