"""What the problems solved here, and their answers, have in common."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_each, read_name
from derive.formula.tree import Expr
from derive.numeric.point import Undecided, decimal
from derive.search.result import Result, Verdict
from derive.solve.place import NOWHERE, Bound, Place, bound_to_latex

if TYPE_CHECKING:
    from derive.kernel.proof import Proof


_BOTH_WAYS: tuple[Literal["down", "up"], ...] = ("down", "up")


def variables_named(claim: Claim, key: str, names: Formula) -> tuple[str, ...]:
    """Read names that must be free variables of the claim."""
    read = tuple(dict.fromkeys(read_each(key, names, read_name)))
    for name in read:
        if name not in claim.variables:
            raise InputError(f"'{name}' is not a variable here{suggestion(name, claim.variables)}", (key,))
    return read


@dataclass(frozen=True, init=False)
class Problem:
    # In the JSON of every answer, even where the solver was stopped.
    ANSWER_KEYS: ClassVar[tuple[str, ...]] = ("lower", "upper")

    setting: Claim  # holds the formulas and hypotheses

    @property
    def name(self) -> str:
        return self.setting.name

    def with_setting(self, setting: Claim) -> Self:
        twin = copy(self)
        vars(twin).update(setting=setting)
        return twin

    @property
    def conditions(self) -> str:
        """Such as " for x > 0, where y = 2*x"."""
        return str(self.setting).removeprefix(str(self.setting.show))


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`lower` and `upper` enclose the value sought for certain; both are None if there is no such value.

    The verdict is `proved` once they are equal or within a relative 10^-6, and `tested` while they are not.
    """

    problem: Problem
    verdict: Verdict
    lower: Bound | None = None
    upper: Bound | None = None
    place: Place = NOWHERE  # where the value is reached or approached
    proofs: tuple[Proof, ...] = field(default=(), repr=False)
    failure: Result | None = None  # a certified point at which a formula is undefined or a claim false
    reason: str = ""  # why the solver gave no answer
    seconds: float = 0.0

    def __bool__(self) -> bool:
        """So that `assert sup(...)` can fail."""
        return self.verdict == Verdict.PROVED

    @property
    def exact(self) -> Bound | None:
        """The value, if it is proved from both sides."""
        return self.lower if self.lower == self.upper else None

    def enclosure_to_json(self) -> dict[str, Any]:
        ends = {"lower": self.lower, "upper": self.upper}
        fields = {key: None if end is None else str(end) for key, end in ends.items()}
        return {**fields, "exact": self.exact is not None, **self.place.to_json()}

    def to_json(self) -> dict[str, Any]:
        failure: dict[str, Any] = {}
        if self.failure:
            failure["witness"] = {name: str(value) for name, value in (self.failure.witness or {}).items()}
            failure |= {"undefined": str(self.failure.undefined)} if self.failure.undefined else {}
        return {"verdict": self.verdict, "claim": str(self.problem), **self.enclosure_to_json(), **failure}

    def stating(self, subject: str) -> str:
        """Such as "sup = e - 2, in [0.718281828, 0.718281829]" or "0.169971 <= sup <= 0.169972"."""
        if self.exact is None:
            return f"{self.lower} <= {subject} <= {self.upper}"
        return f"{subject} = {self.exact}{_in_decimals(self.exact)}"

    def stating_in_latex(self, subject: str) -> str:
        if self.lower is None or self.upper is None:
            return rf"${subject} \qquad \textbf{{{self.verdict}}}$"
        lower, upper = bound_to_latex(self.lower), bound_to_latex(self.upper)
        return f"${subject} = {lower}$" if self.exact is not None else rf"${lower} \le {subject} \le {upper}$"

    @property
    def obstacle(self) -> str:
        """Why there is no value, or none on part of the range."""
        if self.failure:
            at = Place(self.failure.witness or {})
            return (
                f"{self.failure.undefined} has no real value {at}"
                if self.failure.undefined
                else f"it fails {at}"
            )
        if self.verdict == Verdict.VACUOUS:
            return "the hypotheses contradict each other, so the range is empty"
        return (
            self.reason or "no value could be certified at an admissible point"
            if self.verdict == Verdict.UNKNOWN
            else ""
        )


def _in_decimals(value: Bound) -> str:
    if not isinstance(value, Expr) or value.variables or str(value).lstrip("-").replace(".", "").isdigit():
        return ""
    try:
        down, up = (decimal(value, 9, rounding) for rounding in _BOTH_WAYS)
        return f" = {down}" if down == up else f", in [{down}, {up}]"
    except Undecided:
        return ""
