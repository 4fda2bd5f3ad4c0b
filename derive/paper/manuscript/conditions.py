r"""Hypotheses as authors list them: x, y > 0, \ p \in (0, 1), \ n \in \mathbb{N}, "for n large enough"."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.errors import InputError
from derive.formula.latex.grammar import ambiguous
from derive.formula.latex.layout import GAP, ROW, word_of
from derive.formula.latex.lexer import Lexer
from derive.formula.latex.names import standard_name
from derive.formula.latex.reader import DOTS, RELATIONS, Reading, refuse_decimal_comma, trimmed
from derive.formula.latex.tokens import Token, Unreadable, joined, quoted, split, tokenize
from derive.formula.text_reader import RELATIONS as PASTED_RELATIONS
from derive.formula.text_reader import parse_relation
from derive.formula.tree import Expr, Relation, number, variable

_CONNECTIVES = {"for", "if", "when", "whenever", "provided", "assuming", "such", "where", "with", "and"}
CONDITION_WORDS = _CONNECTIVES | {"all", "any", "every", "each", "that", "real", "integer", "integers"}
CONDITION_WORDS |= {"sufficiently", "large", "enough"}
_SIGNS = RELATIONS | {"!", *PASTED_RELATIONS}
BARS = ("|", r"\lvert", r"\rvert")
_CONSTANT = re.compile(r"(?:[-+/{}.0-9]|\\frac|\\infty|\\pi|\\sqrt)+")
_MEANS_IF = re.compile(r"(?i)\b([as][so] long as|as soon as|once)\b")
QUANTIFIERS = frozenset(["all", "any", "every", "each"])
_NUMBER_SET = re.compile(r"\\math(?:bb|bf)([RNZ])(?:[_^](.+))?")


@dataclass
class Conditions:
    given: list[Relation] = field(default_factory=list)
    integer: list[str] = field(default_factory=list)
    let: list[tuple[str, Expr]] = field(default_factory=list)
    large: list[str] = field(default_factory=list)
    depends: list[str] = field(default_factory=list)
    unknown_sets: dict[str, Unreadable] = field(default_factory=dict)  # an error only if the name is used
    quantified: dict[str, bool] = field(default_factory=dict)  # after "for all"; whether its set is given
    unused: list[str] = field(default_factory=list)  # remarks that may be conditions, but are not assumed

    def __add__(self, other: Conditions) -> Conditions:
        lists = ("given", "integer", "let", "large", "depends", "unused")
        both = {name: getattr(self, name) + getattr(other, name) for name in lists}
        both |= {name: getattr(self, name) | getattr(other, name) for name in ("unknown_sets", "quantified")}
        return Conditions(**both)

    def phrases(self) -> list[str]:
        return [
            *map(str, self.given),
            *(f"{name} an integer" for name in self.integer),
            *(f"{name} = {body}" for name, body in self.let),
            *(f"{name} large enough" for name in self.large),
            *(f"{name} in an unknown set" for name in self.unknown_sets),
        ]

    @property
    def names(self) -> frozenset[str]:
        formulas: tuple[Relation | Expr, ...] = (*self.given, *(body for _, body in self.let))
        named = [*self.integer, *dict(self.let), *self.large, *self.depends]
        return frozenset(named).union(*(formula.variables for formula in formulas))


def prose_of(token: Token) -> list[str] | None:
    r"""The words of a \text that is prose and not a name such as \text{err}."""
    command, text = word_of(token) or ("", "")
    if command not in (r"\text", r"\mathit"):
        return ["for", "all"] if token.text == r"\forall" else None
    text = _MEANS_IF.sub("if", text)
    is_name = text.rstrip("'").isidentifier() and text.lower() not in CONDITION_WORDS | {"or", "as", "by"}
    return (
        None
        if is_name or (command == r"\mathit" and " " not in text)
        else re.findall(r"[^\s(),.;:\[\]]+", text)
    )


def first_word(tokens: list[Token]) -> str:
    return ((prose_of(tokens[0]) if tokens else None) or [""])[0].lower()


def bare_name(tokens: list[Token]) -> str:
    """The name that these tokens are, with or without bars around it, or else ""."""
    lexer = Lexer({})
    try:
        lexer.read([token for token in trimmed(tokens) if token.text not in BARS])
    except Unreadable:
        return ""
    return str(lexer.lexemes[0]) if [lexeme.type for lexeme in lexer.lexemes] == ["NAME"] else ""


def is_range(tokens: list[Token]) -> bool:
    r"""x > 0, 0 < x < b, x \in S, or the x of "x, y > 0"."""
    sides, signs = split(tokens, RELATIONS)
    varying = [side for side in sides if not _CONSTANT.fullmatch(joined(trimmed(side)))]
    if signs and signs[0].text == r"\in":
        return True
    if len(sides) == 3 and sides[0] not in varying:
        return bool(bare_name(sides[1])) and signs[0].text != "="
    return len(varying) == 1 and bool(bare_name(varying[0]))


def _listed(tokens: list[Token], separators: set[str]) -> list[list[Token]]:
    """The items of a list, with `a, b > 0` written out as a > 0 and b > 0."""
    refuse_decimal_comma(tokens)
    items = [item for piece in split(tokens, separators)[0] if joined(item := trimmed(piece)).strip()]
    tail: list[Token] = []
    for index in reversed(range(len(items))):
        item = items[index]
        sides, signs = split(item, _SIGNS)
        if not signs:
            items[index] = item + tail
            continue
        may_pair = (
            tail and joined(item).strip()[0] in "-0123456789" and _rises_once(item) and _rises_once(tail)
        )
        # In 0 <= h, h^2 <= v the second is about h too.
        if (
            may_pair
            and joined(split(items[index + 1], {*_SIGNS, "^"})[0][0]).strip() != joined(sides[-1]).strip()
        ):
            raise ambiguous(item[0].at, "both between the bounds", "one bound for each", "write two chains")
        tail = item[len(sides[0]) :] if joined(item).strip()[0] not in "-0123456789" else []
    return items


def _rises_once(tokens: list[Token]) -> bool:
    return sum(sign.text in ("<", r"\le", "≤") for sign in split(tokens, _SIGNS)[1]) == 1


def _in_standard_names(relation: Relation) -> Relation:
    """Plain text names variables as the manuscript's formulas do: eps is epsilon, and p1 is p_1."""
    renamed = {name: standard for name in relation.variables if (standard := standard_name(name)) != name}
    return relation.replace({variable(a): variable(b) for a, b in renamed.items()}) if renamed else relation


