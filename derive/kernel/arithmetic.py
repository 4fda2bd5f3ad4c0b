"""Polynomial arithmetic by Z3. Each exp, log or other atom is a fresh real, within its evident range."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from math import lcm
from typing import Any

import z3
from flint import fmpq, fmpq_mat

from derive.formula.tree import Expr, subexpressions
from derive.kernel.axioms import Instance
from derive.kernel.context import context
from derive.kernel.domain import Obligations, implied
from derive.kernel.goal import Fact, Goal, facts_of, require
from derive.kernel.normal import simplified
from derive.kernel.polynomials import Polynomial, Ring, TooLarge
from derive.kernel.terms import is_rational_power, summands
from derive.numeric.interval import MINUS_INF, End, fraction, shortened

METHODS = ("cells", "linearised", "integer")
MAX_SECONDS = 60
MAX_MEGABYTES = 300
MAX_ROOT = 12
BOUND_BITS = 24
MAX_BOUND_SIZE = 200
Clause = tuple[list[Fact], list[Fact]]


def _exponential_basis(terms: Iterable[Expr]) -> dict[Expr, dict[Expr, Fraction]]:
    """Each exponential's argument as a rational combination of a few independent ones."""
    arguments = sorted(
        (n.args[0] for n in subexpressions(*terms) if n.op == "exp"), key=lambda a: (a.size, a.order)
    )
    monomials = dict.fromkeys(m for a in arguments for m in summands(a))
    rows = [[fmpq(*summands(a).get(m, 0).as_integer_ratio()) for a in arguments] for m in monomials]
    reduced, rank = fmpq_mat(rows or [[0]]).rref()
    pivots = [next(a for j, a in enumerate(arguments) if reduced[i, j] != 0) for i in range(rank)]
    return {
        a: {pivot: fraction(reduced[i, j]) for i, pivot in enumerate(pivots) if reduced[i, j] != 0}
        for j, a in enumerate(arguments)
    }


def _number(value: End) -> str:
    size = f"(/ {abs(value.p)}.0 {value.q}.0)" if value.q != 1 else f"{abs(value.p)}.0"
    return f"(- {size})" if value < 0 else size


def _polynomial(polynomial: Polynomial) -> str:
    products = (
        f"(* {_number(c)}{''.join(f' x{i}' * int(d) for i, d in enumerate(degrees))} 1.0)"
        for degrees, c in polynomial.terms()
    )
    return f"(+ 0.0 {' '.join(products)} 0.0)"


def _plain_bound(low: End) -> End:
    """Z3 is slow on very long numbers."""
    return (
        low if low is MINUS_INF or low.height_bits() <= MAX_BOUND_SIZE else fmpq(0) if low > 0 else MINUS_INF
    )


