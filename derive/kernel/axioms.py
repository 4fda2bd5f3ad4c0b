"""The facts about special functions that are taken without proof. Each holds wherever it is defined."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from derive.formula.text_reader import parse_relation
from derive.formula.tree import Expr, Relation, variable
from derive.kernel.goal import require

_STIRLING = "log(gamma(a + 1)) - (a + 1/2)*log(a) + a - log(2*pi)/2"
_CHORD = "log(gamma(a + b)) - log(gamma(a)) - b*log(a)"


def _order(function: str, relation: str = "<", converse: str = ">") -> tuple[str, ...]:
    left, right = f"{function}(a)", f"{function}(b)"
    return (
        f"a < b => {left} {relation} {right}",
        f"a > b => {left} {converse} {right}",
        f"a == b => {left} == {right}",
    )


AXIOMS: dict[str, tuple[str, ...]] = {
    "exp tangent": ("exp(a) >= 1 + a", "a != 0 => exp(a) > 1 + a"),
    "log tangent": ("log(a) <= a - 1", "a != 1 => log(a) < a - 1"),
    "exp order": _order("exp"),
    "log order": _order("log"),
    "erf order": _order("erf"),
    "atan order": _order("atan"),
    "erfc order": _order("erfc", ">", "<"),
    "floor order": _order("floor", "<=", ">="),
    "ceil order": _order("ceil", "<=", ">="),
    "floor": ("a - 1 < floor(a) <= a",),
    "ceil": ("a <= ceil(a) < a + 1",),
    "abs": ("a >= 0 => abs(a) == a", "a <= 0 => abs(a) == -a"),
    "max": ("a >= b => max(a, b) == a", "a <= b => max(a, b) == b"),
    "min": ("a >= b => min(a, b) == b", "a <= b => min(a, b) == a"),
    "erf and erfc": ("erf(a) + erfc(a) == 1",),
    "circle": ("sin(a)^2 + cos(a)^2 == 1",),
    "angle sum": (
        "sin(a + b) == sin(a)*cos(b) + cos(a)*sin(b)",
        "cos(a + b) == cos(a)*cos(b) - sin(a)*sin(b)",
    ),
    "sine sign": ("0 <= a <= pi => sin(a) >= 0", "0 < a < pi => sin(a) > 0"),
    "cosine sign": ("-pi/2 <= a <= pi/2 => cos(a) >= 0", "-pi/2 < a < pi/2 => cos(a) > 0"),
    "Stirling": (f"1/(12*a) - 1/(360*a^3) < {_STIRLING} < 1/(12*a)", f"{_STIRLING} > 0"),
    # log(gamma) is convex, and its chord from a to a + 1 has the slope log(a).
    "gamma chord": (
        f"0 < b < 1 => {_CHORD} < 0",
        f"b*(b - 1) >= 0 => {_CHORD} >= 0",
        f"0 <= b <= 1 => {_CHORD} <= 0",
    ),
}


class Instance(NamedTuple):
    """An axiom with terms for a and b."""

    axiom: str
    terms: tuple[Expr, ...]

    def clauses(self) -> list[tuple[tuple[Relation, ...], Relation]]:
        """Its premises and conclusions, as written."""
        require(self.axiom in AXIOMS, f"there is no axiom '{self.axiom}'")
        values = dict(zip(map(variable, "ab"), self.terms, strict=False))
        parsed = _parsed(self.axiom)
        require(len(self.terms) == len(parsed[0][-1].variables), f"wrong number of terms for '{self.axiom}'")
        return [
            (tuple(p.replace(values) for p in premises), last.replace(values)) for *premises, last in parsed
        ]


@cache
def _parsed(axiom: str) -> list[list[Relation]]:
    return [[parse_relation(part) for part in clause.split("=>")] for clause in AXIOMS[axiom]]
