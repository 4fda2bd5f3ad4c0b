"""The grammar of one side of a relation. A form that readers take in two ways is refused, with both."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from lark import Lark, Transformer, UnexpectedToken
from lark import Token as Lexeme
from lark.lexer import Lexer

from derive.formula.latex.lexer import NAME_IT
from derive.formula.latex.tokens import Unreadable
from derive.formula.limits import literal, within_limits
from derive.formula.text_reader import INFINITY
from derive.formula.tree import PI, E, Expr, call, number, replace, variable

GRAMMAR = r"""
?sum: lattice ((PLUS | MINUS) lattice)*
?lattice: product (LATTICE product)*
?product: signed ((TIMES | OVER) signed)*
?signed: factor+ -> juxtaposed
       | (PLUS | MINUS) signed -> sign
?factor: atom
       | atom CARET group -> power
       | atom CARET group POSITIVE -> power_of_positive
       | FUNCTION ((CARET | UNDER) group)* -> function
?atom: NUMBER -> literal
     | NAME -> name
     | OPEN sum (COMMA sum)* CLOSE -> bracket
     | PAIR group group -> pair
     | ROOT (DEGREE group)? group -> root
     | group -> braces
     | atom BANG -> factorial
     | atom POSITIVE -> positive
group: BEGIN sum END -> argument
      | BEGIN sum INFIX sum END -> infix

