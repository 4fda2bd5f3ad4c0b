"""What to tell a reader about an outcome, as text mixed with formulas, for any medium."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from derive.errors import suggestion
from derive.formula.claim import Claim
from derive.formula.text_doubts import constrained_constant
from derive.formula.tree import Expr, variable
from derive.paper.outcome import Outcome
from derive.paper.parts import Status
from derive.paper.statement import Statement
from derive.search.explain import Line, Part, explain
from derive.search.result import Result, Verdict


def _line(*parts: Part) -> Line:
    return Line(0, parts)


def _point(point: Mapping[str, Expr]) -> Sequence[Part]:
    return [part for name, value in point.items() for part in (", ", variable(name), " = ", value)][1:]


def unconstrained(claim: Claim) -> list[str]:
    """The variables of `show` that are in no hypothesis. After a refutation, one is often a typo."""
    mentioned = set(claim.integer).union(*(hypothesis.variables for hypothesis in claim.hypotheses))
    return sorted(claim.conclusion.variables - mentioned)


def _typo_hints(claim: Claim) -> Iterator[Line]:
    loose = unconstrained(claim)
    others = {*claim.variables, *dict(claim.let)}.difference(loose)
    for name in loose:
        yield _line(
            f"note: '{name}' is in no hypothesis, so it may be any real number{suggestion(name, others)}"
        )


def _counterexample(result: Result) -> Iterator[Line]:
    if result.witness:
        yield _line("at ", *_point(result.witness))
    if result.undefined is not None:
        yield _line(result.undefined, " has no real value")
    for side, value in zip(result.claim.show.sides, result.sides, strict=False):
        if str(side) != value:
            yield _line(side, f" = {value}")
    yield from _typo_hints(result.claim)


def _as_lines(text: str) -> list[Line]:
    return [Line((len(line) - len(line.lstrip())) // 2, (line.strip(),)) for line in text.splitlines()]


def _solved(answer: object) -> list[Line]:
    from derive.solve.existence import EventualProblem, Existence  # `derive verify` loads no search

    if isinstance(answer, Existence) and answer.established:
        lead = ["holds for "] * isinstance(answer.problem, EventualProblem)
        return [_line(*lead, relation) for relation in answer.established]
    return _as_lines(str(answer))


def findings(outcome: Outcome) -> list[Line]:
    """What the verdict comes with."""
    if not (result := outcome.result):
        return _as_lines(outcome.reason) if outcome.answer is None else _solved(outcome.answer)
    lines: list[Line] = []
    if result.verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
        lines += _counterexample(result)
    elif result.verdict == Verdict.VACUOUS:
        lines.append(_line("the hypotheses contradict each other, so the claim says nothing"))
    elif result.verdict == Verdict.TESTED:
        lines.append(_line(f"not proved; admissible points tried: {result.points:,}, and it held at each"))
    for constant in dict.fromkeys(filter(None, map(constrained_constant, result.claim.given))):
        lines.append(_line("note: ", constant, " is the constant; a variable needs another name"))
    if result.reason:
        lines.append(_line(result.reason))
    if outcome.proved_range:
        lines += [_line("proved where ", condition) for condition in outcome.proved_range]
    elif outcome.proved_range is not None:
        lines.append(_line("no part of the range was proved"))
    return lines


def reasoning(outcome: Outcome) -> list[Line]:
    """The proofs; or, for a claim that is only tested, how far the search came."""
    told = outcome.result.explanation if outcome.result else ()
    lines = list(told) or [line for proof in outcome.proofs for line in explain(proof)]
    if result := outcome.result:
        if result.open_goal:
            lines.append(_line(f"open goal: {result.open_goal}"))
        if result.tightest:
            lines.append(_line("the gap is smallest at ", *_point(result.tightest)))
        lines += [_line(f"proved where {part}") for part in result.proved_part]
        if result.verdict == Verdict.TESTED and not result.proved_part:
            lines.append(_line("no part of the range was proved"))
    return lines


def standing(statement: Statement, verdicts: Mapping[str, str]) -> tuple[Status, str]:
    """A statement's status, and the words for it, which tell what was not checked from what is open."""
    status = statement.status(verdicts)
    if statement.complete and not statement.steps:
        return status, "it has no steps, so it is not checked"
    if status == Status.STEPS_PROVED:
        below = [s for id in statement.foundations for s in statement.paper[id].steps if s.claim]
        if all(verdicts.get(step.name, Verdict.PROVED) == Verdict.PROVED for step in below):
            skipped = dict.fromkeys(step.statement for step in below if step.name not in verdicts)
            return status, f"steps proved; rests on {', '.join(skipped)}, not checked in this run"
    return status, str(status)
