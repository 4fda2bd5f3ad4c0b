"""Merge cells with the same answer, state their conditions simply, and write one formula for all of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

from derive.formula.tree import Expr, Relation, call, number
from derive.solve.rates.algebra import ONE, Ratio, Scalar, has_epsilon
from derive.solve.rates.cells import Region, Settled, Space
from derive.solve.rates.parameters import ANY_SIGN, SIGNS, Condition, Signs, holds

T = TypeVar("T")
Conditions = tuple[Relation, ...]
_ZERO, _ONE = number(0), number(1)


class Group(NamedTuple, Generic[T]):
    """An answer that holds on each of some regions."""

    first: Settled[T]
    regions: list[Region]


def _on_boundary(region: Region) -> int:
    return sum(signs == SIGNS["=="] for signs in region.values())


def _agree(space: Space, region: Region, values: Sequence[Scalar], others: Sequence[Scalar]) -> bool:
    """Whether `others` are defined and equal to `values` all over a region."""
    pairs = [(value, other) for value, other in zip(values, others, strict=True) if value - other]
    if any(not isinstance(value - other, Ratio) or has_epsilon(value - other) for value, other in pairs):
        return False
    conditions = [holds(value - other, "==") for value, other in pairs]
    conditions += [_defined(other) for _, other in pairs if isinstance(other, Ratio)]
    return not pairs or space.decider.implies(
        region, space.decider.all_of(map(space.decider.condition, conditions))
    )


def _defined(value: Ratio) -> Condition:
    return holds(Ratio(value.bottom, value.bottom**0), "!=")


def merge(
    space: Space, cells: Sequence[Settled[T]], values: Callable[[T], Sequence[Scalar]]
) -> list[Group[T]]:
    """Groups of cells on which the values are given by the same formulas, with simple regions."""
    groups: list[Group[T]] = []
    for part in sorted(cells, key=lambda part: _on_boundary(part.cell.region)):
        region, own = part.cell.region, values(part.answer)
        group = next((g for g in groups if _agree(space, region, own, values(g.first.answer))), None)
        if group:
            group.regions.append(region)
        else:
            groups.append(Group(part, [region]))
    for group in groups[::-1] if len(groups) > 1 else ():
        others = [region for other in groups if other is not group for region in other.regions]
        if all(space.decider.implies(region, space.decider.inside(*others)) for region in group.regions):
            groups = [other for other in groups if other is not group]
    if len(groups) == 1:
        return [Group(groups[0].first, [{}])]
    return [Group(group.first, _simplified(space, group.regions)) for group in groups]


def _simplified(space: Space, regions: list[Region]) -> list[Region]:
    """The same union of admissible points, in fewer and wider conditions."""
    decider = space.decider
    union = decider.inside(*regions)
    kept: list[Region] = []
    for region in regions:
        if kept and decider.implies(region, decider.inside(*kept)):
            continue
        wide = dict(region)
        for key in sorted(region, key=lambda key: (-len(key), key)):
            rest = {other: signs for other, signs in wide.items() if other != key}
            if decider.implies(rest, union):
                wide = rest
        for key in list(wide):
            for sign in sorted(ANY_SIGN - wide[key], key=abs):
                wider = wide | {key: wide[key] | {sign}}
                if wider[key] != ANY_SIGN and decider.implies(wider, union):
                    wide = wider
        kept = [*(old for old in kept if not decider.implies(old, decider.inside(wide))), wide]
    return kept


def conditions(space: Space, region: Region) -> Conditions:
    def plainest(key: str, signs: Signs) -> Signs:
        """c == 0 for c <= 0, and c > 0 for c != 0, where c cannot be negative."""
        singles = [frozenset({sign}) for sign in sorted(signs) if len(signs) > 1]
        implied = (one for one in singles if space.decider.implies(region, space.decider.inside({key: one})))
        return next(implied, signs)

    relations = [space.parameters.relation(key, plainest(key, signs)) for key, signs in region.items()]
    return tuple(sorted(relations, key=lambda relation: (len(str(relation.sides[0])), str(relation))))


def single_formula(space: Space, cells: Sequence[Settled[T]], value: Callable[[T], Scalar]) -> Expr:
    """The value on all the cells: with min and max where it is continuous, and with ceil where it jumps."""
    groups = merge(space, cells, lambda answer: [value(answer)])
    values = [value(group.first.answer) for group in groups]
    formulas = [group.first.cell.formula(v) for group, v in zip(groups, values, strict=True)]
    if len(groups) == 1:
        return formulas[0]
    regions = [group.regions for group in groups]
    total = [_defined_everywhere(space, v) for v in values]
    if all(total):
        if found := _continuous_form(space, regions, values, formulas):
            return found
    elif all(v and _defined_everywhere(space, ONE / v) for v in values):
        inverses = [group.first.cell.formula(ONE / v) for group, v in zip(groups, values, strict=True)]
        if found := _continuous_form(space, regions, [ONE / v for v in values], inverses):
            return -_ONE / found.args[0] if found.op == "neg" else _ONE / found
    switches = [_indicator(space, group.regions) for group in groups]
    for index, switch in enumerate(switches):
        if not total[index]:
            # Outside its regions, the formula's denominator is kept from vanishing.
            top, bottom = map(space.parameters.polynomial_formula, (values[index].top, values[index].bottom))
            formulas[index] = top / (bottom * switch + _ONE - switch)
    formula = formulas[-1]
    for switch, case in zip(switches[-2::-1], formulas[-2::-1], strict=True):
        parts = [_times(case, switch), _times(formula, _ONE - switch)]
        formula = reduce(Expr.__add__, [part for part in parts if part is not _ZERO])
    return formula


def _defined_everywhere(space: Space, value: Scalar) -> bool:
    return not isinstance(value, Ratio) or space.decider.implies({}, space.decider.condition(_defined(value)))


def _continuous_form(
    space: Space, regions: list[list[Region]], values: list[Scalar], formulas: list[Expr]
) -> Expr | None:
    found = [_lattice_form(space, regions, values, formulas, outer) for outer in ("max", "min")]
    return min(filter(None, found), key=lambda formula: formula.size, default=None)


def _times(value: Expr, switch: Expr) -> Expr:
    return _ZERO if value is _ZERO else switch if value is _ONE else value * switch


def _joined(op: str, formulas: Sequence[Expr]) -> Expr:
    if len(formulas) == 1:
        return formulas[0]
    if all(formula.op == "neg" or formula is _ZERO for formula in formulas):
        return -call("min" if op == "max" else "max", *(f.args[0] if f.args else f for f in formulas))
    return call(op, *formulas)


def _lattice_form(
    space: Space, regions: list[list[Region]], values: list[Scalar], formulas: list[Expr], outer: str
) -> Expr | None:
    """The piecewise value as a max of mins (or a min of maxes) of its pieces, if that is what it is."""
    decider, direction = space.decider, ONE if outer == "max" else -ONE

    def beyond(first: int, second: int) -> object:
        return decider.condition(holds((values[first] - values[second]) * direction, ">="))

    pieces = [(index, region) for index, parts in enumerate(regions) for region in parts]
    # Each set's minimum equals the value on one piece, and must not exceed it on any other.
    sets = {
        tuple(j for j in range(len(values)) if decider.implies(region, beyond(j, i))) for i, region in pieces
    }
    needed = sorted(members for members in sets if not any(set(other) < set(members) for other in sets))
    for members in needed:
        if not all(
            decider.implies(region, decider.any_of(beyond(i, j) for j in members)) for i, region in pieces
        ):
            return None
    for members in list(needed):
        kept = list(members)
        for j in members:
            if any(i != j and decider.implies({}, beyond(j, i)) for i in kept):
                kept.remove(j)
        needed[needed.index(members)] = tuple(kept)
    inner = "min" if outer == "max" else "max"
    return _joined(outer, [_joined(inner, [formulas[j] for j in members]) for members in needed])


def _indicator(space: Space, regions: list[Region]) -> Expr:
    """1 on the regions and 0 elsewhere."""

    def has_sign(key: str, signs: Signs) -> Expr:
        factor = space.parameters.irreducible[key]
        strict = signs if 0 not in signs else ANY_SIGN - signs
        size = space.parameters.polynomial_formula(factor if 1 in strict else -factor)
        step = call(
            "ceil", call("min", _ONE, call("abs", size) if len(strict) == 2 else call("max", _ZERO, size))
        )
        return _ONE - step if 0 in signs else step

    products = [
        reduce(Expr.__mul__, [has_sign(*item) for item in region.items()] or [_ONE]) for region in regions
    ]
    return products[0] if len(products) == 1 else call("max", *products)
