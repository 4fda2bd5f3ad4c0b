"""What a formula means, written again with Fraction and mpmath. Only the tree is shared with the kernel."""

import math
import operator
from fractions import Fraction
from functools import lru_cache, reduce

import mpmath

from derive.formula.tree import NEGATED, number

mp = mpmath.MPContext()
mp.dps = 100
TIE = mp.mpf(10) ** -25  # a relative difference below this is not trusted
LARGEST_ARGUMENT = 10**5
SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_AT_ZERO = dict.fromkeys(("exp", "cos", "cosh", "erfc"), 1) | dict.fromkeys(
    ("sin", "tan", "atan", "sinh", "tanh", "erf"), 0
)


class Undefined(Exception):
    pass


class Unsure(Exception):
    """Rounding or overflow hides the answer."""


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def _exact(*values):
    return all(isinstance(x, Fraction) for x in values)


def _sum(terms):
    rational = sum((x for x in terms if _exact(x)), Fraction(0))
    rounded = [x for x in terms if not _exact(x)]
    if not rounded:
        return rational
    total = mp.fsum([real(rational), *rounded])
    if abs(total) < TIE * max(map(abs, rounded)):
        raise Unsure
    return total


def _product(a, b):
    return a * b if _exact(a, b) else real(a) * real(b) if a and b else Fraction(0)


def compare(a, b):
    difference = _sum([a, -b])
    return (difference > 0) - (difference < 0)


def _floor(x):
    if _exact(x):
        return Fraction(math.floor(x))
    if abs(x) > 1 / TIE or abs(x - mp.nint(x)) < TIE * abs(x):
        raise Unsure
    return Fraction(int(mp.floor(x)))


def _whole(x):
    if not _exact(_floor(x), x) or x.denominator > 1:
        raise Undefined
    return x.numerator


def _log(x):
    if x <= 0:
        raise Undefined
    excess = _sum([x, Fraction(-1)])
    return (mp.log1p(real(excess)) if x > 0.5 else mp.log(real(x))) if excess else Fraction(0)


def _power(base, exponent):
    if base == 0 or exponent == 0:
        if exponent < 0:
            raise Undefined
        return Fraction(exponent == 0)
    if base < 0:
        return (-1) ** (_whole(exponent) % 2) * _power(-base, exponent)
    if _exact(base) and base == 1:
        return base
    if abs(exponent) > LARGEST_ARGUMENT:
        raise Unsure
    if _exact(base, exponent) and abs(exponent.numerator) * max(base.as_integer_ratio()).bit_length() < 2000:
        if exponent.denominator == 1:
            return base**exponent
        if exponent.denominator <= 6:
            root = Fraction(
                *(int(mp.nint(mp.root(n, exponent.denominator))) for n in base.as_integer_ratio())
            )
            if root**exponent.denominator == base:
                return root**exponent.numerator
    return mp.power(real(base), real(exponent))


def _special(op, x):
    if op == "gamma" and x <= 0:
        raise Undefined
    if x == 0:
        return Fraction(_AT_ZERO[op])
    if abs(x) > LARGEST_ARGUMENT:
        raise Unsure
    if op == "gamma" and _exact(x) and x.denominator == 1 and x < 200:
        return Fraction(math.factorial(x.numerator - 1))
    found = getattr(mp, op)(real(x))
    if op in ("sin", "cos", "tan") and abs(x) > 1 and not TIE < abs(found) < 1 / TIE:
        raise Unsure
    return found


def _counted(op, args):
    counts = [_whole(x) for x in args]
    if min(counts) < 0:
        raise Undefined
    if max(counts) > 1000:
        raise Unsure
    return Fraction(math.factorial(*counts) if op == "factorial" else math.comb(*counts))


def _operation(op, args):
    x = args[0]
    match op:
        case "add":
            return _sum(args)
        case "mul":
            return reduce(_product, args)
        case "neg" | "abs":
            return getattr(operator, op)(x)
        case "div":
            return _product(x, _power(args[1], Fraction(-1)))
        case "pow":
            return _power(*args)
        case "sqrt":
            return _power(x, Fraction(1, 2))
        case "log":
            return _log(x)
        case "floor":
            return _floor(x)
        case "ceil":
            return -_floor(-x)
        case "min" | "max":
            return reduce(lambda a, b: a if (compare(a, b) > 0) == (op == "max") else b, args)
        case "factorial" | "binomial":
            return _counted(op, args)
    return _special(op, x)


