"""Tell a proof as a mathematician would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from derive.formula.claim import Claim
from derive.formula.tidy import tidy
from derive.formula.tree import Expr, Relation, variable
from derive.kernel.axioms import Instance
from derive.kernel.domain import is_trivial
from derive.kernel.goal import FALSE, Fact, Goal
from derive.kernel.proof import Proof, Step, starting_goals, subgoals
from derive.kernel.terms import ONE, ZERO, linear, summands

Part = str | Expr | Relation
_REVERSED = {">": "<", ">=": "<=", "==": "==", "!=": "!="}
# Steps that a reader would not be told of.
_SILENT = ("keep", "eliminate", "simplify")


class Line(NamedTuple):
    depth: int
    parts: tuple[Part, ...]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


def shown(fact: Fact) -> Relation:
    """The fact with its negative terms moved across, and a lone variable on the left."""
    parts = summands(fact.term)
    left, right = (linear((m, sign * c) for m, c in parts.items() if sign * c > 0) for sign in (1, -1))
    moving = [m for m in parts if m is not ONE]
    if len(moving) == 1:
        left, right = (linear([(side, 1 / abs(parts[moving[0]]))]) for side in (left, right))
    if not left.variables or (right.op == "var" and left.op != "var"):
        return Relation.of(tidy(right), _REVERSED[fact.operator], tidy(left))
    return Relation.of(tidy(left), fact.operator, tidy(right))


def goal_text(goal: Goal) -> str:
    conditions = ", ".join(str(shown(h)) for h in goal.hypotheses)
    target = "a contradiction" if goal.target == FALSE else str(shown(goal.target))
    return f"{target} for {conditions}" if conditions else target


def _listed(items: Sequence[Part]) -> list[Part]:
    return [part for item in items for part in (", ", item)][1:]


def _end(name: str, point: Expr | None, side: int, by_limit: bool) -> list[Part]:
    if point is None:
        return ["as ", variable(name), " grows without bound" if side < 0 else " falls without bound"]
    return (
        ["as ", variable(name), " tends to ", tidy(point)]
        if by_limit
        else ["at ", Relation.of(variable(name), "==", tidy(point))]
    )


def _axiom(instance: Instance) -> list[Part]:
    if instance.axiom.endswith("order"):
        return [f"the monotonicity of {instance.axiom.split()[0]}"]
    if instance.axiom in ("abs", "min", "max"):
        return [f"the definition of {instance.axiom}"]
    if instance.axiom.startswith("Stirling"):
        return ["Stirling's bounds"]
    stated = instance.clauses()[0][1]
    return [Relation(tuple(map(tidy, stated.sides)), stated.operators)]


def _sentence(rule: str, arguments: tuple[Any, ...], goal: Goal) -> list[Part]:
    """What a step does, for the rules that are not told by their goals alone."""
    match rule, arguments:
        case "evident", _:
            return ["This follows from the ranges of its terms."]
        case "arithmetic", (instances, _):
            reasons = [
                part for reason in dict.fromkeys(tuple(_axiom(i)) for i in instances) for part in reason
            ]
            return [
                "This follows by polynomial arithmetic",
                *([", using ", *_listed(reasons)] if reasons else []),
                ".",
            ]
        case "bisect", _:
            return [
                "Interval arithmetic confirms this"
                + (" on each piece of the range." if goal.variables else ".")
            ]
        case "coefficients", _:
            return ["Measured from the ends of the ranges, this polynomial has no negative coefficient."]
        case "factor", _:
            return ["Factor, and drop the factors of known sign."]
        case "scale", (divisor,):
            return ["Divide by ", tidy(divisor), "."]
        case "apply_increasing", (name, relation, _):
            action = {"log": "Take logs", "exp": "Exponentiate", "square": "Square both sides"}[name]
            return [action, *([" in ", shown(relation)] if relation in goal.hypotheses else []), "."]
        case "define", (name, term):
            return ["Put ", Relation.of(variable(name), "==", tidy(term)), "."]
        case "rewrite", (part, value):
            return ["Substitute ", Relation.of(tidy(part), "==", tidy(value)), "."]
        case "contrapose", (hypothesis,):
            return ["Suppose not. We contradict ", shown(hypothesis), "."]
        case "interior", (_, hypothesis):
            return ["By continuity we may assume ", shown(hypothesis._replace(operator=">")), "."]
        case "both_ways", _:
            return ["We prove both inequalities."]
        case "through", _:
            return ["This is the sum of two inequalities."]
        case "use", (lemma, values):
            at = [
                Relation.of(variable(n), "==", tidy(v)) for n, v in zip(lemma.variables, values, strict=True)
            ]
            return [f"Use {lemma.name}, ", lemma.show, *([", with ", *_listed(at)] if at else []), "."]
        case "induction", (name, first):
            return ["By induction on ", variable(name), f", from {first}."]
        case "monotone", (name, point, side, by_limit, _):
            x = variable(name)
            slope: list[Part] = (
                [{1: "is not negative", -1: "is not positive"}[side]]
                if side
                else ["has the sign of ", tidy(x - point) if point is not ZERO else x]
            )
            return [
                "The gap's derivative in ",
                x,
                " ",
                *slope,
                ", so the gap is least ",
                *_end(name, point, side, by_limit),
                ".",
            ]
        case "concave" | "critical", (name, low, high, by_limit, *_):
            ends = [*_end(name, low, 1, by_limit[0]), " or ", *_end(name, high, -1, by_limit[1])]
            if rule == "concave":
                return ["The gap is concave in ", variable(name), ", so it is least ", *ends, "."]
            return ["The gap is least ", *ends, ", or at a critical point between."]
    return []


class _Teller:
    def __init__(self) -> None:
        self.told: set[Goal] = set()

    def goal(self, goal: Goal, step: Step, depth: int, label: list[Part]) -> Iterator[Line]:
        target: Part = "a contradiction" if goal.target == FALSE else shown(goal.target)
        if step.rule == "evident" or goal in self.told:
            yield Line(depth, (*label, target, ", as above." if goal in self.told else ", which is clear."))
        else:
            yield Line(depth, (*label, target, "."))
            yield from self.steps(goal, step, depth + 1)
            self.told.add(goal)

    def steps(self, goal: Goal, step: Step, depth: int) -> Iterator[Line]:
        sentence = _sentence(step.rule, step.arguments, goal)
        if not step.then and step.rule != "evident":
            yield Line(depth, tuple(sentence))
            return
        left = list(zip(subgoals(goal, step.rule, step.arguments), step.then, strict=True))
        if not left:
            yield Line(
                depth,
                tuple(
                    sentence
                    if goal.target.term is not ZERO
                    else [
                        "The two sides are equal."
                        if goal.target != FALSE
                        else "The hypotheses contradict each other."
                    ]
                ),
            )
        elif step.rule in ("cases", "integer_cases"):
            yield from self._asides(left[:-2], depth)
            for case, proof in left[-2:]:
                yield Line(depth, ("Case ", shown(case.hypotheses[-1]), "."))
                yield from self.steps(case, proof, depth + 1)
        elif step.rule in ("monotone", "concave", "critical", "through", "both_ways", "induction"):
            yield Line(depth, tuple(sentence))
            for index, (part, proof) in enumerate(left):
                for_slope = step.rule == "monotone" and not step.arguments[2] and index and part.hypotheses
                where = (
                    [
                        h
                        for h in part.hypotheses
                        if h not in goal.hypotheses and step.arguments[0] in h.term.variables
                    ][:1]
                    if for_slope
                    else []
                )
                yield from self.goal(
                    part, proof, depth, ["For ", shown(where[0]), " we need "] if where else ["We need "]
                )
        else:
            yield from self._rewriting(goal, step, sentence, left, depth)

    def _asides(self, goals: list[tuple[Goal, Step]], depth: int) -> Iterator[Line]:
        for aside, proof in goals:
            if not is_trivial(aside) and not _is_routine(proof):
                yield from self.goal(aside, proof, depth, ["First, "])

    def _rewriting(
        self, goal: Goal, step: Step, sentence: list[Part], left: list[tuple[Goal, Step]], depth: int
    ) -> Iterator[Line]:
        if step.rule == "use":
            lemma: Claim = step.arguments[0]
            own = starting_goals(lemma, False)
            left = [pair for pair in left[:-1] if pair[0] not in own] + left[-1:]
        main, proof = left[-1]
        yield from self._asides(left[:-1], depth)
        changed = main.target != goal.target and main.target.term.variables and proof.rule not in _SILENT
        if step.rule == "simplify" and changed:
            sentence = ["Simplify."]
        if sentence:
            yield Line(
                depth, (*sentence, *([" It remains to show ", shown(main.target), "."] if changed else []))
            )
        yield from self.steps(main, proof, depth)


def _is_routine(step: Step) -> bool:
    return step.rule in (*_SILENT, "evident", "factor", "rewrite") and all(map(_is_routine, step.then))


def explain(proof: Proof) -> list[Line]:
    teller, lines = _Teller(), list[Line]()
    goals = starting_goals(proof.claim, proof.vacuous)
    links = 1 if proof.vacuous else len(proof.claim.show.operators)
    for index, (goal, step) in enumerate(zip(goals, proof.steps, strict=True)):
        if len(goals) == 1:
            lines += [Line(0, ("No point meets the hypotheses.",))] * proof.vacuous
            lines += teller.steps(goal, step, 0)
        else:
            label = "For the formula to be defined, we need " if index < len(goals) - links else "We show "
            lines += teller.goal(goal, step, 0, [label])
    return lines
