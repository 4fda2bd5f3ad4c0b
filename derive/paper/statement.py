"""A statement of a paper: its parameters, derived constants and the steps of its proof."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_each, read_expression, read_name, read_relation
from derive.formula.tree import Expr, Relation, variable
from derive.paper.drafts import Draft, resolve
from derive.paper.outline import outline
from derive.paper.parts import Bound, Constant, ConstantKind, Exact, Status, Step, StepKind
from derive.paper.scope import Scope, Symbol, Symbols, Unavailable, variables_of
from derive.paper.settings import Setting
from derive.paper.status import status_of

if TYPE_CHECKING:
    from derive.paper.model import Paper
    from derive.solve.rates import Rate

Words = str | Iterable[str]


def words(source: Words) -> tuple[str, ...]:
    """A list of names, which may be written as one text with spaces between them."""
    return tuple(source.split() if isinstance(source, str) else source)


def _check_id(name: str) -> str:
    if not re.fullmatch(r"[^\s/@]+", name):
        raise InputError(f"'{name}' cannot be a name here: it must be one word, without / or @")
    return name


def read_parameter(
    owner: str, name: str, range: Formula, text: str, integer: bool, default: Formula
) -> Symbol:
    value = None if default is None else read_expression(default)
    if value and value.variables:
        raise InputError(f"the default of '{name}' must be a number")
    return Symbol(read_name(name), owner, read_each("range", range, read_relation), text, integer, value)


class Statement:
    """Made by `Paper.statement`. Prose may hold LaTeX between dollar signs."""

    def __init__(self, paper: Paper, id: str, title: str, text: str, section: str) -> None:
        self.paper, self.id, self.title, self.text, self.section = paper, _check_id(id), title, text, section
        self.equations: dict[str, str] = {}
        self.rates: dict[str, Rate] = {}
        self.bounds: list[Bound] = []
        self.complete = True  # whether every step could be read
        self._symbols: Symbols = {}
        self._named: list[str] = []  # what it declares, or takes by name
        self._assumptions: list[Relation] = []
        self._drafts: dict[str, Draft] = {}
        self._resolved: dict[str, list[Step]] = {}

    def __repr__(self) -> str:
        return f"<Statement {self.id}: {self.title}>"

    def __str__(self) -> str:
        return outline(self)

    # Writing.

    def parameter(
        self,
        name: str,
        range: Formula = (),
        text: str = "",
        *,
        integer: bool = False,
        default: Formula = None,
    ) -> None:
        """A parameter of this statement alone. `default` is its value where numbers are wanted."""
        self._declare(read_parameter(self.id, name, range, text, integer, default))

    def assume(self, given: Formula) -> None:
        """Hypotheses that all the steps share. Unlike a range, they stay when a parameter is set."""
        self._assumptions += read_each("given", given, read_relation)

    def constant(
        self,
        name: str,
        formula: Formula,
        text: str = "",
        *,
        range: Formula = (),
        any: Words = (),
        given: Formula = (),
        when: Words = (),
        kind: str = "constant",
    ) -> None:
        """A constant: one formula, or a mapping from routes to formulas. Its `range` becomes a step,
        claimed for `any` value of those other constants.

        `given` is assumed wherever it is used. With `when`, the formula takes over if those names are
        set, or in a case such as "alpha=inf". The kind "definition" keeps it out of the lists of constants.
        """
        by_route = formula if isinstance(formula, Mapping) else {"": formula}
        formulas = {route: read_expression(source) for route, source in by_route.items()}
        if not formulas:
            raise InputError(f"'{name}' needs a formula")
        if kind not in tuple(ConstantKind):
            raise InputError(f"a constant's kind is one of {', '.join(ConstantKind)}, not '{kind}'")
        symbol = Symbol(
            read_name(name),
            self.id,
            read_each("range", range, read_relation),
            text,
            formulas=formulas,
            given=read_each("given", given, read_relation),
            when=words(when),
            kind=ConstantKind(kind),
        )
        self._require(variables_of(formulas.values()) | (symbol.mentions - {symbol.name}))
        self._declare(symbol)
        self._require(words(any))
        if symbol.name in words(any):
            raise InputError(f"the range of '{name}' cannot be proved for any value of itself", ("any",))
        self._prove_range(symbol, words(any))

    def _prove_range(self, symbol: Symbol, any: tuple[str, ...] = ()) -> None:
        usual = self._symbols[symbol.name][0]
        stated = dict.fromkeys((*(usual.range if usual.formulas else ()), *symbol.range))
        label = "-".join(["range-of", symbol.name, *["when"] * bool(symbol.when), *symbol.when])
        for index, relation in enumerate(stated, 1):
            name = f"{label}-{index}" if len(stated) > 1 else label
            self._add(
                Draft(
                    name, StepKind.ANALYTIC, "", when=symbol.when, claim=Claim(relation), any=any, chain=False
                )
            )

    def rate(self, name: str, solved: Rate, text: str = "") -> None:
        """A constant that is the order found by `derive.rate` or `derive.fixed_point`.

        What the rate assumes of its parameters is assumed wherever the constant is used.
        """
        if not solved.order:
            raise InputError(f"no rate was found: {solved.reason}", (name,))
        premises = tuple(solved.problem.hypotheses_on(self.symbols))
        symbol = Symbol(
            read_name(name),
            self.id,
            text=text,
            formulas={"": solved.order},
            premises=premises,
            kind=ConstantKind.RATE,
        )
        self._require(symbol.mentions)
        self._declare(symbol)
        self.rates[symbol.name] = solved

    def take(self, source: str, names: Words, *, when: Words = ()) -> None:
        """Make constants or parameters of an earlier statement usable here, with all that they need.

        A parameter of this statement keeps its meaning inside them; with `when`, it gives way to the
        constant of its name if those names are set.
        """
        earlier = {statement.id: statement for statement in self._earlier()}
        if not (origin := earlier.get(source)):
            raise InputError(f"'{source}' is no earlier statement{suggestion(source, earlier)}")
        theirs, pending = origin.symbols, list(words(names))
        origin._require(pending)
        self._named += pending
        for name in pending if when else ():
            self._require([name])
            cases = (replace(symbol, when=symbol.when or words(when)) for symbol in theirs[name])
            self._symbols[name] = (*self.symbols[name], *cases)
        arriving = theirs.keys() - self._symbols.keys()
        for name in pending:
            mine = self._symbols.setdefault(name, theirs[name])
            if mine != theirs[name] and mine[0].formulas:
                raise InputError(f"'{name}' of {source} is not the '{name}' of {mine[0].statement}")
            shared = [a for a in origin._assumptions if name in a.variables and a not in self._assumptions]
            self._assumptions += shared
            needed = variables_of(shared).union(*(symbol.mentions for symbol in mine))
            pending += sorted((needed & theirs.keys()) - set(pending))
        # A range that was proved for other parameters has to be proved again.
        if any(self._symbols[name] != theirs[name] for name in pending):
            for symbol in (s for name in pending if name in arriving for s in theirs[name] if s.formulas):
                self._prove_range(symbol)

    def step(
        self,
        name: str,
        show: Formula,
        given: Formula = (),
        text: str = "",
        *,
        integer: Formula = (),
        let: Formula = (),
        route: str = "",
        when: Words = (),
        any: Words = (),
        use: Words = (),
        split: Formula = (),
        substitute: Formula = (),
    ) -> None:
        """An analytic step; each link of a chain is its own claim.

        It is claimed for `any` value of those constants within their ranges, whatever their formulas.
        `use` names earlier steps ("step" or "statement/step") and statements.
        """
        claim = Claim(show, given, integer, let, name, split=split, substitute=substitute)
        self._require(words(any))
        if taken := sorted(dict(claim.let).keys() & self.symbols.keys()):
            raise InputError(f"'{taken[0]}' is already a parameter or a constant", ("let",))
        self._add(Draft(name, StepKind.ANALYTIC, text, route, words(when), words(use), claim, words(any)))

    def cite(self, name: str, text: str, source: str, *, route: str = "") -> None:
        """A result taken from the literature. It is listed, and never called proved."""
        self._add(Draft(name, StepKind.CITED, text, route, source=source))

    def argue(self, name: str, text: str, *, use: Words = (), route: str = "", when: Words = ()) -> None:
        """A step that is not about real numbers, argued in prose from the steps and statements in `use`."""
        self._add(Draft(name, StepKind.ARGUED, text, route, words(when), words(use)))

    def equation(self, number: int | str, text: str) -> None:
        """A numbered equation, by which the statement can be looked up."""
        if any(str(number) in statement.equations for statement in self.paper.statements):
            raise InputError(f"there are two equations ({number})")
        self.equations[str(number)] = text

    def bound(
        self,
        failure: Formula,
        given: Formula = (),
        text: str = "",
        *,
        route: str = "",
        otherwise: str = "",
        tune: str = "",
        lower: bool = False,
        beside: Words = (),
        exact: Exact | None = None,
    ) -> None:
        """A bound on the probability of failure, in the parameters `n` and `lambda`, for `derive bound`.

        It holds under `given`, for every positive value of `tune`; `otherwise` says what a failure of
        `given` means. It is shown `beside` those statements too. A `lower` bound may bring the `exact`
        probability, where that is no formula; `failure` then serves where `exact` is out of reach.
        """
        formula, conditions = read_expression(failure), read_each("given", given, read_relation)
        self._require(variables_of([formula, *conditions]) | {"n", "lambda", *words(tune)})
        self.bounds.append(
            Bound(self.id, formula, conditions, text, otherwise, route, tune, lower, words(beside), exact)
        )

    def _require(self, names: Iterable[str]) -> None:
        known = self.symbols
        for name in sorted(names):
            if name not in known:
                raise InputError(
                    f"'{name}' is no parameter or constant of {self.id}{suggestion(name, known)}"
                )

    def _declare(self, symbol: Symbol) -> None:
        if symbol.name in self._symbols and not symbol.when:
            raise InputError(f"'{symbol.name}' is declared twice in {self.id}")
        earlier = self.symbols.get(symbol.name, ()) if symbol.when else ()
        self._symbols[symbol.name] = (*earlier, symbol)
        self._named.append(symbol.name)
        self._resolved.clear()

    def _add(self, draft: Draft) -> None:
        if _check_id(draft.name) in self._drafts:
            raise InputError(f"{self.id} has two steps named '{draft.name}'")
        if draft.route and draft.route not in self.routes:
            raise InputError(f"there is no route '{draft.route}'{suggestion(draft.route, self.routes)}")
        self._require(word.removesuffix("=inf") for word in draft.when)
        self._drafts[draft.name] = replace(draft, use=tuple(map(self._reference, draft.use)))

    def _earlier(self) -> list[Statement]:
        return self.paper.statements[: self.paper.statements.index(self)]

    def _reference(self, used: str) -> str:
        if used in self._drafts:
            return f"{self.id}/{used}"
        id, _, step = used.partition("/")
        earlier = {s.id: s for s in (*self._earlier(), self)}
        if id not in earlier or (step not in earlier[id]._drafts if step else id == self.id):
            known = [*self._drafts, *earlier, *(f"{i}/{d}" for i, s in earlier.items() for d in s._drafts)]
            raise InputError(f"'{used}' is no earlier step or statement{suggestion(used, known)}", ("use",))
        return used

    # Reading.

    @property
    def symbols(self) -> Symbols:
        return self.paper.symbols | self._symbols

    @property
    def routes(self) -> tuple[str, ...]:
        """The paper's routes, and any further one that a constant declared here has."""
        own = (route for symbol in self._own() for route in symbol.formulas if route)
        return tuple(dict.fromkeys([*self.paper.routes, *own])) or ("",)

    def _own(self) -> list[Symbol]:
        return [s for symbols in self._symbols.values() for s in symbols if s.statement == self.id]

    def scope(self, route: str, when: Iterable[str] = ()) -> Scope:
        """The meaning of each name on a route, in the cases `when` that the settings leave open."""
        infinite = [word.removesuffix("=inf") for word in when if word.endswith("=inf")]
        cases = {name: Setting(name, None, None, infinite=True) for name in infinite}
        assumptions = [*self.paper.assumptions, *self._assumptions]
        return Scope(self.symbols, assumptions, {**cases, **self.paper.settings}, route)

    @property
    def steps(self) -> list[Step]:
        return [step for name in self._drafts for step in self.steps_named(name)]

    def steps_named(self, name: str) -> list[Step]:
        """What one written step comes to: its links, on each route."""
        if name not in self._resolved:
            self._resolved[name] = resolve(self, self._drafts[name])
        return self._resolved[name]

    def others(self, ids: set[str]) -> tuple[str, ...]:
        return tuple(s.id for s in self.paper.statements if s.id in ids and s.id != self.id)

    @property
    def constants(self) -> list[Constant]:
        """Once for each route: those that it derives, and those taken from statements not selected."""
        shown = [s for s in self._earlier() if self.paper.is_selected(s)]
        scopes, found = [self.scope(route) for route in self.routes], []
        for name in dict.fromkeys(self._named):
            symbol = scopes[0].symbol(name)
            if symbol.kind == ConstantKind.DEFINITION or not symbol.formulas:
                continue
            if any(name in s._named and symbol in s.symbols[name] for s in shown):
                continue
            routes = [s for s in scopes if s.route in (*self.paper.routes, *symbol.formulas)]
            each = [constant for scope in routes if (constant := scope.constant(name, self.id))]
            same = len(each) >= len(self.paper.routes) and len({c.expression for c in each}) == 1
            found += [replace(constant, on_every_route=same) for constant in each]
        return found

    def derived(self, name: str, route: str = "") -> Expr:
        """A constant's own formula, in terms of the constants before it."""
        self._require([name])
        return self.scope(route or self.routes[0]).formula(name) or variable(name)

    def formula(self, source: Formula, route: str = "") -> Expr:
        """A formula with this statement's constants written out in its parameters."""
        try:
            return self.scope(route or self.routes[0]).expand(read_expression(source))
        except Unavailable as missing:
            raise InputError(
                f"'{missing}' has no value on this route with these settings", (self.id,)
            ) from None

    @property
    def cases(self) -> set[str]:
        """Every `when` of its steps and of the constants that it declares."""
        in_steps = {word for draft in self._drafts.values() for word in draft.when}
        return in_steps.union(*(symbol.when for symbol in self._own()))

    @property
    def missing_case(self) -> str:
        """The setting, such as alpha=inf, that it depends on and has no case for; or ""."""
        for setting in self.paper.settings.values():
            if setting.infinite and str(setting) not in self.cases:
                claims = [draft.claim for draft in self._drafts.values() if draft.claim]
                wanted = [*(c.variables for c in claims), *([s.name] for s in self._own() if s.formulas)]
                try:
                    self.scope(self.routes[-1]).definitions(set().union(*wanted))
                except Unavailable as missing:
                    if str(missing) == setting.name:
                        return str(setting)
        return ""

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The statements that its steps and constants use."""
        ids = {id for step in self.steps for id in step.rests_on}
        scope = self.scope(self.routes[0])
        for symbol in self._own():
            if scope.symbol(symbol.name) is symbol:
                ids |= {scope.symbol(name).statement for name in variables_of(symbol.formulas.values())}
        return self.others(ids)

    @property
    def foundations(self) -> tuple[str, ...]:
        """Every statement that it rests on, however indirectly."""
        ids = set(self.rests_on)
        for statement in reversed(self.paper.statements):
            ids.update(statement.rests_on if statement.id in ids else ())
        return self.others(ids)

    def status(self, verdicts: Mapping[str, str]) -> Status:
        """From the verdicts of analytic steps, by name. A step that is not among them is not proved."""
        return status_of(self, verdicts)

    def copied_into(self, paper: Paper) -> Statement:
        twin = Statement(paper, self.id, self.title, self.text, self.section)
        twin.equations, twin._symbols = dict(self.equations), dict(self._symbols)
        twin.complete = self.complete
        twin.rates, twin.bounds, twin._named = dict(self.rates), list(self.bounds), list(self._named)
        twin._assumptions, twin._drafts = list(self._assumptions), dict(self._drafts)
        return twin
