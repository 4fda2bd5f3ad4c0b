"""The least or greatest value of an unknown for which a claim holds."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from derive.errors import InputError
from derive.formula.claim import Claim, restated
from derive.formula.latex.printer import to_latex
from derive.formula.reading import Formula
from derive.formula.tree import NEGATED, Expr, Relation, number, variable
from derive.kernel.witness import is_admissible
from derive.numeric.arrays import Points, approximate
from derive.search.counterexample import find_counterexample
from derive.search.plan import links_of, variables_of
from derive.search.prover import find_proof
from derive.search.region import ABOVE, BELOW, domain_conditions, isolate, solve
from derive.search.result import Verdict
from derive.search.sampling import sample_claim
from derive.solve.definedness import definedness
from derive.solve.extrema import ExtremumProblem, solve_extremum
from derive.solve.landscape import SAMPLES, Landscape
from derive.solve.parametric import maximise_in_terms_of
from derive.solve.place import Place
from derive.solve.problem import Answer, Problem, variables_named
from derive.solve.supremum import Bounded, Enclosure, emptiness, maximise, negative
from derive.solve.threshold import beyond, edge_from, has_safe_end, threshold, within_range
from derive.solve.workable import is_coupled, workable_value


@dataclass(frozen=True, init=False)
class BestProblem(Problem):
    """An unknown that has no hypothesis, and would make the claim undefined at 0, is taken to be positive."""

    unknown: str
    in_terms_of: tuple[str, ...]

    def __init__(self, claim: Claim, unknown: Formula, in_terms_of: Formula = ()) -> None:
        names, parameters = (
            variables_named(claim, "unknown", unknown),
            variables_named(claim, "in_terms_of", in_terms_of),
        )
        if len(names) != 1 or names[0] in parameters:
            raise InputError("expected one name that is not also a parameter", ("unknown",))
        alone = variable(names[0])
        free = not any(names[0] in hypothesis.variables for hypothesis in claim.hypotheses)
        if free and any(
            link[0].variables == {names[0]} for link, _ in domain_conditions(*claim.conclusion.sides)
        ):
            claim = restated(claim, None, Relation.of(alone, ">", number(0)))
        vars(self).update(setting=claim, unknown=names[0], in_terms_of=parameters)

    def __str__(self) -> str:
        return f"best {self.unknown} in {self.setting}"


@dataclass(frozen=True, kw_only=True)
class Best(Answer):
    """The claim is proved at `upper` for the least value, and at `lower` for the greatest.

    The verdict is `refuted` if no value will do. `place` is where the claim is hardest to satisfy.
    If it holds only on an interval, this is the left end of that, and `right_end` is the other.
    """

    problem: BestProblem
    least: bool = True
    is_threshold: bool = False  # it is proved for all values beyond, and may hold at some short of it too
    always: bool = False  # the claim is proved for every admissible value
    right_end: Best | None = None
    restrictions: tuple[Relation, ...] = ()  # it is the best only where some admissible point meets these

    @property
    def kind(self) -> str:
        return "least" if self.least else "greatest"

    def to_json(self) -> dict[str, Any]:
        fields = {"unknown": self.problem.unknown, "kind": self.kind, "threshold": self.is_threshold}
        interval = {"right_end": self.right_end.enclosure_to_json()} if self.right_end is not None else {}
        where = {"restrictions": [*map(str, self.restrictions)]} if self.restrictions else {}
        return super().to_json() | fields | {"always": self.always} | interval | where

    @property
    def _where(self) -> str:
        plain = all(r.variables <= set(self.problem.in_terms_of) for r in self.restrictions)
        return "where " if plain else "where some point has "

    def __str__(self) -> str:
        name, safe = self.problem.unknown, self.upper if self.least else self.lower
        if self.obstacle:
            return self.obstacle
        if self.always:
            return f"the claim holds for every admissible {name}"
        if self.verdict == Verdict.REFUTED:
            return f"no admissible {name} will do: the claim fails {self.place or 'everywhere'}"
        if self.right_end is not None:
            return self._as_interval(self.right_end)
        lines = [self.stating("threshold" if self.is_threshold else f"{self.kind} {name}")]
        if self.restrictions:
            lines[0] = f"{self._where}{' and '.join(map(str, self.restrictions))}: {lines[0]}"
        if isinstance(safe, Expr):
            where = (
                f"for every {beyond(name, self.least, safe)}"
                if self.is_threshold
                else f"with {name} = {safe}"
            )
            lines.append(f"the claim holds {where}")
        if self.place:
            fails = name in self.place.values or name in self.place.limits
            lines.append(f"it {'fails' if fails else 'is tightest'} {self.place}")
        if self.verdict == Verdict.TESTED:
            lines.append("no closer bound was proved in the time allowed")
        return "\n".join(lines)

    def _as_interval(self, right: Best) -> str:
        name, low, high = self.problem.unknown, self.upper, right.lower
        where = f"with {name} = {low}" if low == high else f"for {low} <= {name} <= {high}"
        lines = [f"the claim holds {where}"]
        for end, label in ((self, "left end"), (right, "right end")):
            elsewhere = {*end.place.values, *end.place.limits} - {name}
            lines.append(end.stating(label) + (f"; beyond that it fails {end.place}" if elsewhere else ""))
        if self.verdict == Verdict.TESTED:
            lines.append("no closer bound was proved in the time allowed")
        return "\n".join(lines)

    def _repr_latex_(self) -> str:
        name = to_latex(variable(self.problem.unknown))
        if self.verdict == Verdict.REFUTED:
            return rf"$\text{{no }} {name} \text{{ will do}}$"
        if self.right_end is not None:
            ends = (self, "left"), (self.right_end, "right")
            return ", ".join(end.stating_in_latex(rf"\text{{{side} end}}") for end, side in ends)
        met = r",\ ".join(map(to_latex, self.restrictions))
        where = rf"\text{{{self._where}}} {met}:\quad " * bool(met)
        return self.stating_in_latex(
            rf"{where}\text{{{'threshold for' if self.is_threshold else self.kind} }} {name}"
        )


def _solved_for(claim: Claim, name: str, cloud: Points) -> tuple[bool, Expr] | None:
    """The claim as `name >= formula` (True) or `name <= formula` (False). This is a guess."""
    if is_coupled(claim, name) or len(claim.conclusion.links) > 1:
        return None

    def sign(expr: Expr) -> int:
        values = approximate(expr, cloud)
        return int((values > 1e-9).any()) - int((values < -1e-9).any())

    solution = solve(claim.conclusion.links[0], name, sign)
    if not (solution.complete and len(solution.bounds) == 1 and solution.bounds[0].operator in ABOVE + BELOW):
        return None
    return solution.bounds[0].operator in ABOVE, solution.bounds[0].value


def _in_terms_of(
    parameters: tuple[str, ...],
    whole: Landscape,
    domain: tuple[Relation, ...],
    bounded: Bounded,
    seconds: float,
    seed: int,
) -> Enclosure:
    """The claim asks nothing of the unknown outside `domain`, which some parameters may leave empty."""
    deadline, landscape = monotonic() + seconds, whole.assuming(*domain)
    found = maximise_in_terms_of(landscape, parameters, bounded, seconds, seed, whole)
    if found.tight or not domain:
        return found
    narrower = maximise_in_terms_of(landscape, parameters, bounded, deadline - monotonic(), seed)
    better = narrower.tight or (found.lower == -math.inf and narrower.lower != -math.inf)
    return replace(narrower, restrictions=domain) if better else found


def _where_defined(
    problem: BestProblem, least: bool, found: Enclosure, seconds: float, seed: int
) -> Enclosure:
    """The upper end stands only with a proof that it has a value for all values of the parameters."""
    end = found.upper if isinstance(found.upper, Expr) else found.lower
    if not (isinstance(end, Expr) and end.variables):
        return found
    formula = end if least else negative(end)
    proof, failure = definedness(problem.setting, formula, seconds, seed)
    if failure:
        at = Place({name: x for name, x in (failure.witness or {}).items() if name in formula.variables})
        raise InputError(
            f"the formula {formula} for {problem.unknown} has no value {at}: "
            "narrow the range of the parameters",
            ("in_terms_of",),
        )
    return (
        replace(found, proofs=(*found.proofs, proof))
        if proof
        else replace(found, upper=math.inf, tight=False)
    )


def _by_formula(
    problem: BestProblem, least: bool, needed: Expr, seconds: float, seed: int
) -> Enclosure | None:
    """The extreme of the value that the claim needs at each point. None if the unknown may not take it."""
    claim, name, deadline = problem.setting, problem.unknown, monotonic() + seconds
    links = links_of(claim.hypotheses)
    own = [Relation.of(*link) for link in links if name in variables_of(link)]
    others = [Relation.of(*link) for link in links if name not in variables_of(link)]
    domain = tuple(
        dict.fromkeys(
            Relation.of(*link)
            for link, _ in domain_conditions(needed)
            if link[1] == "!=" and link[0].variables
        )
    )
    whole = Landscape(needed if least else -needed, tuple(others), frozenset(claim.integer))
    landscape = whole.assuming(*domain)

    def bounded(bound: Expr) -> Claim:
        value = bound if least else negative(bound)
        if name in claim.integer:
            return restated(claim, None, beyond(name, least, value))
        at_value = claim.conclusion.replace({variable(name): value})
        return whole.claim(at_value)

    if problem.in_terms_of:
        found = _in_terms_of(problem.in_terms_of, whole, domain, bounded, 0.8 * seconds, seed)
        found = _where_defined(problem, least, found, (deadline - monotonic()) / 2, seed)
    else:
        found = maximise(landscape, bounded, 0.9 * seconds, seed)
    left, operator, right = claim.conclusion.links[0]
    short = Relation.of(variable(name), "<" if least else ">", needed)
    necessity = find_proof(
        landscape.assuming(*own, short).claim(Relation.of(left, NEGATED[operator], right)),
        deadline - monotonic(),
        seed,
    )
    if necessity:
        found = replace(found, proofs=(*found.proofs, necessity))
    else:
        found = replace(found, lower=-math.inf, tight=False)
    found = found if least else found.negated()
    allowed = Claim(Relation.of(variable(name), "==", variable(name)), own)
    ends = [end for end in (found.lower, found.upper) if isinstance(end, Expr) and not end.variables]
    if found.undefined or (own and not all(is_admissible(allowed, {name: end}) for end in ends)):
        return None
    safe = found.upper if least else found.lower
    if isinstance(safe, Expr) and safe.variables:
        # A threshold may lie short of the unknown's range, but not past it.
        far = BELOW if least else ABOVE
        limits = [c for c in own if any(end.operator in far for end in isolate(c.links[0], name))]
        for condition in limits if name in claim.integer else own:
            within = whole.claim(condition.replace({variable(name): safe}))
            if not find_proof(within, deadline - monotonic(), seed):
                raise InputError(
                    f"the formula {safe} for {name} could not be shown to meet {condition}: "
                    "drop that hypothesis, or narrow the range of the parameters",
                    ("in_terms_of",),
                )
    return found


def _stated(problem: BestProblem, least: bool, found: Enclosure, **more: Any) -> Best:
    verdict = Verdict.PROVED if found.tight else Verdict.TESTED
    if found.lower == found.upper == (math.inf if least else -math.inf):
        verdict = Verdict.REFUTED
    ends: dict[str, Any] = {"lower": found.lower, "upper": found.upper, "place": found.place}
    ends["restrictions"] = found.restrictions
    return Best(problem=problem, verdict=verdict, least=least, proofs=found.proofs, **ends, **more)


def _always(problem: BestProblem, least: bool, found: Enclosure, seconds: float, seed: int) -> Best:
    """The best value is then the end of the unknown's own range."""
    name = problem.unknown
    alone = restated(problem.setting, Relation.of(variable(name), "<=", number(0)))
    end = solve_extremum(ExtremumProblem("inf" if least else "sup", name).with_setting(alone), seconds, seed)
    found = replace(found, lower=end.lower or -math.inf, upper=end.upper or math.inf)
    return _stated(problem, least, found, is_threshold=True, always=True)