class Abstraction:
    """SMT-LIB formulas that a counterexample to the goal would satisfy."""

    def __init__(self, goal: Goal, instances: Sequence[Instance]) -> None:
        self.known = known = context(goal)
        self.obligations = Obligations(goal)
        self.degree = 0
        groups = [self._clauses(instance) for instance in instances]
        facts = [*goal.hypotheses, goal.target.negated()]
        facts += [f for given in facts for f in implied(given.term) if f not in facts and not known.shows(f)]
        terms = [f.term for f in facts] + [
            f.term for group in groups for pair in group for part in pair for f in part
        ]
        roots = [
            n.args[0]
            for n in subexpressions(*terms)
            if is_rational_power(n) and n.args[1].value.denominator > 1
        ]
        self.ring = Ring(*terms, *roots, basis=_exponential_basis(terms))
        self.ring.quotient(goal.target.term)
        self.atoms = self.ring.atoms
        self.constraints = [c for i in range(len(self.atoms)) for c in self._about_generator(i, roots)]
        self.constraints += [self._formula(f, "true") for f in facts]
        self.instances = [f"(and true {' '.join(map(self._implication, group))})" for group in groups]

    def _clauses(self, instance: Instance) -> list[Clause]:
        clauses = []
        for premises, conclusion in instance.clauses():
            self.obligations.defined(
                *[side for relation in (*premises, conclusion) for side in relation.sides]
            )
            parts = [f for premise in premises for f in facts_of(premise)], facts_of(conclusion)
            before, after = (
                [f._replace(term=simplified(f.term, self.known)) for f in part] for part in parts
            )
            if not any(self.known.shows(f.negated()) for f in before):
                clauses.append((before, after))
        return clauses

    def _implication(self, clause: Clause) -> str:
        premises = " ".join(self._formula(f, "false") for f in clause[0])
        return (
            f"(=> (and true {premises}) (and true {' '.join(self._formula(f, 'true') for f in clause[1])}))"
        )

    def _about_generator(self, index: int, roots: list[Expr]) -> Iterable[str]:
        (base, is_exp), unit = self.ring.generators[index]
        bounds = shortened(self.known.range(self.atoms[index]), BOUND_BITS)
        for side, name in ((bounds, f"x{index}"), (bounds.negated(), f"(- x{index})")):
            if (low := _plain_bound(side.low)) is not MINUS_INF:
                yield f"({'>' if side.low_open or low < side.low else '>='} {name} {_number(low)})"
        if (
            not is_exp
            and base.op in ("add", "mul", "num")
            and base in roots
            and unit.numerator == 1
            and unit.denominator <= MAX_ROOT
        ):
            try:
                top, bottom = self.ring.quotient(base)
            except TooLarge:
                return
            generator = self.ring.ring.gens()[index]
            yield f"(= {_polynomial(generator**unit.denominator * bottom - top)} 0.0)"

    def _formula(self, fact: Fact, if_too_large: str) -> str:
        """The fact with its denominator cleared, and without positive atoms that are common factors."""
        try:
            top, bottom = self.ring.quotient(fact.term)
        except TooLarge:
            return if_too_large
        if not top.is_zero():
            for generator, atom, d in zip(
                self.ring.ring.gens(), self.atoms, top.term_content().degrees(), strict=False
            ):
                if d and self.known.sign(atom) > 0:
                    top = top / generator**d
        parts = []
        self.degree = max(self.degree, int(top.total_degree()))
        if fact.is_inequality:
            constant, divisors = bottom.factor()
            top = top * constant
            for divisor in (divisor for divisor, count in divisors if count % 2):
                if sign := self.known.weak_sign(self.ring.term(divisor)):
                    top = top * sign
                else:
                    parts.append(_polynomial(divisor))
        if fact.operator == ">" and not parts and (spacing := self._spacing(top)):
            return f"(>= {_polynomial(top)} {_number(spacing)})"
        operator = {"==": "=", "!=": "distinct"}.get(fact.operator, fact.operator)
        return f"({operator} (* 1.0 {_polynomial(top)} {' '.join(parts)}) 0.0)"

    def _spacing(self, polynomial: Polynomial) -> End | None:
        """If its atoms are all integers, a positive number of which each of its values is a multiple."""
        used = (atom for atom, d in zip(self.atoms, polynomial.degrees(), strict=False) if d > 0)
        if not all(map(self.known.is_integer, used)):
            return None
        return fmpq(1, lcm(*[int(c.q) for c in polynomial.coeffs()]))

    def declarations(self, method: str) -> str:
        return "".join(
            f"(declare-const n{i} Int)(define-fun x{i} () Real (to_real n{i}))"
            if method == "integer" and self.known.is_integer(atom)
            else f"(declare-const x{i} Real)"
            for i, atom in enumerate(self.atoms)
        )

    def script(self, method: str, with_instances: bool = True) -> str:
        formulas = self.constraints + self.instances * with_instances
        return self.declarations(method) + "".join(f"(assert {formula})" for formula in formulas)


def by_cells(space: Any) -> Any:
    """Z3's qfnra-nlsat without its factoring step, which corrupts the heap if a limit interrupts it."""
    plain = z3.With(z3.Tactic("simplify", space), elim_and=True, blast_distinct=True)
    eliminations = "propagate-values", "solve-eqs", "elim-uncnstr"
    return z3.Then(plain, *eliminations, plain, "tseitin-cnf-core", plain, "nlsat", ctx=space)


def new_solver(method: str, seconds: float, effort: int = 0) -> Any:
    """`effort` limits Z3's own count of steps, which does not depend on the machine's speed."""
    space = z3.Context()
    solver = by_cells(space).solver() if method == "cells" else z3.SimpleSolver(space)
    solver.set(max_memory=MAX_MEGABYTES, rlimit=effort, timeout=max(1, int(1000 * seconds)))
    return solver


_unsatisfiable: set[tuple[str, bytes]] = set()


def satisfiable(script: str, method: str, seconds: float = MAX_SECONDS, effort: int = 0) -> bool | None:
    """None if Z3 gives up. Each False is remembered, so that the search's last call is not made again."""
    key = method, sha256(script.encode()).digest()
    if key not in _unsatisfiable:
        solver = new_solver(method, seconds, effort)
        solver.from_string(script)
        if (outcome := solver.check()) != z3.unsat:
            return outcome == z3.sat or None
        _unsatisfiable.add(key)
    return False


abstracted = lru_cache(maxsize=64)(Abstraction)


def arithmetic(goal: Goal, instances: tuple[Instance, ...], method: str) -> list[Goal]:
    """Z3 finds the hypotheses, the axioms' instances and the negated target contradictory."""
    require(method in METHODS, "unknown method")
    abstraction = abstracted(goal, instances)
    require(satisfiable(abstraction.script(method), method) is False, "Z3 does not confirm it")
    return abstraction.obligations.open
