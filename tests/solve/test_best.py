import math

import pytest

import derive
from derive import Claim
from derive.formula.claim import restated
from derive.formula.reading import read_expression, read_relation
from derive.kernel.witness import is_true
from derive.solve.best import BestProblem, solve_best
from derive.solve.existence import EventualProblem, OrderProblem, solve_existence
from derive.solve.proved_range import proved_range
from derive.solve.supremum import Enclosure
from derive.solve.threshold import within_range

PATIENT = 60  # seconds
KL = "kl = p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"


def best(unknown, *stated, **more):
    return solve_best(BestProblem(Claim(*stated), unknown, **more), PATIENT)


@pytest.mark.parametrize(
    ("unknown", "stated", "kind", "value"),
    [
        ("C", ("kl <= C*(p - q)^2", ["1/4 <= p <= 3/4", "1/4 <= q <= 3/4"], (), KL), "least", "8/3"),
        ("c", ("1 - exp(-x) >= c*x", "0 <= x <= log(2)"), "greatest", "1/(2*log(2))"),
        ("C", ("cosh(x) <= exp(C*x^2)",), "least", "1/2"),
        ("C", ("x/C <= exp(x)", "x >= 0"), "least", "1/e"),
        ("n", ("n^3 <= 2^n", "n >= 1", "n"), "least", "10"),
        ("n", ("log(n)^2 <= sqrt(n)", "n >= 1", "n"), "least", "5504"),
        ("n", ("2^n <= n^3", "n >= 2", "n"), "greatest", "9"),
        ("n", ("n^2 >= 10^40 + 1", "n >= 1", "n"), "least", "10^20 + 1"),
        ("n", ("n <= 2^n", "n >= 3", "n"), "least", "3"),
        ("b", ("x^2 <= x/2", "0 <= x <= b"), "greatest", "1/2"),
    ],
)
def test_best_value(unknown, stated, kind, value):
    found = best(unknown, *stated)
    assert (found.verdict, found.kind) == ("proved", kind)
    assert derive.evaluate(found.exact) == derive.evaluate(value)


def test_a_strict_inequality_is_not_claimed_at_its_infimum():
    found = best("C", "x*(1 - x) < C")
    assert derive.evaluate(found.lower) <= 0.25 < derive.evaluate(found.upper)


@pytest.mark.parametrize(
    "stated",
    [
        ("x <= C*x^2", "x >= 0"),
        ("x <= C", ["0 <= x <= 2", "0 <= C <= 1"]),
        ("C^2 + 1 <= 0",),
        ("x <= C^2 + C",),
        ("C*x > 0", "x != 0"),
        ("x*(3 - x) >= 2", "C <= x <= C + 2"),
    ],
)
def test_no_value_will_do(stated):
    assert best("C", *stated).verdict == "refuted"


def test_best_value_in_terms_of_a_parameter():
    found = best("C", "log(n) <= C*n^a", ["n >= 1", "a > 0"], in_terms_of="a")
    assert float(derive.evaluate(found.exact, {"a": 2})) == pytest.approx(1 / (2 * math.e))


def test_an_undefined_claim_has_no_best_value():
    found = best("C", "log(x) <= C*x")
    assert (found.verdict, found.upper) == ("undefined", None)


@pytest.mark.parametrize(
    ("show", "given", "parts"),
    [
        ("x*(1 - x) <= k", "0 <= k <= 1", ["1/4 <= k <= 1"]),
        ("x^2 + k*x + 1 >= 0", "-5 <= k <= 5", ["-2 <= k <= 2"]),
        ("k^2 >= 1", "-3 <= k <= 2", ["-3 <= k <= -1", "1 <= k <= 2"]),
        ("x <= k", "0 <= k <= 1", []),
    ],
)
def test_proved_range(show, given, parts):
    assert [*map(str, proved_range(Claim(show, given), "k", PATIENT))] == parts


