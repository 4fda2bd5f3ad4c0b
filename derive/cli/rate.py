"""derive rate"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress

import click

from derive.cli import options
from derive.errors import InputError
from derive.formula.reading import read_relation
from derive.paper.loading import with_settings
from derive.paper.model import Paper
from derive.paper.outcome import exit_status
from derive.paper.parts import Entry
from derive.paper.pool import Lost, run_job
from derive.search.result import Verdict
from derive.solve.rates import Rate, RateComparison, RateProblem, solve_rate
from derive.solve.rates.solver import compare_problems


def _is_relation(formula: str) -> bool:
    with suppress(InputError):
        return bool(read_relation(formula))
    return any(sign in formula for sign in "=<>≤≥")


def _with_settings(problems: list[RateProblem], settings: tuple[str, ...]) -> list[RateProblem]:
    (paper,) = with_settings([Paper(entries=[Entry(p.name, p) for p in problems])], list(settings))
    for entry in paper.entries:
        if isinstance(entry.item, InputError):
            raise entry.item
    return [entry.item for entry in paper.entries]


@click.command(cls=options.FormulaCommand)
@click.argument("formula")
@click.option(
    "--over",
    multiple=True,
    callback=options.split_names,
    metavar="NAME",
    help="A positive tuning variable, or the unknown; repeatable.",
)
@click.option("--large", default="n", show_default=True, metavar="NAME", help="What tends to infinity.")
@options.hypothesis_options
@click.option("--versus", metavar="FORMULA", help="Say exactly when the rate is faster than this order.")
@options.set_option
@click.option("--latex", "as_latex", is_flag=True, help="Print the answer as LaTeX.")
@options.json_option
@options.timeout_option
def command(
    formula: str,
    over: tuple[str, ...],
    large: str,
    given: tuple[str, ...],
    integer: tuple[str, ...],
    let: tuple[str, ...],
    versus: str | None,
    settings: tuple[str, ...],
    as_latex: bool,
    as_json: bool,
    timeout: float,
) -> None:
    """Find the best order of FORMULA over the tuning variables. For an equation, find its fixed point."""
    if as_json and as_latex:
        raise InputError("choose one of --json and --latex")
    build = RateProblem.of_fixed_point if _is_relation(formula) else RateProblem
    problems = [build(formula, over, large, given, let, "rate", integer)]
    if versus is not None:
        try:
            problems.append(RateProblem(versus, (), large, let=let))
        except InputError as error:
            raise InputError(error.cause, ("versus", *error.place[1:])) from None
    problems = _with_settings(problems, settings)
    solve: Callable[..., Rate | RateComparison] = compare_problems if problems[1:] else solve_rate
    answer = run_job(solve, *problems, timeout, seconds=timeout)
    if isinstance(answer, Lost):
        answer = Rate(problems[0], Verdict.UNKNOWN, reason=answer.reason, seconds=answer.seconds)
    click.echo(json.dumps(answer.to_json()) if as_json else answer.to_latex() if as_latex else str(answer))
    raise SystemExit(exit_status([answer.verdict]) if isinstance(answer, Rate) else 0)
