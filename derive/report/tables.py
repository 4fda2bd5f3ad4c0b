"""Rows of text as CSV, as aligned columns, or as a LaTeX table."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

from derive.formula.latex.text import escape
from derive.report.files import SIGNATURE

_NUMBER = re.compile(r"-(inf|[\d.]+(e[-+]?\d+)?(/\d+)?)")


def csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, unless an apostrophe marks it as text."""
    risky = text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] in ("\t", "\r")
    return f"'{text}" if risky and not _NUMBER.fullmatch(text) else text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[str]], safe: bool = False) -> str:
    """With `safe`, the rows are known to need no marking."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(csv_cell, header))
    writer.writerows(rows if safe else (map(csv_cell, row) for row in rows))
    return output.getvalue()


def aligned(columns: Sequence[Sequence[str]]) -> str:
    template = "  ".join(f"%-{max(map(len, column))}s" for column in columns)
    return "".join((template % row).rstrip() + "\n" for row in zip(*columns, strict=True))


def decimal_to_latex(text: str) -> str:
    power = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)
    return "$" + power.replace("inf", r"\infty") + "$"


def latex_table(header: Sequence[str], rows: Iterable[Sequence[str]], caption: str) -> str:
    """For \\input. The cells are LaTeX, and the caption is text."""
    lines = [
        f"% {SIGNATURE}. Needs the longtable and amsmath packages. Decimals are rounded outwards.",
        rf"\begin{{longtable}}{{{'l' * len(header)}}}",
        *([rf"\caption{{{escape(caption)}}}\\"] if caption else []),
        r"\hline",
        " & ".join(header) + r" \\ \hline \endhead",
        # The braces keep a cell that begins with [ or * from being read as part of the line break before it.
        *("{}" + " & ".join(row) + r" \\" for row in rows),
        r"\hline",
        r"\end{longtable}",
    ]
    return "\n".join(lines) + "\n"
