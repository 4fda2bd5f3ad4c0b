"""Section 5.1: from divergences between laws to a lower bound for any classifier."""

from __future__ import annotations

from derive import Paper, differentiate, simplified, substitute
from derive.classification.wording import recalled

SECTION = "Lower bounds"
KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"


def add_to(paper: Paper) -> None:
    for add in (_kl_chi2, _lemma_3, _theorem_3):
        add(paper)


def _kl_chi2(paper: Paper) -> None:
    s = paper.statement(
        "kl-chi2",
        "Kullback-Leibler and chi-squared divergences",
        r"$KL \le \log(1 + \chi^2) \le \chi^2$. Two laws (28) with one marginal, whose regression "
        r"functions lie in $[a, 1-a]$ and within $\gamma$ of each other in $L_2(\mu)$, have "
        r"$KL \le k\gamma^2$. Over $n$ observations $KL$ adds up. The route chi2 is the best that goes "
        r"through $\chi^2$.",
        section=SECTION,
    )
    s.equation(24, r"$KL(P, Q) = \int \log(dP/dQ) \, dP$ and $\chi^2(P, Q) = \int (dP/dQ - 1)^2 \, dQ$")
    s.equation(28, r"$P_i(dx, 1) = \eta_i(x) \mu(dx)$ and $P_i(dx, 0) = (1 - \eta_i(x)) \mu(dx)$")
    s.equation(29, r"$\chi^2(P_i, P_j) = \int (\eta_i - \eta_j)^2/(\eta_j (1 - \eta_j)) \, d\mu$")
    s.parameter("a", "0 < a < 1/2", r"$\eta$ lies in $[a, 1-a]$", default="1/4")
    weight = "1/(q*(1 - q))"
    curvature = simplified(differentiate(differentiate(KL, "p"), "p"))
    k = {
        "textbook": simplified("1/a + 1/a"),
        "chi2": substitute(weight, q="a"),
        "sharp": simplified(substitute(f"({curvature})/2", p="a")),
    }
    s.constant("k", k, r"the constant of $KL \le k\gamma^2$", range="k > 0")

    in_unit, in_range = ["0 < p < 1", "0 < q < 1"], ["a <= p <= 1 - a", "a <= q <= 1 - a"]
    kl, chi2 = ("KL", KL), ("chi2", "q*(p/q - 1)^2 + (1 - q)*((1 - p)/(1 - q) - 1)^2")
    s.step(
        "jensen",
        "log(x) <= log(m) + x/m - 1",
        ["x > 0", "m > 0"],
        r"Let $x = dP/dQ$, whose mean under $P$ is $m = 1 + \chi^2$. Taking means gives "
        r"$KL \le \log(1 + \chi^2)$.",
    )
    s.step("logarithm", "log(1 + x) <= x", "x >= 0", r"With $x = \chi^2$.")
    s.step(
        "chi2-of-labels",
        f"chi2 == (p - q)^2*{weight}",
        in_unit,
        r"At a point where $\eta_i = p$ and $\eta_j = q$, this is the integrand of (29).",
        let=[chi2],
    )
    s.step(
        "kl-of-labels", f"KL <= (p - q)^2*{weight}", in_unit, "The two divergences at that point.", let=[kl]
    )
    s.step(
        "weight-term-by-term",
        f"{weight} == 1/q + 1/(1 - q) <= {k['textbook']}",
        in_range[1],
        "Bound each of the two terms.",
        route="textbook",
    )
    s.step(
        "weight", f"{weight} <= {k['chi2']}", in_range[1], "The weight is greatest at the ends.", route="chi2"
    )
    s.step(
        "curvature",
        f"{curvature} <= 2*({k['sharp']})",
        in_range[0],
        "The second derivative of $KL$ in $p$. At $p = q$, both $KL$ and its first derivative vanish.",
        route="sharp",
    )
    s.step("bound", "KL <= k*(p - q)^2", in_range, "The bound at one point.", let=[kl])
    s.step(
        "cannot-be-improved",
        f"{substitute(KL, q='a')} >= (p - a)^2*({curvature})/2",
        "a <= p <= 1/2",
        "As $p$ decreases to $q = a$, the ratio approaches the sharp $k$.",
        route="sharp",
    )
    s.step(
        "additivity",
        "log(x*y) == log(x) + log(y)",
        ["x > 0", "y > 0"],
        "The likelihood ratios of independent observations multiply.",
    )
    s.argue("integrate", r"Integrate over $\mu$, and add over the observations.", use="bound additivity")


