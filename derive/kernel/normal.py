"""One form for exp, log and powers. The result equals the term wherever that is defined, in the context."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, factorial

from derive.formula.tree import PI, Expr, number
from derive.kernel.context import Context
from derive.kernel.goal import Fact
from derive.kernel.polynomials import expanded, exponential, factored, with_one_exponential
from derive.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    canonical,
    divide,
    factors,
    function,
    linear,
    multiply,
    negate,
    power,
    prime_powers,
    product,
    rebuild,
    remembered,
    split_coefficient,
    subtract,
    summands,
)  # fmt: skip

Powers = list[tuple[Expr, Fraction]]
TWO = number(2)
MAX_SHIFT = 12
MAX_FACTORIAL = 500
# cos(k*pi)^2 for k in [0, 1/2]
_COS_SQUARED = {Fraction(k, 12): Fraction(s, 4) for k, s in ((0, 4), (2, 3), (3, 2), (4, 1), (6, 0))}


def simplified(term: Expr, known: Context) -> Expr:
    """The term with each function's argument in normal form. Sums keep their brackets."""
    if term not in known.simplified:
        known.simplified[term] = _step(rebuild(term, [simplified(a, known) for a in term.args]), known)
    return known.simplified[term]


def normal(term: Expr, known: Context) -> Expr:
    """The simplified term as one product, whose sums are positive where their sign is evident."""
    return _product(factored(simplified(term, known)), known)


def vanishes(expr: Expr) -> bool:
    """Whether a formula is certainly 0 wherever it is defined."""
    return normal(canonical(expr), Context(frozenset())) is ZERO


def _step(term: Expr, known: Context) -> Expr:
    first, *rest = term.args or (term,)
    match term.op:
        case "pow" if rest[0].op != "num":
            return _symbolic_power(first, rest[0], known)
        case "mul" | "pow":
            return _product(term, known)
        case "exp":
            return _product(exponential(first), known)
        case "log":
            return _logarithm(first, known)
        case "abs":
            sure, unsure = _by_sign(normal(first, known), known)
            inside = product(p for p in unsure if p[0].op != "pow" or p[0].args[0] is not MINUS_ONE)
            return multiply(
                product(sure), ONE if inside.op == "num" else function("abs", _leading_plus(inside)[1])
            )
        case "min" | "max":
            sign = known.weak_sign(subtract(first, rest[0])) or known.weak_sign(
                normal(subtract(first, rest[0]), known)
            )
            return term if not sign else first if (sign > 0) == (term.op == "max") else rest[0]
        case "floor" | "ceil":
            return _rounded(term.op, first, known)
        case "sinh" | "cosh" | "tanh":
            up, down = exponential(first), exponential(negate(first))
            odd, even = multiply(HALF, subtract(up, down)), multiply(HALF, add(up, down))
            return {"sinh": odd, "cosh": even, "tanh": factored(divide(odd, even))}[term.op]
        case "tan":
            return divide(_symmetric("sin", first), _symmetric("cos", first))
        case "sin" | "cos" | "atan" | "erf" | "erfc":
            return _symmetric(term.op, first)
        case "factorial":
            return _gamma(add(first, ONE), known)
        case "gamma":
            return _gamma(first, known)
        case "binomial":
            return _binomial(term, known)
    return term


@remembered
def _leading_plus(term: Expr) -> tuple[bool, Expr]:
    """Whether the first coefficient is negative, and whichever of term and -term has it positive."""
    flipped = next(iter(summands(term).values()), 0) < 0
    return flipped, negate(term) if flipped else term


def _by_sign(term: Expr, known: Context) -> tuple[Powers, Powers]:
    """A product as powers of bases that are >= 0, and the other factors with the overall sign."""
    coefficient, monomial = split_coefficient(term)
    sure, unsure = [(number(abs(coefficient)), ONE.value)], []
    negative = coefficient < 0
    for base, k in factors(monomial).items():
        sign = 1 if k.denominator > 1 else known.weak_sign(base)
        if sign or k % 2 == 0:
            sure.append(
                (base if sign > 0 else negate(base) if sign else function("abs", _leading_plus(base)[1]), k)
            )
            negative ^= sign < 0 and k % 2 == 1
        else:
            unsure.append((base, k))
    return sure, unsure + [(MINUS_ONE, ONE.value)] * negative


def _nonnegative_factors(term: Expr, known: Context) -> Powers:
    """The factors of a term that is >= 0, each >= 0 unless another is 0."""
    sure, unsure = _by_sign(normal(term, known), known)
    varying = [pair for pair in unsure if pair[0] is not MINUS_ONE]
    if len(varying) == 1:
        return [*sure, (multiply(*[base for base, _ in unsure]), varying[0][1])]
    return [*sure, (product(unsure), ONE.value)]


