"""The paper's own formulas at given numbers, so that no constant or bound is written a second time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from derive import Claim, InputError, Paper, evaluate, holds_at
from derive.classification.flagship import paper

from .estimate import context


@dataclass(frozen=True)
class Theory:
    """One statement on one route, with every parameter that it needs set to a number."""

    model: Paper
    id: str
    route: str = "sharp"

    @staticmethod
    def at(id: str, values: Mapping[str, Any], route: str = "sharp") -> Theory:
        """Values whose names the statement does not have are left out."""
        return Theory(paper.set({k: v for k, v in values.items() if k in paper[id].symbols}), id, route)

    def value(self, formula: str) -> Fraction | Decimal:
        """Raises InputError, naming the hypothesis, where the statement does not apply."""
        scope = self.model[self.id].scope(self.route)
        point = {name: known.value for name, known in scope.known.items()}
        for hypothesis in scope.hypotheses([Claim(f"{formula} > 0").show]):
            if hypothesis.variables <= point.keys():
                values = tuple((name, point[name]) for name in sorted(hypothesis.variables))
                if not _holds(hypothesis, values):
                    here = ", ".join(f"{name} = {value}" for name, value in values)
                    raise InputError(f"it needs {hypothesis}, but {here}", (self.id,))
        return evaluate(self.model[self.id].formula(formula, self.route), point)

    def fraction(self, formula: str) -> Fraction:
        value = self.value(formula)
        if value and not Decimal("1e-300") < value < Decimal("1e300"):
            raise InputError(f"{formula} must lie between 1e-300 and 1e300 for an experiment", (self.id,))
        return Fraction(value)

    def probability(self, formula: str) -> Decimal:
        """A bound on a probability, cut off at 1."""
        value = self.value(f"min(1, {formula})")
        return value if isinstance(value, Decimal) else context(20).divide(*value.as_integer_ratio())


@lru_cache(maxsize=256)
def _holds(hypothesis: Any, values: tuple[tuple[str, Any], ...]) -> bool:
    return holds_at(Claim(hypothesis), dict(values))
