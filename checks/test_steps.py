"""Each analytic step of the paper as a property test: Hypothesis draws the points and mpmath compares.

Nothing here uses the prover. The perturbed twins show that these tests can fail.
"""

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from derive import admissible_points, holds_at
from derive.classification import paper


class StepFails(AssertionError):
    pass


def check_step(step, examples):
    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(admissible_points(step.claim))
    def holds(point):
        if not holds_at(step.claim, point):
            raise StepFails(f"{step.claim} fails at {point}")

    holds()


def analytic(model):
    return [pytest.param(step, id=step.name) for step in model.steps if step.claim]


@pytest.mark.parametrize("step", analytic(paper))
def test_step(step):
    check_step(step, examples=40)


HARD_MARGIN = paper.set(alpha="inf")
USUAL = {step.claim for step in paper.steps}


@pytest.mark.parametrize("step", [p for p in analytic(HARD_MARGIN) if p.values[0].claim not in USUAL])
def test_step_with_a_hard_margin(step):
    check_step(step, examples=20)


# A step, and a constant or an exponent that is a little too good.
TWINS = [
    # The margin condition.
    ("proposition-1/outside-the-margin", "c_M=1.001*(2*C_M)^(-1/alpha)"),
    ("proposition-1/quantile", "c_M=1.001*(2/kappa)*C_M^(-1/alpha)"),
    ("proposition-1/converse@sharp", "C_M_converse=0.999*(2/c_M)^alpha"),
    ("lemma-1/invert@sharp", "K=0.999*c_M^(-1/kappa)"),
    ("proposition-2/distance", "C_distance=0.999*C_M"),
    # Bernstein's and Chernoff's steps.
    ("theorem-1/bernstein-exponent", "c_1=1/(32*K + 5)"),
    ("theorem-1/bernstein-exponent", "theta=1.999 - 1/kappa"),
    ("theorem-1/net", "D=3.99*C_M"),
    ("theorem-1/far-above/1", "c_up=1.001/(2*K)"),
    # Kullback-Leibler to chi-squared.
    ("kl-chi2/bound", "k=2.6"),
    ("theorem-3/exponent@sharp", "c_3=2.99*k"),
    # The exponents of the rates.
    ("rates/balance", "lambda_n=n^(-(1 + alpha)/(2.001 + alpha + r))"),
    ("rates/theorem-2", "nu=(1 + alpha)/(2 + alpha + 1.001*r)"),
    ("holder/entropy-of-rules", "B_rules=B*(1.999^alpha*C_M)^(d/(alpha*beta))"),
    # The other sections.
    ("proposition-3/variance-term", "C_c=(287*K)^(1/theta)"),
    ("lemma-3/product", "p_0=1/11"),
    ("proposition-5/level", "lambda_0=C*c_2/15"),
    ("two-point/leading-term", "c_low=(2.001*C_M)^(-1/(1 + alpha))"),
]


@pytest.mark.parametrize(("name", "setting"), TWINS)
def test_a_perturbed_twin_fails(name, setting):
    steps = paper.select(name.partition("/")[0]).set([setting]).steps
    twin = next(step for step in steps if step.name == name)
    with pytest.raises(StepFails):
        check_step(twin, examples=500)
