"""Each rewriting keeps the value, and each range contains it, wherever the input is defined."""

from fractions import Fraction
from random import Random

import pytest

from derive.formula.text_reader import parse_expression
from derive.formula.tidy import tidy
from derive.kernel.calculus import derivative
from derive.kernel.context import context
from derive.kernel.domain import Obligations, implied, smoothness
from derive.kernel.goal import ProofError
from derive.kernel.normal import normal, simplified
from derive.kernel.polynomials import expanded, factored
from derive.kernel.rules import admissible
from derive.kernel.terms import canonical
from tests.soundness import oracle
from tests.soundness.generators import claim_of, formula, hypotheses, random_names, seeds
from tests.soundness.oracle import Undefined, Unsure, agree, links_of_facts, value

REWRITINGS = {
    "canonical": lambda expr, known: canonical(expr),
    "simplified": lambda expr, known: simplified(canonical(expr), known),
    "normal": lambda expr, known: normal(canonical(expr), known),
    "factored": lambda expr, known: factored(canonical(expr)),
    "expanded": lambda expr, known: expanded(canonical(expr)),
    "tidy": lambda expr, known: tidy(expr),
    "tidy of canonical": lambda expr, known: tidy(canonical(expr)),
    "tidy of normal": lambda expr, known: tidy(normal(canonical(expr), known)),
}
AWKWARD = (
    "sqrt(x^2)", "(x^2)^(3/2)", "(x^2*y^2)^(1/2)", "sqrt(x*y)", "sqrt(x^2*y)", "sqrt(x^3*y)", "sqrt(x/y)",
    "sqrt(-x)*sqrt(-y)", "(x^2)^y", "(x*y)^n", "(x^n)^(1/2)", "(x^y)^n", "x^n*x^(-n)", "x^y*x", "x^y/x",
    "0^x", "x^0", "x^(y - y)", "(-1)^n*x^n", "abs(x^n)", "log(x^n)", "log(x^2)", "log(x*y)", "log(x/y)",
    "log(x^2*y^3)", "exp(y*log(x^2))", "exp(log(x*y)/2)", "sqrt((x - 1)^2*(y + 1))",
    "sqrt(x^2 - 2*x*y + y^2)", "1/sqrt(x*y^2)", "floor(n/2 + x)", "ceil(n^2 - x)", "floor(2^n)",
    "gamma(x + 3)", "gamma(x - 2)", "binomial(n, 3)", "binomial(n + 2, n)", "factorial(n + 1)/factorial(n)",
    "erfc(-x)", "cos(-x - pi)", "sin(-7*pi/6)", "tan(2*pi/3 + x - x)", "max(x, x^2)", "min(x*y, 0)",
    "abs(-x*(y - 1)^2)", "tanh(log(x^2))", "sqrt(x)/sqrt(y)", "sqrt(x^y)*x^(1 - y)",
    "sqrt(-x - 1)*sqrt(-y - 1)", "x^(n + 1)*x^(-1)", "x^y*x^(1/2)",
)  # fmt: skip


def examples(count):
    """A formula, a goal with some hypotheses, and admissible points; the awkward formulas come first."""
    for seed in seeds(count):
        random = Random(seed)
        if seed % 3:
            names = random_names(random)
            expr = formula(random, names, random.choice((2, 3, 3, 4)))
        else:
            expr = parse_expression(AWKWARD[seed // 3 % len(AWKWARD)])
            names = sorted(expr.variables) or ["x"]
        claim = claim_of(" + ".join(names) + " > 0", hypotheses(random, names))
        yield expr, admissible(claim), list(oracle.points_of_claim(claim, random, 8))


def values_at(expr, points):
    for point in points:
        try:
            yield point, value(expr, point)
        except (Undefined, Unsure):
            continue


@pytest.mark.parametrize("name", REWRITINGS)
def test_a_rewriting_keeps_the_value(name):
    compared = 0
    for expr, goal, points in examples(450):
        rewritten = REWRITINGS[name](expr, context(goal))
        for point, expected in values_at(expr, points):
            try:
                assert agree(expected, value(rewritten, point)), (expr, rewritten, goal.hypotheses, point)
                compared += 1
            except Undefined:
                pytest.fail(f"{expr} became {rewritten}, which is undefined at {point}")
            except Unsure:
                continue
    assert compared > 1000


@pytest.mark.parametrize("name", ["canonical", "simplified", "normal", "factored", "expanded"])
def test_a_term_survives_being_saved(name):
    for expr, goal, points in examples(300):
        if any(values_at(expr, points)):
            term = REWRITINGS[name](expr, context(goal))
            assert canonical(term) is term, expr
            assert canonical(parse_expression(str(term))) is term, expr


def test_the_context_contains_each_value():
    compared = 0
    for expr, goal, points in examples(900):
        known = context(goal)
        assert not (points and known.absurd), goal
        for term in (canonical(expr), *(h.term for h in goal.hypotheses)):
            for point, found in values_at(term, points):
                assert oracle.contains(known.range(term), found), (term, goal, point)
                if isinstance(found, Fraction) and known.is_integer(term):
                    assert found.denominator == 1, (term, goal, point)
                compared += 1
    assert compared > 3000


def test_the_domain_is_necessary_and_the_obligations_suffice():
    defined = undefined = 0
    for expr, goal, points in examples(900):
        obligations = Obligations(goal).defined(expr).open
        for point in points:
            try:
                try:
                    value(expr, point)
                except Undefined:
                    undefined += 1
                    assert any(oracle.goal_fails(g, point) for g in obligations), (expr, goal, point)
                else:
                    defined += 1
                    assert oracle.holds(links_of_facts(implied(expr)), point), (expr, point)
            except Unsure:
                continue
    assert min(defined, undefined) > 300


def test_the_derivative_is_the_slope_where_the_term_is_smooth():
    step, compared = Fraction(1, 10**20), 0
    for expr, _, points in examples(600):
        term = canonical(expr)
        try:
            conditions, slope = links_of_facts(smoothness(term, "x")), derivative(term, "x")
        except ProofError:
            continue
        for point, _ in values_at(term, points):
            if "x" in term.variables and oracle.surely(conditions, point):
                try:
                    expected = oracle.real(value(slope, point))
                    below, above = (
                        oracle.real(value(term, point | {"x": point["x"] + h})) for h in (-step, step)
                    )
                except Unsure:
                    continue
                error = abs((above - below) * 10**20 / 2 - expected)
                assert error <= 1e-6 * (abs(expected) + abs(above) + 1), (term, point)
                compared += 1
    assert compared > 500
