"""Questions about the signs of polynomials on the parameters' range, decided by Z3."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import z3
from flint import fmpq

from derive.kernel.arithmetic import by_cells
from derive.solve.rates.algebra import Polynomial, Ratio, Refusal
from derive.solve.rates.cells import Region, Sample, Space, rational_sample
from derive.solve.rates.parameters import SIGNS, Condition, Signs, sign_of

Statement = Any  # a formula of Z3
_COMPARISONS = {SIGNS[operator]: name for operator, name in {
    "<": "__lt__", "<=": "__le__", "==": "__eq__", "!=": "__ne__", ">=": "__ge__", ">": "__gt__"
}.items()}  # fmt: skip


class Decider:
    def __init__(self, space: Space) -> None:
        self.space, self.parameters = space, space.parameters
        # A context of its own keeps the answers independent of what the process has solved before.
        self.context = z3.Context()
        self._facts: list[Statement] = []
        self._terms: dict[str, Any] = {}
        self._statements: dict[tuple[str, Signs], Statement] = {}

    def _term(self, polynomial: Polynomial) -> Any:
        text = str(polynomial)
        if text not in self._terms:
            monomials = [z3.RealVal(0, self.context)]
            for powers, coefficient in polynomial.terms():
                factors = [self._symbol(i) for i, power in enumerate(powers) for _ in range(power)]
                monomials.append(z3.Product(z3.RealVal(str(coefficient), self.context), *factors))
            self._terms[text] = z3.Sum(monomials)
        return self._terms[text]

    def _symbol(self, index: int) -> Any:
        return z3.Real(f"x{index}", self.context)

    def _has_sign(self, polynomial: Polynomial, signs: Signs) -> Statement:
        key = str(polynomial), signs
        if key not in self._statements:
            self._statements[key] = getattr(self._term(polynomial), _COMPARISONS[signs])(0)
        return self._statements[key]

    def condition(self, condition: Condition) -> Statement:
        value, signs = condition
        if not isinstance(value, Ratio):
            return z3.BoolVal(sign_of(value) in signs, self.context)
        if value.bottom.is_one():
            return self._has_sign(value.top, signs)
        signed = value.top if signs in (SIGNS["=="], SIGNS["!="]) else value.top * value.bottom
        return self.all_of([self._has_sign(signed, signs), self._has_sign(value.bottom, SIGNS["!="])])

    def all_of(self, statements: Iterable[Statement]) -> Statement:
        return z3.And(*statements, self.context)

    def any_of(self, statements: Iterable[Statement]) -> Statement:
        return z3.Or(*statements, self.context)

    def inside(self, *regions: Region) -> Statement:
        factors = self.parameters.irreducible
        return self.any_of(
            self.all_of(self._has_sign(factors[key], signs) for key, signs in region.items())
            for region in regions
        )

    def _model(self, *statements: Statement) -> Any:
        new_facts = self.parameters.facts[len(self._facts) :]
        self._facts += [self.any_of(map(self.condition, fact)) for fact in new_facts]
        solver = by_cells(self.context).solver()
        solver.set(timeout=int(min(1000 * self.space.seconds_left(), 1 << 30)) + 1)
        solver.append(self.all_of([*self._facts, *statements]))
        answer = solver.check()
        if answer == z3.unknown:
            raise Refusal("Z3 did not decide a condition on the parameters within the time limit")
        return solver.model() if answer == z3.sat else None

    def implies(self, region: Region, conclusion: Statement) -> bool:
        return self._model(self.inside(region), z3.Not(conclusion)) is None

    def sample_outside(self, regions: Sequence[Region]) -> Sample | None:
        """An admissible point in none of the regions, and if possible on no boundary met so far."""
        outside = z3.Not(self.inside(*regions))
        model = self._model(outside)
        if model is None:
            return None
        off_boundaries = {key: SIGNS["!="] for region in regions for key in region}
        model = self._model(outside, self.inside(off_boundaries)) or model
        values = [model.eval(self._symbol(i), True) for i in range(len(self.parameters.symbols))]
        if all(map(z3.is_rational_value, values)):
            return rational_sample([fmpq(v.numerator_as_long(), v.denominator_as_long()) for v in values])

        def sign(polynomial: Polynomial) -> int:
            term = self._term(polynomial)
            return z3.is_true(model.eval(term > 0, True)) - z3.is_true(model.eval(term < 0, True))

        return Sample(sign, lambda index: values[index].as_decimal(6).replace("?", "..."))
