"""Slopes, greatest values on a box and limits along a path: what certified constants rest on."""

from random import Random

import pytest

from derive.formula.text_reader import parse_expression, parse_relation
from derive.formula.tree import Relation, call, number, replace, variable
from derive.kernel.goal import ProofError
from derive.kernel.paths import TIME, Tail
from derive.numeric.interval import MINUS_INF, Interval, exact, fraction
from derive.solve.box_range import greatest_on_box
from derive.solve.slopes import Survey
from tests.soundness import oracle
from tests.soundness.generators import formula, random_relation, random_span, seeds
from tests.soundness.oracle import Undefined, Unsure, contains, value

X = variable("x")


def random_box(random):
    spans = {name: random_span(random) for name in "xy"}
    points = [{name: random.choice(members) for name, (_, members) in spans.items()} for _ in range(8)]
    return {name: span for name, (span, _) in spans.items()}, points


def test_slopes_contain_each_difference_quotient():
    compared = 0
    for random in map(Random, seeds(600)):
        expr, (box, (centre, *points)) = (
            formula(random, ["x", "y"], random.choice((2, 3))),
            random_box(random),
        )
        found = Survey(box, {name: exact(x) for name, x in centre.items()}).slopes(expr)
        for point, name in zip(points, "xyxyxyx", strict=True):
            try:
                assert contains(found.value, value(expr, point)), (expr, box, point)
                for gradient, height in ((found.plain, expr), (found.relative, call("log", expr))):
                    if found.defined and gradient is not None and point[name] != centre[name]:
                        moved = height - replace(height, {variable(name): number(centre[name])})
                        quotient = value(moved / number(point[name] - centre[name]), point)
                        assert contains(gradient.get(name, Interval.point(exact(0))), quotient), (
                            expr,
                            box,
                            point,
                        )
                        compared += 1
            except Undefined:
                assert not found.defined, (expr, box, point)
            except Unsure:
                continue
    assert compared > 1000


def test_the_greatest_value_is_enclosed():
    compared = 0
    for random in map(Random, seeds(80)):
        height, (box, points) = formula(random, ["x", "y"], random.choice((2, 3))), random_box(random)
        conditions = [random_relation(random, ["x", "y"], 2)] if random.random() < 0.4 else []
        links, top = oracle.links_of(conditions), greatest_on_box(height, box, (), conditions, 0.02)
        for point in (p for p in points if oracle.surely(links, p)):
            try:
                assert contains(Interval(MINUS_INF, top.high), value(height, point)), (
                    height,
                    box,
                    links,
                    point,
                )
                compared += 1
            except (Undefined, Unsure):
                continue
        if top.low is not MINUS_INF and not top.limits:
            best = {name: fraction(x) for name, x in top.point.items()}
            try:
                assert all(contains(box[name], x) for name, x in best.items()), (height, box)
                assert oracle.holds(links, best), (height, box, links)
                assert contains(Interval(top.low), value(height, best)), (height, box, links)
            except Undefined:
                pytest.fail(f"{height} or {conditions} is undefined at {best}")
            except Unsure:
                continue
    assert compared > 150


@pytest.mark.parametrize("condition", ["sqrt(x)^2 <= 1", "exp(log(x)) <= 1", "0*x^(x/7) <= 1"])
def test_a_condition_counts_only_where_it_is_defined(condition):
    box = {"x": Interval(exact(-5), exact(5))}
    assert greatest_on_box(parse_expression("-x"), box, (), [parse_relation(condition)], 0.05).low <= 0


def test_a_path_must_be_admissible_for_every_parameter():
    def limit_if(known):
        path, inside = {X: variable("a") / TIME}, [Relation.of(X, ">", number(0))]
        return Tail([parse_relation(known)]).limit_along(path, parse_expression("1/x"), inside, ())

    assert limit_if("a > 0") == 1
    with pytest.raises(ProofError):
        limit_if("a >= 0")