@pytest.mark.parametrize(
    ("problem", "verdict"),
    [
        (OrderProblem(Claim("log(n) <= sqrt(n)", "n >= 1")), "proved"),
        (OrderProblem(Claim("log(n) >= sqrt(n)", "n >= 2")), "refuted"),
        (OrderProblem(Claim("1 <= x", "x >= 0")), "refuted"),
        (OrderProblem(Claim("log(n) <= n^a", ["n >= 1", "a > 0"])), "refuted"),
        (OrderProblem(Claim("log(n) <= n^a", ["n >= 1", "a > 0"]), "a"), "proved"),
        (OrderProblem(Claim("n^a <= log(n)", ["n >= 2", "a > 0"]), "a"), "refuted"),
        (OrderProblem(Claim("log(1 + x) <= x", "0 <= x <= 1"), both_ways=True), "proved"),
        (OrderProblem(Claim("log(1 + x) <= x", "x >= 0"), both_ways=True), "refuted"),
        (OrderProblem(Claim("log(x) <= x + 2", "x >= -1")), "undefined"),
        (OrderProblem(Claim("x <= 1", ["x > 1", "x < 0"])), "vacuous"),
        (EventualProblem(Claim("log(n)^2 <= n/10", "n >= 1", "n"), "n"), "proved"),
        (EventualProblem(Claim("log(log(n)) <= n", "n >= 1", "n"), "n"), "proved"),
        (EventualProblem(Claim("n <= 100*log(n)", "n >= 1", "n"), "n"), "refuted"),
        (EventualProblem(Claim("1/n <= t", ["n >= 1", "t > 0"]), "n"), "refuted"),
        (EventualProblem(Claim("1/n <= t", ["n >= 1", "t > 0"]), "n", "t"), "proved"),
    ],
    ids=str,
)
def test_existence(problem, verdict):
    found = solve_existence(problem, 20)
    assert found.verdict == verdict
    if verdict == "proved":
        assert found.upper.variables <= set(problem.depends_on)


def test_a_bounded_variable_cannot_be_large():
    with pytest.raises(derive.InputError, match="grow without bound"):
        solve_existence(EventualProblem(Claim("n >= 100", "1 <= n <= 5"), "n"))


def test_a_loose_threshold_past_the_range_is_not_a_refutation():
    claim = Claim("x >= 1/2", "0 <= x <= 1")
    loose = Enclosure(read_expression("1/2"), read_expression("50"))
    found = within_range(claim, "x", True, loose, 0)
    assert (found.lower, found.upper) == (loose.lower, math.inf)


@pytest.mark.parametrize(("given", "constant"), [("x >= 0", "max(2, 1/2)"), ((), None)])
def test_one_constant_serves_both_ways_only_if_no_side_is_negative(given, constant):
    answer = solve_existence(OrderProblem(Claim("2*x <= x", given), both_ways=True), PATIENT)
    assert (answer.verdict, len(answer.established)) == ("proved", 2)
    assert answer.to_json()["constant"] == constant


@pytest.mark.parametrize(
    ("stated", "left", "right"),
    [
        (("1/c + 100*c <= 25", "c > 0"), "1/20", "1/5"),
        (("c*x <= 1", "-1 <= x <= 1"), "-1", "1"),
        (("c^2 <= 1/4",), "-1/2", "1/2"),
        (("exp(x) >= 1 + c*x",), "1", "1"),
        (("(c - 50)^2 <= 100", "c >= 1", "c"), "40", "60"),
        (("x*(3 - x) >= 2", "c <= x <= c + 1/2"), "1", "3/2"),
    ],
)
def test_the_values_that_work_may_form_an_interval(stated, left, right):
    found = best("c", *stated)
    fields = found.to_json()
    assert (found.verdict, fields["upper"], fields["right_end"]["lower"]) == ("proved", left, right)


def test_a_formula_must_be_an_admissible_value_of_the_unknown():
    assert str(best("C", "x <= C", ["0 <= x <= a", "C >= 0"], in_terms_of="a").exact) == "a"
    with pytest.raises(derive.InputError, match="meet C >= 1"):
        best("C", "x <= C", ["0 <= x <= a", "C >= 1"], in_terms_of="a")


def test_only_a_proved_answer_is_true():
    assert derive.best("c", "c >= 2")
    assert derive.sup("-x^2")
    assert derive.rate("h + 1/(n*h)", over="h")
    assert not derive.best("c", "c < 0", given="c > 1")
    assert not derive.sup("log(x)")
    assert not derive.inf("x", ["x > 1", "x < 0"])
    assert not derive.rate("h*sin(n)", over="h")
    assert not derive.fixed_point("x = x + 1/n", "x")


