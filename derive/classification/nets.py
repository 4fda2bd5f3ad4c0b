"""Section 3: empirical risk minimisation on a net of regression functions."""

from __future__ import annotations

from derive import Paper, Statement, rate, simplified, solve_for, substitute
from derive.classification.wording import BELOW_CRITICAL_LEVEL, HARD_MARGIN, recalled

SECTION = "Empirical risk minimisation on a net"
ABOVE_CRITICAL_LEVEL = "lambda >= D*lambda_n"


def _bernstein(deviation: str, variance: str) -> str:
    """Bernstein's exponent for one observation."""
    return f"({deviation})^2/(c_v*{variance} + c_u*{deviation})"


def _chernoff(worse: str, better: str) -> str:
    """The exponent, for one observation, of a rule with excess risk `worse` doing as well as a better one."""
    return f"({worse} - {better})^2/(2*K*({worse} + {better})^(1/kappa))"


def add_to(paper: Paper) -> None:
    s = paper.statement("bernstein", "Bernstein's inequality", section=SECTION)
    s.constant("c_v", 2, "the factor of the variance", range="c_v > 0")
    s.constant("c_u", "4/3", "the factor of the deviation: two thirds of the summands' size", range="c_u > 0")
    s.cite(
        "inequality",
        "The mean $Z$ of $n$ independent centred variables, at most 2 in size and of variance at most "
        r"$v$, has $P(Z \ge u) \le \exp(-n u^2/(c_v v + c_u u))$.",
        recalled("Bernstein's inequality"),
    )

    s = paper.statement(
        "theorem-1",
        "Theorem 1",
        r"Assume (1), not just the weak condition, and (14). Let $\hat f$ minimise the empirical risk over "
        r"the plug-in rules of a minimal $\varepsilon$-net. Then "
        r"$P(d(\hat f) \ge \lambda) \le 2\exp(-c n \lambda^\theta)$ for $\lambda \ge D \lambda_n$. Far "
        r"above that level the constant in the exponent tends to $c_{\mathrm{up}}$.",
        section=SECTION,
    )
    s.equation(14, r"the sup-norm entropy of the regression functions is at most $B \varepsilon^{-r}$")
    s.equation(16, r"$\bar d \le C_{\mathrm{risk}} \varepsilon^{1+\alpha} \le \lambda/2$")
    s.equation(
        17,
        r"$P(d(\hat f) \ge \lambda) \le P(Z(f) \le -d(f)/4$ for some $f$ with $d(f) \ge \lambda) "
        r"+ P(Z(f_{\bar\eta}) \ge \lambda/4)$",
    )
    s.equation(18, r"$\exp(B\varepsilon^{-r} - c_1 n \lambda^\theta) \le \exp(-c_1 n \lambda^\theta/2)$")
    for add in (_constants, _net, _by_bernstein, _by_chernoff, _union):
        add(s)
    _corollary_2(paper)


