"""Extrema beside SciPy's global optimisers, which certify nothing, and branch and bound with Codac.

python tests/benchmarks/extrema.py [FILE.toml] [--seconds S]      (needs `pip install codac`)

Each [[extremum]] entry has its true `value`. The peers run only where every variable is real and bounded.
"""

import argparse
import heapq
import math
import operator
import statistics
import time
import tomllib
from collections import defaultdict
from functools import reduce
from itertools import count
from pathlib import Path

import codac
import numpy as np
from scipy import optimize

import derive
from derive.formula.tree import fold, variable
from derive.kernel.context import context
from derive.kernel.goal import facts_of
from derive.kernel.paths import Tail
from derive.numeric.arrays import approximate
from derive.solve.extrema import ExtremumProblem


def as_float(bound):
    return float(bound) if str(bound).endswith("inf") else float(derive.evaluate(bound))


def close(a, b):
    return a == b or (math.isfinite(b) and abs(a - b) <= 1e-6 * (abs(b) or 1))


def grade(lower, upper, true):
    slack = 1e-12 * abs(true) if math.isfinite(true) else 0
    if not lower - slack <= true <= upper + slack:
        return "wrong"
    return "right" if close(lower, true) and close(upper, true) else "open"


def bounded_box(claim):
    known = context(Tail(claim.hypotheses).outside)
    spans = [known.range(variable(name)) for name in claim.variables]
    if not claim.integer and all(span.bounded for span in spans):
        return [(float(span.low), float(span.high)) for span in spans]
    return None


def codac_function(expr, names):
    x = codac.VectorVar(len(names))
    zero = 0 * x[0]
    joined = {
        "add": operator.add,
        "mul": operator.mul,
        "div": operator.truediv,
        "min": codac.min,
        "max": codac.max,
    }

    def step(node, args):
        if node.op == "var":
            return x[names.index(node.name)]
        if not node.variables:
            value = as_float(node)
            return zero + codac.Interval(value).inflate(
                0 if (2**20 * value).is_integer() else math.ulp(value)
            )
        if node.op == "pow" and not node.args[1].variables and (k := as_float(node.args[1])).is_integer():
            power = reduce(operator.mul, [codac.sqr(args[0])] * int(abs(k) // 2) + [args[0]] * int(k % 2))
            return power if k > 0 else 1 / power
        if node.op in joined:
            return reduce(joined[node.op], args)
        return -args[0] if node.op == "neg" else getattr(codac, node.op)(*args)

    return codac.AnalyticFunction([x], fold(expr, step))


def by_codac(height, claim, box, seconds):
    """Best-first bisection on Codac's natural and centred forms, with the monotonicity test."""
    names, deadline, order = list(claim.variables), time.perf_counter() + seconds, count()
    f = codac_function(height, names)
    facts = [fact for hypothesis in claim.hypotheses for fact in facts_of(hypothesis)]
    conditions = [(codac_function(fact.term, names), fact.operator) for fact in facts]
    lower, waiting = -math.inf, [(-math.inf, 0, codac.IntervalVector([list(ends) for ends in box]))]

    def excluded(value, relation):
        return (relation != "!=" and value.ub() < 0) or (relation == "==" and value.lb() > 0)

    def holds(part):
        values = [(g.eval(part), relation) for g, relation in conditions]
        return all(
            v.lb() > 0 or (r == ">=" and v.lb() == 0) or (r == "!=" and v.ub() < 0) for v, r in values
        ) and "==" not in [r for _, r in values]

    while waiting and not close(-waiting[0][0], lower) and time.perf_counter() < deadline:
        if not waiting[0][2].is_bisectable():
            break
        for part in heapq.heappop(waiting)[2].bisect_largest():
            if any(excluded(g.eval(part), relation) for g, relation in conditions):
                continue
            if holds(part) and not (slopes := f.diff(part)).is_empty():
                for i in range(len(names)):
                    if not slopes(0, i).contains(0):
                        part[i] = codac.Interval(part[i].ub() if slopes(0, i).lb() > 0 else part[i].lb())
            centre = codac.IntervalVector(part.mid())
            if holds(centre) and not (value := f.eval(centre)).is_empty():
                lower = max(lower, value.lb())
            if not (value := f.eval(part)).is_empty() and value.ub() > lower:
                heapq.heappush(waiting, (-value.ub(), next(order), part))
    return lower, max(lower, -waiting[0][0]) if waiting else lower


def by_scipy(method, height, claim, box):
    facts = [fact for hypothesis in claim.hypotheses for fact in facts_of(hypothesis)]

    def cost(x):
        point = {name: np.array([value]) for name, value in zip(claim.variables, x, strict=True)}
        gaps = [(approximate(fact.term, point)[0], fact.operator) for fact in facts]
        allowed = all(gap != 0 if r == "!=" else gap > 0 or (gap == 0 and r != ">") for gap, r in gaps)
        value = -approximate(height, point)[0]
        return value if allowed and np.isfinite(value) else 1e100

    options = {} if method is optimize.direct else {"seed": 0}
    with np.errstate(all="ignore"):
        return -method(cost, box, **options).fun


def results(entry, seconds):
    """For each tool that applies: its name, and a function that runs it and grades its answer."""
    kind, true = "sup" if "sup" in entry else "inf", as_float(entry["value"])
    stated = entry[kind], entry.get("given", ()), entry.get("integer", ()), entry.get("let", ())

    def ours():
        found = getattr(derive, kind)(*stated, timeout=seconds)
        return "open" if found.lower is None else grade(as_float(found.lower), as_float(found.upper), true)

    claim = ExtremumProblem(kind, *stated).setting
    if not (box := bounded_box(claim)):
        yield "derive, other ranges", ours
        return
    height, top = (claim.conclusion.sides[0], true) if kind == "sup" else (-claim.conclusion.sides[0], -true)
    yield "derive, bounded boxes", ours
    yield "Codac", lambda: grade(*by_codac(height, claim, box, seconds), top)
    for method in (optimize.differential_evolution, optimize.dual_annealing, optimize.direct):
        yield (
            f"SciPy {method.__name__} (uncertified)",
            lambda method=method: "right" if close(by_scipy(method, height, claim, box), top) else "wrong",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).parents[1] / "solve/extrema.toml"
    )
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    grades, times = defaultdict(list), defaultdict(list)
    for entry in tomllib.loads(arguments.file.read_text())["extremum"]:
        for tool, run in results(entry, arguments.seconds):
            started = time.perf_counter()
            grades[tool].append(run())
            if grades[tool][-1] == "right":
                times[tool].append(time.perf_counter() - started)
            elif tool.startswith(("derive", "Codac")):
                print(f"{tool}: {grades[tool][-1]}: {entry['name']}", flush=True)
    for tool, found in sorted(grades.items()):
        right, wrong = found.count("right"), found.count("wrong")
        median = f"{statistics.median(times[tool]):.3f} s" if times[tool] else "-"
        print(f"{tool:45} {right:3} of {len(found)} right, {wrong} wrong, median {median}")


if __name__ == "__main__":
    main()
