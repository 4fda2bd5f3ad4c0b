"""The chance that a vote goes wrong, enclosed by Arb at a cost that is almost free of n."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

from flint import acb, arb


def vote_error_ball(wrong: Any, gap: Any, n: int) -> Any:
    """P(S < 0) + P(S = 0)/2, for a sum S of n terms that are -1 with chance `wrong`, 1 with `wrong + gap`.

    Tilted by r^S, where r^2 is the ratio of the two chances, the walk is symmetric, and this becomes
    rho^n E[r^|S|]/2. Fourier inversion makes that mean an integral against the Poisson kernel.
    """
    right = wrong + gap
    step, r = (right * wrong).sqrt(), (wrong / right).sqrt()
    one_less_r, rho = gap / (right + step), 1 - right - wrong + 2 * step

    def at(square: Any) -> Any:
        """The integrand where 4 sin(t/2)^2 = square."""
        return (1 - step / rho * square) ** n * one_less_r * (1 + r) / (one_less_r**2 + r * square)

    def integrand(t: Any, _analytic: bool) -> Any:
        square = 4 * (t / 2).sin() ** 2
        return at(square) + at(4 - square)

    # Folded at pi/2, every peak is at 0: the pieces halve towards it, down to the narrowest one's width.
    width = one_less_r.min(1 / arb(n).sqrt())
    halvings = 2 - math.floor(float(width.log_base(2)))
    ends = [arb(0), *(arb.pi() / 2**k for k in range(halvings, 0, -1))]
    tolerance = arb(2) ** -70
    integral = sum(
        acb.integral(integrand, a, b, rel_tol=tolerance, abs_tol=tolerance * width).real
        for a, b in pairwise(ends)
    )
    return rho**n * integral / (2 * arb.pi())
