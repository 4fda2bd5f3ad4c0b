"""Other forms of a formula on a box, which intervals enclose more tightly."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from derive.formula.tidy import tidy
from derive.formula.tree import Expr, call, fold, number, subexpressions, variable
from derive.formula.tree import replace as put
from derive.kernel.normal import normal
from derive.kernel.polynomials import factored
from derive.kernel.terms import ZERO, canonical
from derive.numeric.interval import Interval
from derive.solve.slopes import Box, Survey, context_of, slopes

_POWERS = ("mul", "div", "pow", "sqrt")
_PART = variable("part of the formula")  # no formula can use this name


def direction(slope: Interval) -> int:
    """The way in which a variable can move without loss; 0 if neither is known to be."""
    return 1 if slope.low >= 0 else -1 if slope.high <= 0 else 0


def cases_in(term: Expr) -> list[Expr]:
    return [part for part in subexpressions(term) if part.op in ("min", "max") and part.variables]


def pull(term: Expr, inner: Expr, box: Box, values: Sequence[Expr] = ()) -> int:
    """1 if the term rises with this part, over these values or those of its arguments; -1 if it falls."""
    span = reduce(Interval.join, [slopes(value, box).value for value in values or inner.args])
    found = slopes(put(term, {inner: _PART}), {**box, _PART.name: span})
    return direction(found.plain.get(_PART.name, Interval())) if found.defined else 0


def below_rounding(term: Expr, box: Box) -> Expr:
    """At most the term on the box, without each floor and ceil with which it only rises or only falls."""
    for inner in reversed([*subexpressions(term)]):
        if inner.op in ("floor", "ceil") and inner.variables:
            x = inner.args[0]
            ends = {1: x - 1, -1: x} if inner.op == "floor" else {1: x, -1: x + 1}
            safe = (end for way, end in ends.items() if pull(term, inner, box, [inner, end]) == way)
            term = put(term, {inner: next(safe, inner)})
    return term


def _occurrences(expr: Expr) -> int:
    return fold(expr, lambda node, counts: sum(counts) + (node.op == "var"))


def _cancelled(term: Expr, box: Box) -> Expr:
    """The same function on the box, with fewer occurrences of its variables if the kernel finds that."""
    known = context_of(box)
    simple = tidy(normal(canonical(term), known))
    shorter = _occurrences(simple) < _occurrences(term) and slopes(simple, box).defined
    return simple if shorter and normal(canonical(simple - term), known) is ZERO else term


def simplified(height: Expr, box: Box) -> Expr:
    """The same function on the box, with whatever cancels taken out, also within one case of a min or max.

    Intervals cannot see that a formula is constant, and would cut a plateau up for ever.
    """

    def step(node: Expr, args: list[Expr]) -> Expr:
        term = Expr(node.op, tuple(args)) if args else node
        if sum(len(a.variables) for a in args) <= len(term.variables) or node.op in ("min", "max"):
            return term
        for inner in cases_in(term):
            cases = [put(term, {inner: argument}) for argument in inner.args]
            simple = [_cancelled(case, box) for case in cases]
            shorter = any(new.variables < old.variables for new, old in zip(simple, cases, strict=True))
            if shorter and (way := pull(term, inner, box)):
                return call("max" if (inner.op == "max") == (way > 0) else "min", *simple)
        return _cancelled(term, box)

    return fold(height, step)


def as_powers(term: Expr, box: Box) -> Expr:
    """A positive product with its nested powers multiplied out, so that exponents can cancel."""
    survey, exponents = Survey(box), defaultdict[Expr, list[Expr]](list)

    def collect(node: Expr, exponent: Expr) -> None:
        bases = node.args[:1] if node.op in ("pow", "sqrt") else node.args
        if node.op not in _POWERS or not all(survey.slopes(base).value.positive for base in bases):
            exponents[node].append(exponent)
        elif node.op in ("pow", "sqrt"):
            collect(bases[0], exponent * node.args[1] if node.op == "pow" else exponent / 2)
        else:
            for index, base in enumerate(bases):
                collect(base, -exponent if node.op == "div" and index else exponent)

    collect(term, number(1))
    powers = [base ** factored(canonical(sum(parts, number(0)))) for base, parts in exponents.items()]
    product = Expr("mul", (number(1), *powers))
    return product if survey.slopes(term).defined and survey.slopes(product).defined else term
