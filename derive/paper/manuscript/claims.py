"""Make a claim or a problem of a link, with the hypotheses that bear on it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from derive.formula.claim import Claim
from derive.formula.latex.reader import ORDERS
from derive.formula.latex.tokens import Unreadable
from derive.formula.tree import Expr, Relation, variable
from derive.paper.manuscript.conditions import Conditions
from derive.paper.manuscript.links import Link
from derive.paper.manuscript.notes import is_stated


def _definitions(names: Iterable[str], let: list[tuple[str, Expr]]) -> list[tuple[str, Expr]]:
    """The definitions that these names need, each after those that it uses."""
    bodies, ordered, seen = dict(let), [], set()
    stack = [(name, False) for name in sorted(names, reverse=True)]
    while stack:
        name, is_ready = stack.pop()
        if is_ready:
            ordered += [definition for definition in dict.fromkeys(let) if definition[0] == name]
        elif name in bodies and name not in seen:
            seen.add(name)
            stack += [(name, True), *((used, False) for used in sorted(bodies[name].variables, reverse=True))]
    return ordered


def item_of(name: str, relation: Relation, link: Link, own: Conditions, standing: Conditions) -> Any:
    """A Claim or a problem. Of the standing assumptions it takes those that bear on its variables."""
    own = own + link.conditions
    let, given, unused = standing.let + own.let, own.given, standing.given
    while True:
        names = relation.variables.union(*(hypothesis.variables for hypothesis in given))
        needed = _definitions(names, let)
        names = names.union(*(body.variables for _, body in needed))
        bearing = [h for h in unused if names & _reach(h, let)]
        if not bearing:
            break
        given, unused = bearing + given, [h for h in unused if h not in bearing]
    for unknown in sorted(names & (standing + own).unknown_sets.keys()):
        raise (standing + own).unknown_sets[unknown]
    integer = [n for n in dict.fromkeys(standing.integer + own.integer) if n in names]
    claim = Claim(
        relation,
        list(dict.fromkeys(given)),
        [variable(n) for n in integer],
        [(variable(n), body) for n, body in needed],
        name,
    )
    depends = tuple(n for n in dict.fromkeys(own.depends) if n in claim.variables)
    large = [n for n in dict.fromkeys(own.large) if n in claim.variables]
    if not large and link.sign.text not in ORDERS:
        return claim
    from derive.solve.existence import EventualProblem, OrderProblem

    if len(large) > 1 or (large and link.sign.text in ORDERS):
        cause = "derive looks for one constant or one threshold at a time; state the others as givens"
        raise Unreadable(cause, link.sign.at)
    if large:
        return EventualProblem(claim, large[0], depends)
    return OrderProblem(claim, depends, both_ways=link.sign.text == r"\asymp")


def _reach(hypothesis: Relation, let: list[tuple[str, Expr]]) -> frozenset[str]:
    bodies = _definitions(hypothesis.variables, let) if let else []
    return hypothesis.variables.union(*(body.variables for _, body in bodies))


def inherited(standing: Conditions, display: Conditions, own: Conditions, at: int) -> Conditions:
    """The standing assumptions, less those that would narrow the display's "for all"."""
    for name, has_set in display.quantified.items():
        narrowing = [h for h in standing.given if name in _reach(h, standing.let)]
        lost = Conditions(
            [h for h in narrowing if not is_stated(h, display) and (h.variables != {name} or not has_set)],
            [n for n in standing.integer if n == name and n not in display.integer and not has_set],
            [(n, body) for n, body in standing.let if n == name and not has_set],
        )
        if lost.phrases() and name not in own.names:
            cause = f"ambiguous: the display is for all {name}, but '{lost.phrases()[0]}' is assumed"
            raise Unreadable(f"{cause}; say in a comment of this check what holds of {name}", at)
        standing = replace(
            standing,
            given=[h for h in standing.given if h not in narrowing],
            integer=[n for n in standing.integer if n != name],
            let=[(n, body) for n, body in standing.let if n != name],
        )
    return standing


def shown_conditions(display: Conditions, comments: Conditions, standing: Conditions) -> tuple[str, ...]:
    """What the display assumes, what the comments add about its variables, and what was left out."""
    names = display.names.union(display.quantified)
    added = Conditions(
        [h for h in comments.given if h.variables & names], [n for n in comments.integer if n in names]
    )
    remarks = list(display.unused)
    if display.quantified:
        kept = (display + comments).phrases()
        remarks += [f"'{phrase}'" for phrase in standing.phrases() if phrase not in kept]
    unused = [f"nothing from {remark}" for remark in remarks]
    return tuple(dict.fromkeys([*display.phrases(), *added.phrases(), *unused]))
