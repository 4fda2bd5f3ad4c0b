"""Section 5.4: the lower bound over a Hölder class, with ties and without."""

from __future__ import annotations

from derive import Paper, Statement, fixed_point, simplified, solve_for
from derive.classification.bump import add_bump
from derive.classification.divergence import SECTION

CELLS_PER_SIDE = "c_5*delta^(-1/((1 + alpha)*beta))"  # q is its ceiling
CELL_ORDER = "lambda^(-d/((1 + alpha)*beta))"


def add_to(paper: Paper) -> None:
    add_bump(paper)
    s = paper.statement(
        "theorem-4",
        "Theorem 4",
        r"Consider the laws on the cube of dimension $d$ with the weak margin condition and $\eta$ in the "
        r"Hölder class $(\beta, L)$. For $0 < \lambda < \lambda'_0$ there is a marginal, which depends on "
        r"$\lambda$, for which $AC_n \ge p_0$ if $\lambda \le D_1 \lambda_n$, and "
        r"$AC_n \ge p_0 \exp(-c_4 n \lambda^\theta)$ otherwise. With the tie-free constants the same holds "
        "under (1) itself, so that the upper and lower bounds are about one class; that needs "
        r"$C_M \ge 2^\alpha$ and $C_M L^\alpha > 1$.",
        section=SECTION,
    )
    s.take("proposition-5", "C_M c_2 C c_4 lambda_0 p_0 theta delta")
    s.take("bump", "beta L_psi")
    s.parameter("d", "d >= 1", "the dimension", integer=True)
    s.parameter("L", "L > 0", "the Hölder constant")
    level = fixed_point(
        f"n*lambda^theta = {CELL_ORDER}",
        "lambda",
        given=["alpha > 0", "beta > 0", "d >= 1"],
        let=[("theta", simplified(s.formula("theta")))],
        name="lambda_n",
    )
    s.rate("lambda_n", level, "the order of the critical level")
    _with_ties(s)
    _without_ties(s)


def _with_ties(s: Statement) -> None:
    widest = solve_for("c_5", "(2*c_5)^beta*L_psi == L")
    s.constant(
        "c_5",
        widest,
        "the constant of the number of cells a side",
        range=["c_5 > 0", "(2*c_5)^beta*L_psi <= L"],
        any="L_psi",
    )
    cells = solve_for("c_6", f"({CELLS_PER_SIDE})^d == c_6*{CELL_ORDER}", "delta = lambda/lambda_0")
    # With the best c_5 the height of the bump drops out, and enclosures over ranges are the better for it.
    chosen = [("C_M", "C_weak"), *((name, s.derived(name)) for name in ("C", "lambda_0", "L_psi", "c_5"))]
    s.constant("c_6", simplified(cells, chosen), "the constant of the number of cells", range="c_6 > 0")
    for given in ("c_5", "L_psi", "lambda_0"):
        s.constant("c_6", cells, when=given)
    s.step(
        "cells-a-side",
        "ceil(x) <= 2*x",
        "x >= 1",
        r"Take $q = \lceil x \rceil$ cells a side, where $x = c_5 \delta^{-1/((1+\alpha)\beta)}$.",
    )
    s.step(
        "smoothness",
        "delta^(1/(1 + alpha))*q^beta*L_psi <= L",
        f"0 < q <= 2*{CELLS_PER_SIDE}",
        r"Then $\eta_\sigma$ is in the Hölder class.",
        any="c_5 L_psi",
    )
    s.step("rounding", "ceil(x)^d >= x^d", "x > 0", "There are $b = q^d$ cells.")
    s.step(
        "large-enough",
        "x >= 1",
        ["x > 0", "x^d >= 8"],
        "If there are enough for Proposition 5, then $q \\le 2x$.",
    )
    s.step(
        "cells",
        f"({CELLS_PER_SIDE})^d >= c_6*{CELL_ORDER}".replace("lambda", "(lambda_0*delta)"),
        text=r"Their number in terms of $\lambda = \lambda_0 \delta$.",
        any="c_2 Lambda",
    )
    _conclude(s, "", "lambda_0_prime")
    s.step(
        "above-the-level",
        "p_0*min(1, 2^(x/8)*exp(-y)) >= p_0*exp(-y)",
        ["x >= 8", "y >= 0"],
        r"Above the critical level, drop the factor $2^{b/8}$ from (36).",
    )
    s.argue(
        "conclusion",
        r"The family of Proposition 5 at $\delta = \lambda/\lambda_0$ lies in the class, so (36) bounds "
        "$AC_n$.",
        use="proposition-5 bump smoothness",
    )
    s.bound(
        f"p_0*min(1, exp(c_6*{CELL_ORDER}*log(2)/8 - c_4*n*lambda^theta))",
        "lambda < lambda_0_prime",
        "no classifier does better on the Hölder class, under the weak margin condition",
        lower=True,
    )