def _lemma_3(paper: Paper) -> None:
    s = paper.statement(
        "lemma-3",
        "Lemma 3",
        r"Let $A_0, \dots, A_M$ be disjoint events, $M \ge 2$, and let the mean of $KL(Q_j, Q_0)$ over "
        r"$j = 1, \dots, M$ be at most $\chi$. Then $\max_i Q_i(A_i^c) \ge p_0 \min(1, M e^{-3\chi})$.",
        section=SECTION,
    )
    s.parameter("M", "M >= 2", "the number of alternatives", integer=True)
    s.parameter("chi", "chi >= 0", "the bound on the mean divergence")
    s.cite(
        "testing-bound",
        r"For every $0 < \tau < 1$, that maximum is at least "
        r"$\tau M/(1 + \tau M) \cdot (1 + (\chi + \sqrt{\chi/2})/\log\tau)$.",
        recalled("Tsybakov 2009, Proposition 2.3"),
    )
    first, second = "1/2", "1/6"
    s.constant(
        "p_0", simplified(f"{first}*({second})"), "the probability below the critical level", range="p_0 > 0"
    )
    tau = "tau = min(1/M, exp(-3*chi))"
    s.step("choice-of-tau", "0 < tau <= 1/2", text=r"This $\tau$ is allowed.", let=tau)
    s.step("size-of-log", "-log(tau) >= max(log(2), 3*chi)", text=r"Write $T = -\log\tau$.", let=tau)
    s.step("first-factor", f"tau*M/(1 + tau*M) >= tau*M*({first})", text="The first factor.", let=tau)
    s.step(
        "second-factor",
        f"1 - (chi + sqrt(chi/2))/T >= 1 - 1/3 - 1/sqrt(6*log(2)) >= {second}",
        ["T >= log(2)", "T >= 3*chi"],
        "The second factor.",
    )
    s.step(
        "product", f"tau*M*({first})*({second}) >= p_0*min(1, M*exp(-3*chi))", text="Their product.", let=tau
    )


def _theorem_3(paper: Paper) -> None:
    s = paper.statement(
        "theorem-3",
        "Theorem 3",
        r"Let $M + 1 \ge 3$ laws have one marginal, and regression functions that lie in $[a, 1-a]$ "
        r"wherever they differ. If (25) and (26) hold for all $i \ne j$, then every classifier satisfies "
        r"(27). Here $\|\cdot\|$ may be any pseudo-distance.",
        section=SECTION,
    )
    s.equation(25, r"$\|\eta_i - \eta_j\|_{L_2(\mu)} \le \gamma$")
    s.equation(26, r"$\|f^*_i - f^*_j\| \ge s$")
    s.equation(27, r"$\max_i P_i(\|\hat f - f^*_i\| \ge s/2) \ge p_0 \min(1, M \exp(-c_3 n \gamma^2))$")
    s.take("kl-chi2", "k")
    s.take("lemma-3", "p_0 M")
    s.constant("c_3", "3*k", "the constant in the exponent", range="c_3 > 0")
    s.step(
        "disjoint",
        "y > s/2",
        ["x + y >= s", "x < s/2"],
        "A classifier is within $s/2$ of at most one Bayes rule: $x$ and $y$ are its distances from two "
        "of them.",
    )
    s.argue(
        "apply-lemma-3",
        r"Let $A_i$ be the event $\|\hat f - f^*_i\| < s/2$, and $Q_i$ the law of the sample under $P_i$. "
        r"Its divergence from $Q_0$ is $x \le n k \gamma^2$.",
        use="disjoint kl-chi2 lemma-3",
    )
    s.step(
        "exponent",
        "p_0*min(1, M*exp(-3*x)) >= p_0*min(1, M*exp(-c_3*n*gamma^2))",
        ["gamma > 0", "0 <= x <= n*k*gamma^2"],
        "The bound of Lemma 3 falls as the divergence rises.",
        any="k",
    )
