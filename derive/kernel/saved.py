"""Proofs as JSON. Steps form one list, each naming earlier ones, so a shared sub-proof is written once."""

from __future__ import annotations

from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.text_reader import parse_expression
from derive.formula.tree import Expr
from derive.kernel.axioms import Instance
from derive.kernel.goal import Fact, ProofError, fact, require
from derive.kernel.proof import RULES, Proof, Step
from derive.kernel.terms import canonical

FORMAT = 1


def _encoded(value: Any) -> Any:
    if isinstance(value, Claim):
        return {
            "name": value.name,
            "given": [str(relation) for relation in value.given],
            "integer": list(value.integer),
            "let": [f"{name} = {body}" for name, body in value.let],
            "show": str(value.show),
        }
    return (
        str(value)
        if isinstance(value, Expr)
        else list(map(_encoded, value))
        if isinstance(value, tuple)
        else value
    )


def encode(proof: Proof) -> dict[str, Any]:
    numbers: dict[Step, int] = {}
    steps: list[dict[str, Any]] = []

    def written(step: Step) -> int:
        if step not in numbers:
            then = [written(following) for following in step.then]
            numbers[step] = len(steps)
            steps.append({"rule": step.rule, "arguments": _encoded(step.arguments), "then": then})
        return numbers[step]

    start = [written(step) for step in proof.steps]
    return {
        "derive_proof": FORMAT,
        "claim": _encoded(proof.claim),
        "vacuous": proof.vacuous,
        "start": start,
        "steps": steps,
    }


@cache
def _parameters(rule: str) -> list[Any]:
    return [kind for name, kind in get_type_hints(RULES[rule]).items() if name not in ("goal", "return")]


def _fields(data: Any, **kinds: Any) -> list[Any]:
    require(isinstance(data, dict) and set(kinds) <= set(data), f"expected an object with {', '.join(kinds)}")
    return [_decoded(data[key], kind) for key, kind in kinds.items()]


def _each(data: Any, kinds: list[Any]) -> tuple[Any, ...]:
    require(isinstance(data, list) and len(data) == len(kinds), f"expected a list of {len(kinds)}")
    return tuple(map(_decoded, data, kinds))


def _decoded(data: Any, kind: Any) -> Any:
    """JSON as a value of the type that a rule's signature asks for."""
    if isinstance(kind, UnionType):
        return None if data is None else _decoded(data, get_args(kind)[0])
    if get_origin(kind) is tuple:
        return tuple(_decoded(item, get_args(kind)[0]) for item in _decoded(data, list))
    if kind is Expr:
        return canonical(parse_expression(_decoded(data, str)))
    if kind is Fact:
        return fact(*_each(data, [Expr, str]))
    if kind is Instance:
        return Instance(*_each(data, [str, tuple[Expr, ...]]))
    if kind is Claim:
        texts = tuple[str, ...]
        return Claim(*_fields(data, show=str, given=texts, integer=texts, let=texts, name=str))
    require(type(data) is kind, f"expected {kind.__name__}, but found {type(data).__name__}")
    return data


def decode(data: object) -> Proof:
    steps: list[Step] = []

    def earlier(numbers: tuple[int, ...]) -> tuple[Step, ...]:
        require(all(0 <= n < len(steps) for n in numbers), "a step names one that does not come before it")
        return tuple(steps[n] for n in numbers)

    try:
        require(isinstance(data, dict) and "derive_proof" in data, "this is not a saved proof")
        require(_fields(data, derive_proof=int) == [FORMAT], "the proof is in a later format; upgrade derive")
        claim, vacuous, start, entries = _fields(
            data, claim=Claim, vacuous=bool, start=tuple[int, ...], steps=list
        )
        for entry in entries:
            rule, arguments, then = _fields(entry, rule=str, arguments=list, then=tuple[int, ...])
            require(rule in RULES, f"there is no rule '{rule}'")
            steps.append(Step(rule, _each(arguments, _parameters(rule)), earlier(then)))
        return Proof(claim, earlier(start), vacuous)
    except InputError as error:
        raise ProofError(error.cause, error.place) from None
    except RecursionError:
        raise ProofError("the proof nests too deeply") from None
