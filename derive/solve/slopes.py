"""Enclose a formula and its partial derivatives on a box, in one pass. Certified ranges rest on this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import NamedTuple

from flint import arb

from derive.formula.tree import Expr, Relation, call, fold, number, subexpressions, variable
from derive.kernel.calculus import derivative
from derive.kernel.context import Context, context
from derive.kernel.domain import smoothness
from derive.kernel.goal import FALSE, Fact, Goal, ProofError, facts_of
from derive.kernel.normal import normal
from derive.kernel.terms import canonical, divide, linear, summands
from derive.numeric.interval import (
    INF,
    MINUS_INF,
    NONNEGATIVE,
    REALS,
    End,
    Interval,
    enclose,
    exact,
    from_ball,
    image,
)
from derive.numeric.point import leaf

LARGEST_TO_DIFFERENTIATE = 80  # nodes
Box = Mapping[str, Interval]
Gradient = dict[str, Interval]  # a variable that is absent has the slope 0

_ZERO, _ONE, _HALF = (Interval.point(exact(k) / 2) for k in (0, 2, 1))
_X = variable("x")
_LOG, _EXP = call("log", _X), call("exp", _X)
_SMOOTH = ("sinh", "cosh", "tanh", "sin", "cos", "atan", "erf", "erfc")


class Slopes(NamedTuple):
    """Between two points of the box that differ in one variable, each difference quotient lies in `plain`.

    For a positive formula, `relative` is the same for its logarithm. Products and powers keep that far
    tighter, above all on unbounded boxes. Where the formula may be undefined, every slope is REALS.
    """

    value: Interval
    plain: Gradient
    relative: Gradient | None = None
    defined: bool = True


def _scaled(gradient: Gradient, factor: Interval) -> Gradient:
    return {name: slope.times(factor) for name, slope in gradient.items()}


def _total(gradients: Iterable[Gradient]) -> Gradient:
    total: Gradient = {}
    for gradient in gradients:
        for name, slope in gradient.items():
            total[name] = total[name].plus(slope) if name in total else slope
    return total


def _hull(gradients: list[Gradient]) -> Gradient:
    names = {name for gradient in gradients for name in gradient}
    return {name: reduce(Interval.join, [g.get(name, _ZERO) for g in gradients]) for name in names}


def _meet(first: Gradient, second: Gradient | None) -> Gradient:
    return first if second is None else {n: s.meet(second.get(n, _ZERO)) for n, s in first.items()}


def _is_defined(node: Expr, args: list[Interval]) -> bool:
    match node.op:
        case "log" | "gamma":
            return args[0].positive
        case "sqrt":
            return args[0].satisfies(">=")
        case "div":
            return args[1].satisfies("!=")
        case "tan":
            return image(call("cos", _X), args).satisfies("!=")
        case "pow":
            base, exponent = args
            if _is_whole(exponent):
                return exponent.low >= 0 or base.satisfies("!=")
            return base.positive or (base.low >= 0 and exponent.positive)
        case "factorial" | "binomial":
            return all(_is_whole(a) and a.low >= 0 for a in args)
    return True


def _is_whole(x: Interval) -> bool:
    return x.low == x.high and x.low is not INF and x.low.q == 1


@cache
def _slope_of(op: str) -> Expr:
    return derivative(call(op, _X), _X.name)


def _relative(node: Expr, args: list[Slopes]) -> Gradient | None:
    """The slopes of the logarithm, where a rule gives them from those of positive arguments."""
    parts = [a.relative for a in args if a.relative is not None]
    if node.op == "exp":
        return args[0].plain
    if node.op == "gamma" and args[0].value.bounded and args[0].value.low > 0:
        low, high = (from_ball(arb(end).digamma()) for end in args[0].value[:2])  # it increases
        return _scaled(args[0].plain, low.join(high))
    if node.op == "pow" and args[0].relative is not None:
        logarithm = image(_LOG, [args[0].value]) if args[1].plain else _ZERO
        return _total([_scaled(args[0].relative, args[1].value), _scaled(args[1].plain, logarithm)])
    if len(parts) < len(args):
        return None
    match node.op:
        case "mul":
            return _total(parts)
        case "div":
            return _total([parts[0], _scaled(parts[1], _ONE.negated())])
        case "sqrt":
            return _scaled(parts[0], _HALF)
        case "add" | "min" | "max":  # a weighted mean of the arguments'
            return _hull(parts)
    return None


def _plain(node: Expr, args: list[Slopes], value: Interval) -> Gradient:
    x, values = args[0], [a.value for a in args]
    match node.op:
        case "add":
            return _total(a.plain for a in args)
        case "neg":
            return _scaled(x.plain, _ONE.negated())
        case "mul":
            return _total(
                _scaled(a.plain, reduce(Interval.times, values[:i] + values[i + 1 :]))
                for i, a in enumerate(args)
                if a.plain
            )
        case "div":
            return _scaled(_total([x.plain, _scaled(args[1].plain, value.negated())]), values[1].reciprocal())
        case "log" if x.relative is not None:
            return x.relative
        case "pow" if not args[1].plain and (_is_whole(values[1]) or x.value.low >= 0):
            return _scaled(x.plain, values[1].times(image(node, [x.value, values[1].plus(_ONE.negated())])))
        case "sqrt":
            return _scaled(x.plain, value.reciprocal().times(_HALF))
        case "abs":
            signs = (
                _ONE
                if x.value.low >= 0
                else _ONE.negated()
                if x.value.high <= 0
                else _ONE.join(_ONE.negated())
            )
            return _scaled(x.plain, signs)
        case "floor" | "ceil":
            return {} if value.low == value.high else _scaled(x.plain, NONNEGATIVE)
        case op if op in _SMOOTH:
            return _scaled(x.plain, enclose(_slope_of(op), {_X.name: x.value}))
        case "min" | "max":
            return _hull([a.plain for a in args])
    return {name: REALS for a in args for name in a.plain}


def _with_relative(value: Interval, plain: Gradient, relative: Gradient | None) -> Slopes:
    return Slopes(
        value, plain, _meet(_scaled(plain, value.reciprocal()), relative) if value.positive else None
    )


def _step(node: Expr, args: list[Slopes], box: Box) -> Slopes:
    if node.op == "var":
        value = box[node.name]
        plain = {} if value.low == value.high else {node.name: _ONE}
        return Slopes(value, plain, _scaled(plain, value.reciprocal()) if value.positive else None)
    value = image(node, [a.value for a in args])
    if not (all(a.defined for a in args) and _is_defined(node, [a.value for a in args])):
        return Slopes(value, dict.fromkeys(node.variables, REALS), None, False)
    if not any(a.plain for a in args):
        return Slopes(value, {}, {} if value.positive else None)
    if node.op in ("min", "max"):
        args = [a for a in args if a.value.high >= value.low and a.value.low <= value.high]
    relative = _relative(node, args) if value.positive else None
    if relative is not None and node.op in ("pow", "exp", "sqrt", "gamma"):
        return Slopes(value, _scaled(relative, value), relative)
    plain = _plain(node, args, value)
    if relative is not None:
        plain = _meet(plain, _scaled(relative, value))
    return _with_relative(value, plain, relative)


@lru_cache(maxsize=4096)
def _divided_out(node: Expr) -> Expr | None:
    """(1 + x)/(2 + x) as 1 - 1/(2 + x), which keeps its size and slope as x grows."""
    top, bottom = (summands(canonical(side)) for side in node.args)
    shared = next((monomial for monomial in top if monomial.variables and monomial in bottom), None)
    if shared is None:
        return None
    ratio = top[shared] / bottom[shared]
    rest = linear([(canonical(node.args[0]), Fraction(1)), (canonical(node.args[1]), -ratio)])
    return number(ratio) + rest * node.args[1] ** number(-1)


def relations_of(box: Box) -> Iterator[Relation]:
    for name, span in box.items():
        if span.low is not MINUS_INF:
            yield Relation.of(variable(name), ">" if span.low_open else ">=", leaf(span.low))
        if span.high is not INF:
            yield Relation.of(variable(name), "<" if span.high_open else "<=", leaf(span.high))


def context_of(box: Box) -> Context:
    return context(Goal(tuple(f for r in relations_of(box) for f in facts_of(r)), FALSE, frozenset()))


@lru_cache(maxsize=4096)
def _relative_formula(node: Expr, name: str, known: Context) -> tuple[Expr, tuple[Fact, ...]] | None:
    """The derivative of a positive node's logarithm, and the facts under which it is that."""
    term = canonical(node)
    if node.size > LARGEST_TO_DIFFERENTIATE or any(n.op in ("min", "max") for n in subexpressions(term)):
        return None
    try:
        return normal(divide(derivative(term, name), term), known), smoothness(term, name)
    except ProofError:
        return None


