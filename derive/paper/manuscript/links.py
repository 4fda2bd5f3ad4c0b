"""Read the links of a display."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from derive.errors import InputError
from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import without_layout
from derive.formula.latex.reader import DEFINITIONS, ORDERS, RELATIONS, Reading, comparison
from derive.formula.latex.terms import Term, with_terms_named
from derive.formula.latex.tokens import Stream, Token, Unreadable, joined, quoted, split
from derive.formula.limits import MAX_CHARACTERS
from derive.formula.text_reader import INFINITY, chain_of
from derive.formula.tree import Expr, Relation
from derive.paper.manuscript.conditions import Conditions, read_names
from derive.paper.manuscript.implications import inferences, refusal
from derive.paper.manuscript.macros import Macros, expanded
from derive.paper.manuscript.margins import Reason, is_in_comments, relations_in, without_margins
from derive.paper.manuscript.notes import (
    Chain,
    assumed_by_links,
    claim_or_condition,
    is_free_range,
    is_stated,
)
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
    is_known = partial(is_in_comments, terms=terms, reading=reading, stated=stated)
    tokens, reasons = without_margins(expanded(display.tokens, macros), is_known)
    tokens = with_terms_named(without_layout(tokens), terms)
    links: list[Link] = []
    read: set[Token] = set()
    for inference in inferences(tokens, display.environment):
        for chain in (*inference.premises, *inference.conclusions):
            read.update(chain.tokens, *(note.tokens for note in chain.notes))
        premises = [link for chain in inference.premises for link in _premise(chain, reading, stated)]
        for chain in inference.conclusions:
            new = _links(chain, reading, defined, stated)
            if _is_claim(chain, new, stated + Conditions(let=defined)):
                links += [_given(link, premises) for link in new]
    used = [t.name for t in terms if t.name in stated.names or t.token_text in joined(tokens)]
    if clashes := [name for name in used if name in reading.spellings]:
        raise Unreadable(f"'{clashes[0]}' names a term, but is also a variable of the display", display.at)
    reasons += [
        Reason(relation)
        for relation in relations_in([t if t not in read else Token("&", t.at) for t in tokens])
    ]
    return _pointing_out([reason for reason in reasons if not is_known(reason.tokens)], links)


def _pointing_out(reasons: list[Reason], links: list[Link]) -> list[Link]:
    """A step may fail for want of its reason, so its row says that this was not assumed."""
    for reason in reasons if links else ():
        earlier = sum(link.sign.at < reason.tokens[0].at for link in links)
        index = min(earlier, len(links) - 1) if reason.precedes_step else max(earlier - 1, 0)
        unused = Conditions(unused=[quoted(reason.tokens)])
        links[index] = replace(links[index], conditions=links[index].conditions + unused)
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
    raise claim_or_condition(chain.tokens[0].at)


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