def _conclude(s: Statement, suffix: str, limit: str) -> None:
    """From the number of cells to the two levels of the theorem."""
    c_6, level, label = f"c_6{suffix}", f"D_1{suffix}", suffix.replace("_", "-")
    variant = ", without ties" * bool(suffix)
    enough = solve_for("lambda", f"{c_6}*{CELL_ORDER} == 8")
    s.constant(limit, f"min(lambda_0, {enough})", f"the greatest tolerance{variant}")
    entropy = f"{c_6}*{CELL_ORDER}*log(2)/8"
    known = [("theta", s.formula("theta")), ("lambda", f"D_1*{s.rates['lambda_n'].order}")]
    formula = solve_for("D_1", f"{entropy} == c_4*n*lambda^theta", known)
    s.constant(
        level, formula, f"the constant of the critical level{variant}", range=f"{level} > 0", any=f"{c_6} c_4"
    )
    s.step(
        f"enough-cells{label}",
        f"{c_6}*{CELL_ORDER} >= 8",
        f"lambda < {limit}",
        "Below the greatest tolerance there are at least 8.",
        any=f"{c_6} lambda_0",
    )
    s.step(
        f"below-the-level{label}",
        f"{entropy} >= c_4*n*lambda^theta",
        f"lambda <= {level}*lambda_n",
        "Below the critical level the minimum in (36) is 1.",
        any=f"{c_6} c_4",
    )


def _without_ties(s: Statement) -> None:
    s.argue(
        "ramp",
        r"To remove the ties, shrink the cells into a cube of side $1 - W$, and add to every $\eta_\sigma$ "
        r"the ramp $h_0 ((x_1 - 1 + W)_+/W)^\beta$. Move the mass that is not on plateaus to the face "
        r"$x_1 = 1$, where every $\eta_\sigma$ is $1/2 + h_0$. That adds nothing to $\gamma$, so $c_4$ "
        "stays.",
        use="proposition-5",
    )
    s.constant("h_0", solve_for("h_0", "C_M*h_0^alpha == 1"), "the height of the ramp", range="h_0 > 0")
    # Any width between (h_0/L)^(1/beta), which uses all of L, and 1, which leaves no room, would do.
    s.constant(
        "W",
        "(h_0/L)^(1/(2*beta))",
        "the width of the ramp",
        range="0 < W < 1",
        any="h_0",
        given=["h_0 <= 1/2", "h_0 < L"],
    )
    shrinking = "(1 - W)*(1 - W^beta)^(1/beta)"
    s.constant("c_4_tie_free", "c_4", "the constant in the exponent, without ties")
    s.constant("c_5_tie_free", f"{shrinking}*c_5", "the constant of the number of cells a side, without ties")
    s.constant(
        "c_6_tie_free",
        f"({shrinking})^d*c_6",
        "the constant of the number of cells, without ties",
        range="c_6_tie_free > 0",
        any="W h_0 c_6",
    )
    s.step("height", "C_M*h_0^alpha >= 1", text="At $t = h_0$, (1) is trivial,")
    s.step(
        "margin-without-ties",
        "C_M*t^alpha >= C_M*h_0^alpha",
        "t >= h_0",
        "and so it is from there on. Below $h_0$ the margin zone holds only plateaus.",
        any="h_0",
    )
    s.step(
        "ramp-is-holder",
        "(x + y)^s - x^s <= y^s",
        ["x > 0", "y > 0", "0 < s <= 1"],
        r"For the fractional part $s$ of $\beta$. Integrating $\ell$ times, $x_+^\beta$ is in the class "
        r"$(\beta, 1)$.",
    )
    s.step("share-of-the-ramp", "h_0/W^beta <= L*W^beta", text="The ramp takes a share of $L$,", any="h_0")
    s.step(
        "share-of-the-bumps",
        "(2*c_5_tie_free/(1 - W))^beta*L_psi <= L*(1 - W^beta)",
        text="and the bumps, in their smaller cells, take the rest.",
        any="h_0 W c_5 L_psi",
    )
    s.step(
        "cells-tie-free",
        "(c_5_tie_free/c_5)^d*c_6 >= c_6_tie_free",
        text="The number of cells falls in proportion.",
        any="h_0 W c_5 c_6 L_psi",
    )
    _conclude(s, "_tie_free", "lambda_0_tie_free")
