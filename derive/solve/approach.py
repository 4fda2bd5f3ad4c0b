"""Turn a peak found in doubles into an exact point, or a path to an end of the region. Untrusted."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from time import monotonic
from typing import Any

import numpy as np
from flint import arb, ctx

from derive.formula.tidy import tidy
from derive.formula.tree import Expr, call, number, variable
from derive.formula.tree import replace as put
from derive.kernel.goal import ProofError
from derive.kernel.paths import TIME, Tail
from derive.kernel.terms import canonical
from derive.kernel.witness import is_admissible
from derive.numeric.arrays import approximate
from derive.numeric.point import Evaluator, Undecided, Undefined, settle
from derive.search.plan import Step
from derive.search.region import domain_conditions, isolate
from derive.solve.closed_form import closed_form, significant, simple_fraction
from derive.solve.landscape import Landscape
from derive.solve.newton import newton_step
from derive.solve.place import Bound, Place

PRECISIONS = (768, 6144)  # bits
LATE = 10**60  # a path is judged at this time, or later if the peak is already further out
EARLY = number(10**9)  # for functions that Arb gives up on further out
CAREFUL, BOLD = 1e-32, 1e-6  # the share of the height that one simplification may lose
_SCALE = "scale of "  # begins the name of an added variable
_PLAIN = tuple(map(number, (Fraction(1), Fraction(0), Fraction(1, 2), Fraction(2), Fraction(-1))))


@dataclass(frozen=True)
class Path:
    """Each variable as a formula of TIME and of the variables before it; a point, if TIME is absent."""

    formulas: dict[str, Expr]
    limits: dict[str, Bound]  # where the moving variables tend
    loose: frozenset[str]  # the variables whose values are only approximate
    time: Expr  # at which `height` was taken
    height: Any = None  # an exact arb
    end: Expr | int | None = None  # the height's certified limit, if the kernel finds one; 1 is infinite

    @property
    def closed(self) -> dict[Expr, Expr]:
        """Each variable as a formula of TIME alone."""
        values: dict[Expr, Expr] = {}
        for name, formula in self.formulas.items():
            values[variable(name)] = put(formula, values)
        return values

    def at(self, time: Expr) -> dict[str, Expr]:
        return {name.name: put(value, {TIME: time}) for name, value in self.closed.items()}

    @property
    def place(self) -> Place:
        fixed = {name: value for name, value in self.closed.items() if not value.variables}

        def shown(formula: Expr) -> Expr:
            term = canonical(put(formula, fixed))
            rough = self.loose and term.op == "num" and term.value.denominator > 1000
            return number(significant(term.value, 9)) if rough else tidy(term)

        stay = (
            name for name in sorted(self.formulas) if not (name in self.limits or name.startswith(_SCALE))
        )
        values = {name: shown(self.formulas[name]) for name in stay}
        limits = {
            name: shown(end) if isinstance(end, Expr) else end for name, end in sorted(self.limits.items())
        }
        return Place(values, limits, bool(self.loose))


class _Refiner:
    def __init__(
        self, landscape: Landscape, start: dict[str, Expr], fixed: Collection[str], loss: float
    ) -> None:
        self.landscape, self.loss = landscape, loss
        self.steps = {step.name: step for step in landscape.plan.steps}
        self.point = {name: float(approximate(start[name], {})[0]) for name in self.steps}
        sizes = (abs(math.log10(abs(x))) for x in self.point.values() if 0 < abs(x) < math.inf)
        time = number(max(LATE, 10 ** int(max(sizes, default=0) + 30)))
        given = {name: canonical(start[name]) for name in self.steps}
        edges = {name: edge for name, step in self.steps.items() if (edge := self._on_edge(step))}
        for exact in (edges, {}):
            loose = frozenset(name for name, x in given.items() if x.op == "num") - {*exact, *fixed}
            self.path = Path(given | exact, {}, loose, time)
            if measured := self._no_lower(self.path, 0):
                self.path = measured
                break

    @property
    def _loose(self) -> list[str]:
        return [name for name in self.path.formulas if name in self.path.loose]

    def _on_edge(self, step: Step) -> Expr | None:
        point = {name: np.array([x]) for name, x in self.point.items()}
        closed = [b.value for b in (*step.lower, *step.upper) if "=" in b.operator and not step.integer]
        for edge in (*step.roots, *closed):
            if math.isclose(approximate(edge, point)[0], self.point[step.name], rel_tol=1e-13):
                return edge
        return None

    def _height(self, path: Path) -> Any:
        def accurate(at: Evaluator) -> Any:
            ball = arb(at.value(self.landscape.height))
            if ball.rel_accuracy_bits() < 200 and not (ctx.prec == PRECISIONS[-1] and ball.rad() < 1e-300):
                raise Undecided
            return ball.lower()

        try:
            return settle(accurate, {**path.formulas, TIME.name: path.time}, None, PRECISIONS)
        except (Undecided, Undefined):
            return None

    def _with_end(self, path: Path) -> Path:
        region = self.landscape
        with suppress(ProofError):
            return replace(
                path, end=Tail().limit_along(path.closed, region.height, region.hypotheses, region.integer)
            )
        return path

    def _no_lower(self, path: Path, loss: float) -> Path | None:
        """The path with its height, if it is admissible and loses at most this share of the height so far."""
        if self.path.end == 1:
            return found if (found := self._with_end(replace(path, end=None))).end == 1 else None
        new, old = self._height(path), self.path.height
        if new is None or not (old is None or new >= old - abs(old) * loss):
            return None
        allowed = is_admissible(self.landscape.region, path.at(path.time), (128, *PRECISIONS))
        return replace(path, height=new, end=None) if allowed else None

    def _take_first(self, paths: Iterable[Path], loss: float) -> None:
        self.path = next(filter(None, (self._no_lower(path, loss) for path in paths)), self.path)

    def _pinned(self, name: str, formula: Expr, limit: Bound | None = None) -> Path:
        limits = {other: end for other, end in self.path.limits.items() if other != name}
        limits |= {} if limit is None else {name: limit}
        formulas = self.path.formulas | {name: formula}
        return replace(self.path, formulas=formulas, limits=limits, loose=self.path.loose - {name})

    def _landmarks(self, name: str) -> list[Expr]:
        """Where something happens to a real variable, in terms of those before it."""
        if name not in self.steps or name in self.landscape.integer:
            return []
        step, earlier = self.steps[name], list(self.steps)[: list(self.steps).index(name)]
        links = [*self.landscape.plan.links, *(link for link, _ in domain_conditions(self.landscape.height))]
        holes = [
            b.value for link in links if link[1] == "!=" for b in isolate((link[0], "==", link[2]), name)
        ]
        marks = [*(bound.value for bound in (*step.lower, *step.upper)), *step.edges, *holes, number(0)]
        return [m for m in dict.fromkeys([*marks, *map(variable, earlier)]) if m.variables <= set(earlier)]

    def _exact_values(self, name: str) -> Iterator[Expr]:
        yield from _PLAIN
        yield from self._landmarks(name)
        if name not in self.landscape.integer:
            value = self.path.formulas[name].value
            yield from filter(None, (closed_form(value, digits) for digits in (24, 13)))
            if (near := simple_fraction(value, 7)) is not None:
                yield number(near)

    def pin(self) -> None:
        """Give exact values to the variables that can take them."""
        for name in self._loose:
            self._take_first((self._pinned(name, value) for value in self._exact_values(name)), self.loss)

    def _motions(self, name: str) -> Iterator[Path]:
        marks, whole = self._landmarks(name), name in self.landscape.integer
        if not whole and (near := simple_fraction(significant(self.path.formulas[name].value, 8), 6)):
            marks.append(number(near))
        for speed in (TIME, TIME**3, number(2) ** TIME if whole else call("exp", TIME)):
            for far, limit in ((speed, math.inf), (-speed, -math.inf)):
                yield self._pinned(name, far, limit)
                if speed is TIME and not self.path.limits:
                    yield replace(self._pinned(name, far, limit), time=EARLY)
            for mark in dict.fromkeys(marks) if speed.op != "exp" else [number(0)]:
                for step in (number(1) / speed, -number(1) / speed):
                    yield (path := self._pinned(name, mark + step, mark))
                    if speed is TIME and {name, mark.name} <= self.path.loose:
                        # Two variables can also meet where the later one is.
                        yield replace(path, formulas=path.formulas | {mark.name: self.path.formulas[name]})

    def _scalings(self) -> Iterator[Path]:
        """The variables that are very large or small, all at once, each as a multiple of a power of time."""
        values = {name: self.path.formulas[name].value for name in self._loose}
        logs = {n: math.log(abs(x.numerator)) - math.log(x.denominator) for n, x in values.items() if x}
        extreme = {name: size for name, size in logs.items() if abs(size) > 7}
        if len(extreme) < 2 or self.path.limits:
            return
        leader = max(extreme, key=lambda name: (name in self.landscape.integer, abs(extreme[name])))
        for denominator in (1, 2, 3, 5):
            path = self.path
            for name, size in extreme.items():
                power = Fraction(size / abs(extreme[leader])).limit_denominator(denominator)
                share = Fraction(math.exp(max(-99, min(99, size - power * abs(extreme[leader])))))
                scale, sign = _SCALE + name, 1 if values[name] > 0 else -1
                path = replace(
                    path,
                    formulas={scale: number(sign * share)}
                    | path.formulas
                    | {name: variable(scale) * TIME**power},
                    limits=path.limits | {name: sign * math.inf if power > 0 else number(0)},
                    loose=path.loose - {name} | ({scale} if name != leader else set()),
                )
            yield path

    def move(self) -> None:
        """Send variables to an end, a hole or infinity, where that is no lower. Slower paths come first."""
        self._take_first(self._scalings(), BOLD)
        for name in (name for name, step in self.steps.items() if not step.roots):
            for path in self._motions(name) if self.path.end != 1 else ():
                # A variable that the height lacks may go on to a faster path, which leaves others more room.
                idle = name in self.path.limits and name not in self.landscape.height.variables
                exact = name not in self.path.loose and not idle
                if (moved := self._no_lower(path, -1e-12 if exact else self.loss)) and not (
                    exact and moved.height == self.path.height
                ):
                    self.path = self._with_end(moved)
                elif (
                    path.formulas[name] is TIME
                    and self.path.height is not None
                    and self._height(path) is None
                ):
                    # The height may have outgrown every number, as exp(exp(x)) does.
                    self.path = (
                        far if (far := self._with_end(replace(path, end=None))).end == 1 else self.path
                    )
                if self.path.end == 1:
                    return

    def _shifted(self, shifts: dict[str, Fraction]) -> Path:
        moved = {name: number(self.path.formulas[name].value + shift) for name, shift in shifts.items()}
        return replace(self.path, formulas=self.path.formulas | moved)

    def polish(self) -> None:
        """Newton's method in the loose real variables, and strides in the integers."""
        if self.path.height is None or self.path.end == 1:
            return
        names = [name for name in self._loose if name not in self.landscape.integer]
        converged = False
        for _ in range(5 if names else 0):
            point = {name: self.path.formulas[name].value for name in names}
            shifts = newton_step(lambda move: self._height(self._shifted(move)), point)
            if not shifts or not (better := self._no_lower(self._shifted(shifts), 0)):
                break
            self.path = better
            if converged := all(
                0 < abs(shift) * 10**20 <= abs(point[name]) for name, shift in shifts.items()
            ):
                break
        for name in self._loose:
            if name in self.landscape.integer or (self.landscape.plan.unsolved and not converged):
                self._stride(name)

    def _stride(self, name: str) -> None:
        """Stride on with ever shorter steps: among integers, or up to the edge of an unsolved hypothesis."""
        size = abs(self.path.formulas[name].value)
        if name in self.landscape.integer:
            steps = [Fraction(1 << bits) for bits in range(size.numerator.bit_length(), -1, -1)]
        else:
            steps = [size / 2**bits for bits in range(4, 100)]
        for step in (way * size for size in steps for way in (1, -1)):
            height = self._height(moved := self._shifted({name: step}))
            if height is not None and height > self.path.height:
                self._take_first([moved], 0)

    def finished(self) -> Path:
        """Drop the digits of loose variables that add nothing to the height as it is reported."""
        whole = self.landscape.integer
        for name in (name for name in self._loose if name not in whole):
            value = self.path.formulas[name].value
            self._take_first(
                (self._shifted({name: significant(value, k) - value}) for k in (3, 9, 16)), 1e-14
            )
        path = replace(self.path, loose=self.path.loose - whole)
        return self._with_end(path) if path.limits and path.end is None else path


def approach(
    landscape: Landscape, start: dict[str, Expr], fixed: Collection[str], deadline: float
) -> tuple[Path, Any] | None:
    """A point or path from `start`, and the greatest height met on the way, to many digits."""
    best: tuple[Path, Any] | None = None
    with ctx.workprec(PRECISIONS[0]):
        # A bold pass gets past a flat top, where no one variable can be made exact without loss.
        for loss in (CAREFUL, BOLD):
            refiner = _Refiner(landscape, start, fixed, loss)
            for stage in (refiner.polish, refiner.pin, refiner.move) * 2 + (refiner.pin,):
                if monotonic() < deadline:
                    stage()
            height = refiner.path.height
            if height is not None and (not best or height >= best[1] - abs(best[1]) * CAREFUL):
                best = refiner.finished(), height
            if best and (not best[0].loose or best[0].end == 1):
                break
    return best
