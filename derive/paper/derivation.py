"""Derive the formula of a constant with SymPy, so that it is not typed twice.

Nothing here is trusted: a step of the statement proves what the constant is for. Only cheap operations
are used, because a whole paper is derived each time that it loads.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import Any
from zlib import crc32

import sympy

from derive.errors import InputError
from derive.formula.reading import (
    Formula,
    read_definition,
    read_each,
    read_expression,
    read_relation,
    written_out,
)
from derive.formula.sympy_bridge import expression_from_sympy, to_sympy
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, replace, variable

LONGEST_TO_COLLECT = 80  # nodes; a longer formula is unreadable in any form, and slow to collect


def substitute(formula: Formula, /, **values: Formula) -> Expr:
    """Put formulas in place of names, all at once, simplifying nothing."""
    return replace(read_expression(formula), {variable(k): read_expression(v) for k, v in values.items()})


def simplified(formula: Formula, let: Formula = ()) -> Expr:
    """With powers collected and exponents factored. Every name and base is taken to be positive."""
    return expression_from_sympy(_product(_powers(_positive(formula, let))))


def differentiate(formula: Formula, name: str, let: Formula = ()) -> Expr:
    """The derivative, for positive values of the names."""
    return expression_from_sympy(sympy.powsimp(_positive(formula, let).diff(_symbol(name))))


def solve_for(name: str, equation: Formula, let: Formula = ()) -> Expr:
    """The positive solution of an equation whose sides are constant multiples of powers of `name`."""
    relation, unknown = read_relation(equation), _symbol(name)
    if relation.operators != ("==",):
        raise InputError(f"expected one equation to solve for {name}")
    powers = _powers(_positive(relation.sides[0] / relation.sides[1], let))
    degree = powers.pop(unknown, None)
    if degree is None or any(part.has(unknown) for part in (degree, *powers, *powers.values())):
        raise InputError(f"cannot solve for {name}: both sides must be multiples of powers of it")
    return expression_from_sympy(_product({base: _factored(-e / degree) for base, e in powers.items()}))


@cache
def closed_form(expr: Expr, positive: Collection[str]) -> Expr:
    """The same value in fewer symbols if possible, given only that those names are positive."""
    if not expr.variables <= set(positive):
        return expr
    if expr.size > LONGEST_TO_COLLECT:
        return tidy(expr)
    try:
        collected = expression_from_sympy(_product(_powers(_positive(expr, ()), cautious=True)))
    except InputError:  # it has no real value, which checking will report
        return expr
    return collected if collected.size <= 1.25 * tidy(expr).size else tidy(expr)


def _symbol(name: str) -> Any:
    return sympy.Symbol(name, positive=True)


def _positive(formula: Formula, let: Formula) -> Any:
    expr = replace(read_expression(formula), written_out(read_each("let", let, read_definition)))
    return to_sympy(expr, {name: _symbol(name) for name in expr.variables})


@cache
def _factored(exponent: Any) -> Any:
    """With 1 - x in place of x - 1, where that saves a minus sign."""
    if exponent.is_Atom:
        return exponent
    factored = sympy.factor(exponent)
    sign, factors = factored.as_coeff_mul()
    for index, (base, power) in enumerate(factor.as_base_exp() for factor in factors):
        if sign < 0 and abs(power) == 1 and len(base.args) == 2 and base.as_coeff_Add()[0] < 0:
            return sympy.Mul(-sign, *factors[:index], (-base) ** power, *factors[index + 1 :])
    return factored


def _powers(product: Any, cautious: bool = False) -> dict[Any, Any]:
    """The exponent of each prime, name and irreducible part. `cautious` splits only what is positive."""
    exponents: dict[Any, Any] = defaultdict(int)
    pending = [(product, sympy.S.One)]
    for part, exponent in pending:
        if part.is_Add or isinstance(part, sympy.Min | sympy.Max):
            part = _inside(part, cautious)
        factors = part.args if part.is_Mul else part.args[:1]
        positive = all(f.is_positive if cautious else not f.is_negative for f in factors)
        splits = positive or exponent.is_Integer
        if part.is_Rational and part > 0:
            for prime, count in sympy.factorrat(part, limit=1000).items():
                exponents[sympy.Integer(prime)] += count * exponent
        elif part.is_Mul and splits:
            pending += [(factor, exponent) for factor in part.args]
        elif part.is_Pow and splits:
            pending.append((part.base, part.exp * exponent))
        else:
            exponents[part] += exponent
    return {base: e for base, exponent in exponents.items() if (e := _factored(exponent)) != 0}


def _inside(part: Any, cautious: bool) -> Any:
    args = [_product(_powers(a, cautious)) for a in part.args]
    if not part.is_Add:
        return part.func(*args, evaluate=False)
    total = sympy.Add(*args)
    powers = [power.exp for power in total.atoms(sympy.Pow)]
    fractions = all(p.is_Integer for p in powers) and any(p < 0 for p in powers)
    if fractions and len(total.free_symbols) == 1 and not total.atoms(sympy.Function):
        return _factored(total)
    return sympy.factor_terms(total, clear=False, sign=False)


def _product(powers: dict[Any, Any]) -> Any:
    """Bases go under one power where their exponents allow: (2*C)^(1/a), not 2^(1/a)*C^(1/a)."""
    groups: dict[Any, Any] = {}
    plain = []
    for base, exponent in sorted(powers.items(), key=lambda item: (item[0].is_number, item[0] == 2)):
        if exponent.is_number:
            plain.append(base**exponent)
            continue
        shared, times, rest = _related(base, exponent, groups) or (exponent, 1, 0)
        groups[shared] = groups.get(shared, 1) * base**times
        plain.append(base**rest)
    return sympy.Mul(*plain, *(sympy.Pow(base, e, evaluate=False) for e, base in groups.items()))


def _related(base: Any, exponent: Any, others: Collection[Any]) -> tuple[Any, int, Any] | None:
    """Another exponent and small whole numbers with exponent = times*other + rest. Only 2 may have a rest."""
    for other in others if base.is_positive else ():
        for times in (1, -1, 2, -2, 3, -3) if base.is_number else (1, -1, 2):
            rest = _sample(exponent) - times * _sample(other)
            small = rest.is_Integer and abs(rest) <= (16 if base == 2 else 0)
            if small and _factored(exponent - times * other) == rest:
                return other, times, rest
    return None


@cache
def _sample(exponent: Any) -> Any:
    """Its value at one arbitrary point, which rules out most relations without algebra."""
    return exponent.xreplace(
        {s: sympy.Rational(crc32(s.name.encode()), 10**9) for s in exponent.free_symbols}
    )
