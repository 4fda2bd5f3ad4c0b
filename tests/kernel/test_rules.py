"""Each rule proves something true, and each side condition stops something false."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from derive.formula.text_reader import parse_expression, parse_relation
from derive.formula.tree import Expr, number
from derive.kernel.axioms import Instance
from derive.kernel.goal import Fact, ProofError, facts_of
from derive.kernel.proof import RULES, Proof, Step, subgoals
from derive.kernel.rules import admissible, goals_of
from derive.kernel.terms import ONE, ZERO, canonical
from tests.soundness import oracle
from tests.soundness.generators import written_claim as claim


def term(text):
    return canonical(parse_expression(text))


def fact(text):
    return facts_of(parse_relation(text))[0]


def axiom(name, *terms):
    return Instance(name, tuple(map(term, terms)))


def goal_of(text):
    return admissible(claim(text)).showing(facts_of(claim(text).conclusion)[0])


X, EVIDENT = term("x"), Step("evident")
VALUES, LIMITS = (False, False), (True, True)
# In normal form, as `arithmetic` writes the axiom's instance.
CHORD = "log(gamma(1 + x + y)) - log(x + y) - log(gamma(1 + x)) + log(x) - y*log(x)"
GAMMA_CHORD = axiom("gamma chord", "x", "y")

# A true claim, a rule and its arguments.
ACCEPTED = [
    ("exp(x) + y^2 > 0", "evident"),
    ("n >= 1 | n > 0", "evident"),
    ("x > 5 | x < 0; x > 1", "evident"),
    ("n > 5 | n <= 0; 1/(1 + n) >= e", "evident"),
    ("log(x*y) == log(x) + log(y) | x > 0; y > 0", "simplify"),
    ("sqrt(x^2) == -x | x <= 0", "simplify"),
    ("x^2 - 2*x*y + y^2 >= 0", "factor"),
    ("x*exp(y) >= exp(y) | x >= 1", "scale", term("exp(y)")),
    ("exp(x^2 - 2*x + 1) >= 1", "have", fact("x^2 - 2*x + 1 >= 0")),
    ("abs(x) >= x", "cases", fact("x >= 0")),
    ("n*(n - 1) >= 0", "integer_cases", term("n")),
    ("x > 0 | x^3 + x > 0", "contrapose", fact("x^3 + x > 0")),
    ("x > 0 | x > 1; y > x", "keep", (fact("x > 1"),)),
    ("x == y | x <= y; x >= y", "both_ways"),
    ("exp(x) + y^2 > 0", "through", term("exp(x)"), False),
    ("x^y >= 1 | x >= 1; y >= 0", "apply_increasing", "log", fact("x^y >= 1"), term("x^y")),
    ("log(x) >= 0 | x >= 1", "apply_increasing", "exp", fact("log(x) >= 0"), term("log(x)")),
    (
        "sqrt(x^2 + 1) > x | x >= 0",
        "apply_increasing",
        "square",
        fact("sqrt(x^2 + 1) > x"),
        term("sqrt(x^2 + 1)"),
    ),
    ("sin(x)^2 + 1 >= 2*sin(x)", "define", "u", term("sin(x)")),
    ("exp(y) == exp(2*x) | y == 2*x", "rewrite", term("y"), term("2*x")),
    ("exp(y)^2 + 1 >= 2*exp(y)", "use", claim("x^2 + 1 >= 2*x"), (term("exp(y)"),)),
    ("2^n >= n + 1 | n >= 0", "induction", "n", 0),
    ("y > 0 | 0 < x < y", "eliminate", "x"),
    ("sqrt(x) <= 1 | 0 <= x <= 1", "interior", "x", fact("x >= 0")),
    ("exp(x) >= 1 + x", "monotone", "x", ZERO, 0, False, False),
    ("exp(x) > 1 + x | x > 0", "monotone", "x", ZERO, 1, False, True),
    ("log(1 + 1/x) > 0 | x > 0", "monotone", "x", None, -1, True, True),
    ("x*log(x) <= 0 | 0 < x <= 1", "concave", "x", ZERO, ONE, (True, False), ONE),
    ("x - log(x) >= 1 | x > 0", "critical", "x", ZERO, None, LIMITS),
    ("x^2 + y^2 >= x*y", "arithmetic", (), "cells"),
    ("exp(x) >= x", "arithmetic", (axiom("exp tangent", "x"),), "linearised"),
    ("n*k >= 1 | n*k > 0", "arithmetic", (), "cells"),
    (f"{CHORD} < 0 | x > 0; 0 < y < 1", "arithmetic", (GAMMA_CHORD,), "cells"),
    ("2*n != 1", "arithmetic", (), "integer"),
    ("exp(x) > 2*x | -3 <= x <= 3", "bisect", 200, 53),
    ("x^2 - x + 1 > 0 | 0 <= x <= 1", "coefficients"),
]

# What is guarded; a false goal; a rule and the arguments with which, but for the guard, it would prove it.
REFUSED = [
    ("a closed end", "x > 0 | x >= 0", "evident"),
    ("exp attains 1", "exp(-x) < 1 | x >= 0", "evident"),
    ("a real is not whole", "x >= 1 | x > 0", "evident"),
    ("a real is not its floor", "floor(x) == x", "evident"),
    ("a negative power is not whole", "floor(2^n) == 2^n", "evident"),
    ("0^0 is 1", "x^y < 1 | 0 <= x < 1; y >= 0", "evident"),
    ("a power of a negative base", "x^n > 0 | x < 0", "evident"),
    ("a factor may be 0", "y >= 0 | x >= 0; x*y >= 0", "evident"),
    ("an even power hides a sign", "x >= 1 | x^2 >= 1", "evident"),
    ("a root of a square", "sqrt(x^2) == x", "simplify"),
    ("a power of a square", "(x^2)^y == x^(2*y)", "simplify"),
    ("a root of a product with 0", "y >= 0 | sqrt(x^2*y) >= 0", "simplify"),
    ("a log of a product", "x > 0 | log(x*y) >= 0", "simplify"),
    ("0^0 is not 0", "0^x == 0 | x >= 0", "simplify"),
    ("the sign of a power", "x^n == (-x)^n | x < 0", "simplify"),
    ("not 0 is not positive", "x > 0 | x != 0", "simplify"),
    ("not 0 keeps its side", "x > 0 | x <= 0; x != 0", "simplify"),
    ("half an integer", "floor(n/2) == n/2", "simplify"),
    ("a factor that may be 0", "x^2*y > 0 | y > 0", "factor"),
    ("a divisor of unknown sign", "y/x > 0 | y > 0", "factor"),
    ("a negative factor", "x*y > 0 | x < 0; y > 0", "factor"),
    ("a negative divisor", "x > 0 | x < 0", "scale", X),
    ("a divisor that may be 0", "x > 0 | x >= 0", "scale", X),
    ("an undefined divisor", "x > 0", "scale", term("exp(sqrt(x - 1))")),
    ("an undefined step", "x >= 0", "have", fact("sqrt(x) >= 0")),
    ("an undefined power", "x != 0 | x >= 0; y < 0", "have", fact("x^y >= 0")),
    ("a step that is false", "x > 0", "have", fact("x > 1")),
    ("a log of what may be 0", "x > 0 | x >= 0", "cases", fact("log(x) > 0")),
    ("the case of equality", "x^2 > 0", "cases", fact("x > 0")),
    ("a real treated as whole", "x*(x - 1) >= 0", "integer_cases", X),
    ("an undefined integer", "n != 0", "integer_cases", term("floor(1/n)")),
    ("an invented hypothesis", "x > 0", "contrapose", fact("x > 0")),
    ("the case of equality", "x > 0 | x >= 0", "contrapose", fact("x >= 0")),
    ("an invented hypothesis", "x > 0 | x >= 0", "keep", (fact("x > 0"),)),
    ("one way only", "x == 0 | x >= 0", "both_ways"),
    ("not an equation", "x > 0 | x == 0", "both_ways"),
    ("neither step is strict", "x^2 > 0", "through", ZERO, True),
    ("neither step is strict", "x^2 > 0", "through", term("x^2"), False),
    ("an undefined middle", "x >= 0", "through", term("min(x, sqrt(x))"), True),
    ("not an inequality", "x == 0 | x > 0", "through", ZERO, False),
    ("a log of what may be 0", "x^2 > x^2/2", "apply_increasing", "log", fact("x^2 > 0"), term("2*x^2")),
    ("a log in a hypothesis", "x > 0 | y >= x", "apply_increasing", "log", fact("y >= x"), term("y")),
    ("squaring a negative side", "x >= 1 | x <= -1", "apply_increasing", "square", fact("x >= 1"), X),
    ("squaring a hypothesis", "x^2 <= 1 | x <= 1", "apply_increasing", "square", fact("x <= 1"), ONE),
    ("a falling function", "x >= 1 | 0 <= x <= 1", "apply_increasing", "cos", fact("x >= 1"), X),
    ("an undefined side", "x >= 0", "apply_increasing", "exp", fact("x >= 0"), term("sqrt(x)")),
    ("an invented hypothesis", "x > 0", "apply_increasing", "exp", fact("x^2 >= 0"), X),
    ("a name in use", "x == y", "define", "x", term("y")),
    ("a name in its own definition", "x > 0", "define", "u", term("u + 1")),
    ("an undefined term", "x > 0", "define", "u", term("log(x)")),
    ("a false equation", "x > 0", "rewrite", X, ONE),
    ("an undefined value", "x >= 0", "rewrite", X, term("max(x, -sqrt(x))")),
    ("a false lemma", "y > 0", "use", claim("x > 0"), (term("y"),)),
    ("an unmet premise", "y > 0", "use", claim("x > 0 | x > 1"), (term("y"),)),
    ("an undefined premise", "y >= 0", "use", claim("x >= 0 | sqrt(x) >= 0"), (term("y"),)),
    ("an undefined lemma", "y >= 0", "use", claim("sqrt(x) >= 0"), (term("y"),)),
    ("a real for an integer", "y^2 >= y", "use", claim("n^2 >= n"), (term("y"),)),
    ("a missing value", "x > y", "use", claim("x >= y | x >= y"), (X,)),
    ("an undefined value", "y > 0", "use", claim("x^2 >= 0"), (term("log(y)"),)),
    ("a real variable", "floor(x) == x | x >= 0", "induction", "x", 0),
    ("below the start", "n >= 1 | n >= 0", "induction", "n", 1),
    ("a false base", "n >= 1 | n >= 0", "induction", "n", 0),
    ("a base that is not whole", "(n - 1)^2 > 0 | n >= 1", "induction", "n", Fraction(1, 2)),
    ("a hypothesis that skips a step", "n*(n - 1) <= 0 | n >= 0; n != 1", "induction", "n", 0),
    ("a hole in the chain", "1/(1 - n) > 0 | n >= 0", "induction", "n", 0),
    ("weak bounds may meet", "y > 0 | 0 <= x <= y", "eliminate", "x"),
    ("a slope that may be 0", "y > 0 | y >= 0; x*y >= 0", "eliminate", "x"),
    ("a strict target", "x > 0 | x >= 0", "interior", "x", fact("x >= 0")),
    ("an integer is not continuous", "n >= 1 | n >= 0", "interior", "n", fact("n >= 0")),
    ("a jump", "ceil(x) >= 1 | x >= 0", "interior", "x", fact("x >= 0")),
    ("the jump of 0^x", "0^x <= 0 | x >= 0", "interior", "x", fact("x >= 0")),
    ("no room", "y >= 1 | 0 <= x <= y; y*(y - 1) >= 0", "interior", "x", fact("x >= 0")),
    ("an isolated point", "x >= 1 | x >= 0; x*(x - 1) >= 0", "interior", "x", fact("x >= 0")),
    ("an isolated point of the domain", "sqrt(-x) >= 1 | x >= 0", "interior", "x", fact("x >= 0")),
    ("across a pole", "1/(1 - x) >= 1 | x >= 0; x != 1", "monotone", "x", ZERO, 1, False, False),
    ("across a kink", "(1 - x)/abs(1 - x) >= 1 | x >= 0", "monotone", "x", ZERO, 1, False, False),
    ("across a jump", "floor(x) <= 0 | x >= 0", "monotone", "x", ZERO, 1, False, False),
    ("out of the domain", "x/sqrt(x^2 - 1) <= 2 | x^2 > 1", "monotone", "x", term("-2"), 0, False, False),
    ("out of the hypotheses", "x^3 >= 9*x | x >= 0; x^2 >= 3", "monotone", "x", ZERO, 1, False, False),
    ("a lower bound does not last", "x^2 >= 3*x | x >= 2", "monotone", "x", ZERO, 1, False, False),
    ("the wrong side", "x >= 0", "monotone", "x", ZERO, 1, False, False),
    ("one side of two", "x >= 0", "monotone", "x", ZERO, 0, False, False),
    ("a slope at integers only", "4*n^3 - 6*n^2 + n >= 0 | n >= 0", "monotone", "n", ZERO, 1, False, False),
    ("strictness at the end", "x > 0 | x >= 0", "monotone", "x", ZERO, 1, False, True),
    ("strictness lost in a limit", "y/x > 0 | x > 0; y >= 0", "monotone", "x", None, -1, True, False),
    ("a flat slope", "y/x > 0 | x > 0; y >= 0", "monotone", "x", None, -1, True, True),
    ("an undefined end", "log(x) >= 0 | x > 0", "monotone", "x", ZERO, 1, False, False),
    ("a limit of minus infinity", "log(x) >= 0 | x > 0", "monotone", "x", ZERO, 1, True, False),
    ("a limit is not the value", "x^x*0^x <= 0 | x >= 0", "monotone", "x", ZERO, 1, True, False),
    ("x^y jumps at y = 0", "x^y >= 1 | x >= 0; y >= 0", "monotone", "y", ZERO, 1, False, False),
    ("a limit that depends on a sign", "x^y <= 0 | x > 0; y >= 0", "monotone", "x", ZERO, 1, True, False),
    ("an end that moves", "x^2 >= 1 | x >= 1/2", "monotone", "x", term("-2*x"), 0, False, False),
    (
        "a limit at an undefined end",
        "x + y >= 0 | x > 0",
        "monotone",
        "x",
        term("-min(y, sqrt(y))"),
        1,
        True,
        False,
    ),
    ("a limit from both sides", "1/x^2 <= 0", "monotone", "x", ZERO, 0, True, False),
    ("an unknown side", "x >= 0", "monotone", "x", ZERO, 2, False, False),
    ("an equation", "x == 0 | x >= 0", "monotone", "x", ZERO, 1, False, False),
    ("a convex dip", "x^2 >= x | 0 <= x <= 1", "concave", "x", ZERO, ONE, VALUES, ONE),
    ("a kink", "abs(2*x - 1) >= 1 | 0 <= x <= 1", "concave", "x", ZERO, ONE, VALUES, ONE),
    ("a pole", "4 >= (2*x - 1)^-2 | 0 <= x <= 1", "concave", "x", ZERO, ONE, VALUES, ONE),
    ("a negative weight", "x^2 >= x | 0 <= x <= 1", "concave", "x", ZERO, ONE, VALUES, term("-1")),
    ("a weight that vanishes", "x^2 >= x | 0 <= x <= 1", "concave", "x", ZERO, ONE, VALUES, ZERO),
    (
        "an undefined weight",
        "x^2 >= x | 0 <= x <= 1",
        "concave",
        "x",
        ZERO,
        ONE,
        VALUES,
        term("sqrt(-1 - y^2)"),
    ),
    ("one end only", "x >= x^2 | x >= 0", "concave", "x", ZERO, None, (False,), ONE),
    ("beyond an end", "x >= x^2 | x >= 0", "concave", "x", ZERO, ONE, VALUES, ONE),
    (
        "strictness lost in a limit",
        "y*x*(1 - x) > 0 | 0 < x < 1; y >= 0",
        "concave",
        "x",
        ZERO,
        ONE,
        LIMITS,
        ONE,
    ),
    ("a minimum at a kink", "abs(x) >= 1", "critical", "x", None, None, LIMITS),
    ("a pole", "4 >= x^-2", "critical", "x", None, None, LIMITS),
    ("a minimum between integers", "(2*n - 1)^2 >= 2", "critical", "n", None, None, LIMITS),
    ("a minimum outside the hypotheses", "x^2 >= 1 | x != 0", "critical", "x", None, None, LIMITS),
    ("a flat minimum", "x^4 > 0", "critical", "x", None, None, LIMITS),
    ("strictness at an end", "x > 0 | 0 <= x <= 1", "critical", "x", ZERO, ONE, VALUES),
    ("one end only", "x >= x^2 | x >= 0", "critical", "x", ZERO, None, (False,)),
    ("a real treated as whole", "x^2 >= x", "arithmetic", (), "integer"),
    ("no gap above a real", "x >= 1 | x > 0", "arithmetic", (), "cells"),
    ("no gap if one atom is real", "n + x >= 1 | n + x > 0", "arithmetic", (), "cells"),
    ("no gap above a root", "sqrt(n) >= 2 | sqrt(n) > 1", "arithmetic", (), "cells"),
    ("no gap above a weak bound", "n*k >= 1 | n*k >= 0", "arithmetic", (), "cells"),
    ("no gap over a divisor of unknown sign", "n > 0 | n/x > 0", "arithmetic", (), "cells"),
    ("a chord past its end", f"{CHORD} <= 0 | x > 0; y > 0", "arithmetic", (GAMMA_CHORD,), "cells"),
    ("a chord between its ends", f"{CHORD} >= 0 | x > 0; y > 0", "arithmetic", (GAMMA_CHORD,), "cells"),
    ("an undefined chord", "x > 0", "arithmetic", (axiom("gamma chord", "x", "1"),), "cells"),
    ("an undefined angle", "x != 0", "arithmetic", (axiom("angle sum", "1/x", "x"),), "cells"),
    ("a divisor of unknown sign", "x >= 1 | 1/x <= 1", "arithmetic", (), "cells"),
    ("a negative divisor", "1/x + 1 >= 0 | x < 0", "arithmetic", (), "cells"),
    ("a common factor that may be 0", "x*y + x > 0 | x >= 0; y >= 0", "arithmetic", (), "cells"),
    ("an undefined instance", "x > 0", "arithmetic", (axiom("log tangent", "x"),), "cells"),
    ("an axiom's premise", "exp(x) > 1 + x", "arithmetic", (axiom("exp tangent", "x"),), "cells"),
    ("an invented axiom", "x > 0", "arithmetic", (axiom("x > 0", "x"),), "cells"),
    ("a pole in a box", "1/(2*x - 1) >= -1 | 0 <= x <= 1", "bisect", 500, 53),
    ("a kink in a box", "abs(3*x - 1) > 0 | 0 <= x <= 1", "bisect", 500, 53),
    ("a jump in a box", "x - floor(x) <= 1/2 | 0 <= x <= 1", "bisect", 500, 53),
    ("a touching zero", "(2*x - 1)^2 > 0 | 0 <= x <= 1", "bisect", 500, 53),
    (
        "a face outside the hypotheses",
        "x + y >= 3/2 | 0 <= x <= 1; 0 <= y <= 1; x + y >= 1",
        "bisect",
        500,
        53,
    ),
    ("the unbounded tail", "x < 10^8 | x >= 0", "bisect", 500, 53),
    ("no boxes", "x > 1 | 0 <= x <= 1", "bisect", 0, 53),
    ("0 at the low corner", "x^2 + x > 0 | x >= 0", "coefficients"),
    ("0 at the high corner", "2 - x - x^2 > 0 | 0 <= x <= 1", "coefficients"),
    ("an odd power without a bound", "x^3 + 1 >= 0", "coefficients"),
    ("an upper bound only", "x^3 + 1 >= 0 | x <= 0", "coefficients"),
    ("not an inequality", "x == 0 | x >= 0", "coefficients"),
]


def routine_proof(goal):
    """By normal forms and polynomial arithmetic alone."""
    with suppress(ProofError):
        return Step("evident", (), subgoals(goal, "evident", ()))
    (simple,) = subgoals(goal, "simplify", ())
    (factored,) = subgoals(simple, "factor", ())
    with suppress(ProofError):
        return Step(
            "simplify", (), (Step("factor", (), (Step("evident", (), subgoals(factored, "evident", ())),)),)
        )
    return Step("simplify", (), (Step("arithmetic", ((), "cells")),))


def proof_by(text, rule, *arguments):
    *domain, goal = goals_of(claim(text))
    step = Step(rule, arguments, tuple(map(routine_proof, subgoals(goal, rule, arguments))))
    return Proof(claim(text), (*map(routine_proof, domain), step))


@pytest.mark.parametrize("case", ACCEPTED, ids=lambda case: f"{case[1]}: {case[0]}")
def test_a_rule_proves_a_true_claim(case):
    assert proof_by(*case).steps[-1].rule == case[1]


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: f"{case[2]}: {case[0]}")
def test_a_rule_refuses_a_false_goal_or_leaves_a_false_one(case):
    _, text, rule, *arguments = case
    goal = goal_of(text)
    assert oracle.counterexample(goal, Random(0), 2000) is not None
    try:
        left = subgoals(goal, rule, tuple(arguments))
    except ProofError:
        return
    assert any(oracle.counterexample(g, Random(0), 2000) is not None for g in reversed(left)), left


def test_a_chord_is_not_strict_at_its_end():
    """At y = 1 the sides are equal, which the oracle's rounding cannot show."""
    with pytest.raises(ProofError):
        subgoals(goal_of(f"{CHORD} < 0 | x > 0; 0 < y <= 1"), "arithmetic", ((GAMMA_CHORD,), "cells"))


