"""Sections 1 and 2: the margin condition, its equivalent form, and plug-in rules."""

from __future__ import annotations

from derive import Paper, differentiate, simplified, solve_for, substitute
from derive.classification.wording import HARD_MARGIN

SECTION = "Consequences of the margin condition"
KAPPA = "(1 + alpha)/alpha"
# With a hard margin, |2 eta - 1| >= 2 t_0 on all of a set of mass m.
HARD_C_M = solve_for("c_M", "2*t_0*m == c_M*m")


def add_to(paper: Paper) -> None:
    for add in (_definitions, _proposition_1, _remarks, _lemma_1, _plug_in):
        add(paper)


def _definitions(paper: Paper) -> None:
    s = paper.statement(
        "accuracy",
        "The accuracy confidence function",
        r"A classifier $\hat f$ is judged by the probability that its excess risk reaches $\lambda$. "
        r"Only $\lambda \le 1/2$ is of interest, as a fair coin has risk $1/2$.",
        section="Definitions",
    )
    s.equation(2, r"$AC_n(\hat f, \lambda) = P(d(\hat f) \ge \lambda)$")
    s.equation(3, r"$AC_n(M, \lambda) = \inf_{\hat f} \sup_{P \in M} AC_n(\hat f, \lambda)$")
    s.step(
        "fair-coin",
        "eta/2 + (1 - eta)/2 - min(eta, 1 - eta) <= 1/2",
        "0 <= eta <= 1",
        "The excess risk of a fair coin at one point.",
    )
    s.argue("integrate", r"Its excess risk is the mean of this over $\mu$.", use="fair-coin")

    s = paper.statement(
        "margin",
        "The margin condition",
        r"The margin condition (1) allows no ties: $\mu(\eta = 1/2) = 0$. The weak margin condition counts "
        r"only $0 < |\eta - 1/2| \le t$, and so allows them. If (1) holds for $t \le t_0$ only, it holds "
        r"for all $t$ with the constant $\max(C_M, t_0^{-\alpha})$.",
        section="Definitions",
    )
    s.equation(1, r"$\mu(|\eta - 1/2| \le t) \le C_M t^\alpha$ for all $t > 0$")
    s.step(
        "beyond-t_0",
        "m <= max(C_M, t_0^(-alpha))*t^alpha",
        ["t >= t_0", "m <= 1"],
        "No set has a mass $m$ above 1.",
    )


def _proposition_1(paper: Paper) -> None:
    s = paper.statement(
        "proposition-1",
        "Proposition 1",
        r"The margin condition (1) implies (10) for every measurable $G$. Conversely, (10) implies (1) with "
        r"$(2/c_M)^\alpha$ in place of $C_M$. The sharp $c_M$ is attained when the margin has the law "
        r"$\min(1, C_M t^\alpha)$.",
        section=SECTION,
    )
    s.equation(10, r"$\int_G |2\eta - 1| \, d\mu \ge c_M \mu(G)^\kappa$")
    s.constant("kappa", KAPPA, "the margin parameter", range="kappa >= 1", kind="exponent")
    s.constant("kappa", 1, when=HARD_MARGIN, kind="exponent")
    s.constant(
        "theta", "2 - 1/kappa", r"the power of $\lambda$ in the tail", range="1 <= theta < 2", kind="exponent"
    )

    kappa, t = ("kappa", KAPPA), ("t", solve_for("t", "m == 2*C_M*t^alpha"))
    outside_margin, slope = "2*t*(m - C_M*t^alpha)", differentiate("c_M*m^kappa", "m")
    by_route = {
        "textbook": solve_for("c_M", f"{outside_margin} == c_M*m^kappa", [kappa, t]),
        "sharp": solve_for("c_M", f"{slope} == 2*(m/C_M)^(1/alpha)", [kappa]),
    }
    s.constant("c_M", by_route, "the constant of (10)", range="c_M > 0")
    s.constant("c_M", HARD_C_M, when=HARD_MARGIN)
    s.constant("C_M_converse", "(2/c_M)^alpha", "the constant of (1) that (10) gives back")

    s.step(
        "choice-of-t",
        "C_M*t^alpha == m/2",
        "0 < m <= 1",
        r"Let $m = \mu(G)$, and choose $t$ so that the margin zone holds at most half of it.",
        let=[t],
        route="textbook",
    )
    s.step(
        "outside-the-margin",
        f"{outside_margin} >= c_M*m^kappa",
        "0 < m <= 1",
        r"On the rest of $G$, $|2\eta - 1| > 2t$.",
        let=[t],
        route="textbook",
    )
    s.step(
        "quantile",
        f"2*t >= {slope}",
        ["t > 0", "0 < m <= C_M*t^alpha"],
        r"By (1), the $m$-quantile $t$ of $|\eta - 1/2|$ has $m \le C_M t^\alpha$. So $2t$ is at least the "
        r"derivative of $c_M m^\kappa$.",
        route="sharp",
    )
    s.argue(
        "rearrangement",
        r"Among sets of mass $m$, the integral is least where the margin is smallest, and there it is the "
        r"integral of $2t$ over the quantiles up to $m$.",
        use="quantile",
        route="sharp",
    )
    s.step(
        "sharp-is-better", f"{by_route['sharp']} >= {by_route['textbook']}", text="The two routes, compared."
    )
    s.step(
        "converse",
        "m <= C_M_converse*t^alpha",
        ["t > 0", "m > 0", "c_M*m^kappa <= 2*t*m"],
        r"Apply (10) to $G = \{|\eta - 1/2| \le t\}$, of mass $m$.",
        any="c_M",
    )
    s.argue(
        "integrals",
        "An integrand that is at least $2t$ on a set, or at most $2t$, has an integral at least, or at "
        "most, $2t$ times the mass of that set.",
    )


