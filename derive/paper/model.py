"""A paper: statements with their steps and constants, and loose entries. Every kind of file loads to one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_each, read_name, read_relation
from derive.formula.tree import Relation
from derive.paper.parts import Constant, Entry, Step
from derive.paper.scope import Symbols
from derive.paper.settings import (
    Setting,
    Settings,
    apply_to_claim,
    may_be_whole,
    names_of,
    read_settings,
    require_known,
)
from derive.paper.statement import Statement, Words, read_parameter, words


class Paper:
    """`routes` are the ways in which its constants are derived; `notation` maps names to LaTeX."""

    def __init__(
        self,
        title: str = "",
        text: str = "",
        *,
        routes: Words = (),
        notation: Mapping[str, str] | None = None,
        entries: Iterable[Entry] = (),
        file: str = "",
    ) -> None:
        self.title, self.text, self.routes, self.file = title, text, words(routes), file
        self.notation = {read_name(name): latex for name, latex in (notation or {}).items()}
        self.entries = list(entries)
        self.statements: list[Statement] = []  # all of them; see `selected`
        self.symbols: Symbols = {}
        self.assumptions: list[Relation] = []
        self.settings: Settings = {}
        self._chosen: frozenset[str] | None = None

    def __repr__(self) -> str:
        return f"<Paper {self.title!r}: {len(self.selected)} statements, {len(self.entries)} entries>"

    def parameter(
        self,
        name: str,
        range: Formula = (),
        text: str = "",
        *,
        integer: bool = False,
        default: Formula = None,
        unless: str = "",
    ) -> None:
        """A parameter that every statement may use, `unless` a case such as "alpha=inf" is set."""
        symbol = replace(read_parameter("", name, range, text, integer, default), unless=unless)
        if self.symbols.setdefault(symbol.name, (symbol,)) != (symbol,):
            raise InputError(f"'{symbol.name}' is declared twice")

    def assume(self, given: Formula) -> None:
        """Hypotheses that every statement shares."""
        self.assumptions += read_each("given", given, read_relation)

    def statement(self, id: str, title: str = "", text: str = "", *, section: str = "") -> Statement:
        """Add a statement, to be filled in through the result."""
        if any(statement.id == id for statement in self.statements):
            raise InputError(f"there are two statements '{id}'")
        self.statements.append(Statement(self, id, title or id, text, section))
        return self.statements[-1]

    def __getitem__(self, key: str | int) -> Statement:
        """A statement by its id, or by the number of one of its equations: 16, "16" or "(16)"."""
        by_id = {statement.id: statement for statement in self.statements}
        if str(key) in by_id:
            return by_id[str(key)]
        for statement in self.statements:
            if str(key).strip("()") in statement.equations:
                return statement
        raise InputError(f"there is no statement or equation '{key}'{suggestion(str(key), by_id)}")

    @property
    def selected(self) -> list[Statement]:
        """The statements that `select` chose, or else all that have the case which is set."""
        return [statement for statement in self.statements if self.is_selected(statement)]

    @property
    def is_whole(self) -> bool:
        """Whether `select` has left it as it is."""
        return self._chosen is None

    def is_selected(self, statement: Statement) -> bool:
        return not statement.missing_case if self._chosen is None else statement.id in self._chosen

    @property
    def steps(self) -> list[Step]:
        return [step for statement in self.selected for step in statement.steps]

    @property
    def constants(self) -> list[Constant]:
        return [constant for statement in self.selected for constant in statement.constants]

    @property
    def names(self) -> frozenset[str]:
        """Every name that can be set."""
        in_entries = (names_of(claim) for entry in self.entries if (claim := _claim_in(entry)))
        return frozenset(self.symbols).union(
            *(statement.symbols for statement in self.statements), *in_entries
        )

    def select(self, *keys: str | int) -> Paper:
        """The paper narrowed to these statements. The others stay in `statements`, to be rested on."""
        twin = self._copy()
        twin._chosen = frozenset(self[key].id for key in keys)
        twin.entries = [entry for entry in self.entries if entry.name.partition("/")[0] in twin._chosen]
        return twin._checked()

    def set(self, settings: Iterable[str] | Mapping[str, Formula] = (), /, **values: Formula) -> Paper:
        """A copy with ranges or values replaced: `set(["a=1/20"])`, `set(alpha="1/2..4", C_M=16)`."""
        new = read_settings(settings) | read_settings(values)
        if new:
            require_known(new, self.names)
        twin = self._copy()
        twin.settings = {**self.settings, **new}
        twin.entries = [_with_settings(entry, new) for entry in self.entries]
        in_play = self._chosen or [statement.id for statement in self.statements]
        if self._chosen and any(setting.variables for setting in new.values()):
            in_play = self._chosen.union(*(statement.foundations for statement in self.selected))
        for setting in new.values():
            twin._check_setting(setting, in_play)
        return twin._checked()

    def _check_setting(self, setting: Setting, in_play: Collection[str]) -> None:
        concerned = [statement for statement in self.statements if setting.name in statement.symbols]
        for statement in (statement for statement in concerned if statement.id in in_play):
            if absent := sorted(setting.variables - statement.symbols.keys()):
                raise InputError(f"'{absent[0]}' has no meaning in {statement.id}", (str(setting),))
            if statement.symbols[setting.name][0].integer and not may_be_whole(setting):
                raise InputError(f"{setting.name} is an integer", (str(setting),))
            if setting.variables:
                statement.formula(setting.name, statement.routes[-1])
        if setting.infinite and concerned and not any(str(setting) in s.cases for s in concerned):
            raise InputError("no statement has this case; a range may end in inf", (str(setting),))

    def _checked(self) -> Paper:
        for statement in self.selected:
            if case := statement.missing_case:
                raise InputError(f"{statement.id} has no case {case}")
        return self

    def _copy(self) -> Paper:
        twin = Paper.__new__(Paper)
        vars(twin).update(vars(self))
        twin.symbols, twin.assumptions = dict(self.symbols), list(self.assumptions)
        twin.statements = [statement.copied_into(twin) for statement in self.statements]
        return twin


def _claim_in(entry: Entry) -> Claim | None:
    if isinstance(entry.item, InputError):
        return None
    return entry.item if isinstance(entry.item, Claim) else entry.item.setting


def _with_settings(entry: Entry, settings: Settings) -> Entry:
    if not settings or not (claim := _claim_in(entry)):
        return entry
    try:
        changed = apply_to_claim(settings, claim)
        return replace(entry, item=changed if claim is entry.item else entry.item.with_setting(changed))
    except InputError as error:
        return replace(entry, item=error)