def test_the_json_of_an_answer_states_its_hypotheses():
    found = solve_existence(OrderProblem(Claim("log(n) <= sqrt(n)", "n >= 1")), PATIENT)
    assert found.to_json()["claim"] == "log(n) ≲ sqrt(n) for n >= 1"


def test_a_restated_claim_keeps_its_hints():
    claim = Claim("exp(x) > 0", split="x > 0", substitute="u = exp(x)")
    assert restated(claim) == claim


@pytest.mark.parametrize(
    ("show", "given", "parameters", "point"),
    [
        ("x^n <= 1/2", "0 < x <= 1", "x", "x == 1"),
        ("a*n >= 1", "a >= 0", "a", "a == 0"),
        ("n*(p - q)^2 >= 1", ["0 < p < 1", "0 < q < 1"], ["p", "q"], "p == q"),
        ("n*floor(a) >= 1", "a > 0", "a", "a < 1"),
        ("n*max(a, 0) >= 1", (), "a", "a <= 0"),
    ],
)
def test_a_threshold_does_not_excuse_the_points_where_it_has_no_value(show, given, parameters, point):
    found = solve_existence(EventualProblem(Claim(show, given), "n", parameters), PATIENT)
    assert found.verdict == "refuted"
    assert is_true(read_relation(point), found.place.values)


def test_a_claim_that_is_undefined_for_every_n_is_so_for_large_n():
    found = solve_existence(EventualProblem(Claim("n >= log(a)"), "n", "a"), PATIENT)
    assert (found.verdict, str(found.failure.undefined)) == ("undefined", "log(a)")


def test_another_threshold_is_sought_if_the_first_has_no_value():
    found = solve_existence(EventualProblem(Claim("a*n + 1 >= a", "a >= 0"), "n", "a"), PATIENT)
    assert found.verdict == "proved"
    assert derive.prove(f"{found.upper} == {found.upper}", "a >= 0")


def test_a_threshold_comes_with_a_proof_that_it_has_a_value():
    claim = Claim("a*n >= 1", "a > 0", "n")
    eventual = solve_existence(EventualProblem(claim, "n", "a"), PATIENT)
    for found in (eventual, solve_best(BestProblem(claim, "n", "a"), PATIENT)):
        assert found.verdict == "proved"
        assert "1/a == 1/a for a > 0" in [str(p.claim).removesuffix(", n an integer") for p in found.proofs]


@pytest.mark.parametrize("integer", ["n", ()])
def test_a_best_formula_without_a_value_is_refused(integer):
    with pytest.raises(derive.InputError, match="1/a for n has no value at a = 0"):
        best("n", "a*n >= 1", "a >= 0", integer, in_terms_of="a")


def test_a_threshold_formula_may_not_pass_the_end_of_the_range():
    assert str(best("n", "a*n >= 1", ["a > 0", "n >= 1"], "n", in_terms_of="a").upper) == "1/a"
    with pytest.raises(derive.InputError, match="meet n <= 10"):
        best("n", "a*n >= 1", ["a > 0", "1 <= n <= 10"], "n", in_terms_of="a")


@pytest.mark.parametrize(
    ("show", "given"), [("1 <= 0", "1 <= n < a"), ("a*n <= 1/2", "0 < a < 1/n"), ("a <= 0", "0 <= a < 1/n")]
)
def test_a_variable_that_a_parameter_bounds_cannot_be_large(show, given):
    with pytest.raises(derive.InputError, match="grow without bound while a stays fixed"):
        solve_existence(EventualProblem(Claim(show, given), "n", "a"))


def test_a_variable_that_bounds_a_parameter_can_be_large():
    assert solve_existence(EventualProblem(Claim("k^2 <= n", "1 <= k <= n"), "n", "k"), PATIENT)


@pytest.mark.parametrize(
    ("show", "given", "restrictions"),
    [
        ("C*a >= a", "a >= 0", ["a != 0"]),
        ("C*a >= a", "a > 0", None),
        ("C*x >= x", "0 <= x <= a", ["x != 0"]),
        ("C*x >= x^2", ["0 <= x <= a", "a > 0"], None),
    ],
)
def test_a_best_formula_says_where_it_is_the_best(show, given, restrictions):
    found = best("C", show, given, in_terms_of="a")
    assert (found.verdict, found.to_json().get("restrictions")) == ("proved", restrictions)
