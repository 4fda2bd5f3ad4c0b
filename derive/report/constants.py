"""Constants and their ranges as a table for people, JSON lines, CSV or LaTeX. Decimals round outwards."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from derive.formula.latex.printer import to_latex
from derive.formula.latex.text import escape
from derive.formula.tree import Relation, variable
from derive.paper.constants import ConstantValue, Extreme, Number, safe_text
from derive.paper.parts import Constant
from derive.report.tables import csv_text, decimal_to_latex, latex_table
from derive.report.terminal import printable

TABLE_DIGITS = 7
LONGEST_SECOND_FORMULA = 70


def identity(constant: Constant) -> dict[str, str]:
    fields = {"statement": constant.statement, "route": constant.route, "name": constant.name}
    return fields | {"formula": str(constant.closed_form)}


def _ends(lower: Number | None, upper: Number | None, digits: int = 10) -> tuple[str | None, str | None]:
    if lower is None or upper is None:
        return None, None
    return safe_text(lower, "down", digits), safe_text(upper, "up", digits)


def _extremes(value: ConstantValue) -> dict[str, Extreme]:
    found = {"least": value.least, "greatest": value.greatest} if value.varies or value.outside else {}
    return {label: extreme for label, extreme in found.items() if extreme}


def _notes(value: ConstantValue) -> list[str]:
    notes = value.obstacles
    if value.unset and not value.outside:
        notes.append(f"set {', '.join(value.unset)} for a value")
    notes += [f"degenerates: tends to {e.lower} {e.place}" for e in _extremes(value).values() if e.degenerate]
    return [
        note for note in (*notes, "" if value.tight else "not narrowed further in the time allowed") if note
    ]


def _fields(value: ConstantValue) -> dict[str, Any]:
    fields: dict[str, Any] = identity(value.constant)
    fields["lower"], fields["upper"] = _ends(value.lower, value.upper)
    for label, extreme in _extremes(value).items():
        lower, upper = _ends(extreme.lower, extreme.upper)
        fields[label] = {"lower": lower, "upper": upper, **extreme.place.to_json()}
    optional = {
        "definition": str(value.constant.formula),
        "given": [*map(str, value.constant.given)],
        "unset": value.unset,
        "outside": [breach.hypothesis for breach in value.outside],
        "degenerate": any(extreme.degenerate for extreme in _extremes(value).values()),
        "message": "; ".join(_notes(value)),
    }
    return fields | {key: field for key, field in optional.items() if field}


def as_json(values: Sequence[ConstantValue]) -> str:
    return "".join(json.dumps(_fields(value)) + "\n" for value in values)


def as_csv(values: Sequence[ConstantValue]) -> str:
    ends = [(label, end) for label in ("least", "greatest") for end in ("lower", "upper", "where")]
    header = ["statement", "route", "name", "formula", "lower", "upper", *map("_".join, ends), "message"]
    rows = []
    for value in values:
        fields = _fields(value)
        for label, extreme in _extremes(value).items():
            fields |= {
                f"{label}_{k}": cell for k, cell in (fields[label] | {"where": str(extreme.place)}).items()
            }
        rows.append([fields.get(key) or "" for key in header])
    return csv_text(header, rows)


def _span(lower: Number | None, upper: Number | None) -> str:
    low, high = _ends(lower, upper, TABLE_DIGITS)
    return f"= {low}" if low == high else f"in [{low}, {high}]"


def _lines(value: ConstantValue) -> Iterator[str]:
    constant = value.constant
    forms = [str(constant.formula), str(constant.closed_form)]
    forms = [*dict.fromkeys(forms)] if len(forms[1]) <= LONGEST_SECOND_FORMULA else forms[:1]
    if constant.formula is variable(constant.name) and (setting := constant.settings.get(constant.name)):
        forms = [str(setting.value)]
        heading = f"{constant.name} = {setting.value}" if setting.value else str(setting)
        heading += ", as set"
    else:
        heading = " = ".join([constant.name, *forms])
    heading += f"  for {', '.join(map(str, constant.given))}" * bool(constant.given)
    yield heading + (f"    [{label}]" if (label := constant.route_label) else "")
    fixed = value.lower is not None and not value.varies
    if fixed and (span := _span(value.lower, value.upper)) != f"= {forms[-1]}":
        yield f"    {span}"
    yield from (f"    {note}" for note in _notes(value) if not note.startswith("set "))
    if value.outside and value.least:
        yield "    on the part within the hypotheses:"
    if value.maybe_undefined and _extremes(value):
        yield "    where it has one:"
    for label, extreme in _extremes(value).items():
        yield f"    {label:8} {_span(extreme.lower, extreme.upper)}  {extreme.place}".rstrip()


def as_table(values: Sequence[ConstantValue]) -> str:
    lines = []
    for statement, group in groupby(values, lambda value: value.constant.statement):
        members = list(group)
        used = {n: s for v in members for n, s in v.constant.settings.items() if n in v.constant.bears_on}
        unset = sorted({name for value in members for name in value.unset})
        remarks = [", ".join(map(str, used.values())), unset and f"not set: {', '.join(unset)}"]
        remark = "; ".join(str(part) for part in remarks if part)
        lines += ["", statement + (f"  ({remark})" if remark else "")]
        lines += [f"  {line}" for value in members for line in _lines(value)]
    return "".join(printable(line) + "\n" for line in lines[1:])


def as_latex(values: Sequence[ConstantValue], notation: Mapping[str, str]) -> str:
    rows = []
    for value in values:
        constant, (lower, upper) = value.constant, _ends(value.lower, value.upper, TABLE_DIGITS)
        name = variable(constant.name)
        formula = to_latex(
            name if constant.formula is name else Relation.of(name, "==", constant.formula), notation
        )
        given = ", ".join(f"${to_latex(condition, notation)}$" for condition in constant.given)
        cells = [
            escape(constant.statement),
            escape(constant.route_label),
            f"${formula}$" + f" for {given}" * bool(given),
        ]
        if lower and upper:
            rows.append([*cells, decimal_to_latex(lower), decimal_to_latex(upper)])
        else:
            note = escape("; ".join(_notes(value)))
            rows.append([*cells, rf"\multicolumn{{2}}{{p{{5cm}}}}{{\raggedright\footnotesize {note}}}"])
    settings = dict.fromkeys(str(s) for value in values for s in value.constant.settings.values())
    return latex_table(["statement", "route", "constant", "at least", "at most"], rows, ", ".join(settings))
