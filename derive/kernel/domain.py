"""Where a tree, exactly as written, is defined, continuous or differentiable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.formula.tree import Expr, subexpressions
from derive.kernel.context import context, evident
from derive.kernel.goal import Fact, Goal, fact, require
from derive.kernel.terms import ONE, add, canonical, function, remembered, subtract

JUMPS = ("floor", "ceil", "factorial", "binomial")


def _necessary(node: Expr) -> Iterator[Fact]:
    """What a node's arguments must satisfy. It also suffices, but for a power with a symbolic exponent."""
    if node.op in ("add", "mul", "neg"):
        return
    args = [canonical(a) for a in node.args]
    match node.op:
        case "log" | "gamma":
            yield fact(args[0], ">")
        case "sqrt":
            yield fact(args[0], ">=")
        case "div":
            yield fact(args[1], "!=")
        case "tan":
            yield fact(function("cos", args[0]), "!=")
        case "pow" if args[1].op == "num" and args[1].value.denominator > 1:
            yield fact(args[0], ">" if args[1].value < 0 else ">=")
        case "pow" if args[1].op == "num" and args[1].value < 0:
            yield fact(args[0], "!=")
        case "factorial" | "binomial":
            for argument in args:
                yield fact(argument, ">=")
                yield fact(subtract(function("floor", argument), argument), "==")


@remembered
def implied(tree: Expr) -> tuple[Fact, ...]:
    """Facts that hold wherever the tree is defined, innermost first."""
    return tuple(dict.fromkeys(f for node in subexpressions(tree) for f in _necessary(node)))


def _is_symbolic_power(node: Expr) -> bool:
    return node.op == "pow" and canonical(node.args[1]).op != "num"


class Obligations:
    """Collects side conditions in order, each under those before it. Evident ones need no proof."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.open: list[Goal] = []
        self._taken_as_defined = _parts((goal.target, *goal.hypotheses))

    def need(self, facts: Iterable[Fact], then_assume: bool = True) -> None:
        for needed in facts:
            if not is_trivial(self.goal.showing(needed)):
                self.open.append(self.goal.showing(needed))
                self.goal = self.goal.assuming(needed) if then_assume else self.goal

    def defined(self, *trees: Expr) -> Obligations:
        for node in subexpressions(*trees):
            if node.args and node not in self._taken_as_defined:
                self.need(_necessary(node))
                if _is_symbolic_power(node):
                    self._power_defined(*map(canonical, node.args))
        return self

    def _power_defined(self, base: Expr, exponent: Expr) -> None:
        if not context(self.goal).is_integer(exponent):
            self.need([fact(base, ">=")])
        if not context(self.goal).shows(Fact(base, "!=")) and context(self.goal).weak_sign(exponent) <= 0:
            # This says: the base is not 0, or the exponent is at least 0.
            either = function("max", function("abs", base), add(function("floor", exponent), ONE))
            self.need([fact(either, ">")], then_assume=False)


@remembered
def _parts(facts: tuple[Fact, ...]) -> frozenset[Expr]:
    return frozenset(subexpressions(*[f.term for f in facts]))


@remembered
def smoothness(term: Expr, name: str) -> tuple[Fact, ...]:
    """Facts under which each part with the variable in it is defined and smooth. The others do not move."""
    facts: list[Fact] = []
    for node in subexpressions(term):
        if name in node.variables and node.args:
            require(node.op not in (*JUMPS, "gamma"), f"cannot differentiate {node.op}")
            if node.op == "pow" and (node.args[1].op != "num" or node.args[1].value.denominator > 1):
                facts.append(fact(node.args[0], ">"))
            elif node.op in ("abs", "min", "max"):
                facts.append(fact(node.args[0] if node.op == "abs" else subtract(*node.args), "!="))
            else:
                facts += _necessary(node)
    return tuple(dict.fromkeys(facts))


def is_trivial(goal: Goal) -> bool:
    """Evident, or the statement that something evidently whole equals its floor."""
    if goal.target.operator == "==":
        for node in subexpressions(goal.target.term):
            if node.op == "floor" and goal.target == fact(subtract(node, node.args[0]), "=="):
                return context(goal).is_integer(node.args[0]) or evident(goal)
    return evident(goal)


def with_domain(goal: Goal, *trees: Expr) -> Goal:
    """Assume what is not evident of the domain of trees that are known to be defined."""
    for needed in (f for tree in trees for f in implied(tree)):
        if not is_trivial(goal.showing(needed)):
            goal = goal.assuming(needed)
    return goal
