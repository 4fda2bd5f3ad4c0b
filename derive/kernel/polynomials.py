"""Exact algebra, with each exp, log, root and other function standing as a variable of a polynomial."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import comb, gcd, inf, lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from derive.formula.tree import Expr, number
from derive.kernel.goal import ProofError
from derive.kernel.terms import (
    ONE,
    ZERO,
    add,
    divide,
    factors,
    function,
    linear,
    multiply,
    power,
    product,
    remembered,
    summands,
)  # fmt: skip
from derive.numeric.interval import exact, fraction

Polynomial = Any
Atom = tuple[Expr, bool]  # a term, and whether the atom is that term's exponential
MAX_DEGREE = 48
MAX_EXPANSION = 400
MAX_TERMS = 1500


class TooLarge(ProofError):
    """The expansion is abandoned."""


def _expansion_size(terms: int, k: Fraction) -> float:
    return comb(terms - 1 + abs(int(k)), terms - 1) if abs(k) <= 100 * MAX_DEGREE else inf


class Ring:
    """Polynomials whose variables are powers of some terms' atoms.

    `basis` may write an exponential's argument in other terms than its own monomials.
    """

    def __init__(self, *terms: Expr, basis: Mapping[Expr, Mapping[Expr, Fraction]] | None = None) -> None:
        self._basis = basis or {}
        exponents: dict[Atom, set[Fraction]] = defaultdict(set)
        sums = list(terms)
        for part in sums:
            for piece, k in (p for monomial in summands(part) for p in self._pieces(monomial)):
                if isinstance(piece, tuple):
                    exponents[piece].add(abs(k))
                elif piece not in sums:
                    sums.append(piece)
        self.generators: list[tuple[Atom, Fraction]] = []
        for atom in sorted(exponents, key=lambda a: (a[0].order, a[1])):
            ks = sorted(exponents[atom])
            numerators = [k.numerator for k in ks] + ([] if atom[1] else [1])
            unit = Fraction(gcd(*numerators), lcm(*[k.denominator for k in ks]))
            self.generators += [(atom, k) for k in ([unit] if ks[-1] / unit <= MAX_DEGREE else ks)]
        self._bases = [
            power(function("exp", term) if is_exp else term, number(unit))
            for (term, is_exp), unit in self.generators
        ]
        self.ring = fmpq_mpoly_ctx.get(("x", max(1, len(self.generators))), "lex")
        self._variables: dict[Atom, list[tuple[Fraction, Polynomial]]] = defaultdict(list)
        for (atom, unit), generator in zip(self.generators, self.ring.gens(), strict=False):
            self._variables[atom].insert(0, (unit, generator))
        self._quotients: dict[Expr, tuple[Polynomial, Polynomial]] = {}

    def _pieces(self, monomial: Expr) -> Iterator[tuple[Atom | Expr, Fraction]]:
        """A monomial as powers of atoms and whole powers of sums."""
        for base, k in factors(monomial).items():
            if base.op == "exp":
                parts = self._basis.get(base.args[0]) or summands(base.args[0])
                yield from (((m, True), c * k) for m, c in parts.items())
            elif (
                base.op == "add"
                and abs(k) <= MAX_DEGREE
                and _expansion_size(len(base.args), k) <= MAX_EXPANSION
            ):
                if int(k):
                    yield base, Fraction(int(k))
                if k != int(k):
                    yield (base, False), k - int(k)
            else:
                yield (base, False), k

    def quotient(self, term: Expr) -> tuple[Polynomial, Polynomial]:
        """One of the terms in lowest terms. The denominator is not 0 where the term is defined."""
        if term in self._quotients:
            return self._quotients[term]
        one = self.ring.constant(1)
        total, common = self.ring.constant(0), one
        for monomial, coefficient in summands(term).items():
            top, bottom = one * exact(coefficient), one
            for piece, k in self._pieces(monomial):
                if isinstance(piece, tuple):
                    unit, above = next(pair for pair in self._variables[piece] if k % pair[0] == 0)
                    below, k = one, k / unit
                else:
                    above, below = self.quotient(piece)
                if k < 0:
                    above, below, k = below, above, -k
                if k > 1 and _expansion_size(max(len(above), len(below)), k) > 20 * MAX_TERMS:
                    raise TooLarge("a power is too large to expand")
                top, bottom = top * above ** int(k), bottom * below ** int(k)
                if len(top) + len(bottom) > MAX_TERMS or bottom.is_zero():
                    raise TooLarge("a product is too large to expand")
            if bottom == common:
                total += top
                continue
            shared = common.gcd(bottom)
            total, common = total * (bottom / shared) + top * (common / shared), common * (bottom / shared)
            if len(total) + len(common) > MAX_TERMS:
                raise TooLarge("a sum is too large to expand")
        shared = total.gcd(common)
        self._quotients[term] = total / shared, common / shared
        return self._quotients[term]

    @property
    def atoms(self) -> list[Expr]:
        """What each of the polynomials' variables stands for."""
        return [with_one_exponential(base) for base in self._bases]

    def monomial(self, degrees: tuple[int, ...]) -> Expr:
        return _monomial(tuple([(g, int(d)) for g, d in zip(self._bases, degrees, strict=False) if d]))

    def term(self, polynomial: Polynomial) -> Expr:
        return linear([(self.monomial(degrees), fraction(c)) for degrees, c in polynomial.terms()])

    def factored(self, polynomial: Polynomial) -> Expr:
        constant, parts = polynomial.factor()
        powers = [(self.term(part), Fraction(int(count))) for part, count in parts]
        return product([(number(fraction(fmpq(constant))), ONE.value), *powers])


