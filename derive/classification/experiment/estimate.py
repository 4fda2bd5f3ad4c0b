"""A value of the accuracy confidence function, as a decimal, since doubles stop at 1e-308."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

Method = Literal["exact", "simulation", "importance sampling"]


def context(digits: int = 30, rounding: str = ROUND_HALF_EVEN) -> Context:
    """Decimal arithmetic that does not underflow."""
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)


def decimal_text(value: Decimal, digits: int, rounding: str = ROUND_HALF_EVEN) -> str:
    rounded = context(digits, rounding).normalize(value)
    return f"{rounded:f}" if rounded.adjusted() >= -3 else f"{rounded:e}"


@dataclass(frozen=True)
class Estimate:
    """P(excess risk >= level) lies in [low, high]: up to rounding if exact, and else with `confidence`.

    `probability` is None when a simulation had no hits, which gives only an upper limit.
    """

    n: int
    level: float
    probability: Decimal | None
    low: Decimal
    high: Decimal
    method: Method = "exact"
    confidence: float = 1.0
    hits: int | None = None
    repetitions: int | None = None

    def interval_text(self, digits: int = 3) -> tuple[str, str]:
        return decimal_text(self.low, digits, ROUND_FLOOR), decimal_text(self.high, digits, ROUND_CEILING)

    def __str__(self) -> str:
        low, high = self.interval_text()
        if self.probability is None:
            return f"< {high}"
        if self.method == "exact":
            return decimal_text(self.probability, 12)
        return f"{decimal_text(self.probability, 3)} [{low}, {high}]"

    def __repr__(self) -> str:
        return f"<Estimate: P(d >= {self.level:.4g}) at n = {self.n}: {self}, by {self.method}>"
