r"""TeX's \if ... \else ... \fi: skip what is surely not typeset, and know where that is in doubt."""

from __future__ import annotations

import re

from derive.formula.latex.tokens import Stream, Token, Unreadable, joined
from derive.paper.manuscript.macros import Macro, Macros

END_OF_FILE = r"\end of file"
_VALUES = {r"\iftrue": True, r"\iffalse": False}
_OPERANDS = {r"\ifx": 2, r"\ifdefined": 1}


class Branches:
    r"""A switch made by \newif is kept as a macro for \iftrue or \iffalse, so it is scoped like any other."""

    def __init__(self, stream: Stream, macros: Macros) -> None:
        self._stream, self._macros = stream, macros
        self._open: list[int | None] = []  # where each open branch began; None if it is surely typeset
        self._setters: dict[str, tuple[str, str]] = {}  # \longtrue sets \iflong to \iftrue
        self._switches: set[str] = set(_VALUES)

    @property
    def undecided(self) -> list[int]:
        return [at for at in self._open if at is not None]

    def declare(self, name: str) -> Macros:
        self._switches.add(name)
        self._setters |= {rf"\{name[3:]}{word}": (name, rf"\if{word}") for word in ("true", "false")}
        return self.set_by(rf"\{name[3:]}false")

    def set_by(self, command: str) -> Macros:
        if command not in self._setters:
            return {}
        name, value = self._setters[command]
        return {name: Macro((Token(value, 0),), is_alias=True)}

    def _value(self, command: str) -> bool | None:
        macro = self._macros.get(command)
        return _VALUES.get(joined(macro.body).strip() if macro and len(macro.body) < 4 else command)

    def _is_test(self, command: str) -> bool:
        r"""Whether a \fi ends it. None ends \iff, or a command with arguments such as \ifthenelse."""
        if command in self._switches or self._value(command) is not None:
            return True
        if not command.startswith(r"\if") or command == r"\iff":
            return False
        macro = self._macros.get(command)
        has_arguments = joined(self._stream.pending[:-3:-1]).lstrip().startswith("{")
        return (not macro or bool(macro.problem) or macro.is_alias) and not has_arguments

    def follow(self, token: Token) -> bool:
        """Take note of a command. True if it only chose a branch, and that is done."""
        if token.text in (r"\else", r"\or", r"\fi") and self._open:
            is_sure = self._open.pop() is None
            if token.text != r"\fi" and is_sure:
                self._skip(token, to_else=False)
            elif token.text != r"\fi":
                self._open.append(token.at)
            return is_sure
        if not self._is_test(token.text):
            return False
        value, pending = self._value(token.text), self._stream.pending
        if token.text == r"\if" and re.match(r"\s*0(\s|\\\[|\\begin)", joined(pending[:-4:-1])):
            value = False
        for _ in range(_OPERANDS.get(token.text, 0)):
            if self._stream.peek() not in ("", END_OF_FILE, "{"):
                pending.pop()
        if value is not False or self._skip(token, to_else=True):
            self._open.append(token.at if value is None else None)
        return value is not None

    def _skip(self, start: Token, to_else: bool) -> bool:
        r"""Pass a branch that is not typeset. True if it ends in \else."""
        depth, pending = 1, self._stream.pending
        while depth and pending and pending[-1].text != END_OF_FILE:
            text = pending.pop().text
            if text == r"\else" and to_else and depth == 1:
                return True
            depth += self._is_test(text) - (text == r"\fi")
            if text == r"\newif" and self._stream.peek() != END_OF_FILE:
                pending.pop()
        if depth:
            raise Unreadable(rf"no \fi ends this {start.text}", start.at)
        return False
