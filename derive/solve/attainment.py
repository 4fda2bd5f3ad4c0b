"""The side of a supremum that is reached: a certified value at an admissible point, or a certified limit."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from time import monotonic
from typing import Any

from flint import arb

from derive.formula.claim import Claim
from derive.formula.limits import MAX_DIGITS
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, number, subexpressions, variable
from derive.formula.tree import replace as put
from derive.kernel.context import Context
from derive.kernel.normal import normal
from derive.kernel.polynomials import expanded
from derive.kernel.terms import ZERO, canonical
from derive.kernel.witness import is_admissible
from derive.numeric.interval import MINUS_INF, fraction, lower_end
from derive.numeric.point import Undecided, Undefined, value_at
from derive.search.prover import find_proof
from derive.solve.approach import Path, approach
from derive.solve.closed_form import closed_form
from derive.solve.landscape import Landscape, Peak

LONGEST_EXACT_VALUE = 100  # characters
SECONDS_FOR_AN_IDENTITY = 0.3
_LARGEST = Fraction(10) ** (MAX_DIGITS // 2)


@dataclass(frozen=True)
class Attained:
    """The supremum is certainly at least `value`, and at least `exact` if there is one."""

    value: Fraction | float  # a float is infinite
    path: Path
    exact: Expr | None = None
    guess: Expr | None = None  # what the supremum looks like; not certified


def _at_most(expr: Expr) -> Fraction | None:
    """A rational just below a formula without variables, of a size that can be printed."""
    try:
        value = value_at(expr, bits=100)
    except (Undecided, Undefined):
        return None
    low = lower_end(value) if isinstance(value, arb) else value
    if low is MINUS_INF or (found := min(fraction(low), _LARGEST)) < -_LARGEST:
        return None
    return found if abs(found) * _LARGEST > 1 else Fraction(0) if found >= 0 else -1 / _LARGEST


def plainest(value: Expr, *guesses: Expr, known: Context | None = None) -> Expr:
    """The shortest way found to write a defined value, among those that certainly equal it."""
    known = known or Context(frozenset())
    term = normal(canonical(value), known)
    forms = (*guesses, *map(tidy, (term, expanded(term), canonical(value))))
    equal = (
        f for f in sorted(forms, key=lambda f: len(str(f))) if normal(canonical(f - value), known) is ZERO
    )
    return next(equal, value)


def _guess(landscape: Landscape, height: Any) -> Expr | None:
    if (low := lower_end(height)) is MINUS_INF or abs(height) > 1e300:
        return None
    if abs(height) < 1e-50:
        return number(0)
    parts = subexpressions(landscape.height, *(side for h in landscape.hypotheses for side in h.sides))
    constants = [p for p in parts if not p.variables and canonical(p).op != "num" and _at_most(p)][:4]
    return closed_form(fraction(low), 26, constants) or closed_form(fraction(low), 11, constants)


def _exact(value: Expr, guess: Expr | None, deadline: float) -> Expr | None:
    """A short formula that is certainly at most the value, and is believed to equal it."""
    plain = plainest(value, *filter(None, [guess]))
    if guess and 2 * len(str(guess)) < len(str(plain)):
        seconds = min(SECONDS_FOR_AN_IDENTITY, deadline - monotonic())
        if find_proof(Claim(Relation.of(guess, "<=", value)), seconds):
            return guess
    return plain if len(str(plain)) <= LONGEST_EXACT_VALUE else None


def attain(landscape: Landscape, peak: Peak, deadline: float) -> Attained | None:
    """The most that can be certified from a promising start."""
    if not (found := approach(landscape, peak.point, peak.fixed, deadline)):
        return None
    path, height = found
    if path.end == 1:
        return Attained(math.inf, path)
    if isinstance(path.end, Expr):
        end = path.end
    elif is_admissible(landscape.region, point := path.at(path.time)):
        end = put(landscape.height, {variable(name): value for name, value in point.items()})
    else:
        return None
    if (value := _at_most(end)) is None:
        return None
    guess = _guess(landscape, height)
    if path.loose or (path.limits and end is not path.end):
        return Attained(value, path, None, guess)
    exact = _exact(end, guess, deadline)
    return Attained(value, path, exact, exact or guess)
