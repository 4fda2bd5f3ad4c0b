"""Where a value is reached: an exact point, or a path that tends to somewhere."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from derive.formula.tree import Expr

# An exact value or an infinity. Either prints in the plain syntax.
Bound = Expr | float


def bound_to_latex(bound: Bound) -> str:
    from derive.formula.latex.printer import to_latex

    return to_latex(bound) if isinstance(bound, Expr) else "\\infty" if bound == math.inf else "-\\infty"


@dataclass(frozen=True)
class Place:
    """The variables in `values` stay there, while those in `limits` tend there."""

    values: dict[str, Expr] = field(default_factory=dict)
    limits: dict[str, Bound] = field(default_factory=dict)
    approximate: bool = False  # the values are only near those of the true extreme
    alternatives: tuple[Place, ...] = ()  # if so, it is one of these; which one depends on the parameters

    @staticmethod
    def one_of(places: Iterable[Place]) -> Place:
        distinct = list({str(place): place for place in places if place}.values())
        return distinct[0] if len(distinct) == 1 else Place(alternatives=tuple(distinct))

    @property
    def is_limit(self) -> bool:
        return bool(self.limits) or any(place.is_limit for place in self.alternatives)

    def __bool__(self) -> bool:
        return bool(self.values or self.limits or self.alternatives)

    def __str__(self) -> str:
        if self.alternatives:
            return " or ".join(map(str, self.alternatives))
        moving = ", ".join(f"{name} -> {limit}" for name, limit in self.limits.items())
        fixed = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        if moving:
            return f"as {moving} with {fixed}" if fixed else f"as {moving}"
        return f"{'near' if self.approximate else 'at'} {fixed}" if fixed else ""

    def to_json(self) -> dict[str, Any]:
        if self.alternatives:
            return {"one_of": [place.to_json() for place in self.alternatives]}
        parts: dict[str, Mapping[str, Bound]] = {
            "near" if self.approximate else "at": self.values,
            "tends_to": self.limits,
        }
        return {
            key: {name: str(value) for name, value in part.items()} for key, part in parts.items() if part
        }


NOWHERE = Place()
