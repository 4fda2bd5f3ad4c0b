"""Steps as they are written, and the claims that they become on each route under the settings."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.tree import Relation
from derive.paper.parts import Step, StepKind
from derive.paper.scope import Unavailable, variables_of

if TYPE_CHECKING:
    from derive.paper.statement import Statement


@dataclass(frozen=True)
class Draft:
    name: str
    kind: StepKind
    text: str
    route: str = ""
    when: tuple[str, ...] = ()
    use: tuple[str, ...] = ()  # "statement" or "statement/step"
    claim: Claim | None = None
    any: tuple[str, ...] = ()
    source: str = ""
    chain: bool = True  # whether each link is a claim of its own


def resolve(statement: Statement, draft: Draft) -> list[Step]:
    """One step for each link, and for each route where the routes differ."""
    routes = [draft.route] if draft.route else statement.routes
    found = {route: steps for route in routes if (steps := _on_route(statement, draft, route))}
    if not (found or statement.paper.settings) and statement.scope(routes[0], draft.when).applies(draft.when):
        raise InputError("on no route do all its constants have a formula", (f"{statement.id}/{draft.name}",))
    first = next(iter(found.values()), [])
    if (
        not draft.route
        and len(found) >= len(statement.paper.routes)
        and all(s == first for s in found.values())
    ):
        return first
    return [_marked(step, route, len(found) > 1) for route, steps in found.items() for step in steps]


def _on_route(statement: Statement, draft: Draft, route: str) -> list[Step]:
    scope = statement.scope(route, draft.when)
    if not scope.applies(draft.when):
        return []
    references = [reference.partition("/") for reference in draft.use]
    used = {id for id, _, _ in references}
    step = Step(f"{statement.id}/{draft.name}", statement.id, draft.kind, draft.text, source=draft.source)
    if not (written := draft.claim):
        return [replace(step, rests_on=statement.others(used))]
    try:
        context = scope.context(written.variables, draft.any)
    except Unavailable:
        return []
    step = replace(step, rests_on=statement.others(used | context.statements))
    earlier = [s for id, _, name in references if name for s in statement.paper[id].steps_named(name)]
    lemmas = [s.claim for s in earlier if s.claim and s.route in ("", route)]
    hints: dict[str, Any] = {"use": lemmas, "split": written.split, "substitute": written.substitute}
    links = [Relation.of(*link) for link in written.show.links] if draft.chain else [written.show]
    given = list(dict.fromkeys([*context.given, *written.given]))
    let = [*context.let.items(), *written.let]
    steps = []
    for index, link in enumerate(links, 1):
        name = f"{step.name}/{index}" if len(links) > 1 else step.name
        present = variables_of([link, *given, *(body for _, body in let)]) - context.let.keys()
        integer = [n for n in dict.fromkeys([*context.integer, *written.integer]) if n in present]
        claim = Claim(link, given, integer, let, name, **hints)
        steps.append(replace(step, name=name, claim=claim, text=draft.text if index == 1 else ""))
    return steps


def _marked(step: Step, route: str, in_name: bool) -> Step:
    name = f"{step.name}@{route}" if in_name else step.name
    if claim := step.claim:
        region = (claim.given, claim.integer, claim.let)
        claim = Claim(
            claim.show, *region, name, use=claim.use, split=claim.split, substitute=claim.substitute
        )
    return replace(step, name=name, route=route, claim=claim)
