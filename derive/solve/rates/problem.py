"""A bound whose best order is sought."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Definitions, Formula, read_each, read_expression, read_name, read_relation
from derive.formula.tree import Expr, Relation, number
from derive.solve.problem import Problem


@dataclass(frozen=True, init=False)
class RateProblem(Problem):
    """The least order of `minimize` over the positive variables `over`, as `large` tends to infinity.

    The other variables are parameters: they stay fixed, and the order's constants may depend on them.
    """

    ANSWER_KEYS = ("exponent", "log_exponent")

    over: tuple[str, ...]
    large: str
    equation: Relation | None  # for a fixed point: the one of `given` whose least solution is sought

    def __init__(
        self,
        minimize: Formula,
        over: Formula = (),
        large: Formula = "n",
        given: Formula = (),
        let: Formula = (),
        name: str = "rate",
        integer: Formula = (),
        assuming: Formula = (),
    ) -> None:
        formulas, larges = (
            read_each("minimize", minimize, read_expression),
            read_each("large", large, read_name),
        )
        for key, items in (("minimize", formulas), ("large", larges)):
            if len(items) != 1:
                raise InputError(f"expected one, but found {len(items)}", (key,))
        setting = Claim(
            Relation.of(formulas[0], ">", number(0)), given, integer, let, name, assuming=[minimize, assuming]
        )
        tuning = tuple(dict.fromkeys(read_each("over", over, read_name)))
        if larges[0] in tuning:
            raise InputError(f"'{larges[0]}' cannot both be tuned and tend to infinity", ("over",))
        for key, names in (("over", tuning), ("large", larges if tuning else ())):
            for missing in (name for name in names if name not in setting.variables):
                hint = suggestion(missing, setting.variables)
                raise InputError(f"'{missing}' is not a variable here{hint}", (key,))
        vars(self).update(setting=setting, over=tuning, large=larges[0], equation=None)

    @staticmethod
    def of_fixed_point(
        equation: Formula,
        over: Formula,
        large: Formula = "n",
        given: Formula = (),
        let: Formula = (),
        name: str = "fixed-point",
        integer: Formula = (),
    ) -> RateProblem:
        relations, unknowns = (
            read_each("equation", equation, read_relation),
            read_each("over", over, read_name),
        )
        if len(relations) != 1 or len(relations[0].operators) != 1 or len(unknowns) != 1:
            raise InputError("a fixed point needs one comparison, and one unknown to solve it over")
        stated = (*read_each("given", given, read_relation), *relations)
        problem = RateProblem(unknowns[0], unknowns, large, stated, let, name, integer, [equation, given])
        if unknowns[0] not in problem.setting.expand(relations[0]).variables:
            hint = suggestion(unknowns[0], relations[0].variables)
            raise InputError(f"'{unknowns[0]}' is not in the equation{hint}", ("over",))
        vars(problem).update(equation=relations[0])
        return problem

    def with_setting(self, setting: Claim) -> RateProblem:
        """The same problem under other hypotheses."""
        formula = setting.show.sides[0]
        twin = RateProblem(
            formula, self.over, self.large, setting.given, setting.let, self.name, setting.integer
        )
        vars(twin).update(equation=self.equation)
        return twin

    @property
    def minimize(self) -> Expr:
        return self.setting.show.sides[0]

    @property
    def given(self) -> tuple[Relation, ...]:
        return self.setting.given

    @property
    def let(self) -> Definitions:
        return self.setting.let

    @property
    def objective(self) -> Expr:
        """`minimize`, in the free variables alone."""
        return self.setting.conclusion.sides[0]

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(name for name in self.setting.variables if name not in (self.large, *self.over))

    @property
    def whole_tuning(self) -> tuple[str, ...]:
        return tuple(name for name in self.over if name in self.setting.integer)

    @cached_property
    def _links(self) -> list[Relation]:
        return [Relation.of(*link) for relation in self.setting.hypotheses for link in relation.links]

    @cached_property
    def hypotheses(self) -> tuple[Relation, ...]:
        """The conditions on the parameters alone."""
        return tuple(link for link in self._links if link.variables.issubset(self.parameters))

    def hypotheses_on(self, names: Collection[str]) -> list[Relation]:
        """The conditions on parameters that mention these names, with chains kept whole."""
        found = []
        for relation in self.setting.hypotheses:
            links = [Relation.of(*link) for link in relation.links]
            mine = [
                link for link in links if link in self.hypotheses and not link.variables.isdisjoint(names)
            ]
            found += [relation] if mine == links else mine
        return found

    @cached_property
    def constraints(self) -> tuple[Relation, ...]:
        """The conditions on the tuning and on the large variable, one comparison each."""
        return tuple(link for link in self._links if link not in self.hypotheses)

    def __str__(self) -> str:
        tuned = f"minimize {self.minimize} over {', '.join(self.over)}" if self.over else str(self.minimize)
        return tuned + self.conditions