def _remarks(paper: Paper) -> None:
    s = paper.statement(
        "remark-1",
        "Remark 1",
        "No distribution satisfies (1) unless $C_M$ is at least the constant below. The weak condition "
        "has no such limit.",
        section=SECTION,
    )
    s.take("proposition-1", "c_M")
    whole_space = "C_M*(1/2)^alpha"
    least = {
        "textbook": solve_for("C_M", f"{s.formula('c_M', 'textbook')} == 1"),
        "sharp": solve_for("C_M", f"{whole_space} == 1"),
    }
    s.constant("C_M_least", least, "a lower limit on $C_M$")
    s.step(
        "from-c_M",
        "C_M >= C_M_least",
        "c_M <= 1",
        r"In (10) for the whole space, $|2\eta - 1| \le 1$ gives $c_M \le 1$.",
        route="textbook",
    )
    s.step(
        "from-one-half",
        "C_M >= C_M_least",
        f"{whole_space} >= 1",
        "At $t = 1/2$ the set in (1) is the whole space.",
        route="sharp",
    )

    s = paper.statement(
        "remark-2",
        "Remark 2",
        r"$\alpha = \infty$ means that $|\eta - 1/2| \ge t_0$ almost surely. Then (10) holds with "
        r"$\kappa = 1$. This case has its own constants, which are not limits of formulas in $C_M$.",
        section=SECTION,
    )
    s.constant("kappa", 1, "the margin parameter", kind="exponent")
    s.constant("c_M", HARD_C_M, "the constant of (10)")
    s.step(
        "hard-margin",
        "abs(2*eta - 1)*m >= c_M*m^kappa",
        ["abs(eta - 1/2) >= t_0", "0 < m <= 1"],
        r"The least value of the integrand, times the mass $m$ of $G$.",
    )
    s.argue("integrate", "The integral in (10) is at least that product.", use="hard-margin")


def _lemma_1(paper: Paper) -> None:
    s = paper.statement(
        "lemma-1",
        "Lemma 1",
        r"Under (1), every rule $f$ satisfies (11). That is, $\|f - f^*\| \le K d(f)^{1/\kappa}$.",
        section=SECTION,
    )
    s.equation(11, r"$d(f) \ge c_M \|f - f^*\|^\kappa$")
    s.equation(12, r"$d(f) = \int_{f \ne f^*} |2\eta - 1| \, d\mu$")
    s.take("proposition-1", "kappa c_M")
    distance = solve_for("m", "x == c_M*m^kappa")
    s.constant("K", solve_for("K", f"{distance} == K*x^(1/kappa)"), "excess risk to distance", range="K > 0")
    s.step(
        "cost-of-a-wrong-label",
        "max(eta, 1 - eta) - min(eta, 1 - eta) == abs(2*eta - 1)",
        "0 <= eta <= 1",
        "At each point, the risk of the wrong label less that of the right one.",
    )
    s.argue(
        "integrate",
        r"Integrating gives (12). The set $\{f \ne f^*\}$ has mass $m = \|f - f^*\|$, so (10) gives (11).",
        use="cost-of-a-wrong-label proposition-1",
    )
    s.step(
        "invert",
        "m <= K*x^(1/kappa)",
        ["m > 0", "x > 0", "c_M*m^kappa <= x"],
        "Solve (11) for the distance $m$, unless it is 0. Here $x = d(f)$.",
        any="kappa c_M",
    )


