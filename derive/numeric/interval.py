"""Intervals with exact, possibly open or infinite ends. Arb is used only at points."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from derive.formula.tree import Expr, fold

BITS = 80
MAX_BITS = 1 << 14  # an end beyond 2^MAX_BITS becomes infinite, and one below its reciprocal becomes 0


class Infinite:
    """An infinite end. It orders and adds with rationals; 0 times it is 0."""

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __lt__(self, other: End) -> bool:
        return self.sign < 0 and other is not self

    def __gt__(self, other: End) -> bool:
        return self.sign > 0 and other is not self

    def __le__(self, other: End) -> bool:
        return not self > other

    def __ge__(self, other: End) -> bool:
        return not self < other

    def __neg__(self) -> Infinite:
        return MINUS_INF if self is INF else INF

    def __add__(self, other: End) -> Infinite:
        return self

    def __mul__(self, other: End) -> End:
        return self if other > 0 else -self if other < 0 else other

    def __float__(self) -> float:
        return self.sign * float("inf")

    def __repr__(self) -> str:
        return repr(float(self))

    def __reduce__(self) -> str:
        return "INF" if self is INF else "MINUS_INF"

    __radd__ = __add__
    __rmul__ = __mul__


End = Any  # an fmpq, INF or MINUS_INF
INF, MINUS_INF = Infinite(1), Infinite(-1)
_ZERO, _ONE = fmpq(0), fmpq(1)


def exact(value: Fraction | int) -> End:
    return fmpq(value.numerator, value.denominator)


def fraction(end: End) -> Fraction:
    return Fraction(int(end.p), int(end.q))


class Interval(NamedTuple):
    low: End = MINUS_INF
    high: End = INF
    low_open: bool = False
    high_open: bool = False

    @staticmethod
    def point(value: End) -> Interval:
        return Interval(value, value)

    @property
    def bounded(self) -> bool:
        return self.low is not MINUS_INF and self.high is not INF

    @property
    def empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))

    @property
    def positive(self) -> bool:
        return self.low > 0 or (self.low_open and self.low == 0)

    @property
    def negative(self) -> bool:
        return self.high < 0 or (self.high_open and self.high == 0)

    def satisfies(self, operator: str) -> bool:
        """Whether every member stands in this relation to 0."""
        match operator:
            case ">":
                return self.positive
            case ">=":
                return self.low >= 0
            case "==":
                return self.low >= 0 and self.high <= 0
        return self.positive or self.negative

    def meet(self, other: Interval) -> Interval:
        low = other if other.low > self.low or (other.low_open and other.low == self.low) else self
        high = other if other.high < self.high or (other.high_open and other.high == self.high) else self
        return Interval(low.low, high.high, low.low_open, high.high_open)

    def join(self, other: Interval) -> Interval:
        low = other if other.low < self.low or (self.low_open and other.low == self.low) else self
        high = other if other.high > self.high or (self.high_open and other.high == self.high) else self
        return Interval(low.low, high.high, low.low_open, high.high_open)

    def negated(self) -> Interval:
        return Interval(-self.high, -self.low, self.high_open, self.low_open)

    def plus(self, other: Interval) -> Interval:
        a, b, a_open, b_open = self
        c, d, c_open, d_open = other
        return Interval(a + c, b + d, a_open or c_open, b_open or d_open)

    def times(self, other: Interval) -> Interval:
        a, b, a_open, b_open = self
        c, d, c_open, d_open = other
        if a > b or c > d:
            return EMPTY
        if a >= 0:
            if c >= 0:
                return _between(_product(a, a_open, c, c_open), _product(b, b_open, d, d_open))
            top = _product(a, a_open, d, d_open) if d <= 0 else _product(b, b_open, d, d_open)
            return _between(_product(b, b_open, c, c_open), top)
        if c >= 0:
            return other.times(self)
        if b <= 0:
            return self.negated().times(other).negated()
        return Interval(a, _ZERO, a_open).times(other).join(Interval(_ZERO, b, False, b_open).times(other))

    def reciprocal(self) -> Interval:
        if self.low < 0:
            return self.negated().reciprocal().negated() if self.high <= 0 else REALS
        if self.high <= 0:
            return REALS
        low = _ZERO if self.high is INF else 1 / self.high
        high = INF if self.low == 0 else 1 / self.low
        return Interval(low, high, self.high_open or self.high is INF, self.low_open)

    def absolute(self) -> Interval:
        if self.low >= 0:
            return self
        return self.negated() if self.high <= 0 else self.join(self.negated()).meet(NONNEGATIVE)

    def integers(self) -> Interval:
        """The tightest closed interval with the same integers."""
        low, high = self.low, self.high
        if low is not MINUS_INF:
            low = fmpq(low.floor() + 1 if self.low_open else low.ceil())
        if high is not INF:
            high = fmpq(high.ceil() - 1 if self.high_open else high.floor())
        return Interval(low, high)


REALS = Interval()
EMPTY = Interval(_ONE, _ZERO)
NONNEGATIVE = Interval(_ZERO)
POSITIVE = Interval(_ZERO, INF, True)
_UNIT = Interval(-_ONE, _ONE)
_OPEN_UNIT = Interval(-_ONE, _ONE, True, True)


def _product(a: End, a_open: bool, b: End, b_open: bool) -> tuple[End, bool]:
    if (a_open or b_open) and not ((a == 0 and not a_open) or (b == 0 and not b_open)):
        return a * b, True
    return a * b, False


def _between(low: tuple[End, bool], high: tuple[End, bool]) -> Interval:
    return Interval(low[0], high[0], low[1], high[1])


def lower_end(ball: arb) -> End:
    """A rational at or below the whole ball."""
    if not ball.is_finite():
        return MINUS_INF
    mantissa, exponent = ball.lower().man_exp()
    magnitude = exponent + mantissa.bit_length()
    if magnitude > MAX_BITS:
        return fmpq(2) ** (MAX_BITS - 1) if mantissa > 0 else MINUS_INF
    if magnitude < -MAX_BITS:
        return _ZERO if mantissa > 0 else -(fmpq(2) ** -MAX_BITS)
    return mantissa * fmpq(2) ** int(exponent)


def from_ball(ball: arb) -> Interval:
    return Interval(lower_end(ball), -lower_end(-ball))


def _increasing(function: Callable[[arb], arb], x: Interval, values: Interval, pole: End = None) -> Interval:
    """The image under a strictly increasing function that takes only `values`."""
    low = MINUS_INF if x.low is MINUS_INF or x.low == pole else lower_end(function(arb(x.low)))
    high = INF if x.high is INF else -lower_end(-function(arb(x.high)))
    return Interval(low, high, x.low_open, x.high_open).meet(values)


def _exp(x: Interval) -> Interval:
    clipped = Interval(min(x.low, fmpq(MAX_BITS)), max(x.high, fmpq(-MAX_BITS)), x.low_open, x.high_open)
    return _increasing(arb.exp, clipped, POSITIVE)


def _log(x: Interval) -> Interval:
    return _increasing(arb.log, x.meet(POSITIVE), REALS, _ZERO) if x.high > 0 else REALS


def _rational_power(x: Interval, k: End) -> Interval:
    if k == 0:
        return Interval.point(_ONE)
    if k < 0:
        return _rational_power(x, -k).reciprocal()
    if k.q != 1:
        x = x.meet(NONNEGATIVE) if x.high >= 0 else NONNEGATIVE
    elif k.p % 2 == 0:
        x = x.absolute()
    low, high = _power_at(x.low, k), _power_at(x.high, k)
    return Interval(low.low, high.high, x.low_open or low.low_open, x.high_open or high.high_open)


def _power_at(end: End, k: End) -> Interval:
    if end is INF or end is MINUS_INF or end == 0 or end == 1:
        return Interval.point(end)
    if end < 0:
        return _power_at(-end, k).negated()
    if k.p * end.height_bits() <= 4096 and k.q <= 64:
        root = end if k.q == 1 else fmpq(end.p.root(int(k.q)), end.q.root(int(k.q)))
        if root ** int(k.q) == end:
            return Interval.point(root ** int(k.p))
    return _exp(_log(Interval.point(end)).times(Interval.point(k)))


def _power(base: Interval, exponent: Interval) -> Interval:
    if exponent.low == exponent.high:
        return _rational_power(base, exponent.low)
    size = _exp(exponent.times(_log(base.absolute())))
    if not base.satisfies("!="):
        size = size.join(Interval(_ZERO, _ZERO if exponent.satisfies("!=") else _ONE))
    return size if base.low >= 0 else size.join(size.negated())


def _cos(x: Interval, quarter_turns: int = 0) -> Interval:
    """cos(x - quarter_turns*pi/2): the values at the ends, and 1 or -1 if a peak may lie between."""
    if not x.bounded:
        return _UNIT
    function = arb.sin if quarter_turns else arb.cos
    image = from_ball(function(arb(x.low))).join(from_ball(function(arb(x.high))))
    half_turns = x.times(from_ball(1 / arb.pi())).plus(Interval.point(fmpq(-quarter_turns, 2)))
    if not half_turns.bounded:
        return _UNIT
    peaks = half_turns.integers()
    for peak in (peaks.low, peaks.low + 1):
        if peak <= peaks.high:
            image = image.join(Interval.point(_ONE if peak.p % 2 == 0 else -_ONE))
    return image.meet(_UNIT)


def _gamma(x: Interval) -> Interval:
    # Gamma is convex, and its least value, 0.8856..., is at 1.4616...
    values = Interval(fmpq(8856, 10000))
    if x.high <= 0:
        return values
    # Where Arb's value would be too large to keep, gamma(e) >= e.
    beyond = [Interval(e if MAX_BITS <= e < INF else _ONE) for e in x[:2]]
    ends = [from_ball(arb(e).gamma()) if 0 < e < MAX_BITS else b for e, b in zip(x[:2], beyond, strict=True)]
    if x.low >= fmpq(1462, 1000) or x.high <= fmpq(1461, 1000):
        return ends[0].join(ends[1]).meet(values)
    return Interval(values.low, ends[0].join(ends[1]).high)


def _floor(x: Interval) -> Interval:
    return Interval(x.low + -_ONE, x.high, True, x.high_open).integers()


def _larger(x: Interval, y: Interval) -> Interval:
    above, below = x.meet(y), x.join(y)
    return Interval(above.low, below.high, above.low_open, below.high_open)


def _atan(x: Interval) -> Interval:
    quarter_turn = from_ball(arb.pi() / 2).high
    return _increasing(arb.atan, x, Interval(-quarter_turn, quarter_turn, True, True))


_ERFC_VALUES = Interval(_ZERO, fmpq(2), True, True)
_FUNCTIONS: dict[str, Callable[..., Interval]] = {
    "exp": _exp,
    "log": _log,
    "pow": _power,
    "sqrt": lambda x: _rational_power(x, fmpq(1, 2)),
    "floor": _floor,
    "ceil": lambda x: _floor(x.negated()).negated(),
    "max": lambda *xs: reduce(_larger, xs),
    "min": lambda *xs: reduce(_larger, [x.negated() for x in xs]).negated(),
    "sinh": lambda x: _increasing(arb.sinh, x, REALS),
    "cosh": lambda x: _increasing(arb.cosh, x.absolute(), Interval(_ONE)),
    "tanh": lambda x: _increasing(arb.tanh, x, _OPEN_UNIT),
    "sin": lambda x: _cos(x, 1),
    "cos": _cos,
    "tan": lambda x: _increasing(arb.tan, x, REALS) if _cos(x).satisfies("!=") else REALS,
    "atan": _atan,
    "erf": lambda x: _increasing(arb.erf, x, _OPEN_UNIT),
    "erfc": lambda x: _increasing(lambda t: (-t).erfc(), x.negated(), _ERFC_VALUES),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x.plus(Interval.point(_ONE))).meet(Interval(_ONE)),
    "binomial": lambda n, k: Interval(_ZERO, _power(Interval.point(fmpq(2)), n).high),
    "e": lambda: from_ball(arb.const_e()),
    "pi": lambda: from_ball(arb.pi()),
}


def _short_low(low: End, bits: int) -> End:
    if low is MINUS_INF or low.height_bits() <= 2 * bits:
        return low
    with ctx.workprec(bits):
        return lower_end(arb(low))


def shortened(x: Interval, bits: int) -> Interval:
    """Round outward any end that is much longer than `bits`, so that arithmetic stays fast."""
    return Interval(_short_low(x.low, bits), -_short_low(-x.high, bits), x.low_open, x.high_open)


@lru_cache(maxsize=4096)
def _constant(node: Expr) -> Interval:
    return Interval.point(exact(node.value))


def image(node: Expr, args: list[Interval], bits: int = BITS) -> Interval:
    """Contains the node's value wherever it is defined and its arguments lie in `args`."""
    match node.op:
        case "num":
            return _constant(node)
        case "add":
            return reduce(Interval.plus, args)
        case "mul":
            return shortened(reduce(Interval.times, args), 4 * bits)
        case "neg":
            return args[0].negated()
        case "div":
            return shortened(args[0].times(args[1].reciprocal()), 4 * bits)
        case "abs":
            return args[0].absolute()
    if any(a.empty for a in args):
        return EMPTY
    previous, ctx.prec = ctx.prec, bits
    try:
        return _FUNCTIONS[node.name or node.op](*args)
    finally:
        ctx.prec = previous


def enclose(
    expr: Expr, box: Mapping[str, Interval], bits: int = BITS, known: dict[Expr, Interval] | None = None
) -> Interval:
    """Contains the formula's value at each point of the box where it is defined."""
    return fold(
        expr, lambda n, args: box.get(n.name, REALS) if n.op == "var" else image(n, args, bits), known
    )
