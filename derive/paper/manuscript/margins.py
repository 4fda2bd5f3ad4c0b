r"""What a display says in a \tag, \footnote or \intertext, or over a sign. A condition there is not lost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.formula.latex.layout import GAP, ROW, without_layout
from derive.formula.latex.reader import RELATIONS, Reading, trimmed
from derive.formula.latex.terms import Term, with_terms_named
from derive.formula.latex.tokens import Stream, Token, Unreadable, braced, joined
from derive.paper.manuscript.conditions import Conditions, prose_of, read_conditions
from derive.paper.manuscript.notes import is_stated
from derive.paper.manuscript.remarks import gives_reason, opens_condition, qualifies

_IN_WORDS = (r"\tag", r"\footnote", r"\intertext", r"\shortintertext")
_ON_SIGN = (r"\overset", r"\underset", r"\stackrel")


@dataclass(frozen=True)
class Reason:
    """A relation that is neither assumed nor checked."""

    tokens: list[Token]
    precedes_step: bool = False


def _as_text(inner: list[Token], at: int) -> list[Token]:
    dollars = [Token("$", t.at) if t.text in (r"\(", r"\)", r"\[", r"\]") else t for t in inner]
    return [Token(r"\text", at), *braced(dollars, at)]


def is_in_comments(formula: list[Token], terms: list[Term], reading: Reading, stated: Conditions) -> bool:
    try:
        found = read_conditions(with_terms_named(formula, terms), replace(reading, spellings={}))
    except Unreadable:
        return False
    return all(is_stated(relation, stated) for relation in found.given) and not found.let


def relations_in(text: list[Token]) -> list[list[Token]]:
    """The formulas between words and gaps that have a relation sign."""
    formulas: list[list[Token]] = [[]]
    for token in text:
        if prose_of(token) is not None or token.text in (GAP, ROW, "&"):
            formulas.append([])
        else:
            formulas[-1].append(token)
    return [trimmed(formula) for formula in formulas if any(token.text in RELATIONS for token in formula)]


def without_margins(
    tokens: list[Token], is_known: Callable[[list[Token]], bool]
) -> tuple[list[Token], list[Reason]]:
    """A condition in a tag moves to the end of its row. `is_known` tells what the comments state."""
    stream, reasons = Stream(tokens), list[Reason]()
    kept: list[Token] = []
    tagged: list[Token] = []
    while stream.pending:
        token = stream.pop()
        if token.text in _IN_WORDS:
            stream.skip("*")
            stream.option(token)
            text = without_layout(worded := _as_text(stream.argument(token), token.at))
            is_tag, relations = token.text == r"\tag", relations_in(text)
            is_vague = not relations and qualifies(text) and (is_tag or "$" in joined(worded))
            if is_tag and text and opens_condition(text):
                tagged += [Token("&", token.at), *worded]
            elif gives_reason(text):
                reasons += [Reason(relation, "intertext" in token.text) for relation in relations]
            elif is_vague or not all(map(is_known, relations)):
                cause = f"this {token.text} may hold a condition or a claim; state it in a comment too"
                raise Unreadable(rf"{cause}, or after \text{{for}}; before a reason put 'since'", token.at)
        elif token.text in _ON_SIGN:
            note = stream.argument(token)
            kept += [token, *braced(note, token.at)]
            reasons += [Reason(relation, True) for relation in relations_in(without_layout(note))]
        elif token.text == ROW:
            kept += [*tagged, token]
            tagged = []
        else:
            kept.append(token)
    return kept + tagged, reasons
