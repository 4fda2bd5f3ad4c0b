"""A concrete bump in any dimension, and its Hölder constant."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from math import ceil, factorial, sqrt
from typing import Any

import sympy

from derive import Paper, substitute
from derive.classification.divergence import SECTION

SMOOTHNESS = 4  # the greatest beta
SUPPORT, STEEPNESS = Fraction(1, 5), 6  # u = STEEPNESS * (SUPPORT - squared distance from the cell's centre)

ORDERS = range(1, SMOOTHNESS + 1)
_u, _y = sympy.symbols("u y")
_SLOPES = sympy.symbols(f"S_0:{SMOOTHNESS + 1}")  # S and its derivatives, at a point


def _profile() -> Any:
    """S, which rises from 0 to 1 and is flat at both ends."""
    rise = sympy.Poly((_u * (1 - _u)) ** (SMOOTHNESS - 1), _u).integrate()
    return rise * (1 / rise(1))


def _along_a_line() -> list[Any]:
    """The derivatives of S(u) by the chain rule, at a distance y from the point nearest the centre."""
    found = [sympy.Poly(_SLOPES[0], _y, *_SLOPES)]
    for _ in ORDERS:
        through_u = sum(found[-1].diff(slope) * higher for slope, higher in pairwise(_SLOPES))
        found.append(found[-1].diff(_y) - through_u * 2 * STEEPNESS * _y)
    return found


def _rounded_up(size: Any) -> Fraction:
    """The sizes and the scale are guessed from a grid, in tenths. The steps prove them."""
    return Fraction(ceil(10 * size), 10)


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
    shape, chained = _profile(), _along_a_line()
    slopes = [shape.diff((_u, order)) for order in range(SMOOTHNESS + 1)]
    sizes = [_rounded_up(max(abs(slope(Fraction(i, 40))) for i in range(21))) for slope in slopes]
    worst = [abs(derivative.abs()(sqrt(SUPPORT), *map(float, sizes))) for derivative in chained]
    scale = _rounded_up(max((worst[order] / factorial(order)) ** (1 / order) for order in ORDERS))
    s.constant("Lambda", scale, "the scale of the bump's derivatives", range="Lambda > 0")
    s.constant("L_psi", "c_2*Lambda^beta", "the Hölder constant of the bump", range="L_psi > 0", any="c_2")

    profile = substitute(shape.as_expr())
    s.step("profile", f"0 <= {profile} <= 1", "0 <= u <= 1", "This is $S$.")
    s.step(
        "inside-the-cell",
        "x < 1/2",
        ["x >= 0", f"{STEEPNESS}*({SUPPORT} - x^2) >= 0"],
        r"The support stays within a distance $x < 1/2$ of the centre.",
    )
    ends = f"abs({substitute(profile, u=0)}) + abs({substitute(profile, u=1)} - 1) == 0"
    s.step("ends", ends, text="It meets 0 outside, and 1 on the plateau.")
    for order in ORDERS:
        slope, first = substitute(slopes[order].as_expr()), order == 1
        text = "The derivatives $S_j$ of $S$ are bounded," * first
        s.step(f"slope-{order}", f"abs({slope}) <= {sizes[order]}", "0 <= u <= 1", text)
        if order < SMOOTHNESS:
            s.step(f"joins-{order}", f"{slope} == 0", "u*(1 - u) == 0", "and vanish at the joins." * first)
    for order in ORDERS:
        derivative = substitute(chained[order].as_expr())
        bounded = [f"abs(S_{j}) <= {sizes[j]}" for j in ORDERS if f"S_{j}" in derivative.variables]
        s.step(
            f"derivative-{order}",
            f"abs({derivative}) <= {factorial(order)}*Lambda^{order}",
            [f"y^2 <= {SUPPORT}", *bounded],
            "The derivatives of $S(u)$ along a line, at a distance $y$ from its point nearest the centre."
            * (order == 1),
        )
    s.argue(
        "taylor",
        "The translates have disjoint supports, so along any line the $j$-th derivative of a half signed "
        r"sum is at most $c_2 j! \Lambda^j/2$. By Taylor's theorem the remainder of degree $\ell$, at a "
        r"distance $t$, is at most $c_2 (\Lambda t)^{\ell+1}/2$, and also at most $c_2 (\Lambda t)^\ell$.",
        use="profile ends slope-1 derivative-1",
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