def _plug_in(paper: Paper) -> None:
    s = paper.statement(
        "proposition-2",
        "Proposition 2",
        r"If $\|\bar\eta - \eta\|_\infty \le \varepsilon$, then (13) holds, even under the weak margin "
        "condition (this is Lemma 5.1 of Audibert and Tsybakov). Under (1), also "
        r"$\|f_{\bar\eta} - f^*\| \le C_{\mathrm{distance}} \varepsilon^\alpha$. For $\alpha = \infty$ and "
        r"$\varepsilon < t_0$ the two rules agree.",
        section=SECTION,
    )
    s.equation(13, r"$d(f_{\bar\eta}) \le C_{\mathrm{risk}} \varepsilon^{1+\alpha}$")
    s.take("lemma-1", "K kappa")
    zone = "C_M*epsilon^alpha"
    s.constant("C_risk", simplified(f"2*epsilon*{zone}/epsilon^(1 + alpha)"), "the constant of (13)")
    through_lemma = "K*(C_risk*epsilon^(1 + alpha))^(1/kappa)"
    s.constant(
        "C_distance",
        {
            route: simplified(substitute(at, epsilon=1))
            for route, at in (("textbook", through_lemma), ("sharp", zone))
        },
        "the constant of the distance between the rules",
    )
    s.step(
        "disagreement",
        "abs(eta - 1/2) <= epsilon",
        ["abs(eta_bar - eta) <= epsilon", "(eta - 1/2)*(eta_bar - 1/2) <= 0"],
        "The rules differ only within the margin zone.",
    )
    s.argue(
        "mass", r"So by (1) they differ on a set of mass $m \le C_M \varepsilon^\alpha$.", use="disagreement"
    )
    in_zone = ["epsilon > 0", f"0 <= m <= {zone}"]
    s.step(
        "excess-risk",
        "abs(2*eta - 1)*m <= C_risk*epsilon^(1 + alpha)",
        [*in_zone, "abs(eta - 1/2) <= epsilon"],
        "In (12), the greatest value of the integrand times the mass.",
    )
    s.step(
        "distance-by-lemma-1",
        f"{through_lemma} <= C_distance*epsilon^alpha",
        "epsilon > 0",
        "Lemma 1 turns (13) into a bound on the distance.",
        route="textbook",
    )
    s.step("distance", "m <= C_distance*epsilon^alpha", in_zone, "The mass $m$ is the distance itself.")
    s.step(
        "hard-margin",
        "(eta - 1/2)*(eta_bar - 1/2) > 0",
        ["abs(eta - 1/2) >= t_0", "abs(eta_bar - eta) < t_0"],
        r"For $\alpha = \infty$, both functions are on the same side of $1/2$.",
        when=HARD_MARGIN,
    )

    s = paper.statement(
        "corollary-1",
        "Corollary 1",
        r"Two distributions that satisfy (1) with one marginal, and have "
        r"$\|\bar\eta - \eta\|_\infty \le \varepsilon$, have Bayes rules within "
        r"$C_{\mathrm{distance}} \varepsilon^\alpha$ of each other. Under the weak margin condition the same "
        r"holds with $C_{\mathrm{weak}}$.",
        section=SECTION,
    )
    s.take("proposition-2", "C_distance")
    s.constant("C_weak", simplified(f"({zone} + {zone})/epsilon^alpha"), "the same under the weak condition")
    s.argue(
        "bayes-rules",
        r"The Bayes rule of the second distribution is the plug-in rule $f_{\bar\eta}$ of Proposition 2.",
        use="proposition-2/distance",
    )
    s.step(
        "two-zones",
        "m + m_bar <= C_weak*epsilon^alpha",
        ["epsilon > 0", f"m <= {zone}", f"m_bar <= {zone}"],
        r"Where the rules differ, $\eta$ or $\bar\eta$ is not $1/2$, so the point is in one of two weak "
        "margin zones.",
    )
