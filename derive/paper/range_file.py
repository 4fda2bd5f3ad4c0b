"""A TOML file that keeps the settings, statements, route and grid of a `derive constants` run."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.paper.claim_file import check_keys
from derive.paper.settings import Setting, read_settings
from derive.paper.storage import parse_toml, read_source


@dataclass(frozen=True)
class RangeFile:
    settings: dict[str, Setting] = field(default_factory=dict)
    statements: tuple[str, ...] = ()
    route: str | None = None
    grid: dict[str, int] = field(default_factory=dict)  # points for each parameter; "" stands for all others


def _read(document: dict[str, Any]) -> RangeFile:
    check_keys(document, ["set", "statements", "route", "grid"])
    statements, route, grid = document.get("statements", []), document.get("route"), document.get("grid", {})
    statements = [statements] if isinstance(statements, str) else statements
    grid = grid if isinstance(grid, dict) else {"": grid}
    if not isinstance(document["set"], dict):
        raise InputError('expected a table, with lines such as alpha = "1/2..4"', ("set",))
    if not (isinstance(statements, list) and all(isinstance(id, str) for id in statements)):
        raise InputError("expected a list of statement ids", ("statements",))
    if not isinstance(route, str | None):
        raise InputError("expected a route's name", ("route",))
    if not all(type(count) is int for count in grid.values()):
        raise InputError("expected a number of points, or a table with one for each parameter", ("grid",))
    return RangeFile(read_settings(document["set"]), tuple(statements), route, grid)


def read_range_file(path: Path) -> RangeFile | None:
    """None if this is a TOML file of another kind: only a range file has a [set] table."""
    document = parse_toml(read_source(path), path)
    try:
        return _read(document) if "set" in document else None
    except InputError as error:
        raise error.within(str(path)) from None
