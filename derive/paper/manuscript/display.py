"""Take a display apart into its chains, each with the notes written beside it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import takewhile

from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import GAP, ROW, THIN
from derive.formula.latex.lexer import NAME_IT
from derive.formula.latex.reader import RELATIONS, continues, has_relation, refuse_decimal_comma, trimmed
from derive.formula.latex.tokens import Token, Unreadable, joined, outermost, quoted, split
from derive.paper.manuscript.conditions import (
    BARS,
    CONDITION_WORDS,
    bare_name,
    first_word,
    is_range,
    prose_of,
)
from derive.paper.manuscript.notes import Chain, Form, Note
from derive.paper.manuscript.remarks import without_remarks

_PUNCTUATION = (",", ";")
_BREAKS = (*_PUNCTUATION, GAP, "&")
_SAY_WHAT = f"begin a condition with 'for' and a reason with 'since'; {NAME_IT}"
_OPENING_WORDS = ("for", "if", "when", "whenever", "provided", "assuming")
_NOTE_WORDS = (*_OPENING_WORDS, "where", "with")


@dataclass
class _Clause:
    tokens: list[Token]
    before: set[str]  # what separates it from the clause before
    start: int  # its index in the row
    is_aligned: bool = False  # whether an & stands at its relation sign


def _is_and(token: Token) -> bool:
    return [word.lower() for word in prose_of(token) or ()] == ["and"]


def leading_notes(tokens: list[Token]) -> tuple[list[Note], list[Token]]:
    r"""Take "\forall x > 0:" off the front of a display."""
    notes: list[Note] = []
    while first_word(tokens := trimmed(tokens)) in _OPENING_WORDS:
        start = len(tokens) - len(trimmed(tokens[1:]))
        signs = [(index, token.text) for index, token in outermost(tokens) if index > start]
        commas = [index for index, text in signs if text == ","]
        ends = [index for index, text in signs if text in (":", GAP, ROW)] + commas[::-1]
        if not ends:
            break
        # Only a colon shows that what comes after the first relation is still a condition.
        whole = (
            i for i in commas if i < ends[0] and has_relation(tokens[:i]) and tokens[ends[0]].text != ":"
        )
        cut = next(whole, ends[0])
        notes.append(Note(tokens[:cut], Form.WORDED))
        if rest := trimmed(tokens[cut + 1 : ends[0]]):
            notes.append(Note(rest, Form.WORDED if first_word(rest) in _OPENING_WORDS else Form.BARE))
        tokens = tokens[ends[0] + 1 :]
    return notes, tokens


def _with_and_apart(token: Token) -> list[Token]:
    words = prose_of(token) or []
    if "and" not in words:
        return [token]
    cut = words.index("and")
    parts = (words[:cut], ["and"], words[cut + 1 :])
    return [Token(rf"\text{{ {' '.join(part)} }}", token.at) for part in parts if part]


def _notes(tokens: list[Token], in_column: bool) -> list[Note]:
    """The end of a row. A "for" reaches to the next gap or "and", or to a formula that has its own."""
    tokens = [part for token in tokens for part in _with_and_apart(token)]
    stretches: list[list[Token]] = [[]]
    outside = dict(outermost(tokens))
    for index, token in enumerate(tokens):
        is_cut = index in outside and (token.text in _BREAKS or _is_and(token))
        if is_cut or (index in outside and first_word([token]) in _NOTE_WORDS):
            stretches.append([])
        stretches[-1].append(token)
    notes: list[Note] = []
    between: list[Token] = []
    for stretch, following in zip(stretches, [*stretches[1:], []], strict=True):
        if stretch and (stretch[0].text in _BREAKS or _is_and(stretch[0])):
            between, stretch = [*between, stretch[0]], stretch[1:]
        if not trimmed(stretch):
            continue
        if first_word(stretch) in _NOTE_WORDS or not notes:
            if notes and notes[-1].form == Form.WORDED and not has_relation(notes[-1].tokens):
                notes[-1].tokens += between + stretch
            else:
                form = Form.WORDED if first_word(stretch) else Form.BARE
                notes.append(Note(stretch, form, in_column, follows_and=any(map(_is_and, between))))
        elif _stands_apart(notes[-1], between, stretch, following):
            notes.append(Note(stretch, Form.BARE, in_column))
        else:
            notes[-1].tokens += between + stretch
        between = []
    return notes


def _stands_apart(note: Note, between: list[Token], stretch: list[Token], following: list[Token]) -> bool:
    if first_word(stretch) or continues(note.tokens[-1], stretch[0]):
        return False
    is_unfinished = first_word(note.tokens[-1:]) in (*_NOTE_WORDS, "such", "that")
    if not has_relation(note.tokens) and (is_unfinished or is_range(stretch) or not has_relation(stretch)):
        return False
    sides, signs = split(stretch, RELATIONS)
    if (
        note.words[:1] in (["where"], ["with"])
        and joined(signs) in ("=", r"\coloneqq")
        and bare_name(sides[0])
    ):
        return False
    # In "A for x > 0 and if y > 0, B", only B could be what the "if" is for.
    follows_and = any(map(_is_and, between)) or (note.follows_and and not is_range(stretch))
    if signs and follows_and:
        return True
    return any(token.text in (GAP, "&") for token in between) or first_word(following) in _OPENING_WORDS


def _clauses(row: list[Token]) -> tuple[list[_Clause], int]:
    """The formulas of a row, and where its notes begin."""
    clauses: list[_Clause] = []
    cuts = [(i, t) for i, t in outermost(row) if t.text in _BREAKS or prose_of(t) is not None]
    start, before, end = 0, set[str](), len(row)
    for index, cut in [*cuts, (len(row), Token(";", 0))]:
        if tokens := trimmed(row[start:index]):
            if clauses and before <= {GAP, "&"} and continues(clauses[-1].tokens[-1], tokens[0]):
                clauses[-1].is_aligned |= "&" in before and not has_relation(clauses[-1].tokens[:-1])
                clauses[-1].tokens += tokens
            else:
                clauses.append(_Clause(tokens, before, start))
            before = {","} if row[index - 1].text == "." else set()
        words = prose_of(cut)
        if words is not None and not _is_and(cut):
            if words and words[0].lower() not in CONDITION_WORDS:
                raise Unreadable(f"the words '{' '.join(words)}' are not understood; {_SAY_WHAT}", cut.at)
            end = index
            break
        start = index + 1
        before.add("and" if words else cut.text)
    for number, clause in enumerate(clauses[1:], 1):
        is_apart = "and" in clause.before or _has_own_column(clause)
        is_bound = not is_apart and is_range(clause.tokens) and not is_range(clauses[0].tokens)
        if is_bound and (
            clauses[0].tokens[0].text in RELATIONS
            or _bounds_a_variable_of(clause.tokens, row[: clause.start])
        ):
            return clauses[:number], clause.start
    return clauses, end


def _has_own_column(clause: _Clause) -> bool:
    return clause.is_aligned and "&" in clause.before


def _new_or_more(sign: Token) -> Unreadable:
    advice = "end a formula with a comma and begin the next without +, or put & before the rest of one"
    return ambiguous(sign.at, "a new formula", "more of the line above", advice)


def _carries_on(chain: Chain, clause: _Clause, new_row: bool, environment: str) -> bool:
    """Whether a clause is more of the chain, and not a formula of its own."""
    first = clause.tokens[0]
    is_whole = has_relation(chain.tokens) and has_relation(clause.tokens)
    starts_line = new_row and environment != "multline" and "&" not in clause.before
    if first.text == "+" and is_whole and starts_line and chain.tokens[-1].text not in (*RELATIONS, "+"):
        raise _new_or_more(first)
    if continues(chain.tokens[-1], first):
        return True
    if first.text != "-" or clause.before.intersection([*_PUNCTUATION, "and"]):
        return False
    if not is_whole:
        return True
    if starts_line and environment not in ("align", "eqnarray"):
        raise _new_or_more(first)
    return new_row and (environment == "multline" or "&" in clause.before)


def _bounds_a_variable_of(tokens: list[Token], earlier: list[Token]) -> bool:
    def spelt(part: list[Token]) -> str:
        return "".join(f" {t.text} " for t in part if t.text not in ("{", "}", *BARS))

    sides = split(tokens, RELATIONS)[0]
    return any(bare_name(side) and spelt(trimmed(side)) in spelt(earlier) for side in sides)


def _may_be_condition(tokens: list[Token], earlier: list[Token]) -> bool:
    """A bound on a variable, or an equation after an inequality, as 1/p + 1/q = 1 is after Young's."""
    signs, earlier_signs = ({sign.text for sign in split(part, RELATIONS)[1]} for part in (tokens, earlier))
    return (signs == {"="} != earlier_signs) or _bounds_a_variable_of(tokens, earlier)


