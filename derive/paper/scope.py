"""What the names in a statement mean, once a route is chosen and the settings are applied."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from derive.errors import InputError
from derive.formula.tree import Expr, Relation, replace, variable
from derive.paper.parts import Constant, ConstantKind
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
    given: tuple[Relation, ...] = ()  # assumed wherever the constant is used
    premises: tuple[Relation, ...] = ()  # its formula was derived under these; they give way with it
    when: tuple[str, ...] = ()  # it applies only if these are set; "alpha=inf" is that case
    kind: ConstantKind = ConstantKind.CONSTANT
    unless: str = ""  # a case, such as "alpha=inf", in which this parameter has no meaning

    @property
    def mentions(self) -> set[str]:
        return variables_of([*self.range, *self.given, *self.premises, *self.formulas.values()])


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
        if symbol.unless and self.applies([symbol.unless]):
            raise Unavailable(symbol.unless.removesuffix("=inf"))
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
        done = set(opaque)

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

    def _chosen_by_hand(self, name: str) -> bool:
        """Whether it is a constant that is set, or whose formula has given way because others are set."""
        is_constant = name in self.symbols and self.symbols[name][0].formulas
        return bool(is_constant) and any(word in self.settings for word in (name, *self.symbol(name).when))

    def expand_relation(self, relation: Relation) -> Relation:
        return Relation(tuple(map(self.expand, relation.sides)), relation.operators)

    def expand(self, formula: Expr) -> Expr:
        """In the parameters alone."""
        bodies: dict[Expr, Expr] = {}
        for name, body in self.definitions(formula.variables).items():
            bodies[variable(name)] = replace(body, bodies)
        return replace(formula, bodies)

    def context(self, names: Sequence[str], opaque: Sequence[str] = ()) -> Context:
        """The ranges, values and shared assumptions that bear on `names`, however indirectly."""
        wanted = set(names)
        while True:
            reached = set(wanted)
            definitions = self.definitions(reached, opaque)
            free = [name for name in self.symbols if name in reached and name not in definitions]
            shared = [a for a in self.assumptions if reached & self._reach(a, opaque)]
            shared += self._conditions(reached)
            ranges = [relation for name in free if name not in self.settings for relation in self.range(name)]
            wanted |= variables_of([*definitions.values(), *shared, *ranges])
            if wanted == reached:
                break
        # A step holds for any value of an opaque constant, or of a parameter with a default. But a constant
        # that is set by hand is a number, and goes with their actual values.
        by_hand = any(map(self._chosen_by_hand, reached))
        if by_hand and opaque:
            return self.context(names)
        context = Context(statements={self.symbol(name).statement for name in reached & self.symbols.keys()})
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

    def _conditions(self, names: Iterable[str]) -> list[Relation]:
        """What these constants assume: their `given`, and the range of a parameter that they replace."""
        found: list[Relation] = []
        for name in sorted(self.symbols.keys() & set(names)):
            usual, symbol = self.symbols[name][0], self.symbol(name)
            found += (*usual.given, *symbol.given, *symbol.premises)
            found += usual.range if symbol.formulas and not (usual.formulas or name in self.settings) else ()
        return found

    def _reach(self, relation: Relation, opaque: Sequence[str]) -> set[str]:
        try:
            return variables_of([relation, *self.definitions(relation.variables, opaque).values()])
        except Unavailable:
            return set()

    def default(self, name: str) -> Setting | None:
        value = self.symbol(name).default
        return Setting(name, value, value) if value else None

    @cached_property
    def known(self) -> dict[str, Setting]:
        """The names here that are set to numbers or have a default."""
        chosen = {name: self.settings.get(name) or self.default(name) for name in self.symbols}
        return {name: s for name, s in chosen.items() if s and not s.variables and not s.infinite}

    def _expanded(self, relations: Iterable[Relation]) -> Iterator[Relation]:
        for relation in relations:
            with suppress(Unavailable):
                yield self.expand_relation(relation)

    @cached_property
    def _stated(self) -> list[Relation]:
        """The range of a derived constant is proved, not assumed, unless the constant is set by hand."""
        given = [
            name for name, (usual, *_) in self.symbols.items() if name in self.settings or not usual.formulas
        ]
        return list(self._expanded([*(r for name in given for r in self.range(name)), *self.assumptions]))

    def hypotheses(self, formulas: Sequence[Expr | Relation]) -> tuple[Relation, ...]:
        """What the statement asks of the parameters that these formulas have, or that are set."""
        names = variables_of(formulas)
        names |= variables_of(self.definitions(names).values())
        own = list(self._expanded(self._conditions(names)))
        at_hand = names.union(self.known, variables_of(own))
        return tuple(dict.fromkeys([*(h for h in self._stated if h.variables <= at_hand), *own]))

    def constant(self, name: str, statement: str) -> Constant | None:
        try:
            let, expression = self.definitions([name]), self.expand(variable(name))
        except Unavailable:
            return None
        formula, hypotheses = let.pop(name, variable(name)), self.hypotheses([variable(name)])
        names = sorted(variables_of([expression, *hypotheses]))
        stated = {link for hypothesis in self._stated for link in hypothesis.links}
        return Constant(
            name,
            statement,
            self.route,
            formula,
            tuple(let.items()),
            expression,
            hypotheses,
            integer=tuple(n for n in names if n in self.symbols and self.symbol(n).integer),
            settings={n: self.known[n] for n in names if n in self.known},
            kind=self.symbol(name).kind,
            text=self.symbols[name][0].text,
            given=tuple(h for h in hypotheses if not stated.issuperset(h.links)),
        )
