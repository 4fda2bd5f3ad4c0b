r"""Walk through a .tex file and what it inputs, finding directives, headings and mathematics."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from derive.errors import InputError
from derive.formula.latex.tokens import Stream, Token, Unreadable, joined, tokenize
from derive.formula.limits import MAX_CHARACTERS
from derive.paper.manuscript.branches import END_OF_FILE, Branches
from derive.paper.manuscript.comments import COMMENT, Comment, comment_of
from derive.paper.manuscript.inputs import IF_EXISTS, INPUTS, PACKAGES, inputs
from derive.paper.manuscript.macros import DEFINERS, Macro, Macros, commands_reached, definitions, endless
from derive.paper.storage import read_source

MAX_MEGABYTES = 5
MAX_INPUTS = 2000
MAX_DOCUMENT_TOKENS = 300_000  # made by macros outside formulas

# Prose stays in long runs until something looks into it, which keeps a long manuscript quick.
_COARSE = re.compile(
    rf"(?P<comment>{COMMENT})"
    r"|(?P<skipped>%.*\n?[ \t]*|^\\endinput\b[\s\S]*"
    r"|\\(?:verb|lstinline)\*?(?P<fence>[^\w\s{\[]).*?(?P=fence)"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|\\begin\{(?P<raw>[vV]erbatim\*?|comment|lstlisting|minted)\}[\s\S]*?(?:\\end\{(?P=raw)\}|\Z))"
    r"|\\[A-Za-z@]+|\\[\s\S]?|[{}$]|[^\\%{}$]{1,2000}",
    re.MULTILINE,
)
_DISPLAYS = frozenset(
    name + star
    for name in (
        "equation",
        "align",
        "eqnarray",
        "multline",
        "gather",
        "flalign",
        "alignat",
        "displaymath",
        "dmath",
        "IEEEeqnarray",
        "empheq",
    )
    for star in ("", "*")
)
_HEADINGS = (r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection")
# Outside the mathematics that derive knows, these show that there is some which it does not.
_STRAY_MATHEMATICS = re.compile(r"[<>=≤≥]|\\(?:[lg]e(?:q[a-z]*|sssim)?|[lg]t|neq?|gtrsim|asymp|frac)$")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_BEFORE_ARGUMENT = re.compile(r"[ \t*]*(\[.*\])?[ \t]*\n?[ \t]*")
_HIDERS = (r"\excludecomment", r"\excludeversion", r"\NewEnviron")


@dataclass(frozen=True)
class Heading:
    level: int


@dataclass(frozen=True)
class Mathematics:
    tokens: list[Token]  # with the author's macros not yet expanded
    environment: str  # or "inline"
    at: int


@dataclass(frozen=True)
class Boundary:
    """Where an environment that is no display begins or ends."""

    environment: str
    opens: bool


@dataclass(frozen=True)
class Prose:
    """Text that a check should not pass over: it holds a relation sign, or else ends a paragraph."""

    sign: str


Event = Comment | Heading | Mathematics | Boundary | Prose | Unreadable


class _Text(Stream):
    """A stream whose runs of prose are split into characters only when they are looked at."""

    def refine(self) -> None:
        if self.pending and self.pending[-1].text[0] not in "\\%" and self.pending[-1].text != " ":
            self.push(tokenize(*self.pending.pop()))

    def pop(self) -> Token:
        self.refine()
        return super().pop()

    def peek(self) -> str:
        self.refine()
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
            self.refine()
        return super().peek()


class Source:
    """Iterate for the events in order. `macros` holds the definitions in force at the latest one."""

    def __init__(self, path: Path) -> None:
        self.macros: Macros = {}
        self._stream = _Text([])
        self.reports_prose = False  # which is slow, and matters only while a check waits
        self._size = 0
        self._line_starts: list[int] = []  # offsets run on from one file to the next
        self._files: list[tuple[int, Path]] = []  # each file's first index in `_line_starts`
        self._reading: dict[Path, tuple[Path, ...]] = {}  # each open file, and where it finds its inputs
        self._groups: list[int] = []  # how long `_shadowed` was when each open group began
        self._shadowed: list[tuple[str, Macro | None]] = []  # what local definitions replaced
        self._arguments: dict[int, int] = {}  # where each open argument began, by its depth in `_groups`
        self._hidden: set[str] = set()  # environments that may not be typeset
        self._branches = Branches(self._stream, self.macros)
        self._follows_command = self._follows_global = False
        self._in_preamble = False
        self._budget = MAX_DOCUMENT_TOKENS
        self._open(path, (path.parent,))

    @property
    def asides(self) -> frozenset[int]:
        r"""The open stretches that may be typeset elsewhere or never: arguments, and undecided \if's."""
        return frozenset([*self._arguments.values(), *self._branches.undecided])

    def place(self, at: int) -> tuple[str, int]:
        line = bisect_right(self._line_starts, at) - 1
        first, path = self._files[bisect_right(self._files, line, key=lambda file: file[0]) - 1]
        return str(path), line - first + 1

    def _open(self, path: Path, folders: tuple[Path, ...]) -> None:
        text, start = unicodedata.normalize("NFC", read_source(path)), self._size
        self._size += len(text) + 1
        if self._size > MAX_MEGABYTES * 10**6 or len(self._files) >= MAX_INPUTS:
            cause = f"a manuscript may have {MAX_MEGABYTES} MB in at most {MAX_INPUTS:,} inputs"
            raise InputError(cause, (str(path),))
        self._files.append((len(self._line_starts), path))
        self._line_starts += [start, *(start + match.end() for match in re.finditer("\n", text))]
        self._reading[path.resolve()] = folders
        kept = (m for m in _COARSE.finditer(text) if not m["skipped"])
        tokens = [Token(m[0], start + m.start()) for m in kept if not m["comment"] or comment_of(m[0], 0)]
        self._stream.push([*tokens, Token(END_OF_FILE, start + len(text))])

    def __iter__(self) -> Iterator[Event]:
        while self._stream.pending:
            try:
                if token := self._next():
                    yield from self._events(token)
            except Unreadable as error:
                yield error

    def _next(self) -> Token | None:
        r"""The next token, unless it only steers the reading. \begin{x} becomes the one token `\begin x`."""
        token = self._stream.pending.pop()
        if token.text[0] != "\\":
            return token
        if token.text in (r"\begin", r"\end") and self._stream.peek() == "{":
            token = Token(f"{token.text} {joined(self._stream.argument(token)).strip()}", token.at)
        macro = self.macros.get(token.text)
        if token.text == END_OF_FILE:
            self._reading.popitem()
        elif macro and macro.shapes_document and token.text.partition(" ")[2] not in _DISPLAYS:
            self._expand(token, macro)
        elif token.text in INPUTS and not (macro and token.text == r"\import"):
            self._input(token)
        elif not self._branches.follow(token):
            return token
        return None

    def _expand(self, call: Token, macro: Macro) -> None:
        self._stream.push(body := macro.expansion(call, self._stream))
        self._budget -= len(body) + 5
        if self._budget < 0:
            self._stream.pending.clear()
            raise endless(call)

    def _events(self, token: Token) -> Iterator[Event]:
        text = token.text
        command, _, environment = text.partition(" ") if text[0] == "\\" else (text, "", "")
        is_argument, is_global = text == "{" and self._follows_command, self._follows_global
        if not _BEFORE_ARGUMENT.fullmatch(text):
            self._follows_command = text[0] == "\\" and text[-1].isalpha() and not environment
            self._follows_global = text == r"\global" or (is_global and text in (r"\long", r"\expandafter"))
        if self.reports_prose and text[0] != "%":
            if sign := _STRAY_MATHEMATICS.search(text):
                yield Prose(sign[0])
            elif _BLANK_LINE.search(text):
                yield Prose("")
        if text[0] == "%" and (comment := comment_of(*token)):
            yield comment
        elif text == "$" and self._second_dollar():
            yield from self._mathematics(token, "$$", "displaymath")
        elif text in ("$", r"\("):
            yield from self._mathematics(token, text.replace("(", ")"), "inline")
        elif text == r"\[":
            yield from self._mathematics(token, r"\]", "displaymath")
        elif command == r"\begin" and environment in _DISPLAYS:
            yield from self._mathematics(token, rf"\end {environment}", self._layout(token, environment))
        elif environment == "document":
            self._in_preamble = False
            if command == r"\end" and len(self._reading) == 1:
                self._stream.pending.clear()
        elif text == r"\documentclass":
            self._in_preamble = True
        elif text in _HEADINGS and not self._in_preamble:
            yield Heading(_HEADINGS.index(text))
        elif text in DEFINERS:
            self._follows_command = False
            self._define(token, is_global or text in (r"\gdef", r"\xdef"))
        elif command in ("{", r"\begin", r"\begingroup"):
            yield from [Boundary(environment, opens=True)] if environment else ()
            self._groups.append(len(self._shadowed))
            if is_argument or environment in self._hidden:
                self._arguments[len(self._groups)] = token.at
            self._call(token)
        elif command in ("}", r"\end", r"\endgroup"):
            yield from [Boundary(environment, opens=False)] if environment else ()
            self._follows_command = self._arguments.pop(len(self._groups), None) is not None
            self._end_group()
            self._call(token)
        elif text == r"\newif" and self._stream.peek():
            self._assign(self._branches.declare(self._stream.pending.pop().text), is_global)
        elif text in _HIDERS:
            self._hidden.add(joined(self._stream.argument(token)).strip())
        elif switch := self._branches.set_by(text):
            self._follows_command = False
            self._assign(switch, is_global)
        elif text[0] == "\\":
            self._call(token)

    def _layout(self, begin: Token, environment: str) -> str:
        """Take a display's arguments, and say which of the usual environments it is laid out like."""
        name = environment.rstrip("*")
        if name == "alignat":
            self._stream.argument(begin)
        elif name in ("IEEEeqnarray", "empheq"):
            options = joined(self._stream.option(begin) or [])
            inner = joined(self._stream.argument(begin))
            if re.search(r"(left|right)\s*=(?![\s{]*\\empheq[a-z]+[\s}]*(,|$))", options):
                raise Unreadable("a formula in the options of empheq is not read", begin.at)
            return "eqnarray" if name == "IEEEeqnarray" else re.split("[*=]", inner)[0].strip()
        return name

    def _end_group(self) -> None:
        start = self._groups.pop() if self._groups else len(self._shadowed)
        while len(self._shadowed) > start:
            name, outer = self._shadowed.pop()
            self.macros.pop(name, None)
            self.macros |= {name: outer} if outer else {}

    def _second_dollar(self) -> bool:
        pending = self._stream.pending
        return bool(pending and pending[-1].text == "$" and pending.pop())

    def _mathematics(self, opener: Token, closer: str, environment: str) -> Iterator[Event]:
        tokens: list[Token] = []
        depth, inline = 0, environment == "inline"
        while self._stream.pending:
            if not (token := self._next()):
                continue
            text = token.text
            if (text == closer and (depth <= 0 or text != "$")) or (
                closer == "$$" and text == "$" and depth <= 0 and self._second_dollar()
            ):
                yield Mathematics(tokens, environment, opener.at)
                return
            if inline and (text[0] == "%" or _BLANK_LINE.search(text)):  # a stray dollar sign
                self._stream.push([token])
                return
            depth += (text == "{") - (text == "}")
            if text[0] == "%":
                yield Unreadable("a derive comment belongs before its display, not inside it", token.at)
            elif text.startswith((r"\begin ", r"\end ")):
                command, _, name = text.partition(" ")
                tokens += [Token(part, token.at) for part in (command, "{", name or " ", "}")]
            elif len(tokens) <= MAX_CHARACTERS:  # past that, the display is refused
                tokens += [token] if text[0] == "\\" or text == " " else tokenize(*token)
        if not inline:
            raise Unreadable("this display is never closed", opener.at)

    def _define(self, definer: Token, is_global: bool) -> None:
        try:
            self._assign(definitions(definer, self._stream, self.macros), is_global)
        except Unreadable:  # TeX programming; a formula that needs it will meet an unknown macro
            if not self._stream.pending:
                raise

    def _assign(self, new: Macros, is_global: bool) -> None:
        for name, macro in new.items():
            old = self.macros.get(name)
            if self.asides and old and joined(old.body) != joined(macro.body):
                problem = r"has several definitions, chosen by an \if or a command that derive cannot follow"
                macro, is_global = Macro((), problem=problem), True
            if is_global or self._in_preamble:
                self._shadowed = [(n, macro if n == name else outer) for n, outer in self._shadowed]
            elif self._groups:
                self._shadowed.append((name, old))
            self.macros[name] = macro

    def _call(self, call: Token) -> None:
        """A macro in the prose. What it may redefine is no longer known, and what it discards is skipped."""
        if not (macro := self.macros.get(call.text)):
            return
        reached = commands_reached(call.text, self.macros)
        names = [name for command in reached for name in self._branches.set_by(command)]
        names += [name for command in reached & self.macros.keys() for name in self.macros[command].redefined]
        if "#" in names:
            names += re.findall(r"^[\s{]*(\\[A-Za-z]+)", joined(self._stream.pending[:-4:-1]))
        unknown = Macro((), problem=f"may be redefined by {call.text}, which derive does not follow")
        self._assign({name: unknown for name in names if name != "#"}, is_global=True)
        if macro.drops_argument and call.text[1:].isalpha() and self._stream.peek() in ("{", "["):
            self._follows_command = False
            self._expand(call, macro)

    def _input(self, command: Token) -> None:
        folders, beside = next(reversed(self._reading.values())), Path(self.place(command.at)[0]).parent
        is_package = command.text in PACKAGES
        for found in list(inputs(command, self._stream, self.macros, folders, beside)):
            branches = [self._stream.argument(command) for _ in range(2 * (command.text == IF_EXISTS))]
            if found.path is None:
                # In the preamble, it may be a file of TeX's own.
                if not (is_package or branches or self._in_preamble):
                    raise Unreadable(f"cannot find the input '{found.name}'", command.at)
            elif found.path.resolve() not in self._reading:
                self._open(found.path, found.folders)
            elif not is_package:
                raise Unreadable(f"'{found.name}' inputs itself", command.at)
            if branches:
                self._stream.push(branches[found.path is None])
