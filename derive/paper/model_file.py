"""Read the statements of a TOML file. Each table is one call of the modelling API, with the same names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.paper.claim_file import Table, check_formulas, check_keys, table_headers
from derive.paper.model import Paper
from derive.paper.parts import Entry
from derive.paper.statement import Statement

MODEL_KEYS = ("title", "text", "routes", "notation", "given", "parameter", "statement")
_PROSE = ("title", "text", "section", "cite", "argue", "source", "otherwise")
_WORDS = ("id", "name", "from", "route", "kind", "tune", "large", "unless")
_NUMBERS = ("default", "formula")
_PARTS = ("parameter", "take", "constant", "step", "bound")
_WAYS = {
    "constant": {
        "formula": ("range", "any", "given", "when", "kind"),
        "solves": ("let", "range", "any", "given", "when", "kind"),
        "minimize": ("over", "large", "given", "let"),
        "fixed_point": ("over", "large", "given", "let"),
    },
    "step": {
        "show": ("given", "integer", "let", "route", "when", "any", "use", "split", "substitute"),
        "cite": ("source", "route"),
        "argue": ("use", "route", "when"),
    },
}


def read_model(document: Table, text: str, path: Path) -> Paper:
    """A step that cannot be read costs only itself. Any other fault would change what later names mean."""
    return _Reader(text, path).paper(document)


def _check_value(key: str, value: Any, is_flag: bool) -> None:
    if is_flag or key in (*_PROSE, *_WORDS):
        if not isinstance(value, bool if is_flag else str):
            raise InputError("expected true or false" if is_flag else "expected text in quotes", (key,))
    elif key in ("notation", "equations") and not isinstance(value, dict):
        raise InputError("expected a table of texts", (key,))
    elif key in (*_NUMBERS, "solves") and isinstance(value, list):
        raise InputError("expected one formula, or a table with one for each route", (key,))
    if not (is_flag or key in _PARTS):
        by_name = isinstance(value, dict) and key in ("formula", "solves", "notation", "equations")
        for item in value.values() if by_name else [value]:
            if by_name and isinstance(item, list):
                raise InputError("expected text in quotes", (key,))
            check_formulas(key, str(item) if key in _NUMBERS and type(item) is int else item)


def _checked(table: Table, required: tuple[str, ...], optional: tuple[str, ...], flag: str = "") -> Table:
    check_keys(table, (*required, *optional), required)
    for key, value in table.items():
        _check_value(key, value, key == flag)
    return dict(table)


def _way(kind: str, table: Table) -> tuple[str, Table]:
    """Which kind of constant or step a table is, and its checked fields."""
    ways = _WAYS[kind]
    check_keys(table, ["name", "text", *ways, *(key for keys in ways.values() for key in keys)])
    found = [key for key in ways if key in table]
    if len(found) != 1:
        raise InputError(f"a {kind} has exactly one of the keys {', '.join(ways)}")
    way = found[0]
    needs = {"cite": ("source",), "fixed_point": ("over",)}.get(way, ())
    return way, _checked(table, ("name", way, *needs), (*ways[way], *("text",) * (way not in _PROSE)))


def _add_parameter(owner: Paper | Statement, table: Table) -> None:
    optional = ("range", "text", "integer", "default", *["unless"] * isinstance(owner, Paper))
    owner.parameter(**_checked(table, ("name",), optional, flag="integer"))


def _add_take(statement: Statement, table: Table) -> None:
    fields = _checked(table, ("from", "names"), ("when",))
    statement.take(fields.pop("from"), **fields)


def _add_constant(statement: Statement, table: Table) -> None:
    way, fields = _way("constant", table)
    name, source = fields.pop("name"), fields.pop(way)
    if way in ("minimize", "fixed_point"):
        from derive.solve import rates

        text, over = fields.pop("text", ""), fields.pop("over", ())
        solve: Any = rates.rate if way == "minimize" else rates.fixed_point
        statement.rate(name, solve(source, over, name=name, **fields), text)
        return
    if way == "solves":
        from derive.paper.derivation import solve_for

        let = fields.pop("let", ())
        equations = source if isinstance(source, dict) else {"": source}
        source = {route: solve_for(name, equation, let) for route, equation in equations.items()}
    statement.constant(name, source, **fields)


def _add_step(statement: Statement, table: Table) -> None:
    way, fields = _way("step", table)
    add: Any = {"show": statement.step, "cite": statement.cite, "argue": statement.argue}[way]
    add(fields.pop("name"), fields.pop(way), **fields)


def _add_bound(statement: Statement, table: Table) -> None:
    optional = ("given", "text", "otherwise", "route", "tune", "lower", "beside")
    statement.bound(**_checked(table, ("failure",), optional, flag="lower"))


class _Reader:
    def __init__(self, text: str, path: Path) -> None:
        self.path, self.headers, self.met = path, table_headers(text.split("\n")), Counter[str]()

    def tables(self, parent: Table, header: str) -> Iterator[tuple[Table, int | None]]:
        """The tables under one [[header]], each with its line if it has a header of its own."""
        tables = parent.get(header.rpartition(".")[2], [])
        if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise InputError(f"begin each of these with [[{header}]], in double brackets", (str(self.path),))
        lines = [number for number, found in self.headers if found == header]
        for table in tables:
            self.met[header] += 1
            yield table, lines[self.met[header] - 1] if self.met[header] <= len(lines) else None

    @contextmanager
    def at(self, line: int | None, table: Table) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            label = [str(table[key]) for key in ("id", "name") if key in table]
            raise error.within(f"{self.path}:{line}" if line else str(self.path), *label) from None

    def paper(self, document: Table) -> Paper:
        with self.at(None, {}):
            fields: Table = {
                key: document[key]
                for key in ("title", "text", "routes", "notation", "given")
                if key in document
            }
            given = _checked(fields, (), MODEL_KEYS).get("given", [])
            fields.pop("given", None)
            paper = Paper(**{"title": self.path.name, **fields}, file=str(self.path))
            paper.assume(given)
        for table, line in self.tables(document, "parameter"):
            with self.at(line, table):
                _add_parameter(paper, table)
        for table, line in self.tables(document, "statement"):
            self.statement(paper, table, line)
        return paper

    def statement(self, paper: Paper, table: Table, line: int | None) -> None:
        with self.at(line, table):
            fields = _checked(table, ("id",), ("title", "text", "section", "given", "equations", *_PARTS))
            heading = {key: fields[key] for key in ("id", "title", "text", "section") if key in fields}
            statement, given = paper.statement(**heading), fields.get("given", [])
            statement.assume(given)
            for number, text in fields.get("equations", {}).items():
                statement.equation(number, text)
        declare = {
            "parameter": _add_parameter,
            "take": _add_take,
            "constant": _add_constant,
            "bound": _add_bound,
        }
        for part, add in declare.items():
            for inner, inner_line in self.tables(table, f"statement.{part}"):
                with self.at(inner_line or line, inner):
                    add(statement, inner)
        for index, (step, step_line) in enumerate(self.tables(table, "statement.step"), 1):
            try:
                _add_step(statement, step)
            except InputError as error:
                statement.complete = False
                name = f"{statement.id}/{step.get('name', index)}"
                paper.entries.append(Entry(name, error, str(self.path), step_line or line))