def test_every_rule_is_tested_both_ways():
    assert {case[1] for case in ACCEPTED} == {case[2] for case in REFUSED} == set(RULES)


@pytest.mark.parametrize(
    "text",
    [
        "x/x == 1",
        "0*log(x) == 0",
        "sqrt(x)^2 == x",
        "exp(log(x)) == x | x >= 0",
        "(1/x)^0 == 1",
        "x^y - x^y == 0 | x >= 0",
        "x^y - x^y == 0 | y > 0",
        "x^n - x^n == 0",
        "(x^(1/3))^3 == x",
        "gamma(x) > 0 | x >= 0",
        "factorial(x) >= 1 | x >= 0",
        "factorial(n) >= 1",
        "binomial(n, k) >= 0 | n >= 0",
    ],
)
def test_a_claim_must_be_defined_as_written(text):
    assert any(oracle.counterexample(goal, Random(0), 500) for goal in goals_of(claim(text)))


def test_a_segment_must_avoid_the_poles_of_tan():
    left = subgoals(goal_of("tan(x) >= 0 | x >= 0"), "monotone", ("x", ZERO, 1, False, False))
    assert fact("cos(x) != 0") in [goal.target for goal in left]


def test_tan_must_be_defined():
    assert goals_of(claim("0*tan(x) == 0"))[0].target == fact("cos(x) != 0")


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("x > 0", Step("trust me")),
        ("x > 0", Step("cases", (fact("x > 0"),), (EVIDENT,))),
        ("x < 0 | x > 0", Step("have", (Fact(X, "<"),), (EVIDENT, EVIDENT))),
        # 2 + 2 - 1 is 3 to intervals, but -1 to code that expects each monomial once.
        (
            "x >= 1 | x >= 0",
            Step("through", (Expr("add", tuple(map(number, (2, 2, -1)))), True), (EVIDENT, EVIDENT)),
        ),
        # The name that limits use for their own variable.
        (
            "y <= x | y > 0; x > 0",
            Step(
                "define",
                ("distance to the end", term("y")),
                (Step("monotone", ("x", ZERO, 1, True, False), (EVIDENT, EVIDENT)),),
            ),
        ),
    ],
)
def test_a_malformed_proof_is_refused(text, step):
    with pytest.raises(ProofError):
        Proof(claim(text), (step,))


def test_a_claim_with_an_admissible_point_is_not_vacuous():
    assert Proof(claim("x > 0 | 0 < n < 1"), (EVIDENT,), vacuous=True).vacuous
    with pytest.raises(ProofError):
        Proof(claim("x > 0 | 0 < x < 1"), (EVIDENT,), vacuous=True)
