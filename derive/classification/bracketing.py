"""Section 4: empirical risk minimisation under a bracketing entropy bound on the Bayes rules."""

from __future__ import annotations

from derive import Paper, Statement, differentiate, fixed_point, simplified, solve_for, substitute
from derive.classification.margin import KAPPA
from derive.classification.wording import BELOW_CRITICAL_LEVEL, recalled

SECTION = "Empirical risk minimisation under bracketing entropy"
SQUARED_DIAMETER = "2*K*delta^(1/kappa)"
BUDGET = "1/(3*F)"  # for each of the three terms of V


def add_to(paper: Paper) -> None:
    s = paper.statement(
        "proposition-4",
        "Proposition 4",
        r"Over pairs of losses with excess risk at most $\delta$, let $D(\delta)$ be the diameter in "
        r"$L_2(P)$ and $\phi_n(\delta) = E \sup |(P_n - P)(g - g')|$. Write "
        r"$\psi^\flat(\delta) = \sup_{\sigma \ge \delta} \psi(\sigma)/\sigma$, and $V(\delta) = F "
        r"(\phi_n^\flat(\delta) + \sqrt{(D^2)^\flat(\delta) t/(n\delta)} + t/(n\delta))$.",
        section=SECTION,
    )
    s.parameter("F", "F >= 1", "the factor in front of $V$", default=4)
    s.cite(
        "excess-risk-bound",
        r"With $\sigma_n^t = \inf\{\sigma : V(\sigma) \le 1\}$, the empirical risk minimiser has "
        r"$P(d(\hat f) > \sigma_n^t) \le e^{1-t}$ for every $t > 0$.",
        recalled("Koltchinskii 2011, Theorem 4.3"),
    )

    s = paper.statement("lemma-2", "Lemma 2", section=SECTION)
    s.parameter("C_bar", "C_bar >= 1", "a universal constant, whose value is not known")
    s.cite(
        "maximal-inequality",
        r"If all $|g| \le 1$, $\|g\|_{L_2} \le a$, and the bracketing entropy has $H(a) + 1 \le n a^2$, then "
        r"$E \|P_n - P\| \le \bar C n^{-1/2} \int_0^a \sqrt{H(\varepsilon) + 1} \, d\varepsilon$.",
        recalled("van der Vaart and Wellner 1996, Theorem 2.14.2"),
    )

    s = paper.statement(
        "proposition-3",
        "Proposition 3",
        r"Assume $d\mu/d\nu \le c_\mu$, (10) and (19); or (10) and (23), with $c_\mu = 1$. Let $\hat f$ "
        "minimise the empirical risk over a class that contains $f^*$; it is assumed to exist and be "
        r"measurable. Then $P(d(\hat f) > C_* \max(\lambda_n, (t/n)^{1/\theta})) \le e^{1-t}$ for every "
        "$t > 0$.",
        section=SECTION,
    )
    s.equation(19, r"the bracketing entropy of the rules in $L_1(\nu)$ is at most $B\varepsilon^{-\rho}$")
    s.equation(20, r"$D(\delta)^2 \le 2K\delta^{1/\kappa}$")
    s.equation(21, r"$\sigma_n^t \le \max(C_a \lambda_n, C_b n^{-1/(1+\rho)}, C_c (t/n)^{1/\theta}, 3Ft/n)$")
    s.equation(22, r"$\sigma_n^t \le C_* \max(\lambda_n, (t/n)^{1/\theta})$")
    s.equation(23, r"the bracketing entropy of the rules in $L_1(\mu)$ is at most $B\varepsilon^{-\rho}$")
    s.parameter("kappa", "kappa >= 1", "the margin parameter of (10)")
    s.parameter("c_M", "0 < c_M <= 1", "the constant of (10)")
    s.parameter("rho", "0 < rho < 1", "the entropy exponent of the rules")
    s.parameter("c_mu", "c_mu > 0", r"the bound on $d\mu/d\nu$")
    s.take("proposition-1", "kappa", when="alpha")
    s.take("proposition-1", "c_M", when="alpha C_M")
    s.take("proposition-1", "theta")
    s.take("lemma-1", "K")
    s.take("proposition-4", "F")
    s.take("lemma-2", "C_bar")
    _entropy_integral(s)
    _three_terms(s)
    _theorem_2(paper)


