"""Sections 5.2 and 5.3: a family of laws indexed by signs, and the lower bound that it gives."""

from __future__ import annotations

from derive import Paper, simplified, solve_for
from derive.classification.divergence import SECTION
from derive.classification.wording import recalled

HEIGHT = "c_2*delta^(1/(1 + alpha))"  # |2 eta - 1| on a plateau
MASS = "C*delta^(alpha/(1 + alpha))"  # of all the plateaus together
MARGIN_CONSTANT = solve_for("C_M", f"{MASS} == C_M*({HEIGHT}/2)^alpha")
ON_PLATEAUS = [("h", HEIGHT), ("w", f"{MASS}/b")]


def add_to(paper: Paper) -> None:
    s = paper.statement("varshamov-gilbert", "The Varshamov-Gilbert lemma", section=SECTION)
    s.equation(30, "any two of the vectors differ in at least $b/8$ places")
    s.cite(
        "code",
        r"For $b \ge 8$ there are $M + 1$ sign vectors of length $b$, with $M \ge 2^{b/8}$, that satisfy "
        "(30).",
        recalled("Tsybakov 2009, Lemma 2.9"),
    )
    _construction(paper)
    _proposition_5(paper)


def _construction(paper: Paper) -> None:
    s = paper.statement(
        "construction",
        "The hypercube of laws",
        r"Cut the unit cube into $b = q^d$ cells. For signs $\sigma$ let "
        r"$\eta_\sigma = (1 + \sum_i \sigma_i \phi_i)/2$, where $\phi_i$ is a shift of "
        r"$\delta^{1/(1+\alpha)} \psi(qx)$, and the bump $\psi$ is supported inside its cell and takes its "
        r"maximum $c_2$ on a plateau. The marginal is (31). Every $\eta_\sigma$ lies in $[a, 1-a]$ and "
        "satisfies the weak margin condition, but not (1). Unless they are given, $c_2$ and $C$ are as "
        "large as $C_M$ allows.",
        section=SECTION,
    )
    s.equation(
        31,
        r"$\mu$ puts mass $w = C\delta^{\alpha/(1+\alpha)}/b$ on each plateau, and the rest where every "
        r"$\phi_i$ is 0",
    )
    s.take("kl-chi2", "a")
    s.parameter("delta", "0 < delta < 1", "the scale of the bumps")
    s.parameter("b", "b >= 8", "the number of cells", integer=True)
    s.constant(
        "C_weak", "C_M", "the constant of the weak margin condition", range="C_weak > 0", kind="definition"
    )
    matched = f"{MARGIN_CONSTANT} == C_M"
    s.constant(
        "c_2",
        f"min(1 - 2*a, {solve_for('c_2', matched, 'C = 1')})",
        "the height of the bump",
        range="0 < c_2 <= 1 - 2*a",
    )
    share = solve_for("C", matched)
    s.constant("C", share, "the constant of the plateaus' mass", range="0 < C <= 1")
    s.constant("C", share, given="C <= 1", when="c_2")
    s.constant("c_2", solve_for("c_2", matched), given="c_2 <= 1 - 2*a", when="C")
    s.constant("C_M", MARGIN_CONSTANT, when="C c_2")
    s.constant("C_weak", MARGIN_CONSTANT, given="C_weak <= C_M", when="C c_2", kind="definition")

    s.step(
        "range-of-eta",
        "a <= (1 + delta^(1/(1 + alpha))*y)/2 <= 1 - a",
        "-c_2 <= y <= c_2",
        r"At each point at most one bump is not 0; $y$ is its signed value.",
        any="c_2",
    )
    s.step("total-mass", "b*w < 1", text="The plateaus leave some mass over.", let=ON_PLATEAUS[1:], any="C")
    s.argue(
        "margin-zone",
        r"On a plateau $|2\eta - 1| = h$, and wherever else $\mu$ has mass, $\eta = 1/2$. So the weak "
        r"margin zone of width $t$ has mass $bw$ if $t \ge h/2$, and otherwise 0.",
    )
    s.step(
        "weak-margin",
        "b*w <= C_weak*t^alpha <= C_M*t^alpha",
        "t >= h/2",
        "The weak margin condition.",
        let=ON_PLATEAUS,
        any="c_2",
    )


