"""Cases for w = exp(v), the one link that is not linear between logarithms, and for near cancellation."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from derive.formula.tree import Expr
from derive.solve.rates.algebra import EPSILON, LOG_N, LOGLOG_N, LOGLOGLOG_N, TINY, Linear
from derive.solve.rates.branches import Branch, Kind, Row, at_most, between
from derive.solve.rates.programme import Point

NOTHING = Linear()


class Mode(Enum):
    """How a sufficient case realises a quantity that stands in an exponent."""

    TUNED = auto()  # set to the value of its unknown, by moving the tuning variables a bounded factor
    LARGE = auto()  # at least its unknown, which must do no harm
    SMALL = auto()  # at most its unknown, which must do no harm
    PLAIN = auto()  # its unknown is its value, up to a bounded error


class Link(NamedTuple):
    """A positive quantity in an exponent. The unknown `name` is its value, and `order` its logarithm."""

    name: str
    order: Linear
    label: Expr
    factor: Expr | None  # the label is exactly factor * value; None if `order` has a bounded error
    mode: Mode
    own_rows: list[Row]

    def setting(self, point: Point) -> Linear:
        """The value that it is tuned to, or that it is at least or at most."""
        if self.mode is Mode.TUNED:
            return Linear.of(self.name).at(point)
        limit = self.own_rows[-1].form
        return limit.without(self.name) / -limit[self.name]


def _multiple_of(scale: Linear, form: Linear) -> list[Row]:
    return between(scale * EPSILON, form, scale / EPSILON)


def choose_link(branch: Branch, name: str, order: Linear, label: Expr, factor: Expr | None) -> Link:
    value = Linear.of(name)
    bounded = [at_most(order, NOTHING), *between(NOTHING, value, NOTHING)]
    like_log_n = [*_multiple_of(LOG_N, value), *between(LOGLOG_N, order, LOGLOG_N)]
    if branch.necessary:
        outgrows = at_most(order, value * EPSILON)
        growing = [at_most(NOTHING, order, Kind.FAR), at_most(order, LOGLOG_N)]
        small = [*growing, at_most(value, LOG_N * EPSILON), outgrows]
        huge = [at_most(LOGLOG_N, order), at_most(LOG_N / EPSILON, value), outgrows]
        options = [(Mode.PLAIN, rows) for rows in (like_log_n, huge, small, bounded)]
    else:
        like_loglog_n = [*_multiple_of(LOGLOG_N, value), *between(LOGLOGLOG_N, order, LOGLOGLOG_N)]
        options = [
            *((Mode.TUNED, rows) for rows in (like_log_n, like_loglog_n) if factor is not None),
            (Mode.PLAIN, bounded),
        ]
        for scale, its_log in ((LOG_N, LOGLOG_N), (LOGLOG_N, LOGLOGLOG_N)):
            options += [
                (Mode.LARGE, [at_most(its_log, order, Kind.FAR), at_most(value, scale / EPSILON)]),
                (Mode.SMALL, [at_most(order, its_log, Kind.FAR), at_most(scale * EPSILON, value)]),
            ]
    mode, rows = branch.choose([(option, option[1]) for option in options])
    return Link(name, order, label, factor, mode, rows)


def choose_logarithm(branch: Branch, name: str, size: Linear) -> Linear:
    """The logarithm of a quantity that is `size` up to a bounded error, and stays away from 0."""
    unknown = Linear.of(name)
    growing, outgrown = at_most(NOTHING, size, Kind.FAR), at_most(unknown, size * EPSILON)
    options = [(LOGLOG_N, _multiple_of(LOG_N, size)), (NOTHING, [at_most(size, NOTHING)])]
    like_loglog_n = LOGLOGLOG_N, _multiple_of(LOGLOG_N, size)
    if not branch.necessary:
        return branch.choose([*options, like_loglog_n])
    slow = [growing, at_most(size, LOGLOG_N * EPSILON), *between(NOTHING, unknown, LOGLOGLOG_N)]
    middling = [*between(LOGLOG_N / EPSILON, size, LOG_N * EPSILON), *between(LOGLOGLOG_N, unknown, LOGLOG_N)]
    huge = [at_most(LOG_N / EPSILON, size), at_most(LOGLOG_N, unknown)]
    return branch.choose(
        [*options, like_loglog_n, *((unknown, [*rows, outgrown]) for rows in (slow, middling, huge))]
    )


def choose_sign(branch: Branch, gap: Linear, exact: bool) -> tuple[int, bool]:
    """The sign of a difference of logarithms, and whether it stays away from 0."""
    options: list[tuple[tuple[int, bool], list[Row]]] = []
    for sign in (1, -1):
        size = gap * sign
        apart = at_most(TINY, size, Kind.EXACT) if exact else at_most(NOTHING, size, Kind.FAR)
        options.append(((sign, True), [apart]))
    if branch.necessary:
        for sign in (1, -1, 0):
            if not exact:
                rows = between(NOTHING, gap, NOTHING)
            elif sign:
                rows = [at_most(NOTHING, gap * sign, Kind.STRICT), at_most(gap * sign, TINY, Kind.EXACT)]
            else:
                rows = [Row(gap, Kind.EXACT), Row(-gap, Kind.EXACT)]
            options.append(((sign, False), rows))
    return branch.choose(options)
