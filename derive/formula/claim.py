"""A claim: a relation to show, under hypotheses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from derive.errors import InputError, suggestion
from derive.formula.limits import within_limits
from derive.formula.reading import (
    Definitions,
    Formula,
    leaves,
    read_definition,
    read_each,
    read_name,
    read_relation,
    sympy_symbols,
    written_out,
)
from derive.formula.text_doubts import GAMMA_FUNCTION, refuse_called_variable
from derive.formula.tree import Relation, call, variable


@dataclass(frozen=True, init=False)
class Claim:
    """`show` holds wherever every `given` does. Formulas may be plain text, LaTeX or SymPy.

    `use`, `split` and `substitute` are hints for the proof search. They are checked, never trusted.
    What SymPy symbols assume, as by positive=True, joins the hypotheses: SymPy may have relied on it.
    `assuming` holds further formulas whose symbols count so.
    """

    show: Relation
    given: tuple[Relation, ...]
    integer: tuple[str, ...]
    let: Definitions
    name: str
    use: tuple[Claim, ...]
    split: tuple[Relation, ...]
    substitute: Definitions

    def __init__(
        self,
        show: Formula,
        given: Formula = (),
        integer: Formula = (),
        let: Formula = (),
        name: str = "claim",
        *,
        use: Iterable[Claim] = (),
        split: Formula = (),
        substitute: Formula = (),
        assuming: Formula = (),
    ) -> None:
        show, given, let = (list(part) if isinstance(part, Iterator) else part for part in (show, given, let))
        shown = read_each("show", show, read_relation)
        if len(shown) != 1:
            raise InputError("expected one relation", ("show",))
        vars(self).update(
            show=shown[0],
            given=read_each("given", given, read_relation),
            integer=read_each("integer", integer, read_name),
            let=read_each("let", let, read_definition),
            name=name,
            use=(use,) if isinstance(use, Claim) else tuple(use),
            split=read_each("split", split, read_relation),
            substitute=read_each("substitute", substitute, read_definition),
        )
        if symbols := sympy_symbols([show, given, let, assuming]):
            self._assume(symbols)
        variables = self.variables
        if self._has_name("Gamma"):
            refuse_called_variable("Gamma", leaves([show, given, let]))
        for integer_name in self.integer:
            if integer_name in dict(self.let):
                raise InputError(
                    f"'{integer_name}' is defined by a let, so it is not a variable", ("integer",)
                )
            if integer_name not in variables:
                cause = f"'{integer_name}' is in no formula{suggestion(integer_name, variables)}"
                raise InputError(cause, ("integer",))

    def _assume(self, symbols: set[Any]) -> None:
        from derive.formula.sympy_bridge import assumptions_from_sympy

        given, integer, seen = list(self.given), list(self.integer), set()
        for symbol in sorted(symbols, key=lambda symbol: symbol.name):
            name = read_name(symbol.name)
            if name in seen:
                raise InputError(f"two different SymPy symbols are both named '{name}'")
            seen.add(name)
            hypotheses, is_integer = assumptions_from_sympy(symbol)
            if is_integer and name in dict(self.let):
                hypotheses.append(Relation.of(call("floor", variable(name)), "==", variable(name)))
            elif is_integer and name not in integer:
                integer.append(name)
            given += [hypothesis for hypothesis in hypotheses if hypothesis not in given]
        vars(self).update(given=tuple(given), integer=tuple(integer))

    def expand(self, relation: Relation) -> Relation:
        """A relation with this claim's `let` names written out."""
        expanded = relation.replace(self._bodies) if self.let else relation
        for side in expanded.sides:
            within_limits(side)
        return expanded

    @cached_property
    def _bodies(self) -> dict[Any, Any]:
        return written_out(self.let)

    @cached_property
    def conclusion(self) -> Relation:
        """`show`, in the free variables alone."""
        return self.expand(self.show)

    @cached_property
    def hypotheses(self) -> tuple[Relation, ...]:
        """`given`, in the free variables alone."""
        return tuple(map(self.expand, self.given))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The free variables in alphabetical order, those of unused `let`s included."""
        formulas = (self.conclusion, *self.hypotheses, *self._bodies.values())
        return tuple(sorted(frozenset().union(*(formula.variables for formula in formulas))))

    def _has_name(self, name: str) -> bool:
        return name in self.variables or name in dict(self.let)

    def _told_apart(self, text: str) -> str:
        return text.replace("gamma(", f"{GAMMA_FUNCTION}(") if self._has_name("gamma") else text

    @property
    def echo(self) -> str:
        """`show` for a reader, who could take n != m for a factorial, or gamma(x) for a product."""
        return self._told_apart(str(self.show)).replace("!=", "≠")

    def __str__(self) -> str:
        conditions = [*map(str, self.given), *(f"{name} an integer" for name in self.integer)]
        text = f" for {', '.join(conditions)}" if conditions else ""
        definitions = ", ".join(f"{name} = {body}" for name, body in self.let)
        return self.echo + self._told_apart(f"{text}, where {definitions}" if definitions else text)

    def __repr__(self) -> str:
        return f"<Claim {self.name}: {self}>"

    def _repr_latex_(self) -> str:
        from derive.formula.latex.printer import claim_to_latex

        return f"${claim_to_latex(self)}$"


def restated(
    claim: Claim, show: Relation | None = None, *given: Relation, split: Iterable[Relation] = ()
) -> Claim:
    """The claim with another conclusion, further hypotheses, or further cases as a hint."""
    show, given = show or claim.show, (*claim.given, *given)
    present = show.variables.union(*(g.variables for g in given), *(body.variables for _, body in claim.let))
    integer = [name for name in claim.integer if name in present]
    return Claim(
        show, given, integer, claim.let, claim.name,
        use=claim.use, split=(*claim.split, *split), substitute=claim.substitute,
    )  # fmt: skip
