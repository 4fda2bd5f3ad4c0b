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
from derive.paper.manuscript.conditions import Conditions, read_names
from derive.paper.manuscript.implications import inferences, refusal
from derive.paper.manuscript.macros import Macros, expanded
from derive.paper.manuscript.notes import SAY_WHICH, Chain, assumed_by_links, is_free_range, is_stated
from derive.paper.manuscript.source import Mathematics


@dataclass(frozen=True)
class Link:
    sign: Token
    relation: Relation | Unreadable
    conditions: Conditions  # those that the display itself states


def read_display(
    display: Mathematics,
    macros: Macros,
    terms: list[Term],
    reading: Reading,
    stated: Conditions,
    defined: list[tuple[str, Expr]],
) -> list[Link]:
    """`stated` is what the directives say. What the display defines with := is added to `defined`."""
    if len(display.tokens) > MAX_CHARACTERS:
        raise Unreadable(f"the display is longer than {MAX_CHARACTERS:,} symbols", display.at)
    tokens = with_terms_named(without_layout(expanded(display.tokens, macros)), terms)
    links: list[Link] = []
    for inference in inferences(tokens, display.environment):
        premises = [link for chain in inference.premises for link in _premise(chain, reading, stated)]
        for chain in inference.conclusions:
            new = _links(chain, reading, defined, stated)
            if _is_claim(chain, new, stated + Conditions(let=defined)):
                links += [_given(link, premises) for link in new]
    if clashes := [t.name for t in terms if t.name in reading.spellings and t.token_text in joined(tokens)]:
        raise Unreadable(f"'{clashes[0]}' names a term, but is also a variable of the display", display.at)
    return links


def _is_claim(chain: Chain, links: list[Link], stated: Conditions) -> bool:
    """False if it only repeats a comment."""
    if not chain.may_be_condition:
        return True
    relations = [link.relation for link in links]
    if all(is_stated(relation, stated) for relation in relations):
        return False
    if chain.has_own_column and not any(
        isinstance(r, Relation) and is_free_range(r, stated) for r in relations
    ):
        return True
    raise ambiguous(chain.tokens[0].at, "a second claim", "a condition of the first", SAY_WHICH)


def _premise(chain: Chain, reading: Reading, stated: Conditions) -> list[Link]:
    for sign in split(chain.tokens, [*ORDERS, *DEFINITIONS])[1]:
        raise refusal(sign, "before an arrow")
    return _links(chain, reading, [], stated)


def _given(link: Link, premises: list[Link]) -> Link:
    given = []
    for premise in premises:
        if isinstance(premise.relation, Unreadable):
            return replace(link, relation=premise.relation)
        given.append(premise.relation)
    return replace(link, conditions=link.conditions + Conditions(given))


def _links(chain: Chain, reading: Reading, defined: list[tuple[str, Expr]], stated: Conditions) -> list[Link]:
    pieces, signs = split(chain.tokens, RELATIONS)
    let = dict(stated.let)
    # What := is about to define is no more free than what a comment defines.
    named = [pieces[i + (s.text == r"\eqqcolon")] for i, s in enumerate(signs) if s.text in DEFINITIONS]
    own = [(s.name, s) for s in reading.sides(named, signs[0].at) if isinstance(s, Expr) and s.op == "var"]
    assumed = assumed_by_links(chain, len(signs), reading, stated + Conditions(let=defined + own))
    names = [conditions.names for conditions in assumed if isinstance(conditions, Conditions)]
    reading = replace(reading, declared=reading.declared.union(*names))
    if len(signs) > 1 and not pieces[0]:  # the chain began in the prose before the display
        pieces, signs, assumed = pieces[1:], signs[1:], assumed[1:]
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
        return [_link(signs[0], Relation.of(*link), assumed[0], []) for link in relation.links]
    sides, links = reading.sides(pieces, signs[0].at), []
    for sign, left, right, conditions, parameters in zip(
        signs, sides, sides[1:], assumed, depends, strict=False
    ):
        if sign.text in DEFINITIONS:
            name, body = (left, right) if sign.text == r"\coloneqq" else (right, left)
            if not isinstance(name, Expr) or name.op != "var" or not isinstance(body, Expr):
                continue
            if name.name not in let:
                defined.append((name.name, body))
                continue
        if not (sign.text in ("<", r"\le") and (right is INFINITY or left is -INFINITY) and len(signs) > 1):
            links.append(_link(sign, _relation(left, sign, right), conditions, parameters))
    return links


def _link(
    sign: Token, relation: Relation | Unreadable, assumed: Conditions | Unreadable, depends: list[str]
) -> Link:
    if isinstance(assumed, Unreadable):
        return Link(sign, assumed, Conditions())
    if isinstance(relation, Relation) and is_stated(relation, Conditions(assumed.given)):
        return Link(sign, Unreadable(f"'{relation}' stands as a condition of itself", sign.at), assumed)
    return Link(sign, relation, assumed + Conditions(depends=depends))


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