def value(expr, point, known=None):
    """A Fraction, or an mpf that is not 0. Raises Undefined or Unsure."""
    known = {} if known is None else known
    if expr not in known:
        if expr.args:
            known[expr] = _operation(expr.op, [value(a, point, known) for a in expr.args])
        elif expr.op == "const":
            known[expr] = +getattr(mp, expr.name)
        else:
            known[expr] = point[expr.name] if expr.op == "var" else expr.value
    return known[expr]


def agree(a, b):
    return a == b if _exact(a, b) else abs(real(a) - real(b)) <= TIE * abs(real(a))


def links_of(relations):
    return tuple(link for relation in relations for link in relation.links)


def links_of_facts(facts):
    return tuple((term, relation, number(0)) for term, relation in facts)


def holds(links, point):
    """Whether each (left, operator, right) is true. Raises Undefined or Unsure."""
    known = {}
    values = [(value(left, point, known), op, value(right, point, known)) for left, op, right in links]
    return all(compare(left, right) in SIGNS[op] for left, op, right in values)


def surely(links, point):
    try:
        return holds(links, point)
    except (Undefined, Unsure):
        return False


def claim_fails(claim, point):
    """At an admissible point: whether `show` is surely false or undefined."""
    try:
        return not holds(claim.conclusion.links, point)
    except (Undefined, Unsure) as error:
        return isinstance(error, Undefined)


def goal_fails(goal, point):
    """Whether the hypotheses hold at the point, and the target is defined and false. Raises Unsure."""
    if any(point[name].denominator > 1 for name in goal.integers & goal.variables):
        return False
    try:
        return all(holds([link], point) for link in links_of_facts(goal.hypotheses)) and not holds(
            links_of_facts([goal.target]), point
        )
    except Undefined:
        return False


def counterexample(goal, random, tries):
    """A point at which the goal surely fails, or None."""
    opposite = ((goal.target.term, NEGATED[goal.target.operator], number(0)),)
    return next((point for point in points_of_goal(goal, random, tries) if surely(opposite, point)), None)


def contains(span, x):
    """Whether an Interval may contain a value. Only an exact value can be seen to lie on an open end."""
    for end, is_open, side in ((span.low, span.low_open, 1), (span.high, span.high_open, -1)):
        if hasattr(end, "q"):
            try:
                if side * compare(x, Fraction(int(end.p), int(end.q))) < is_open:
                    return False
            except Unsure:
                pass
        elif side * end.sign > 0:
            return False
    return True


_SIZES = (
    "0 1 2 1/2 3 4 1/4 1/3 3/2 3/4 9/10 11/10 5/2 5 7 8 10 1/10 1/100 999/1000 1001/1000 30 100 1e-9 1e4 1e9"
)
_VALUES = list(dict.fromkeys(sign * Fraction(size) for size in _SIZES.split() for sign in (1, -1)))


@lru_cache(maxsize=4096)
def _candidates(name, is_integer, links):
    return [x for x in _VALUES if not (is_integer and x.denominator > 1) and surely(links, {name: x})]


def _on_edge(link, name, point):
    """The point moved in one variable to where the link's sides meet, if they are affine in it."""
    try:
        at_1, at_2 = (value(link[0] - link[2], point | {name: Fraction(x)}) for x in (1, 2))
    except (Undefined, Unsure):
        return point
    return point | {name: 1 - at_1 / (at_2 - at_1)} if _exact(at_1, at_2) and at_1 != at_2 else point


def admissible(links, names, integers, random, tries):
    """Points at which the links surely hold. They favour 0, 1, small fractions and the region's edge."""
    named = [(link, sorted(link[0].variables | link[2].variables)) for link in links]
    choices = {
        name: _candidates(name, name in integers, tuple(link for link, own in named if own == [name]))
        or _VALUES
        for name in sorted(names)
    }
    seen = set()
    for _ in range(tries):
        point = {n: xs[int(len(xs) * random.random() ** 1.5)] for n, xs in choices.items()}
        for link, own in named:
            if own and random.random() < (0.8 if link[1] == "==" else 0.1):
                point = _on_edge(link, random.choice(own), point)
        if (key := tuple(point.values())) not in seen:
            seen.add(key)
            if all(point[n].denominator == 1 for n in integers if n in point) and surely(links, point):
                yield point


def points_of_claim(claim, random, tries):
    return admissible(links_of(claim.hypotheses), claim.variables, claim.integer, random, tries)


def points_of_goal(goal, random, tries):
    return admissible(links_of_facts(goal.hypotheses), goal.variables, goal.integers, random, tries)
