"""derive prove"""

from __future__ import annotations

import re
from typing import Any

import click

from derive.cli import options
from derive.cli.running import answer_and_exit, save_proofs_option
from derive.errors import InputError
from derive.formula.claim import Claim
from derive.paper.parts import Entry

ORDER = re.compile(r"\\(?:lesssim|gtrsim|asymp)(?![A-Za-z])|[≲≳≍]")
COMPARISONS = {r"\lesssim": r"\le", r"\gtrsim": r"\ge", r"\asymp": r"\le", "≲": "≤", "≳": "≥", "≍": "≤"}


def _question(claim: Claim, orders: list[str], large: str | None, depends: tuple[str, ...]) -> Any:
    """The claim itself, or the search for the constant or threshold that it asks for."""
    if not orders and not large:
        if depends:
            raise InputError(r"there is no \lesssim, \gtrsim, \asymp or --large", ("--depends",))
        return claim
    if orders and large:
        raise InputError("derive looks for one constant or one threshold at a time", ("--large",))
    from derive.solve.existence import EventualProblem, OrderProblem

    if large:
        return EventualProblem(claim, large, depends)
    return OrderProblem(claim, depends, both_ways=orders[0] in (r"\asymp", "≍"))


@click.command(cls=options.FormulaCommand)
@click.argument("show", metavar="RELATION")
@options.hypothesis_options
@click.option("--split", multiple=True, metavar="RELATION", help="Hint: treat this case and its opposite.")
@click.option("--substitute", multiple=True, metavar="NAME=FORMULA", help="Hint: a change of variable.")
@click.option("--large", metavar="NAME", help="Find from which value of NAME on the relation holds.")
@click.option("--depends", multiple=True, metavar="NAME", help="The constant or threshold may depend on it.")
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
    large: str | None,
    depends: tuple[str, ...],
    **run: Any,
) -> None:
    """Prove or refute one relation, in plain syntax or LaTeX.

    With \\lesssim, \\gtrsim or \\asymp, find the constant.

    \b
    derive prove "log(1+x) <= x" --given "x > -1"
    """
    if any(show.startswith("_", sign.end()) for sign in ORDER.finditer(show)):
        raise InputError("name the constant's parameters with --depends, not in a subscript", ("show",))
    # Padded, so that an error's column is that of the text as typed.
    compared = ORDER.sub(lambda sign: COMPARISONS[sign[0]].ljust(len(sign[0])), show)
    claim = Claim(compared, given, integer, let, split=split, substitute=substitute)
    question = _question(claim, ORDER.findall(show), large, depends)
    answer_and_exit(Entry(claim.name, question), **run)
