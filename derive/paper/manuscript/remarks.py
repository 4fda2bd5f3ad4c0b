"""The remarks in a row of a display. A reason or a number adds nothing to what a step claims."""

from __future__ import annotations

import re

from derive.formula.latex.layout import GAP, word_of
from derive.formula.latex.reader import RELATIONS, continues, has_relation, trimmed
from derive.formula.latex.tokens import Token, joined, outermost, split
from derive.paper.manuscript.conditions import CONDITION_WORDS, prose_of

_REASON = re.compile(r"(?i)\{[\s,(\[]*(by|since|because|using|from|via|see)\b")
_RESULT = re.compile(r"(?i)inequalit|lemma|theorem|definition|convex|concav|\\(eq)?ref")
# A remark with one of these may narrow the claim, so it is never passed over.
_QUALIFIER = re.compile(
    r"(?i)\b(assum\w*|suppos\w*|let|if|iff|when\w*|provided|unless|otherwise|else|only|for (all|any|some)|"
    r"probability|almost|surely|eventually|asymptotically|up to|mod|a\.[se]|w\.(h\.)?p)\b"
)
_OPENS = re.compile(r"\\text\{[\s,]*[(\[]")


def _text(token: Token) -> str:
    command, text = word_of(token) or ("", "")
    return text if command in (r"\text", r"\mathit") else ""


def _opens_condition(tokens: list[Token]) -> bool:
    return (prose_of(tokens[0]) or [""])[0].lower() in CONDITION_WORDS


def _with_asides_apart(row: list[Token]) -> list[Token]:
    r"""\text{large enough (by Jensen)} as two tokens."""
    apart = []
    for token in row:
        before, bracket, after = _text(token).partition(" (")
        is_two = bracket and before.strip() and not _OPENS.match(token.text) and _opens_condition([token])
        apart += [Token(rf"\text{{{t}}}", token.at) for t in (before, f"({after}")] if is_two else [token]
    return apart


def _bracket_end(row: list[Token], start: int) -> int:
    r"""The index after a bracket, which may open or close inside a \text."""
    depth = 0
    for index in range(start, len(row)):
        text = _text(row[index]) or row[index].text
        depth += sum(map(text.count, "([")) - sum(map(text.count, ")]"))
        if depth <= 0:
            return index + 1
    return len(row)


def _is_reason(remark: list[Token]) -> bool:
    if _REASON.search(remark[0].text):
        return True
    is_worded = any(prose_of(token) for token in remark) or (len(remark) == 1 and _text(remark[0]))
    qualifies = _opens_condition(remark) or any(_QUALIFIER.search(_text(token)) for token in remark)
    return bool(is_worded) and not qualifies


def _without_brackets(row: list[Token]) -> tuple[list[Token], list[Token]]:
    kept: list[Token] = []
    bracketed: list[Token] = []
    end = 0
    for index, token in enumerate(row):
        if index < end:
            continue
        is_apart = token.text in ("(", "[") and joined(kept[-1:]) in (GAP, "&")
        if not (is_apart or _OPENS.match(token.text)):
            kept.append(token)
            continue
        end = _bracket_end(row, index)
        inner = row[index + is_apart : end - (row[end - 1].text in (")", "]"))]
        before, is_last = trimmed(kept), not trimmed(row[end:])
        follows_formula = bool(before) and not continues(before[-1], token)
        if not inner:
            kept += row[index:end]
        elif _is_reason(inner) and (follows_formula or any(map(prose_of, inner))):
            kept.append(Token(GAP, token.at))
        elif _opens_condition(inner):
            kept += inner
        elif not (is_apart and follows_formula):
            kept += row[index:end]
        elif has_relation(inner) and not bracketed and not trimmed(_unexplained_rest(row, end)):
            bracketed = [kept[-1], *inner]
        elif not (is_last and has_relation(before) and re.fullmatch(r"[0-9.*]+", joined(inner))):
            kept += row[index:end]
    return kept, bracketed


def _unexplained_rest(row: list[Token], end: int) -> list[Token]:
    """What follows a bracket, unless that is only a reason in words."""
    rest = trimmed(row[end:])
    return [] if rest and _REASON.search(rest[0].text) else rest


def ends_in_reason(row: list[Token]) -> bool:
    """Whether words such as "since" stand in it with no bracket to show where they stop."""
    return any(prose_of(token) and _REASON.search(token.text) for token in _without_brackets(row)[0])


def without_remarks(row: list[Token]) -> tuple[list[Token], list[Token]]:
    """A row without its reasons, and any relations in brackets at its end, after the gap before them."""
    row, bracketed = _without_brackets(_with_asides_apart(split(row, (r"\eqno", r"\leqno"))[0][0]))
    for index, token in outermost(row):
        before, rest = trimmed(row[:index]) if _text(token) else [], row[index:]
        if not before or _opens_condition(rest):
            continue
        is_reason = bool(prose_of(token) and _REASON.search(token.text))
        if is_reason and (after := trimmed(rest[1:])) and after[0].text in RELATIONS:
            return [*row[:index], *rest[1:]], bracketed  # the chain goes on
        in_column = row[index - 1].text == "&" and has_relation(before) and not continues(before[-1], token)
        names_result = prose_of(token) and _RESULT.search(token.text)
        if is_reason or (
            not has_relation(rest) and (names_result or (in_column and _is_reason(trimmed(rest))))
        ):
            return row[:index], bracketed
    return row, bracketed
