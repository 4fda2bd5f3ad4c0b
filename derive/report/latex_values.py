"""rates.tex and macros.tex: a paper's rates, exponents and constants, for use in a manuscript."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from derive.formula.latex.printer import to_latex
from derive.formula.latex.text import escape
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, replace, variable
from derive.kernel.terms import canonical
from derive.numeric.point import Undecided, Undefined, value_at
from derive.paper.model import Paper
from derive.paper.outcome import Outcome
from derive.paper.parts import Constant, ConstantKind, distinct
from derive.report.latex_layout import FIT, displayed, formula, prose, text, usable_notation
from derive.search.explain import Line
from derive.solve.rates import Rate

ROWS_A_TABLE = 8  # a tabular cannot break across pages
_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


class Checked(NamedTuple):
    paper: Paper
    outcomes: Sequence[Outcome]
    workings: Sequence[Sequence[Line]]  # the reasoning behind each outcome


def caveats(constant: Constant, paper: Paper) -> list[str]:
    """Its own hypotheses, and any that the settings break, as LaTeX text."""
    notation, broken = usable_notation(paper.notation), constant.broken_hypothesis(paper.settings)
    given = ", ".join(formula(condition, notation) for condition in constant.given if condition != broken)
    outside = [f"the settings are outside the hypothesis {formula(broken, notation)}"] if broken else []
    return [f"for {given}"] * bool(given) + outside


def value_of(constant: Constant, paper: Paper) -> Expr:
    """Its formula in the parameters, with those that are set to admissible numbers put in."""
    values = constant.values_among(paper.settings)
    general = constant.closed_form
    if general.variables.isdisjoint(values) or constant.broken_hypothesis(paper.settings):
        return general
    filled = replace(general, {variable(name): value for name, value in values.items()})
    if not filled.variables:
        try:
            value_at(filled)
        except (Undecided, Undefined):
            return general
    return tidy(canonical(filled))


def settings_in_words(paper: Paper) -> str:
    return ", ".join(str(paper.settings[name]) for name in sorted(paper.settings))


def _rows(checked: Checked) -> Iterator[str]:
    paper, notation = checked.paper, usable_notation(checked.paper.notation)
    for statement in paper.selected:
        for constant in distinct(statement.constants):
            if constant.kind in (ConstantKind.RATE, ConstantKind.EXPONENT):
                value = to_latex(
                    Relation.of(variable(constant.name), "==", value_of(constant, paper)), notation
                )
                route = f" ({text(constant.route_label)})" * bool(constant.route_label)
                meaning = "; ".join(filter(None, [prose(constant.text), *caveats(constant, paper)]))
                cells = (prose(statement.title) + route, displayed(value), meaning)
                yield " & ".join(rf"\raggedright {cell}" for cell in cells)
    for outcome in checked.outcomes:
        if isinstance(rate := outcome.answer, Rate):
            value = rf"{rate.subject_to_latex(notation)} \asymp {rate.to_latex(notation)}"
            cell = displayed(value) if rate.solved else text(rate.summary)
            wide = r"\multicolumn{2}{p{\dimexpr0.78\linewidth-4\tabcolsep}@{}}"
            yield rf"\raggedright {text(outcome.name)} & {wide}{{\raggedright {cell}}}"


def rates_table(everything: Sequence[Checked]) -> str:
    """Empty if there is no rate or exponent."""
    rows = [row for checked in everything for row in _rows(checked)]
    columns = r"@{}p{0.22\linewidth}p{0.42\linewidth}p{\dimexpr0.36\linewidth-6\tabcolsep}@{}"
    lines = []
    for start in range(0, len(rows), ROWS_A_TABLE):
        lines += [rf"\par\noindent\begin{{tabular}}{{{columns}}}"]
        if not start:
            lines += [
                r"\hline\noalign{\smallskip}",
                r"Statement & Rate or exponent & Meaning \\ \noalign{\smallskip}\hline",
            ]
        lines += [
            rf"\noalign{{\smallskip}} {row} \tabularnewline\noalign{{\smallskip}}"
            for row in rows[start:][:ROWS_A_TABLE]
        ]
        lines += [r"\hline"] * (start + ROWS_A_TABLE >= len(rows)) + [r"\end{tabular}\par"]
    return "\n".join(lines)


def rates_file(everything: Sequence[Checked]) -> str:
    table = rates_table(everything) or "% There is no rate or exponent here."
    return f"{FIT}\n{table}" if r"\derivefit" in table else table


def _letters(name: str) -> str:
    """A name as letters alone: theorem-1 is TheoremOne."""
    words = re.findall(r"[A-Za-z]+|[0-9]", unicodedata.normalize("NFKD", name))
    return "".join(_DIGITS[int(word)] if word.isdigit() else word[0].upper() + word[1:] for word in words)


def _macros(checked: Checked) -> Iterator[tuple[str, str, str]]:
    """Each macro's name, its mathematics, and what it is."""
    paper, notation = checked.paper, usable_notation(checked.paper.notation)
    for statement in paper.selected:
        for constant in distinct(statement.constants):
            symbol = "Big" * constant.name[0].isupper() + _letters(constant.name)
            name = f"{constant.kind}{_letters(statement.id)}{symbol}{_letters(constant.route_label)}"
            about = f"{statement.id}: {constant.name} {constant.route_label}".rstrip()
            about += f" for {', '.join(map(str, constant.given))}" * bool(constant.given)
            if broken := constant.broken_hypothesis(paper.settings):
                about += f" (left in symbols: it needs {broken})"
            yield name, to_latex(value_of(constant, paper), notation), about
    for outcome in checked.outcomes:
        answer, name = outcome.answer, _letters(outcome.name)
        if isinstance(answer, Rate) and answer.exponent and answer.log_exponent:
            yield f"rate{name}", answer.to_latex(notation), outcome.name
            yield (
                f"exponent{name}",
                to_latex(answer.exponent, notation),
                f"{outcome.name}: of {answer.problem.large}",
            )
        elif isinstance(exact := getattr(answer, "exact", None), Expr):
            yield f"constant{name}", to_latex(exact, notation), outcome.name


def macros_file(everything: Sequence[Checked]) -> str:
    lines: dict[str, str] = {}
    for stem, latex, about in (macro for checked in everything for macro in _macros(checked)):
        names = (stem + f"Copy{_letters(str(copy))}" * (copy > 1) for copy in count(1))
        name = next(name for name in names if name not in lines)
        grouped = f"{{{latex}}}"  # so that it can take a power or an index
        lines[name] = rf"\newcommand{{\{name}}}{{\ensuremath{{{grouped}}}}} % {comment(about)}"
    return "\n".join(lines.values()) or "% There is no rate or constant here."


def comment(words: str) -> str:
    """Words that cannot end the comment in which they stand."""
    return words if words.isascii() and words.isprintable() and "^^" not in words else escape(words)