def _constants(s: Statement) -> None:
    s.take("proposition-1", "kappa theta")
    s.take("lemma-1", "K")
    s.take("proposition-2", "C_risk")
    s.take("bernstein", "c_v c_u")
    theta = ("theta", simplified(s.formula("theta")))
    balance = rate(
        "epsilon^(1 + alpha) + (epsilon^(-r)/n)^(1/theta)",
        over="epsilon",
        given=["alpha > 0", "r > 0"],
        let=[theta],
        name="lambda_n",
    )
    s.rate("lambda_n", balance, "the order of the critical level")
    s.constant("lambda_n", "1/n", when=HARD_MARGIN, kind="rate")
    radius = balance.regimes[0].tuning["epsilon"]
    s.constant("epsilon", radius, "the radius of the net", range="epsilon > 0", kind="rate")
    s.constant("epsilon", "t_0/2", when=HARD_MARGIN, kind="rate")
    s.constant(
        "d_bar", "C_risk*epsilon^(1 + alpha)", "the excess risk of the nearest net point", kind="definition"
    )
    s.constant("d_bar", 0, given="epsilon < t_0", when=HARD_MARGIN, kind="definition")

    one_power = "(x/4)^2/(c_v*K*x^(1/kappa) + c_u*x^(1/kappa)/4)"
    exponents = {"textbook": one_power, "sharp": _chernoff("x", "x/2")}
    c_1 = {route: solve_for("c_1", f"{e} == c_1*x^(2 - 1/kappa)") for route, e in exponents.items()}
    s.constant("c_1", c_1, "the constant in the exponent for one rule", range="c_1 > 0", any="K kappa")
    s.constant("c", "c_1/2", "the constant in the exponent", range="c > 0", any="c_1")

    orders = [theta, ("epsilon", radius), ("lambda_n", balance.order)]
    for_net = solve_for("D", "C_risk*epsilon^(1 + alpha) == D*lambda_n/2", orders)
    half_the_exponent = "B*epsilon^(-r) == c_1*n*(D*lambda_n)^theta/2"
    for_entropy = solve_for("D", half_the_exponent, orders)
    s.constant(
        "D", f"max({for_net}, {for_entropy})", "the constant of the critical level", range="D > 0", any="c_1"
    )
    s.constant(
        "D", solve_for("D", half_the_exponent, ["theta = 1", "lambda_n = 1/n"]), any="c_1", when=HARD_MARGIN
    )
    c_up = solve_for("c_up", f"{_chernoff('x', '0')} == c_up*x^(2 - 1/kappa)")
    s.constant("c_up", {"sharp": c_up}, "the constant in the exponent, far above the critical level")
    s.constant("tail", "2*exp(-c*n*lambda^theta)", "the bound of the theorem", kind="definition")
    s.constant(
        "tail_at_radius",
        {"sharp": f"exp(B*epsilon^(-r) - n*{_chernoff('lambda', 'd_bar')})"},
        r"the bound for a net of any radius with $\bar d < \lambda$",
        kind="definition",
    )
    s.bound(
        "tail",
        ABOVE_CRITICAL_LEVEL,
        "the classifier of Theorem 1",
        otherwise=BELOW_CRITICAL_LEVEL,
        route="textbook",
        beside="corollary-2",
    )
    s.bound(
        "tail_at_radius",
        "d_bar < lambda",
        r"a bound on $AC_n$: the net's radius is tuned to $\lambda$, so this is not the classifier of "
        "Theorem 1",
        route="sharp",
        tune="epsilon",
        beside="corollary-2",
    )


def _net(s: Statement) -> None:
    s.argue(
        "nearest-point",
        r"Take $\lambda \le 1$, as no excess risk is greater. The net has a point $\bar\eta$ within "
        r"$\varepsilon$ of $\eta$, whose rule has an excess risk of at most $\bar d$ by (13). If "
        r"$d(\hat f) \ge \lambda$, some rule of the net with $x = d(f) \ge \lambda$ does no worse than "
        r"$f_{\bar\eta}$ on the sample.",
        use="proposition-2",
    )
    s.step("net", "d_bar <= lambda/2", ABOVE_CRITICAL_LEVEL, "This is (16).", any="c_1")
    s.step(
        "net-with-hard-margin",
        "epsilon < t_0",
        text=r"For $\alpha = \infty$ the net contains the Bayes rule.",
        when=HARD_MARGIN,
    )


def _by_bernstein(s: Statement) -> None:
    def step(name: str, show: str, given: list[str], text: str, use: str = "") -> None:
        s.step(name, show, given, text, route="textbook", any="kappa K c_v c_u", use=use)

    step(
        "split",
        "Z_bar >= lambda/4",
        ["x >= lambda", "x_bar <= lambda/2", "x + Z <= x_bar + Z_bar", "Z > -x/4"],
        r"Let $Z$ and $\bar Z$ be the centred empirical excess risks of the two rules. One of them is large: "
        "this is (17).",
    )
    step(
        "summands",
        "abs(g - x) <= 2",
        ["-1 <= g <= 1", "0 <= x <= 1"],
        "A difference $g$ of two losses, less its mean.",
    )
    step(
        "variance",
        "m - x^2 <= K*x^(1/kappa)",
        ["0 <= x <= 1", "m <= K*x^(1/kappa)"],
        r"The second moment of $g$ is $m = \|f - f^*\|$, which Lemma 1 bounds.",
    )
    step("one-power", "x <= x^(1/kappa)", ["0 < x <= 1"], "So the variance term can absorb the other.")
    step(
        "bernstein-exponent",
        f"{_bernstein('x/4', 'K*x^(1/kappa)')} >= c_1*x^theta",
        ["0 < x <= 1"],
        "Bernstein's exponent at $u = x/4$.",
    )
    step(
        "bernstein-at-net-point",
        f"{_bernstein('lambda/4', 'K*x_bar^(1/kappa)')} >= {_bernstein('lambda/4', 'K*lambda^(1/kappa)')}",
        ["0 <= x_bar <= lambda/2"],
        r"For the net point, at $u = \lambda/4$, the exponent is at least the last one at $x = \lambda$.",
    )
    s.step(
        "least-exponent",
        "c_1*n*x^theta >= c_1*n*lambda^theta",
        "x >= lambda",
        r"So each of these events has probability at most $\exp(-c_1 n \lambda^\theta)$.",
        route="textbook",
        any="c_1 theta",
    )


