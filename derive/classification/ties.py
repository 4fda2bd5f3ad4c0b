"""Why Theorem 1 needs the margin condition (1), and not just the weak one."""

from __future__ import annotations

from derive import Paper, substitute
from derive.classification.wording import recalled

MASS, SIZE = "0.0001", "10^8"
EXAMPLE = {"alpha": 3, "C_M": 8, "B": 1, "r": "1/2", "n": SIZE, "lambda": MASS}


def add_to(paper: Paper) -> None:
    s = paper.statement(
        "ties",
        "Ties",
        "Under the weak margin condition alone, (10), Lemma 1 and Theorem 1 fail. Let one point have "
        r"$\eta = 1/2$, and another, of mass $m = 10^{-4}$, have $\eta = 1$. Take the net "
        r"$\{(1/2, 1), (0, 0)\}$, with $\alpha = 3$, $C_M = 8$, $B = 1$, $r = 1/2$, $n = 10^8$ and "
        r"$\lambda = m$. Then $P(d(\hat f) \ge \lambda) > 0.158$, while the textbook bound of Theorem 1 is "
        "below 0.0015. (13) and Corollary 1 survive ties; Remark 1 and the distance bound of Proposition "
        "2 do not.",
        section="Ties",
    )

    def in_example(formula: str) -> str:
        return str(substitute(paper["theorem-1"].formula(formula, "textbook"), **EXAMPLE))

    s.step(
        "weak-margin",
        f"{MASS} <= {substitute('C_M*t^alpha', **EXAMPLE)}",
        "t >= 1/2",
        "The weak margin zone is empty for $t < 1/2$, and then holds the second point.",
    )
    s.step(
        "lemma-1-fails",
        "abs(2*(1/2) - 1)*(1 - m) < x*(1 - m)^y",
        ["0 < m < 1", "x > 0", "y >= 1"],
        r"On the first point, (10) fails whatever its constant $x$ and its power $y$.",
    )
    s.step("entropy", f"log(2) <= {in_example('B*epsilon^(-r)')}", text="A net of two points satisfies (14),")
    s.step(
        "level", f"{MASS} >= {in_example('D*lambda_n')}", text=r"and $\lambda$ is above the critical level."
    )
    s.argue(
        "vote",
        "The two rules say 1 everywhere and 0 everywhere. The second has excess risk $m$, and is chosen "
        "when fewer than half of the labels are 1; each is 1 with probability $(1 + m)/2$.",
    )
    s.cite(
        "berry-esseen",
        r"The law of a standardised sum of $n$ independent copies is within $E|X|^3/(\sigma^3 \sqrt{n})$ "
        "of the normal.",
        recalled("The Berry-Esseen theorem, with the constant 1"),
    )
    skew = "(1 + m^2)/sqrt(1 - m^2)"
    s.step(
        "third-moment",
        f"(p*(1 - p)^3 + (1 - p)*p^3)/sqrt(p*(1 - p))^3 == {skew}",
        "0 < m < 1",
        "That ratio, for one label.",
        let="p = (1 + m)/2",
    )
    score = "m*sqrt(n/(1 - m^2))"  # by how many standard deviations the mean exceeds n/2
    probability = substitute(f"erfc({score}/sqrt(2))/2 - {skew}/sqrt(n)", m=MASS, n=SIZE)
    s.step(
        "theorem-1-fails",
        f"{probability} > 0.158 > 0.0015 > {in_example('tail')}",
        text="On the left is a lower bound on the probability, and on the right the bound of Theorem 1.",
    )
