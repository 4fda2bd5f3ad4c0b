"""Terms: trees whose sums and products are flattened, sorted and collected.

Each constructor returns a term that is defined, and equal to what was asked for, wherever that is defined.
It may be defined at more points (x/x is 1), so definedness is read off the tree before it comes here.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

from flint import fmpz

from derive.formula.tree import Expr, fold, number

ZERO, ONE, MINUS_ONE, HALF = number(0), number(1), number(-1), number(Fraction(1, 2))
_UNIT = ONE.value
MAX_POWER_BITS = 20_000
remembered = lru_cache(maxsize=1 << 15)


def split_coefficient(term: Expr) -> tuple[Fraction, Expr]:
    if term.op == "num":
        return term.value, ONE
    if term.op == "mul" and term.args[0].op == "num":
        return term.args[0].value, term.args[1] if len(term.args) == 2 else Expr("mul", term.args[1:])
    return ONE.value, term


@remembered
def summands(term: Expr) -> Mapping[Expr, Fraction]:
    """The term as a sum of coefficient * monomial; the constant's monomial is ONE."""
    parts = term.args if term.op == "add" else () if term is ZERO else (term,)
    return {monomial: coefficient for coefficient, monomial in map(split_coefficient, parts)}


@remembered
def factors(monomial: Expr) -> Mapping[Expr, Fraction]:
    """The term as a product of base ^ rational."""
    parts = monomial.args if monomial.op == "mul" else () if monomial is ONE else (monomial,)
    found: dict[Expr, Fraction] = {}
    for base, k in ((p.args[0], p.args[1].value) if is_rational_power(p) else (p, ONE.value) for p in parts):
        found[base] = found[base] + k if base in found else k  # a coefficient 2 may stand beside sqrt(2)
    return found


def is_rational_power(term: Expr) -> bool:
    return term.op == "pow" and term.args[1].op == "num"


def _order(item: tuple[Expr, Fraction]) -> int:
    return item[0].order


def _attach(coefficient: Fraction, monomial: Expr) -> Expr:
    if monomial is ONE:
        return number(coefficient)
    if coefficient == 1:
        return monomial
    return Expr("mul", (number(coefficient), *(monomial.args if monomial.op == "mul" else (monomial,))))


def _joined(op: str, parts: list[Expr], neutral: Expr) -> Expr:
    return Expr(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else neutral


def linear(parts: Iterable[tuple[Expr, Fraction]]) -> Expr:
    """The sum of coefficient * term."""
    total: dict[Expr, Fraction] = {}
    for term, weight in parts:
        for monomial, coefficient in summands(term).items():
            scaled = (
                coefficient if weight is _UNIT else weight if coefficient is _UNIT else coefficient * weight
            )
            total[monomial] = total[monomial] + scaled if monomial in total else scaled
    return _joined("add", [_attach(c, m) for m, c in sorted(total.items(), key=_order) if c], ZERO)


@remembered
def add(*terms: Expr) -> Expr:
    return linear([(term, ONE.value) for term in terms])


@remembered
def negate(term: Expr) -> Expr:
    return linear([(term, MINUS_ONE.value)])


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negate(right))


@remembered
def primitive(term: Expr) -> tuple[Fraction, Expr]:
    """A positive rational, and what it multiplies: a sum with coprime integer coefficients."""
    values = summands(term).values() or [ONE.value]
    content = Fraction(gcd(*[c.numerator for c in values]), lcm(*[c.denominator for c in values]))
    return content, term if content == 1 else linear([(term, 1 / content)])


def prime_powers(value: Fraction) -> dict[Fraction, int]:
    """A positive rational as a product of powers of primes, or of integers too large to factor."""
    found: dict[Fraction, int] = {}
    for whole, sign in ((value.numerator, 1), (value.denominator, -1)):
        for prime, count in fmpz(whole).factor() if whole < 1 << 64 else fmpz(whole).factor_smooth(8):
            found[Fraction(int(prime))] = sign * int(count)
    return found


def _small_power(base: Fraction, k: Fraction) -> bool:
    size = base.numerator.bit_length() + base.denominator.bit_length()
    return abs(base) == 1 or abs(k) * size <= MAX_POWER_BITS


