"""Opaque terms: an expectation or a norm that the author names, to be treated as one variable."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from derive.formula.latex.layout import GAP, ROW, THIN, word_of
from derive.formula.latex.lexer import TERM
from derive.formula.latex.names import DECORATIONS
from derive.formula.latex.tokens import CLOSERS, Token, Unreadable, outermost, quoted

_SAME = {r"\lvert": "|", r"\rvert": "|", r"\mid": "|"}
_TAKES_NEXT_TOKEN = {"_", r"\mathbb", r"\mathbf", *("\\" + command for command in DECORATIONS.values())}
_COMMANDS = ("^", r"\sqrt", r"\frac", r"\binom")
# After these, only a plus, a minus or the end of the side shows where a term stops.
_GREEDY = {r"\sum", r"\prod", r"\int", r"\sup", r"\inf", r"\max", r"\min", r"\lim", r"\limsup", r"\liminf"}
_ENDS_SIDE = {"=", "<", ">", r"\le", r"\ge", r"\ne", r"\lesssim", r"\gtrsim", r"\asymp", r"\in", ",", ";", ""}
_STOPS = {"+", "-", ".", r"\over", *CLOSERS, *_ENDS_SIDE}
_JOINS = ("/", r"\cdot", r"\vee", r"\wedge")


def _significant(tokens: list[Token]) -> list[tuple[int, str]]:
    """The tokens that decide whether two terms are the same, with their indices."""
    kept: list[tuple[int, str]] = []
    for index, token in enumerate(tokens):
        if token.text == "}" and len(kept) > 1 and kept[-2][1] == "{":
            del kept[-2]
        elif token.text not in (THIN, GAP, ROW, "&"):
            word = word_of(token)
            kept.append((index, word[1].strip() if word else _SAME.get(token.text, token.text)))
    return kept


@dataclass(frozen=True)
class Term:
    name: str
    pattern: tuple[str, ...]
    is_open: bool  # whether a factor after it could belong to it, as Y does in \mathbb{E} X Y
    index: str = ""  # the i of \sum_i

    @staticmethod
    def of(name: str, tokens: list[Token], at: int) -> Term:
        pattern = tuple(text for _, text in _significant(tokens))
        if not pattern:
            raise Unreadable("the term is empty", at)
        outside = [token.text for _, token in outermost(tokens)]
        fenced = pattern[0] in ("|", r"\|")
        signs = [
            b for a, b in zip(["", *outside], outside, strict=False) if b in "+-" and a not in ("^", "_")
        ]
        if signs and not fenced:
            raise Unreadable(
                f"the term {quoted(tokens)} is a sum; name each part, or include its brackets", at
            )
        is_operator = pattern[0] in (r"\mathbb", r"\mathbf", "E", r"\Pr") or word_of(tokens[0]) is not None
        is_operator |= r"\mathbb" in outside
        closed = pattern[-1] in (")", "]", r"\}", r"\|", "|") or len(pattern) == 1
        greedy = next((text for text in outside if text in _GREEDY), "")
        script = [text for text in pattern[pattern.index(greedy) + 1 :] if text != "{"] if greedy else []
        index = script[1] if len(script) > 1 and script[0] == "_" and script[1].isalpha() else ""
        return Term(name, pattern, bool(greedy) or (is_operator and not closed), index)

    @property
    def token_text(self) -> str:
        return f"{TERM}{{{self.name}}}"

    def is_cut_short(self, following: str) -> bool:
        # E(X - m)^2 is the expectation of a square.
        of_square = following == "^" and self.pattern[-1] in (")", "|", r"\|") and "E" in self.pattern[:2]
        return of_square or (self.is_open and following not in _STOPS and " " not in following)


def _is_argument(tokens: list[Token], index: int) -> bool:
    r"""Whether this one token is a whole argument, as R is in e^R (f) and \frac{1}{R} (f)."""
    before = [token.text for token in tokens[max(index - 2, 0) : index]]
    if before[-1:] == ["{"] and tokens[index + 1].text == "}":
        return before[0] in ("}", *_COMMANDS)
    return bool(before) and before[-1] in _COMMANDS


def with_terms_named(tokens: list[Token], terms: Iterable[Term]) -> list[Token]:
    """Put one word token in place of each term, trying the longest first."""
    by_start: dict[str, list[Term]] = {}
    for term in sorted(terms, key=lambda term: -len(term.pattern)):
        by_start.setdefault(term.pattern[0], []).append(term)
    if not by_start:
        return tokens
    significant = _significant(tokens)
    texts = tuple(text for _, text in significant)
    named: list[Token] = []
    copied = 0
    for place, (start, text) in enumerate(significant):
        if start < copied or (place and texts[place - 1] in _TAKES_NEXT_TOKEN):
            continue
        for term in by_start.get(text, ()):
            stop = place + len(term.pattern)
            if texts[place:stop] != term.pattern or (stop > place + 1 and _is_argument(tokens, start)):
                continue
            end = significant[stop - 1][0] + 1
            # The term keeps both braces of a pair, though those around one token are not compared.
            unclosed = sum((t.text == "{") - (t.text == "}") for t in tokens[start:end])
            start, end = start + min(unclosed, 0), end + max(unclosed, 0)
            following = texts[stop] if stop < len(texts) else ""
            closes_bar = following == "|" and texts[:place].count("|") % 2
            is_apart = GAP in [token.text for token in tokens[end : end + 1]] and following not in _JOINS
            if term.is_cut_short(following) and not (closes_bar or is_apart):
                raise _may_belong(following, term, tokens[start].at)
            named += [*tokens[copied:start], Token(term.token_text, tokens[start].at)]
            copied = end
            break
    named += tokens[copied:]
    _refuse_stray_indices(named, [term for listed in by_start.values() for term in listed if term.index])
    return named


def _may_belong(text: str, term: Term, at: int) -> Unreadable:
    cause = f"ambiguous: the '{text}' after the term {term.name} may belong to it"
    return Unreadable(f"{cause}; name the whole, or bracket the term", at)


def _refuse_stray_indices(named: list[Token], terms: list[Term]) -> None:
    r"""In \max_i a_i - b_i, the second i shows that the maximum goes on."""
    by_text = {term.token_text: term for term in terms}
    open_terms: dict[str, Term] = {}
    for token in named:
        if token.text in _ENDS_SIDE - {","} or token.text in _GREEDY:
            open_terms = {}
        elif term := by_text.get(token.text):
            open_terms[term.index] = term
        elif token.text in open_terms:
            raise _may_belong(token.text, open_terms[token.text], token.at)
