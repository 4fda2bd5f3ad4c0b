"""Read the links of a display, and make a claim or a problem of each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import without_layout
from derive.formula.latex.reader import DEFINITIONS, ORDERS, RELATIONS, Reading, comparison
from derive.formula.latex.terms import Term, with_terms_named
from derive.formula.latex.tokens import Stream, Token, Unreadable, joined, split
from derive.formula.limits import MAX_CHARACTERS
from derive.formula.text_reader import INFINITY, chain_of
from derive.formula.tree import Expr, Relation, variable
from derive.paper.manuscript.conditions import Conditions, read_conditions, read_names
from derive.paper.manuscript.display import Chain, chains
from derive.paper.manuscript.macros import Macros, expanded
from derive.paper.manuscript.source import Mathematics


@dataclass(frozen=True)
class Link:
    sign: Token
    relation: Relation | Unreadable
    conditions: Conditions  # those that the display itself states


def read_display(
    display: Mathematics, macros: Macros, terms: list[Term], reading: Reading, stated: Conditions
) -> tuple[list[Link], list[tuple[str, Expr]]]:
    """The links, and what the display defines with :=. `stated` is what the directives say."""
    if len(display.tokens) > MAX_CHARACTERS:
        raise Unreadable(f"the display is longer than {MAX_CHARACTERS:,} symbols", display.at)
    tokens = with_terms_named(without_layout(expanded(display.tokens, macros)), terms)
    links: list[Link] = []
    defined: list[tuple[str, Expr]] = []
    for chain in chains(tokens, display.environment):
        conditions = read_conditions(chain.conditions, reading) if chain.conditions else Conditions()
        local = replace(reading, declared=reading.declared | conditions.names)
        new = _links(chain, conditions, local, defined, dict(stated.let))
        if not chain.may_be_condition:
            links += new
        elif not all(_is_stated(link.relation, stated) for link in new):
            advice = r"state a condition in a comment too, or put \text{for} or \text{and} before it"
            raise ambiguous(chain.tokens[0].at, "a second claim", "a condition of the first", advice)
    if clashes := [t.name for t in terms if t.name in reading.spellings and t.token_text in joined(tokens)]:
        raise Unreadable(f"'{clashes[0]}' names a term, but is also a variable of the display", display.at)
    return links, defined


def _is_stated(relation: Relation | Unreadable, stated: Conditions) -> bool:
    definitions = [(variable(name), "==", body) for name, body in stated.let]
    known = [*definitions, *(link for given in stated.given for link in given.links)]
    return isinstance(relation, Relation) and relation.links[0] in known


def _links(
    chain: Chain,
    conditions: Conditions,
    reading: Reading,
    defined: list[tuple[str, Expr]],
    let: dict[str, Expr],
) -> list[Link]:
    pieces, signs = split(chain.tokens, RELATIONS)
    if len(signs) > 1 and not pieces[0]:  # the chain began in the prose before the display
        pieces, signs = pieces[1:], signs[1:]
    if {"<", r"\le"} & (texts := {sign.text for sign in signs}) and {">", r"\ge"} & texts:
        raise ambiguous(
            signs[-1].at, "a chain that turns round", "two formulas", "separate them with a comma"
        )
    depends: list[list[str]] = []
    for index, sign in enumerate(signs, 1):
        stream = Stream(pieces[index])
        subscript = stream.argument(sign) if sign.text in ORDERS and stream.skip("_") else []
        depends.append(read_names(subscript, reading, sign.at) if subscript else [])
        pieces[index] = stream.pending[::-1]
    if [sign.text for sign in signs] == [r"\in"]:
        relation = reading.relation(chain.tokens, signs[0].at)
        return [Link(signs[0], Relation.of(*link), conditions) for link in relation.links]
    sides, links = reading.sides(pieces, signs[0].at), []
    for sign, left, right, names in zip(signs, sides, sides[1:], depends, strict=False):
        if sign.text in DEFINITIONS:
            name, body = (left, right) if sign.text == r"\coloneqq" else (right, left)
            if not isinstance(name, Expr) or name.op != "var" or not isinstance(body, Expr):
                continue
            if name.name not in let:
                defined.append((name.name, body))
                continue
        if not (sign.text in ("<", r"\le") and (right is INFINITY or left is -INFINITY) and len(signs) > 1):
            links.append(Link(sign, _relation(left, sign, right), conditions + Conditions(depends=names)))
    return links


def _relation(left: Expr | Unreadable, sign: Token, right: Expr | Unreadable) -> Relation | Unreadable:
    if isinstance(left, Unreadable):
        return left
    if isinstance(right, Unreadable):
        return right
    try:
        return chain_of([left, right], [ORDERS.get(sign.text) or comparison(sign)])
    except Unreadable as error:
        return error
    except InputError as error:
        return Unreadable(error.cause, sign.at)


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
