"""Read the [[claim]], [[extremum]] and [[rate]] entries of a TOML file. A bad entry costs only itself."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.paper.parts import Entry
from derive.paper.storage import parse_toml

Table = dict[str, Any]
Earlier = Mapping[str, Entry]

# Accepted in any entry, and ignored.
ANNOTATIONS = ("family", "truth", "witness", "source", "note", "value", "exponent", "log_exponent", "at")
_HEADER = re.compile(r"""\s*\[\[\s*["']?([\w.-]+)["']?\s*\]\]\s*(#.*)?""")
# What TOML makes of \beta, \frac, \theta, \nu and \rho between double quotes.
_EATEN_BACKSLASH = re.compile(r"[\b\f]|\t(heta|au|imes|frac|ilde|ext|an)|\n(u|eq?)(?![a-z])|\r[a-z]")


def check_keys(table: Mapping[str, Any], known: Collection[str], required: Collection[str] = ()) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"unknown key '{key}'{suggestion(key, known)}")
    for key in required:
        if key not in table:
            raise InputError(f"the key '{key}' is missing")


def check_formulas(key: str, value: Any) -> None:
    named = isinstance(value, dict) and key in ("let", "substitute")
    for item in value.values() if named else value if isinstance(value, list) else [value]:
        if not (isinstance(item, str) or (named and type(item) is int)):
            raise InputError("expected text in quotes, or a list of such texts", (key,))
        if _EATEN_BACKSLASH.search(str(item)):
            raise InputError(
                "TOML has read a backslash as an escape; write LaTeX between single quotes", (key,)
            )


def _lemma(name: str, earlier: Earlier) -> Claim:
    if name not in earlier:
        raise InputError(f"'{name}' is no earlier claim{suggestion(name, earlier)}", ("use",))
    if not isinstance(lemma := earlier[name].item, Claim):
        problem = "could not be read" if isinstance(lemma, InputError) else "is not a claim"
        raise InputError(f"'{name}' {problem}", ("use",))
    return lemma


def _claim(fields: Table, earlier: Earlier) -> Claim:
    names = fields.pop("use", [])
    return Claim(**fields, use=[_lemma(n, earlier) for n in ([names] if isinstance(names, str) else names)])


def _extremum(fields: Table, earlier: Earlier) -> Any:
    from derive.solve.extrema import ExtremumProblem

    if ("sup" in fields) == ("inf" in fields):
        raise InputError("give either 'sup' or 'inf'")
    if "sup" in fields:
        return ExtremumProblem("sup", fields.pop("sup"), **fields)
    return ExtremumProblem("inf", fields.pop("inf"), **fields)


def _rate(fields: Table, earlier: Earlier) -> Any:
    from derive.solve.rates import RateProblem

    return RateProblem(**fields)


@dataclass(frozen=True)
class _Kind:
    build: Callable[[Table, Earlier], Any]
    required: tuple[str, ...]
    optional: tuple[str, ...]


ENTRY_KINDS = {
    "claim": _Kind(_claim, ("show",), ("use", "split", "substitute")),
    "extremum": _Kind(_extremum, (), ("sup", "inf", "in_terms_of")),
    "rate": _Kind(_rate, ("minimize",), ("over", "large")),
}


def table_headers(lines: list[str]) -> list[tuple[int, str]]:
    """The line number and kind of each [[kind]]. tomllib keeps no positions."""
    return [(number, found[1]) for number, line in enumerate(lines, 1) if (found := _HEADER.fullmatch(line))]


def _build(kind: _Kind, table: Table | InputError, name: str, earlier: Earlier) -> Any:
    if isinstance(table, InputError):
        raise table
    formulas = ("given", "integer", "let", *kind.required, *kind.optional)
    check_keys(table, ("name", *formulas, *ANNOTATIONS), kind.required)
    if type(table.get("name", "")) not in (str, int):
        raise InputError("expected text in quotes", ("name",))
    if name in earlier:
        first = earlier[name].line
        raise InputError(f"duplicate name: {f'line {first}' if first else 'an earlier entry'} has it too")
    fields = {key: table[key] for key in formulas if key in table}
    for key, value in fields.items():
        check_formulas(key, value)
    return kind.build({"name": name, **fields}, earlier)


def read_entries(document: Table, text: str, path: Path) -> list[Entry]:
    """The entries of a parsed file, in the order of its `text`. Its other keys are left to the caller."""
    headers = table_headers(text.split("\n"))
    found: list[tuple[int | None, str, int, Any]] = []
    for kind in (key for key in document if key in ENTRY_KINDS):
        tables = document[kind]
        if not (isinstance(tables, list) and all(isinstance(t, dict | InputError) for t in tables)):
            raise InputError(f"begin each {kind} with [[{kind}]], in double brackets", (str(path),))
        lines = [number for number, header in headers if header == kind]
        for index, table in enumerate(tables):
            found.append((lines[index] if len(lines) == len(tables) else None, kind, index + 1, table))
    entries: list[Entry] = []
    earlier: dict[str, Entry] = {}
    for line, kind, ordinal, table in sorted(found, key=lambda place: place[0] or 0):
        written = table.get("name", "") if isinstance(table, dict) else ""
        name = str(written).strip() or f"{kind}-{ordinal}"
        try:
            item = _build(ENTRY_KINDS[kind], table, name, earlier)
        except InputError as error:
            item = error
        entries.append(Entry(name, item, str(path), line))
        earlier.setdefault(name, entries[-1])
    return entries


def parse_document(text: str, path: Path) -> Table:
    """A TOML file. If it holds only entries, one with broken syntax becomes an InputError in its place."""
    try:
        return parse_toml(text, path)
    except InputError:
        lines = text.split("\n")
        headers = table_headers(lines)
        if not headers or any(kind not in ENTRY_KINDS for _, kind in headers):
            raise
    document = parse_toml("\n".join(lines[: headers[0][0] - 1]), path)
    tables: dict[str, list[Table | InputError]] = {}
    for (start, kind), (end, _) in pairwise([*headers, (len(lines) + 1, "")]):
        # The empty lines keep the line numbers in tomllib's message right.
        piece = "\n" * (start - 1) + "\n".join(lines[start - 1 : end - 1]) + "\n"
        try:
            parsed = parse_toml(piece, path)
            check_keys(parsed, [kind])
            tables.setdefault(kind, []).extend(parsed[kind])
        except InputError as error:
            tables.setdefault(kind, []).append(InputError(error.cause))
    check_keys(document, document.keys() - tables.keys())
    return document | tables
