"""The cases into which a problem splits, each a set of linear rows in the logarithms of its quantities.

Necessary cases cover every way to tune: along some sequence of n, any tuning falls into one of them.
Sufficient cases promise the converse: any point that meets their rows is a real tuning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from derive.formula.tree import Expr, Relation
from derive.solve.rates.algebra import BOUNDED, LOOSE, STRICT, TINY, UNBOUNDED, Linear
from derive.solve.rates.cells import Cell
from derive.solve.rates.programme import confirm_contradiction, minimise

T = TypeVar("T")


class Kind(Enum):
    """What a row says of its form."""

    ORDER = auto()  # is bounded above
    FAR = auto()  # tends to -infinity; to suffice, is very negative
    ROUGH = auto()  # is at most 0, but is itself known only up to a bounded error
    EXACT = auto()  # is at most 0
    STRICT = auto()  # is below 0


_NECESSARY = {
    Kind.ORDER: -BOUNDED, Kind.FAR: UNBOUNDED, Kind.ROUGH: -BOUNDED, Kind.EXACT: Linear(), Kind.STRICT: STRICT
}  # fmt: skip
_SUFFICIENT = {
    Kind.ORDER: -LOOSE,
    Kind.FAR: BOUNDED,
    Kind.ROUGH: BOUNDED,
    Kind.EXACT: Linear(),
    Kind.STRICT: TINY,
}


@dataclass(frozen=True, eq=False)
class Row:
    form: Linear
    kind: Kind = Kind.ORDER
    constraint: Relation | None = None  # the user's constraint that it comes from
    factor: Expr | None = None  # for an exact constraint, the constant whose logarithm is in the form

    @property
    def necessary(self) -> Linear:
        return self.form + _NECESSARY[self.kind]

    @property
    def sufficient(self) -> Linear:
        return self.form + _SUFFICIENT[self.kind]


def at_most(left: Linear, right: Linear, kind: Kind = Kind.ORDER) -> Row:
    return Row(left - right, kind)


def between(low: Linear, form: Linear, high: Linear) -> list[Row]:
    return [at_most(low, form), at_most(form, high)]


class Impossible(Exception):
    """No admissible tuning falls into this case."""


class Branch:
    """One run through the problem, making the choices of `trail` and then the first possible ones."""

    def __init__(self, cell: Cell, necessary: bool, trail: list[int], pending: list[list[int]]) -> None:
        self.cell, self.necessary = cell, necessary
        self.rows: list[Row] = []
        self._trail, self._pending, self._depth = trail, pending, 0

    def _possible(self, new: Sequence[Row]) -> bool:
        # Rows without unknowns are settled on their own, which is quicker.
        context = self.rows if any(row.form.unknowns for row in new) else []
        # A sufficient case is pruned by orders alone: its constants are weighed once it is complete.
        rows = [row.necessary if self.necessary else row.form - BOUNDED for row in (*context, *new)]
        solution = minimise(Linear(), rows, self.cell)
        if solution is None or solution.point is not None:
            return True
        if self.necessary:
            confirm_contradiction(rows, solution, self.cell)
        return False

    def choose(self, options: Sequence[tuple[T, Sequence[Row]]]) -> T:
        """Take one option and its rows. Other runs take the others."""
        if self._depth == len(self._trail):
            possible = [index for index, (_, rows) in enumerate(options) if self._possible(rows)]
            if not possible:
                raise Impossible
            self._pending += [[*self._trail, index] for index in reversed(possible[1:])]
            self._trail.append(possible[0])
        value, rows = options[self._trail[self._depth]]
        self._depth += 1
        self.rows += rows
        return value

    def impose(self, rows: Sequence[Row]) -> None:
        self.choose([(None, rows)])


def explore(cell: Cell, necessary: bool, run: Callable[[Branch], T]) -> Iterator[T]:
    """What `run` gives for each possible sequence of choices."""
    pending: list[list[int]] = [[]]
    while pending:
        cell.space.seconds_left()
        try:
            yield run(Branch(cell, necessary, pending.pop(), pending))
        except Impossible:
            continue
