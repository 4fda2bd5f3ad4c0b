"""The sharp lower bound from two laws, and how near it comes to the sharp upper bound."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derive import Paper, Statement, simplified, solve_for, substitute
from derive.classification.divergence import SECTION
from derive.classification.wording import HARD_MARGIN

ATOM = "C_M*h^alpha"
LOSS = "1 - sqrt(1 - 4*h^2)"  # of affinity between the two laws of a label on the atom


def add_to(paper: Paper) -> None:
    s = paper.statement(
        "two-point",
        "The two-point bound",
        r"An atom of mass $w$ has $\eta = 1/2 \pm h$, and elsewhere $\eta = 1$. Both laws satisfy (1), and "
        r"the wrong label on the atom costs $\lambda = 2hw$. In the worse of the two cases no classifier "
        "errs less often than majority vote with fair ties, whose error lies between $e^{-2nI}/4$ and "
        r"$e^{-nI}/2$. As $\lambda \to 0$, $I \sim c_{\mathrm{low}} \lambda^\theta$. That is a limit, "
        r"first in $n$, for classes that contain both laws: $\exp(-c_{\mathrm{low}} n \lambda^\theta)$ is "
        "not a bound at finite $n$.",
        section=SECTION,
    )
    s.parameter("h", "0 < h < 1/2", "the margin on the atom")
    s.assume("C_M >= 2^alpha")
    s.take("theorem-1", "kappa theta c_up")
    s.constant("h", solve_for("h", f"2*h*{ATOM} == lambda"), when="lambda", kind="definition")
    s.constant("h", "t_0", when=HARD_MARGIN, kind="definition")
    s.constant("w", ATOM, "the mass of the atom", range="w > 0", given="w <= 1", kind="definition")
    s.constant("w", "lambda/(2*t_0)", when=HARD_MARGIN, kind="definition")
    s.constant("cost", "2*h*w", "the excess risk of the wrong label", kind="definition")
    s.constant("I", f"-log(1 - w*({LOSS}))", "the exponent for one observation", kind="definition")
    s.constant(
        "least_error", "exp(-2*n*I)/4", "a lower bound on the error of majority vote", kind="definition"
    )
    s.constant(
        "greatest_error", "exp(-n*I)/2", "an upper bound on the error of majority vote", kind="definition"
    )
    s.bound(
        "least_error",
        text="no classifier does better, on a class that contains the two-point laws",
        lower=True,
        exact=_majority_error,
        beside="theorem-1 corollary-2 theorem-2 proposition-3",
    )
    _testing(s)
    _limit(s)


def _majority_error(value: Callable[[str], Any]) -> Any:
    from derive.classification.experiment.vote import vote_error_ball

    return vote_error_ball(value("w*(1/2 - h)"), value("2*h*w"), int(value("n").unique_fmpz()))


def _testing(s: Statement) -> None:
    s.step("margin-on-the-atom", "w <= C_M*t^alpha", "t >= h", "The margin condition (1), on the atom")
    s.step("margin-elsewhere", "1 <= C_M*t^alpha", "t >= 1/2", "and on the whole space.")
    s.step("cost", "w*abs(2*(1/2 + h) - 1) == cost", text="The cost of the wrong label, by (12).", any="h w")
    s.step(
        "affinity",
        "1 - w + 2*w*sqrt((1/2 + h)*(1/2 - h)) == exp(-I)",
        text=r"The sum of $\sqrt{pq}$ over one observation's outcomes. For $n$ it is $A = e^{-nI}$.",
        any="h w",
    )
    s.argue(
        "neyman-pearson",
        "Majority vote is the likelihood ratio test, so its error, the same under both laws, is the least "
        r"possible: $m/2$, where $m$ is the sum of $\min(p, q)$ over the samples. By the Cauchy-Schwarz "
        r"inequality, $A^2 \le m (2 - m)$.",
        use="affinity lemma-1/cost-of-a-wrong-label",
    )
    s.step(
        "at-most", "min(p, q) <= sqrt(p*q)", ["p >= 0", "q >= 0"], r"So $m \le A$, which is the upper bound."
    )
    s.step("at-least", "m/2 >= A^2/4", "A^2 <= m*(2 - m)", "The lower bound.")


def _limit(s: Statement) -> None:
    known = [("w", ATOM), ("theta", s.formula("theta"))]
    c_low = solve_for("c_low", "2*w*h^2 == c_low*(2*h*w)^theta", known)
    hard_c_low = simplified(substitute(f"({LOSS})/(2*h)", h="t_0"))
    s.constant("c_low", {"sharp": c_low}, "the best possible constant in the exponent")
    s.constant("c_low", {"sharp": hard_c_low}, when=HARD_MARGIN)
    s.constant("ratio", {"sharp": "kappa^(1/kappa)"}, r"$c_{\mathrm{low}}/c_{\mathrm{up}}$")
    s.constant("ratio", {"sharp": "2/(1 + sqrt(1 - 4*t_0^2))"}, when=HARD_MARGIN)

    def step(name: str, show: str, given: list[str], text: str, any: str = "", when: str = "") -> None:
        s.step(name, show, given, text, route="sharp", any=any, when=when)

    step("logarithm", "y <= -log(1 - y) <= y/(1 - y)", ["0 <= y < 1"], "Here $y$ is the loss of affinity.")
    s.step(
        "squeeze",
        "2*w*h^2 <= y <= y/(1 - y) <= 2*w*h^2/(1 - 4*h^2)",
        text=r"So $I \sim 2wh^2$ as $h \to 0$.",
        let=f"y = w*({LOSS})",
        route="sharp",
        any="h w",
    )
    step("leading-term", f"2*{ATOM}*h^2 == c_low*(2*h*{ATOM})^theta", [], "In terms of the cost.")
    step(
        "leading-term-with-hard-margin",
        f"w*({substitute(LOSS, h='t_0')}) == c_low*2*t_0*w",
        [],
        r"For $\alpha = \infty$, $h = t_0$, and it is $w$ that tends to 0.",
        any="w",
        when=HARD_MARGIN,
    )
    step("ratio", "c_low/c_up == ratio", [], "The upper and lower constants differ by this factor,")
    step(
        "pinned",
        "1 <= kappa^(1/kappa) <= exp(1/e) < 1.445",
        [],
        r"which is below 1.445 for every finite $\alpha$,",
        any="kappa",
    )
    step(
        "ratio-with-hard-margin",
        "c_low/c_up == ratio <= 2",
        [],
        r"and at most 2 for $\alpha = \infty$.",
        when=HARD_MARGIN,
    )
