"""The remarks in a row of a display. A reason or a number adds nothing to what a step claims."""

from __future__ import annotations

import re
from itertools import pairwise

from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import GAP, word_of
from derive.formula.latex.reader import RELATIONS, continues, has_relation, trimmed
from derive.formula.latex.tokens import Token, joined, outermost, split
from derive.paper.manuscript.conditions import CONDITION_WORDS, first_word, is_range, prose_of

_REASON = re.compile(r"(?i)\{[\s,(\[]*(by|since|because|using|from|via|see)\b")
_RESULT = re.compile(r"(?i)inequalit|lemma|theorem|definition|convex|concav|\\(eq)?ref")
# A remark with one of these may narrow the claim, so it is never passed over.
_QUALIFIER = re.compile(
    r"(?i)\b(assum(e[sd]?|ing)|suppos\w*|let|if|iff|when\w*|provided|unless|otherwise|else|only|valid|once|"
    r"as long|as soon|enough|sufficiently|for (all|any|some)|(for|case)(?=\s*\$)|"
    r"probability|almost|surely|eventually|asymptotically|up to|mod|a\.[se]|w\.(h\.)?p)\b"
)
_GIVES_FACT = re.compile(r"(?i)\b(since|because|using|use[ds]?)\b")
# The words after which a relation is surely part of a reason.
_LEADS_TO_FACT = re.compile(
    r"(?i)\b(by|since|because|using|from|via|with|of|inequality|bound|assumption|fact( that)?)\s*$"
)
_LIMITS = (r"\to", r"\rightarrow", r"\sim")
_OPENS = re.compile(r"\\text\{[\s,]*[(\[]")


def _text(token: Token) -> str:
    command, text = word_of(token) or ("", "")
    return text if command in (r"\text", r"\mathit") else ""


def opens_condition(tokens: list[Token]) -> bool:
    return first_word(tokens) in CONDITION_WORDS


def _with_asides_apart(row: list[Token]) -> list[Token]:
    r"""\text{large enough (by Jensen)} as two tokens."""
    apart = []
    for token in row:
        before, bracket, after = _text(token).partition(" (")
        is_two = bracket and before.strip() and not _OPENS.match(token.text) and opens_condition([token])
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


def _wording(remark: list[Token]) -> str:
    return " ".join(_text(token) or "$" for token in remark)


def qualifies(remark: list[Token]) -> bool:
    return bool(_QUALIFIER.search(_wording(remark)))


def gives_reason(remark: list[Token]) -> bool:
    """Whether its words say that any relation in it is a known fact, and no condition."""
    words = _wording(remark)
    if qualifier := _QUALIFIER.search(words):  # it may be the fact's own: "since e^x > 1 for all x > 0"
        return bool(_GIVES_FACT.search(words[: qualifier.start()]))
    is_explained = (
        re.match(r"(?i)\W*(as|so that)\b", words) or _GIVES_FACT.search(words) or _RESULT.search(words)
    )
    return bool(remark and (is_explained or _REASON.search(remark[0].text)))


def _is_reason(remark: list[Token]) -> bool:
    if any(token.text in RELATIONS for token in remark):
        return not opens_condition(remark) and gives_reason(remark)
    if _REASON.search(remark[0].text):
        return True
    is_worded = any(prose_of(token) for token in remark) or (len(remark) == 1 and _text(remark[0]))
    return bool(is_worded) and not (opens_condition(remark) or qualifies(remark))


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
        elif opens_condition(inner):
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


def _check_reason(reason: list[Token]) -> None:
    """No bracket shows where this reason ends, so a later formula may be the next claim."""
    cuts = [
        i
        for i, token in outermost(reason)
        if prose_of(token) is not None or token.text in (",", ";", GAP, "&")
    ]
    between: list[Token] = []
    has_fact = False
    for start, end in pairwise([*cuts, len(reason)]):
        between.append(reason[start])
        if not (formula := reason[start + 1 : end]):
            continue
        words = [token for token in between if token.text != GAP]
        is_led = bool(words and _LEADS_TO_FACT.search(_text(words[-1])))
        is_listed = (
            has_fact and len(between) == 1 and (_text(between[0]) or between[0].text).strip() in (",", "and")
        )
        has_fact = is_led or (is_listed and is_range(formula))
        if not has_fact and (has_relation(formula) or formula[0].text in ("+", "-")):
            raise ambiguous(
                formula[0].at, "part of the reason", "a claim or a condition", "bracket the reason"
            )
        between = []


def _ends_in_limit(formula: list[Token]) -> bool:
    return joined(split(formula, RELATIONS)[1][-1:]) in _LIMITS


def without_remarks(row: list[Token]) -> tuple[list[Token], list[Token]]:
    """A row without its reasons, and any relations in brackets at its end, after the gap before them."""
    row, bracketed = _without_brackets(_with_asides_apart(split(row, (r"\eqno", r"\leqno"))[0][0]))
    if _ends_in_limit(row) and _ends_in_limit(bracketed):
        bracketed = []
    for index, token in outermost(row):
        before, rest = trimmed(row[:index]) if _text(token) else [], row[index:]
        if not before or opens_condition(rest):
            continue
        if (
            prose_of(token) == ["as"]
            and _ends_in_limit(before)
            and joined(split(rest, RELATIONS)[1]) in _LIMITS
        ):
            return row[:index], bracketed  # it belongs to the limit, which is refused by itself
        is_reason = bool(prose_of(token) and _REASON.search(token.text))
        if is_reason and (after := trimmed(rest[1:])) and after[0].text in RELATIONS:
            return [*row[:index], *rest[1:]], bracketed  # the chain goes on
        in_column = row[index - 1].text == "&" and has_relation(before) and not continues(before[-1], token)
        names_result = prose_of(token) and _RESULT.search(token.text)
        if is_reason or (
            not has_relation(rest) and (names_result or (in_column and _is_reason(trimmed(rest))))
        ):
            _check_reason(rest)
            return row[:index], bracketed
    return row, bracketed
