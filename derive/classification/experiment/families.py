"""Families of finite distributions with a known margin."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from derive import InputError, evaluate
from derive.classification.hypercube import HEIGHT, MASS

from .arguments import MOST_CELLS, Number, each, positive, real, whole
from .distribution import HALF, FiniteDistribution
from .theory import Theory


def two_point_family(
    alpha: Number | str, C_M: Number | str, h: Number | str, sign: int = 1
) -> FiniteDistribution:
    """Cell 0 has eta = 1/2 + sign*h, and all the mass that the margin allows; cell 1 has eta = 1.

    A number may be a formula, such as "sqrt(2)".
    """
    values = {"alpha": alpha, "C_M": C_M, "h": h}
    for name, value in values.items():
        positive(name, float(evaluate(value)) if isinstance(value, str) else value)
    return two_point_law(Theory.at("two-point", values), sign)


def two_point_law(theory: Theory, sign: int = 1) -> FiniteDistribution:
    w, (side,) = theory.fraction("w"), _signs("sign", [sign])
    return FiniteDistribution([w, 1 - w], [HALF + side * theory.fraction("h"), 1])


def hypercube_family(
    signs: Iterable[int], alpha: Number, delta: Number, C: Number = 1, c_2: Number = HALF, h_0: Number = 0
) -> FiniteDistribution:
    """The paper's hypercube: a cell for the plateau of each sign, and a last one for the rest of the mass.

    The last has eta = 1/2 + h_0, so that h_0 > 0 gives the variant without ties.
    """
    sides = _signs("signs", signs)
    given = {"alpha": alpha, "delta": delta, "C": C, "c_2": c_2, "b": len(sides)}
    theory = Theory.at("construction", {name: positive(name, value) for name, value in given.items()})
    mass, height = theory.fraction(MASS), theory.fraction(HEIGHT)
    return FiniteDistribution(
        [mass / len(sides)] * len(sides) + [1 - mass],
        [(1 + side * height) / 2 for side in sides] + [HALF + real("h_0", h_0)],
    )


def power_family(alpha: Number, beta: Number, cells: int = 64) -> FiniteDistribution:
    """On [0, 1], 2 eta - 1 is u^beta with the sign of x - 1/2, where u = |2x - 1|. Its smoothness is beta.

    The marginal gives mass u^(alpha beta) to the points within u, and puts each cell's mass at its outer
    end. So the margin exponent is alpha, with the least possible constant, 2^alpha.
    """
    alpha, beta = float(positive("alpha", alpha)), float(positive("beta", beta))
    side, odd = divmod(whole("cells", cells, 2, MOST_CELLS), 2)
    if odd:
        raise InputError("expected an even number", ("cells",))
    places = [k for k in range(-side, side + 1) if k]
    masses = [
        ((abs(k) / side) ** (alpha * beta) - ((abs(k) - 1) / side) ** (alpha * beta)) / 2 for k in places
    ]
    eta = [(1 + (abs(k) / side) ** beta * k / abs(k)) / 2 for k in places]
    if side**-beta < 1e-9:
        raise InputError("eta would be too close to 1/2 for doubles; use fewer cells", ("beta",))
    return FiniteDistribution(masses, eta, [Fraction(side + k, 2 * side) for k in places])


def _signs(name: str, signs: Iterable[int]) -> list[int]:
    sides = each(name, signs)
    if any(side not in (-1, 1) for side in sides):
        raise InputError("a sign is -1 or 1", (name,))
    return [int(side) for side in sides]