def _centred(found: Slopes, middle: Interval, offsets: Box) -> Interval:
    """The mean value theorem, for the formula and for its logarithm."""
    value = found.value.meet(
        reduce(Interval.plus, [s.times(offsets[n]) for n, s in found.plain.items()], middle)
    )
    if found.relative:
        growth = reduce(Interval.plus, [s.times(offsets[n]) for n, s in found.relative.items()])
        return value.meet(middle.times(image(_EXP, [growth])))
    return value


class Survey:
    """Slopes on one box. Unchanged parts are kept from an `earlier` survey of a larger box."""

    def __init__(
        self, box: Box, centre: Mapping[str, End] | None = None, earlier: Survey | None = None
    ) -> None:
        self.box = box
        self._centre = {name: Interval.point(x) for name, x in (centre or {}).items()}
        self._offsets = {name: box[name].plus(x.negated()) for name, x in self._centre.items()}
        self._slopes: dict[Expr, Slopes] = {}
        self._middles: dict[Expr, Interval] = {}
        self._known: Callable[[], Context] = earlier._known if earlier else cache(lambda: context_of(box))
        if earlier:
            changed = {name for name, span in earlier.box.items() if box.get(name) != span}
            self._slopes = {
                n: found for n, found in earlier._slopes.items() if changed.isdisjoint(n.variables)
            }
            self._middles = {
                n: found for n, found in earlier._middles.items() if changed.isdisjoint(n.variables)
            }

    def at_centre(self, expr: Expr) -> Interval:
        return enclose(expr, self._centre, known=self._middles)

    def slopes(self, expr: Expr) -> Slopes:
        return fold(expr, self._tightened, self._slopes)

    def _tightened(self, node: Expr, args: list[Slopes]) -> Slopes:
        found = _step(node, args, self.box)
        if not found.defined or sum(len(a.plain) for a in args) <= len(found.plain):
            return found
        # A variable occurs twice, and plain intervals overestimate.
        value, plain = found.value, found.plain
        if node.op == "div" and (twin := _divided_out(node)) and (other := self.slopes(twin)).defined:
            value, plain = value.meet(other.value), _meet(plain, other.plain)
        if self._centre:
            value = _centred(found._replace(value=value, plain=plain), self.at_centre(node), self._offsets)
        found = _with_relative(value, plain, found.relative)
        return self._at_open_ends(node, found) if found.relative else found

    def _at_open_ends(self, node: Expr, found: Slopes) -> Slopes:
        """Intervals lose x*log(x) there, but its derivative, once simplified, has a sign."""
        relative = dict(found.relative or {})
        for name, slope in relative.items():
            span = self.box[name]
            closed = span.bounded and not (span.low_open or span.high_open)
            doubtful = not closed and slope.low < 0 < slope.high
            formula = _relative_formula(node, name, self._known()) if doubtful else None
            if formula and all(enclose(f.term, self.box).satisfies(f.operator) for f in formula[1]):
                relative[name] = slope.meet(enclose(formula[0], self.box))
        return Slopes(found.value, _meet(found.plain, _scaled(relative, found.value)), relative)


def slopes(expr: Expr, box: Box) -> Slopes:
    return Survey(box).slopes(expr)
