import subprocess
import sys

import pytest
import sympy

from derive import InputError, Paper, Status, differentiate, evaluate, simplified, solve_for
from derive.paper.prose import plain


@pytest.fixture
def paper():
    paper = Paper("A model", routes="rough fine")
    paper.parameter("s", "s > 0")
    base = paper.statement("base")
    base.parameter("a", "0 < a < 1", default="1/4")
    base.constant("k", {"rough": "2/a", "fine": "1/a"}, range="k > 0")
    base.step("weight", "1/q <= k", "q >= a")
    base.equation(7, "a weight")
    source = paper.statement("source")
    source.cite("fact", "It holds.", "a book")
    top = paper.statement("top")
    top.take("base", "k")
    top.constant("c", "3*k*s")
    top.step("chain", "0 < k*s < c", any="k")
    top.step("unfolded", "c > s")
    glued = paper.statement("glued")
    glued.step("sign", "s >= 0")
    glued.argue("glue", "So it follows.", use="sign source")
    return paper


def claims(statement):
    return {step.name.partition("/")[2]: str(step.claim) for step in statement.steps}


def all_proved(paper):
    return {step.name: "proved" for step in paper.steps}


def test_a_step_is_claimed_for_each_link_and_for_each_route_that_differs(paper):
    assert claims(paper["top"]) == {
        "chain/1": "0 < k*s for s > 0, k > 0, where c = 3*k*s",
        "chain/2": "k*s < c for s > 0, k > 0, where c = 3*k*s",
        "unfolded@rough": "c > s for s > 0, 0 < a < 1, where k = 2/a, c = 3*k*s",
        "unfolded@fine": "c > s for s > 0, 0 < a < 1, where k = 1/a, c = 3*k*s",
    }


def test_a_constant_set_by_hand_goes_with_the_default(paper):
    assert claims(paper.set(k=8)["base"])["weight"] == "1/q <= k for q >= a, where a = 1/4, k = 8"
    assert "0 < a < 1" in claims(paper["base"])["weight@fine"]


def test_a_constant_set_by_hand_meets_the_real_value_of_an_opaque_one(paper):
    assert "k = 1/a" in claims(paper.set(c=100)["top"])["chain/2@fine"]


def test_a_range_is_replaced_but_stays_a_hypothesis_of_the_constants(paper):
    changed = paper.set(s="-1..1")
    assert claims(changed["glued"])["sign"] == "s >= 0 for -1 <= s <= 1"
    assert "s > 0" in map(str, changed["top"].constants[-1].hypotheses)
    assert paper.settings == {}


def test_dependencies_come_from_use(paper):
    idle = paper.statement("idle")
    idle.take("base", "k")
    idle.step("alone", "s > 0")
    assert (paper["top"].rests_on, paper["glued"].rests_on, idle.rests_on) == (("base",), ("source",), ())


def test_status_tells_proved_from_proved_with_all_that_it_rests_on(paper):
    verdicts = all_proved(paper)
    assert [s.status(verdicts) for s in paper.statements] == [
        Status.PROVED,
        Status.CITED,
        Status.PROVED,
        Status.CONDITIONAL,
    ]
    for verdict, status in (("tested", Status.OPEN), ("refuted", Status.FAILED), ("vacuous", Status.FAILED)):
        changed = verdicts | {"base/weight@fine": verdict}
        assert (paper["base"].status(changed), paper["top"].status(changed)) == (status, Status.STEPS_PROVED)


def test_nothing_is_proved_on_a_statement_without_steps(paper):
    paper.statement("bare").constant("b", 2)
    user = paper.statement("user")
    user.take("bare", "b")
    user.step("size", "b > 1")
    verdicts = all_proved(paper)
    assert (paper["bare"].status(verdicts), user.status(verdicts)) == (Status.OPEN, Status.STEPS_PROVED)


def test_a_range_is_proved_again_where_a_parameter_is_another(paper):
    wider = paper.statement("wider")
    wider.parameter("a", "a != 0")
    wider.take("base", "k")
    assert claims(wider)["range-of-k@fine"] == "k > 0 for a != 0, where k = 1/a"


def test_shared_assumptions_reach_a_step_through_other_names():
    statement = Paper().statement("s")
    statement.assume(["x < y", "y < 1", "z > 0"])
    statement.step("small", "x < 1")
    assert claims(statement) == {"small": "x < 1 for x < y, y < 1"}


