"""A LaTeX manuscript as a paper: one entry for each link of each display that a comment marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from derive.errors import InputError, suggestion
from derive.formula.latex.reader import ORDERS, Reading
from derive.formula.latex.tokens import Unreadable, joined
from derive.formula.tree import Expr, Relation
from derive.paper.manuscript.claims import inherited, item_of, shown_conditions
from derive.paper.manuscript.comments import Comment
from derive.paper.manuscript.conditions import Conditions
from derive.paper.manuscript.directives import ASIDE, Check, Directive, Directives, read_all
from derive.paper.manuscript.links import Link, read_display
from derive.paper.manuscript.source import Boundary, Event, Heading, Mathematics, Prose, Source
from derive.paper.model import Paper
from derive.paper.parts import Entry


@dataclass(frozen=True)
class Display:
    """A display as it reads under the comments in force."""

    file: str
    line: int
    name: str  # that of its check, or else its label or line
    is_marked: bool
    links: list[Link]
    defined: list[tuple[str, Expr]]
    own: Conditions
    standing: Conditions


@dataclass
class _Waiting:
    """A check on its way to its display. It never passes what may be the display that was meant."""

    check: Check
    own: list[Directive | Unreadable]
    asides: frozenset[int]
    found: list[Mathematics] = field(default_factory=list)
    in_subequations: bool = False  # all of whose displays are the check's
    passed_inline: bool = False

    def obstacle(self, event: Event, asides: frozenset[int]) -> str:
        """Why the check can go no further, or ""."""
        if isinstance(event, Unreadable):
            return event.cause
        if isinstance(event, Comment) and self.found:
            return "another comment is inside the subequations of this check; give each display its own check"
        if isinstance(event, Boundary) and not event.opens and not self.in_subequations:
            return rf"no {self.wanted} that derive knows comes before \end{{{event.environment}}}"
        if isinstance(event, Prose) and event.sign:
            return f"'{event.sign}' follows this comment in no {self.wanted} that derive knows"
        if isinstance(event, Prose) and self.passed_inline and not self.in_subequations:
            return "only $...$ follows in this paragraph; write 'inline', or move the comment to its display"
        if isinstance(event, Mathematics) and self.check.inline and event.environment != "inline":
            return "a display follows this comment; write 'check', or move the comment to its $...$"
        is_wanted = isinstance(event, Mathematics) and (event.environment == "inline") == self.check.inline
        if is_wanted and asides != self.asides:
            return f"only one of this comment and the next {self.wanted} is in {ASIDE}; put them side by side"
        return ""

    @property
    def wanted(self) -> str:
        return "$...$" if self.check.inline else "display"

    def is_answered_by(self, event: Event) -> bool:
        if isinstance(event, Boundary) and event.environment == "subequations" and not self.check.inline:
            self.in_subequations = event.opens
        elif isinstance(event, Mathematics) and (event.environment == "inline") == self.check.inline:
            self.found.append(event)
        elif isinstance(event, Mathematics):
            self.passed_inline = True
        return bool(self.found) and not self.in_subequations


class Manuscript:
    NO_DISPLAY = "manuscript"  # the name of an error that belongs to no display

    def __init__(self, path: Path) -> None:
        self.source = Source(path)
        self.directives = Directives()

    def error(self, name: str, error: Unreadable) -> Entry:
        file, line = self.source.place(error.at)
        return Entry(name, InputError(error.cause, (f"{file}:{line}",)), file, line)

    def displays(self, unmarked_too: bool) -> Iterator[Display | Entry]:
        """The displays in order, and an entry for each error that spoils a whole display or none."""
        waiting: _Waiting | None = None
        for event in self.source:
            self.directives.move_to(asides := self.source.asides)
            new = self.directives.add(event, self.source.macros) if isinstance(event, Comment) else None
            if waiting:
                if cause := waiting.obstacle(event, asides):
                    at = event.at if isinstance(event, Unreadable) else waiting.check.at
                    yield self.error(waiting.check.name or self.NO_DISPLAY, Unreadable(cause, at))
                    if not isinstance(event, Comment):
                        self.directives.take()  # they were for this check, not the next
                elif new or isinstance(event, Heading):
                    yield self.unanswered(waiting)
                elif waiting.is_answered_by(event):
                    yield self.read(waiting.found, waiting.check, waiting.own + self.directives.take())
                else:
                    continue
                waiting = None
            elif isinstance(event, Unreadable):
                yield self.error(self.NO_DISPLAY, event)
            elif isinstance(event, Mathematics) and unmarked_too and event.environment != "inline":
                yield self.read([event], None, [])
            if isinstance(event, Heading):
                self.directives.heading(event.level)
            elif new:
                waiting = _Waiting(new, self.directives.take(), asides)
            self.source.reports_prose = waiting is not None
        if waiting:
            yield self.unanswered(waiting)
        for left in self.directives.waiting[:1]:
            unread = [d for d in self.directives.waiting if isinstance(d, Unreadable)]
            yield self.error(
                self.NO_DISPLAY,
                unread[0] if unread else Unreadable("no 'check' follows this comment", left.at),
            )

    def unanswered(self, waiting: _Waiting) -> Entry:
        cause = f"no {waiting.wanted} follows this comment"
        return self.error(waiting.check.name or self.NO_DISPLAY, Unreadable(cause, waiting.check.at))

    def read(
        self, parts: list[Mathematics], check: Check | None, own: list[Directive | Unreadable]
    ) -> Display | Entry:
        display = parts[0]
        file, line = self.source.place(display.at)
        name = check.name if check else ""
        if not name:
            label = re.search(r"\\label ?\{([^{}]+)\}", joined(display.tokens))
            name = label[1].strip() if label else f"{Path(file).stem}-{line}"
        terms = self.directives.terms
        try:
            standing, reading = self.directives.standing()
            stated = read_all(own, terms, reading)
            known = standing + stated
            # A comment may call a term by its name; in the display that name would be another variable.
            spellings = {n: look for n, look in reading.spellings.items() if all(n != t.name for t in terms)}
            reading = Reading(known.names, strict=True, spellings=spellings, log_base=reading.log_base)
            links: list[Link] = []
            defined: list[tuple[str, Expr]] = []
            for part in parts:
                links += read_display(part, self.source.macros, terms, reading, known, defined)
            if check:
                _check_use(links, stated, standing + Conditions(let=defined), check.at)
        except Unreadable as error:
            return self.error(name, error)
        except InputError as error:
            return self.error(name, Unreadable(error.cause, display.at))
        return Display(file, line, name, check is not None, links, defined, stated, standing)

    def entries(self, display: Display) -> Iterator[Entry]:
        own = display.own + Conditions(let=display.defined)
        for number, link in enumerate(display.links, 1):
            name = f"{display.name}/{number}" if len(display.links) > 1 else display.name
            try:
                if isinstance(link.relation, Unreadable):
                    raise link.relation
                standing = inherited(display.standing, link.conditions, own, link.sign.at)
                item = item_of(name, link.relation, link, own, standing)
                shown = shown_conditions(link.conditions, standing + own, display.standing)
                yield Entry(name, item, *self.source.place(link.sign.at), shown)
            except Unreadable as error:
                yield self.error(name, error)
            except InputError as error:
                yield self.error(name, Unreadable(error.cause, link.sign.at))


def _check_use(links: list[Link], own: Conditions, standing: Conditions, at: int) -> None:
    """A comment that has no effect is probably a mistake."""
    if not links:
        raise Unreadable("the display claims nothing; state a definition with 'let'", at)
    if own.depends and not (own.large or any(x.sign.text in ORDERS or x.conditions.large for x in links)):
        raise Unreadable(r"'depends' needs \lesssim, \gtrsim, \asymp or 'large'", at)
    relations = [link.relation for link in links if isinstance(link.relation, Relation)]
    used = Conditions(relations + own.given, let=own.let + standing.let).names
    for name in (*own.integer, *own.large, *own.depends) if len(relations) == len(links) else ():
        if name not in used:
            raise Unreadable(f"'{name}' is in no formula{suggestion(name, used)}", at)


def load_manuscript(path: str | Path) -> Paper:
    """What cannot be read becomes an entry that holds an InputError, so the rest is still checked."""
    manuscript, entries = Manuscript(Path(path)), []
    lines: dict[str, str] = {}
    for display in manuscript.displays(unmarked_too=False):
        place = f"{display.file}:{display.line}"
        if isinstance(display, Entry):
            entries.append(display)
        elif display.name in lines:
            error = InputError(
                f"the name '{display.name}' is already used at {lines[display.name]}", (place,)
            )
            entries.append(Entry(display.name, error, display.file, display.line))
        else:
            lines[display.name] = place
            entries += manuscript.entries(display)
    if not entries:
        raise InputError(
            "no display is marked with '% derive: check'; 'derive init' lists them", (str(path),)
        )
    return Paper(Path(path).name, entries=entries, file=str(path))
