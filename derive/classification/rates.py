"""The rates: where the critical level comes from, and what it gives for smooth classes and in expectation."""

from __future__ import annotations

from derive import Paper, fixed_point, simplified, solve_for, substitute
from derive.classification.margin import KAPPA
from derive.classification.wording import HARD_MARGIN, recalled

SECTION = "Rates"


def add_to(paper: Paper) -> None:
    for add in (_rates, _holder, _expected_risk, _regression):
        add(paper)


def _exponent(paper: Paper, id: str, **values: object) -> str:
    """The exponent of n in a statement's critical level, with these values in place of its parameters."""
    return f"({substitute(paper[id].rates['lambda_n'].exponent, **values)})"


def _rates(paper: Paper) -> None:
    s = paper.statement(
        "rates",
        "The critical level",
        r"At the critical level $\lambda_n$, the exponent $n\lambda^\theta$ balances the entropy. Its "
        r"order is faster than $n^{-1/2}$ exactly when $\alpha > r$, and tends to $1/n$ as "
        r"$\alpha \to \infty$. In Theorem 2, $\alpha\rho$ plays the part of $r$. The power $\theta$ falls "
        r"from 2 to 1 as $\alpha$ rises from 0.",
        section=SECTION,
    )
    s.equation(4, r"$AC_n(M, \lambda) \le 2\exp(-c n \lambda^\theta)$ for $\lambda \ge D\lambda_n$")
    s.equation(
        5, r"$AC_n(M, \lambda) \ge p_0$ for $\lambda \le D_1 \lambda_n$ below $\lambda'_0$, on some class"
    )
    s.equation(
        6,
        r"$AC_n(M, \lambda) \ge p_0 \exp(-c_4 n \lambda^\theta)$ for $D_1 \lambda_n < \lambda < \lambda'_0$",
    )
    s.take("proposition-1", "theta")
    theta = simplified(s.formula("theta"))
    balance = "n*lambda^theta == lambda^(-r/(1 + alpha))"
    level = fixed_point(
        balance, "lambda", given=["alpha > 0", "r > 0"], let=[("theta", theta)], name="lambda_n"
    )
    s.rate("lambda_n", level, "the order of the critical level")
    s.constant("lambda_n", "1/n", when=HARD_MARGIN, kind="rate")
    s.constant("nu", simplified(f"-({level.exponent})"), r"$\lambda_n = n^{-\nu}$", kind="exponent")
    s.constant("nu", 1, when=HARD_MARGIN, kind="exponent")
    s.step(
        "balance",
        balance.replace("lambda", "lambda_n"),
        text=r"The entropy is that of a net of radius $\lambda^{1/(1+\alpha)}$.",
    )
    s.step("theorem-1", f"{_exponent(paper, 'theorem-1')} == -nu", text="It is the level of Theorem 1,")
    s.step(
        "theorem-2",
        f"{_exponent(paper, 'proposition-3', kappa=KAPPA, rho='r/alpha')} == -nu",
        text=r"and of Theorem 2 with $\rho = r/\alpha$.",
    )
    s.step(
        "fast",
        "nu - 1/2 == (alpha - r)/(2*(2 + alpha + r))",
        text=r"The rate is faster than $n^{-1/2}$ exactly when $\alpha > r$.",
    )
    s.step("limit", "0 < 1 - nu <= (1 + r)/alpha", text=r"It tends to $1/n$.")
    s.step(
        "theta-at-the-ends",
        "max(1, 2 - alpha) < theta < min(2, 1 + 1/alpha)",
        text=r"The limits of $\theta$,",
    )
    s.step(
        "theta-falls",
        f"{substitute(theta, alpha='alpha + x')} < theta",
        "x > 0",
        "between which it decreases.",
    )
    s.step(
        "hard-margin",
        "n*lambda_n^theta == 1",
        text=r"For $\alpha = \infty$ the net is fixed.",
        when=HARD_MARGIN,
    )
    s.argue("upper-and-lower", "(4) is Corollary 2; (5) and (6) are Theorem 4.", use="corollary-2 theorem-4")