def _root(base: Expr, k: Fraction, known: Context) -> Powers:
    if base.op not in ("add", "mul"):
        return [(base, k)]
    parts = _nonnegative_factors(base, known)
    if known.weak_sign(parts[-1][0]) > 0 or all(known.sign(b) > 0 for b, _ in parts[:-1]):
        return [(b, j * k) for b, j in parts]
    positive = [(b, j * k) for b, j in parts[:-1] if known.sign(b) > 0]
    return [*positive, (product([*(p for p in parts[:-1] if known.sign(p[0]) <= 0), parts[-1]]), k)]


def _product(term: Expr, known: Context) -> Expr:
    if term.op not in ("mul", "pow"):
        return term
    parts: Powers = []
    for base, k in factors(term).items():
        if k.denominator > 1:
            parts += _root(base, k, known)
        elif base.op == "add" and (known.weak_sign(base) or (-1 if _leading_plus(base)[0] else 1)) < 0:
            parts += [(negate(base), k), (MINUS_ONE, k)]
        elif base.op == "abs" and k % 2 == 0:
            parts.append((base.args[0], k))
        else:
            parts.append((base, k))
    return with_one_exponential(
        term if dict(parts) == factors(term) and len(parts) == len(factors(term)) else product(parts)
    )


def _logarithm(argument: Expr, known: Context) -> Expr:
    parts: Powers = []
    for base, k in _nonnegative_factors(argument, known):
        if base.op == "num" and base.value > 0:
            parts += [(function("log", number(p)), k * j) for p, j in prime_powers(base.value).items()]
        elif base.op == "pow" and base.args[1].op != "num" and known.sign(base.args[0]) > 0:
            parts.append((multiply(base.args[1], _logarithm(base.args[0], known)), k))
        else:
            parts.append((function("log", base), k))
    return linear(parts)


def _symbolic_power(base: Expr, exponent: Expr, known: Context) -> Expr:
    if (value := factored(exponent)).op == "num":
        return _product(power(base, value), known)
    if known.sign(base) > 0 or known.sign(normal(base, known)) > 0:
        return _product(exponential(multiply(exponent, _logarithm(base, known))), known)
    if known.sign(base) < 0:
        # The exponent is whole, or this is not defined. Its even parts do not change the sign.
        odd = linear(
            (m, c % 2 if known.is_integer(m) else c) for m, c in summands(expanded(exponent)).items()
        )
        return multiply(power(MINUS_ONE, odd), _symbolic_power(negate(base), exponent, known))
    # A power of 0 that is defined has an exponent >= 0.
    if normal(base, known) is ZERO and known.shows(Fact(exponent, "!=")):
        return ZERO
    return power(base, exponent)


def _rounded(op: str, argument: Expr, known: Context) -> Expr:
    whole = linear(p for p in summands(argument).items() if known.is_integer(linear([p])))
    rest = normal(subtract(argument, whole), known)
    if known.is_integer(rest):
        return add(whole, rest)
    values = known.range(function(op, rest))
    return add(whole, number(int(values.low)) if values.low == values.high else function(op, rest))


def _symmetric(op: str, argument: Expr) -> Expr:
    flipped, argument = _leading_plus(expanded(argument))
    turns, unit = split_coefficient(argument)
    value = function(op, argument)
    if op in ("sin", "cos") and unit is PI:
        angle = abs((turns - Fraction(op == "sin", 2) + 1) % 2 - 1)
        if (square := _COS_SQUARED.get(min(angle, 1 - angle))) is not None:
            value = multiply(power(number(square), HALF), ONE if 2 * angle < 1 else MINUS_ONE)
    if op == "atan" and argument is ONE:
        value = divide(PI, number(4))
    if not flipped or op == "cos":
        return value
    return subtract(TWO, value) if op == "erfc" else negate(value)


def _gamma(argument: Expr, known: Context) -> Expr:
    """By gamma(u + 1) = u*gamma(u), bring the argument's constant term into (0, 1]."""
    argument = expanded(argument)
    shift = ceil(summands(argument).get(ONE, 0)) - 1
    base = subtract(argument, number(shift))
    if base is ONE and 0 <= shift <= MAX_FACTORIAL:
        return number(factorial(shift))
    if abs(shift) > MAX_SHIFT or (shift > 0 and known.sign(base) <= 0):
        return function("gamma", argument)
    steps = [
        (add(base, number(j)), Fraction(1 if shift > 0 else -1)) for j in range(min(shift, 0), max(shift, 0))
    ]
    return product([*steps, (power(PI, HALF) if base is HALF else function("gamma", base), ONE.value)])


def _binomial(term: Expr, known: Context) -> Expr:
    n, k = term.args
    if k.op == "num" and k.value in range(MAX_SHIFT):
        count = int(k.value)
        return divide(multiply(*[subtract(n, number(j)) for j in range(count)]), number(factorial(count)))
    if known.weak_sign(subtract(n, k)) > 0:
        top, *bottom = (_gamma(add(u, ONE), known) for u in (n, k, subtract(n, k)))
        return divide(top, multiply(*bottom))
    return ZERO if known.sign(subtract(k, n)) > 0 else term
