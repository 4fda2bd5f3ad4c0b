r"""What a display says beside its claims, and which links may assume it.

A hypothesis that the author did not mean proves a false step. So a note is assumed only if words such as
"for" introduce it, or if it is a range of variables that nothing else bounds, which no one could be claiming.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.reader import Reading
from derive.formula.latex.tokens import Token, Unreadable, quoted
from derive.formula.tree import Expr, Relation, variable
from derive.paper.manuscript.conditions import QUANTIFIERS, Conditions, prose_of, read_conditions

_SAY_WHICH = r"state a condition in a comment too, or put \text{for} before it; give a claim its own row"


class Form(Enum):
    WORDED = auto()  # \text{for } x > 0
    BARE = auto()  # , \quad x > 0
    BRACKETED = auto()  # \quad (x > 0)


@dataclass
class Note:
    tokens: list[Token]
    form: Form
    in_column: bool = False  # after an &, where reasons stand
    row: range | None = None  # the links of its row, by the number of their signs; None if it is on no row
    follows_and: bool = False

    @property
    def words(self) -> list[str]:
        return [word.lower() for word in prose_of(self.tokens[0]) or ()]


@dataclass
class Chain:
    tokens: list[Token]
    may_be_condition: bool = False  # of the chain before it, as in "a \le b, \quad n \ge k"
    has_own_column: bool = False  # as the second of "a &\le b & c &\le d"
    notes: list[Note] = field(default_factory=list)


def is_stated(relation: Relation | Unreadable, stated: Conditions) -> bool:
    definitions = [(variable(name), "==", body) for name, body in stated.let]
    known = [*definitions, *(link for given in stated.given for link in given.links)]
    return isinstance(relation, Relation) and all(link in known for link in relation.links)


def _bare(side: Expr) -> str:
    inner = side.args[0] if side.op == "abs" else side
    return inner.name if inner.op == "var" else ""


def is_free_range(relation: Relation, stated: Conditions) -> bool:
    """Whether it is like x > 0 or a < x < b, for an x that no hypothesis or definition mentions."""
    sides, bound = relation.sides, Conditions(stated.given, let=stated.let).names
    varying = [side for side in sides if side.variables]
    if len(sides) == 3 and not sides[1].variables & (sides[0].variables | sides[2].variables):
        varying = [sides[1]]
    return len(varying) == 1 and _bare(varying[0]) not in ("", *bound)


def claim_or_condition(at: int) -> Unreadable:
    return ambiguous(at, "a second claim", "a condition of the first", _SAY_WHICH)


def _either(note: Note) -> Unreadable:
    at = note.tokens[0].at
    if note.form == Form.BRACKETED:
        advice = r"put \text{since} or \text{for} in the bracket, or state a condition in a comment too"
        return ambiguous(at, "a reason", "a condition", advice)
    return claim_or_condition(at)


def _asserts(relation: Relation, defined: dict[str, Expr]) -> bool:
    """After "where", v <= 1 is as likely a claim about a defined v, and so is the end of v = 1/n <= 1."""
    is_defining = len(relation.operators) > 1 and "==" in relation.operators
    return is_defining or any(_bare(side) in defined for side in relation.sides)


def _noted(assumed: list[Conditions], note: Note, links: range) -> list[Conditions]:
    unused = Conditions(unused=[quoted(note.tokens)])
    return [before + unused if index in links else before for index, before in enumerate(assumed)]


def assumed_by_links(
    chain: Chain, count: int, reading: Reading, stated: Conditions
) -> list[Conditions | Unreadable]:
    """What each of the chain's `count` links may assume, or why that is in doubt."""
    assumed, doubts = [Conditions()] * count, dict[int, Unreadable]()
    rows = {note.row for note in chain.notes} - {None}
    for note in chain.notes:
        own = range(count) if note.row is None else note.row
        is_whole = len(own) == count
        may_be_reason = note.form == Form.BRACKETED and (note.in_column or not is_whole)
        try:
            found = read_conditions(note.tokens, reading)
        except Unreadable:
            if may_be_reason:
                assumed = _noted(assumed, note, own)
                continue
            raise
        new = [relation for relation in found.given if not is_stated(relation, stated)]
        is_free = all(is_free_range(relation, stated) for relation in new)
        if note.form != Form.WORDED and (found.let or not is_free):
            if may_be_reason:
                assumed = _noted(assumed, note, own)
                continue
            raise _either(note)
        stated += Conditions(let=found.let)
        if note.words[:1] in (["where"], ["with"]) and any(_asserts(r, dict(stated.let)) for r in new):
            raise claim_or_condition(note.tokens[0].at)
        is_last = own.stop == count and len(rows) == 1
        quantifies = note.words[:2] in (["for", word] for word in QUANTIFIERS)
        if is_last and (quantifies or (is_free and not note.in_column)):
            own = range(count)
        elif new and not is_whole and note.form != Form.WORDED:
            doubts |= dict.fromkeys(own, _either(note))
        elif len(rows) == 1 and (new or found.large or found.integer):
            advice = "state it in a comment, or give it a row of its own"
            doubt = ambiguous(note.tokens[0].at, "a condition of its row", "of the whole chain", advice)
            if is_last or is_free or quantifies:
                doubts |= {index: doubt for index in range(count) if index not in own}
        if new:
            assumed = _noted(assumed, note, range(own.stop, count))
        definitions = Conditions(let=found.let)  # a name means the same in every link
        assumed = [before + (found if index in own else definitions) for index, before in enumerate(assumed)]
    return [doubts.get(index, conditions) for index, conditions in enumerate(assumed)]