def _links_on_row(chain: Chain, start: int) -> range:
    """The links whose signs come after `start` tokens, or else the one that those tokens leave unfinished."""
    signs = [index for index, token in outermost(chain.tokens) if token.text in RELATIONS]
    earlier = sum(index < start for index in signs)
    return range(earlier, len(signs)) or range(max(earlier - 1, 0), max(earlier, 1))


def chains(tokens: list[Token], environment: str) -> list[Chain]:
    """From a display without layout. Notes belong to the links of their row, or else to all before."""
    refuse_decimal_comma(tokens)
    found: list[Chain] = []
    punctuated = in_conditions = several = False
    for whole_row in split(tokens, [ROW])[0]:
        row, bracketed = without_remarks(whole_row)
        if not trimmed(row):
            continue
        clauses, end = _clauses(row)
        first_of_row, carried = len(found) if clauses else 0, 0
        for number, clause in enumerate(clauses):
            clause.before |= {","} if punctuated and not number else set()
            if found and _carries_on(found[-1], clause, not number, environment):
                if several and not number:
                    raise ambiguous(
                        clause.tokens[0].at, "more of one formula above", "of another", "write one a row"
                    )
                repeated = found[-1].tokens[-1].text == clause.tokens[0].text  # at the break, on both lines
                if not number:
                    first_of_row, carried = len(found) - 1, len(found[-1].tokens) - repeated
                # A note on a row of its own inside a chain is about the step above it.
                above = _links_on_row(found[-1], len(found[-1].tokens)) if in_conditions else None
                found[-1].notes = [replace(note, row=note.row or above) for note in found[-1].notes]
                found[-1].tokens += clause.tokens[repeated:]
            elif not found or ("and" in clause.before and not in_conditions):
                found.append(Chain(clause.tokens))
            elif number:
                doubtful = _may_be_condition(clause.tokens, found[-1].tokens)
                found.append(Chain(clause.tokens, doubtful, _has_own_column(clause)))
            else:
                is_bound = is_range(clause.tokens) and not is_range(found[0].tokens)
                found.append(Chain(clause.tokens, in_conditions or is_bound))
        gap = takewhile(lambda token: token.text in _BREAKS, reversed(row[:end]))
        notes = _notes(row[end:], bool(clauses) and any(token.text == "&" for token in gap))
        if bracketed:
            notes.append(Note(bracketed[1:], Form.BRACKETED, bracketed[0].text == "&"))
        for number, chain in enumerate(found[first_of_row:] if notes else ()):
            links = _links_on_row(chain, 0 if number else carried) if clauses else None
            chain.notes += [replace(note, row=links) for note in notes]
        several = len(found) - first_of_row > 1 and bool(clauses)
        in_conditions = bool(notes) and not clauses
        punctuated = [t.text for t in row if t.text not in (GAP, THIN, "&")][-1] in (*_PUNCTUATION, ".")
    for chain in found:
        if not has_relation(chain.tokens):
            raise Unreadable(f"{quoted(chain.tokens)} has no relation such as \\le", chain.tokens[0].at)
    return found
