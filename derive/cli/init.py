"""derive init: what a manuscript offers to check."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from derive.cli import options
from derive.errors import InputError
from derive.formula.latex.lexer import NAME_IT
from derive.formula.latex.reader import ORDERS
from derive.formula.tree import Expr, Relation, subexpressions
from derive.paper.manuscript.document import Display, Manuscript
from derive.paper.parts import Entry
from derive.report.terminal import printable


def _comments(display: Display, relations: list[Relation], open_ranges: list[str]) -> list[str]:
    definitions = [f"{name} = {body}" for name, body in display.defined]
    if len(display.links) == len(relations) == 1 and relations[0].operators == ("==",):
        name, body = relations[0].sides
        if name.op == "var" and name.name not in body.variables and name.name in open_ranges:
            definitions, relations = [f"{name} = {body}"], []
    if not relations:
        return [f"% derive: assume let {definition}" for definition in definitions]
    comments = [f"% derive: given ...  % the range of {name}" for name in open_ranges]
    if any(link.sign.text in ORDERS for link in display.links):
        comments.append("% derive: depends ...  % what the constant may depend on, if anything")
    return [*comments, f"% derive: check {display.name}"]


def _counter(exponent: Expr) -> str:
    """The t of an exponent such as t or t + 1, or else ""."""
    parts = exponent.args if exponent.op == "add" else (exponent,)
    varying = [part for part in parts if part.variables]
    return varying[0].name if len(varying) == 1 and varying[0].op == "var" else ""


def _doubts(relations: list[Relation]) -> list[str]:
    """Powers that are written as iterates often are."""
    parts = (part for relation in relations for side in relation.sides for part in subexpressions(side))
    powers = [
        p for p in dict.fromkeys(parts) if p.op == "pow" and p.args[0].op == "var" and _counter(p.args[1])
    ]
    steps = Counter((power.args[0], _counter(power.args[1])) for power in powers)
    return [
        f"{base}^{counter} is read as a power; if it is an iterate, {NAME_IT}"
        for (base, counter), count in steps.items()
        if count > 1 or counter in ("t", "k") or ("_" in base.name and len(counter) == 1)
    ]


def _survey(display: Display | Entry) -> dict[str, Any]:
    found: dict[str, Any] = {"name": display.name, "file": display.file, "line": display.line}
    if isinstance(display, Entry):
        return found | {"read": [], "refused": [display.item.cause]}
    read, refused, relations = [], [], []
    known = display.standing + display.own
    for link in display.links:
        if isinstance(link.relation, Relation):
            left, sign, right = link.relation.links[0]
            conditions = ", ".join(link.conditions.phrases())
            shown = f"{left} {link.sign.text if link.sign.text in ORDERS else sign} {right}"
            read.append(f"{shown} for {conditions}" if conditions else shown)
            relations.append(link.relation)
            known += link.conditions
        else:
            refused.append(link.relation.cause)
    read += [f"{name} := {body}" for name, body in display.defined]
    variables = sorted(frozenset().union(*(relation.variables for relation in relations)))
    open_ranges = [
        name for name in variables if name not in known.names and name not in dict(display.defined)
    ]
    return found | {
        "read": read,
        "refused": list(dict.fromkeys(refused)) if read or refused else ["it defines what is not a number"],
        "doubts": _doubts(relations),
        "variables": variables,
        "marked": display.is_marked,
        "comments": [] if display.is_marked else _comments(display, relations, open_ranges),
    }


def _lines(found: dict[str, Any]) -> Iterator[str]:
    yield f"{found['file']}:{found['line']}: {found['name']}{' (marked)' if found.get('marked') else ''}"
    yield from (f"  reads as   {formula}" for formula in found["read"])
    yield from (f"  not read   {cause}" for cause in found["refused"])
    yield from (f"  in doubt   {doubt}" for doubt in found.get("doubts", ()))
    if found.get("variables"):
        yield f"  variables  {', '.join(found['variables'])}"
    yield from (f"    {comment}" for comment in found.get("comments", ()))


@click.command("init")
@click.argument("manuscript", type=click.Path(path_type=Path), metavar="FILE.tex")
@click.option("--all", "show_all", is_flag=True, help="Also list the displays that cannot be read, and why.")
@options.json_option
def command(manuscript: Path, show_all: bool, as_json: bool) -> None:
    """List a manuscript's readable displays, with the comments to add. The file is never changed."""
    if manuscript.suffix.lower() in (".toml", ".py", ".pdf"):
        raise InputError("expected a LaTeX file", (str(manuscript),))
    surveys = [_survey(display) for display in Manuscript(manuscript).displays(unmarked_too=True)]
    faults = [found for found in surveys if found["name"] == Manuscript.NO_DISPLAY]
    for found in surveys:
        if found["read"] or show_all or found["name"] == Manuscript.NO_DISPLAY:
            click.echo(json.dumps(found) if as_json else "\n".join(map(printable, _lines(found))) + "\n")
    if not as_json:
        read, total = sum(bool(found["read"]) for found in surveys), len(surveys) - len(faults)
        more = "; --all says why the others cannot" if read < total and not show_all else ""
        click.echo(f"{read} of {total} displays can be read, in whole or in part{more}.")
