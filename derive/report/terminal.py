"""Outcomes for people: a table that grows as the results come, and a progress bar."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Mapping, Sequence

import click

from derive.paper.model import Paper
from derive.paper.outcome import ERROR, FAILING, UNSETTLED, Outcome, tally
from derive.paper.prose import plain
from derive.report.findings import findings, reasoning, standing

INDENT = "    "
WIDEST_NAME = 48
BAR_WIDTH = 30


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def styled(verdict: str, width: int = 0) -> str:
    wrong = verdict in (*FAILING, ERROR)
    colour = (
        "red" if wrong else "yellow" if verdict in UNSETTLED else "green" if verdict == "proved" else "cyan"
    )
    return click.style(verdict.ljust(width), fg=colour, bold=wrong)


def details(outcome: Outcome, explain: bool) -> list[str]:
    lines = findings(outcome) + (reasoning(outcome) if explain else [])
    return [INDENT + "  " * line.depth + printable(str(line)) for line in lines]


def paragraph(outcome: Outcome, explain: bool) -> str:
    """One outcome on its own."""
    return "\n".join(
        [f"{styled(outcome.verdict)}: {printable(str(outcome.item))}", *details(outcome, explain)]
    )


def error_line(outcome: Outcome) -> str:
    return printable(": ".join(filter(None, [outcome.place, "error", outcome.name, outcome.reason])))


class Table:
    """Each row begins with file:line where there is one, which editors follow."""

    def __init__(self, blanks: Sequence[Outcome], explain: bool) -> None:
        self.explain = explain
        self.place_width = max((len(blank.place) + 2 for blank in blanks if blank.line), default=0)
        self.name_width = min(max((len(blank.name) for blank in blanks), default=0), WIDEST_NAME)
        self.columns = shutil.get_terminal_size((120, 24)).columns

    def row(self, outcome: Outcome) -> str:
        place = f"{outcome.place}:" if outcome.line else ""
        start = printable(f"{place:{self.place_width}}{outcome.name:{self.name_width}}  ")
        time = "" if outcome.item is None else "cached" if outcome.cached else f"{outcome.seconds:.2f} s"
        row = f"{start}{styled(outcome.verdict, 9)} {time:>7}  "
        brief, full = self._subject(outcome)
        if full and (self.explain or outcome.verdict in (*FAILING, *UNSETTLED)):
            return "\n".join([row.rstrip(), INDENT + printable(full), *details(outcome, self.explain)])
        room = max(self.columns - len(click.unstyle(row)), 30)
        brief = brief if len(brief) <= room else brief[: room - 3] + "..."
        if outcome.assumed:  # after the cut, so that it is never hidden
            brief += f"  [assuming {', '.join(outcome.assumed)}]"
        return "\n".join([(row + printable(brief)).rstrip(), *details(outcome, self.explain)])

    def _subject(self, outcome: Outcome) -> tuple[str, str]:
        """What the row is about: in short, and in full. In full, it also shows how formulas were read."""
        if outcome.item is not None:
            return str(outcome.item.echo if outcome.result else outcome.item), str(outcome.item)
        if step := outcome.step:
            text = plain(step.text)
            return plain(step.source) or text, f"{text} [{plain(step.source)}]" if step.source else text
        return "", ""


def statement_rows(paper: Paper, verdicts: Mapping[str, str]) -> list[str]:
    """For each statement: how much of it is proved, cited and argued, and how it stands as a whole."""
    statements = paper.selected
    counts = [tally(verdicts[step.name] for step in statement.steps) for statement in statements]
    id_width = max((len(statement.id) for statement in statements), default=0)
    count_width = max(map(len, counts), default=0)
    return [
        printable(f"{statement.id:{id_width}}  {count:{count_width}}  {standing(statement, verdicts)[1]}")
        for statement, count in zip(statements, counts, strict=True)
    ]


class Progress:
    """A bar on standard error, if that is a terminal. Output goes through `echo`, to stay above the bar."""

    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self.visible = total > 1 and sys.stderr.isatty()

    def __enter__(self) -> Progress:
        self._draw()
        return self

    def __exit__(self, *exception: object) -> None:
        self._erase()

    def advance(self) -> None:
        self.done += 1
        self._draw()

    def echo(self, text: str, err: bool = False) -> None:
        self._erase()
        click.echo(text, err=err)
        self._draw()

    def _draw(self) -> None:
        if self.visible:
            filled = BAR_WIDTH * self.done // self.total
            bar = f"[{'#' * filled:-<{BAR_WIDTH}}] {self.done}/{self.total}"
            click.echo(f"\r{bar}", nl=False, err=True)

    def _erase(self) -> None:
        if self.visible:
            click.echo("\r\x1b[K", nl=False, err=True)
