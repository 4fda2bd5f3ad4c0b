"""What `--explain` prints, for a result from Python."""

from __future__ import annotations

from derive.errors import InputError
from derive.paper.outcome import Outcome
from derive.report.findings import findings, reasoning
from derive.search.result import Result
from derive.solve.problem import Answer


def explain(result: Result | Outcome | Answer) -> str:
    """The proof in words, the counterexample with each side's value, or how far the search came."""
    if isinstance(result, Result):
        # A copy, as the result of `prove` is false unless it is proved.
        result = Outcome("", result.verdict, answer=Result(**vars(result)))
    elif isinstance(result, Answer):
        result = Outcome("", result.verdict, answer=result)
    elif not isinstance(result, Outcome):
        raise InputError(f"expected one result or outcome, not {type(result).__name__}")
    return "\n".join("  " * line.depth + str(line) for line in findings(result) + reasoning(result))