def plain_relations(text: str, at: int) -> list[Relation]:
    listed = re.sub(r"\band\b", ", ", text)
    items = map(joined, _listed(tokenize(listed, at), {",", ";"})) if re.search("[,;]", listed) else [text]
    try:
        return [_in_standard_names(parse_relation(item.strip())) for item in items]
    except InputError as error:
        raise Unreadable(f"{error.cause}, in '{text[:60]}'", at) from None


def read_names(tokens: list[Token], reading: Reading, at: int) -> list[str]:
    names = reading.expressions(split(tokens, ",")[0], at)
    if other := [name for name in names if name.op != "var"]:
        raise Unreadable(f"'{other[0]}' is not the name of a variable", at)
    return [name.name for name in names]


def _counting(tokens: list[Token]) -> list[Token]:
    r"""Write `k = 1, 2, \dots, n` as the set that it is."""
    for index, token in enumerate(tokens):
        if token.text == "=" and re.match(
            rf"[0-9]+,([0-9]+,)*({DOTS})", joined(tokens[index + 1 : index + 20])
        ):
            dots = next(i for i in range(index, len(tokens)) if tokens[i].text[0] in "\\.")
            rest = tokens[dots + 1 :]
            while rest and rest[0].text in (".", ","):
                rest = rest[1:]
            last = split(rest, {",", ";", GAP})[0][0]
            members = [
                *tokens[index + 1 : dots],
                Token(r"\dots", token.at),
                Token(",", token.at),
                *trimmed(last),
            ]
            signs = [Token(text, token.at) for text in (r"\in", r"\{", r"\}")]
            return [*tokens[:index], *signs[:2], *members, signs[2], *rest[len(last) :]]
    return tokens


