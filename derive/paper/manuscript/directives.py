"""The `% derive:` comments, and which of them are in force at each display."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.errors import InputError, suggestion
from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import without_layout
from derive.formula.latex.names import standard_name
from derive.formula.latex.reader import Reading
from derive.formula.latex.terms import Term, with_terms_named
from derive.formula.latex.tokens import Token, Unreadable, tokenize
from derive.formula.limits import MAX_CHARACTERS
from derive.formula.reading import read_name
from derive.paper.manuscript.comments import KEYWORDS, Comment, formulas, is_latex
from derive.paper.manuscript.conditions import Conditions, plain_relations, read_conditions, read_names
from derive.paper.manuscript.macros import Macros, expanded

ASIDE = r"the argument of a command such as \footnote, or an \if that derive cannot decide"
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
        if tokens is None and reading.log_base and re.search(r"\blog\s*\(", self.text):
            advice = r"write ln(...), or $\log$"
            raise ambiguous(self.at, "the natural log", f"the log to base {reading.log_base}", advice)
        if self.keyword == "given":
            return (
                Conditions(plain_relations(self.text, self.at))
                if tokens is None
                else read_conditions(tokens, reading)
            )
        if self.keyword != "let":
            plain = re.split(r"[,\s]+", self.text)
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
    return without_layout(expanded(tokenize(text, at), macros))


@dataclass
class Section:
    level: int
    log_base: str = ""  # "" for the natural logarithm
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
        self._asides: frozenset[int] = frozenset()
        # The comments made in an open aside: its asides, their place, and the list that holds them.
        self._in_asides: list[tuple[frozenset[int], int, list[Directive | Unreadable]]] = []
        self._standing: tuple[Conditions, Reading] | None = None

    @property
    def terms(self) -> list[Term]:
        return [term for section in self.sections for term in section.terms]

    def standing(self) -> tuple[Conditions, Reading]:
        """The assumptions in force, and a reading that knows how they spell their names."""
        if self._standing is None:
            found, reading = Conditions(), Reading()
            for section in self.sections:
                reading.log_base = section.log_base
                found += read_all(section.assumed, self.terms, reading)
            self._standing = found, reading
        found, reading = self._standing
        return found, Reading(spellings=dict(reading.spellings), log_base=reading.log_base)

    def take(self) -> list[Directive | Unreadable]:
        """The comments that wait for a check."""
        taken, self.waiting = self.waiting, []
        return taken

    def move_to(self, asides: frozenset[int]) -> None:
        """Once an aside ends, it is not known whether the comments in it hold."""
        self._asides = asides
        for made_in, at, kept in self._in_asides:
            if not made_in <= asides:
                kept.append(Unreadable(f"this comment is in {ASIDE}, and its display is not", at))
                self._standing = None
        self._in_asides = [comment for comment in self._in_asides if comment[0] <= asides]

    def heading(self, level: int) -> None:
        self._standing = None
        outer = [section for section in self.sections if section.level < level]
        self.sections = [*outer, Section(level, outer[-1].log_base)]

    def add(self, comment: Comment, macros: Macros) -> Check | None:
        keyword, rest = _first_word(re.split(r"(?<!\\)%", comment.text)[0])
        if keyword in ("check", "inline") and not comment.fault:
            return Check(rest, comment.at, keyword == "inline")
        if keyword in ("assume", "term", "log", "forget"):
            self._standing = None
        section = self.sections[-1]
        kept = section.assumed if keyword in ("assume", "term", "log") else self.waiting
        if self._asides and keyword != "forget":
            self._in_asides.append((self._asides, comment.at, kept))
        if keyword == "assume":
            word, after = _first_word(rest)
            keyword, rest = (word, after) if word in ("given", "integer", "let") else ("given", rest)
        try:
            if comment.fault:
                raise Unreadable(comment.fault, comment.at)
            if keyword == "forget" and not rest:
                self.sections[-1] = Section(section.level, section.log_base)
            elif keyword == "log":
                section.log_base = _log_base(rest, comment.at)
            elif keyword == "term":
                self._add_term(_term(rest, comment.at, macros), comment.at)
            else:
                kept += _directives(keyword, rest, comment.at, macros)
        except Unreadable as error:
            kept.append(Unreadable(error.cause, comment.at))
        return None

    def _add_term(self, term: Term, at: int) -> None:
        """A name with two meanings would carry what is known of one over to the other."""
        if term in self.terms:
            return
        for other in self.terms:
            if other.name == term.name:
                raise Unreadable(f"'{term.name}' already names another term; choose a new name", at)
            if other.pattern == term.pattern:
                raise Unreadable(f"this term already has the name '{other.name}'", at)
        outer = [directive for section in self.sections[:-1] for directive in section.assumed]
        if term.name in read_all(outer, self.terms, Reading()).names:
            raise Unreadable(f"'{term.name}' is a variable of an outer assumption; choose a new name", at)
        self.sections[-1].terms.append(term)


def _first_word(text: str) -> tuple[str, str]:
    match = re.match(r"\s*(\w*)", text)
    assert match
    return match[1], text[match.end() :].strip()


def _term(text: str, at: int, macros: Macros) -> Term:
    if not (match := _NAMED.fullmatch(text)):
        raise Unreadable("expected 'term NAME = $...$'", at)
    return Term.of(_name(match[1], at), _latex(match[2], at, macros), at)


def _log_base(text: str, at: int) -> str:
    if not (match := re.fullmatch(r"base\s+(e|[2-9]|[1-9][0-9]{1,5})", text)):
        raise Unreadable("expected 'log base 2', with a whole number or e", at)
    return "" if match[1] == "e" else match[1]


def _directives(keyword: str, text: str, at: int, macros: Macros) -> list[Directive]:
    if keyword not in KEYWORDS:
        raise Unreadable(f"unknown directive '{keyword}'{suggestion(keyword, KEYWORDS)}", at)
    if keyword == "forget" or not text:
        raise Unreadable(f"'{keyword}' takes {'nothing' if text else 'something'} after it", at)
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"the comment is longer than {MAX_CHARACTERS:,} characters", at)
    of_names = keyword not in ("given", "let")
    listed = formulas(re.sub(r"^on\s+", "", text) if of_names else text, at, of_names)
    return [_directive(keyword, formula, at, macros) for formula in listed]


def _directive(keyword: str, text: str, at: int, macros: Macros) -> Directive:
    if keyword == "let" and (match := _NAMED.fullmatch(text)):
        return Directive(keyword, text, at, _latex(match[2], at, macros), _name(match[1], at))
    return Directive(keyword, text, at, _latex(text, at, macros) if is_latex(text) else None)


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