def _between_failures(problem: BestProblem, seconds: float, seed: int) -> Best:
    """The claim may fail towards both ends of the unknown's range, and still hold in between."""
    claim, name, deadline = problem.setting, problem.unknown, monotonic() + seconds
    if not (trial := workable_value(claim, name, seconds / 2, seed)):
        reason = f"no {name} was proved to work, nor was it shown that none does"
        return Best(problem=problem, verdict=Verdict.UNKNOWN, reason=reason, lower=-math.inf, upper=math.inf)
    if trial.value is None:
        return _stated(problem, True, Enclosure(math.inf, math.inf, trial.place, trial.proofs))
    left = edge_from(claim, name, trial.value, True, (deadline - monotonic()) / 2, seed)
    right = edge_from(claim, name, trial.value, False, deadline - monotonic(), seed)
    proofs = (*trial.proofs, *left.proofs, *right.proofs)
    if left.upper == -math.inf and right.lower == math.inf:
        return _always(problem, True, replace(left, proofs=proofs), deadline - monotonic(), seed)
    if left.upper == -math.inf or right.lower == math.inf:
        least = right.lower == math.inf
        return _stated(problem, least, replace(left if least else right, proofs=proofs), is_threshold=True)
    both = replace(left, proofs=proofs, tight=left.tight and right.tight)
    other = _stated(problem, False, right, is_threshold=True)
    return _stated(problem, True, both, is_threshold=True, right_end=other)


