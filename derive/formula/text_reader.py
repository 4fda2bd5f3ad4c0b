"""Read the plain syntax of claim files, as people type or paste it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from derive.errors import InputError, suggestion
from derive.formula.limits import check_length, literal, within_limits
from derive.formula.names import GREEK, is_raised, plain_letters, plain_name
from derive.formula.text_doubts import GAMMA_FUNCTION, refuse_doubtful_text
from derive.formula.tree import FUNCTIONS, PI, E, Expr, Relation, call, number, subexpressions, variable

GRAMMAR = r"""
chain: sum (RELATION sum)*
?sum: term ((PLUS | MINUS) term)*
?term: product | (PLUS | MINUS) term -> sign
?product: juxtaposed ((TIMES | OVER) signed)*
?signed: juxtaposed | (PLUS | MINUS) signed -> sign
?juxtaposed: power+
?power: atom | atom CARET exponent | atom SUPERSCRIPT -> superscript | ROOT atom -> root
?exponent: power | (PLUS | MINUS) exponent -> sign
?atom: NUMBER -> literal
     | NAME -> name
     | NAME OPEN sum (COMMA sum)* ")" -> call
     | OPEN sum ")" -> bracket
     | LEFT_BAR sum RIGHT_BAR -> bars
     | atom "!" -> factorial