def _holder(paper: Paper) -> None:
    s = paper.statement(
        "holder",
        "Hölder classes",
        r"Regression functions in a Hölder class of smoothness $\beta$ in dimension $d$ satisfy (37). For "
        "one fixed marginal, and under (1), their Bayes rules satisfy (38). Theorems 1 and 2 then give "
        r"one rate, and Theorem 2 applies exactly when $\alpha\beta > d$.",
        section=SECTION,
    )
    s.equation(37, r"the sup-norm entropy is at most $B\varepsilon^{-r}$, with $r = d/\beta$")
    s.equation(
        38,
        r"the bracketing entropy in $L_1(\mu)$ is at most $B_{\mathrm{rules}} \varepsilon^{-\rho}$, with "
        r"$\rho = d/(\alpha\beta)$",
    )
    s.parameter("beta", "beta > 0", "the smoothness")
    s.take("theorem-4", "d")
    s.cite("entropy", "The class satisfies (37).", recalled("Kolmogorov and Tikhomirov 1961; Dudley 1999"))
    # The steps spell r and rho out, because setting them is meant for the theorems.
    r = "d/beta"
    rho, radius = simplified(f"{r}/alpha"), ("epsilon", solve_for("epsilon", "C_M*(2*epsilon)^alpha == u"))
    s.constant("r", r, "the entropy exponent of the regression functions", kind="exponent")
    s.constant("rho", rho, "the entropy exponent of the rules", kind="exponent")
    entropy, in_mass = f"B*epsilon^(-{r})", f"B_rules*u^(-{rho})"
    s.constant("B_rules", solve_for("B_rules", f"{entropy} == {in_mass}", [radius]), "the constant of (38)")
    level = fixed_point(
        f"n*lambda^theta == lambda^(-({r})/(1 + alpha))",
        "lambda",
        given=["alpha > 0", "beta > 0", "d >= 1"],
        let=[("theta", simplified(paper["rates"].formula("theta")))],
        name="lambda_n",
    )
    s.rate("lambda_n", level, "the order of the critical level")
    s.step(
        "bracket",
        "abs(eta - 1/2) <= 2*epsilon",
        ["abs(eta - eta_bar) <= epsilon", "eta_bar - epsilon < 1/2 <= eta_bar + epsilon"],
        r"Where the rules of $\bar\eta - \varepsilon$ and $\bar\eta + \varepsilon$ differ.",
    )
    s.argue(
        "brackets",
        "These two rules bracket $f^*$, and by (1) the bracket has mass at most "
        r"$u = C_M (2\varepsilon)^\alpha$.",
        use="bracket entropy",
    )
    s.step(
        "entropy-of-rules", f"{entropy} <= {in_mass}", "u > 0", "In terms of that mass: (38).", let=[radius]
    )
    rate = "-(1 + alpha)*beta/((2 + alpha)*beta + d)"
    s.step("rate", f"lambda_n == n^({rate})", text="The critical level")
    s.step("theorem-1", f"{_exponent(paper, 'theorem-1', r=r)} == {rate}", text="is that of Theorem 1,")
    s.step(
        "theorem-2",
        f"{_exponent(paper, 'proposition-3', kappa=KAPPA, rho=rho)} == {rate}",
        text="of Theorem 2,",
    )
    s.step("theorem-4", f"{_exponent(paper, 'theorem-4')} == {rate}", text="and of the lower bound.")
    s.step(
        "theorem-2-applies",
        f"1 - {rho} == (alpha*beta - d)/(alpha*beta)",
        text=r"Theorem 2 needs $\rho < 1$, that is, $\alpha\beta > d$.",
    )


def _expected_risk(paper: Paper) -> None:
    s = paper.statement(
        "expected-risk",
        "The expected excess risk",
        r"A tail of at most $A\exp(-c n \lambda^\theta)$ above $D\lambda_n$ gives "
        r"$E d(\hat f) \le D\lambda_n + A\Gamma(1 + 1/\theta)(cn)^{-1/\theta}$, whose second term is of "
        r"lower order. For Theorem 1, $A = 2$, and the sum is at most $D_{\mathrm{mean}} \lambda_n$. With "
        "(5), this gives (7).",
        section=SECTION,
    )
    s.equation(7, r"the minimax expected excess risk is of the order of $\lambda_n$")
    s.take("theorem-1", "c D theta lambda_n")
    s.take("lemma-3", "p_0")
    integral = "2*gamma(1 + 1/theta)*(c*n)^(-1/theta)"
    s.constant("D_mean", f"D + {simplified(substitute(integral, n=1))}", "the constant of the expected risk")
    s.cite(
        "euler",
        r"$\int_0^\infty \exp(-x^\theta) \, dx = \Gamma(1 + 1/\theta)$.",
        recalled("Euler's integral"),
    )
    s.argue(
        "integrate-the-tail",
        r"The mean is the integral of the tail, which is at most 1 below $D\lambda_n$.",
        use="theorem-1 euler",
    )
    s.step(
        "rescale",
        "c*n*(x*(c*n)^(-1/theta))^theta == x^theta",
        "x > 0",
        r"Substitute $\lambda = x (cn)^{-1/\theta}$.",
        any="c theta",
    )
    s.step(
        "lower-order",
        f"-1/theta < {_exponent(paper, 'theorem-1')}",
        text="The second term is of lower order,",
    )
    s.step("below-the-level", "n^(-1/theta) <= lambda_n", text="and is below the level for every $n$.")
    s.step(
        "total",
        f"D*x + {integral} <= D_mean*x",
        "n^(-1/theta) <= x",
        r"With $x = \lambda_n$.",
        any="c D theta",
    )
    s.step(
        "markov",
        "m >= p_0*lambda",
        ["p >= p_0", "m >= lambda*p"],
        r"By Markov's inequality the mean $m$ is at least $\lambda$ times the tail $p$.",
    )
    s.argue(
        "lower-bound",
        r"Apply this to (5) at $\lambda = D_1 \lambda_n$, once that is below $\lambda'_0$.",
        use="markov theorem-4",
    )


def _regression(paper: Paper) -> None:
    s = paper.statement(
        "regression",
        "Comparison with regression",
        r"In regression, entropy numbers of order $n^{-s}$ give the level $\lambda_n$ and the exponent "
        r"$n\lambda^2$. That is classification with $\alpha = 0$ and $r = 1/s$.",
        section=SECTION,
    )
    s.equation(8, r"$AC_n$ stays above a constant for $\lambda$ below a multiple of $\lambda_n$")
    s.equation(9, r"$-\log AC_n$ is of order $n\lambda^2$ for $\lambda$ above a multiple of $\lambda_n$")
    s.parameter("s", "s > 0", "the decay of the entropy numbers")
    s.cite("bounds", "(8) and (9) hold.", recalled("DeVore, Kerkyacharian, Picard and Temlyakov 2006"))
    level = fixed_point("n*lambda^2 == lambda^(-1/s)", "lambda", given="s > 0", name="lambda_n")
    s.rate("lambda_n", level, "the order of the critical level")
    s.step("level", f"lambda_n == n^{_exponent(paper, 'rates', alpha=0, r='1/s')}", text="The levels agree,")
    theta = simplified(paper["rates"].formula("theta"))
    s.step("power", f"{substitute(theta, alpha=0)} == 2", text=r"and so do the powers of $\lambda$.")
