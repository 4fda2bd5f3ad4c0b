"""The immutable tree that holds a formula exactly as it was written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar
from weakref import WeakValueDictionary
from zlib import crc32

T = TypeVar("T")

UNARY_FUNCTIONS = (
    "exp", "log", "sqrt", "abs", "floor", "ceil", "sinh", "cosh", "tanh",
    "sin", "cos", "tan", "atan", "erf", "erfc", "gamma", "factorial",
)  # fmt: skip
# The number of arguments of each function; None is two or more.
FUNCTIONS: dict[str, int | None] = dict.fromkeys(UNARY_FUNCTIONS, 1) | {
    "binomial": 2,
    "min": None,
    "max": None,
}
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}

_NO_VALUE = Fraction(0)
_interned: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()


class Expr:
    """A node. Equal trees are one object, so `is`, `==` and hashing take constant time.

    `op` is "num" (see `value`), "var" or "const" (see `name`), "add" or "mul" (two or more `args`),
    "neg", "div", "pow", or a key of FUNCTIONS. a - b is add(a, neg(b)). Nothing is simplified.
    """

    __slots__ = ("__weakref__", "args", "depth", "name", "op", "order", "size", "value", "variables")
    op: str
    args: tuple[Expr, ...]
    name: str
    value: Fraction
    variables: frozenset[str]
    size: int
    depth: int
    order: int  # a sort key that is the same in every run

    def __new__(
        cls, op: str, args: tuple[Expr, ...] = (), name: str = "", value: Fraction = _NO_VALUE
    ) -> Expr:
        key = (op, args) if args else (op, name, value.numerator, value.denominator)
        self = _interned.get(key)
        if self is None:
            self = _interned[key] = object.__new__(cls)
            self.op, self.args, self.name, self.value = op, args, name, value
            if args:
                self.variables = args[0].variables.union(*[a.variables for a in args[1:]])
                self.size = 1 + sum([a.size for a in args])
                self.depth = 1 + max([a.depth for a in args])
                self.order = hash((crc32(op.encode()), *[a.order for a in args]))
            else:
                self.variables = frozenset([name] if op == "var" else [])
                self.size = self.depth = 1
                self.order = hash((crc32(name.encode()), 2 * value.numerator, value.denominator))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Expr, (self.op, self.args, self.name, self.value)

    def __str__(self) -> str:
        from derive.formula.text_printer import to_text

        return to_text(self)

    def __repr__(self) -> str:
        return f"Expr({str(self)!r})"

    def _repr_latex_(self) -> str:
        from derive.formula.latex.printer import to_latex

        return f"${to_latex(self)}$"

    def __neg__(self) -> Expr:
        return Expr("neg", (self,))

    def __add__(self, other: Operand) -> Expr:
        return Expr("add", (*(self.args if self.op == "add" else (self,)), _operand(other)))

    def __sub__(self, other: Operand) -> Expr:
        return self + -_operand(other)

    def __mul__(self, other: Operand) -> Expr:
        return Expr("mul", (*(self.args if self.op == "mul" else (self,)), _operand(other)))

    def __truediv__(self, other: Operand) -> Expr:
        return Expr("div", (self, _operand(other)))

    def __pow__(self, other: Operand) -> Expr:
        return Expr("pow", (self, _operand(other)))


Operand = Expr | Fraction | int


def number(value: Fraction | int) -> Expr:
    """One leaf for any rational. The readers only make leaves that are non-negative decimals."""
    return Expr("num", (), "", value if isinstance(value, Fraction) else Fraction(value))


def rational(value: Fraction | int) -> Expr:
    """A rational as a person writes it: -3/7 is a negation and a quotient."""
    top = number(abs(value.numerator))
    size = top if value.denominator == 1 else top / number(value.denominator)
    return -size if value < 0 else size


def variable(name: str) -> Expr:
    return Expr("var", (), name)


def call(function: str, *args: Expr) -> Expr:
    return Expr(function, args)


def _operand(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else rational(value)


E = Expr("const", (), "e")
PI = Expr("const", (), "pi")


def subexpressions(*roots: Expr) -> Iterator[Expr]:
    """Each distinct node once, arguments before the node that uses them."""
    seen: set[Expr] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend([(a, False) for a in reversed(node.args)])


def fold(root: Expr, step: Callable[[Expr, list[T]], T], known: dict[Expr, T] | None = None) -> T:
    """Compute `step(node, results for its arguments)` bottom-up, once a node, remembering in `known`."""
    results = {} if known is None else known
    if root not in results:
        results[root] = step(root, [fold(a, step, results) for a in root.args])
    return results[root]


def replace(root: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Put trees in place of sub-trees, all at once, simplifying nothing."""
    return fold(root, lambda node, args: Expr(node.op, tuple(args)) if args else node, dict(replacements))


@dataclass(frozen=True)
class Relation:
    """A chain such as 0 < x <= 1, with one more side than operators."""

    sides: tuple[Expr, ...]
    operators: tuple[str, ...]

    @staticmethod
    def of(left: Expr, operator: str, right: Expr) -> Relation:
        return Relation((left, right), (operator,))

    @property
    def links(self) -> list[tuple[Expr, str, Expr]]:
        return list(zip(self.sides, self.operators, self.sides[1:], strict=False))

    @property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(side.variables for side in self.sides))

    def replace(self, replacements: Mapping[Expr, Expr]) -> Relation:
        return Relation(tuple(replace(side, replacements) for side in self.sides), self.operators)

    def __str__(self) -> str:
        return str(self.sides[0]) + "".join(f" {operator} {right}" for _, operator, right in self.links)

    def __repr__(self) -> str:
        return f"Relation({str(self)!r})"

    def _repr_latex_(self) -> str:
        from derive.formula.latex.printer import to_latex

        return f"${to_latex(self)}$"
