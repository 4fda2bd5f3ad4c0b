"""An outcome as one line of JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from derive.formula.claim import Claim
from derive.formula.tree import Expr
from derive.paper.outcome import ERROR, Outcome
from derive.report.findings import reasoning, unconstrained
from derive.search.result import Result


def _point(point: Mapping[str, Expr] | None) -> dict[str, str] | None:
    return None if point is None else {name: str(value) for name, value in point.items()}


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _result_fields(result: Result) -> dict[str, Any]:
    return {
        "claim": str(result.claim),
        "witness": _point(result.witness),
        "sides": result.sides or None,
        "undefined": result.undefined and str(result.undefined),
        "unconstrained": (result.witness and unconstrained(result.claim)) or None,
        "points": result.points or None,
        "tightest": _point(result.tightest),
        "open_goal": result.open_goal or None,
        "proved_part": result.proved_part or None,
        "reason": result.reason or None,
    }


def json_line(outcome: Outcome, explain: bool = False) -> str:
    step = outcome.step
    fields = _present({"name": outcome.name, "statement": outcome.statement, "verdict": outcome.verdict})
    if outcome.result:
        fields |= _present(_result_fields(outcome.result))
    elif outcome.answer is not None:
        fields |= outcome.answer.to_json() | fields
    elif outcome.item is not None and not isinstance(outcome.item, Claim):
        # A problem whose solver was stopped still has the keys of its kind.
        fields |= dict.fromkeys(outcome.item.ANSWER_KEYS)
    proved_range = outcome.proved_range
    extras = {
        "error" if outcome.verdict == ERROR else "reason": outcome.reason or None,
        "proved_range": None if proved_range is None else list(map(str, proved_range)),
        "route": (step and step.route) or None,
        "source": (step and step.source) or None,
        "text": step.text if step and not step.claim else None,
        "explanation": ["  " * line.depth + str(line) for line in reasoning(outcome)] if explain else None,
        "file": outcome.file or None,
        "line": outcome.line,
        "cached": outcome.cached or None,
        "seconds": round(outcome.seconds, 4),
    }
    return json.dumps(fields | _present(extras))
