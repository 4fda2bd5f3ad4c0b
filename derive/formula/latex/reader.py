"""Read a LaTeX formula strictly: one reading or an error."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from derive.errors import InputError
from derive.formula.latex.doubts import Side
from derive.formula.latex.grammar import ambiguous, parse
from derive.formula.latex.layout import GAP, ROW, THIN, without_layout
from derive.formula.latex.lexer import Lexer
from derive.formula.latex.tokens import Token, Unreadable, joined, outermost, quoted, split, tokenize
from derive.formula.limits import check_length
from derive.formula.text_reader import chain_of
from derive.formula.tree import Expr, Relation

T = TypeVar("T")

COMPARISONS = {"<": "<", r"\le": "<=", ">": ">", r"\ge": ">=", "=": "==", r"\ne": "!="}
ORDERS = {r"\lesssim": "<=", r"\gtrsim": ">=", r"\asymp": "<="}
DEFINITIONS = (r"\coloneqq", r"\eqqcolon")
_INEXACT = (
    "ll gg sim simeq approx propto to rightarrow equiv cong prec preceq succ succeq subset subseteq doteq"
)
RELATIONS = frozenset(
    [*COMPARISONS, *ORDERS, *DEFINITIONS, r"\in", *("\\" + name for name in _INEXACT.split())]
)
FORWARD = (r"\implies", r"\Rightarrow", r"\Longrightarrow")
BACKWARD = (r"\impliedby", r"\Leftarrow", r"\Longleftarrow")
IMPLICATIONS = frozenset([*FORWARD, *BACKWARD, r"\iff", r"\Leftrightarrow", r"\Longleftrightarrow"])
DOTS = r"\\[lc]?dots[cb]?|\.\.\.?"
BLANKS = (GAP, ROW, THIN, "&")
_BETWEEN = RELATIONS | {"+", "/", r"\cdot", r"\vee", r"\wedge"}


@dataclass
class Reading:
    """What is known while the formulas of one claim are read.

    If `strict`, K(1 + x) is a product only where K is `declared`, or is seen to be a number elsewhere.
    """

    declared: frozenset[str] = frozenset()
    strict: bool = False
    spellings: dict[str, str] = field(default_factory=dict)
    log_base: str = ""  # of a \log that has none written, if it is not e

    def sides(self, pieces: list[list[Token]], at: int) -> list[Expr | Unreadable]:
        """Each side of a chain, or why it cannot be read."""
        lexed = [_attempt(self._lex, piece, at) for piece in pieces]
        numbers = {name for side in lexed if isinstance(side, Side) for name in side.numbers()}

        def read(side: Side, at: int) -> Expr:
            side.check(self.declared, numbers, self.strict)
            return parse([lexeme for lexeme in side.lexemes[:-1] if lexeme.type != "THIN"])

        return [side if isinstance(side, Unreadable) else _attempt(read, side, at) for side in lexed]

    def _lex(self, tokens: list[Token], at: int) -> Side:
        lexer = Lexer(self.spellings, self.log_base)
        lexer.read(trimmed(tokens))
        if all(lexeme.type == "THIN" for lexeme in lexer.lexemes):
            raise Unreadable("a side of the relation is missing", at)
        return Side(lexer)

    def expressions(self, pieces: list[list[Token]], at: int) -> list[Expr]:
        exprs = []
        for side in self.sides(pieces, at):
            if isinstance(side, Unreadable):
                raise side
            exprs.append(side)
        return exprs

    def relation(self, tokens: list[Token], at: int) -> Relation:
        r"""A chain of comparisons, or x \in (0, 1]."""
        pieces, signs = split(tokens, RELATIONS | IMPLICATIONS)
        if [sign.text for sign in signs] == [r"\in"]:
            low, high, operators = _interval(trimmed(pieces[1]), signs[0].at)
            pieces = [low, pieces[0], high]
        else:
            operators = [comparison(sign) for sign in signs]
        sides = self.expressions(pieces, at)
        if not operators:
            raise Unreadable(r"expected a relation such as \le, but found only an expression", at)
        return chain_of(sides, operators)


def _attempt(function: Callable[..., T], argument: object, at: int) -> T | Unreadable:
    try:
        return function(argument, at)
    except Unreadable as error:
        return error
    except InputError as error:
        return Unreadable(error.cause, at)


def trimmed(tokens: list[Token]) -> list[Token]:
    """Without the gaps around it and the punctuation after it."""
    start, end = 0, len(tokens)
    while end and (tokens[end - 1].text in BLANKS or tokens[end - 1].text in (".", ",", ";")):
        end -= 1
    while start < end and tokens[start].text in BLANKS:
        start += 1
    return tokens[start:end]


def has_relation(tokens: list[Token]) -> bool:
    return any(token.text in RELATIONS for _, token in outermost(tokens))


def comparison(sign: Token) -> str:
    if sign.text in ORDERS:
        raise Unreadable(
            f"{sign.text} asks for a constant, so it can only be checked by derive prove or in a manuscript",
            sign.at,
        )
    if sign.text in IMPLICATIONS:
        raise Unreadable(f"{sign.text} is not read; state the premise as a given", sign.at)
    if sign.text not in COMPARISONS and sign.text not in DEFINITIONS:
        raise Unreadable(f"{sign.text} is not a comparison of two numbers", sign.at)
    return COMPARISONS.get(sign.text, "==")


def refuse_decimal_comma(tokens: list[Token]) -> None:
    for index, token in outermost(tokens):
        around = tokens[max(index - 1, 0) : index + 2]
        if token.text == "," and re.fullmatch("[0-9],[0-9]", joined(around)) and around[2].at == token.at + 1:
            if re.match(rf"[0-9,]+({DOTS})", joined(tokens[index : index + 20])):  # 1,2,\dots
                continue
            raise Unreadable(f"{quoted(around)} has a comma; write a decimal with a point", token.at)


def _interval(tokens: list[Token], at: int) -> tuple[list[Token], list[Token], list[str]]:
    ends, _ = split(tokens[1:-1], ",")
    if len(ends) != 2 or tokens[0].text not in ("(", "[", "]") or tokens[-1].text not in (")", "]", "["):
        raise Unreadable(f"{quoted(tokens)} is not an interval such as (0, 1]", at)
    return ends[0], ends[1], ["<=" if tokens[0].text == "[" else "<", "<=" if tokens[-1].text == "]" else "<"]


def _alone(text: str, read: Callable[[list[Token]], T]) -> T:
    """Read a formula that is in no manuscript, with the column of any error."""
    check_length(text)
    text = unicodedata.normalize("NFC", text)
    try:
        if (at := text.find("!=")) >= 0:
            raise ambiguous(at, "a factorial and =", "not equal", r"write \ne, or a space after the !")
        tokens = without_layout(tokenize(text))
        refuse_decimal_comma(tokens)
        _refuse_several(tokens)
        return read(tokens)
    except Unreadable as error:
        raise InputError(error.cause, (f"column {error.at + 1}",)) from None


def continues(before: Token, after: Token) -> bool:
    """Whether what follows a gap or a line break is surely more of the same formula."""
    return before.text in _BETWEEN or before.text == "-" or after.text in _BETWEEN


def _refuse_several(tokens: list[Token]) -> None:
    """Two formulas with only a gap or a new line between them must not be run together."""
    parts = [part for piece in split(tokens, (GAP, ROW))[0] if (part := trimmed(piece))]
    for before, after in pairwise(parts):
        if not continues(before[-1], after[0]):
            raise Unreadable("expected one formula; give its conditions separately", after[0].at)


def _expression(tokens: list[Token]) -> Expr:
    if signs := split(tokens, RELATIONS)[1]:
        raise Unreadable(f"expected an expression, but found the relation '{signs[0].text}'", signs[0].at)
    return chain_of(Reading().expressions([tokens], 0), []).sides[0]  # which refuses infinity


def parse_latex_expression(text: str) -> Expr:
    return _alone(text, _expression)


def parse_latex_relation(text: str) -> Relation:
    return _alone(text, lambda tokens: Reading().relation(tokens, 0))