RELATION.2: /<=|>=|==|!=|[<>=≤≥≠⩽⩾≦≧]/
PLUS: "+"
MINUS: /[-−–]/
TIMES: /\*(?!\*)|[×·⋅∗]/
OVER: /[\/÷∕]/
CARET: "^" | "**"
ROOT: "√"
OPEN: "("
COMMA: ","
LEFT_BAR: "⟦"
RIGHT_BAR: "⟧"
SUPERSCRIPT: /[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+−]?[0-9]+)?/
NAME: /∞|(?![⁰¹²³⁴-⁹ⁿⁱ¼-¾⅐-⅞₀-₉])([^\W\d]|∆)((?![⁰¹²³⁴-⁹ⁿⁱ¼-¾⅐-⅞])\w)*'*/
%ignore /[\s\u200b\ufeff]+/
"""
RELATIONS = {"=": "==", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!="}
SYNONYMS = {"ln": "log", "arctan": "atan", "Gamma": "gamma", GAMMA_FUNCTION: "gamma"}
LOG_BASES = {"log2": 2, "log10": 10}
ONE_AT_A_TIME = "give each relation or name separately"
INFINITY = Expr("const", (), "inf")
CONSTANTS = {"e": E, "pi": PI, "inf": INFINITY, "∞": INFINITY}
# Marks a product with no sign between its factors, until we know that it reads only one way.
IMPLIED = "implied"
_FACTOR = re.compile(r"\s*(?![⁰¹²³⁴-⁹])[\w(√]")


def _error(cause: str, token: Token) -> InputError:
    return InputError(cause, (f"column {(token.start_pos or 0) + 1}",))


class _Piece:
    """A tree under construction, with its first token and how it was written."""

    def __init__(self, expr: Expr, first: Token, form: str = "") -> None:
        self.expr, self.first, self.form = _at(first, within_limits, expr), first, form


def _at(token: Token, function: Callable[[Any], Expr], argument: Any) -> Expr:
    try:
        return function(argument)
    except InputError as error:
        raise _error(error.cause, token) from None


def _joined(op: str, parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else Expr(op, tuple(parts))


@lru_cache(maxsize=1024)
def _named(typed: str) -> Expr:
    if any(map(is_raised, typed)):
        raise InputError(f"'{typed}' has a raised letter; write a power with '^'")
    letters = plain_letters(typed)
    if any((b in GREEK and a != "_") or (a in GREEK and b.isalpha()) for a, b in pairwise(letters)):
        raise InputError(f"'{typed}' may be one name or a product; add a '*' or a '_'")
    name = plain_name(letters)
    return CONSTANTS.get(name) or variable(name)


class _Builder(Transformer[Token, Any]):
    def chain(self, items: list[Any]) -> tuple[list[Expr], list[str]]:
        return [piece.expr for piece in items[::2]], [RELATIONS.get(t, str(t)) for t in items[1::2]]

    def sum(self, items: list[Any]) -> _Piece:
        rest = zip(items[1::2], items[2::2], strict=True)
        terms = [piece.expr if sign.type == "PLUS" else -piece.expr for sign, piece in rest]
        return _Piece(Expr("add", (items[0].expr, *terms)), items[0].first)

    def product(self, items: list[Any]) -> _Piece:
        factors = [items[0].expr]
        for sign, piece in zip(items[1::2], items[2::2], strict=True):
            if sign.type == "TIMES":
                factors.append(piece.expr)
            elif piece.form == IMPLIED:
                raise _error("a/bc may mean a/(b*c) or (a/b)*c; add brackets or a '*'", piece.first)
            else:
                factors = [_at(sign, within_limits, _joined("mul", factors) / piece.expr)]
        return _Piece(_joined("mul", factors), items[0].first)

    def sign(self, items: list[Any]) -> _Piece:
        sign, piece = items
        return _Piece(piece.expr if sign.type == "PLUS" else -piece.expr, sign, piece.form)

    def juxtaposed(self, pieces: list[_Piece]) -> _Piece:
        for before, after in pairwise(pieces):
            if before.form == "name" and (before.expr.name in FUNCTIONS or before.expr.name == "ln"):
                raise _error(f"write {before.expr.name}(...) with brackets, or add a '*'", before.first)
            if before.form not in ("number", "closed") or after.first.type == "NUMBER":
                for word in (piece.first for piece in (before, after) if piece.first == "and"):
                    raise _error(f"'and' is not read; {ONE_AT_A_TIME}", word)
                found = after.first.replace("⟦", "|")
                raise _error(f"an operator is missing before '{found}'", after.first)
        return _Piece(Expr("mul", tuple(p.expr for p in pieces)), pieces[0].first, IMPLIED)

    def power(self, items: list[Any]) -> _Piece:
        return _Piece(items[0].expr ** items[2].expr, items[0].first)

    def superscript(self, items: list[Any]) -> _Piece:
        digits = unicodedata.normalize("NFKC", items[1])
        exponent = _at(items[1], literal, digits.lstrip("+−"))
        return _Piece(items[0].expr ** (-exponent if digits[0] == "−" else exponent), items[0].first)

    def root(self, items: list[Any]) -> _Piece:
        return _Piece(call("sqrt", items[1].expr), items[0], "closed" if items[1].form == "closed" else "")

    def literal(self, items: list[Token]) -> _Piece:
        return _Piece(_at(items[0], literal, items[0].replace("−", "-")), items[0], "number")

    def name(self, items: list[Token]) -> _Piece:
        return _Piece(_at(items[0], _named, str(items[0])), items[0], "name")

    def call(self, items: list[Any]) -> _Piece:
        token, args = items[0], [piece.expr for piece in items[2::2]]
        spelled = plain_name(token)
        name = SYNONYMS.get(spelled, spelled)
        if spelled in GREEK.values() and (name != "gamma" or plain_letters(token) == "γ"):
            raise _error(f"'{token}' is not a function; write a product as {token}*(...)", token)
        if name in LOG_BASES and len(args) == 1:
            name, args = "log", [*args, number(LOG_BASES[name])]
        if name == "log" and len(args) == 2:
            return _Piece(call("log", args[0]) / call("log", args[1]), token, "closed")
        if name not in FUNCTIONS and name not in LOG_BASES:
            nearest = suggestion(name, [*FUNCTIONS, *LOG_BASES]) if len(name) > 1 else ""
            raise _error(f"unknown function '{token}' (a product is {token}*(...)){nearest}", token)
        wanted = FUNCTIONS.get(name, 1)
        if len(args) != (wanted or max(2, len(args))):
            raise _error(f"{name} takes {wanted or 'at least 2'} argument(s), not {len(args)}", token)
        return _Piece(call(name, *args), token, "closed")

    def bracket(self, items: list[Any]) -> _Piece:
        return _Piece(items[1].expr, items[0], "closed")

    def bars(self, items: list[Any]) -> _Piece:
        return _Piece(call("abs", items[1].expr), items[0], "closed")

    def factorial(self, items: list[_Piece]) -> _Piece:
        if items[0].form == "factorial":
            raise _error(
                "n!! is not supported; write factorial(factorial(n)) if you mean that", items[0].first
            )
        return _Piece(call("factorial", items[0].expr), items[0].first, "factorial")


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="chain", parser="lalr", lexer="basic", transformer=_Builder())


def _with_directed_bars(text: str) -> str:
    """Tell the bars of |x| apart: one closes if it follows an operand while another is open."""
    characters, unclosed, after_operand = list(text), 0, False
    could_open = None  # a closing bar that could as well open a factor, as the second of |2|x - 1| - 1|
    for index, character in enumerate(text):
        if character == "|":
            closes = after_operand and unclosed > 0
            if could_open is not None and after_operand and not closes:
                cause = "these bars pair up in two ways; write abs(...), or add a '*'"
                raise InputError(cause, (f"column {could_open + 1}",))
            if closes and could_open is None and _FACTOR.match(text, index + 1):
                could_open = index
            characters[index], after_operand = "⟧" if closes else "⟦", closes
            unclosed += -1 if closes else 1
        elif not character.isspace():
            after_operand = character.isalnum() or character in ")'!._"
            if character in "<>=≤≥≠":
                could_open = None
    return "".join(characters)


def _chain(text: str) -> tuple[list[Expr], list[str]]:
    check_length(text)
    text = unicodedata.normalize("NFC", text)
    refuse_doubtful_text(text)
    if own := re.search("[⟦⟧]", text):
        raise InputError(f"unexpected character {own[0]!r}", (f"column {own.start() + 1}",))
    try:
        parsed: Any = _parser().parse(_with_directed_bars(text) if "|" in text else text)
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        raise InputError(f"unexpected character {text[at]!r}", (f"column {at + 1}",)) from None
    except UnexpectedToken as error:
        if error.token.type != "$END":
            found = text[error.token.start_pos : error.token.end_pos]
            hint = f"; {ONE_AT_A_TIME}" if found == "," else ""
            raise _error(f"unexpected '{found}'{hint}", error.token) from None
        cause = "a ')' is missing" if text.count("(") > text.count(")") else "the formula ends too early"
        raise InputError(cause, (f"column {len(text) + 1}",)) from None
    return parsed


def _refuse_infinity(sides: list[Expr]) -> None:
    if INFINITY in subexpressions(*sides):
        raise InputError("inf may only be an open end, as in x < inf or -inf < x")


def chain_of(sides: list[Expr], operators: list[str]) -> Relation:
    """The relation without its open ends, which say nothing about a real number."""
    sides, operators = list(sides), list(operators)
    for end, below in ((0, ("<", "<=")), (-1, (">", ">="))):
        if operators and operators[end] not in ("==", "!="):
            open_end = -INFINITY if operators[end] in below else INFINITY
            if sides[end] is open_end:
                del sides[end], operators[end]
    _refuse_infinity(sides)
    return Relation(tuple(sides), tuple(operators)) if operators else Relation.of(sides[0], "==", sides[0])


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expr:
    sides, operators = _chain(text)
    if operators:
        raise InputError(f"expected an expression, but found the relation '{operators[0]}'")
    _refuse_infinity(sides)
    return sides[0]


@lru_cache(maxsize=4096)  # the claims of one paper share most of their hypotheses
def parse_relation(text: str) -> Relation:
    sides, operators = _chain(text)
    if not operators:
        raise InputError("expected a relation such as <=, but found only an expression")
    return chain_of(sides, operators)