def _membership(name: str, members: list[Token], reading: Reading, at: int) -> Conditions:
    text, x = joined(members).replace("{", "").replace("}", ""), variable(name)
    if match := _NUMBER_SET.fullmatch(text):
        # Authors differ on whether N and R_+ hold 0. A proof for the larger set serves both.
        bounds = {
            ">0": ">",
            "++": ">",
            "+": ">=",
            "0": ">=",
            r"\ge0": ">=",
            None: ">=" if match[1] == "N" else "",
        }
        bounds |= {"*": ">", "+": ">", r"\ge1": ">"} if match[1] == "N" else {}
        if (sign := bounds.get(match[2])) is not None:
            return Conditions(
                [Relation.of(x, sign, number(0))] if sign else [], [name] if match[1] != "R" else []
            )
    items = split(members[1:-1], ",")[0]
    if text[:1] + text[-1:] == "[]" and len(items) == 1:
        return Conditions([Relation((number(1), x, *reading.expressions(items, at)), ("<=", "<="))], [name])
    dots = next((i for i, item in enumerate(items) if re.fullmatch(DOTS, joined(item))), 0)
    if members and members[0].text == r"\{" and dots and len(items) <= dots + 2:
        first = [
            int(text) if (text := joined(item)).isdecimal() and len(text) < 9 else -9 for item in items[:dots]
        ]
        if first[0] >= 0 and first == list(range(first[0], first[0] + dots)):
            last = reading.expressions([item for item in items[dots + 1 :] if item], at)
            return Conditions([Relation((number(first[0]), x, *last), ("<=",) * (1 + len(last)))], [name])
    cause = f"{quoted(members)} is not an interval or a set of numbers that derive knows"
    return Conditions(unknown_sets={name: Unreadable(cause, at)})


def _phrases(tokens: list[Token]) -> list[tuple[list[str], list[Token]]]:
    """Each stretch of mathematics, with the words on either side that are about it."""
    phrases: list[tuple[list[str], list[Token]]] = [([], [])]
    for token in tokens:
        words = [] if token.text in (";", ROW) else prose_of(token)
        if words is None:
            phrases[-1][1].append(token)
            continue
        if joined(phrases[-1][1]).removesuffix(GAP).endswith(",") or re.search(r"\{\s*,", token.text):
            phrases.append(([], []))
        for word in [word.lower() if len(word) > 1 else word for word in words]:
            if word not in CONDITION_WORDS and not (len(word) == 1 and "large" in words):
                raise Unreadable(f"the word '{word}' is not understood in a condition", token.at)
            if word in _CONNECTIVES:
                phrases.append((["where"] if word == "and" and "where" in phrases[-1][0] else [], []))
            phrases[-1][0].append(word)
        if trimmed(phrases[-1][1]):
            phrases.append(([], []))
    return phrases


def read_conditions(tokens: list[Token], reading: Reading) -> Conditions:
    """Tokens without layout. After "where" or "with", `name = formula` is a definition."""
    found, is_for_all = Conditions(), False
    for words, phrase in _phrases(tokens):
        is_for_all = bool(QUANTIFIERS.intersection(words)) or (is_for_all and words in ([], ["and"]))
        items = _listed(_counting(phrase), {",", GAP, "&"})
        found += Conditions(large=[word for word in words if len(word) == 1])
        if "large" in words and not (items or found.large):
            raise Unreadable("it is not said which variable is large", tokens[0].at)
        for item in items:
            found += _condition(item, words, reading)
            has_set = joined(split(item, RELATIONS)[1]) == r"\in"
            if "large" not in words and (is_for_all or (has_set and "for" in words)):
                found.quantified |= dict.fromkeys(_subject(item), has_set)
    return found


def _subject(item: list[Token]) -> list[str]:
    """The x of x, x < b or a < x < b, if there is one."""
    sides = split(item, RELATIONS)[0]
    inner = [name for side in sides[1:-1] if (name := bare_name(side))]
    return inner or [name for side in sides if (name := bare_name(side))][:1]


def _condition(item: list[Token], words: list[str], reading: Reading) -> Conditions:
    sides, signs = split(item, RELATIONS)
    at, is_integer = item[0].at, "integer" in words or "integers" in words
    if not signs and words:
        names = read_names(item, reading, at)
        return Conditions(integer=names if is_integer else [], large=names if "large" in words else [])
    members = trimmed(sides[-1])
    is_interval = members and members[0].text in "([]" and len(split(members[1:-1], ",")[0]) == 2
    if [sign.text for sign in signs] == [r"\in"] and not is_interval:
        names = read_names(sides[0], reading, at)
        return _membership(names[0], members, reading, at) + Conditions(
            large=names if "large" in words else []
        )
    relation = reading.relation(item, at)
    names = [side.name for side in relation.sides if side.op == "var"]
    defines = signs[0].text == r"\coloneqq" or "where" in words or "with" in words
    if defines and relation.operators == ("==",) and relation.sides[0].op == "var":
        return Conditions(let=[(names[0], relation.sides[1])])
    if (is_integer or "large" in words) and len(names) != 1:
        raise Unreadable(f"it is not clear which variable of {quoted(item)} the words are about", at)
    return Conditions([relation], names if is_integer else [], large=names if "large" in words else [])
