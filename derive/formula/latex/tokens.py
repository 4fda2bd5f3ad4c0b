"""TeX's own view of a text: commands, single characters, groups and arguments."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from derive.formula.limits import MAX_DEPTH

_TOKEN = re.compile(r"\\[A-Za-z]+|\\[\s\S]|\s+|[\s\S]")
OPENERS = frozenset(["{", "(", "[", r"\{", r"\lvert", r"\lfloor", r"\lceil", r"\langle"])
CLOSERS = frozenset(["}", ")", "]", r"\}", r"\rvert", r"\rfloor", r"\rceil", r"\rangle"])


class Token(NamedTuple):
    text: str  # " " stands for any white space
    at: int  # its offset in the source; what a macro expands to has the offset of the macro


class Unreadable(Exception):
    """A cause and an offset. Whoever knows the source turns it into an InputError with a column or line."""

    def __init__(self, cause: str, at: int) -> None:
        self.cause, self.at = cause, at


def tokenize(text: str, start: int = 0) -> list[Token]:
    return [Token(" " if m[0].isspace() else m[0], start + m.start()) for m in _TOKEN.finditer(text)]


def joined(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens])


def quoted(tokens: Iterable[Token]) -> str:
    """The tokens as a short piece of LaTeX, for a message."""
    text = "".join(f"{t.text} " if t.text[0] == "\\" and t.text[-1].isalpha() else t.text for t in tokens)
    text = re.sub(r" (?![A-Za-z0-9])", "", text)
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def outermost(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens that are in no brackets, with their indices."""
    depth = 0
    for index, token in enumerate(tokens):
        if token.text in OPENERS:
            depth += 1
        elif token.text in CLOSERS:
            depth -= 1
        elif depth <= 0:
            yield index, token


def split(tokens: list[Token], separators: Collection[str]) -> tuple[list[list[Token]], list[Token]]:
    """The pieces between the separators that are in no brackets, and those separators."""
    cuts = [index for index, token in outermost(tokens) if token.text in separators]
    pieces = [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return pieces, [tokens[index] for index in cuts]


def check_groups(tokens: list[Token]) -> None:
    unclosed = []
    for token in tokens:
        if token.text == "{":
            unclosed.append(token)
            if len(unclosed) > MAX_DEPTH + 10:
                raise Unreadable(f"the formula nests more than {MAX_DEPTH} levels deep", token.at)
        elif token.text == "}":
            if not unclosed:
                raise Unreadable("this '}' closes nothing", token.at)
            unclosed.pop()
    if unclosed:
        raise Unreadable("this '{' is never closed", unclosed[-1].at)


class Stream:
    """Tokens to take one at a time, in front of which more can be put."""

    def __init__(self, tokens: list[Token]) -> None:
        self.pending = tokens[::-1]  # the next token is the last

    def push(self, tokens: list[Token]) -> None:
        self.pending += reversed(tokens)

    def pop(self) -> Token:
        return self.pending.pop()

    def peek(self) -> str:
        """The next token that is not a space, or "" at the end."""
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def skip(self, text: str) -> bool:
        found = self.peek() == text
        if found:
            self.pop()
        return found

    def until(self, closer: str, owner: Token) -> list[Token]:
        """What comes before the next `closer` outside braces. The closer is taken too."""
        tokens: list[Token] = []
        depth = 0
        while self.pending and depth >= 0:
            token = self.pop()
            if token.text == closer and not depth:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        raise Unreadable(f"a '{closer}' is missing after {owner.text}", owner.at)

    def argument(self, owner: Token) -> list[Token]:
        """What is between the next braces, or else one token, as in \\frac12."""
        if self.peek() in ("", "}"):
            raise Unreadable(f"{owner.text} lacks an argument", owner.at)
        token = self.pop()
        return self.until("}", owner) if token.text == "{" else [token]

    def option(self, owner: Token) -> list[Token] | None:
        """What is between square brackets, if they come next."""
        return self.until("]", owner) if self.skip("[") else None


def braced(tokens: list[Token], at: int) -> list[Token]:
    return [Token("{", at), *tokens, Token("}", at)]