def product(parts: Iterable[tuple[Expr, Fraction]]) -> Expr:
    """The product of term ^ rational."""
    coefficient, exponents = ONE.value, dict[Expr, Fraction]()
    pending = [part for part in parts if part[1]]
    while pending:
        base, k = pending.pop()
        whole = k.denominator == 1
        if base.op not in ("num", "add", "mul", "pow"):
            exponents[base] = exponents[base] + k if base in exponents else k
        elif base is ZERO and k > 0:
            return ZERO
        elif base.op == "num" and base is not ZERO and whole and _small_power(base.value, k):
            coefficient *= base.value if k == 1 else base.value**k.numerator
        elif base.op == "num" and base.value > 0:
            for prime, count in prime_powers(base.value).items():
                exponents[number(prime)] = exponents.get(number(prime), 0) + count * k
        elif base.op == "mul" and whole:
            pending += [(factor, k) for factor in base.args]
        elif base.op in ("add", "mul") and primitive(base)[0] != 1:
            pending += [(number(primitive(base)[0]), k), (primitive(base)[1], k)]
        elif is_rational_power(base):
            inner, j = base.args[0], base.args[1].value
            # A root of an even power forgets the sign; any other root needs inner >= 0 anyway.
            pending.append((inner if whole or j % 2 else Expr("abs", (inner,)), j if k is _UNIT else j * k))
        else:
            exponents[base] = k = exponents[base] + k if base in exponents else k
            if base.op == "mul" and k.denominator == 1:
                pending.append((base, exponents.pop(base)))
    kept = []
    for base, k in sorted(exponents.items(), key=_order):
        if base.op == "num" and base is not ZERO and _small_power(base.value, k):
            coefficient, k = coefficient * base.value ** (k // 1), k % 1
        if k:
            kept.append(base if k == 1 else Expr("pow", (base, number(k))))
    monomial = _joined("mul", kept, ONE)
    return linear([(monomial, coefficient)]) if monomial.op == "add" else _attach(coefficient, monomial)


@remembered
def multiply(*terms: Expr) -> Expr:
    return product([(term, ONE.value) for term in terms])


@remembered
def power(base: Expr, exponent: Expr) -> Expr:
    if exponent.op == "num":
        return product([(base, exponent.value)])
    if base is EULER:
        return function("exp", exponent)
    return ONE if base is ONE else Expr("pow", (base, exponent))


def divide(top: Expr, bottom: Expr) -> Expr:
    return multiply(top, power(bottom, MINUS_ONE))


EULER = Expr("exp", (ONE,))
_AT_ZERO = dict.fromkeys(("exp", "cos", "cosh", "erfc"), ONE) | dict.fromkeys(
    ("sin", "tan", "atan", "sinh", "tanh", "erf"), ZERO
)


def function(op: str, *args: Expr) -> Expr:
    first = args[0]
    if op in ("min", "max"):
        if len(args) > 2:
            return function(op, first, function(op, *args[1:]))
        return first if first is args[1] else Expr(op, tuple(sorted(args, key=lambda a: a.order)))
    if first is ZERO and op in _AT_ZERO:
        return _AT_ZERO[op]
    if first is ONE and op == "log":
        return ZERO
    if (op, first.op) in (("log", "exp"), ("exp", "log")):
        return first.args[0]
    return Expr(op, args)


def rebuild(node: Expr, args: list[Expr]) -> Expr:
    """The node's operation on arguments that are terms."""
    match node.op:
        case "num" | "var" | "const":
            return EULER if node.op == "const" and node.name == "e" else node
        case "add":
            return add(*args)
        case "neg":
            return negate(*args)
        case "mul":
            return multiply(*args)
        case "div":
            return divide(*args)
        case "pow":
            return power(*args)
        case "sqrt":
            return power(args[0], HALF)
    return function(node.op, *args)


@remembered
def canonical(expr: Expr) -> Expr:
    return rebuild(expr, [canonical(a) for a in expr.args])


def substitute(term: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Put terms in place of sub-terms, all at once."""
    return fold(term, lambda n, args: n if tuple(args) == n.args else rebuild(n, args), dict(replacements))
