r"""Walk through a .tex file and what it inputs, finding directives, headings and mathematics."""

from __future__ import annotations

import os
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from derive.errors import InputError
from derive.formula.latex.tokens import Stream, Token, Unreadable, joined, tokenize
from derive.formula.limits import MAX_CHARACTERS
from derive.paper.manuscript.macros import DEFINERS, Macro, Macros, definitions, endless
from derive.paper.storage import read_source

MAX_MEGABYTES = 5
MAX_INPUTS = 2000
MAX_DOCUMENT_TOKENS = 300_000  # made by macros outside formulas

# Prose stays in long runs until something looks into it, which keeps a long manuscript quick.
_COARSE = re.compile(
    r"%[ \t]*(?:derive[ \t]*:|(?i:derive[ \t]*:?[ \t]+(?=check\b|given\b))).*"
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
    )
    for star in ("", "*")
)
_HEADINGS = (r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection")
_INPUTS = (r"\input", r"\include", r"\subfile")
_PACKAGES = (r"\usepackage", r"\RequirePackage")
# Tests that end with \fi, unlike \iff and \ifthenelse. Those of \newif are added as they are met.
_CONDITIONALS = frozenset(
    r"\if" + name
    for name in ["", *["x", "true", "false", "num", "dim", "defined", "mmode", "case", "odd", "pdf"]]
)
_END_OF_FILE = r"\end of file"


@dataclass(frozen=True)
class Comment:
    text: str  # what follows "derive:"
    at: int


@dataclass(frozen=True)
class Heading:
    level: int


@dataclass(frozen=True)
class Mathematics:
    tokens: list[Token]  # with the author's macros not yet expanded
    environment: str  # or "inline"
    at: int


Event = Comment | Heading | Mathematics | Unreadable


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
        self._folder = path.parent
        self._size = 0
        self._line_starts: list[int] = []  # offsets run on from one file to the next
        self._files: list[tuple[int, Path]] = []  # each file's first index in `_line_starts`
        self._reading: list[Path] = []
        self._groups: list[int] = []  # how long `_shadowed` was when each open group began
        self._shadowed: list[tuple[str, Macro | None]] = []  # what local definitions replaced
        self._conditionals, self._undecided = set(_CONDITIONALS), 0
        self._in_preamble = False
        self._budget = MAX_DOCUMENT_TOKENS
        self._open(path)

    def place(self, at: int) -> tuple[str, int]:
        line = bisect_right(self._line_starts, at) - 1
        first, path = self._files[bisect_right(self._files, line, key=lambda file: file[0]) - 1]
        return str(path), line - first + 1

    def _open(self, path: Path) -> None:
        text, start = unicodedata.normalize("NFC", read_source(path)), self._size
        self._size += len(text) + 1
        if self._size > MAX_MEGABYTES * 10**6 or len(self._files) >= MAX_INPUTS:
            cause = f"a manuscript may have {MAX_MEGABYTES} MB in at most {MAX_INPUTS:,} inputs"
            raise InputError(cause, (str(path),))
        self._files.append((len(self._line_starts), path))
        self._line_starts += [start, *(start + match.end() for match in re.finditer("\n", text))]
        self._reading.append(path.resolve())
        tokens = [Token(m[0], start + m.start()) for m in _COARSE.finditer(text) if not m["skipped"]]
        self._stream.push([*tokens, Token(_END_OF_FILE, start + len(text))])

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
        if token.text == _END_OF_FILE:
            self._reading.pop()
        elif macro and macro.shapes_document and token.text.partition(" ")[2] not in _DISPLAYS:
            self._stream.push(body := macro.expansion(token, self._stream))
            self._budget -= len(body) + 5
            if self._budget < 0:
                self._stream.pending.clear()
                raise endless(token)
        elif token.text in _INPUTS or token.text in _PACKAGES:
            self._input(token)
        else:
            return token
        return None

    def _events(self, token: Token) -> Iterator[Event]:
        text = token.text
        command, _, environment = text.partition(" ") if text[0] == "\\" else (text, "", "")
        if text[0] == "%":
            yield Comment(re.sub(r"(?i)^%[ \t]*derive[ \t]*:?", "", text), token.at)
        elif text == "$" and self._second_dollar():
            yield from self._mathematics(token, "$$", "displaymath")
        elif text in ("$", r"\("):
            yield from self._mathematics(token, text.replace("(", ")"), "inline")
        elif text == r"\[":
            yield from self._mathematics(token, r"\]", "displaymath")
        elif command == r"\begin" and environment in _DISPLAYS:
            if environment.startswith("alignat"):
                self._stream.argument(token)
            yield from self._mathematics(token, rf"\end {environment}", environment.rstrip("*"))
        elif environment == "document":
            self._in_preamble = False
            if command == r"\end" and len(self._reading) == 1:
                self._stream.pending.clear()
        elif text == r"\documentclass":
            self._in_preamble = True
        elif text in _HEADINGS and not self._in_preamble:
            yield Heading(_HEADINGS.index(text))
        elif text in DEFINERS:
            self._define(token)
        elif command in ("{", r"\begin", r"\begingroup"):
            self._groups.append(len(self._shadowed))
        elif command in ("}", r"\end", r"\endgroup"):
            self._end_group()
        elif text[0] == "\\":
            self._conditional(token)

    def _end_group(self) -> None:
        start = self._groups.pop() if self._groups else len(self._shadowed)
        while len(self._shadowed) > start:
            name, outer = self._shadowed.pop()
            del self.macros[name]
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
            if inline and (text[0] == "%" or re.search(r"\n[ \t]*\n", text)):  # a stray dollar sign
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

    def _define(self, definer: Token) -> None:
        try:
            new = definitions(definer, self._stream, self.macros)
        except Unreadable:  # TeX programming; a formula that needs it will meet an unknown macro
            if self._stream.pending:
                return
            raise
        is_global = self._in_preamble or definer.text in (r"\gdef", r"\xdef")
        for name, macro in new.items():
            old = self.macros.get(name)
            if self._undecided and old and joined(old.body) != joined(macro.body):
                macro = Macro(
                    (), problem=r"has several definitions, chosen by an \if that derive cannot decide"
                )
            if self._groups and not is_global:
                self._shadowed.append((name, old))
            self.macros[name] = macro

    def _conditional(self, token: Token) -> None:
        pending = self._stream.pending
        if token.text == r"\newif" and self._stream.peek():
            self._conditionals.add(pending.pop().text)
        elif token.text == r"\iffalse":
            depth = 1
            while depth and pending and pending[-1].text != _END_OF_FILE:
                text = pending.pop().text
                depth += (text in self._conditionals) - (text == r"\fi" or (text == r"\else" and depth == 1))
        elif token.text in self._conditionals:
            self._undecided += 1
        elif token.text == r"\fi":
            self._undecided = max(self._undecided - 1, 0)

    def _input(self, command: Token) -> None:
        stream, is_package = self._stream, command.text in _PACKAGES
        stream.option(command)
        if stream.peek() == "{":
            written = stream.argument(command)
        else:
            written = []
            while stream.pending and not re.match(r"[\s\\%{}]", stream.pending[-1].text):
                written.append(stream.pop())
        parts = (joined(self.macros[t.text].body) if t.text in self.macros else t.text for t in written)
        names = "".join(parts).strip().strip('"')
        for name in reversed(names.split(",")) if is_package else [names]:
            endings = [".sty"] if is_package else [".tex", ""]
            folders = (
                self._folder,
                Path(self.place(command.at)[0]).parent,
            )  # TeX's rule, then that of subfiles
            paths = (folder / (name.strip() + ending) for folder in folders for ending in endings)
            path = next(filter(os.path.isfile, paths), None)
            if path is None:
                if not (is_package or self._in_preamble):  # there, it may be a file of TeX's own
                    raise Unreadable(f"cannot find the input '{name}'", command.at)
            elif path.resolve() not in self._reading:
                self._open(path)
            elif not is_package:
                raise Unreadable(f"'{name}' inputs itself", command.at)
