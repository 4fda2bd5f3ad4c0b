"""A supremum as a formula of some parameters: read off from examples, then proved for all values."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, call, number, variable
from derive.formula.tree import replace as put
from derive.kernel.context import context
from derive.kernel.goal import Fact, ProofError, fact
from derive.kernel.paths import Tail
from derive.kernel.terms import canonical
from derive.numeric.arrays import evaluate
from derive.search.counterexample import find_counterexample
from derive.search.prover import find_proof
from derive.search.region import ABOVE, BELOW, isolate
from derive.solve.approach import Path
from derive.solve.attainment import plainest
from derive.solve.closed_form import significant
from derive.solve.landscape import Landscape
from derive.solve.place import Place
from derive.solve.stationary import stationary_value
from derive.solve.supremum import Bounded, Enclosure, reach

if TYPE_CHECKING:
    from derive.kernel.proof import Proof

REGIMES = 4


def examples(
    landscape: Landscape, parameters: Sequence[str], seed: int, above: Expr | None = None, digits: int = 6
) -> Iterator[dict[Expr, Expr]]:
    """Unremarkable values of the parameters, at which the height can exceed `above`.

    Each is wrapped in abs(), which nothing folds away, so that it can be told from other numbers afterwards.
    """
    cloud = landscape.cloud(seed)
    values = np.array([cloud[name] for name in parameters])
    with np.errstate(all="ignore"):
        real = np.array([[name not in landscape.integer] for name in parameters])
        plain = real & (np.abs(values * 2520 - np.rint(values * 2520)) < 0.05)
        oddness = (np.abs(np.log(np.abs(values) + 1e-9) - 0.6 - ~real) + 9 * plain).sum(axis=0)
        if above:
            excess, error = evaluate(landscape.height - above, cloud)
            oddness[~(excess > 4 * error)] = np.inf
    for column in np.argsort(oddness, kind="stable")[: np.isfinite(oddness).sum()]:
        sizes = [call("abs", number(significant(Fraction(abs(x)), digits))) for x in values[:, column]]
        signed = [-size if x < 0 else size for size, x in zip(sizes, values[:, column], strict=True)]
        yield dict(zip(map(variable, parameters), signed, strict=True))


class _Generaliser:
    def __init__(
        self, landscape: Landscape, whole: Landscape, parameters: Sequence[str], seconds: float, seed: int
    ) -> None:
        self.landscape, self.whole, self.parameters, self.seed = landscape, whole, parameters, seed
        self.deadline = monotonic() + 0.95 * seconds
        self.proofs: list[Proof] = []
        # With every hypothesis, as a formula is claimed only where the range is not empty.
        self.tail = Tail(whole.hypotheses, whole.integer, self.proves)
        self.known = context(self.tail.outside)

    @property
    def left(self) -> float:
        return max(0.0, self.deadline - monotonic())

    def proves(self, needed: Fact) -> bool:
        claim = self.whole.claim(Relation.of(needed.term, needed.operator, number(0)))
        if find_counterexample(claim, self.left / 10, self.seed, False):
            return False
        proof = find_proof(claim, self.left / 8, self.seed)
        self.proofs += filter(None, [proof])
        return bool(proof)

    def _rounded(self, name: str, value: Expr) -> Expr:
        """A peak with no formula only gives a bound, for which the digits of one example are clutter."""
        term = canonical(value)
        ends = [canonical(end.value) for link in self.landscape.plan.links for end in isolate(link, name)]
        clutter = term.op == "num" and term.value.denominator > 1000 and term not in ends
        return number(significant(term.value, 1)) if clutter else value

    def _symbolic(self, path: Path, example: dict[Expr, Expr]) -> Path:
        """The path with parameters in place of their values, and formulas for its stationary variables."""
        back = {value: name for name, value in example.items()}
        formulas = {name: put(formula, back) for name, formula in path.formulas.items()}
        limits = {name: put(end, back) if isinstance(end, Expr) else end for name, end in path.limits.items()}
        peak = path.at(path.time) | {name.name: value for name, value in example.items()}
        free = [name for name, formula in formulas.items() if not formula.variables and not limits]
        solved: dict[str, Expr] = {}
        height = self.landscape.height
        for name in reversed(formulas):
            height = height if name in free else put(height, {variable(name): formulas[name]})
        for name in sorted(free, key=lambda name: formulas[name] is number(1)):
            root = (
                None if name in self.landscape.integer else stationary_value(height, name, peak, self.known)
            )
            solved = {name: root or self._rounded(name, formulas[name])} | solved
            height = put(height, {variable(name): solved[name]})
        ordered = solved | {name: formula for name, formula in formulas.items() if name not in solved}
        path = replace(path, formulas=ordered, limits=limits, loose=frozenset())
        still = {n.name: plainest(x, known=self.known) for n, x in path.closed.items() if n.name in solved}
        return replace(path, formulas=ordered | still)

    def _clamped(self, path: Path) -> Iterator[Path]:
        """The path, and then with its variables held back at the ends of their ranges."""
        yield path
        for operators in (BELOW, ABOVE, BELOW + ABOVE):
            formulas = dict(path.formulas)
            for name in formulas.keys() - path.limits.keys():
                for bound in (bound for link in self.landscape.plan.links for bound in isolate(link, name)):
                    if bound.operator in operators and bound.value.variables <= set(self.parameters):
                        formulas[name] = call(
                            "min" if bound.operator in BELOW else "max", formulas[name], bound.value
                        )
            yield replace(path, formulas=formulas)

    def candidate(self, example: dict[Expr, Expr]) -> tuple[Expr | int, Path, bool] | None:
        """A value, the path to it, and whether that is certified for all values of the parameters."""
        region = self.landscape
        if not (reached := reach(region.fixing(example), self.left / 4, self.seed)):
            return None
        symbolic = self._symbolic(reached.path, example)
        trials = [(path, region.hypotheses) for path in self._clamped(symbolic)] + [(symbolic, ())]
        for path, hypotheses in trials:
            with suppress(ProofError):
                end = self.tail.limit_along(path.closed, region.height, hypotheses, region.integer)
                value = plainest(end, known=self.known) if isinstance(end, Expr) else end
                return value, path, hypotheses == region.hypotheses
        return None


def _largest(values: Sequence[Expr]) -> Expr:
    return tidy(canonical(call("max", *values))) if len(values) > 1 else values[0]


def maximise_in_terms_of(
    landscape: Landscape,
    parameters: Sequence[str],
    bounded: Bounded | None,
    seconds: float,
    seed: int,
    whole: Landscape | None = None,
) -> Enclosure:
    """Without `bounded`, only the lower end is sought.

    That end holds for the values of the parameters that occur in the landscape, or in a `whole` around it.
    """
    if undefined := find_counterexample(landscape.region, seconds / 10, seed, False):
        return Enclosure(undefined=undefined)
    search = _Generaliser(landscape, whole or landscape, parameters, seconds, seed)
    values: list[Expr] = []
    certain: dict[Expr, Place] = {}  # the values that are reached for all values of the parameters
    for _ in range(REGIMES):
        example = next(examples(landscape, parameters, seed, _largest(values) if values else None), None)
        if not (candidate := example and search.candidate(example)):
            break
        value, path, certified = candidate
        if not isinstance(value, Expr):
            if certified and value > 0:
                return Enclosure(math.inf, math.inf, path.place, tuple(search.proofs), True)
            bounded = None
            break
        if value in values:
            break
        values.append(value)
        certain |= {value: path.place} if certified else {}
    proof = find_proof(bounded(_largest(values)), search.left, seed) if bounded and values else None
    if proof and len(values) > 1:
        # One formula, held back at the ends of the range, often covers the others.
        for value in certain:
            if search.proves(fact(canonical(value - _largest(values)), ">=")):
                values, certain = [value], {value: certain[value]}
                break
    return Enclosure(
        _largest([*certain]) if certain else -math.inf,
        _largest(values) if proof else math.inf,
        Place.one_of(certain.values()),
        (*search.proofs, *filter(None, [proof])),
        tight=bool(proof) and len(certain) == len(values),
    )