def _proposition_5(paper: Paper) -> None:
    s = paper.statement(
        "proposition-5",
        "Proposition 5",
        "Take the laws of the hypercube whose signs form a Varshamov-Gilbert code, with distances "
        r"measured on the plateaus. Every classifier satisfies (35), and for $0 < \lambda < \lambda_0$, "
        r"with $\delta = \lambda/\lambda_0$, it satisfies (36).",
        section=SECTION,
    )
    s.equation(32, r"$\|\eta_i - \eta_j\|_{L_2(\mu)}^2 \le b w h^2$")
    s.equation(33, r"$\|f^*_i - f^*_j\| \ge b w/8$")
    s.equation(34, r"$\gamma^2 = C c_2^2 \delta^\theta$ and $s = C\delta^{\alpha/(1+\alpha)}/8$")
    s.equation(35, r"$\max_i P_i(\|\hat f - f^*_i\| \ge s/2) \ge p_0 \min(1, 2^{b/8} \exp(-c_3 n \gamma^2))$")
    s.equation(
        36, r"$\max_i P_i(d(\hat f) \ge \lambda) \ge p_0 \min(1, 2^{b/8} \exp(-c_4 n \lambda^\theta))$"
    )
    s.take("construction", "C_M c_2 C C_weak delta b")
    s.take("proposition-1", "theta")
    s.take("theorem-3", "k c_3 p_0")
    gamma_squared, separation = simplified("b*w*h^2", ON_PLATEAUS), simplified("b*w/8", ON_PLATEAUS)
    lambda_0 = solve_for("lambda_0", f"h*({separation})/2 == lambda_0*delta", ON_PLATEAUS)
    s.constant("lambda_0", lambda_0, "the greatest tolerance", range="lambda_0 > 0", any="C c_2")
    # In terms of the margin constant, c_2 drops out.
    known = [
        ("C", solve_for("C", f"{MARGIN_CONSTANT} == C_weak")),
        ("lambda_0", lambda_0),
        ("theta", s.formula("theta")),
    ]
    c_4 = solve_for("c_4", f"c_3*{gamma_squared} == c_4*(lambda_0*delta)^theta", known)
    s.constant("c_4", c_4, "the constant in the exponent", range="c_4 > 0", any="c_3")
    s.constant(
        "least_tail", "p_0*min(1, 2^(b/8)*exp(-c_4*n*lambda^theta))", "the bound (36)", kind="definition"
    )
    s.bound("least_tail", "lambda < lambda_0", "no classifier does better on this family", lower=True)

    def step(name: str, show: str, given: list[str], text: str) -> None:
        s.step(name, show, given, text, let=ON_PLATEAUS, any="c_2 C")

    step(
        "gamma",
        "j*w*h^2 <= C*c_2^2*delta^theta",
        ["0 <= j <= b"],
        "Two regression functions differ by $h$ on each of $j$ plateaus: this is (32).",
    )
    step(
        "separation", f"j*w >= {separation}", ["j >= b/8"], "There the Bayes rules differ too: this is (33)."
    )
    s.step("enough-laws", "2^(b/8) >= 2", text="So Theorem 3 applies.")
    s.argue(
        "apply-theorem-3",
        r"Theorem 3 with (34) is (35). On the plateaus the excess risk is $h$ times the distance, by (12).",
        use="construction varshamov-gilbert theorem-3 lemma-1/cost-of-a-wrong-label",
    )
    step("level", f"h*({separation})/2 >= lambda_0*delta", [], r"So a distance of $s/2$ costs $\lambda$.")
    s.step(
        "exponent",
        "c_3*C*c_2^2*delta^theta <= c_4*(lambda_0*delta)^theta",
        text=r"The exponent of (35) in terms of $\lambda$, which gives (36).",
        any="c_2 c_3",
    )