@remembered
def _monomial(powers: tuple[tuple[Expr, int], ...]) -> Expr:
    return with_one_exponential(product((base, Fraction(d)) for base, d in powers))


@remembered
def factored(term: Expr, passes: int = 3) -> Expr:
    """The term as one product of powers of irreducible sums."""
    if term.op != "add":
        whole = (
            (factored(b) if b.op == "add" and k.denominator == 1 else b, k) for b, k in factors(term).items()
        )
        return with_one_exponential(product(whole))
    try:
        ring = Ring(term)
        top, bottom = ring.quotient(term)
    except TooLarge:
        return term
    # Writing a polynomial back applies what the ring cannot see, such as sqrt(u)^2 = u, so look again.
    if passes and any(is_exp or unit.denominator > 1 for (_, is_exp), unit in ring.generators):
        written = ring.term(top)
        if written is not term:
            return with_one_exponential(divide(factored(written, passes - 1), ring.factored(bottom)))
    return with_one_exponential(divide(ring.factored(top), ring.factored(bottom)))


@remembered
def expanded(term: Expr) -> Expr:
    """The term as a polynomial plus proper fractions, one for each monomial that is in no denominator."""
    try:
        ring = Ring(term)
        top, bottom = ring.quotient(term)
    except TooLarge:
        return term
    below = bottom.degrees()
    groups: dict[tuple[int, ...], dict[tuple[int, ...], Any]] = defaultdict(dict)
    for degrees, c in top.terms():
        groups[tuple(0 if b else d for d, b in zip(degrees, below, strict=True))][degrees] = c
    parts = []
    for group in map(ring.ring.from_dict, groups.values()):
        shared = group.gcd(bottom)
        whole, remainder = divmod(group / shared, bottom / shared)
        parts.append(ring.term(whole))
        if not remainder.is_zero():
            divisor = ring.factored(bottom / shared)
            for monomial, c in summands(ring.term(remainder)).items():
                parts.append(with_one_exponential(divide(multiply(number(c), monomial), divisor)))
    return add(*parts)


@remembered
def exponential(argument: Expr) -> Expr:
    """exp of an expanded argument, with each exp(k*log(u)) for rational k written as u^k."""
    parts = summands(expanded(argument))
    rest = linear((m, c) for m, c in parts.items() if m.op != "log")
    powers = [(m.args[0], c) for m, c in parts.items() if m.op == "log"]
    return product([*powers, (function("exp", rest), ONE.value)])


@remembered
def with_one_exponential(term: Expr) -> Expr:
    """A product with its exponentials merged."""
    found = [(base.args[0], k) for base, k in factors(term).items() if base.op == "exp"]
    if not found or term is ZERO or (len(found) == 1 and found[0][1] == 1):
        return term
    rest = product((base, k) for base, k in factors(term).items() if base.op != "exp")
    return multiply(rest, exponential(linear(found)))
