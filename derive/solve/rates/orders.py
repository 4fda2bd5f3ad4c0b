"""The order of magnitude of a formula: its logarithm, up to a bounded error, as a maximum of linear forms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

from flint import fmpq

from derive.formula.tree import Expr, Relation, call, number, variable
from derive.solve.rates.algebra import LOG_N, LOGLOG_N, ONE, UNIT, Linear, Refusal, Scalar
from derive.solve.rates.branches import Branch, Impossible, Kind, Row, at_most
from derive.solve.rates.transcendental import NOTHING, Link, choose_link, choose_logarithm, choose_sign

MAX_TERMS = 200
_ONE = number(1)


class Term(NamedTuple):
    form: Linear
    label: Expr  # as the user would recognise it


class Order(NamedTuple):
    """A quantity of this sign whose size is within constant factors of exp(the largest of the terms).

    With a `factor`, a positive formula of the parameters, the size is exactly factor * exp(the one term).
    """

    sign: int
    terms: tuple[Term, ...] = ()
    factor: Expr | None = None

    @staticmethod
    def of(sign: int, form: Linear, label: Expr, factor: Expr | None = None) -> Order:
        return Order(sign, (Term(form, label),), factor) if sign else Order(0)

    def __neg__(self) -> Order:
        return self._replace(sign=-self.sign)


def _joined(op: str, left: Expr, right: Expr) -> Expr:
    return left if right is _ONE else right if left is _ONE and op == "mul" else Expr(op, (left, right))


def _largest(orders: Sequence[Order]) -> Order:
    """The size of a sum, or of a maximum, of quantities of one sign."""
    if len(orders) == 1:
        return orders[0]._replace(sign=1)
    return Order(1, tuple(term for order in orders for term in order.terms))


class Orders:
    """Reads formulas on one branch. A tuning variable's name is the unknown for its logarithm."""

    def __init__(self, branch: Branch, large: str, tuning: Sequence[str]) -> None:
        self.branch, self.cell = branch, branch.cell
        self.moving = frozenset((large, *tuning))
        self.links: list[Link] = []
        self.cancelled: list[Expr] = []  # the parts of which this branch knows only an upper bound
        self._unknowns = 0
        n = variable(large)
        self._known = {variable(name): Order.of(1, Linear.of(name), variable(name), _ONE) for name in tuning}
        self._known[n] = Order.of(1, LOG_N, n, _ONE)
        self._known[call("log", n)] = Order.of(1, LOGLOG_N, call("log", n), _ONE)

    def fixed(self, expr: Expr) -> bool:
        return self.moving.isdisjoint(expr.variables)

    def _new_unknown(self) -> str:
        self._unknowns += 1
        return f"unknown {self._unknowns}"

    def of(self, node: Expr) -> Order:
        if node not in self._known:
            order = self._read(node)
            if len(order.terms) > MAX_TERMS:
                raise Refusal(f"the formula has more than {MAX_TERMS} terms once multiplied out")
            self._known[node] = order
        return self._known[node]

    def _read(self, node: Expr) -> Order:
        if self.fixed(node):
            sign = self.cell.sign(self.cell.value(node))
            opposite = node.args[0] if node.op == "neg" else -node
            return Order.of(sign, NOTHING, node, node if sign > 0 else opposite)
        first = node.args[0]
        match node.op:
            case "neg":
                return -self.of(first)
            case "abs":
                return self.of(first)._replace(sign=abs(self.of(first).sign))
            case "add":
                return self._sum(node)
            case "mul":
                return self._product(node, [self.of(arg) for arg in node.args])
            case "div":
                return self._product(node, [self.of(first), self._reciprocal(self.of(node.args[1]))])
            case "sqrt":
                return self._power(node, number(1) / 2)
            case "pow" if self.fixed(node.args[1]):
                return self._power(node, node.args[1])
            case "pow" if self.of(first).sign <= 0:
                if not self.branch.necessary:
                    raise Impossible
                raise Refusal(f"the base of {node} may not be positive")
            case "pow":
                return Order.of(1, self._exponent(node.args[1] * call("log", first)), node)
            case "exp":
                return Order.of(1, self._exponent(first), node)
            case "log":
                return self._logarithm(node)
            case "max":
                return self._maximum([self.of(arg) for arg in node.args])
            case "min":
                return -self._maximum([-self.of(arg) for arg in node.args])
            case "ceil" | "floor" if self.of(first).sign > 0:
                return self._rounded(node)
        raise Refusal(f"{node} is outside the class: sums, products, powers, exp, log, min, max and rounding")

    def leading(self, order: Order) -> Term:
        """The largest term, by cases."""
        if len(order.terms) == 1:
            return order.terms[0]
        return self.branch.choose(
            [
                (term, [at_most(t.form, term.form) for t in order.terms if t is not term])
                for term in order.terms
            ]
        )

    def _product(self, node: Expr, factors: list[Order]) -> Order:
        def times(left: Order, right: Order) -> Order:
            pairs = product(left.terms[: MAX_TERMS + 1], right.terms)
            terms = tuple(Term(a.form + b.form, _joined(node.op, a.label, b.label)) for a, b in pairs)
            factor = left.factor * right.factor if left.factor and right.factor else None
            return Order(left.sign * right.sign, terms, factor)

        whole = reduce(times, factors)
        return whole._replace(terms=(Term(whole.terms[0].form, node),)) if len(whole.terms) == 1 else whole

    def _reciprocal(self, order: Order) -> Order:
        """It keeps the divisor's label."""
        if not order.sign:
            raise Impossible
        form, label = self.leading(order)
        return Order.of(order.sign, -form, label, order.factor and _ONE / order.factor)

    def _power(self, node: Expr, exponent: Expr) -> Order:
        base, power = self.of(node.args[0]), self.cell.value(exponent)
        sign = 1
        if not base.sign:
            if self.cell.sign(power) < 0:
                raise Impossible
            return Order.of(0 if self.cell.sign(power) else 1, NOTHING, node, _ONE)
        if base.sign < 0 and not isinstance(power, fmpq):
            # The power is defined only if the exponent happens to be an integer.
            if not self.branch.necessary:
                raise Impossible
            sign = self.branch.choose([(1, []), (-1, [])])
        elif base.sign < 0:
            if power.q != 1:
                raise Impossible
            sign = -1 if power.p % 2 else 1
        convex = len(base.terms) == 1 or self.cell.nonnegative(power)
        terms = base.terms if convex else (self.leading(base),)
        raised = (
            Term(form * power, label if label is _ONE else Expr(node.op, (label, *node.args[1:])))
            for form, label in terms
        )
        return Order(sign, tuple(raised), base.factor and base.factor**exponent)

    def _summands(self, parts: Iterable[Expr]) -> list[Expr]:
        """The terms of a sum, with those that are constant in n gathered into the first."""
        constant, moving, pending = [number(0), number(0)], [], list(parts)
        while pending:
            part = pending.pop(0)
            inner = part.args[0] if part.op == "neg" else part
            if self.fixed(part):
                constant.append(part)
            elif inner.op == "add":
                pending[:0] = inner.args if inner is part else [-arg for arg in inner.args]
            else:
                moving.append(part)
        return [constant[2] if len(constant) == 3 else Expr("add", tuple(constant)), *moving]

    def _collected(self, orders: list[Order]) -> list[Order]:
        """Like terms of opposite signs as one: r - r/4 is exactly 3/4 of r."""
        for first in (order for order in orders if order.factor and order.sign < 0):
            form = first.terms[0].form
            like = [order for order in orders if order.factor and not order.terms[0].form - form]
            if any(order.sign > 0 for order in like):
                total = Expr("add", tuple(number(o.sign) * o.factor for o in like if o.factor))
                label = Expr(
                    "add", tuple(o.terms[0].label if o.sign > 0 else -o.terms[0].label for o in like)
                )
                sign = self.cell.sign(self.cell.value(total))
                rest = [order for order in orders if all(order is not other for other in like)]
                return self._collected([*rest, Order.of(sign, form, label, number(sign) * total)])
        return orders

    def _multiplied_out(self, node: Expr) -> list[Expr]:
        """The terms of a sum, also where it has a constant factor."""
        if self.fixed(node):
            return [node]
        if node.op == "add":
            return [term for arg in node.args for term in self._multiplied_out(arg)]
        moving = [index for index, arg in enumerate(node.args) if not self.fixed(arg)]
        if len(moving) > 1 or not (node.op in ("mul", "neg") or (node.op == "div" and moving == [0])):
            return [node]
        before, after = node.args[: moving[0]], node.args[moving[0] + 1 :]
        return [Expr(node.op, (*before, term, *after)) for term in self._multiplied_out(node.args[moving[0]])]

    def _by_sign(self, parts: Iterable[Expr]) -> tuple[list[Order], list[Order]]:
        orders = self._collected([self.of(part) for part in self._summands(parts)])
        return [order for order in orders if order.sign > 0], [order for order in orders if order.sign < 0]

    def _log_ratio(self, top: Order, bottom: Order) -> Linear:
        return UNIT * self.cell.log(top.factor / bottom.factor) if top.factor and bottom.factor else NOTHING

    def _sum(self, node: Expr) -> Order:
        positive, negative = self._by_sign(node.args)
        if not (positive and negative):
            return _largest(positive) if positive else -_largest(negative) if negative else Order(0)
        plus, minus = _largest(positive), _largest(negative)
        gain, loss = self.leading(plus), self.leading(minus)
        gap = gain.form - loss.form + self._log_ratio(plus, minus)
        sign, apart = choose_sign(self.branch, gap, bool(plus.factor and minus.factor))
        if apart:
            return Order(sign, (gain if sign > 0 else loss,))
        return self._at_most(sign, gain.form, node)

    def _at_most(self, sign: int, bound: Linear, label: Expr) -> Order:
        """What is left after a cancellation."""
        self.cancelled.append(label)
        rest = Linear.of(self._new_unknown())
        self.branch.impose([at_most(rest, bound)])
        return Order.of(sign, rest, label)

    def _maximum(self, orders: list[Order]) -> Order:
        best = max(order.sign for order in orders)
        candidates = [order for order in orders if order.sign == best]
        if best >= 0:
            return _largest(candidates) if best else Order(0)
        terms = [self.leading(order) for order in candidates]
        rows = [[at_most(term.form, other.form) for other in terms if other is not term] for term in terms]
        return self.branch.choose(list(zip(candidates, rows, strict=True)))._replace(factor=None)

    def _rounded(self, node: Expr) -> Order:
        inner = self.of(node.args[0])
        if node.op == "ceil":
            return Order(1, (*inner.terms, Term(NOTHING, _ONE)))
        form = self.leading(inner).form
        sign, apart = choose_sign(
            self.branch, form + self._log_ratio(inner, self.of(_ONE)), bool(inner.factor)
        )
        return Order.of(max(sign, 0) if apart else self.branch.choose([(1, []), (0, [])]), form, node)

    def _logarithm(self, node: Expr) -> Order:
        argument = node.args[0]
        if argument.op == "add":
            constant, *rest = self._summands(argument.args)
            if self.cell.value(constant) == ONE:
                return self._log_of_one_plus(node, self.of(Expr("add", (number(0), *rest))))
        inner = self.of(argument)
        if inner.sign <= 0:
            raise Impossible
        form = self.leading(inner).form
        if self._above_one(argument):
            sign, apart = 1, True
        else:
            gap = form + self._log_ratio(inner, self.of(_ONE))
            sign, apart = choose_sign(self.branch, gap, bool(inner.factor))
        if not apart:
            return self._at_most(sign, NOTHING, node)
        return Order.of(sign, choose_logarithm(self.branch, self._new_unknown(), form * sign), node)

    def _above_one(self, node: Expr) -> bool:
        """Whether a sum of non-negative terms, or a maximum, includes a constant above 1."""
        if node.op == "add" and not self._by_sign(node.args)[1]:
            constants = self._summands(node.args)[:1]
        else:
            constants = [arg for arg in node.args if node.op == "max" and self.fixed(arg)]
        return any(self.cell.sign(self.cell.value(constant) - 1) > 0 for constant in constants)

    def _log_of_one_plus(self, node: Expr, small: Order) -> Order:
        if not small.sign:
            return small
        form = self.leading(small).form
        if small.sign > 0:
            if self.branch.choose([(True, [at_most(form, NOTHING)]), (False, [at_most(NOTHING, form)])]):
                return Order.of(1, form, node)
            return Order.of(1, choose_logarithm(self.branch, self._new_unknown(), form), node)
        sign, apart = choose_sign(
            self.branch, form + self._log_ratio(small, self.of(_ONE)), bool(small.factor)
        )
        if sign >= 0 and (apart or small.factor):
            raise Impossible
        return Order.of(-1, form, node) if apart else -self._near_pole(node)

    def _near_pole(self, node: Expr) -> Order:
        size = Linear.of(self._new_unknown())
        self.branch.impose([at_most(NOTHING, size)])
        return Order.of(1, size, node)

    def _exponent(self, node: Expr) -> Linear:
        """The value itself of a formula, up to a bounded error."""
        if self.fixed(node):
            self.cell.value(node)
            return NOTHING
        if node.op in ("add", "neg"):
            total = sum(map(self._exponent, node.args), NOTHING)
            return -total if node.op == "neg" else total
        constant, moving = self._split(node)
        if moving is not node:
            return self._exponent(moving) * constant
        for index, arg in enumerate(node.args if node.op == "mul" else ()):
            if arg.op == "add":
                others = (*node.args[:index], *node.args[index + 1 :])
                return sum((self._exponent(Expr("mul", (part, *others))) for part in arg.args), NOTHING)
        if node.op == "log":
            if self.of(node.args[0]).sign <= 0:
                raise Impossible
            return self.leading(self.of(node.args[0])).form
        if node.op in ("floor", "ceil"):
            return self._exponent(node.args[0])
        order = self.of(node)
        if not order.sign:
            return NOTHING
        form, factor = self.leading(order).form, order.factor
        same = (
            link
            for link in self.links
            if (link.factor and not link.order - form if factor else link.label is node)
        )
        link = next(same, None)
        if link is None:
            link = choose_link(
                self.branch, self._new_unknown(), form, node if order.sign > 0 else -node, factor
            )
            self.links.append(link)
        return Linear.of(link.name) * order.sign * (self.cell.value(factor) if factor else ONE)

    def _split(self, node: Expr) -> tuple[Scalar, Expr]:
        """A product as a constant, and a formula with no constant factor."""
        if self.fixed(node):
            return self._constant(node), _ONE
        if node.op not in ("mul", "div", "neg"):
            return ONE, node
        constants, parts = zip(*map(self._split, node.args), strict=True)
        if node.op == "neg":
            return -constants[0], parts[0]
        if node.op == "div":
            if not self.cell.sign(constants[1]):
                raise Impossible
            return constants[0] / constants[1], parts[0] if parts[1] is _ONE else parts[0] / parts[1]
        kept = tuple(part for part in parts if part is not _ONE)
        return reduce(lambda a, b: a * b, constants), kept[0] if len(kept) == 1 else Expr("mul", kept)

    def _constant(self, node: Expr) -> Scalar:
        value = self.cell.value(node)
        return self.cell.log(node.args[0]) if node.op == "log" else value

    def constrain(self, left: Expr, strict: bool, right: Expr, source: Relation) -> None:
        """Impose left <= right, or left < right."""
        smaller, larger = self._by_sign(self._multiplied_out(left - right))
        if not larger and (smaller or strict):
            raise Impossible
        if not smaller:
            return
        low, high = _largest(smaller), _largest(larger)
        limit = self.leading(high).form - self._log_ratio(low, high)
        factor = low.factor / high.factor if low.factor and high.factor else None
        kind = Kind.ROUGH if factor is None else Kind.STRICT if strict else Kind.EXACT
        self.branch.impose([Row(term.form - limit, kind, source, factor) for term in low.terms])
