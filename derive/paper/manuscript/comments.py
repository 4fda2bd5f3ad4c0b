"""The text of a `% derive:` comment: how it begins, and the syntax of each formula in it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.reader import DOTS, RELATIONS, refuse_decimal_comma
from derive.formula.latex.tokens import CLOSERS, OPENERS, tokenize

KEYWORDS = (
    "given",
    "integer",
    "let",
    "depends",
    "large",
    "term",
    "log",
    "assume",
    "forget",
    "check",
    "inline",
)
# A comment, or what may be one mistyped. After %% it is switched off if the next line is too.
COMMENT = (
    r"%[ \t]*derive[ \t]*:.*"
    r"|(?:%|%{2,9}(?!.*\n[ \t]*%))[ \t]*[A-Za-z]{4,8}"
    rf"(?:[ \t]*[:;][ \t]*(?i:{'|'.join(KEYWORDS)})|[ \t]+(?:check|given|assume|inline|let|integer))\b.*"
)
_START = re.compile(r"(%+)[ \t]*([A-Za-z]+)[ \t]*[:;]?")
_SIGN = re.compile(r"[<>=≤≥≠⩽⩾≦≧∈]|\\[lg]eq|\\[lg]t|\\neq|\\coloneq|" + "|".join(map(re.escape, RELATIONS)))


@dataclass(frozen=True)
class Comment:
    text: str  # what follows "derive:"
    at: int
    fault: str = ""  # in how it begins


def comment_of(text: str, at: int) -> Comment | None:
    """Of a match of COMMENT; None if it is the author's own."""
    start = _START.match(text)
    assert start
    signs, word = start[1], start[2].lower()
    if SequenceMatcher(None, word, "derive").ratio() < 0.8:
        return None
    is_right = (signs, word) == ("%", "derive")
    fault = f"a comment begins '{start[0].strip()}'; write '% derive:', or '% %' to switch it off"
    return Comment(text[start.end() :], at, "" if is_right else fault)


def is_latex(text: str) -> bool:
    return bool(re.search(r"[\\${]", text))


def _items(text: str) -> list[str]:
    """What is between the commas, semicolons and "and"s that are outside brackets and dollar signs."""
    items, depth, in_dollars = [""], 0, False
    for piece in re.findall(r"\\[A-Za-z]+|\\.|\w+|.", text):
        in_dollars ^= piece == "$"
        depth += 0 if in_dollars else (piece in OPENERS) - (piece in CLOSERS)
        if piece in (",", ";", "and") and depth <= 0 and not in_dollars:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]


def formulas(text: str, at: int, of_names: bool) -> list[str]:
    """A list cut into its formulas, so that each can be in its own syntax. `a, b > 0` stays whole."""
    if not is_latex(text):
        return [text]
    refuse_decimal_comma(tokenize(text, at))
    groups: list[list[str]] = []
    is_open = False
    for item in _items(text):
        goes_on = re.fullmatch(rf"[0-9]+|{DOTS}", item) or (groups and re.fullmatch(DOTS, groups[-1][-1]))
        if groups and (is_open or (goes_on and not _SIGN.search(item))):
            groups[-1].append(item)
        else:
            groups.append([item])
        is_open = not of_names and not any(map(_SIGN.search, groups[-1]))
    for group in groups:
        if any(map(is_latex, group)):
            for item in group:
                _refuse_plain_words(item, at)
    return [", ".join(group) for group in groups]


def _refuse_plain_words(item: str, at: int) -> None:
    """Beside LaTeX in one formula, the plain name c_up would be read as c_u times p."""
    if "$" in item or not is_latex(item):
        outside = re.sub(
            r"\$[^$]*\$|\\[A-Za-z]+(\{[^{}]*\})?", " ", re.sub(r"^[\w']+\s*:?=\s*(?=\$)", "", item)
        )
        if word := re.search(r"[A-Za-z_]*[A-Za-z]{2}", outside):
            raise ambiguous(at, f"the name {word[0]}", "a product", "write all of one formula in one syntax")
