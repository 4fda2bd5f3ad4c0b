"""Formulas to and from SymPy, node by node, without sympify."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from itertools import permutations
from typing import Any

import sympy

from derive.errors import InputError
from derive.formula.limits import MAX_DEPTH, MAX_DIGITS, literal, within_limits
from derive.formula.reading import read_name
from derive.formula.text_reader import INFINITY, chain_of
from derive.formula.tidy import tidy
from derive.formula.tree import FUNCTIONS, PI, E, Expr, Relation, fold, number, variable

_RENAMED = {"abs": "Abs", "ceil": "ceiling", "min": "Min", "max": "Max"}
_FUNCTIONS = {op: getattr(sympy, _RENAMED.get(op, op)) for op in FUNCTIONS}
_OPS = {f: op for op, f in _FUNCTIONS.items()} | {sympy.Add: "add", sympy.Mul: "mul", sympy.Pow: "pow"}
_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge, "==": sympy.Eq, "!=": sympy.Ne}
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
# The strongest first.
_SIGNS = {
    "zero": "==",
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_LONGEST_CHAIN = 6
_LARGEST_FACTORIAL = 1000


def _may_evaluate(op: str, args: list[Any]) -> bool:
    """SymPy settles signs and orders of irrational numbers in floating point, and expands any power."""
    if op in ("floor", "ceil", "min", "max", "abs"):
        return all(a.is_Rational for a in args)
    if op in ("gamma", "factorial", "binomial"):
        return all(a.is_Rational and 0 < a <= _LARGEST_FACTORIAL for a in args)
    if op == "pow":
        base, exponent = args
        bits = max((max(abs(r.p), r.q).bit_length() for r in base.atoms(sympy.Rational)), default=1)
        if exponent.is_Rational and abs(exponent.p) * bits > 4 * MAX_DIGITS * exponent.q:
            return False
        return bool(exponent.is_Integer) or not (base.is_number and base.has(sympy.Function))
    if op == "exp":  # exp(c log 2) would become 2^c
        return not (
            args[0].has(sympy.log) and any(abs(r) > MAX_DIGITS for r in args[0].atoms(sympy.Rational))
        )
    return True


def to_sympy(formula: Expr | Relation, symbols: Mapping[str, Any] | None = None) -> Any:
    """The same value wherever the formula is defined. SymPy may cancel x/x, so definedness is not kept.

    A variable becomes `symbols[name]`, or else a real Symbol. A chain becomes an And.
    """
    if isinstance(formula, Relation):
        links = [
            _RELATIONS[operator](to_sympy(left, symbols), to_sympy(right, symbols), evaluate=False)
            for left, operator, right in formula.links
        ]
        return links[0] if len(links) == 1 else sympy.And(*links)

    def step(node: Expr, args: list[Any]) -> Any:
        match node.op:
            case "num":
                return sympy.Rational(node.value.numerator, node.value.denominator)
            case "var":
                known = symbols or {}
                return known[node.name] if node.name in known else sympy.Symbol(node.name, real=True)
            case "const":
                return {"e": sympy.E, "pi": sympy.pi, "inf": sympy.oo}[node.name]
            case "add":
                return sympy.Add(*args)
            case "mul":
                return sympy.Mul(*args)
            case "neg":
                return -args[0]
            case "div":
                return args[0] / args[1]
            case "pow" | "sqrt":
                pair = [*args, sympy.S.Half][:2]
                return sympy.Pow(*pair, evaluate=_may_evaluate("pow", pair))
        return _FUNCTIONS[node.op](*args, evaluate=_may_evaluate(node.op, args))

    return fold(formula, step)


def _tree(source: Any, symbols: dict[str, Any], depth: int = 0) -> Expr:
    if not isinstance(source, sympy.Expr):
        raise InputError(f"expected a formula as text or a SymPy expression, not {type(source).__name__}")
    if depth > MAX_DEPTH:
        raise InputError(f"the formula nests more than {MAX_DEPTH} levels deep")
    if source.is_Rational:
        return number(Fraction(int(source.p), int(source.q)))
    if source.is_Float:
        is_double = sympy.Float(float(source)) == source
        size = literal(repr(abs(float(source))) if is_double else str(abs(source)))
        return -size if source < 0 else size
    if isinstance(source, sympy.Symbol):
        name = read_name(source.name)
        if symbols.setdefault(name, source) != source:
            raise InputError(f"two different SymPy symbols are both named '{name}'")
        return variable(name)
    if source in (sympy.E, sympy.pi):
        return E if source is sympy.E else PI
    if source.func not in _OPS:
        shown = source if source.is_Atom else source.func.__name__
        raise InputError(f"SymPy's {shown} is not a real number or a function that derive knows")
    args = tuple(_tree(a, symbols, depth + 1) for a in source.args)
    if source.func is sympy.log and len(args) == 2:
        return Expr("log", args[:1]) / Expr("log", args[1:])
    if len(args) == 1 and source.func in (sympy.Add, sympy.Mul, sympy.Min, sympy.Max):
        return args[0]
    return within_limits(Expr(_OPS[source.func], args))


def expression_from_sympy(source: Any) -> Expr:
    """A Float is read as the decimal that it prints as."""
    return tidy(_tree(source, {}))


def assumptions_from_sympy(symbol: Any) -> tuple[list[Relation], bool]:
    """What a Symbol assumes: as hypotheses, and whether it is an integer."""
    x = variable(read_name(symbol.name))
    try:
        real = sympy.Symbol(symbol.name, **symbol.assumptions0 | {"real": True})
    except ValueError:
        raise InputError(f"the SymPy symbol '{x}' is not real") from None
    sign = next((fact for fact in _SIGNS if real.assumptions0.get(fact)), None)
    stated = {sign: True} if sign else {}
    stated |= {fact: True for fact in ("real", "integer", "even", "odd") if real.assumptions0.get(fact)}
    if lost := sorted(real.assumptions0.items() - sympy.Symbol("x", **stated).assumptions0.items()):
        telling = [item for item in lost if item[1]] or lost
        listed = ", ".join(f"{fact}={value}" for fact, value in telling)
        raise InputError(f"the SymPy symbol '{x}' assumes {listed}, which no hypothesis can state")
    hypotheses = [Relation.of(x, _SIGNS[sign], number(0))] if sign else []
    if real.is_even or real.is_odd:
        half = x / number(2)
        hypotheses.append(Relation.of(Expr("floor", (half,)), "==" if real.is_even else "<", half))
    return hypotheses, bool(real.is_integer)


def _as_chain(links: list[tuple[Any, str, Any]]) -> tuple[list[Any], list[str]]:
    """Order links so that each begins where the last ended, rising if possible."""
    rising = [(b, _REVERSED[op], a) if ">" in op and len(links) > 1 else (a, op, b) for a, op, b in links]
    for order in permutations(rising) if len(links) <= _LONGEST_CHAIN else ():
        sides, operators = [order[0][0]], []
        for left, operator, right in order:
            if left != sides[-1] and not (right == sides[-1] and operator in ("==", "!=")):
                break
            sides.append(right if left == sides[-1] else left)
            operators.append(operator)
        else:
            return sides, operators
    raise InputError("this And is not one chain such as 0 < x <= 1; give its parts as a list")


def relation_from_sympy(source: Any) -> Relation:
    if isinstance(source, bool | sympy.logic.boolalg.BooleanAtom):
        raise InputError(
            f"the relation became {source} before derive saw it; "
            "write it as text, or as sympy.Le(a, b, evaluate=False) or sympy.Eq(a, b, evaluate=False)"
        )
    parts = source.args if isinstance(source, sympy.And) else (source,)
    for part in parts:
        if not isinstance(part, sympy.Rel):
            raise InputError(f"expected a relation as text or from SymPy, not {type(part).__name__}")
    sides, operators = _as_chain([(part.lhs, part.rel_op, part.rhs) for part in parts])
    ends = {sympy.oo: INFINITY, -sympy.oo: -INFINITY}
    symbols: dict[str, Any] = {}
    return chain_of([ends.get(side) or tidy(_tree(side, symbols)) for side in sides], operators)