def _entropy_integral(s: Statement) -> None:
    s.step(
        "diameter",
        f"m_1 + m_2 <= {SQUARED_DIAMETER}",
        ["0 < x_1 <= delta", "0 < x_2 <= delta", "m_1 <= K*x_1^(1/kappa)", "m_2 <= K*x_2^(1/kappa)"],
        "The squared distance between two losses is at most the sum of the rules' distances $m_1$, $m_2$ "
        "from $f^*$, which Lemma 1 bounds: this is (20).",
        any="kappa K",
    )
    size = ("u", solve_for("u", "2*sqrt(c_mu*u) == epsilon"))
    entropy = "A*epsilon^(-2*rho)"
    s.constant(
        "A",
        solve_for("A", f"2*B*u^(-rho) == {entropy}", [size]),
        "the entropy constant of the losses",
        range="A > 0",
    )
    s.argue(
        "brackets",
        r"Two brackets of size $u$ in $L_1(\nu)$ give one of size $2\sqrt{c_\mu u}$ in $L_2(P)$ for the "
        "difference of the losses. Taking pairs doubles the entropy.",
    )
    s.step(
        "entropy",
        f"2*B*u^(-rho) <= {entropy}",
        ["u > 0", "epsilon == 2*sqrt(c_mu*u)"],
        "In terms of that size.",
    )
    primitive = "a + sqrt(A)*a^(1 - rho)/(1 - rho)"
    s.constant(
        "J",
        simplified(substitute(primitive, a=1)),
        "the constant of the entropy integral",
        range=["J > 0", "J^2 >= A + 1"],
        any="A",
    )
    s.step(
        "integrand",
        f"sqrt(A*a^(-2*rho) + 1) <= {differentiate(primitive, 'a')}",
        "a > 0",
        "The integrand of Lemma 2 is at most the derivative of the left side of the next step.",
        any="A",
    )
    s.step("integral", f"{primitive} <= J*a^(1 - rho)", "0 < a <= 1", "So much for the integral.", any="A")
    least = solve_for("a", "(A + 1)*a^(-2*rho) == n*a^2")
    s.constant("a_n", least, "the least radius to which Lemma 2 applies", kind="definition")
    s.step(
        "lemma-applies", "A*a^(-2*rho) + 1 <= n*a^2", "a_n <= a <= 1", "The condition of Lemma 2.", any="A"
    )
    s.argue(
        "complexity",
        r"So if $a_n \le 1$, then $\phi_n(\delta) \le \bar C J n^{-1/2} \max(D(\delta), a_n)^{1-\rho}$.",
        use="lemma-2 brackets integral lemma-applies",
    )


def _three_terms(s: Statement) -> None:
    level = fixed_point(
        "delta = delta^((1 - rho)/(2*kappa))/sqrt(n)",
        "delta",
        given=["kappa >= 1", "0 < rho < 1"],
        name="lambda_n",
    )
    s.rate("lambda_n", level, "the order of the critical level")
    complexity = "C_bar*J*n^(-1/2)*a^(1 - rho)/delta"
    terms = {
        "C_a": (
            "complexity-at-the-diameter",
            substitute(complexity, a=f"sqrt({SQUARED_DIAMETER})"),
            "lambda_n",
        ),
        "C_b": ("complexity-at-a_n", substitute(complexity, a="a_n"), "n^(-1/(1 + rho))"),
        "C_c": ("variance-term", f"sqrt({SQUARED_DIAMETER}/delta*t/(n*delta))", "(t/n)^(1/theta)"),
    }
    texts = {
        "C_a": r"Each term of $V$ is at most $1/(3F)$ at some level of $\delta$. This is the first.",
        "C_b": "The same, where $a_n$ exceeds the diameter.",
        "C_c": r"The second term, in which $D(\delta)^2/\delta$ is already decreasing.",
    }
    known = [("lambda_n", level.order), ("a_n", s.derived("a_n")), ("theta", s.derived("theta"))]
    opaque = "kappa K A J"
    for name, (label, term, order) in terms.items():
        at_level = substitute(term, delta=f"{name}*{order}")
        formula = solve_for(name, f"{at_level} == {BUDGET}", known)
        s.constant(name, formula, "a constant of (21)", range=f"{name} > 0", any=opaque)
        given = ["t > 0"] * (name == "C_c")
        s.step(label, f"{at_level} <= {BUDGET}", given, texts[name], any=opaque)
        falls = f"{substitute(term, delta='sigma')} <= {term}"
        s.step(f"{label}-falls", falls, [*given, "0 < delta <= sigma"], "It falls from there on.", any=opaque)
    s.step(
        "diameter-transform",
        "2*K*sigma^(1/kappa)/sigma <= 2*K*delta^(1/kappa)/delta",
        "0 < delta <= sigma",
        "That it is decreasing.",
        any=opaque,
    )
    s.step(
        "range-term",
        f"t/(n*delta) <= {BUDGET}",
        ["t > 0", "delta >= 3*F*t/n"],
        "The third term. This gives (21).",
    )
    s.constant(
        "C_star",
        "max(C_a, C_b, C_c, 3*F)",
        "the constant of the bound",
        range="C_star >= 1",
        any="C_a C_b C_c",
    )
    s.step(
        "second-order",
        "n^(-1/(1 + rho)) <= lambda_n",
        text="The second order is below the first,",
        any="kappa",
    )
    s.step(
        "fourth-order", "t/n <= (t/n)^(1/theta)", "0 < t <= n", "and the fourth below the third.", any="theta"
    )
    s.step(
        "one-constant",
        "max(C_a*x_1, C_b*x_2, C_c*x_3, 3*F*x_4) <= C_star*max(x_1, x_3)",
        ["0 < x_2 <= x_1", "0 < x_4 <= x_3"],
        "With the four orders $x_1$ to $x_4$, this is (22).",
        any="C_a C_b C_c",
    )
    s.step(
        "large-t",
        "C_star*(t/n)^(1/theta) >= 1",
        "t > n",
        "For $t > n$ there is nothing to prove, as no excess risk exceeds 1.",
        any="C_star theta",
    )
    s.step(
        "small-n",
        "C_b*y^(-1/(1 + rho)) >= 1",
        "0 < y <= A + 1",
        "Nor is there when $a_n > 1$, which is when the sample size $y$ is below $A + 1$.",
        any="A J",
    )
    s.argue(
        "conclusion", "Proposition 4 turns (22) into the bound.", use="proposition-4 complexity one-constant"
    )


