"""derive prove"""

from __future__ import annotations

from functools import partial
from pathlib import Path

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


@click.command(cls=options.FormulaCommand)
@click.argument("show", metavar="RELATION")
@options.hypothesis_options
@click.option("--split", multiple=True, metavar="RELATION", help="Hint: treat this case and its opposite.")
@click.option("--substitute", multiple=True, metavar="NAME=FORMULA", help="Hint: a change of variable.")
@options.set_option
@options.explain_option
@options.json_option
@options.timeout_option
@options.seed_option
@save_proofs_option
@options.force_option
@options.no_cache_option
def command(
    show: str,
    given: tuple[str, ...],
    integer: tuple[str, ...],
    let: tuple[str, ...],
    split: tuple[str, ...],
    substitute: tuple[str, ...],
    settings: tuple[str, ...],
    explain: bool,
    as_json: bool,
    timeout: float,
    seed: int,
    save_proofs: Path | None,
    force: bool,
    no_cache: bool,
) -> None:
    """Prove or refute one relation, in plain syntax or LaTeX.

    \b
    derive prove "log(1+x) <= x" --given "x > -1"
    """
    claim = Claim(show, given, integer, let, split=split, substitute=substitute)
    verdicts = run_and_print(
        tasks_of([Paper(entries=[Entry(claim.name, claim)]).set(settings)]),
        run_options(timeout, seed, None, no_cache),
        partial(json_line if as_json else paragraph, explain=explain),
        errors_too=as_json,
        proofs=ProofFolder(save_proofs, force) if save_proofs else None,
    )
    raise SystemExit(exit_status(verdicts))
