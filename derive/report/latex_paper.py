"""paper.tex: the statements, their constants and steps, and the proof of each step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.formula.claim import Claim
from derive.formula.latex.printer import to_latex
from derive.formula.tree import Expr, Relation, variable
from derive.paper.outcome import Outcome, tally
from derive.paper.parts import Constant, distinct
from derive.paper.statement import Statement
from derive.report.findings import findings, standing
from derive.report.latex_layout import FIT, displayed, formula, inline, prose, sentence, text, usable_notation
from derive.report.latex_values import (
    Checked,
    caveats,
    rates_table,
    settings_in_words,
    value_of,
)
from derive.search.explain import Line, Part
from derive.search.result import Verdict
from derive.solve.existence import EventualProblem, OrderProblem
from derive.solve.rates import Rate
from derive.solve.rates.result import alternatives_to_latex

PREAMBLE = rf"""\documentclass[10pt]{{article}}
\usepackage[a4paper,margin=27mm]{{geometry}}
\usepackage{{amsmath,amssymb,graphicx}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{3pt plus 1pt}}
\setlength{{\lineskip}}{{3pt}}
\setlength{{\lineskiplimit}}{{2pt}}
\relpenalty=50
\raggedbottom
{FIT}
\newcommand{{\step}}[2]{{\par\addvspace{{8pt}}\pagebreak[2]\textbf{{#1}} {{\small[\textsc{{#2}}]}}\enspace}}
\newcommand{{\remark}}[1]{{\hskip 1.5em\relax{{\small #1}}}}
\newcommand{{\shown}}[1]{{{{\par\nopagebreak\leftskip=2em\hangindent=2em\parskip=4pt #1\par}}}}
\newcommand{{\aside}}[2]{{{{\par\small\parskip=2pt\leftskip=\dimexpr2em+1.3em*#1\relax#2\par}}}}
\newcommand{{\labelled}}[2]{{{{\par\leftskip=3em\leavevmode\llap{{\makebox[3em][l]{{#1}}}}#2\par}}}}"""
DEEPEST = 10  # levels of a proof that are shown by indenting
LONG_FORM = 60  # nodes; a longer closed form is left to macros.tex
LONG_WORKING = 160  # nodes; a longer formula within a proof is left to `derive check --explain`


def _readable(part: Part) -> Part:
    sides = part.sides if isinstance(part, Relation) else () if isinstance(part, str) else (part,)
    too_long = sum(side.size for side in sides) > LONG_WORKING
    return "(a long formula, left out)" if too_long else part


class _Writer:
    def __init__(self, checked: Checked) -> None:
        self.paper = checked.paper
        self.told = list(zip(checked.outcomes, checked.workings, strict=True))
        self.notation = usable_notation(self.paper.notation)
        self.verdicts = {outcome.name: outcome.verdict for outcome in checked.outcomes}
        self.defined: set[tuple[str, Expr]] = set()  # the constants displayed so far

    def display(self, latex: str, remark: str) -> str:
        return rf"\shown{{{displayed(latex)}" + rf"\remark{{{remark}}}" * bool(remark) + "}"

    def constant(self, constant: Constant, described: bool) -> Iterator[str]:
        self.defined.add((constant.name, constant.formula))
        value = value_of(constant, self.paper)
        forms = {to_latex(side, self.notation): side for side in (variable(constant.name), constant.formula)}
        if value.size <= LONG_FORM and (
            value.variables != constant.formula.variables or value.size < constant.formula.size
        ):
            forms.setdefault(to_latex(value, self.notation), value)
        notes = [rf"\emph{{{text(constant.route_label)} route}}"] * bool(constant.route_label)
        notes += [prose(constant.text)] * bool(described and constant.text)
        notes += caveats(constant, self.paper)
        chain = Relation(tuple(forms.values()), ("==",) * (len(forms) - 1))
        yield self.display(to_latex(chain, self.notation), "; ".join(notes))

    def hypotheses(self, claim: Claim) -> str:
        given = [formula(relation, self.notation) for relation in claim.given]
        given += [
            inline(to_latex(variable(name), self.notation) + r" \in \mathbb{Z}") for name in claim.integer
        ]
        new = [(name, body) for name, body in claim.let if (name, body) not in self.defined]
        let = [formula(Relation.of(variable(name), "==", body), self.notation) for name, body in new]
        clauses = [f"{word} {', '.join(items)}" for word, items in (("for", given), ("where", let)) if items]
        return ", ".join(clauses) + "." * bool(clauses)

    def lines(self, lines: Sequence[Line], opening: str = "") -> Iterator[str]:
        """Sentences at one depth make a paragraph, but one that heads a deeper part starts afresh."""
        paragraphs: list[tuple[int, str]] = []
        for line, following in zip(lines, [*lines[1:], Line(0, ())], strict=False):
            words = sentence(map(_readable, line.parts), self.notation)
            if paragraphs and paragraphs[-1][0] == line.depth >= following.depth:
                before = paragraphs.pop()[1]
                words = f"{before}{'' if before.endswith('.') else ';'}\n{words}"
            paragraphs.append((line.depth, words))
        for index, (depth, words) in enumerate(paragraphs):
            yield rf"\aside{{{min(depth, DEEPEST)}}}{{{opening * (not index)}{words}}}"

    def rate(self, rate: Rate) -> Iterator[str]:
        order = rf" \asymp {rate.to_latex(self.notation)}" * rate.solved
        yield self.display(
            rate.subject_to_latex(self.notation) + order, self.hypotheses(rate.problem.setting)
        )
        if not rate.solved:
            yield rf"\aside{{0}}{{{text(rate.summary)}}}"
        for regime in (regime for regime in rate.regimes if regime.tuning):
            orders = [(variable(name), order) for name, order in regime.tuning.items()]
            tuning = [self.same_order(pair) for pair in orders]
            tuning += [
                inline(to_latex(setting, self.notation) + " + O(1)" * (setting.operators == ("==",)))
                for setting in regime.settings
            ]
            tuning += [r"with $\epsilon_{0}$ a small enough constant"] * regime.has_small_constant
            where = inline(alternatives_to_latex((regime.conditions,), self.notation))
            opening = f"If {where}, it" if regime.conditions else "It"
            balance = f", where {self.same_order(regime.balanced)}" * (len(regime.balanced) > 1)
            yield rf"\aside{{0}}{{{opening} is attained at {', '.join(tuning)}{balance}.}}"

    def same_order(self, formulas: Sequence[Expr]) -> str:
        return inline(r" \asymp ".join(to_latex(part, self.notation) for part in formulas))

    def outcome(self, outcome: Outcome, working: Sequence[Line]) -> Iterator[str]:
        step = outcome.step
        name = outcome.name.partition("/")[2].partition("@")[0] if step else outcome.name
        route = f", {step.route} route" if step and step.route else ""
        yield rf"\step{{{text(name)}}}{{{text(outcome.verdict + route)}}}"
        if step and (step.text or step.source):
            yield f"{prose(step.text)} {f'Source: {prose(step.source)}' if step.source else ''}".strip()
        if isinstance(outcome.answer, Rate):
            yield from self.rate(outcome.answer)
        elif isinstance(outcome.item, Claim):
            yield self.display(to_latex(outcome.item.show, self.notation), self.hypotheses(outcome.item))
            yield from self.lines(findings(outcome))
        elif isinstance(problem := outcome.item, OrderProblem | EventualProblem):
            yield self.display(problem.to_latex(self.notation), self.hypotheses(problem.setting))
            yield from self.lines(findings(outcome))
        elif outcome.answer is not None:
            yield self.display(
                outcome.answer._repr_latex_().strip("$"), self.hypotheses(outcome.item.setting)
            )
            yield from self.lines(findings(outcome) if outcome.verdict != Verdict.PROVED else [])
        else:
            yield from self.lines(findings(outcome))
        yield from self.lines(working, r"\emph{Proof.} " * bool(outcome.proofs))

    def statement(self, statement: Statement) -> Iterator[str]:
        yield rf"\subsection*{{{prose(statement.title)}}}"
        yield prose(statement.text)
        for label, equation in statement.equations.items():
            yield rf"\labelled{{({text(label)})}}{{{prose(equation)}}}"
        constants = distinct(statement.constants)
        if constants:
            yield r"\par\emph{Constants.}"
        for index, constant in enumerate(constants):
            yield from self.constant(constant, not index or constants[index - 1].name != constant.name)
        below = "; ".join(prose(self.paper[id].title) for id in statement.rests_on)
        status = text(standing(statement, self.verdicts)[1])
        yield (
            rf"\par\emph{{Status}} (\texttt{{{text(statement.id)}}}): {status}."
            + f" It uses: {below}." * bool(below)
        )
        for outcome, working in self.told:
            if outcome.statement == statement.id:
                yield from self.outcome(outcome, working)

    def body(self) -> Iterator[str]:
        section = ""
        for statement in self.paper.selected:
            if statement.section and statement.section != section:
                section = statement.section
                yield rf"\section*{{{prose(section)}}}"
            yield from self.statement(statement)
        loose = [(outcome, working) for outcome, working in self.told if not outcome.step]
        if loose and self.paper.selected:
            yield r"\section*{Further claims}"
        for outcome, working in loose:
            yield from self.outcome(outcome, working)


def _part(checked: Checked) -> Iterator[str]:
    paper = checked.paper
    # The file's folder is left out, so that the output is the same wherever the command runs.
    title = prose(paper.title) or text(paper.file.replace("\\", "/").rpartition("/")[2] or "Claims")
    yield rf"\begin{{center}}\LARGE {title}\end{{center}}\medskip"
    yield prose(paper.text)
    if paper.settings:
        yield rf"\par\emph{{Settings:}} \texttt{{{text(settings_in_words(paper))}}}."
    if checked.outcomes:
        yield rf"\par\emph{{Checked by derive:}} {tally(outcome.verdict for outcome in checked.outcomes)}."
    if paper.selected and (table := rates_table([checked])):
        yield r"\section*{Rates and exponents}"
        yield table
    yield from _Writer(checked).body()


def paper_file(everything: Sequence[Checked]) -> str:
    parts = ("\n".join(filter(None, _part(checked))) for checked in everything)
    return "\n".join(
        [PREAMBLE, r"\begin{document}\raggedright", "\n\\clearpage\n".join(parts), r"\end{document}"]
    )
