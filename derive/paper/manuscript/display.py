"""Take a display apart into its chains, each with the conditions written beside it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import GAP, ROW, THIN, word_of
from derive.formula.latex.lexer import NAME_IT, Lexer
from derive.formula.latex.reader import IMPLICATIONS, RELATIONS, continues, refuse_decimal_comma, trimmed
from derive.formula.latex.tokens import Token, Unreadable, joined, outermost, quoted, split
from derive.paper.manuscript.conditions import CONDITION_WORDS, prose_of

_PUNCTUATION = (",", ";")
_BARS = ("|", r"\lvert", r"\rvert")
_BREAKS = (*_PUNCTUATION, GAP, "&")
# Text that gives the reason for a step, or names a result, adds nothing to what the step claims.
_REASON = re.compile(r"(?i)\{[\s,(\[]*(by|since|because|using|from|via|see)\b")
_RESULT = re.compile(r"\(\s*[A-Z][a-z]|(?i:inequalit|lemma|theorem|definition|convex|concav|\\(eq)?ref)")
_CONSTANT = re.compile(r"(?:[-+/{}.0-9]|\\frac|\\infty|\\pi|\\sqrt)+")


@dataclass
class Chain:
    tokens: list[Token]
    may_be_condition: bool = False  # of the chain before it, as in "a \le b, \quad n \ge k"
    conditions: list[Token] = field(default_factory=list)


@dataclass
class _Clause:
    tokens: list[Token]
    before: set[str]  # what separates it from the clause before
    start: int  # its index in the row


def _has_relation(tokens: list[Token]) -> bool:
    return any(token.text in RELATIONS for _, token in outermost(tokens))


def _bare_name(tokens: list[Token]) -> str:
    """The name that these tokens are, with or without bars around it, or else ""."""
    lexer = Lexer({})
    try:
        lexer.read([token for token in trimmed(tokens) if token.text not in _BARS])
    except Unreadable:
        return ""
    return str(lexer.lexemes[0]) if [lexeme.type for lexeme in lexer.lexemes] == ["NAME"] else ""


def _is_range(tokens: list[Token]) -> bool:
    r"""x > 0, 0 < x < b, x \in S, or the x of "x, y > 0"."""
    sides, signs = split(tokens, RELATIONS)
    varying = [side for side in sides if not _CONSTANT.fullmatch(joined(trimmed(side)))]
    if signs and signs[0].text == r"\in":
        return True
    if len(sides) == 3 and sides[0] not in varying:
        return bool(_bare_name(sides[1])) and signs[0].text != "="
    return len(varying) == 1 and bool(_bare_name(varying[0]))


def _without_remarks(row: list[Token]) -> list[Token]:
    """A row without the reason or number at its end, and without brackets around its condition."""
    row = split(row, (r"\eqno", r"\leqno"))[0][0]
    for index, token in outermost(row):
        if token.text in (GAP, "&") and joined(row[index + 1 : index + 2]) in ("(", "["):
            rest = trimmed(row[index + 1 :])
            inner = rest[1:-1]
            if not inner or any(outermost(rest)) or not _has_relation(row[:index]):
                continue
            if re.fullmatch(r"[0-9.*]+", joined(inner)):
                return row[:index]
            if word := word_of(inner[0]):
                row = [*row[: index + 1], Token(rf"\text{{({word[1]}}}", token.at), *inner[1:]]
            elif _has_relation(inner):
                row = [*row[: index + 1], Token(r"\forall", token.at), *inner]
            break
    for index, token in outermost(row):
        words = prose_of(token)
        if index and words and words[0].lower() not in CONDITION_WORDS:
            names_result = _RESULT.search(token.text) and not _has_relation(row[index:])
            if names_result or _REASON.search(token.text):
                return row[:index]
    return row


def _leading_conditions(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    r"""Take "\forall x > 0:" off the front of a display."""
    conditions: list[Token] = []
    while (tokens := trimmed(tokens)) and (prose_of(tokens[0]) or [""])[0].lower() in CONDITION_WORDS:
        start = len(tokens) - len(trimmed(tokens[1:]))
        signs = [(index, token.text) for index, token in outermost(tokens) if index > start]
        ends = [index for index, text in signs if text in (":", GAP, ROW)]
        ends += reversed([index for index, text in signs if text == ","])
        if not ends:
            break
        conditions += [*tokens[: ends[0]], Token(ROW, tokens[0].at)]
        tokens = tokens[ends[0] + 1 :]
    return conditions, tokens


def _clauses(row: list[Token]) -> tuple[list[_Clause], list[Token]]:
    """The formulas of a row, and the conditions that end it."""
    clauses: list[_Clause] = []
    cuts = [(i, t) for i, t in outermost(row) if t.text in _BREAKS or prose_of(t) is not None]
    start, before, end = 0, set[str](), len(row)
    for index, cut in [*cuts, (len(row), Token(";", 0))]:
        if tokens := trimmed(row[start:index]):
            if clauses and before <= {GAP, "&"} and continues(clauses[-1].tokens[-1], tokens[0]):
                clauses[-1].tokens += tokens
            else:
                clauses.append(_Clause(tokens, before, start))
            before = {","} if row[index - 1].text == "." else set()
        words = prose_of(cut)
        if (words and [word.lower() for word in words] != ["and"]) or words == []:
            if words and words[0].lower() not in CONDITION_WORDS:
                raise Unreadable(f"the words '{' '.join(words)}' are not understood; {NAME_IT}", cut.at)
            end = index
            break
        start = index + 1
        before.add("and" if words else cut.text)
    for number, clause in enumerate(clauses[1:], 1):
        is_range = (
            "and" not in clause.before and _is_range(clause.tokens) and not _is_range(clauses[0].tokens)
        )
        if is_range and (
            clauses[0].tokens[0].text in RELATIONS
            or _bounds_a_variable_of(clause.tokens, row[: clause.start])
        ):
            return clauses[:number], row[clause.start :]
    return clauses, row[end:]


def _carries_on(chain: Chain, clause: _Clause, new_row: bool, environment: str) -> bool:
    """Whether a clause is more of the chain, and not a formula of its own."""
    first = clause.tokens[0]
    if continues(chain.tokens[-1], first):
        return True
    if first.text != "-" or clause.before.intersection([*_PUNCTUATION, "and"]):
        return False
    if not (_has_relation(chain.tokens) and _has_relation(clause.tokens)):
        return True
    if (
        new_row
        and environment != "multline"
        and "&" not in clause.before
        and environment not in ("align", "eqnarray")
    ):
        raise ambiguous(first.at, "a new formula", "more of the line above", "end a formula with a comma")
    return new_row and (environment == "multline" or "&" in clause.before)


def _bounds_a_variable_of(tokens: list[Token], earlier: list[Token]) -> bool:
    def spelt(part: list[Token]) -> str:
        return "".join(f" {t.text} " for t in part if t.text not in ("{", "}", *_BARS))

    sides = split(tokens, RELATIONS)[0]
    return any(_bare_name(side) and spelt(trimmed(side)) in spelt(earlier) for side in sides)


def _may_be_condition(tokens: list[Token], earlier: list[Token]) -> bool:
    """A bound on a variable, or an equation after an inequality, as 1/p + 1/q = 1 is after Young's."""
    signs, earlier_signs = ({sign.text for sign in split(part, RELATIONS)[1]} for part in (tokens, earlier))
    return (signs == {"="} != earlier_signs) or _bounds_a_variable_of(tokens, earlier)


