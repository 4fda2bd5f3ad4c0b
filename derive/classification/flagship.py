"""The paper as a whole: its shared parameters and notation, and its sections in order."""

from __future__ import annotations

from derive import Paper
from derive.classification import (
    bracketing,
    divergence,
    hypercube,
    margin,
    nets,
    rates,
    smooth,
    ties,
    two_point,
)
from derive.classification.wording import HARD_MARGIN

paper = Paper(
    "Optimal exponential bounds on the accuracy of classification",
    "After Kerkyacharian, Tsybakov, Temlyakov, Picard and Koltchinskii, Constructive Approximation 39 "
    "(2014) 421-444. The formulas are derived here following the paper's argument; they are not quoted "
    "from it. The textbook route makes that argument explicit (or the standard one, for Lemma 3 and "
    "Proposition 5), and the sharp route is the best that we can prove. Throughout, "
    r"$\eta(x) = P(Y = 1 \mid X = x)$, $\mu$ is the law of $X$, $f_\eta$ is the rule that says 1 where "
    r"$\eta \ge 1/2$, $f^* = f_\eta$ is the Bayes rule, $d(f) = R(f) - R^*$ is the excess risk, and "
    r"$\|\cdot\|$ is the norm of $L_1(\mu)$.",
    routes="textbook sharp",
    notation={"epsilon": r"\varepsilon", "lambda_0_prime": r"\lambda'_{0}", "C_star": "C_{*}"},
)
paper.parameter("alpha", "alpha > 0", "the margin exponent")
paper.parameter("C_M", "C_M > 0", "the margin constant", unless=HARD_MARGIN)
paper.parameter("t_0", "0 < t_0 <= 1/2", r"the least margin, when $\alpha = \infty$")
paper.parameter("B", "B > 0", "the entropy constant")
paper.parameter("r", "r > 0", "the entropy exponent of the regression functions")
paper.parameter("n", "n >= 1", "the sample size", integer=True)
paper.parameter("lambda", "lambda > 0", "the tolerance on the excess risk")

for section in (margin, nets, bracketing, divergence, hypercube, smooth, two_point, rates, ties):
    section.add_to(paper)