def _theorem_2(paper: Paper) -> None:
    s = paper.statement(
        "theorem-2",
        "Theorem 2",
        r"In the setting of Proposition 3, $P(d(\hat f) \ge \lambda) \le e \exp(-c n \lambda^\theta)$ for "
        r"$\lambda > D \lambda_n$. This classifier does not need to know $\alpha$, and $\alpha = \infty$ is "
        r"$\kappa = 1$.",
        section=SECTION,
    )
    s.take("proposition-3", "C_star lambda_n theta")
    t = ("t", solve_for("t", "C_star*(t/n)^(1/theta) == lambda"))
    s.constant("c", solve_for("c", "t == c*n*lambda^theta", [t]), "the constant in the exponent")
    s.constant("D", "C_star", "the constant of the critical level")
    s.constant("tail", "exp(1 - c*n*lambda^theta)", "the bound of the theorem", kind="definition")
    s.bound(
        "tail",
        "lambda > D*lambda_n",
        "empirical risk minimisation over the class",
        otherwise=BELOW_CRITICAL_LEVEL,
        beside="proposition-3",
    )
    opaque = "C_star theta kappa"
    s.step(
        "choice-of-t",
        "C_star*(t/n)^(1/theta) == lambda",
        text="Choose $t$ in Proposition 3.",
        let=[t],
        any=opaque,
    )
    s.step(
        "level",
        "C_star*lambda_n <= lambda",
        "lambda >= D*lambda_n",
        "The other order is smaller.",
        any=opaque,
    )
    s.step("tail", "exp(1 - t) <= tail", text="Its bound, at this $t$.", let=[t], any=opaque)
    exponent = paper["proposition-3"].rates["lambda_n"].exponent
    in_alpha = substitute(exponent, kappa=KAPPA)
    s.constant(
        "lambda_n_alpha", f"n^({simplified(in_alpha)})", r"$\lambda_n$ in terms of $\alpha$", kind="rate"
    )
    s.step(
        "rate-in-alpha", f"n^({in_alpha}) == lambda_n_alpha", text=r"The critical level in terms of $\alpha$,"
    )
    s.step(
        "rate-with-hard-margin",
        f"{substitute(exponent, kappa=1)} == -1/(1 + rho)",
        text=r"and its exponent for $\alpha = \infty$.",
        when="alpha=inf",
    )
    s.argue(
        "weak-inequality",
        r"Proposition 3 bounds $P(d(\hat f) > \lambda')$. Let $\lambda'$ increase to $\lambda$.",
        use="proposition-3 choice-of-t level tail",
    )
