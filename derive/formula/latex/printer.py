"""Write a formula in LaTeX as a mathematician would, and so that it reads back one way only."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from derive.formula.latex.names import is_function_letter, name_to_latex, standard_name
from derive.formula.latex.text import spelled_out
from derive.formula.text_printer import decimal_text
from derive.formula.tree import Expr, Relation, number, rational

if TYPE_CHECKING:
    from derive.formula.claim import Claim


Notation = Mapping[str, str]  # a variable's name, and the LaTeX to write for it

_RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_CONSTANTS = {"e": "e", "pi": r"\pi", "inf": r"\infty"}
# Functions that may take a simple argument without brackets.
_PREFIXES = {f: "\\" + f for f in ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh")} | {"atan": r"\arctan"}
_BRACKETED = {
    "exp": r"\exp",
    "gamma": r"\Gamma",
    "erf": r"\operatorname{erf}",
    "erfc": r"\operatorname{erfc}",
}
_FENCES = {"floor": (r"\lfloor ", r"\rfloor"), "ceil": (r"\lceil ", r"\rceil")}
_SCRIPT = re.compile(r"\^\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}")
_TALL = re.compile(r"\\frac|\\binom")


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(_SCRIPT.sub("", text)):
        return rf"\left{left}{text}\right{right}"
    return f"{left}{text} {right}" if right[-1].isalpha() else f"{left}{text}{right}"


@lru_cache(maxsize=20_000)
def _as_written(node: Expr) -> Expr:
    """A number leaf that is not a plain decimal, as the sign, fraction or power that it is printed as."""
    if node.op != "num":
        return node
    if node.value < 0:
        return -number(-node.value)
    decimal = decimal_text(node.value)
    if decimal is None:
        return rational(node.value)
    mantissa, _, exponent = decimal.partition("e")
    if not exponent:
        return node
    power = number(10) ** int(exponent)
    return power if mantissa == "1" else number(Fraction(mantissa)) * power


@lru_cache(maxsize=20_000)
def _unsigned(node: Expr) -> Expr | None:
    """The formula without the minus sign that it begins with, if it is one term and has one."""
    node = _as_written(node)
    if node.op == "neg":
        return node.args[0]
    if node.op in ("mul", "div") and (first := _unsigned(node.args[0])):
        return Expr(node.op, (first, *node.args[1:]))
    return None


def _is_simple(node: Expr) -> bool:
    return not _as_written(node).args


class _Printer:
    def __init__(self, names: Collection[str], notation: Notation | None) -> None:
        # Two names that would read back as one, such as p1 and p_1, must look different.
        uses = Counter(map(standard_name, names))
        clashing = [name for name in names if uses[standard_name(name)] > 1 and standard_name(name) != name]
        self.notation = {**{name: spelled_out(name) for name in clashing}, **(notation or {})}
        self.printed: dict[Expr, str] = {}

    def relation(self, relation: Relation) -> str:
        rest = (f" {_RELATIONS[operator]} {self.text(right)}" for _, operator, right in relation.links)
        return self.text(relation.sides[0]) + "".join(rest)

    def name(self, name: str) -> str:
        return self.notation.get(name) or name_to_latex(name)

    def text(self, node: Expr) -> str:
        if node not in self.printed:
            self.printed[node] = self._text(_as_written(node))
        return self.printed[node]

    def _text(self, node: Expr) -> str:
        if size := _unsigned(node):
            return "-" + self.term(size)
        first = node.args[0] if node.args else node
        match node.op:
            case "num":
                return decimal_text(node.value) or ""
            case "var":
                return self.name(node.name)
            case "const":
                return _CONSTANTS[node.name]
            case "add":
                return self.text(first) + "".join(map(self.later_term, node.args[1:]))
            case "mul":
                return self.product(node)
            case "div":
                return self.fraction(*node.args)
            case "pow":
                return self.power(node)
            case "sqrt":
                return rf"\sqrt{{{self.text(first)}}}"
            case "abs":
                inner = self.text(first)
                plain = "|" not in inner and not _unsigned(first) and first.variables and inner[0] != "-"
                return _fenced(inner, "|", "|") if plain else rf"\left|{inner}\right|"
            case "floor" | "ceil":
                return _fenced(self.text(first), *_FENCES[node.op])
            case "factorial":
                return (self.text(first) if _is_simple(first) else _fenced(self.text(first))) + "!"
            case "binomial":
                return rf"\binom{{{self.text(first)}}}{{{self.text(node.args[1])}}}"
            case "min" | "max":
                return rf"\{node.op}" + _fenced(", ".join(map(self.text, node.args)), r"\{", r"\}")
        if node.op in _BRACKETED:
            return _BRACKETED[node.op] + _fenced(self.text(first))
        return self.prefixed(node, bare=True)

    def term(self, node: Expr) -> str:
        return _fenced(self.text(node)) if node.op == "add" or _unsigned(node) else self.text(node)

    def fraction(self, top: Expr, bottom: Expr) -> str:
        first, *rest = self.factors(bottom)
        below = self.text(bottom)
        if rest and self.text(top)[0] == self.text(first)[0] == "d":  # dy/dx would be a derivative
            below = rf"{self.term(first)} \cdot {self.product(Expr('mul', tuple(rest)))}"
        return rf"\frac{{{self.text(top)}}}{{{below}}}"

    def later_term(self, node: Expr) -> str:
        size = _unsigned(node)
        return f" - {self.term(size)}" if size else f" + {self.term(node)}"

    def prefixed(self, node: Expr, bare: bool) -> str:
        """A function such as log, or its power. Only if `bare` may its argument go without brackets."""
        function, raised = node, ""
        if node.op == "pow":
            function, raised = node.args[0], f"^{{{self.text(node.args[1])}}}"
        argument = _as_written(function.args[0])
        text = self.text(argument)
        of_log = function.op == "log" and argument.op in ("div", "log") and not _unsigned(argument)
        if bare and (of_log or _is_simple(argument)) and not text.startswith("{"):
            return f"{_PREFIXES[function.op]}{raised} {text}"
        return _PREFIXES[function.op] + raised + _fenced(text)

    @staticmethod
    def is_prefixed(node: Expr) -> bool:
        if node.op == "pow":
            return (
                node.args[0].op in _PREFIXES
                and node.args[1].op == "num"
                and node.args[1].value in range(2, 10)
            )
        return node.op in _PREFIXES

    def power(self, node: Expr) -> str:
        if self.is_prefixed(node):
            return self.prefixed(node, bare=True)
        base, exponent = map(_as_written, node.args)
        text = self.text(base)
        if base.op == "var" and "^" in text:
            text = f"{{{text}}}"
        elif base.args and base.op not in ("abs", "floor", "ceil", "binomial", "gamma", "min", "max"):
            text = _fenced(text)
        size = _as_written(_unsigned(exponent) or exponent)
        if size.op == "div" and all(map(_is_simple, size.args)):
            sign = "-" if _unsigned(exponent) else ""
            return f"{text}^{{{sign}{self.text(size.args[0])}/{self.text(size.args[1])}}}"
        return f"{text}^{{{self.text(exponent)}}}"

    def factors(self, node: Expr) -> list[Expr]:
        node = _as_written(node)
        if node.op != "mul" or _unsigned(node):
            return [node]
        return [factor for part in node.args for factor in self.factors(part)]

    def product(self, node: Expr) -> str:
        factors, text = self.factors(node), ""
        for index, factor in enumerate(factors):
            if self.is_prefixed(factor):
                bare = index + 1 == len(factors) or self.is_prefixed(factors[index + 1])
                piece = self.prefixed(factor, bare)
            else:
                piece = self.term(factor)
            text += (self.between(factors[index - 1], factor, piece) if index else "") + piece
        return text

    def between(self, left: Expr, right: Expr, right_text: str) -> str:
        if right_text[0].isdigit() or (right.op == "div" and left.op in ("num", "div")):
            return r" \cdot "
        head = left.args[0] if left.op == "pow" else left
        if head.op in ("var", "const") and right_text.startswith(("(", r"\left(")):
            return (
                r" \cdot " if is_function_letter(head.name) else r"\,"
            )  # K(1 + x) could be a function's value
        return r"\," if r"\mathit" in self.text(head)[:8] + right_text[:8] else " "


def to_latex(formula: Expr | Relation, notation: Notation | None = None) -> str:
    """Mathematics without its dollar signs. It needs the amsmath and amssymb packages."""
    printer = _Printer(formula.variables, notation)
    return printer.relation(formula) if isinstance(formula, Relation) else printer.text(formula)


def claim_to_latex(claim: Claim, notation: Notation | None = None) -> str:
    printer = _Printer({*claim.variables, *dict(claim.let)}, notation)
    conditions = [*map(printer.relation, claim.given)]
    conditions += [rf"{printer.name(name)} \in \mathbb{{Z}}" for name in claim.integer]
    definitions = [f"{printer.name(name)} = {printer.text(body)}" for name, body in claim.let]
    text = printer.relation(claim.show)
    for word, items in (("for", conditions), ("where", definitions)):
        if items:
            text += rf" \quad \text{{{word} }} " + r",\ ".join(items)
    return text
