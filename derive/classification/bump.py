"""A concrete bump in any dimension, and its Hölder constant."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, factorial, sqrt
from typing import Any

import sympy

from derive import Paper, substitute
from derive.classification.divergence import SECTION

SMOOTHNESS = 4  # the greatest beta
SUPPORT, STEEPNESS = Fraction(1, 5), 6  # u = STEEPNESS * (SUPPORT - squared distance from the cell's centre)

_u, _y = sympy.symbols("u y")


def _derivatives() -> list[Any]:
    """The profile S(u), which rises from 0 to 1 and is flat at the ends, and its derivatives on a line."""
    rise = sympy.Poly((_u * (1 - _u)) ** (SMOOTHNESS - 1), _u, _y).integrate(_u)
    found = [rise * (1 / rise(1, 0))]
    for _ in range(SMOOTHNESS):
        found.append(found[-1].diff(_y) - found[-1].diff(_u) * 2 * STEEPNESS * _y)
    return found


def _scale(derivatives: list[Any]) -> Fraction:
    """A guess, from a grid, at the least Lambda with |j-th derivative| <= j! Lambda^j. Steps prove it."""
    grid = [(i / 40, k / 4 * sqrt(SUPPORT - i / 40 / STEEPNESS)) for i in range(41) for k in range(5)]
    least = 0.0
    for order, derivative in enumerate(derivatives[1:], 1):
        terms = [(int(c), i, k) for (i, k), c in derivative.terms()]
        size = max(abs(sum(c * u**i * y**k for c, i, k in terms)) for u, y in grid)
        least = max(least, (size / factorial(order)) ** (1 / order))
    return Fraction(ceil(10 * least), 10)


def add_bump(paper: Paper) -> None:
    s = paper.statement(
        "bump",
        "A concrete bump",
        r"A function is in the Hölder class $(\beta, L)$ if it is within $L\|x' - x\|_2^\beta$ of its "
        r"Taylor polynomial at $x$, whose degree is the largest integer strictly below $\beta$. On the "
        r"unit cell with centre $z$, let $\psi(x) = c_2 S(u)$, where "
        rf"$u = {STEEPNESS}({SUPPORT} - \|x - z\|_2^2)$ is clipped to $[0, 1]$ and $S'$ is a multiple of "
        rf"$u^{SMOOTHNESS - 1} (1-u)^{SMOOTHNESS - 1}$. For $\beta \le {SMOOTHNESS}$ and in any dimension, "
        r"every half signed sum of translates of $\psi$ is in the class $(\beta, L_\psi)$.",
        section=SECTION,
    )
    s.take("construction", "C_M c_2")
    s.parameter("beta", f"0 < beta <= {SMOOTHNESS}", "the smoothness")
    derivatives = _derivatives()
    s.constant("Lambda", _scale(derivatives), "the scale of the bump's derivatives", range="Lambda > 0")
    s.constant("L_psi", "c_2*Lambda^beta", "the Hölder constant of the bump", range="L_psi > 0")

    profile, *along_a_line = (substitute(derivative.as_expr()) for derivative in derivatives)
    s.step("profile", f"0 <= {profile} <= 1", "0 <= u <= 1", "This is $S$.")
    s.step(
        "inside-the-cell",
        "x < 1/2",
        ["x >= 0", f"{STEEPNESS}*({SUPPORT} - x^2) >= 0"],
        r"The support stays within a distance $x < 1/2$ of the centre.",
    )
    ends = f"abs({substitute(profile, u=0)}) + abs({substitute(profile, u=1)} - 1) == 0"
    s.step("ends", ends, text="It meets 0 outside, and 1 on the plateau.")
    for order, derivative in enumerate(along_a_line, 1):
        s.step(
            f"derivative-{order}",
            f"abs({derivative}) <= {factorial(order)}*Lambda^{order}",
            ["0 <= u <= 1", f"y^2 <= {SUPPORT} - u/{STEEPNESS}"],
            "The derivatives of $S(u)$ along a line, at a distance $y$ from its point nearest the centre."
            if order == 1
            else "",
        )
        if order < SMOOTHNESS:
            s.step(
                f"joins-{order}",
                f"{derivative} == 0",
                "u*(1 - u) == 0",
                "It is continuous at the joins." * (order == 1),
            )
    s.argue(
        "taylor",
        "The translates have disjoint supports, so along any line the $j$-th derivative of a half signed "
        r"sum is at most $c_2 j! \Lambda^j/2$. By Taylor's theorem the remainder of degree $\ell$, at a "
        r"distance $t$, is at most $c_2 (\Lambda t)^{\ell+1}/2$, and also at most $c_2 (\Lambda t)^\ell$.",
        use="profile ends derivative-1",
    )
    s.step(
        "degree",
        f"ceil(beta) <= {SMOOTHNESS}",
        text=r"The derivatives up to order $\ell + 1$ are bounded above.",
    )
    s.step(
        "interpolate",
        "c_2*min((Lambda*t)^(ell + 1)/2, (Lambda*t)^ell) <= L_psi*t^beta",
        ["t > 0", "ell < beta <= ell + 1"],
        "Use the first at short distances, and the second at long ones.",
        any="c_2 Lambda",
        split="Lambda*t <= 1",
    )
