"""Turn whatever a user gives as a formula (plain text, LaTeX, SymPy, a number) into a tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, TypeVar

from derive.errors import InputError
from derive.formula.limits import within_limits
from derive.formula.names import RESERVED
from derive.formula.text_reader import parse_expression, parse_relation
from derive.formula.tree import Expr, Relation, rational, replace, variable

T = TypeVar("T")
# Text, a tree, a number or a SymPy object. SymPy has no types, and is slow to import.
Formula = Any
Definitions = tuple[tuple[str, Expr], ...]


def _is_latex(text: str) -> bool:
    return any(mark in text for mark in "\\${")


def read_expression(source: Formula) -> Expr:
    if isinstance(source, Expr):
        return source
    if isinstance(source, bool):
        raise InputError(f"expected a formula, but found {source}")
    is_sympy = hasattr(source, "free_symbols")
    if isinstance(source, Rational) and not is_sympy:
        return rational(Fraction(int(source.numerator), int(source.denominator)))
    if isinstance(source, Real | Decimal) and not is_sympy:
        # The decimal that it prints as: NumPy's float32 0.1 is 1/10 too.
        digits = str(source)
        if not digits.lstrip("+-")[:1].isdigit():
            raise InputError(f"expected a finite number, but found {digits}")
        return parse_expression(digits)
    if not isinstance(source, str):
        from derive.formula.sympy_bridge import expression_from_sympy

        return expression_from_sympy(source)
    if _is_latex(source):
        from derive.formula.latex.reader import parse_latex_expression

        return parse_latex_expression(source)
    return parse_expression(source)


def read_relation(source: Formula) -> Relation:
    if isinstance(source, Relation):
        return source
    if not isinstance(source, str):
        from derive.formula.sympy_bridge import relation_from_sympy

        return relation_from_sympy(source)
    if _is_latex(source):
        from derive.formula.latex.reader import parse_latex_relation

        return parse_latex_relation(source)
    return parse_relation(source)


def read_name(source: Formula) -> str:
    expr = read_expression(source)
    if expr.op != "var":
        reason = "is reserved" if expr.name in RESERVED else "is not a name"
        raise InputError(f"'{expr}' {reason}")
    return expr.name


def read_definition(source: Formula) -> tuple[str, Expr]:
    """`name = formula`, or a (name, formula) pair."""
    if isinstance(source, tuple) and len(source) == 2:
        return read_name(source[0]), read_expression(source[1])
    relation = read_relation(source)
    if relation.operators != ("==",):
        raise InputError("expected 'name = formula'")
    return read_name(relation.sides[0]), relation.sides[1]


def read_each(key: str, sources: Formula, reader: Callable[[Formula], T]) -> tuple[T, ...]:
    """Read a list, or one item given in its place, naming the key and item in any error."""
    if isinstance(sources, Mapping):
        sources = sources.items()
    many = isinstance(sources, Iterable) and not isinstance(sources, str)
    items = []
    for index, source in enumerate(sources if many else [sources], 1):
        try:
            items.append(reader(source))
        except InputError as error:
            raise error.within(f"{key} {index}" if many else key) from None
    return tuple(items)


def leaves(source: Formula) -> list[Formula]:
    """The formulas in a list, mapping or pair of them, however nested."""
    if isinstance(source, Mapping):
        source = source.items()
    if isinstance(source, Iterable) and not isinstance(source, str):
        return [leaf for part in source for leaf in leaves(part)]
    return [source]


def sympy_symbols(source: Formula) -> set[Any]:
    return {symbol for leaf in leaves(source) for symbol in getattr(leaf, "free_symbols", ())}


def written_out(definitions: Definitions) -> dict[Expr, Expr]:
    """Each defined name's formula in the free variables alone."""
    names = [name for name, _ in definitions]
    bodies: dict[Expr, Expr] = {}
    for index, (name, body) in enumerate(definitions):
        place = (f"let {index + 1}",)
        if variable(name) in bodies:
            raise InputError(f"'{name}' is defined twice", place)
        if early := sorted(body.variables.intersection(names[index:])):
            cause = f"'{name}' is circular: it uses '{early[0]}', and a let may use only those before it"
            raise InputError(cause, place)
        bodies[variable(name)] = within_limits(replace(body, bodies))
    return bodies
