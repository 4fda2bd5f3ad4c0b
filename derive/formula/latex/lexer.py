r"""Gather TeX's tokens into the numbers, names, functions and signs of the grammar.

Every argument gets its braces here, so that the grammar sees \frac12 as \frac{1}{2}.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from lark import Token as Lexeme

from derive.errors import suggestion
from derive.formula.latex.layout import GAP, ROW, THIN, word_of
from derive.formula.latex.names import DECORATIONS, INDEX_SIGNS, LETTERS, MARKS, VARIANTS
from derive.formula.latex.tokens import Stream, Token, Unreadable, joined, quoted
from derive.formula.limits import MAX_DEPTH

TERM = r"\term"  # the command of the word token that stands for an opaque term
NAME_IT = "to treat a term as a number, name it: % derive: term NAME = $...$"
FUNCTIONS = {name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max")}
FUNCTIONS |= {name: name for name in ("erf", "erfc", "cot", "sec", "csc", "coth", "sech")}
FUNCTIONS |= {"ln": "log", "arctan": "atan", "atan": "atan"}
_OTHER_FUNCTIONS = frozenset(
    [prefix + name for prefix in ("a", "ar", "arc") for name in ("sinh", "cosh", "tanh", "coth")]
    + ["arcsin", "arccos", "arccot", "asin", "acos", "csch", "sinc", "sgn", "logit", "gcd", "lcm"]
)
_SIGNS = {
    "+": "PLUS", "-": "MINUS", r"\cdot": "TIMES", "*": "TIMES", "/": "OVER", r"\vee": "LATTICE",
    r"\wedge": "LATTICE", "!": "BANG", ",": "COMMA", r"\over": "INFIX", r"\choose": "INFIX", THIN: "THIN",
    **dict.fromkeys(["(", "[", r"\{", r"\lvert", r"\lfloor", r"\lceil"], "OPEN"),
    **dict.fromkeys([")", "]", r"\}", r"\rvert", r"\rfloor", r"\rceil"], "CLOSE"),
}  # fmt: skip
_LETTERS = {"\\" + name: name for name in LETTERS} | {
    "\\" + written: name for written, name in VARIANTS.values()
}
_LETTERS |= {c: c for c in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"}
_DECORATIONS = {"\\" + command: part for part, command in DECORATIONS.items()}
_MARKS = {latex: part for part, latex in MARKS.items()} | {r"\ast": "star"}
_INDEX_PARTS = {latex.strip(): part for part, latex in INDEX_SIGNS.items()} | _MARKS
_INDEX_PARTS |= {"'": "prime", r"\min": "min", r"\max": "max", r"\inf": "inf", r"\sup": "sup"}
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1} | dict.fromkeys(_DECORATIONS, 1)
_DIGITS = frozenset("0123456789")
_ENDS_OPERAND = ("NUMBER", "NAME", "CLOSE", "END", "BANG", "POSITIVE")
_KINDS = {
    "sum prod int iint oint lim limsup liminf sup inf partial nabla det bigcup bigcap": "an operator",
    "mathbb Pr": "an expectation, a probability or a set",
    "| langle rangle": "a norm or an inner product",
    "mathbf boldsymbol bm vec top intercal": "a vector or a matrix",
    "dot ddot": "a derivative",
    "ast circ": "a convolution or a composition",
    "le ge ne in notin mid": "an event or a set",
    "dots ldots cdots dotsb dotsc": "an ellipsis",
}
_NOT_SCALAR = {"\\" + command: kind for commands, kind in _KINDS.items() for command in commands.split()}
_NOT_SCALAR |= dict.fromkeys("<>=:", _NOT_SCALAR[r"\le"])


@dataclass
class _Name:
    base: str
    spelling: str  # how it looks; two names that look different must not be taken for one
    font: str = ""
    parts: list[str] = field(default_factory=list)  # its decorations, then its marks
    index: list[str] = field(default_factory=list)
    primes: int = 0


def _is_near(known: str, typed: str) -> bool:
    return known[:3] == typed[:3] and abs(len(known) - len(typed)) < 2


def _unexpected(token: Token) -> Unreadable:
    if token.text in _NOT_SCALAR:
        return Unreadable(f"{token.text} here marks {_NOT_SCALAR[token.text]}; {NAME_IT}", token.at)
    if token.text in (r"\pm", r"\mp"):
        return Unreadable(f"{token.text} may mean both signs or one of them; write each case out", token.at)
    if token.text.startswith((r"\begin ", r"\end ")):
        return Unreadable(f"the {token.text.split(' ', 1)[1]} environment is not read; {NAME_IT}", token.at)
    if re.fullmatch(r"\\[A-Za-z]+", token.text):
        known = [*_LETTERS, *_ARGUMENTS, *("\\" + name for name in FUNCTIONS)]
        nearest = suggestion(token.text, (name for name in known if _is_near(name, token.text)))
        return Unreadable(f"unknown macro {token.text}{nearest}", token.at)
    if (word := word_of(token)) and word[0] == r"\operatorname":  # its text has lost its layout
        return Unreadable(
            rf"this \operatorname{{...}} is no function that derive supports; {NAME_IT}", token.at
        )
    return Unreadable(f"unexpected {quoted([token])}", token.at)


def _unit(stream: Stream, owner: Token) -> list[Token]:
    r"""An argument. Like TeX, take all of \frac12 in e^\frac12."""
    if stream.peek() not in _ARGUMENTS:
        return stream.argument(owner)
    tokens, needed = [], 1
    while needed:
        is_group, inner = stream.peek() == "{", stream.argument(owner)
        tokens += [Token("{", owner.at), *inner, Token("}", owner.at)] if is_group else inner
        needed += -1 if is_group else _ARGUMENTS.get(inner[0].text, 0) - 1
    return tokens


def _index(tokens: list[Token], owner: Token) -> tuple[list[str], str]:
    """A subscript as parts of a name, and its look."""
    pieces, look = [], []
    for token in tokens:
        text, word = token.text, word_of(token)
        if word and word[0] != TERM and re.fullmatch(r"[\w\s.-]+", word[1]):
            text = re.sub(r"[\s.-]+", "_", word[1].strip())
            pieces.append(text)
        elif text.isalnum():
            pieces.append(text)
        elif part := _LETTERS.get(text) or _INDEX_PARTS.get(text):
            pieces.append(f"_{part}_")
        elif text in _DECORATIONS:
            pieces.append(f"_{_DECORATIONS[text]}")
        elif text in (",", ";", ".", "_", "^", "(", ")"):
            pieces.append("_")
        elif text in ("{", "}", THIN):
            continue
        else:
            raise Unreadable(f"the subscript {quoted(tokens)} does not make a name; {NAME_IT}", token.at)
        look.append("*" if text == r"\ast" else text)
    parts = [part for part in "".join(pieces).split("_") if part]
    if not parts:
        raise Unreadable("this subscript is empty", owner.at)
    return parts, "".join(look)


class Lexer:
    def __init__(self, spellings: dict[str, str], log_base: str = "") -> None:
        self.spellings, self.log_base = spellings, log_base
        self.lexemes: list[Lexeme] = []
        self.fonts: dict[int, str] = {}  # the command of each name that is a word, by its place in `lexemes`

    def emit(self, kind: str, text: str, at: int) -> None:
        self.lexemes.append(Lexeme(kind, text, at))

    def group(self, tokens: list[Token], at: int, depth: int) -> None:
        if depth > MAX_DEPTH + 10:
            raise Unreadable(f"the formula nests more than {MAX_DEPTH} levels deep", at)
        self.emit("BEGIN", "{", at)
        self.read(tokens, depth + 1)
        self.emit("END", "}", tokens[-1].at if tokens else at)

    def script(self, sign: str, tokens: list[Token], at: int, depth: int) -> None:
        if joined(tokens) == "+":
            self.emit("POSITIVE", f"{sign}+", at)
        else:
            self.emit("CARET" if sign == "^" else "UNDER", sign, at)
            self.group(tokens, at, depth)

    def read(self, tokens: list[Token], depth: int = 0) -> None:
        stream, open_bars = Stream(tokens), [0]
        while stream.pending:
            token = stream.pop()
            text = token.text
            if text in _SIGNS:
                self.emit(_SIGNS[text], text, token.at)
                if _SIGNS[text] == "OPEN":
                    open_bars.append(0)
                elif _SIGNS[text] == "CLOSE" and len(open_bars) > 1:
                    open_bars.pop()
            elif text in _DIGITS or (text == "." and stream.peek() in _DIGITS):
                self.number(token, stream)
            elif text == "|":
                closes = open_bars[-1] > 0 and self.lexemes[-1].type in _ENDS_OPERAND
                open_bars[-1] += -1 if closes else 1
                self.emit("CLOSE" if closes else "OPEN", "|", token.at)
            elif text in ("^", "_"):
                self.script(text, _unit(stream, token), token.at, depth)
            elif text in (r"\frac", r"\binom", r"\sqrt"):
                self.emit("ROOT" if text == r"\sqrt" else "PAIR", text, token.at)
                if text == r"\sqrt" and (degree := stream.option(token)) is not None:
                    self.emit("DEGREE", "[", token.at)
                    self.group(degree, token.at, depth)
                for _ in range(_ARGUMENTS[text]):
                    self.group(_unit(stream, token), token.at, depth)
            elif text == r"\infty":
                self.emit("NAME", "inf", token.at)
            elif text not in ("&", ROW, GAP):
                self.operand(token, stream, depth)

    def number(self, first: Token, stream: Stream) -> None:
        digits = [first.text]
        while stream.peek() in _DIGITS or stream.peek() == ".":
            digits.append(stream.pop().text)
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", text := "".join(digits)):
            raise Unreadable(f"'{text}' is not a number", first.at)
        ahead = stream.pending[:-5:-1]
        if re.match(r"\{,\}[0-9]", joined(ahead)):
            raise Unreadable(
                f"'{text},' has a comma; write decimals with a point and thousands without", first.at
            )
        if re.match("[eE][-+]?[0-9]", joined(ahead)) and ahead[1].at - first.at == len(text) + 1:
            cause = f"'{text}{joined(ahead[:3])}' may hold the number e or a power of ten"
            raise Unreadable(f"{cause}; add spaces, or write 10^{{...}}", first.at)
        self.emit("NUMBER", text, first.at)

    def operand(self, token: Token, stream: Stream, depth: int) -> None:
        word = word_of(token)
        function = (
            token.text[1:] if not word else word[1].strip() if word[0] not in (TERM, r"\mathit") else ""
        )
        if function in FUNCTIONS or (function == "lg" and self.log_base):
            self.emit("FUNCTION", FUNCTIONS.get(function, "log"), token.at)
            if function in ("log", "lg") and self.log_base:
                self.base(token, stream, depth)
        elif function == "lg":
            raise Unreadable(r"\lg may be to base 2 or 10; write \log_2, or % derive: log base 2", token.at)
        elif function in _OTHER_FUNCTIONS:
            raise Unreadable(f"the function {function} is not supported; {NAME_IT}", token.at)
        elif token.text == r"\Gamma" and stream.peek() == "(":
            self.emit("FUNCTION", "gamma", token.at)
        elif token.text == "{":
            inner = stream.until("}", token)
            if name := _whole_name(inner, depth):
                self.name(name, token, stream, depth)
            elif len(inner) == 1 and inner[0].text not in _DIGITS:  # {\log}, {+}
                stream.push(inner)
            else:
                self.group(inner, token.at, depth)
        elif name := _letter(token, stream, depth):
            self.name(name, token, stream, depth)
        else:
            raise _unexpected(token)

    def base(self, log: Token, stream: Stream, depth: int) -> None:
        """Give a logarithm the manuscript's base, unless it has its own."""
        if stream.skip("^"):
            self.script("^", _unit(stream, log), log.at, depth)
        if stream.peek() != "_":
            self.script("_", [Token(digit, log.at) for digit in self.log_base], log.at, depth)

    def name(self, name: _Name, first: Token, stream: Stream, depth: int) -> None:
        exponent = _scripts(name, stream)
        if name.font == TERM and (name.parts or name.index or name.primes):
            raise Unreadable(
                f"the term {name.base} has a further script here; make it part of the term", first.at
            )
        text = "_".join([name.base, *name.parts, *name.index]) + "'" * name.primes
        if text == "inf":
            raise Unreadable("'inf' is reserved", first.at)
        look = name.spelling + "".join(f"^{MARKS[part]}" for part in name.parts if part in MARKS)
        if name.font != TERM and self.spellings.setdefault(text, look) != look:
            both = f"'{self.spellings[text]}' and '{look}'"
            raise Unreadable(f"{both} would both be the variable {text}; {NAME_IT}", first.at)
        if name.font:
            self.fonts[len(self.lexemes)] = name.font
        self.emit("NAME", text, first.at)
        if exponent is not None:
            self.script("^", exponent, first.at, depth)


