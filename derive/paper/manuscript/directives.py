"""The `% derive:` comments, and which of them are in force at each display."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.errors import InputError, suggestion
from derive.formula.latex.layout import without_layout
from derive.formula.latex.names import standard_name
from derive.formula.latex.reader import Reading
from derive.formula.latex.terms import Term, with_terms_named
from derive.formula.latex.tokens import Token, Unreadable, tokenize
from derive.formula.limits import MAX_CHARACTERS
from derive.formula.reading import read_name
from derive.paper.manuscript.conditions import Conditions, plain_relations, read_conditions, read_names
from derive.paper.manuscript.macros import Macros, expanded
from derive.paper.manuscript.source import Comment

KEYWORDS = ("given", "integer", "let", "depends", "large", "term", "assume", "forget", "check", "inline")
_NAMED = re.compile(r"([\w']+|\$[^$]+\$)\s*:?=\s*(\$.*)")


@dataclass(frozen=True)
class Directive:
    keyword: str  # given, integer, let, depends or large
    text: str
    at: int
    latex: list[Token] | None  # its mathematics without layout, unless it is in plain syntax
    name: str = ""  # of `let name = $...$`

    def read(self, terms: list[Term], reading: Reading) -> Conditions:
        tokens = None if self.latex is None else with_terms_named(self.latex, terms)
        if self.keyword == "given":
            return (
                Conditions(plain_relations(self.text, self.at))
                if tokens is None
                else read_conditions(tokens, reading)
            )
        if self.keyword != "let":
            plain = re.split(r"[,\s]+", re.sub(r"^on\s+", "", self.text))
            names = (
                [_name(n, self.at) for n in plain] if tokens is None else read_names(tokens, reading, self.at)
            )
            found = Conditions()
            getattr(found, self.keyword).extend(names)
            return found
        if self.name and tokens is not None:
            return Conditions(let=[(self.name, reading.expressions([tokens], self.at)[0])])
        text = self.text.replace(":=", "=")
        relations = plain_relations(text, self.at) if tokens is None else [reading.relation(tokens, self.at)]
        if any(relation.operators != ("==",) or relation.sides[0].op != "var" for relation in relations):
            raise Unreadable("expected 'let NAME = FORMULA'", self.at)
        return Conditions(let=[(relation.sides[0].name, relation.sides[1]) for relation in relations])


def _name(text: str, at: int) -> str:
    try:
        return standard_name(read_name(text))
    except InputError as error:
        raise Unreadable(f"{error.cause}, in '{text[:60]}'", at) from None


def _latex(text: str, at: int, macros: Macros) -> list[Token]:
    listed = re.sub(r"\$\s*,?\s*and\s+\$", "$, $", text)
    return without_layout(expanded(tokenize(listed, at), macros))


@dataclass
class Section:
    level: int
    assumed: list[Directive | Unreadable] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)


@dataclass
class Check:
    name: str
    at: int
    inline: bool


class Directives:
    """A comment that cannot be read is kept in its place, so that no claim is checked without it."""

    def __init__(self) -> None:
        self.sections = [Section(-1)]
        self.waiting: list[Directive | Unreadable] = []  # for the next check
        self._standing: tuple[Conditions, Reading] | None = None

    @property
    def terms(self) -> list[Term]:
        return [term for section in self.sections for term in section.terms]

    def standing(self) -> tuple[Conditions, Reading]:
        """The assumptions in force, and a reading that knows how they spell their names."""
        if self._standing is None:
            assumed, reading = [d for section in self.sections for d in section.assumed], Reading()
            self._standing = read_all(assumed, self.terms, reading), reading
        return self._standing[0], Reading(spellings=dict(self._standing[1].spellings))

    def heading(self, level: int) -> None:
        self._standing = None
        self.sections = [*(section for section in self.sections if section.level < level), Section(level)]

    def add(self, comment: Comment, macros: Macros) -> Check | None:
        keyword, rest = _first_word(re.split(r"(?<!\\)%", comment.text)[0])
        if keyword in ("check", "inline"):
            return Check(rest, comment.at, keyword == "inline")
        if keyword in ("assume", "term", "forget"):
            self._standing = None
        section = self.sections[-1]
        kept = section.assumed if keyword in ("assume", "term") else self.waiting
        if keyword == "assume":
            word, after = _first_word(rest)
            keyword, rest = (word, after) if word in ("given", "integer", "let") else ("given", rest)
        try:
            if keyword == "forget" and not rest:
                self.sections[-1] = Section(section.level)
            elif keyword == "term":
                section.terms.append(_term(rest, comment.at, macros))
            else:
                kept.append(_directive(keyword, rest, comment.at, macros))
        except Unreadable as error:
            kept.append(Unreadable(error.cause, comment.at))
        return None


def _first_word(text: str) -> tuple[str, str]:
    match = re.match(r"\s*(\w*)", text)
    assert match
    return match[1], text[match.end() :].strip()


def _term(text: str, at: int, macros: Macros) -> Term:
    if not (match := _NAMED.fullmatch(text)):
        raise Unreadable("expected 'term NAME = $...$'", at)
    return Term.of(_name(match[1], at), _latex(match[2], at, macros), at)


def _directive(keyword: str, text: str, at: int, macros: Macros) -> Directive:
    if keyword not in KEYWORDS:
        raise Unreadable(f"unknown directive '{keyword}'{suggestion(keyword, KEYWORDS)}", at)
    if keyword == "forget" or not text:
        raise Unreadable(f"'{keyword}' takes {'nothing' if text else 'something'} after it", at)
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"the comment is longer than {MAX_CHARACTERS:,} characters", at)
    if keyword == "let" and (match := _NAMED.fullmatch(text)):
        return Directive(keyword, text, at, _latex(match[2], at, macros), _name(match[1], at))
    return Directive(keyword, text, at, _latex(text, at, macros) if re.search(r"[\\${]", text) else None)


def read_all(directives: list[Directive | Unreadable], terms: list[Term], reading: Reading) -> Conditions:
    found = Conditions()
    for directive in directives:
        if isinstance(directive, Unreadable):
            raise directive
        try:
            found += directive.read(terms, reading)
        except Unreadable as error:
            raise Unreadable(error.cause, directive.at) from None
    return found
