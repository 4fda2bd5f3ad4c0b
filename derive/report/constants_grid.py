"""Constants on a grid as a table for people, JSON lines, CSV or LaTeX. Decimals round outwards."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from itertools import product

import numpy as np

from derive.formula.latex.printer import to_latex
from derive.formula.latex.text import escape
from derive.formula.tree import Expr, variable
from derive.paper.grid import Column, Grid, Texts
from derive.report.constants import identity
from derive.report.tables import aligned, csv_cell, csv_text, decimal_to_latex, latex_table
from derive.report.terminal import printable


def _parameter_columns(grid: Grid, text: Callable[[Expr], str]) -> list[list[str]]:
    axes = (np.array([*map(text, axis)], object) for axis in grid.axes.values())
    return [grid.flat(column) for column in np.meshgrid(*axes, indexing="ij", sparse=True)]


def _label(column: Column) -> list[str]:
    return [column.constant.statement, column.constant.name, column.constant.route_label]


def _reasons(grid: Grid) -> list[str]:
    found = (
        (c.constant.statement, reason)
        for c in grid.columns
        for reason in sorted(set(c.outside.flat))
        if reason
    )
    return [f"{statement}: {reason}" for statement, reason in dict.fromkeys(found)]


def _cells(column: Column) -> Texts:
    spans = np.where(
        column.lower == column.upper, column.lower, "[" + column.lower + ", " + column.upper + "]"
    )
    return np.where(column.outside == "", spans, "-")


def as_table(grid: Grid) -> str:
    columns = [
        ["", name, "", *cells] for name, cells in zip(grid.axes, _parameter_columns(grid, str), strict=True)
    ]
    columns += [[*map(printable, _label(column)), *grid.flat(_cells(column))] for column in grid.columns]
    return aligned(columns) + "".join(f"- {printable(reason)}\n" for reason in _reasons(grid))


def as_csv(grid: Grid) -> str:
    header, columns = list(grid.axes), _parameter_columns(grid, lambda x: csv_cell(str(x)))
    for column in grid.columns:
        ends = {"lower": column.lower, "upper": column.upper}
        ends |= {"message": column.outside} if column.outside.any() else {}
        header += [" ".join(filter(None, [*_label(column), end])) for end in ends]
        columns += map(grid.flat, ends.values())
    return csv_text(header, zip(*columns, strict=True), safe=True)


def as_json(grid: Grid) -> Iterator[str]:
    """One line for each constant at each point of the parameters on which it depends."""
    pairs = {name: [json.dumps({name: str(x)})[1:-1] for x in axis] for name, axis in grid.axes.items()}
    for column in grid.columns:
        start = json.dumps(identity(column.constant))[:-1]
        axes = [
            pairs[name]
            for name, size in zip(pairs, column.lower.shape, strict=True)
            if size > 1 or len(pairs[name]) == 1
        ]
        cells = (texts.ravel().tolist() for texts in (column.lower, column.upper, column.outside))
        yield "".join(
            f'{start}, "at": {{{at}}}, "lower": "{lower}", "upper": "{upper}"}}\n'
            if lower
            else f'{start}, "at": {{{at}}}, "lower": null, "upper": null, "message": {json.dumps(reason)}}}\n'
            for at, lower, upper, reason in zip(map(", ".join, product(*axes)), *cells, strict=True)
        )


def as_latex(grid: Grid, notation: Mapping[str, str]) -> str:
    header = [f"${to_latex(variable(name), notation)}$" for name in grid.axes]
    columns = _parameter_columns(grid, lambda x: f"${to_latex(x)}$")
    for column in grid.columns:
        statement, name, route = _label(column)
        header.append(
            f"${to_latex(variable(name), notation)}$ ({escape(', '.join(filter(None, [statement, route])))})"
        )
        columns.append(grid.flat(np.vectorize(decimal_to_latex, [object])(_cells(column))))
    return latex_table(header, zip(*columns, strict=True), "; ".join(_reasons(grid)))