def test_a_taken_constant_is_listed_once_or_where_its_origin_is_not_selected(paper):
    assert {(c.statement, c.name) for c in paper.constants} == {("base", "k"), ("top", "c")}
    assert {c.name for c in paper.select("top").constants} == {"k", "c"}


def test_claims_and_constants_are_sympy_expressions(paper):
    a, s = sympy.symbols("a s", real=True)
    assert paper["top"].constants[0].sympy == 6 * s / a
    assert paper["top"].steps[-1].sympy == sympy.Gt(3 * s / a, s)


def test_a_statement_is_found_by_an_equation(paper):
    assert paper[7] is paper["(7)"] is paper["base"]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda p: p.set(kk=1), "did you mean 'k'"),
        (lambda p: p.set(k="c"), "has no meaning in base"),
        (lambda p: p.set(a="1/k"), "in terms of itself"),
        (lambda p: p.set(s="inf"), "no statement has this case"),
        (lambda p: p["tpo"], "did you mean 'top'"),
        (lambda p: p.statement("top"), "two statements"),
        (lambda p: p.statement("a/b"), "one word"),
        (lambda p: p["top"].constant("u", "2*ss"), "did you mean 's'"),
        (lambda p: p["top"].constant("k", "2"), "declared twice"),
        (lambda p: p["top"].step("chain", "s > 0"), "two steps"),
        (lambda p: p["top"].step("x", "s > 0", let="k = 1"), "already a parameter or a constant"),
        (lambda p: p["top"].step("x", "s > 0", route="fin"), "did you mean 'fine'"),
        (lambda p: p["top"].step("x", "s > 0", use="glued"), "no earlier step or statement"),
        (lambda p: p["base"].take("top", "c"), "no earlier statement"),
        (lambda p: p["top"].equation(7, "again"), "two equations"),
    ],
)
def test_a_mistake_names_its_cause(paper, mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(paper)


def test_two_constants_of_one_name_cannot_meet(paper):
    paper.statement("rival").constant("k", 5)
    both = paper.statement("both")
    both.take("rival", "k")
    with pytest.raises(InputError, match="'k' of top is not the 'k' of rival"):
        both.take("top", "c")


def test_a_step_that_exists_on_no_route_is_an_error_and_not_a_silence(paper):
    statement = paper.statement("partial")
    statement.constant("u", {"fine": "s"})
    statement.step("lost", "u > 0", route="rough")
    with pytest.raises(InputError, match="partial/lost: on no route"):
        statement.steps  # noqa: B018


@pytest.mark.parametrize(
    ("derived", "expected"),
    [
        (lambda: solve_for("t", "m == 2*C*t^alpha"), "(m/(2*C))^(1/alpha)"),
        (lambda: solve_for("c", "2*C*h^2 == c*(2*C)^(2 - 1/k)*h^2", "k = 1 + 1/a"), "(2*C)^(-1/(1 + a))"),
        (lambda: simplified("1/p + 1/(1 - p)"), "1/(p*(1 - p))"),
        (lambda: simplified("sqrt(1 - 4*t^2)/t"), "sqrt(1 - 4*t^2)/t"),
        (lambda: differentiate("c*u^k", "u"), "c*k*u^(k - 1)"),
    ],
)
def test_derived_formulas(derived, expected):
    assert str(derived()) == expected


@pytest.mark.parametrize("equation", ["x + 1 == y*x^2", "exp(x) == 2", "y == 2", "x <= 2"])
def test_only_power_laws_are_solved(equation):
    with pytest.raises(InputError, match="solve for x"):
        solve_for("x", equation)


def test_a_closed_form_does_not_assume_a_sign():
    statement = Paper().statement("s")
    statement.parameter("x", "x > 0")
    statement.parameter("y")
    statement.constant("u", "sqrt(y^2)")
    statement.constant("v", "((1 - x)^2)^(1/2)")
    for constant in statement.constants:
        assert float(evaluate(constant.closed_form, {"x": 3, "y": -2})) == 2


def test_prose_keeps_its_meaning_in_a_terminal():
    assert plain(r"$\|f\| \ne \frac{a + b}{n^{1+r}}$ for $5 or $6") == "‖f‖ ≠ (a + b)/(n^(1+r)) for $5 or $6"


def test_a_model_of_plain_formulas_does_not_import_sympy():
    script = (
        "import sys, derive; s = derive.Paper().statement('s'); s.parameter('x'); s.constant('c', '2*x');"
        "s.step('a', 'c > x'); p = s.paper.set(x='1..2'); p.steps, p.constants; assert 'sympy' not in "
        "sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