def _letter(token: Token, stream: Stream, depth: int) -> _Name | None:
    """The letter or word that begins with this token, with its accents."""
    if token.text in _LETTERS:
        return _Name(_LETTERS[token.text], token.text)
    if token.text in _DECORATIONS:
        inner = _unit(stream, token)
        if not (name := _whole_name(inner, depth + 1)) or name.font == TERM:
            raise Unreadable(f"{token.text} over {quoted(inner)} does not make a name; {NAME_IT}", token.at)
        name.parts.insert(sum(part in DECORATIONS for part in name.parts), _DECORATIONS[token.text])
        name.spelling = f"{token.text} {name.spelling}"
        return name
    command, text = word_of(token) or ("", token.text if token.text.isalpha() else "")
    if (text := text.strip()) in ("d", "i") and command not in (TERM, r"\mathit"):
        raise Unreadable(f"an upright {text} is not a real variable; {NAME_IT}", token.at)
    if not text.rstrip("'").isidentifier():
        return None
    if text == "e" or (command == r"\mathit" and len(text) == 1):
        return _Name(text, text)
    return _Name(text, rf"\mathrm{{{text}}}" if command else text, command)


def _whole_name(tokens: list[Token], depth: int) -> _Name | None:
    """The name that these tokens spell, if they spell one and nothing more."""
    if not tokens or depth > MAX_DEPTH:
        return None
    stream = Stream(tokens)
    first = stream.pop()
    if (word := word_of(first)) and word[1].strip() in FUNCTIONS and word[0] != r"\mathit":
        return None
    inner = stream.until("}", first) if first.text == "{" else None
    name = _letter(first, stream, depth) if inner is None else _whole_name(inner, depth + 1)
    return name if name and _scripts(name, stream) is None and not stream.pending else None


def _scripts(name: _Name, stream: Stream) -> list[Token] | None:
    """Take the primes, stars and subscript after a name into it. What else is raised is its exponent."""
    exponent = None
    while (text := stream.peek()) in ("'", "_", "^") and not (text == "^" and exponent is not None):
        token = stream.pop()
        if text == "_":
            if name.index:
                raise Unreadable("a double subscript", token.at)
            name.index, look = _index(_unit(stream, token), token)
            name.spelling += f"_{{{look}}}"
            continue
        raised = [token] if text == "'" else _unit(stream, token)
        marks = len(raised) - len(rest := _after_marks(raised))
        for mark in raised[:marks]:
            if mark.text in _MARKS:
                name.parts.append(_MARKS[mark.text])
            name.primes += mark.text in ("'", r"\prime")
        exponent = rest if rest or not marks else exponent
    return exponent


def _after_marks(raised: list[Token]) -> list[Token]:
    marks = ("'", r"\prime", *_MARKS)
    if joined(raised).strip("{}") in marks:
        return []
    return next((raised[i:] for i, token in enumerate(raised) if token.text not in marks), [])
