"""The solver against labels, and against a brute-force search at n = exp(10^3) and n = exp(10^7)."""

import math
import tomllib
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import derive
from derive.formula.reading import read_expression
from derive.formula.tree import Expr, fold, number
from derive.numeric.point import value_at

PROBLEMS = tomllib.loads(Path(__file__).with_name("rates.toml").read_text())["rate"]
SMALL, LARGE = 1e3, 1e7


def signed_log(x):
    with np.errstate(divide="ignore"):
        return np.sign(x), np.log(np.abs(x))


def plain(value):
    return value[0] * np.exp(np.minimum(value[1], 600))


def add(a, b):
    top = np.maximum(np.maximum(a[1], b[1]), -1e300)
    sign, size = signed_log(a[0] * np.exp(a[1] - top) + b[0] * np.exp(b[1] - top))
    return sign, size + top


def evaluate(expr, point):
    """As (sign, logarithm of the size), which holds numbers far beyond the range of floats."""

    def step(node, args):
        a, b = (*args, None, None)[:2]
        match node.op:
            case "num" | "const":
                return signed_log(math.e if node.op == "const" else float(node.value))
            case "var":
                return point[node.name]
            case "neg":
                return -a[0], a[1]
            case "add":
                return reduce(add, args)
            case "mul":
                return reduce(lambda x, y: (x[0] * y[0], x[1] + y[1]), args)
            case "div":
                return a[0] * b[0], a[1] - b[1]
            case "pow":
                return np.where(a[0] < 0, np.nan, 1), a[1] * plain(b)
            case "sqrt":
                return np.sqrt(a[0]), a[1] / 2
            case "exp":
                return 1, plain(a)
            case "log" if node.args[0].op == "add" and node.args[0].args[0] is number(1):
                sign, size = evaluate(Expr("add", node.args[0].args[1:]), point)
                usual = signed_log(np.where(a[0] > 0, a[1], np.nan))
                return np.where(size < -20, sign, usual[0]), np.where(size < -20, size, usual[1])
            case "log":
                return signed_log(np.where(a[0] > 0, a[1], np.nan))
            case "min" | "max":
                return 1, reduce(np.minimum if node.op == "min" else np.maximum, [x[1] for x in args])
            case "ceil":
                return 1, np.maximum(a[1], 0)

    return fold(expr, step)


def least(height, dimensions, reach, outer=()):
    """Nested one-dimensional searches, each narrowing a grid, in coordinates that are dense near 0."""
    if len(outer) == dimensions:
        return height([np.sinh(x) for x in outer])
    centre, radius = np.zeros(outer[0].shape if outer else ()), math.asinh(reach)
    for steps in (200, *[8] * 11):
        places = centre[..., None] + radius * np.linspace(-1, 1, 2 * steps + 1)
        spread = [np.broadcast_to(x[..., None], places.shape) for x in outer]
        values = least(height, dimensions, reach, (*spread, places))
        centre = np.take_along_axis(places, values.argmin(axis=-1)[..., None], -1)[..., 0]
        radius /= steps
    return values.min(axis=-1)


def log_of_minimum(problem, parameters, log_n):
    def height(logs):
        point = {
            **parameters,
            "n": (1, log_n),
            **{name: (1, u) for name, u in zip(problem.over, logs, strict=True)},
        }
        sign, size = evaluate(problem.objective, point)
        total = np.where((sign > 0) & ~np.isnan(size), size, np.inf)
        for constraint in problem.constraints:
            low, high = constraint.sides[:: 1 if "<" in constraint.operators[0] else -1]
            excess = evaluate(low, point)[1] - evaluate(high, point)[1]
            total = np.where(excess > 0, 1e200 * (1 + excess), total)
        return total

    with np.errstate(all="ignore"):
        return float(least(height, len(problem.over), 10 * log_n))


def exact(formula, at):
    return value_at(read_expression(formula), {name: read_expression(text) for name, text in at.items()})


def solved(entry):
    keys = ("minimize", "over", "large", "given", "let", "integer")
    return derive.rate(**{key: entry[key] for key in keys if key in entry}, timeout=60)


@pytest.mark.parametrize("entry", PROBLEMS, ids=lambda entry: entry["name"])
def test_exponents_match_the_labels(entry):
    answer = solved(entry).to_json()
    for at in entry["at"]:
        for key in ("exponent", "log_exponent"):
            assert exact(answer[key], at) == exact(entry[key], at)


# Floats cannot hold 1 - 1/n at these n, and three nested searches take too long.
SEARCHABLE = [entry for entry in PROBLEMS if len(entry["over"]) <= 2 and entry["name"] != "sgd-product-form"]


@pytest.mark.parametrize("entry", SEARCHABLE, ids=lambda entry: entry["name"])
def test_exponents_match_brute_force(entry):
    found = solved(entry)
    for at in entry["at"]:
        parameters = {name: signed_log(float(exact(text, {}))) for name, text in at.items()}
        power, log_power = (float(exact(exponent, at)) for exponent in (found.exponent, found.log_exponent))
        small, large = (
            log_of_minimum(found.problem, parameters, log_n) - power * log_n - log_power * math.log(log_n)
            for log_n in (SMALL, LARGE)
        )
        assert abs(large - small) / math.log(LARGE / SMALL) < 0.04, at
