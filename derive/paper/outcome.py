"""What became of each step and entry of a paper, and what that means for the whole run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from derive.errors import InputError, suggestion
from derive.formula.tree import Relation
from derive.paper.parts import Step
from derive.search.result import Result, Verdict

if TYPE_CHECKING:
    from derive.kernel.proof import Proof

ERROR = "error"
REJECTED = "rejected"  # of a saved proof
FAILING = (Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS, REJECTED)
UNSETTLED = (Verdict.TESTED, Verdict.UNKNOWN)


@dataclass(frozen=True)
class Outcome:
    """`verdict` is one of the six, "cited" or "argued" for a step in prose, or "error" for bad input."""

    name: str
    verdict: str
    item: Any = None  # the Claim or problem, if there is one
    answer: Any = None  # a Result, or what the problem's solver returned
    reason: str = ""  # why there is no answer
    seconds: float = 0.0
    cached: bool = False
    file: str = ""
    line: int | None = None
    step: Step | None = None
    proved_range: tuple[Relation, ...] | None = None  # refuted on a range that was set: where it is proved
    assumed: tuple[str, ...] = ()  # as in Entry

    @property
    def statement(self) -> str | None:
        return self.step.statement if self.step else None

    @property
    def result(self) -> Result | None:
        """The answer, if the item is a claim."""
        return self.answer if isinstance(self.answer, Result) else None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def proofs(self) -> tuple[Proof, ...]:
        if self.result:
            return (self.result.proof,) if self.result.proof else ()
        return tuple(getattr(self.answer, "proofs", ()))

    def __bool__(self) -> bool:
        return exit_status([self.verdict]) == 0

    def __repr__(self) -> str:
        return f"<Outcome {self.name}: {self.verdict}>"


def exit_status(verdicts: Iterable[str]) -> int:
    """2 for bad input, else 1 if anything fails, else 3 if anything is unsettled, else 0."""
    found = set(verdicts)
    for status, causes in ((2, [ERROR]), (1, FAILING), (3, UNSETTLED)):
        if not found.isdisjoint(causes):
            return status
    return 0


def tally(verdicts: Iterable[str]) -> str:
    """Such as "12 proved, 1 refuted"."""
    counts = Counter(verdicts)
    order = (Verdict.PROVED, "cited", "argued", *UNSETTLED, *FAILING, ERROR)
    return ", ".join(f"{counts[v]} {'unreadable' if v == ERROR else v}" for v in order if counts[v])


class Outcomes(Sequence[Outcome]):
    """The outcomes of a check, in order. Look one up by its position or its name."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self._outcomes = list(outcomes)

    @overload
    def __getitem__(self, key: int | str) -> Outcome: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Outcome]: ...
    def __getitem__(self, key: int | str | slice) -> Outcome | Sequence[Outcome]:
        if not isinstance(key, str):
            return self._outcomes[key]
        for outcome in self:
            if outcome.name == key:
                return outcome
        raise InputError(f"nothing is named '{key}'{suggestion(key, self.verdicts)}")

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self._outcomes)

    def __len__(self) -> int:
        return len(self._outcomes)

    @property
    def verdicts(self) -> dict[str, str]:
        """By name, as `Statement.status` takes them."""
        return {outcome.name: outcome.verdict for outcome in self}

    @property
    def ok(self) -> bool:
        """Whether all is proved, cited or argued."""
        return exit_status(outcome.verdict for outcome in self) == 0

    def __bool__(self) -> bool:
        """As `ok`, so that `assert check(...)` can fail."""
        return self.ok

    def __repr__(self) -> str:
        return f"<Outcomes: {tally(outcome.verdict for outcome in self) or 'none'}>"

    def _repr_markdown_(self) -> str:
        rows = (f"| {_as_text(o.name)} | **{o.verdict}** | {_as_mathematics(o)} |" for o in self)
        return "\n".join(["| name | verdict | |", "| :-- | :-- | :-- |", *rows])


def _as_text(text: str) -> str:
    return re.sub(r"[^\w ,.:/-]|_", lambda found: f"&#{ord(found[0])};", text)


def _as_mathematics(outcome: Outcome) -> str:
    shown = outcome.result.claim.show if outcome.result else outcome.answer
    if shown is None:
        return _as_text(outcome.step.source if outcome.step else outcome.reason)
    return shown._repr_latex_().replace("|", r"\vert ").replace("\n", " ")