def chains(tokens: list[Token], environment: str) -> list[Chain]:
    """From a display without layout. Conditions belong to the chains of their row, or else to all before."""
    refuse_decimal_comma(tokens)
    for _, token in outermost(tokens):
        if token.text in IMPLICATIONS:
            raise Unreadable(f"{token.text} is not read; state the premise as a given", token.at)
    leading, tokens = _leading_conditions(tokens)
    found: list[Chain] = []
    punctuated = in_conditions = several = False
    for whole_row in split(tokens, [ROW])[0]:
        if not trimmed(row := _without_remarks(whole_row)):
            continue
        clauses, conditions = _clauses(row)
        first_of_row = len(found) if clauses else 0
        for number, clause in enumerate(clauses):
            clause.before |= {","} if punctuated and not number else set()
            if found and _carries_on(found[-1], clause, not number, environment):
                if several and not number:
                    raise ambiguous(
                        clause.tokens[0].at, "more of one formula above", "of another", "write one a row"
                    )
                repeated = found[-1].tokens[-1].text == clause.tokens[0].text  # at the break, on both lines
                found[-1].tokens += clause.tokens[repeated:]
                first_of_row = min(first_of_row, len(found) - 1)
            elif not found or "and" in clause.before:
                found.append(Chain(clause.tokens))
            elif number:
                found.append(Chain(clause.tokens, _may_be_condition(clause.tokens, found[-1].tokens)))
            else:
                is_range = _is_range(clause.tokens) and not _is_range(found[0].tokens)
                found.append(Chain(clause.tokens, in_conditions or is_range))
        for chain in found[first_of_row:] if conditions else ():
            chain.conditions += [*conditions, Token(ROW, conditions[-1].at)]
        several = len(found) - first_of_row > 1 and bool(clauses)
        in_conditions = bool(conditions) and not clauses
        punctuated = [t.text for t in row if t.text not in (GAP, THIN, "&")][-1] in (*_PUNCTUATION, ".")
    for chain in found:
        chain.conditions += leading
        if not _has_relation(chain.tokens):
            raise Unreadable(f"{quoted(chain.tokens)} has no relation such as \\le", chain.tokens[0].at)
    return found
