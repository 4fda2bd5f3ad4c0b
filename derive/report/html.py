"""The results of a check as one HTML file, with no script and nothing to fetch."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.metadata import version
from importlib.resources import files

from derive.formula.claim import Claim
from derive.formula.latex.printer import to_latex
from derive.formula.tree import Expr, Relation, variable
from derive.paper.model import Paper
from derive.paper.outcome import ERROR, FAILING, UNSETTLED, Outcome, tally
from derive.paper.parts import Status
from derive.paper.prose import plain
from derive.paper.runner import Options
from derive.paper.statement import Statement
from derive.report.files import SIGNATURE
from derive.report.findings import findings, reasoning, standing
from derive.report.graph import Node, graph_svg
from derive.report.mathml import mathml, prose_html
from derive.search.explain import Line
from derive.search.result import Verdict
from derive.solve.existence import EventualProblem, OrderProblem

# Entries that neither use nor are used are left out of a graph that would have more nodes than this.
MOST_NODES = 60
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_TONES: dict[str, str] = {
    **dict.fromkeys([Verdict.PROVED, Status.PROVED], "proved"),
    Status.CONDITIONAL: "conditional",
    **dict.fromkeys(["cited", "argued", Status.ARGUED], "assumed"),
    **dict.fromkeys([*UNSETTLED, Status.OPEN, Status.STEPS_PROVED], "open"),
    **dict.fromkeys([*FAILING, ERROR, Status.FAILED], "failed"),
}
_LEGEND = {
    "proved": "proved outright",
    "conditional": "steps proved; rests on citation or prose",
    "assumed": "cited or argued",
    "open": "not established",
    "failed": "fails",
}
_MEANINGS = (
    "<b>proved</b>: defined and true wherever the hypotheses hold, by a proof that the kernel checked. "
    "<b>refuted</b>, <b>undefined</b>: false, or without a value, at the certified point shown. "
    "<b>vacuous</b>: the hypotheses cannot hold. <b>tested</b>: no counterexample was found, and no proof. "
    "<b>unknown</b>: nothing was established. <b>cited</b>, <b>argued</b>: not checked by machine."
)


def _badge(tone: str, words: str) -> str:
    return f'<span class="badge {tone}">{escape(words)}</span>'


class _Chapter:
    """One paper. Anchors are numbered, since names may be anything."""

    def __init__(self, number: int, paper: Paper, outcomes: Sequence[Outcome], plots: Mapping[int, bytes]):
        self.number, self.paper, self.outcomes, self.plots = number, paper, outcomes, plots
        self.verdicts = {outcome.name: outcome.verdict for outcome in outcomes if outcome.step}
        self.anchors = {s.id: f"statement-{number}-{index}" for index, s in enumerate(paper.selected)}
        self.standings = {s.id: standing(s, self.verdicts) for s in paper.selected}

    def _anchor(self, index: int) -> str:
        return f"entry-{self.number}-{index}"

    def _math(self, formula: Expr | Relation) -> str:
        return mathml(to_latex(formula, self.paper.notation))

    def _lines(self, lines: Iterable[Line]) -> str:
        return "\n".join(
            f'<div class="line" style="margin-left: {1.2 * line.depth:g}rem">'
            + "".join(escape(part) if isinstance(part, str) else self._math(part) for part in line.parts)
            + "</div>"
            for line in lines
        )

    def _claim(self, claim: Claim, stated: str = "") -> Iterator[str]:
        """`stated` is the LaTeX of what is claimed, if that is more than the relation."""
        shown = mathml(stated or to_latex(claim.show, self.paper.notation), True)
        yield f'<div class="formula">{shown}</div>'
        given = [*map(self._math, claim.given)]
        given += [f"{self._math(variable(name))} an integer" for name in claim.integer]
        let = [self._math(Relation.of(variable(name), "==", body)) for name, body in claim.let]
        for word, items in (("for", given), ("where", let)):
            if items:
                yield f'<div class="conditions">{word} {",&ensp;".join(items)}</div>'

    def _article(self, index: int) -> Iterator[str]:
        outcome = self.outcomes[index]
        tone = _TONES[outcome.verdict]
        yield f'<article id="{self._anchor(index)}" class="{tone}"><div class="head">'
        yield f"{_badge(tone, outcome.verdict)} <b>{escape(outcome.name)}</b>"
        yield f'<span class="note">{escape(outcome.place)}</span></div>'
        if (step := outcome.step) and (step.text or step.source):
            yield f"<p>{prose_html(step.text)} <cite>{prose_html(step.source)}</cite></p>"
        if outcome.result:
            yield from self._claim(outcome.result.claim)
        elif isinstance(problem := outcome.item, OrderProblem | EventualProblem):
            yield from self._claim(problem.setting, problem.to_latex(self.paper.notation))
        elif outcome.answer is not None:
            yield f'<div class="formula">{mathml(outcome.answer._repr_latex_().strip("$"), True)}</div>'
        if outcome.item is not None and not outcome.result:
            yield f'<p class="note">{escape(str(outcome.item))}</p>'
        if lines := findings(outcome):
            yield f'<div class="findings{"" if outcome.result else " plain"}">{self._lines(lines)}</div>'
        if plot := self.plots.get(index):
            source = f"data:image/svg+xml;base64,{b64encode(plot).decode()}"
            yield f'<img alt="The sides of the claim near that point" src="{source}">'
        if lines := reasoning(outcome):
            summary = "Proof" if outcome.proofs else "How far the search came"
            yield f"<details><summary>{summary}</summary>{self._lines(lines)}</details>"
        yield "</article>"

    def _link(self, id: str) -> str:
        return f'<a href="#{self.anchors[id]}">{escape(id)}</a>' if id in self.anchors else escape(id)

    def _status(self, id: str) -> str:
        status, words = self.standings[id]
        return _badge(_TONES[status], words)

    def _statement(self, statement: Statement) -> Iterator[str]:
        yield f'<section id="{self.anchors[statement.id]}">'
        yield f"<h3>{prose_html(statement.title)} {self._status(statement.id)}</h3>"
        yield f"<p>{prose_html(statement.text)}</p>"
        if statement.rests_on:
            yield f'<p class="note">Rests on {", ".join(map(self._link, statement.rests_on))}.</p>'
        for index, outcome in enumerate(self.outcomes):
            if outcome.statement == statement.id:
                yield from self._article(index)
        yield "</section>"

    def _nodes(self) -> list[Node]:
        nodes = []
        for statement in self.paper.selected:
            status, words = self.standings[statement.id]
            nodes.append(
                Node(statement.id, self.anchors[statement.id], _TONES[status], words, statement.rests_on)
            )
        entries = [
            Node(o.name, self._anchor(index), _TONES[o.verdict], o.verdict, _lemmas(o))
            for index, o in enumerate(self.outcomes)
            if not o.step
        ]
        used = {name for entry in entries for name in entry.rests_on}
        return nodes + [e for e in entries if len(entries) <= MOST_NODES or e.rests_on or e.name in used]

    def _overview(self) -> Iterator[str]:
        if nodes := self._nodes():
            yield graph_svg(nodes)
            legend = " ".join(
                _badge(*pair) for pair in _LEGEND.items() if any(n.tone == pair[0] for n in nodes)
            )
            yield f'<p class="note">{legend} A line leads down from a result to those that use it.</p>'
        yield "<table>"
        for statement in self.paper.selected:
            counts = tally(self.verdicts[step.name] for step in statement.steps)
            yield f"<tr><td>{self._link(statement.id)}<td>{counts}<td>{self._status(statement.id)}"
        for index, outcome in enumerate(self.outcomes):
            if outcome.verdict in (*FAILING, *UNSETTLED, ERROR):
                link = f'<a href="#{self._anchor(index)}">{escape(outcome.name)}</a>'
                badge = _badge(_TONES[outcome.verdict], outcome.verdict)
                yield f"<tr><td>{link}<td>{escape(outcome.place)}<td>{badge}"
        yield "</table>"

    def html(self) -> Iterator[str]:
        paper = self.paper
        yield f"<h1>{prose_html(_title(paper))}</h1>"
        yield f"<p>{prose_html(paper.text)}</p>"
        settings = ", ".join(map(str, paper.settings.values()))
        under = f", with {escape(settings)}" if settings else ""
        yield f"<p><b>{tally(outcome.verdict for outcome in self.outcomes)}</b>{under}.</p>"
        yield from self._overview()
        section = None
        for statement in paper.selected:
            if statement.section != section:
                section = statement.section
                yield f"<h2>{prose_html(section or 'Statements')}</h2>"
            yield from self._statement(statement)
        if paper.entries:
            yield "<h2>Claims</h2>"
        for index in (index for index, outcome in enumerate(self.outcomes) if not outcome.step):
            yield from self._article(index)


def _lemmas(outcome: Outcome) -> tuple[str, ...]:
    return tuple(lemma.name for lemma in outcome.result.claim.use) if outcome.result else ()


def _title(paper: Paper) -> str:
    return paper.title or paper.file or "Claims"


def html_report(
    checked: Sequence[tuple[Paper, Sequence[Outcome], Mapping[int, bytes]]], options: Options
) -> str:
    """From each paper, its outcomes, and the SVG plots of some of them, by their positions."""
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    run = f"derive {version('derive')}, with {options.timeout:g} s for each entry and seed {options.seed}"
    page = [
        f'<!DOCTYPE html>\n<!-- {SIGNATURE} -->\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(', '.join(plain(_title(paper)) for paper, _, _ in checked))}</title>",
        f"<style>\n{style}</style></head><body>",
        *(line for number, parts in enumerate(checked) for line in _Chapter(number, *parts).html()),
        f'<h2>What the verdicts mean</h2><p class="note">{_MEANINGS}</p>',
        f'<p class="note">Checked by {run}.</p>',
        "</body></html>\n",
    ]
    return "\n".join(page)
