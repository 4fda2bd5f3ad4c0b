"""A statement as plain text: what it says, its constants, its steps and what it rests on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from textwrap import fill
from typing import TYPE_CHECKING

from derive.paper.parts import Step, distinct
from derive.paper.prose import plain
from derive.paper.scope import variables_of

if TYPE_CHECKING:
    from derive.paper.statement import Statement

WIDTH = 100


def outline(statement: Statement, verdicts: Mapping[str, str] | None = None) -> str:
    """With `verdicts`, of its steps and those below it, each step's verdict and the status are shown too."""
    sections = {
        "Equations": [_wrapped(f"({n}) {plain(text)}", 2, 4) for n, text in statement.equations.items()],
        "Parameters": list(_parameters(statement)),
        "Constants": list(_constants(statement)),
        "Steps": [line for step in statement.steps for line in _step(step, verdicts)],
        "Rests on": list(_foundations(statement, verdicts)),
    }
    heading = statement.id + f": {plain(statement.title)}" * (statement.title != statement.id)
    blocks = [heading, _wrapped(plain(statement.text), 0)]
    blocks += ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
    blocks += [f"Status: {statement.status(verdicts)}"] if verdicts is not None else []
    return "\n\n".join(filter(None, blocks))


def _wrapped(text: str, indent: int, hanging: int = 0) -> str:
    first, rest = " " * indent, " " * (indent + hanging)
    return fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _described(formula: str, text: str) -> str:
    return _wrapped(formula + f"  ({plain(text)})" * bool(text), 2, 4)


def _parameters(statement: Statement) -> Iterator[str]:
    used = variables_of(constant.expression for constant in statement.constants)
    used.update(*(step.claim.variables for step in statement.steps if step.claim))
    scope = statement.scope(statement.routes[0])
    for name, (symbol, *_) in statement.symbols.items():
        setting = statement.paper.settings.get(name)
        if setting:
            yield _described(f"{setting}, as set", symbol.text)
        elif not scope.symbol(name).formulas and (name in used or symbol.statement == statement.id):
            facts = [*map(str, symbol.range or [name]), *["an integer"] * symbol.integer]
            yield _described(
                ", ".join(facts + [f"by default {symbol.default}"] * bool(symbol.default)), symbol.text
            )
    yield from (_described(str(assumption), "assumed") for assumption in scope.assumptions)


def _constants(statement: Statement) -> Iterator[str]:
    described: set[str] = set()
    for constant in distinct(statement.constants):
        forms = dict.fromkeys(map(str, (constant.name, constant.formula, constant.closed_form)))
        short = [form for index, form in enumerate(forms) if index < 2 or len(form) <= WIDTH]
        route = f"[{constant.route_label}] " * bool(constant.route_label)
        given = f"  for {', '.join(map(str, constant.given))}" * bool(constant.given)
        yield _described(route + " = ".join(short) + given, constant.text * (constant.name not in described))
        if broken := constant.broken_hypothesis(statement.paper.settings):
            yield _wrapped(f"outside the hypothesis {broken}", 6, 2)
        described.add(constant.name)


def _step(step: Step, verdicts: Mapping[str, str] | None) -> Iterator[str]:
    verdict = verdicts.get(step.name, "unchecked") if step.claim and verdicts is not None else step.kind
    route = f" [{step.route}]" * bool(step.route and "@" not in step.name)
    yield f"  {verdict:<10}{step.name.partition('/')[2]}{route}"
    parts = (plain(step.text), str(step.claim or ""), f"Source: {plain(step.source)}" * bool(step.source))
    yield from (_wrapped(part, 12, 2) for part in parts if part)


def _foundations(statement: Statement, verdicts: Mapping[str, str] | None) -> Iterator[str]:
    below, direct = statement.foundations, statement.rests_on
    for id in sorted(below, key=lambda id: id not in direct):
        facts = ["indirectly"] * (id not in direct)
        facts += [statement.paper[id].status(verdicts)] if verdicts is not None else []
        yield f"  {id:<{max(map(len, below)) + 2}}{': '.join(facts)}".rstrip()
