"""What solving a rate problem, or comparing two rates, found."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derive.formula.tree import Expr, Relation, call, number, variable
from derive.search.result import Verdict
from derive.solve.rates.parameters import EPSILON_NAME
from derive.solve.rates.problem import RateProblem

Conditions = tuple[Relation, ...]  # all of them hold
Alternatives = tuple[Conditions, ...]  # one of them holds
Notation = Mapping[str, str]
_ZERO, _ONE = number(0), number(1)


def order_formula(large: str, *exponents: Expr) -> Expr:
    """n^a * log(n)^b * log(log(n))^c, without the factors that are 1."""
    base, factors = variable(large), []
    for exponent in exponents:
        if exponent is not _ZERO:
            factors.append(base if exponent is _ONE else base**exponent)
        base = call("log", base)
    return Expr("mul", tuple(factors)) if len(factors) > 1 else factors[0] if factors else _ONE


def describe(alternatives: Alternatives, write: Callable[[Relation], str] = str, word: str = " {} ") -> str:
    return word.format("or").join(word.format("and").join(map(write, part)) for part in alternatives)


def alternatives_to_latex(alternatives: Alternatives, notation: Notation | None = None) -> str:
    from derive.formula.latex.printer import to_latex

    return describe(alternatives, lambda relation: to_latex(relation, notation), r" \text{{ {} }} ")


@dataclass(frozen=True)
class Regime:
    """Where the `conditions` hold, the best order is `order`, and `tuning` attains it."""

    conditions: Conditions
    exponent: Expr
    log_exponent: Expr
    order: Expr
    tuning: dict[str, Expr]  # each tuning variable's order
    settings: tuple[Relation, ...]  # for what stands in an exponent, its value up to a bounded error
    balanced: tuple[Expr, ...]  # the terms that have the best order
    active: tuple[Relation, ...]  # the constraints that hold with equal orders

    @property
    def has_small_constant(self) -> bool:
        """Whether the tuning uses epsilon_0, which stands for any small enough positive constant."""
        formulas = (*self.tuning.values(), *(setting.sides[1] for setting in self.settings))
        return any(EPSILON_NAME in formula.variables for formula in formulas)

    def to_json(self) -> dict[str, Any]:
        return {
            "conditions": list(map(str, self.conditions)),
            "exponent": str(self.exponent),
            "log_exponent": str(self.log_exponent),
            "tuning": {name: str(order) for name, order in self.tuning.items()},
            "settings": list(map(str, self.settings)),
            "balanced": list(map(str, self.balanced)),
            "active": list(map(str, self.active)),
        }

    def details(self) -> list[str]:
        rounded = {"==": " + O(1)", "<=": "", ">=": ""}
        tuning = [f"{name} ≍ {order}" for name, order in self.tuning.items()]
        settings = [str(s).replace("==", "=") + rounded[s.operators[0]] for s in self.settings]
        settings += [f"{EPSILON_NAME} a small enough constant"] * self.has_small_constant
        lines = {
            "tuning": ", ".join(tuning),
            "precisely": ", ".join(settings),
            "balance" if len(self.balanced) > 1 else "leading term": " ≍ ".join(map(str, self.balanced)),
            "binding": ", ".join(map(str, self.active)),
        }
        return [f"{label}: {text}" for label, text in lines.items() if text and tuning]


@dataclass(frozen=True)
class Rate:
    """The order n^exponent * log(n)^log_exponent, checked in both directions; or the `reason` for none."""

    problem: RateProblem
    verdict: Verdict
    exponent: Expr | None = None
    log_exponent: Expr | None = None
    regimes: tuple[Regime, ...] = ()
    cases: tuple[tuple[Expr, Alternatives], ...] = ()  # each distinct order, and where it holds
    reason: str = ""
    seconds: float = 0.0

    def __bool__(self) -> bool:
        return self.solved

    @property
    def solved(self) -> bool:
        return self.verdict is Verdict.PROVED

    @property
    def order(self) -> Expr | None:
        if self.exponent is None or self.log_exponent is None:
            return None
        return order_formula(self.problem.large, self.exponent, self.log_exponent)

    @property
    def summary(self) -> str:
        if not self.solved:
            return f"no rate: {self.reason}"
        return "; ".join(
            f"{order} if {describe(where)}" if any(where) else str(order) for order, where in self.cases
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.problem.name,
            "exponent": self.exponent and str(self.exponent),
            "log_exponent": self.log_exponent and str(self.log_exponent),
            "regimes": [regime.to_json() for regime in self.regimes],
            **({"reason": self.reason} if self.reason else {}),
            "seconds": round(self.seconds, 4),
        }

    def __str__(self) -> str:
        lines = []
        for regime in self.regimes:
            where = f"  if {describe((regime.conditions,))}" if regime.conditions else ""
            if self.problem.equation:
                lines.append(f"{self.problem.minimize} ≍ {regime.order}{where}")
            else:
                lines += [f"{regime.order}{where}", *(f"  {line}" for line in regime.details())]
        return "\n".join(lines) or self.summary

    def __repr__(self) -> str:
        return f"<Rate {self.problem.name}: {self.summary}>"

    def to_latex(self, notation: Notation | None = None) -> str:
        """The order, with `cases` if it has several regimes. It needs amsmath."""
        from derive.formula.latex.printer import to_latex
        from derive.formula.latex.text import escape

        if not self.solved:
            return rf"\text{{{escape(self.summary)}}}"
        if len(self.cases) == 1:
            return to_latex(self.cases[0][0], notation)
        rows = [
            rf"{to_latex(order, notation)} & \text{{if }} {alternatives_to_latex(where, notation)}"
            for order, where in self.cases
        ]
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def subject_to_latex(self, notation: Notation | None = None) -> str:
        """What has this order: the infimum of the formula, or the fixed point."""
        from derive.formula.latex.printer import to_latex

        formula = to_latex(self.problem.minimize, notation)
        if self.problem.equation or not self.problem.over:
            return formula
        tuning = ", ".join(to_latex(variable(name), notation) for name in self.problem.over)
        return rf"\inf_{{{tuning}}} \left({formula}\right)"

    def _repr_latex_(self) -> str:
        joint = r"\asymp" if self.solved else r"\qquad"
        return rf"$\displaystyle {self.subject_to_latex()} {joint} {self.to_latex()}$"


@dataclass(frozen=True)
class RateComparison:
    """Exactly where the first of two rates is faster (of smaller order), the same, and slower.

    Each is a tuple of alternatives: `()` is nowhere, and `((),)` is everywhere.
    """

    faster: Alternatives
    same: Alternatives
    slower: Alternatives

    def _clauses(self) -> Sequence[tuple[str, Alternatives]]:
        clauses = (("faster", self.faster), ("of the same order", self.same), ("slower", self.slower))
        return [(word, where) for word, where in clauses if where]

    def to_json(self) -> dict[str, Any]:
        return {key: [list(map(str, part)) for part in where] for key, where in vars(self).items()}

    def __str__(self) -> str:
        return "; ".join(
            f"{word} exactly when {describe(where)}" if any(where) else f"always {word}"
            for word, where in self._clauses()
        )

    def to_latex(self, notation: Notation | None = None) -> str:
        rows = [
            rf"\text{{{word}}} & \text{{if }} {alternatives_to_latex(where, notation)}"
            for word, where in self._clauses()
        ]
        return (
            r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}" if len(rows) > 1 else rf"\text{{{self}}}"
        )

    def _repr_latex_(self) -> str:
        return f"${self.to_latex()}$"