def _by_threshold(problem: BestProblem, seconds: float, seed: int) -> Best:
    claim, name, deadline = problem.setting, problem.unknown, monotonic() + seconds
    safe_end = next((up for up in (True, False) if has_safe_end(claim, name, up, seconds / 10, seed)), None)
    least = safe_end is not False
    share = 0.25 if safe_end is None else 1.0
    found = threshold(claim, name, least, share * (deadline - monotonic()), seed)
    far = math.inf if least else -math.inf
    if found.lower == found.upper == -far:
        return _always(problem, least, found, deadline - monotonic(), seed)
    found = within_range(claim, name, least, found, seed)
    # That there is no threshold says nothing against the values short of the end.
    if found.lower == found.upper == far or (safe_end is None and found.upper == far):
        return _between_failures(problem, deadline - monotonic(), seed)
    return _stated(problem, least, found, is_threshold=True)


def _answer(problem: BestProblem, seconds: float, seed: int) -> Best:
    claim, name, deadline = problem.setting, problem.unknown, monotonic() + seconds
    total = Expr("add", claim.conclusion.sides)
    if undefined := find_counterexample(Landscape.within(claim, total).region, seconds / 10, seed, False):
        return Best(problem=problem, verdict=Verdict.UNDEFINED, failure=undefined)
    cloud = sample_claim(claim, SAMPLES, seed)
    if not len(cloud[name]):
        proof = emptiness(claim, seconds, seed)
        return Best(
            problem=problem,
            verdict=Verdict.VACUOUS if proof else Verdict.UNKNOWN,
            proofs=(proof,) if proof else (),
        )
    solved = _solved_for(claim, name, cloud) if problem.in_terms_of or name not in claim.integer else None
    if solved and (found := _by_formula(problem, *solved, deadline - monotonic(), seed)):
        return _stated(problem, solved[0], found, is_threshold=name in claim.integer)
    if problem.in_terms_of:
        raise InputError(f"a formula for {name} needs a claim that can be solved for it", ("in_terms_of",))
    return _by_threshold(problem, deadline - monotonic(), seed)


def solve_best(problem: BestProblem, seconds: float = 10.0, seed: int = 0) -> Best:
    """In this process, stopping itself after about `seconds` with the enclosure so far."""
    started = monotonic()
    return replace(_answer(problem, seconds, seed), seconds=monotonic() - started)
