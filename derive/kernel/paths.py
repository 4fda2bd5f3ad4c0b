"""What holds along a path for all large times, and what a formula tends to there. Trusted.

This is how a supremum that is not attained, or is infinite, gets its lower bound.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from derive.formula.tree import Expr, Relation, fold, replace, variable
from derive.kernel.context import context
from derive.kernel.domain import Obligations, is_trivial, smoothness
from derive.kernel.goal import FALSE, Fact, Goal, ProofError, fact, facts_of, require
from derive.kernel.limits import UnknownSign, limit
from derive.kernel.normal import normal
from derive.kernel.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    canonical,
    divide,
    factors,
    negate,
    power,
    rebuild,
    split_coefficient,
    subtract,
)

TIME = variable("time on the path")  # no formula can use this name


class Tail:
    """Large times, at any fixed values of the parameters that satisfy `known`.

    `proves` is asked for facts about the parameters that are not evident. Methods raise ProofError.
    """

    def __init__(
        self,
        known: Iterable[Relation] = (),
        integers: Collection[str] = (),
        proves: Callable[[Fact], bool] = lambda _: False,
    ) -> None:
        self.outside = Goal(tuple(f for r in known for f in facts_of(r)), FALSE, frozenset(integers))
        self.proves = proves
        self.eventual = [fact(subtract(TIME, ONE), ">")]  # what is shown to hold at large times

    @property
    def _late(self) -> Goal:
        return self.outside.assuming(*self.eventual)

    def _fixed(self, needed: Fact) -> bool:
        if is_trivial(self.outside.showing(needed)):
            return True
        if proved := self.proves(needed):
            self.outside = self.outside.assuming(needed)
        return proved

    def _fixed_sign(self, term: Expr) -> int:
        require(self._fixed(fact(term, ">")) or self._fixed(fact(term, "<")), "a sign is not known")
        sign = context(self.outside).sign(term)
        require(sign, "a sign is not known")
        return sign

    def _smooth(self, term: Expr) -> Expr:
        """A term that equals this one at large times, and is differentiable there."""

        def branch(node: Expr, args: list[Expr]) -> Expr:
            if node.op in ("min", "max") and TIME.name in node.variables:
                return args[self._exceeds(*args) != (node.op == "max")]
            if node.op == "abs" and TIME.name in node.variables:
                return args[0] if self._sign(args[0]) >= 0 else negate(args[0])
            return rebuild(node, args)

        smooth = fold(term, branch)
        for needed in smoothness(smooth, TIME.name):
            self._require(needed)
        return smooth

    def _exceeds(self, first: Expr, second: Expr) -> bool:
        if context(self._late).sign(second) > 0:
            # A quotient of products has a far simpler limit than their difference.
            ratio = self._limit(self._smooth(divide(first, second)))
            if sign := ratio if isinstance(ratio, int) else context(self.outside).sign(subtract(ratio, ONE)):
                return sign > 0
        return self._sign(subtract(first, second)) > 0

    def _limit(self, smooth: Expr) -> Expr | int:
        asked, smooth = set(), normal(smooth, context(self._late))
        while True:
            try:
                return limit(smooth, TIME.name, None, -1, self.outside)
            except UnknownSign as error:
                require(error.term not in asked, "a sign is not known")
                asked.add(error.term)
                self._fixed_sign(error.term)

    def _sign(self, term: Expr) -> int:
        """The sign that a defined term keeps at large times."""
        smooth = self._smooth(term)
        if normal(smooth, context(self._late)) is ZERO:
            return 0
        end = self._limit(smooth)
        if isinstance(end, Expr) and normal(end, context(self.outside)) is ZERO:
            # The reciprocal has a limit only if the factors that move are not 0 at large times.
            for base in factors(normal(smooth, context(self._late))):
                require(TIME.name in base.variables or self._fixed(fact(base, "!=")), "a sign is not known")
            end = self._limit(power(smooth, MINUS_ONE))
        return end if isinstance(end, int) else self._fixed_sign(end)

    def _require(self, needed: Fact) -> None:
        if is_trivial(self._late.showing(needed)):
            return
        if TIME.name not in needed.term.variables:
            zero = normal(needed.term, context(self.outside)) is ZERO
            holds = needed.operator in (">=", "==") if zero else self._fixed(needed)
        else:
            signs = {">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}[needed.operator]
            holds = self._sign(needed.term) in signs
        require(holds, "the path leaves the region")
        self.eventual.append(needed)

    def _defined(self, *trees: Expr) -> None:
        for goal in Obligations(self._late).defined(*trees).open:
            self._require(goal.target)

    def limit_along(
        self,
        path: Mapping[Expr, Expr],
        height: Expr,
        hypotheses: Iterable[Relation],
        integers: Collection[str],
    ) -> Expr | int:
        """The limit of `height`, if the path is admissible at large whole times. 1 and -1 are infinite."""
        self._defined(*path.values())
        whole = context(Goal(self._late.hypotheses, FALSE, self.outside.integers | {TIME.name}))
        for name, value in path.items():
            if name.name in integers and not whole.is_integer(canonical(value)):
                raise ProofError(f"{name} may not be an integer")
        for relation in (hypothesis.replace(path) for hypothesis in hypotheses):
            self._defined(*relation.sides)
            for needed in facts_of(relation):
                self._require(needed)
        self._defined(along := replace(height, path))
        return self._end(canonical(along))

    def _end(self, term: Expr) -> Expr | int:
        """The limit of a defined term. One infinite case settles a max, however close the others are."""
        coefficient, core = split_coefficient(term)
        base, exponent = core.args if core.op == "pow" else (core, ONE)
        way = 0 if TIME.name in exponent.variables else context(self.outside).sign(exponent)
        for case in base.args if base.op == "max" and way else ():
            with suppress(ProofError):
                if self._end(case) == 1:
                    return ZERO if way < 0 else 1 if coefficient > 0 else -1
        return self._limit(self._smooth(term))
