r"""A display with \implies or \iff: each arrow claims one statement given its neighbour."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.formula.latex.layout import GAP, ROW
from derive.formula.latex.reader import BACKWARD, FORWARD, IMPLICATIONS, has_relation, trimmed
from derive.formula.latex.tokens import Token, Unreadable, split
from derive.paper.manuscript.display import chains, leading_notes
from derive.paper.manuscript.notes import Chain, Form
from derive.paper.manuscript.remarks import ends_in_reason, without_remarks


@dataclass(frozen=True)
class Inference:
    premises: list[Chain]
    conclusions: list[Chain]


def refusal(arrow: Token, cause: str) -> Unreadable:
    return Unreadable(f"{arrow.text} is not read {cause}; state the premise as a given", arrow.at)


def _statement(tokens: list[Token], arrow: Token, environment: str, is_alone: bool) -> list[Chain]:
    if not (found := chains(tokens, environment)):
        raise refusal(arrow, "without a statement on each side")
    if len(found) > 1 and (not is_alone or split(trimmed(tokens), (GAP, ROW, "&"))[1]):
        raise refusal(arrow, "beside several formulas, as it may join any of them")
    return found


def _is_derivation(tokens: list[Token]) -> bool:
    return sum(has_relation(without_remarks(row)[0]) for row in split(tokens, [ROW])[0]) > 1


def inferences(tokens: list[Token], environment: str) -> Iterator[Inference]:
    """From a display without layout. One without arrows is a single inference from nothing."""
    shared, tokens = leading_notes(tokens)
    pieces, arrows = split(tokens, IMPLICATIONS)
    if not arrows:
        found = chains(tokens, environment)
        for chain in found:
            chain.notes += shared
        yield Inference([], found)
        return
    beside = [arrows[0], *arrows]
    statements = [
        _statement(p, a, environment, len(arrows) == 1) for p, a in zip(pieces, beside, strict=True)
    ]
    is_simple = len(arrows) == 1 and arrows[0].text in FORWARD
    for number, (statement, arrow) in enumerate(zip(statements, beside, strict=True)):
        for chain in statement:
            if not (is_simple and number):
                chain.notes = [n for n in chain.notes if not (n.form == Form.BRACKETED and n.in_column)]
                if chain.notes:
                    raise refusal(arrow, "with a condition that may belong to one side or to both")
            chain.notes += shared
    for number, arrow in enumerate(arrows):
        if ends_in_reason(split(pieces[number], [ROW])[0][-1]):
            raise refusal(arrow, "after a reason, of which it may be part")
        pairs = [(number, number + 1)] * (arrow.text not in BACKWARD)
        for premise, conclusion in pairs + [(number + 1, number)] * (arrow.text not in FORWARD):
            if _is_derivation(pieces[premise]):  # the arrow may say "therefore", and the steps be claims
                raise refusal(arrow, "after a chain of several rows, whose steps would go unchecked")
            yield Inference(statements[premise], statements[conclusion])