def _by_chernoff(s: Statement) -> None:
    def step(name: str, show: str, given: list[str], text: str) -> None:
        s.step(name, show, given, text, route="sharp", any="kappa K")

    best = solve_for("z", "p*z == q/z")
    step(
        "chernoff",
        f"{substitute('1 - p - q + p*z + q/z', z=best)} == 1 - (sqrt(p) - sqrt(q))^2",
        ["0 < q <= p", "p + q <= 1"],
        "The loss of $f$ less that of the net point is $1$ with probability $p$, $-1$ with probability "
        "$q$, and otherwise 0. This is its generating function at the best argument.",
    )
    step(
        "hellinger",
        "(sqrt(p) - sqrt(q))^2 >= (p - q)^2/(2*(p + q))",
        ["p > 0", "q >= 0"],
        r"Here $p - q = x - \bar x$ is the gap between the two excess risks, and $p + q$ is the mass where "
        "the rules differ.",
    )
    step("power", "(1 - y)^n <= exp(-n*y)", ["0 <= y < 1"], "The observations are independent.")
    s.argue(
        "mass-of-disagreement",
        "Where the two rules differ exactly one of them is wrong, so (10) gives "
        r"$c_M (p+q)^\kappa \le x + \bar x$, that is, $p + q \le K (x + \bar x)^{1/\kappa}$. Chernoff's "
        "bound then applies, and $q = 0$ is its limit.",
        use="chernoff hellinger power lemma-1/invert",
        route="sharp",
    )
    step(
        "rises-with-the-worse-rule",
        f"{_chernoff('x', 'y')} >= {_chernoff('lambda', 'y')}",
        ["0 <= y < lambda <= x"],
        r"The exponent is least for a rule with excess risk $\lambda$,",
    )
    step(
        "falls-with-the-net-point",
        f"{_chernoff('lambda', 'x_bar')} >= {_chernoff('lambda', 'y')}",
        ["0 <= x_bar <= y < lambda"],
        "and for a net point as bad as it can be.",
    )
    s.step(
        "any-radius",
        "exp(H)*exp(-n*y) <= tail_at_radius",
        ["d_bar < lambda", "H <= B*epsilon^(-r)", f"y >= {_chernoff('lambda', 'd_bar')}"],
        "The union over a net of any radius and of entropy $H$, each of whose rules has the exponent $y$.",
        route="sharp",
        any="kappa K epsilon",
    )
    step(
        "chernoff-exponent",
        f"{_chernoff('lambda', 'lambda/2')} >= c_1*lambda^theta",
        [],
        r"At the radius of the theorem, $\bar d \le \lambda/2$.",
    )
    step(
        "far-above",
        f"(1 - 3*s)*c_up*lambda^theta <= {_chernoff('lambda', 's*lambda')} <= c_up*lambda^theta",
        ["0 <= s < 1"],
        r"The exponent tends to $c_{\mathrm{up}} \lambda^\theta$ as $s = \bar d/\lambda$ tends to 0.",
    )


def _union(s: Statement) -> None:
    s.step(
        "entropy",
        "B*epsilon^(-r) <= c_1*n*(D*lambda_n)^theta/2 <= c_1*n*lambda^theta/2",
        ABOVE_CRITICAL_LEVEL,
        "The size of the net costs at most half of the exponent: this is (18).",
        any="c_1",
    )
    s.step(
        "union",
        "exp(H - c_1*n*lambda^theta) + exp(-c_1*n*lambda^theta) <= tail",
        "H <= c_1*n*lambda^theta/2",
        "Add the probabilities, over a net of entropy $H$.",
        any="c_1 theta",
    )
    s.argue(
        "conclusion",
        r"The probability that $d(\hat f) \ge \lambda$ is at most the sum of those of the events above.",
        use="nearest-point entropy union lemma-1",
    )


def _corollary_2(paper: Paper) -> None:
    s = paper.statement(
        "corollary-2",
        "Corollary 2",
        "The class $M$ of all distributions with (1) and (14) satisfies (15).",
        section=SECTION,
    )
    s.equation(15, r"$AC_n(M, \lambda) \le 2\exp(-c n \lambda^\theta)$ for $\lambda \ge D\lambda_n$")
    s.take("theorem-1", "c D theta lambda_n tail")
    s.argue(
        "infimum", "The infimum in (3) is at most its value at the classifier of Theorem 1.", use="theorem-1"
    )
    s.step(
        "confidence",
        "tail <= p",
        ["0 < p < 1", "lambda >= (log(2/p)/(c*n))^(1/theta)"],
        "The tolerance that is met with probability at least $1 - p$.",
        any="c theta",
    )
