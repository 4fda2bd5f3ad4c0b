"""What the names in a statement mean, once a route is chosen and the settings are applied."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from derive.errors import InputError
from derive.formula.tree import Expr, Relation, replace, variable
from derive.paper.parts import ConstantKind
from derive.paper.settings import Setting, Settings


@dataclass(frozen=True)
class Symbol:
    """A parameter (no `formulas`) or a constant, as declared."""

    name: str
    statement: str  # "" for a parameter of the whole paper
    range: tuple[Relation, ...] = ()
    text: str = ""
    integer: bool = False
    default: Expr | None = None
    formulas: Mapping[str, Expr] = field(default_factory=dict)  # by route; "" serves every route
    when: tuple[str, ...] = ()  # it applies only if these are set; "alpha=inf" is that case
    kind: ConstantKind = ConstantKind.CONSTANT

    @property
    def mentions(self) -> set[str]:
        return variables_of([*self.range, *self.formulas.values()])


# A name's first Symbol is its usual meaning; later ones take over `when` certain names are set.
Symbols = dict[str, tuple[Symbol, ...]]


class Unavailable(Exception):
    """A formula needs a constant that this route lacks, or a parameter that is infinite."""


def variables_of(formulas: Iterable[Expr | Relation]) -> set[str]:
    return set().union(*(formula.variables for formula in formulas))


@dataclass
class Context:
    """Everything that some formulas need around them to make a claim."""

    given: list[Relation] = field(default_factory=list)
    integer: list[str] = field(default_factory=list)
    let: dict[str, Expr] = field(default_factory=dict)
    statements: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Scope:
    symbols: Symbols
    assumptions: Sequence[Relation]
    settings: Settings
    route: str

    def symbol(self, name: str) -> Symbol:
        usual, *others = self.symbols[name]
        return next((symbol for symbol in reversed(others) if self.applies(symbol.when)), usual)

    def applies(self, when: Iterable[str]) -> bool:
        cases = {str(setting) if setting.infinite else name for name, setting in self.settings.items()}
        return cases.issuperset(when)

    def range(self, name: str) -> tuple[Relation, ...]:
        return tuple(dict.fromkeys((*self.symbols[name][0].range, *self.symbol(name).range)))

    def formula(self, name: str) -> Expr | None:
        """What a name stands for, or None if it is free or set to numbers."""
        symbol, setting = self.symbol(name), self.settings.get(name)
        if (setting and setting.infinite) or not (setting or self.applies(symbol.when)):
            raise Unavailable(name)
        if setting:
            return setting.value if setting.variables else None
        formula = symbol.formulas.get(self.route) or symbol.formulas.get("")
        if symbol.formulas and not formula:
            raise Unavailable(name)
        return formula

    def definitions(self, names: Iterable[str], opaque: Iterable[str] = ()) -> dict[str, Expr]:
        """The formulas that `names` need, each after those that it uses."""
        found: dict[str, Expr] = {}
        done = {name for name in opaque if name not in self.settings}

        def visit(name: str, path: tuple[str, ...]) -> None:
            if name in path:
                raise InputError(f"'{name}' is defined in terms of itself: {' -> '.join((*path, name))}")
            if name not in done and name in self.symbols and (formula := self.formula(name)):
                for inner in sorted(formula.variables):
                    visit(inner, (*path, name))
                found[name] = formula
            done.add(name)

        for name in sorted(names):
            visit(name, ())
        return found

    def expand(self, formula: Expr) -> Expr:
        """In the parameters alone."""
        bodies: dict[Expr, Expr] = {}
        for name, body in self.definitions(formula.variables).items():
            bodies[variable(name)] = replace(body, bodies)
        return replace(formula, bodies)

    def context(self, names: Iterable[str], opaque: Sequence[str] = ()) -> Context:
        """The ranges, values and shared assumptions that bear on `names`, however indirectly."""
        reached: set[str] = set()
        wanted = set(names)
        while wanted != reached:
            reached = set(wanted)
            definitions = self.definitions(reached, opaque)
            free = [name for name in self.symbols if name in reached and name not in definitions]
            shared = [a for a in self.assumptions if reached & self._reach(a, opaque)]
            ranges = [relation for name in free if name not in self.settings for relation in self.range(name)]
            wanted |= variables_of([*definitions.values(), *shared, *ranges])
        context = Context(statements={self.symbol(name).statement for name in reached & self.symbols.keys()})
        # A step holds for every value of a parameter with a default, but a constant that is set by hand
        # is a number, and goes with the default.
        by_hand = any(self.symbol(name).formulas for name in reached & self.symbols.keys() & {*self.settings})
        for name in free:
            setting = self.settings.get(name) or (self.default(name) if by_hand else None)
            if setting and setting.value:
                context.let[name] = setting.value
            else:
                context.given += setting.relations if setting else self.range(name)
                context.integer += [name] * self.symbol(name).integer
        context.given = list(dict.fromkeys(context.given + shared))
        context.let |= definitions
        return context

    def _reach(self, relation: Relation, opaque: Sequence[str]) -> set[str]:
        try:
            return variables_of([relation, *self.definitions(relation.variables, opaque).values()])
        except Unavailable:
            return set()

    def default(self, name: str) -> Setting | None:
        value = self.symbol(name).default
        return Setting(name, value, value) if value else None

    def known(self) -> dict[str, Setting]:
        """The names here that are set to numbers or have a default."""
        chosen = {name: self.settings.get(name) or self.default(name) for name in self.symbols}
        return {name: s for name, s in chosen.items() if s and not s.variables and not s.infinite}

    def hypotheses(self) -> list[Relation]:
        """What the statement asks of its parameters, and of constants set by hand, in parameters alone.

        The range of a derived constant is proved, not assumed, unless it may hang on something set by hand.
        """
        replaced = {name for name in self.symbols if name in self.settings and self.symbol(name).formulas}
        stated = list(self.assumptions)
        for name, (usual, *_) in self.symbols.items():
            stated += self.range(name) if replaced or not usual.formulas else ()
        found = []
        for relation in stated:
            try:
                found.append(Relation(tuple(map(self.expand, relation.sides)), relation.operators))
            except Unavailable:
                continue
        return list(dict.fromkeys(found))
