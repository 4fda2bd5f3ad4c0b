"""Set the real accuracy confidence function of a named family beside its bounds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from derive import InputError, Paper, evaluate, substitute

from .arguments import whole
from .estimate import Estimate, context, decimal_text
from .exact import exact_confidence
from .simulation import REPETITIONS, Progress, simulate
from .trials import FAMILIES, THEOREM_1_CONSTANTS, Bound, Family, Trial

MOST_POINTS = 1000
INTEGERS = ("n", "b", "cells")
Settings = Mapping[str, Any] | Iterable[str]


@dataclass(frozen=True)
class Row:
    """The probability at one choice of the parameters, and the bounds there."""

    parameters: Mapping[str, str]
    estimate: Estimate
    bounds: tuple[Bound, ...]

    @property
    def lower(self) -> Decimal | None:
        return max((b.value for b in self.bounds if b.lower and b.value is not None), default=None)

    @property
    def upper(self) -> Decimal | None:
        return min((b.value for b in self.bounds if not b.lower and b.value is not None), default=None)

    @property
    def violated(self) -> list[str]:
        """The bounds that the whole confidence interval lies beyond."""
        # A bound can be attained, and then rounding must not decide.
        low = context().multiply(self.estimate.low, Decimal("0.999999999"))
        high = context().multiply(self.estimate.high, Decimal("1.000000001"))
        known = ((bound, bound.value) for bound in self.bounds if bound.value is not None)
        return [bound.name for bound, value in known if (value > high if bound.lower else value < low)]

    def to_json(self) -> dict[str, Any]:
        """Numbers are strings, as they may be far below 1e-308. Bounds are rounded outwards."""
        estimate, value = self.estimate, self.estimate.probability
        return {
            "parameters": dict(self.parameters),
            "n": str(estimate.n),
            "lambda": f"{estimate.level:.12g}",
            "probability": None if value is None else decimal_text(value, 12),
            "interval": list(estimate.interval_text(12)),
            "method": estimate.method,
            "confidence": estimate.confidence,
            "hits": estimate.hits,
            "repetitions": estimate.repetitions,
            "lower": _outwards(self.lower, True, 12),
            "upper": _outwards(self.upper, False, 12),
            "bounds": {bound.name: _outwards(bound.value, bound.lower, 12) for bound in self.bounds},
            "violated": self.violated,
        }


def _outwards(value: Decimal | None, lower: bool, digits: int) -> str | None:
    return None if value is None else decimal_text(value, digits, ROUND_FLOOR if lower else ROUND_CEILING)


@dataclass(frozen=True)
class Experiment:
    """What `run_experiment` found. `swept` is the parameter that was given a range, or ""."""

    family: str
    swept: str
    rows: tuple[Row, ...]
    theta: float

    @property
    def title(self) -> str:
        return FAMILIES[self.family].title

    @property
    def fixed(self) -> dict[str, str]:
        """The parameters that all rows share."""
        first = self.rows[0].parameters
        return {name: x for name, x in first.items() if all(row.parameters[name] == x for row in self.rows)}

    @property
    def violated(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.violated))

    def _table(self) -> list[list[str]]:
        swept = [self.swept] * (self.swept not in ("", "lambda"))
        names = [bound.name for bound in self.rows[0].bounds]
        table = [[*swept, "lambda", "P(d >= lambda)", "method", *names]]
        for row in self.rows:
            bounds = [
                (_outwards(b.value, b.lower, 3) or "-") + " VIOLATED" * (b.name in row.violated)
                for b in row.bounds
            ]
            estimate = [f"{row.estimate.level:.4g}", str(row.estimate), row.estimate.method]
            table.append([*(row.parameters[name] for name in swept), *estimate, *bounds])
        return table

    def _heading(self) -> str:
        return f"{self.title}: " + ", ".join(f"{name} = {value}" for name, value in self.fixed.items())

    def _verdict(self) -> str:
        confidence = min(row.estimate.confidence for row in self.rows)
        intervals = f" Intervals have confidence {confidence:g}." * (confidence < 1)
        blank = any(bound.value is None for row in self.rows for bound in row.bounds)
        found = f"Violated: {'; '.join(self.violated)}." if self.violated else "No bound is violated."
        return found + intervals + " A dash: no guarantee at so low a level." * blank

    def __str__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)
        return "\n".join([self._heading(), *lines, self._verdict()])

    def __repr__(self) -> str:
        return f"<Experiment {self.family}: {len(self.rows)} rows>"

    def _repr_markdown_(self) -> str:
        head, *body = self._table()
        lines = (f"| {' | '.join(line)} |" for line in (head, ["--"] * len(head), *body))
        return "\n".join([f"`{self._heading()}`", "", *lines, "", self._verdict()])


def run_experiment(
    family: str,
    set: Settings = (),
    *,
    points: int = 8,
    repetitions: int | None = None,
    seed: int = 0,
    tilt: bool = True,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """P(excess risk >= lambda) beside its bounds, for "two-point", "hypercube", "threshold" or "lipschitz".

    `set` gives values, as in {"n": 100, "h": "1/4"}; one may be a range, which is swept at `points` places.
    The two-point family is solved exactly, and also simulated if `repetitions` is given.
    """
    if family not in FAMILIES:
        raise InputError(f"there is no family '{family}'; there are {', '.join(FAMILIES)}")
    chosen = FAMILIES[family]
    swept, choices = _choices(chosen, set, whole("points", points, 2, MOST_POINTS))
    trials = [(values, chosen.build(values)) for values in choices]
    # Levels that share a distribution and a classifier share their samples.
    groups = [list(group) for _, group in groupby(trials, lambda pair: _model(pair[1]))]
    rows = []
    for index, group in enumerate(groups):

        def report(done: int, total: int, index: int = index) -> None:
            if progress:
                progress(100 * (index * total + done) // (total * len(groups)), 100)

        first = group[0][1]
        model = (first.distribution, first.classifier, first.n, [trial.level for _, trial in group])
        found = [exact_confidence(*model)] if chosen.exact else []
        if repetitions is not None or not found:
            count = REPETITIONS if repetitions is None else repetitions
            found.append(
                simulate(*model, repetitions=count, seed=seed, tilt=tilt, executor=executor, progress=report)
            )
        for (values, trial), *estimates in zip(group, *found, strict=True):
            parameters = {name: str(value) for name, value in values.items()}
            rows += [Row(parameters, estimate, trial.bounds) for estimate in estimates]
    return Experiment(family, swept, tuple(rows), trials[0][1].theta)


def _model(trial: Trial) -> tuple[Any, ...]:
    return trial.distribution, vars(trial.classifier), trial.n


def _choices(family: Family, given: Settings, points: int) -> tuple[str, list[dict[str, Any]]]:
    """The swept parameter, and every parameter's value at each of its places."""
    form = Paper()
    for name in (*family.defaults, *family.levels, *family.constants.split(), *THEOREM_1_CONSTANTS.split()):
        form.parameter(name)
    form = form.set({name: text for name, text in family.defaults.items() if text}).set(given)
    for setting in form.settings.values():
        if setting.infinite:
            raise InputError("an experiment needs a finite value", (str(setting),))
    levels = [name for name in family.levels if name in form.settings]
    if len(levels) > 1:
        raise InputError(f"each of {' and '.join(levels)} fixes the other, so set only one of them")
    ranges = [name for name, setting in form.settings.items() if not setting.value]
    ranges += [] if levels else family.levels[:1]
    if len(ranges) > 1:
        raise InputError(f"only one parameter may have a range, but {' and '.join(ranges)} lack a value")
    if not levels:
        ends = (float(evaluate(end, _values(form))) for end in family.sweep)
        form = form.set({family.levels[0]: "..".join(f"{end:.3g}" for end in ends)})
    if not ranges:
        return "", [_values(form)]
    return ranges[0], [_values(form.set({ranges[0]: x})) for x in _places(form.settings[ranges[0]], points)]


