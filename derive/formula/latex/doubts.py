"""Letters side by side are a product, unless they may be a function's value, an operator or a word."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from lark import Token as Lexeme

from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.lexer import FUNCTIONS, NAME_IT, TERM, Lexer
from derive.formula.latex.names import LETTERS, is_function_letter
from derive.formula.latex.tokens import Unreadable

_BRACKETS = ("(", "[", r"\{")
_STARTS_OPERAND = ("NAME", "FUNCTION", "PAIR", "ROOT", "OPEN", "BEGIN")
_OPERATOR_LETTERS = ("E", "P", "Delta")
_WORDS = frozenset([*FUNCTIONS, *LETTERS, "sqrt", "abs", "ceil", "floor", "eps", "inf", "sup", "var"])
_SHORT_GREEK = ("mu", "nu", "xi", "pi")
_HOLDS_FUNCTION = re.compile("log|ln|exp|sin|cos|tan|min|max|sqrt|^[a-z]?pi")
_BIG_O = ("O", "o", "O_cal", "O_tilde", "O_cal_tilde", "O_p", "o_p", "O_P", "o_P")
_OTHER_ORDERS = ("Omega", "Theta", "Omega_tilde", "Theta_tilde")


def _partners(lexemes: list[Lexeme]) -> dict[int, int]:
    """Where each bracket and group ends."""
    partners, unclosed = {}, []
    for index, lexeme in enumerate(lexemes):
        if lexeme.type in ("OPEN", "BEGIN"):
            unclosed.append(index)
        elif lexeme.type in ("CLOSE", "END") and unclosed:
            partners[unclosed.pop()] = index
    return partners


class Side:
    """The lexemes of one side, and what follows each name in it."""

    def __init__(self, lexer: Lexer) -> None:
        self.lexemes, self.fonts = [*lexer.lexemes, Lexeme("STOP", "")], lexer.fonts
        self.partners = _partners(self.lexemes)
        self.names = [(i, self.after(i)) for i, lexeme in enumerate(self.lexemes) if lexeme.type == "NAME"]

    def after(self, index: int) -> int:
        """Where what follows a name begins, past its exponent, a thin space and braces around a bracket."""
        index += 1
        if self.lexemes[index].type == "CARET":
            index = self.partners.get(index + 1, index) + 1
        index += self.lexemes[index].type == "THIN"
        return index + (self.lexemes[index].type == "BEGIN" and self.lexemes[index + 1] in _BRACKETS)

    def numbers(self) -> Iterator[str]:
        """The names that stand somewhere without a bracket after them."""
        return (str(self.lexemes[i]) for i, next_ in self.names if self.lexemes[next_] not in _BRACKETS)

    def outermost(self, start: int) -> Iterator[Lexeme]:
        index = start + 1
        while index < self.partners.get(start, 0):
            yield self.lexemes[index]
            index = self.partners.get(index, index) + 1

    def check(self, declared: Collection[str], numbers: Collection[str], strict: bool) -> None:
        """`declared` names are known to be numbers; other `numbers` only look like them."""
        self.check_words(declared)
        self.check_bars()
        self.check_commas()
        for lexeme in self.lexemes if "Gamma" in declared else ():
            if (lexeme.type, lexeme) == ("FUNCTION", "gamma"):
                raise ambiguous(lexeme.start_pos or 0, "Gamma*(...)", "the gamma function", r"add \cdot")
        for index, following in self.names:
            name, next_ = self.lexemes[index], self.lexemes[following]
            at, font = name.start_pos or 0, self.fonts.get(index, "")
            if next_ in _BRACKETS:
                self.check_bracket(index, following, name in declared, name in numbers, strict)
            if name in declared or font == TERM:
                continue
            advice = f"if {name} is a number, give its range; {NAME_IT}"
            is_operator = font in (r"\operatorname", r"\text") or (strict and name in _OPERATOR_LETTERS)
            if is_operator and next_.type in _STARTS_OPERAND:
                raise ambiguous(at, f"{name} times what follows", f"{name} of what follows", advice)
            if name.endswith(("_plus", "_minus")) and strict:
                raise ambiguous(at, f"a variable {name}", f"a part of {name.rpartition('_')[0]}", advice)
            if strict and name == "T" and self.lexemes[index - 2 : index + 2] == ["^", "{", "T", "}"]:
                raise ambiguous(at, "the power T", "a transpose", advice)
            if strict and name in ("i", "j") and self.in_exponent_of_e(index):
                raise ambiguous(at, f"a real {name}", "the imaginary unit", advice)

    def check_bracket(self, index: int, start: int, declared: bool, number: bool, strict: bool) -> None:
        name, font, end = self.lexemes[index], self.fonts.get(index, ""), self.partners.get(start, start)
        kinds = [lexeme.type for lexeme in self.outermost(start)]
        is_sum = bool({"PLUS", "MINUS", "LATTICE"}.intersection(kinds))
        is_raised = self.lexemes[end + 1].type in ("CARET", "BANG", "POSITIVE")
        if self.lexemes[start] == "(" and (name in _BIG_O or (name in _OTHER_ORDERS and not declared)):
            advice = rf"write the bound with \lesssim or \gtrsim; a product is {name} \cdot (...)"
            raise Unreadable(f"{name}(...) is big-O notation, not a number; {advice}", name.start_pos or 0)
        if font == r"\operatorname" and not declared:
            raise Unreadable(f"the function {name} is not supported; {NAME_IT}", name.start_pos or 0)
        # A number's factor is bracketed alone to be raised, or because it is a term: \eta (b^s)^2.
        is_factor = (
            declared and not is_function_letter(name) and (is_raised or self.fonts.get(start + 1) == TERM)
        )
        if "COMMA" in kinds or (kinds in (["NAME"], ["NUMBER"]) and not is_factor):
            cause = f"{name}{self.lexemes[start]}...{self.lexemes[end]} is a function's value"
            raise Unreadable(f"{cause}; {NAME_IT}; a product is {name} \\cdot (...)", name.start_pos or 0)
        needs_brackets = is_sum or is_raised or self.lexemes[start - 1].type == "THIN"
        if declared or font == TERM or (is_sum and name in self.lexemes[start:end] and not font):
            return
        trusted = number or not strict or name in ("e", "pi")
        if not (trusted and needs_brackets and font in ("", r"\mathit") and not is_function_letter(name)):
            advice = f"give its range; {NAME_IT}" if strict else r"write \cdot after it"
            advice = f"if {name} is a number, {advice}"
            raise ambiguous(name.start_pos or 0, f"{name}*(...)", f"the function {name} at (...)", advice)

    def in_exponent_of_e(self, index: int) -> bool:
        return any(
            start < index < end
            and (self.lexemes[start - 2 : start] == ["e", "^"] or self.lexemes[start - 1] == "exp")
            for start, end in self.partners.items()
        )

    def check_words(self, declared: Collection[str]) -> None:
        """Letters typed with nothing between them, such as log or Regret."""
        run: list[Lexeme] = []
        for lexeme in self.lexemes:
            letter = lexeme.type == "NAME" and len(lexeme.partition("_")[0]) == 1
            if run and not (
                letter and len(run[-1]) == 1 and (lexeme.start_pos or 0) - (run[-1].start_pos or 0) in (0, 1)
            ):
                word = "".join(name[0] for name in run)
                unusual = len(word) > 4 or len(set(word)) < len(word) or (len(word) > 2 and word.isupper())
                unusual |= word in _WORDS or bool(_HOLDS_FUNCTION.search(word))
                if (
                    (word in _WORDS and word not in _SHORT_GREEK)
                    or (word in declared and len(word) > 1)
                    or (unusual and not set(run) <= set(declared))
                ):
                    advice = rf"write \{word}" if word in _WORDS else rf"write \mathrm{{{word}}}"
                    raise ambiguous(
                        run[0].start_pos or 0, "*".join(run), f"the word {word}", f"{advice}, or add spaces"
                    )
                run = []
            if letter:
                run.append(lexeme)

    def check_commas(self) -> None:
        """max(0,5) is fine, but max(x, 0,5) may hold the number 0.5."""
        for start in self.partners if "," in self.lexemes else ():
            inside = list(self.outermost(start))
            for zero, comma, digits in zip(inside, inside[1:], inside[2:], strict=False):
                is_tight = digits.type == "NUMBER" and digits.start_pos == (zero.start_pos or 0) + 2
                if (zero, comma) == ("0", ",") and is_tight and inside.count(comma) > 1:
                    raise ambiguous(
                        zero.start_pos or 0, f"0.{digits}", f"0, {digits}", "add a space after the comma"
                    )

    def check_bars(self) -> None:
        """|2|x| - 1| would otherwise be read as |2| x |-1|."""
        for index, lexeme in enumerate(self.lexemes):
            if (
                lexeme == "|"
                and lexeme.type == "OPEN"
                and index
                and self.lexemes[index + 1].type in ("PLUS", "MINUS")
            ):
                follows_operand = self.lexemes[index - 1].type in ("NAME", "NUMBER", "CLOSE", "END")
                if follows_operand and "|" in self.lexemes[:index]:
                    raise ambiguous(
                        lexeme.start_pos or 0, "|a|*b*|-c|", "|a*|b| - c|", r"write \left| and \right|"
                    )