%declare PLUS MINUS LATTICE TIMES OVER CARET UNDER BEGIN END FUNCTION NUMBER NAME OPEN CLOSE COMMA
%declare PAIR ROOT DEGREE BANG INFIX POSITIVE
"""
_CONSTANTS = {"e": E, "pi": PI, "inf": INFINITY}
_CLOSING = {"(": ")", "[": "]", r"\{": r"\}", "|": "|", r"\lvert": r"\rvert"}
_CLOSING |= {r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
_FENCES = {"|": "abs", r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_QUOTIENTS = {"cot": ("cos", "sin"), "coth": ("cosh", "sinh"), "sec": ("", "cos"), "csc": ("", "sin")}
_QUOTIENTS |= {"sech": ("", "cosh")}
_NEED_BRACKETS = ("min", "max", "gamma")


@dataclass(slots=True)
class _Piece:
    """A tree under construction, and how it was written."""

    expr: Expr
    at: int
    form: str = ""
    inner: _Piece | None = None  # what is in brackets or braces, or the base of a power
    items: tuple[Expr, ...] = ()  # the list in brackets
    fence: str = ""  # the opening bracket
    last: _Piece | None = None  # the last factor of a product
    function: _Function | None = None  # the function of `inner`, if that has no brackets: form "open"

    def __post_init__(self) -> None:
        within_limits(self.expr)


@dataclass(slots=True)
class _Function:
    """A function that waits for its argument."""

    name: str
    at: int
    power: Expr | None = None
    base: Expr | None = None

    def of(self, *args: Expr) -> Expr:
        if (len(args) > 1) != (self.name in ("min", "max")):
            wanted = "one argument" if len(args) > 1 else r"a list, as in \{a, b\}"
            raise Unreadable(f"{self.name} takes {wanted}", self.at)
        if self.name in _QUOTIENTS:
            top, bottom = _QUOTIENTS[self.name]
            value = (call(top, *args) if top else number(1)) / call(bottom, *args)
        else:
            value = call(self.name, *args)
        value = value / call("log", self.base) if self.base else value
        return value**self.power if self.power else value


def ambiguous(at: int, one: Expr | str, other: Expr | str, advice: str = "add brackets") -> Unreadable:
    return Unreadable(f"ambiguous: this may mean '{one}' or '{other}'; {advice}", at)


def _times(factors: list[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else Expr("mul", tuple(factors))


def _final(piece: _Piece) -> _Piece:
    return piece.last or piece


def _is_integer(expr: Expr) -> bool:
    return expr.op == "num" and expr.value.denominator == 1


def _single(piece: _Piece) -> _Piece:
    """A piece that is used as one number."""
    if len(piece.items) > 1:
        raise Unreadable(f"a list in brackets is not a number; {NAME_IT}", piece.at)
    return piece


def _as_factor(piece: _Piece) -> _Piece:
    """Braces are not printed, so they do not hold a sum together; and [x] and {x} have other meanings."""
    inner = _single(piece).inner
    if piece.form == "braces" and inner and inner.form in ("sum", "lattice", "sign"):
        raise ambiguous(piece.at, f"({piece.expr})", piece.expr, "braces are not printed, so add brackets")
    return piece


def _applied(function: _Function, rest: list[_Piece]) -> list[_Piece]:
    """The factors that follow a function, with the function applied to as many as are its argument."""
    if not rest:
        raise Unreadable(f"{function.name} lacks an argument", function.at)
    first, others = rest[0], rest[1:]
    if first.form in ("bracket", "braces"):
        return [_Piece(function.of(*first.items or (first.expr,)), function.at, "closed"), *others]
    if first.form in ("power", "factorial") and first.inner and first.inner.form in ("bracket", "braces"):
        held = first.inner
        outside = Expr(first.expr.op, (function.of(*held.items or (held.expr,)), *first.expr.args[1:]))
        if function.name in _NEED_BRACKETS or (
            held.form == "bracket" and not held.expr.args and first.form == "power"
        ):
            return [_Piece(outside, function.at, "closed"), *others]
        raise ambiguous(function.at, outside, function.of(first.expr))
    if function.name in _NEED_BRACKETS:
        raise Unreadable(f"{function.name} needs its arguments in brackets", function.at)
    count = next((i for i, piece in enumerate(others) if piece.form in ("open", "closed")), len(others))
    if count:
        factors = [_as_factor(piece).expr for piece in rest[: count + 1]]
        is_angle = (
            function.name != "log"
            and first.form == "number"
            and all(p.form == "name" for p in others[:count])
        )
        if not is_angle:
            raise ambiguous(
                function.at, function.of(_times(factors)), _times([function.of(first.expr), *factors[1:]])
            )
        first, others = _Piece(_times(factors), first.at), others[count:]
    return [_Piece(function.of(_single(first).expr), function.at, "open", first, function=function), *others]


def _check_neighbours(before: _Piece, after: _Piece) -> None:
    if after.form == "number" and before.form not in ("bracket", "fenced", "closed", "pair"):
        raise Unreadable(f"an operator or a pair of braces is missing before {after.expr}", after.at)
    fraction = after.expr.args if after.form == "pair" and after.expr.op == "div" else ()
    if before.form == "number" and fraction and all(map(_is_integer, (before.expr, *fraction))):
        raise ambiguous(before.at, before.expr * after.expr, before.expr + after.expr, r"add \cdot or +")


def _divided(left: Expr, before: _Piece, divisor: _Piece) -> Expr:
    if divisor.form == "implied" or (
        divisor.form == "sign" and divisor.inner and divisor.inner.form == "implied"
    ):
        first, *rest = (divisor.inner or divisor).expr.args
        raise ambiguous(divisor.at, left / divisor.expr, _times([left / first, *rest]))
    function, argument = before.function, before.inner
    if not function or not argument or argument.form == "pair" or divisor.form in ("open", "closed"):
        return left / divisor.expr
    inside = replace(left, {before.expr: function.of(argument.expr / divisor.expr)})
    if function.name == "log" and argument.expr is number(1):  # nobody divides log 1
        return inside
    if divisor.expr is argument.expr:  # or takes the logarithm of n/n
        return left / divisor.expr
    raise ambiguous(before.at, left / divisor.expr, inside)


def _may_be_index(expr: Expr) -> bool:
    """Like k or 2k - 1, and unlike 1 - a or a/2."""
    return expr.op != "div" and not (expr.op == "add" and expr.args[0].op in ("num", "div"))


def _are_bracketed_factors(pieces: list[_Piece]) -> bool:
    """Like [a/(1 - b)][c/(1 - d)], and unlike the integer parts [n/2][m/k]."""
    fractions = [piece.expr for piece in pieces if piece.fence in ("[", r"\{")]
    return len(fractions) > 1 and all(
        f.op == "div" and f.args[1].op in ("add", "mul") and len(f.variables) > 1 for f in fractions
    )


def _is_differential(piece: _Piece) -> bool:
    first = piece.expr.args[0] if piece.form == "implied" else piece.expr
    return (first.args[0] if first.op == "pow" else first) is variable("d")


class _Builder(Transformer[Lexeme, Any]):
    def sum(self, items: list[Any]) -> _Piece:
        if "lattice" in [piece.form for piece in items[::2]]:
            raise ambiguous(
                items[1].start_pos, "a + max(b, c)", "max(a + b, c)", r"bracket the \vee or \wedge"
            )
        rest = zip(items[1::2], items[2::2], strict=True)
        terms = [_single(piece).expr if sign == "+" else -_as_factor(piece).expr for sign, piece in rest]
        return _Piece(Expr("add", (_single(items[0]).expr, *terms)), items[0].at, "sum")

    def lattice(self, items: list[Any]) -> _Piece:
        pieces, at = [_as_factor(piece) for piece in items[::2]], items[1].start_pos
        if len(set(items[1::2])) > 1:
            raise ambiguous(at, "min(max(a, b), c)", "max(a, min(b, c))")
        op = "max" if items[1] == r"\vee" else "min"
        if pieces[0].form == "sign" or "product" in [piece.form for piece in pieces]:
            raise ambiguous(at, f"{op}(a*b, c)", f"a*{op}(b, c)")
        for before, after in pairwise(pieces):
            last = _final(before)
            if last.function and last.inner and after.form not in ("number", "open", "closed"):
                raise ambiguous(
                    at,
                    call(op, last.expr, after.expr),
                    last.function.of(call(op, last.inner.expr, after.expr)),
                )
        return _Piece(call(op, *(piece.expr for piece in pieces)), pieces[0].at, "lattice")

    def product(self, items: list[Any]) -> _Piece:
        pieces = [_as_factor(piece) for piece in items[::2]]
        # As in plain syntax, -1/2 is -(1/2) and not (-1)/2.
        negated = pieces[0].form == "sign" and pieces[0].expr.op == "neg"
        factors = [pieces[0].expr.args[0] if negated else pieces[0].expr]
        for before, sign, piece in zip(pieces, items[1::2], pieces[1:], strict=False):
            if sign.type == "TIMES":
                factors += piece.expr.args if piece.form == "implied" else [piece.expr]
            else:
                factors = [within_limits(_divided(_times(factors), _final(before), piece))]
        form = "product" if "TIMES" in [sign.type for sign in items[1::2]] else "quotient"
        expr = -_times(factors) if negated else _times(factors)
        return _Piece(expr, pieces[0].at, form, last=_final(pieces[-1]))

    def sign(self, items: list[Any]) -> _Piece:
        sign, piece = items[0], _as_factor(items[1])
        return _Piece(
            piece.expr if sign == "+" else -piece.expr, sign.start_pos, "sign", piece, last=_final(piece)
        )

    def juxtaposed(self, items: list[Any]) -> _Piece:
        pieces: list[_Piece] = []
        for item in reversed(items):
            if isinstance(item, _Function):
                pieces = _applied(item, pieces)
            else:
                pieces.insert(0, item)
        for piece in () if _are_bracketed_factors(pieces) else pieces:
            if piece.fence in ("[", r"\{") and piece.expr.op in ("var", "div") and len(piece.items) == 1:
                other = f"the {'integer' if piece.fence == '[' else 'fractional'} part of {piece.expr}"
                raise ambiguous(piece.at, piece.expr, other, r"write ( ) or \lfloor \rfloor")
        if len(pieces) == 1:
            return pieces[0]
        for before, after in pairwise(pieces):
            _check_neighbours(before, after)
        return _Piece(
            _times([_as_factor(piece).expr for piece in pieces]), pieces[0].at, "implied", last=pieces[-1]
        )

    def power(self, items: list[Any]) -> _Piece:
        base, exponent = items[0], _single(items[2])
        held = base.inner.form if base.form == "braces" else ""
        if held in ("sum", "lattice", "sign", "product", "quotient", "implied", "open") or (
            base.form == "pair" and base.expr.op == "div"
        ):
            raise ambiguous(base.at, base.expr**exponent.expr, "a power of its last part")
        if base.expr.op == "var" and exponent.form == "bracket" and _may_be_index(exponent.expr):
            raise ambiguous(base.at, base.expr**exponent.expr, f"{base.expr} with an upper index", NAME_IT)
        if len(base.items) > 1:  # only \max\{a, b\}^2 is right
            return _Piece(base.expr**exponent.expr, base.at, "power", base, base.items)
        return _Piece(base.expr**exponent.expr, base.at, "power", base)

    def positive(self, items: list[Any]) -> _Piece:
        piece = _single(items[0])
        if piece.form != "bracket":
            raise ambiguous(
                piece.at, call("max", piece.expr, number(0)), "a name", f"write (...)_+, or {NAME_IT}"
            )
        return _Piece(call("max", piece.expr, number(0)), piece.at, "fenced")

    def power_of_positive(self, items: list[Any]) -> _Piece:
        return self.power([self.positive(items), *items[1:]])

    def function(self, items: list[Any]) -> _Function:
        function = _Function(str(items[0]), items[0].start_pos)
        scripts = {str(sign): _single(piece) for sign, piece in zip(items[1::2], items[2::2], strict=True)}
        if len(scripts) != len(items) // 2 or ("_" in scripts and function.name != "log"):
            raise Unreadable(f"{function.name} with this script is not read; {NAME_IT}", function.at)
        if power := scripts.get("^"):
            if power.form == "bracket" or power.expr is -number(1):
                other = f"{function.name} {'repeated' if power.form == 'bracket' else 'inverted'}"
                raise ambiguous(function.at, f"{function.name}(x)^({power.expr})", other)
            function.power = power.expr
        function.base = scripts["_"].expr if "_" in scripts else None
        return function

    def literal(self, items: list[Any]) -> _Piece:
        return _Piece(literal(items[0]), items[0].start_pos, "number")

    def name(self, items: list[Any]) -> _Piece:
        return _Piece(_CONSTANTS.get(items[0]) or variable(str(items[0])), items[0].start_pos, "name")

    def bracket(self, items: list[Any]) -> _Piece:
        fence, pieces = items[0], [_single(piece) for piece in items[1:-1:2]]
        if items[-1] != _CLOSING[fence] and {fence, items[-1]} - {"|", r"\lvert", r"\rvert"}:
            raise Unreadable(f"'{fence}' is closed by '{items[-1]}'", items[-1].start_pos)
        listed = tuple(piece.expr for piece in pieces)
        piece = _Piece(listed[0], fence.start_pos, "bracket", pieces[0], listed, str(fence))
        return (
            _Piece(call(_FENCES[fence], _single(piece).expr), piece.at, "fenced")
            if fence in _FENCES
            else piece
        )

    def pair(self, items: list[Any]) -> _Piece:
        command, top, bottom = items[0], _single(items[1]), _single(items[2])
        if command in (r"\binom", r"\choose"):
            return _Piece(call("binomial", top.expr, bottom.expr), command.start_pos, "pair")
        if _is_differential(top) and bottom.form == "implied" and _is_differential(bottom):
            raise ambiguous(command.start_pos, top.expr / bottom.expr, "a derivative", NAME_IT)
        return _Piece(top.expr / bottom.expr, command.start_pos, "pair")

    def root(self, items: list[Any]) -> _Piece:
        radicand = _single(items[-1]).expr
        value = radicand ** (number(1) / _single(items[2]).expr) if len(items) > 2 else call("sqrt", radicand)
        return _Piece(value, items[0].start_pos, "root")

    def braces(self, items: list[_Piece]) -> _Piece:
        inner = items[0]
        return (
            inner
            if inner.form in ("bracket", "number")
            else _Piece(_single(inner).expr, inner.at, "braces", inner)
        )

    def factorial(self, items: list[Any]) -> _Piece:
        piece = _as_factor(items[0])
        if piece.form == "factorial":
            raise ambiguous(piece.at, call("factorial", piece.expr), "a double factorial")
        return _Piece(call("factorial", piece.expr), piece.at, "factorial", piece)

    def argument(self, items: list[Any]) -> _Piece:
        return items[1]

    def infix(self, items: list[Any]) -> _Piece:
        return self.pair([items[2], items[1], items[3]])


class _Lexemes(Lexer):
    """Hands Lark the lexemes that are already made."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, lexemes: Any) -> Iterator[Lexeme]:  # type: ignore[override]
        return iter(lexemes)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="sum", parser="lalr", lexer=_Lexemes, transformer=_Builder())


def parse(lexemes: Any) -> Expr:
    try:
        piece: Any = _parser().parse(lexemes)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            unclosed = sum((x.type == "OPEN") - (x.type == "CLOSE") for x in lexemes) > 0
            cause = "a bracket or bar is not closed" if unclosed else "the formula ends too early"
            raise Unreadable(cause, lexemes[-1].start_pos) from None
        raise Unreadable(f"unexpected '{error.token}'", error.token.start_pos or 0) from None
    return _single(piece).expr
