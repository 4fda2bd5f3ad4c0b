"""The author's own commands: reading their definitions, and expanding them within a budget."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.formula.latex.layout import FIT
from derive.formula.latex.tokens import Stream, Token, Unreadable, braced, joined, tokenize

MAX_EXPANDED_TOKENS = 20_000  # in one formula

_LATEX = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_TEX = (r"\def", r"\gdef", r"\edef", r"\xdef")
_XPARSE = tuple(rf"\{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare"))
_ENVIRONMENTS = (r"\newenvironment", r"\renewenvironment")
DEFINERS = frozenset(
    [*_LATEX, *_TEX, *_XPARSE, *_ENVIRONMENTS, r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"]
)
# Authors redefine these for their looks, in ways that only TeX can follow.
_KEPT = frozenset(
    [r"\left", r"\right", r"\label", r"\tag", r"\[", r"\]", r"\begin", r"\end", r"\input", r"\\", FIT]
)
_STRUCTURE = re.compile(
    r"\\begin|\\end|\\\[|\\\]|\$\$|\\(?:sub)?(?:input|include|import)|\\subfile|\\InputIf|section\b|\\chapter"
)


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: int = 0
    default: tuple[Token, ...] | None = None  # of the first parameter, if it is optional
    sized: bool = False  # a paired delimiter, which may be followed by a star or a size
    is_alias: bool = False  # of a built-in command, which a later definition does not reach
    problem: str = ""  # why it cannot be expanded

    @cached_property
    def shapes_document(self) -> bool:
        return not self.problem and bool(_STRUCTURE.search(joined(self.body)))

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(token.text for token in self.body if token.text[0] == "\\")

    @cached_property
    def drops_argument(self) -> bool:
        body = joined(self.body)
        return not self.problem and any(f"#{n + 1}" not in body for n in range(self.parameters))

    @cached_property
    def redefined(self) -> list[str]:
        """The commands that its body defines, with "#" for one that it is given."""
        texts = [token.text for token in self.body if token.text not in (" ", "*", "{")]
        names = [name for definer, name in pairwise(texts) if definer in DEFINERS]
        return [name for name in names if name[0] in "\\#" and name not in _KEPT]

    def expansion(self, call: Token, stream: Stream) -> list[Token]:
        """The body, with the arguments that follow the call taken from the stream."""
        if self.problem:
            raise Unreadable(f"{call.text} {self.problem}", call.at)
        if self.sized and not stream.skip("*"):
            stream.option(call)
        arguments = []
        if self.default is not None:
            given = stream.option(call)
            arguments.append([Token(t.text, call.at) for t in self.default] if given is None else given)
        arguments += [stream.argument(call) for _ in range(self.parameters - len(arguments))]
        tokens: list[Token] = []
        for token in self.body:
            if (
                tokens
                and tokens[-1] == ("#", call.at)
                and token.text in map(str, range(1, len(arguments) + 1))
            ):
                tokens[-1:] = arguments[int(token.text) - 1]
                if len(tokens) > MAX_EXPANDED_TOKENS:
                    raise endless(call)
            else:
                tokens.append(Token(token.text, call.at))
        return tokens


Macros = dict[str, Macro]


def endless(call: Token) -> Unreadable:
    return Unreadable(f"{call.text} expands without end, or to over {MAX_EXPANDED_TOKENS:,} symbols", call.at)


def expanded(tokens: list[Token], macros: Macros) -> list[Token]:
    stream, result, budget = Stream(tokens), [], MAX_EXPANDED_TOKENS
    while stream.pending:
        token = stream.pop()
        if not (macro := macros.get(token.text)):
            result.append(token)
        elif macro.is_alias:
            result += macro.expansion(token, stream)
        else:
            stream.push(body := macro.expansion(token, stream))
            if (budget := budget - len(body) - 5) < 0:
                raise endless(token)
    return result


def commands_reached(command: str, macros: Macros) -> set[str]:
    """A command, and all that it may call."""
    reached, pending = set(), [command]
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += macros[name].commands if name in macros else ()
    return reached


def _frozen(macro: Macro, macros: Macros) -> Macro:
    r"""\edef takes the values that macros have now."""
    try:
        return replace(macro, body=tuple(expanded(list(macro.body), macros)))
    except Unreadable:
        return Macro((), problem=r"is made by an \edef that derive cannot follow")


def _latex_style(definer: Token, stream: Stream) -> Macro:
    count = joined(stream.option(definer) or []).strip() or "0"
    default = stream.option(definer)
    body = tuple(stream.argument(definer))
    if not re.fullmatch("[0-9]", count):
        return Macro((), problem=f"is defined with '{count}' parameters")
    return Macro(body, int(count), None if default is None else tuple(default))


def _with_pattern(body: list[Token], count: int, is_plain: bool) -> Macro:
    problem = "" if is_plain else "takes its arguments in a way that derive does not read"
    return Macro(tuple(body), count, problem=problem)


def definitions(definer: Token, stream: Stream, macros: Macros) -> Macros:
    r"""What a command such as \newcommand defines, taken from the stream."""
    stream.skip("*")
    name = joined(stream.argument(definer)).strip()
    if name == r"\csname":
        name = "\\" + joined(stream.until(r"\endcsname", definer)).strip()
    if definer.text in _ENVIRONMENTS:
        begin, end = _latex_style(definer, stream), Macro(tuple(stream.argument(definer)))
        return {rf"\begin {name}": begin, rf"\end {name}": end}
    if definer.text in _LATEX:
        macro = _latex_style(definer, stream)
    elif definer.text in _TEX:
        pattern = joined(stream.until("{", definer)).strip()
        is_plain = "#1#2#3#4#5#6#7#8#9".startswith(pattern)
        macro = _with_pattern(stream.until("}", definer), len(pattern) // 2, is_plain)
        macro = _frozen(macro, macros) if definer.text in (r"\edef", r"\xdef") else macro
    elif definer.text in _XPARSE:
        pattern = joined(stream.argument(definer)).replace(" ", "")
        macro = _with_pattern(stream.argument(definer), len(pattern), not pattern.strip("m"))
    elif definer.text == r"\let":
        stream.skip("=")
        meaning = stream.argument(definer)
        macro = macros.get(joined(meaning)) or Macro(tuple(meaning), is_alias=True)
    elif definer.text == r"\DeclareMathOperator":
        macro = Macro((Token(r"\operatorname", 0), *braced(stream.argument(definer), 0)))
    else:
        left, right = (joined(stream.argument(definer)) for _ in range(2))
        macro = Macro(tuple(tokenize(rf"\left {left} #1\right {right}")), 1, sized=True)
    is_idle = name in _KEPT or (definer.text.startswith((r"\provide", r"\Provide")) and name in macros)
    return {} if is_idle or not name.startswith("\\") else {name: macro}
