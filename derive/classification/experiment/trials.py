"""The named families: for given parameters, a distribution, its classifier, and the bounds that apply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from derive import InputError, evaluate

from .arguments import LARGEST_SAMPLE, MOST_CELLS, whole
from .classifiers import Classifier, LipschitzNetERM, MajorityVote, ThresholdERM
from .distribution import HALF, FiniteDistribution
from .families import hypercube_family, power_family, two_point_law
from .theory import Theory

ROUTES = ("textbook", "sharp")
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Bound:
    """A bound on P(excess risk >= level). Below its `critical_level` it says nothing, and has no value."""

    name: str
    value: Decimal | None
    lower: bool = False
    critical_level: float | None = None


@dataclass(frozen=True)
class Trial:
    distribution: FiniteDistribution
    classifier: Classifier
    n: int
    level: Fraction
    bounds: tuple[Bound, ...]
    theta: float


@dataclass(frozen=True)
class Family:
    """Defaults may be formulas of earlier parameters; None marks a parameter that has none."""

    title: str
    build: Callable[[Values], Trial]
    defaults: Mapping[str, str | None]
    levels: tuple[str, ...]  # the parameters of which one fixes lambda
    sweep: tuple[str, str]  # the range of the first of them, if none is set
    constants: str = ""  # of its own bounds, which may be set besides those of Theorem 1
    exact: bool = False


def _number(values: Values, name: str) -> Fraction:
    return Fraction(evaluate(values[name]))


def _trial(
    values: Values,
    distribution: FiniteDistribution,
    classifier: Classifier,
    net: Values,
    own_bounds: tuple[Bound, ...] = (),
) -> Trial:
    """With the bounds of Theorem 1. `net` describes the classifier's own net, for the bound at any radius."""
    n, bounds = whole("n", _number(values, "n"), 1, LARGEST_SAMPLE), list(own_bounds)
    for route in ROUTES:
        theory = Theory.at("theorem-1", values, route)
        level, critical = theory.fraction("lambda"), theory.value("D*lambda_n")
        tail = theory.probability("tail") if level >= critical else None
        bounds.append(Bound(f"Theorem 1, {route}", tail, critical_level=float(critical)))
    theory = Theory.at("theorem-1", {**values, **net})
    tail = theory.probability("tail_at_radius") if theory.value("d_bar") < level else None
    bounds.append(Bound("Chernoff on this net", tail))
    return Trial(distribution, classifier, n, level, tuple(bounds), float(theory.value("theta")))


def _finite_class(values: Values, size: str) -> Values:
    """A finite class that holds the truth is a net of every radius, whose nearest point costs nothing."""
    if evaluate(f"B/log({size})", {"B": values["B"]}) < 1:
        raise InputError(f"the class has {size} members, so B must be at least log({size})", ("B",))
    return {"B": f"log({size})", "epsilon": 1, "d_bar": 0}


def _two_point(values: Values) -> Trial:
    theory = Theory.at("two-point", values)
    distribution = two_point_law(theory)
    bounds = (
        Bound("two-point lower", theory.probability("least_error"), lower=True),
        Bound("two-point upper", theory.probability("greatest_error")),
    )
    values = {"lambda": theory.fraction("cost"), **values}
    return _trial(values, distribution, MajorityVote([0]), _finite_class(values, "2"), bounds)


def _hypercube(values: Values) -> Trial:
    """Majority vote treats both signs alike, so one law's probability is the greatest over the family."""
    if "C_M" not in values:
        values = {"C": 1, "c_2": HALF, **values}
    theory = Theory.at("proposition-5", values)
    alpha, C, c_2, margin = (theory.fraction(name) for name in ("alpha", "C", "c_2", "C_weak"))
    b = whole("b", _number(values, "b"), 8, MOST_CELLS - 1)
    delta = theory.fraction("lambda/lambda_0" if "lambda" in values else "delta")
    distribution = hypercube_family([(-1) ** cell for cell in range(b)], alpha, delta, C, c_2)
    values = {"lambda": delta * theory.fraction("lambda_0"), **values}
    lower = Bound("Proposition 5", Theory.at("proposition-5", values).probability("least_tail"), lower=True)
    # Its rules differ only on the plateaus, where the weak margin condition is all that Theorem 1 needs.
    values = {**values, "C_M": margin}
    return _trial(values, distribution, MajorityVote(range(b)), _finite_class(values, f"2^{b}"), (lower,))


def _power(values: Values) -> FiniteDistribution:
    if Theory.at("remark-1", values).value("C_M/C_M_least") < 1:
        raise InputError("the family's own margin constant is 2^alpha, so it cannot be less", ("C_M",))
    alpha, beta, cells = (_number(values, name) for name in ("alpha", "beta", "cells"))
    return power_family(alpha, beta, whole("cells", cells, 2, MOST_CELLS))


def _threshold(values: Values) -> Trial:
    distribution = _power(values)
    net = _finite_class(values, str(len(distribution.points) + 1))
    return _trial(values, distribution, ThresholdERM(), net)


def _lipschitz(values: Values) -> Trial:
    distribution = _power(values)
    if not 1 <= _number(values, "beta") <= _number(values, "L"):
        raise InputError("eta is in the Lipschitz class only if 1 <= beta <= L")
    values = {**values, "r": 1}
    radius = Theory.at("theorem-1", values).fraction("epsilon")
    net = LipschitzNetERM(_number(values, "L"), radius)
    return _trial({**values, "B": net.entropy * net.epsilon}, distribution, net, {})


_POWER = {"alpha": "1", "C_M": "2^alpha", "beta": "1", "cells": "64"}
FAMILIES = {
    "two-point": Family(
        "majority vote on the two-point family",
        _two_point,
        {"alpha": "1", "C_M": "2^alpha", "n": "100000", "B": "log(2)", "r": "1"},
        ("lambda", "h"),
        ("C_M^(-1/alpha)/5000", "C_M^(-1/alpha)"),
        constants="I",
        exact=True,
    ),
    "hypercube": Family(
        "majority vote on the hypercube",
        _hypercube,
        {
            "alpha": "1",
            "C_M": None,
            "C": None,
            "c_2": None,
            "b": "16",
            "n": "1000000",
            "B": "b*log(2)",
            "r": "1",
        },
        ("delta", "lambda"),
        ("1/10000", "9/10"),
        constants="k c_3 c_4 p_0",
    ),
    "threshold": Family(
        "ERM over thresholds",
        _threshold,
        {**_POWER, "n": "1000", "B": "log(cells + 1)", "r": "1"},
        ("lambda",),
        ("1/1000", "1/10"),
    ),
    "lipschitz": Family(
        "ERM on a net of Lipschitz functions",
        _lipschitz,
        {**_POWER, "L": "beta", "n": "100000"},
        ("lambda",),
        ("1/10000", "2/5"),
    ),
}
THEOREM_1_CONSTANTS = "c c_1 D K c_M c_v c_u C_risk theta"
