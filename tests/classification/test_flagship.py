"""The derived constants against formulas and figures worked out by hand, and the flow of settings."""

from fractions import Fraction

import pytest
from click.testing import CliRunner

from derive import InputError, Status, check, evaluate
from derive.classification import paper
from derive.cli import main

POINT = {
    "alpha": "3/2", "C_M": 11, "B": "7/5", "r": "4/5", "a": "1/5", "n": 1000, "t_0": "1/5", "s": "5/3",
    "kappa": "7/4", "c_M": "2/5", "rho": "3/7", "c_mu": 3, "C_bar": 2, "F": 5, "beta": "5/2", "d": 3, "L": 6,
}  # fmt: skip
THETA, J = "((2 + alpha)/(1 + alpha))", "(1 + sqrt(2*B*(4*c_mu)^rho)/(1 - rho))"
C_1 = "(1/(32*(2*C_M)^(1/(1 + alpha)) + 16/3))"


def constant(model, id, name, route="textbook"):
    (found,) = (c for c in model.select(id).constants if (c.name, c.route) == (name, route))
    return found


def value(id, name, route="textbook", **settings):
    found = constant(paper.set(settings), id, name, route)
    return float(evaluate(found.expression, {name: s.value for name, s in found.settings.items()}))


@pytest.mark.parametrize(
    ("id", "name", "route", "expected"),
    [
        ("proposition-1", "c_M", "textbook", "(2*C_M)^(-1/alpha)"),
        ("proposition-1", "c_M", "sharp", "2*alpha/(1 + alpha)*C_M^(-1/alpha)"),
        ("remark-1", "C_M_least", "textbook", "1/2"),
        ("remark-1", "C_M_least", "sharp", "2^alpha"),
        ("lemma-1", "K", "textbook", "(2*C_M)^(1/(1 + alpha))"),
        ("proposition-2", "C_distance", "textbook", "2*C_M"),
        ("theorem-1", "c", "textbook", f"{C_1}/2"),
        ("theorem-1", "D", "textbook", f"max(4*C_M, (2*B/{C_1})^(1/{THETA}))"),
        ("theorem-1", "c_up", "sharp", "(1 + 1/alpha)^(-alpha/(1 + alpha))*(2*C_M)^(-1/(1 + alpha))"),
        ("theorem-1", "lambda_n", "textbook", "n^(-(1 + alpha)/(2 + alpha + r))"),
        ("proposition-3", "C_a", "textbook",
         f"(3*F*C_bar*{J}*(2*c_M^(-1/kappa))^((1 - rho)/2))^(2*kappa/(2*kappa - 1 + rho))"),
        ("proposition-3", "C_b", "textbook", f"3*F*C_bar*{J}*(2*B*(4*c_mu)^rho + 1)^((1 - rho)/(2 + 2*rho))"),
        ("proposition-3", "C_c", "textbook", "(18*F^2*c_M^(-1/kappa))^(kappa/(2*kappa - 1))"),
        ("kl-chi2", "k", "textbook", "2/a"),
        ("kl-chi2", "k", "chi2", "1/(a*(1 - a))"),
        ("kl-chi2", "k", "sharp", "1/(2*a*(1 - a))"),
        ("proposition-5", "c_4", "textbook", f"3*(2/a)*16^{THETA}*(2^alpha/C_M)^(1/(1 + alpha))"),
        ("two-point", "c_low", "sharp", "(2*C_M)^(-1/(1 + alpha))"),
        ("holder", "lambda_n", "textbook", "n^(-(1 + alpha)*beta/((2 + alpha)*beta + d))"),
        ("regression", "lambda_n", "textbook", "n^(-s/(1 + 2*s))"),
    ],
)  # fmt: skip
def test_a_derived_constant_is_the_one_worked_out_by_hand(id, name, route, expected):
    derived = evaluate(constant(paper, id, name, route).expression, POINT)
    assert float(derived) == pytest.approx(float(evaluate(expected, POINT)), rel=1e-12)


def test_every_closed_form_has_the_value_of_its_constant():
    for each in [*paper.constants, *paper.set(alpha="inf").constants]:
        shown, exact = (float(evaluate(form, POINT)) for form in (each.closed_form, each.expression))
        assert shown == pytest.approx(exact, rel=1e-12, abs=0), each.name


def test_every_equation_has_its_statement():
    assert sorted(int(number) for s in paper.statements for number in s.equations) == list(range(1, 39))
    assert [paper[n].id for n in (10, 16, 29, 36)] == [
        "proposition-1",
        "theorem-1",
        "kl-chi2",
        "proposition-5",
    ]


