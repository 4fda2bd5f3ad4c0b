"""Claims that something exists: a constant, as in "A is at most of the order of B", or a large enough n."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING, Any

from derive.errors import InputError
from derive.formula.claim import Claim, restated
from derive.formula.latex.printer import Notation, to_latex
from derive.formula.reading import Formula
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, call, number, subexpressions, variable
from derive.formula.tree import replace as put
from derive.kernel.terms import canonical
from derive.numeric.arrays import approximate
from derive.search.counterexample import find_counterexample, is_inhabited
from derive.search.plan import links_of, variables_of
from derive.search.prover import find_proof
from derive.search.region import ABOVE, BELOW, constant_sign, isolate
from derive.search.result import Result, Verdict
from derive.search.sampling import sample_claim
from derive.solve.definedness import definedness, has_value
from derive.solve.landscape import SAMPLES, Landscape
from derive.solve.parametric import examples, maximise_in_terms_of
from derive.solve.problem import Answer, Problem, variables_named
from derive.solve.supremum import Bounded, Enclosure, emptiness, maximise, reach
from derive.solve.threshold import beyond, failing_region, threshold
from derive.solve.workable import is_coupled

if TYPE_CHECKING:
    from derive.kernel.proof import Proof

SECONDS_FOR_A_SIGN = 0.2
_ZERO = number(0)


def _dependence(subject: str, names: tuple[str, ...]) -> str:
    return f" (the {subject} may depend on {', '.join(names)})" if names else ""


def _names_to_latex(names: tuple[str, ...], notation: Notation | None) -> str:
    return ", ".join(to_latex(variable(name), notation) for name in names)


@dataclass(frozen=True, init=False)
class OrderProblem(Problem):
    """`A <= B` or `B >= A` stands for A <= C*B, with some C > 0 that depends only on `depends_on`."""

    depends_on: tuple[str, ...]
    both_ways: bool

    def __init__(self, claim: Claim, depends_on: Formula = (), both_ways: bool = False) -> None:
        if claim.show.operators not in (("<=",), (">=",)):
            raise InputError("an order is compared between two formulas, by <= or >=")
        vars(self).update(
            setting=claim, depends_on=variables_named(claim, "depends_on", depends_on), both_ways=both_ways
        )

    def __str__(self) -> str:
        ((left, operator, right),) = self.setting.show.links
        sign = "≍" if self.both_ways else "≲" if operator == "<=" else "≳"
        return f"{left} {sign} {right}{self.conditions}{_dependence('constant', self.depends_on)}"

    def to_latex(self, notation: Notation | None = None) -> str:
        ((left, operator, right),) = self.setting.show.links
        sign = r"\asymp" if self.both_ways else r"\lesssim" if operator == "<=" else r"\gtrsim"
        index = f"_{{{_names_to_latex(self.depends_on, notation)}}}" * bool(self.depends_on)
        return f"{to_latex(left, notation)} {sign}{index} {to_latex(right, notation)}"


@dataclass(frozen=True, init=False)
class EventualProblem(Problem):
    """The claim holds once `large` is past a threshold that depends only on `depends_on`."""

    large: str
    depends_on: tuple[str, ...]

    def __init__(self, claim: Claim, large: Formula, depends_on: Formula = ()) -> None:
        names, parameters = (
            variables_named(claim, "large", large),
            variables_named(claim, "depends_on", depends_on),
        )
        if len(names) != 1 or names[0] in parameters:
            raise InputError("expected one name, on which its own threshold does not depend", ("large",))
        vars(self).update(setting=claim, large=names[0], depends_on=parameters)

    def __str__(self) -> str:
        return f"{self.setting}, once {self.large} is large enough{_dependence('threshold', self.depends_on)}"

    def to_latex(self, notation: Notation | None = None) -> str:
        large = rf"\text{{for }} {to_latex(variable(self.large), notation)} \text{{ large enough}}"
        given = rf"\text{{, depending on }} {_names_to_latex(self.depends_on, notation)}"
        return rf"{to_latex(self.setting.show, notation)} \quad {large}" + given * bool(self.depends_on)


@dataclass(frozen=True, kw_only=True)
class Existence(Answer):
    """`proved`: `upper` is a constant or threshold that works, and `established` says so in full.
    Where the two ways of a comparison have no proved constant in common, `upper` is infinite.
    `refuted`: none does, as the path `place` or the point of `failure` shows."""

    problem: OrderProblem | EventualProblem
    established: tuple[Relation, ...] = ()

    def to_json(self) -> dict[str, Any]:
        key = "constant" if isinstance(self.problem, OrderProblem) else "threshold"
        found = str(self.upper) if self.verdict == Verdict.PROVED and self.upper != math.inf else None
        return super().to_json() | {key: found, "established": [*map(str, self.established)]}

    def __str__(self) -> str:
        order = isinstance(self.problem, OrderProblem)
        if self.verdict == Verdict.PROVED:
            lead = "" if order else "holds for "
            return (
                "\n".join(f"{lead}{relation}" for relation in self.established) or "holds with no threshold"
            )
        if self.verdict == Verdict.REFUTED and self.place:
            why = "no constant will do: the ratio is unbounded" if order else "no threshold will do: it fails"
            return f"{why} {self.place}"
        return self.obstacle or f"no {'constant' if order else 'threshold'} was proved in the time allowed"

    def _repr_latex_(self) -> str:
        return rf"${self.problem.to_latex()} \qquad \textbf{{{self.verdict}}}$"


def _generous_formulas(claim: Claim, parameters: tuple[str, ...], seed: int) -> Iterator[Expr]:
    """Ever larger formulas, which blow up wherever a parameter nears an open end of its range."""
    cloud = sample_claim(claim, SAMPLES, seed)
    signed = [(variable(name), bool((cloud[name] >= 0).all())) for name in parameters]
    parts = [x if positive else call("abs", x) for x, positive in signed]
    for link in links_of(claim.hypotheses):
        if link[1] in ("<", ">", "!=") and frozenset() < variables_of(link) <= set(parameters):
            gap = link[2] - link[0] if link[1] in BELOW else link[0] - link[2]
            parts.append(number(1) / (gap if link[1] in ABOVE + BELOW else call("abs", gap)))
    size = tidy(canonical(Expr("add", (number(2), *parts))))
    yield from (
        size,
        size**2,
        number(100) * size**4,
        call("exp", size),
        call("exp", size**2),
        call("exp", size**4),
    )


def _examples(landscape: Landscape, parameters: tuple[str, ...], seed: int) -> Iterator[dict[Expr, Expr]]:
    return islice(examples(landscape, parameters, seed, digits=2), 0, 900, 300)


def _values_at(point: Result, names: Iterable[str]) -> dict[Expr, Expr]:
    return {variable(name): value for name, value in (point.witness or {}).items() if name in names}


def _unbounded(landscape: Landscape, fixed: dict[Expr, Expr], seconds: float, seed: int) -> Enclosure | None:
    """A path to infinity on which these variables stay fixed."""
    reached = reach(landscape.fixing(fixed), seconds, seed)
    if not reached or reached.value != math.inf:
        return None
    values, place = {name.name: _unwrapped(value) for name, value in fixed.items()}, reached.path.place
    return Enclosure(math.inf, math.inf, replace(place, values=values | place.values))


@dataclass(frozen=True)
class _FormulaSearch:
    """For a bound on the height of `landscape` that is a formula of the parameters."""

    claim: Claim
    landscape: Landscape
    parameters: tuple[str, ...]
    bounded: Bounded
    seed: int

    def _if_defined(self, formula: Expr, proofs: tuple[Proof, ...], deadline: float) -> Enclosure | None:
        """Where the formula has no value, there is often no bound at all."""
        if not formula.variables:
            return Enclosure(upper=formula, proofs=proofs)
        proof, failure = definedness(self.claim, formula, (deadline - monotonic()) / 2, self.seed)
        if failure:
            fixed = _values_at(failure, self.parameters)
            return _unbounded(self.landscape, fixed, (deadline - monotonic()) / 4, self.seed)
        return Enclosure(upper=formula, proofs=(*proofs, proof)) if proof else None

    def first_proved(self, formulas: Iterable[Expr], deadline: float) -> Enclosure | None:
        for formula in formulas:
            claim, share = self.bounded(formula), (deadline - monotonic()) / 2
            inhabited = is_inhabited(claim, self.seed)
            plausible = (
                share > 0 and inhabited and not find_counterexample(claim, share / 20, self.seed, True)
            )
            proof = find_proof(claim, share, self.seed) if plausible else None
            if proof and (found := self._if_defined(formula, (proof,), deadline)):
                return found
        return None

    def run(self, deadline: float) -> Enclosure:
        """A bound, or a path to infinity on which the parameters stay fixed."""
        landscape, parameters, seed = self.landscape, self.parameters, self.seed
        for example in _examples(landscape, parameters, seed):
            if path := _unbounded(landscape, example, (deadline - monotonic()) / 10, seed):
                return path
        sharp = maximise_in_terms_of(landscape, parameters, self.bounded, (deadline - monotonic()) / 3, seed)
        found = (
            self._if_defined(sharp.upper, sharp.proofs, deadline) if isinstance(sharp.upper, Expr) else None
        )
        generous = _generous_formulas(self.claim, parameters, seed)
        return found or self.first_proved(generous, deadline) or Enclosure()


def _unwrapped(value: Expr) -> Expr:
    """An example without the abs() that marks it."""
    marks = (part for part in subexpressions(value) if part.op == "abs" and part.args[0].op == "num")
    return tidy(canonical(put(value, {mark: number(abs(mark.args[0].value)) for mark in marks})))


def _concluded(
    problem: OrderProblem | EventualProblem, found: Enclosure, *established: Relation
) -> Existence:
    if found.undefined:
        return Existence(problem=problem, verdict=Verdict.UNDEFINED, failure=found.undefined)
    if found.lower == math.inf:
        return Existence(
            problem=problem, verdict=Verdict.REFUTED, lower=math.inf, upper=math.inf, place=found.place
        )
    verdict = Verdict.TESTED if found.upper == math.inf else Verdict.PROVED
    return Existence(
        problem=problem,
        verdict=verdict,
        lower=-math.inf,
        upper=found.upper,
        proofs=found.proofs,
        established=established,
    )


def _one_way(problem: OrderProblem, small: Expr, large: Expr, seconds: float, seed: int) -> Existence:
    claim, deadline = problem.setting, monotonic() + seconds
    top, bottom = claim.expand(Relation.of(small, "<=", large)).sides
    hopeless = restated(claim, Relation.of(small, "<=", _ZERO), Relation.of(large, "<=", _ZERO))
    if failure := find_counterexample(hopeless, seconds / 10, seed, False):
        return Existence(problem=problem, verdict=failure.verdict, failure=failure)

    @cache
    def positive(bound: Expr) -> Expr:
        if not bound.variables:
            return bound if constant_sign(bound) > 0 else number(1)
        # A constant that may be 0 can be raised, but only if it multiplies nothing negative.
        signs = (Relation.of(large, ">=", _ZERO), Relation.of(bound, ">", _ZERO))
        usable = (approximate(bound, sample_claim(claim, SAMPLES, seed)) >= 0).all() and any(
            find_proof(restated(claim, sign), SECONDS_FOR_A_SIGN, seed) for sign in signs
        )
        return bound if usable else call("max", bound, number(1))

    def inequality(bound: Expr) -> Relation:
        return Relation.of(small, "<=", large if positive(bound) is number(1) else positive(bound) * large)

    def bounded(bound: Expr) -> Claim:
        return restated(claim, inequality(bound))

    ratio = Landscape.within(claim, top / bottom).assuming(Relation.of(bottom, ">", _ZERO))
    found = maximise(
        ratio, bounded, (deadline - monotonic()) / (2 if problem.depends_on else 1), seed, sharp=False
    )
    if problem.depends_on and found.upper == math.inf and not found.undefined:
        found = _FormulaSearch(claim, ratio, problem.depends_on, bounded, seed).run(deadline)
    if not isinstance(found.upper, Expr):
        return _concluded(problem, found)
    return _concluded(problem, replace(found, upper=positive(found.upper)), inequality(found.upper))


def _order(problem: OrderProblem, seconds: float, seed: int) -> Existence:
    (left, operator, right), deadline = problem.setting.show.links[0], monotonic() + seconds
    small, large = (left, right) if operator == "<=" else (right, left)
    first = _one_way(problem, small, large, seconds / (1 + problem.both_ways), seed)
    if not problem.both_ways or first.verdict not in (Verdict.PROVED, Verdict.TESTED):
        return first
    second = _one_way(problem, large, small, deadline - monotonic(), seed)
    if not (isinstance(first.upper, Expr) and isinstance(second.upper, Expr)):
        return first if second.verdict == Verdict.PROVED else second
    both = replace(
        first, proofs=first.proofs + second.proofs, established=first.established + second.established
    )
    if first.upper is second.upper:
        return both
    # The larger constant serves both ways only if no side is negative.
    claims = (restated(problem.setting, Relation.of(side, ">=", _ZERO)) for side in (small, large))
    nonnegative = all(find_proof(claim, SECONDS_FOR_A_SIGN, seed) for claim in claims)
    return replace(both, upper=call("max", first.upper, second.upper) if nonnegative else math.inf)


def _require_growth(problem: EventualProblem, seconds: float, seed: int) -> None:
    """The parameters stay fixed as the variable grows, or any claim would hold past the end of its range."""
    claim, name, parameters = problem.setting, problem.large, problem.depends_on
    growth, trials = Landscape.within(claim, variable(name)), [dict[Expr, Expr]()]
    if parameters and is_coupled(claim, name):
        # The examples are rounded, and may all miss a narrow range.
        point = find_counterexample(restated(claim, Relation.of(_ZERO, ">", _ZERO)), seconds, seed, False)
        trials = [*_examples(growth, parameters, seed), *([_values_at(point, parameters)] if point else [])]
    reached = [far for fixed in trials if (far := reach(growth.fixing(fixed), seconds, seed))]
    if not reached or any(far.value != math.inf for far in reached):
        fixed = f" while {', '.join(parameters)} stay{'s' * (len(parameters) == 1)} fixed" * any(trials)
        raise InputError(f"the hypotheses do not seem to let {name} grow without bound{fixed}", ("large",))


def _undefined_for_ever(problem: EventualProblem, seconds: float, seed: int) -> Result | None:
    """A point at which a part without the large variable has no value, however far that grows."""
    claim, name = problem.setting, problem.large
    parts = [part for part in subexpressions(*claim.conclusion.sides) if name not in part.variables]
    defined = has_value(claim, Expr("add", (_ZERO, _ZERO, *parts)))
    if not ((failure := find_counterexample(defined, seconds, seed, False)) and failure.undefined):
        return None
    fixed = _values_at(failure, failure.undefined.variables.union(problem.depends_on))
    return failure if _unbounded(Landscape.within(claim, variable(name)), fixed, seconds, seed) else None


def _eventual(problem: EventualProblem, seconds: float, seed: int) -> Existence:
    claim, name, deadline = problem.setting, problem.large, monotonic() + seconds
    _require_growth(problem, seconds / 10, seed)
    if failure := _undefined_for_ever(problem, seconds / 10, seed):
        return _concluded(problem, Enclosure(undefined=failure))

    def bounded(bound: Expr) -> Claim:
        return restated(claim, None, beyond(name, True, bound))

    link, parameters = claim.conclusion.links[0], problem.depends_on
    search = _FormulaSearch(claim, failing_region(claim, link, variable(name)), parameters, bounded, seed)
    solved = [
        tidy(canonical(b.value))
        for b in isolate(link, name)
        if frozenset() < b.value.variables <= set(parameters)
    ]
    found = search.first_proved([*solved, *(value + 1 for value in solved)], deadline - seconds / 2)
    if not found:
        share = (deadline - monotonic()) * (0.2 if parameters else 0.7)
        found = threshold(claim, name, True, share, seed, sharp=False)
        if parameters and found.upper == math.inf:
            found = search.run(deadline)
    if found.upper == math.inf and found.lower != math.inf:
        found = search.first_proved((number(10**k) for k in (2, 9, 100)), deadline) or Enclosure()
    return _concluded(
        problem, found, *([beyond(name, True, found.upper)] if isinstance(found.upper, Expr) else [])
    )


def solve_existence(
    problem: OrderProblem | EventualProblem, seconds: float = 10.0, seed: int = 0
) -> Existence:
    """In this process, stopping itself after about `seconds`."""
    started = monotonic()
    if proof := emptiness(problem.setting, seconds / 2, seed):
        answer = Existence(problem=problem, verdict=Verdict.VACUOUS, proofs=(proof,))
    elif isinstance(problem, OrderProblem):
        answer = _order(problem, started + seconds - monotonic(), seed)
    else:
        answer = _eventual(problem, started + seconds - monotonic(), seed)
    return replace(answer, seconds=monotonic() - started)
