"""Linear programmes whose rows read `form <= 0`: an untrusted search, and checks of what it finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from derive.solve.rates.algebra import SCALES, Linear, Scalar
from derive.solve.rates.cells import Cell

Point = Mapping[str, Linear]


class Solution(NamedTuple):
    """The multiplier of each row, and an optimal point; without a point, the rows contradict each other."""

    multipliers: Mapping[int, Scalar]
    point: Point | None


def minimise(objective: Linear, rows: Sequence[Linear], cell: Cell) -> Solution | None:
    """Solve at the cell's sample by the criss-cross method. None if the objective has no lower bound."""
    cell.space.seconds_left()
    # Each basic slack (by its row's index), each unknown and the objective, in the slacks that are 0.
    table: dict[Any, Linear] = {index: -row for index, row in enumerate(rows)} | {None: objective}

    def pivot(leaving: int, entering: Any) -> None:
        row = table.pop(leaving)
        solved = (Linear.of(leaving) - row.without(entering)) / row[entering]
        table.update({key: form.replace(entering, solved) for key, form in table.items()})
        table[entering] = solved

    indices = range(len(rows))
    unknowns = list(dict.fromkeys(key for form in (objective, *rows) for key in form.unknowns))
    for unknown in unknowns:
        leaving = next((i for i in indices if i in table and cell.peek(table[i][unknown])), None)
        if leaving is not None:
            pivot(leaving, unknown)
    bounded = not any(cell.peek(table[None][unknown]) for unknown in unknowns)
    while bounded:
        cell.space.seconds_left()
        wrong = (
            i
            for i in indices
            if (cell.peek(*table[i].scales) if i in table else cell.peek(table[None][i])) < 0
        )
        first = next(wrong, None)
        if first is None:
            point = {unknown: table[unknown].on(SCALES) for unknown in unknowns if unknown in table}
            return Solution(table[None].on(indices).terms, point)
        if first in table:
            entering = next((i for i in indices if cell.peek(table[first][i]) > 0), None)
            if entering is None:
                return Solution((Linear.of(first) - table[first]).on(indices).terms, None)
            pivot(first, entering)
        else:
            leaving = next((i for i in indices if i in table and cell.peek(table[i][first]) < 0), None)
            if leaving is None:
                break
            pivot(leaving, first)
    feasibility = minimise(Linear(), rows, cell)
    return feasibility if feasibility and feasibility.point is None else None


def lower_bound(objective: Linear, rows: Sequence[Linear], solution: Solution, cell: Cell) -> Linear:
    """What the objective is at least, wherever the rows hold: add non-negative multiples of them to it."""
    total = sum((rows[index] * weight for index, weight in solution.multipliers.items()), objective)
    signs_right = all(cell.nonnegative(weight) for weight in solution.multipliers.values())
    if not signs_right or any(cell.sign(total[unknown]) for unknown in total.unknowns):
        raise AssertionError("the multipliers of a linear programme do not check")
    return total.on(SCALES)


def confirm_contradiction(rows: Sequence[Linear], solution: Solution, cell: Cell) -> None:
    """Check that the rows give 0 a positive lower bound."""
    bound = lower_bound(Linear(), rows, solution, cell)
    if next(filter(None, map(cell.sign, bound.scales)), 0) <= 0:
        raise AssertionError("the rows of a linear programme do not contradict each other")


def satisfies(point: Point, rows: Sequence[Linear], cell: Cell) -> bool:
    slacks = [(-row.at(point)).scales for row in rows]
    if any(cell.peek(*slack) < 0 for slack in slacks):
        return False
    cell.keep_defined(*(value for coordinate in point.values() for value in coordinate.scales))
    return all(cell.nonnegative(*slack) for slack in slacks)


def independent(forms: Sequence[Linear], cell: Cell) -> bool:
    """Whether the unknowns can be moved so as to give the forms any values."""
    if not forms:
        return True
    first, *rest = forms
    unknown = next((key for key in first.unknowns if cell.sign(first[key])), None)
    return unknown is not None and independent(
        [f - first * (f[unknown] / first[unknown]) for f in rest], cell
    )