def test_the_textbook_route_leaves_a_wide_gap_and_the_sharp_one_a_narrow_one():
    at = {"alpha": 1, "C_M": 2}
    assert value("proposition-5", "c_4", **at) / value("theorem-1", "c", **at) == pytest.approx(212_992)
    assert value("two-point", "c_low", "sharp", **at) / value(
        "theorem-1", "c_up", "sharp", **at
    ) == pytest.approx(2**0.5)


def test_bernsteins_constant_and_the_range_of_eta_reach_the_theorems():
    at = {"alpha": 1, "C_M": 2}
    assert value("corollary-2", "c", c_v=4, **at) == pytest.approx(1 / (2 * (128 + 16 / 3)))
    assert value("theorem-4", "c_4", a="1/20", **at) == pytest.approx(5 * value("theorem-4", "c_4", **at))


def test_given_constants_of_the_construction_fix_the_margin_constant():
    at = {"alpha": 2, "C": "1/2", "c_2": "1/4", "c_5": "1/10", "beta": 2, "d": 3}
    assert value("theorem-4", "C_M", **at) == 32
    assert value("theorem-4", "lambda_0", **at) == 1 / 128
    expected = "(C*c_2/16)*(c_5^d*log(2)/(24*8*C*c_2^2))^((1 + alpha)/(2 + alpha + d/beta))"
    assert value("theorem-4", "D_1", **at) == pytest.approx(float(evaluate(expected, at)))


@pytest.mark.parametrize("C_M", [3, 50])
def test_chosen_constants_give_what_they_would_if_given(C_M):
    at = {"alpha": 1, "beta": 2, "d": 3, "L": 5}
    chosen = {name: value("theorem-4", name, C_M=C_M, **at) for name in ("C", "c_2", "c_5")}
    for name in ("c_4", "D_1", "lambda_0_prime", "D_1_tie_free"):
        assert value("theorem-4", name, C_M=C_M, **at) == pytest.approx(
            value("theorem-4", name, **chosen, **at), rel=1e-9, abs=0
        )
    assert 0 < value("theorem-4", "D_1_tie_free", C_M=C_M, **at) < value("theorem-4", "D_1", C_M=C_M, **at)


def test_the_hard_margin_has_its_own_constants():
    at = {"alpha": "inf", "t_0": Fraction(3, 10)}
    assert value("lemma-1", "K", **at) == pytest.approx(1 / 0.6)
    assert value("two-point", "ratio", "sharp", **at) == pytest.approx(2 / 1.8)
    assert value("theorem-2", "lambda_n", n=8, rho="1/2", **at) == pytest.approx(1 / 4)
    assert all("C_M" not in each.parameters for each in paper.set(at).constants)
    with pytest.raises(InputError, match="theorem-4 has no case alpha=inf"):
        paper.set(at).select("theorem-4")


def test_an_integer_parameter_takes_only_integers():
    with pytest.raises(InputError, match="d is an integer"):
        paper.set(d="3/2")


def test_no_theorem_is_proved_outright_as_each_rests_on_citation_or_prose():
    verdicts = {step.name: "proved" for step in paper.steps}
    theorems = [s for s in paper.statements if s.id.startswith("theorem")]
    assert {s.status(verdicts) for s in theorems} == {Status.CONDITIONAL}
    assert paper["theorem-2"].foundations == (
        "proposition-1",
        "lemma-1",
        "proposition-4",
        "lemma-2",
        "proposition-3",
    )


@pytest.mark.parametrize(
    ("id", "settings", "holds"),
    [
        ("kl-chi2", "k=2", False),
        ("kl-chi2", "k=8", True),
        ("kl-chi2", "a=1/20 k=8", False),
        ("kl-chi2", "a=1/20", True),
        ("lemma-1", "alpha=1 C_M=2 K=10", True),
        ("lemma-1", "alpha=1 C_M=2 K=1", False),
        ("proposition-5", "alpha=1 C=1/2 c_2=1/2", True),
    ],
)
def test_a_constant_set_by_hand_is_checked(id, settings, holds):
    outcomes = check(paper[id], set=settings.split(), cache=False)
    assert outcomes.ok if holds else "refuted" in outcomes.verdicts.values()


def test_show_lists_the_statements_and_finds_an_equation():
    assert "(14) (16) (17) (18)" in CliRunner().invoke(main, ["show"]).output
    assert CliRunner().invoke(main, ["show", "(29)", "--no-check"]).output.startswith("kl-chi2: ")


def test_every_analytic_step_is_proved():
    verdicts = check(paper, timeout=60).verdicts
    assert {
        name for name, verdict in verdicts.items() if verdict not in ("proved", "cited", "argued")
    } == set()