def _values(form: Paper) -> dict[str, Any]:
    """Each setting as a number, with the names in it written out."""
    values: dict[str, Any] = {}
    for name, setting in sorted(form.settings.items(), key=lambda item: bool(item[1].variables)):
        if unknown := sorted(setting.variables - values.keys()):
            raise InputError(f"'{unknown[0]}' must be set to a number", (str(setting),))
        formula = substitute(setting.value, **values)
        if not Decimal("1e-100") < (value := evaluate(formula)) < Decimal("1e100"):
            raise InputError("an experiment takes positive values, from 1e-100 to 1e100", (str(setting),))
        values[name] = value if setting.variables and isinstance(value, Fraction) else formula
    return {name: values[name] for name in form.symbols if name in values}


def _places(setting: Any, points: int) -> list[Any]:
    """Evenly spread on a log scale, in few digits."""
    low, high = (float(evaluate(end)) if end else 0.0 for end in (setting.low, setting.high))
    if not 1e-100 < low < high < 1e100 or setting.low_open or setting.high_open:
        raise InputError("expected a range LOW..HIGH with 0 < LOW < HIGH, ends included", (str(setting),))
    spread = np.geomspace(low, high, points)[1:-1]
    digits = 2 + max(int(np.ceil(np.log10(points / np.log1p((high - low) / low)))), 0)
    step = 2 if setting.name == "cells" else 1
    inside = [
        str(step * round(x / step)) if setting.name in INTEGERS else f"{x:.{digits}g}"
        for x in spread.tolist()
    ]
    inside = [text for text in dict.fromkeys(inside) if low < Fraction(text) < high]
    return [setting.low, *inside, setting.high]
