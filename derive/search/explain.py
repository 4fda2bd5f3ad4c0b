"""Tell a proof as a mathematician would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from derive.formula.tidy import tidy
from derive.formula.tree import FUNCTIONS, Expr, Relation, number, subexpressions, variable
from derive.kernel.axioms import Instance
from derive.kernel.context import context
from derive.kernel.goal import FALSE, Fact, Goal, fact
from derive.kernel.normal import normal
from derive.kernel.proof import Proof, Step, starting_goals, subgoals
from derive.kernel.terms import ONE, ZERO, linear, subtract, summands
from derive.search.result import GENERAL

Part = str | Expr | Relation
_REVERSED = {">": "<", ">=": "<=", "==": "==", "!=": "!="}
# Steps that a reader would not be told of.
_CALCULUS = {
    "monotone": "For the derivative, ",
    "concave": "For concavity, ",
    "critical": "At a critical point, ",
}
_SILENT = ("keep", "eliminate", "simplify")
_AXIOM_NAMES = {
    "Stirling": "Stirling's bounds",
    "gamma chord": "the convexity of log gamma",
    "angle sum": "the sine and cosine of a sum",
    "sine sign": "the sign of the sine",
    "cosine sign": "the sign of the cosine",
}


class Line(NamedTuple):
    depth: int
    parts: tuple[Part, ...]

    def __str__(self) -> str:
        return "".join(map(str, self.parts)).replace(" == ", " = ")


def shown(fact: Fact) -> Relation:
    """The fact with its negative terms moved across, and a lone variable on the left."""
    parts = summands(fact.term)
    left, right = (linear((m, sign * c) for m, c in parts.items() if sign * c > 0) for sign in (1, -1))
    moving = [m for m in parts if m is not ONE]
    if len(moving) == 1:
        operator = fact.operator if parts[moving[0]] > 0 else _REVERSED[fact.operator]
        constant = number(-parts.get(ONE, 0) / parts[moving[0]])
        return Relation.of(tidy(moving[0]), operator, tidy(constant))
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
    if instance.axiom in _AXIOM_NAMES:
        return [_AXIOM_NAMES[instance.axiom]]
    stated = instance.clauses()[0][1]
    return [Relation(tuple(map(tidy, stated.sides)), stated.operators)]


def _sentence(rule: str, arguments: tuple[Any, ...], goal: Goal) -> list[Part]:
    """What a step does, for the rules that are not told by their goals alone."""
    match rule, arguments:
        case "evident", _ if goal.target.term is ZERO:
            return [
                "The hypotheses contradict each other."
                if goal.target == FALSE
                else "The two sides are equal."
            ]
        case "evident", _ if goal.target in goal.hypotheses:
            return ["This is known."]
        case "evident", _:
            return ["This follows from the ranges of its terms."]
        case "arithmetic", (instances, _):
            reasons = [
                part for reason in dict.fromkeys(tuple(_axiom(i)) for i in instances) for part in reason
            ]
            using: list[Part] = [", using ", *_listed(reasons)] if reasons else []
            return ["This follows by polynomial arithmetic", *using, "."]
        case "bisect", _:
            return [
                "Interval arithmetic confirms this"
                + (" on each piece of the range." if goal.variables else ".")
            ]
        case "coefficients", _:
            return ["Measured from the ends of the ranges, this polynomial has no negative coefficient."]
        case "factor", _:
            return ["Clear the denominators, and cancel the factors of known sign."]
        case "scale", (divisor,):
            return ["Divide by ", tidy(divisor), "."]
        case "apply_increasing", (name, relation, _):
            action = {"log": "Take logs", "exp": "Exponentiate", "square": "Square both sides"}[name]
            return [action, " in ", shown(relation), "."] if relation in goal.hypotheses else [action, "."]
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
            named = zip(map(variable, lemma.variables), values, strict=True)
            if lemma.name == GENERAL:
                new = [Relation.of(x, "==", tidy(value)) for x, value in named if x is not value]
                return ["Put ", *_listed(new), ". We prove the claim more generally, for any such value."]
            at = [Relation.of(x, "==", tidy(normal(value, context(goal)))) for x, value in named]
            where: list[Part] = [", with ", *_listed(at)] if at else []
            return [f"Use {lemma.name}, ", lemma.show, *where, "."]
        case "induction", (name, first):
            return ["By induction on ", variable(name), f", from {first}."]
        case "monotone", (name, point, side, by_limit, _):
            x = variable(name)
            slope: list[Part] = ["is not negative" if side > 0 else "is not positive"]
            if not side:
                slope = ["has the sign of ", tidy(subtract(x, point))]
            least = _end(name, point, side, by_limit)
            return ["The gap's derivative in ", x, " ", *slope, ", so the gap is least ", *least, "."]
        case "concave" | "critical", (name, low, high, by_limit, *_):
            ends = [*_end(name, low, 1, by_limit[0]), " or ", *_end(name, high, -1, by_limit[1])]
            if rule == "concave":
                return ["The gap is concave in ", variable(name), ", so it is least ", *ends, "."]
            return ["The gap is least ", *ends, ", or at a critical point between."]
    return []


def _tidied(goal: Goal, step: Step) -> tuple[Goal, Step]:
    """The goal as a reader should meet it: after the steps that only rewrite it."""
    while step.rule in _SILENT:
        goal, step = subgoals(goal, step.rule, step.arguments)[0], step.then[0]
    return goal, step


def _as_read(goal: Goal, step: Step) -> tuple[Fact, Goal, Step]:
    """The target in its shortest form, and the goal and step that are left to tell."""
    goal, step = _tidied(goal, step)
    if step.rule == "factor":
        product = fact(normal(goal.target.term, context(goal)), goal.target.operator)
        reduced, following = _tidied(subgoals(goal, "factor", ())[0], step.then[0])
        if following.rule == "evident" and product.term.size <= goal.target.term.size:
            return product, reduced, following
        if reduced.target.term.variables and reduced.target.term.size < goal.target.term.size:
            return reduced.target, reduced, following
    return goal.target, goal, step


def _labels(step: Step, parent: Goal, goals: list[Goal]) -> Iterator[list[Part]]:
    """What each of a rule's goals is for."""
    name = step.arguments[0] if step.rule in _CALCULUS else None
    for goal in goals:
        new = [h for h in goal.hypotheses if h not in parent.hypotheses and name in h.term.variables]
        if step.rule == "monotone" and not step.arguments[2] and new:
            yield ["For ", shown(new[0]), ", "]
        elif name and goal is goals[-1]:
            yield [_CALCULUS[step.rule]]
        elif name and not new and name not in goal.target.term.variables:
            yield ["There, "]
        else:
            yield ["For the rest, " if step.rule == "through" and goal is goals[-1] else "We need "]


class _Teller:
    def __init__(self) -> None:
        self.told: set[Goal] = set()

    def goal(self, goal: Goal, step: Step, depth: int, label: list[Part]) -> Iterator[Line]:
        stated, goal, step = _as_read(goal, step)
        lead = [*label, "we need "] if str(label[-1]).endswith(", ") else label
        target: Part = "a contradiction" if goal.target == FALSE else shown(stated)
        if goal.target.term is ZERO and goal.target != FALSE:
            yield from [Line(depth, (*label, "the two sides are equal."))] * (lead is not label)
        elif step.rule == "evident" or goal in self.told:
            yield Line(depth, (*lead, target, ", as above." if goal in self.told else ", which is clear."))
        else:
            yield Line(depth, (*lead, target, "."))
            yield from self.steps(goal, step, depth + 1)
            self.told.add(goal)

    def steps(self, goal: Goal, step: Step, depth: int) -> Iterator[Line]:
        goal, step = _tidied(goal, step)
        sentence = _sentence(step.rule, step.arguments, goal)
        if not step.then:
            yield Line(depth, tuple(sentence))
            return
        left = list(zip(subgoals(goal, step.rule, step.arguments), step.then, strict=True))
        if step.rule in ("cases", "integer_cases"):
            yield from self._asides(left[:-2], depth)
            for case, proof in left[-2:]:
                yield Line(depth, ("Case ", shown(case.hypotheses[-1]), "."))
                yield from self.steps(case, proof, depth + 1)
        elif step.rule in (*_CALCULUS, "through", "both_ways", "induction"):
            yield Line(depth, tuple(sentence))
            for (part, proof), label in zip(
                left, _labels(step, goal, [part for part, _ in left]), strict=True
            ):
                yield from self.goal(part, proof, depth, label)
        elif step.rule == "use" and step.arguments[0].name == GENERAL:
            own = starting_goals(step.arguments[0], False)
            yield Line(depth, tuple(sentence))
            yield from self._asides([pair for pair in left if pair[0] != own[-1]], depth)
            yield from self.goal(*next(pair for pair in left if pair[0] == own[-1]), depth, ["We show "])
        else:
            # A library lemma is classical, and the user's own has its proof elsewhere.
            own = starting_goals(step.arguments[0], False) if step.rule == "use" else []
            yield from self._asides([pair for pair in left[:-1] if pair[0] not in own], depth)
            stated, main, proof = _as_read(*left[-1])
            moves_on = step.rule == "scale" or proof.rule in ("scale", "interior", "define", "rewrite")
            changed = main.target != goal.target and stated.term.variables and not moves_on
            remains: list[Part] = [" It remains to show ", shown(stated), "."] if changed else []
            if sentence:
                yield Line(depth, (*sentence, *remains))
            yield from self.steps(main, proof, depth)

    def _asides(self, goals: list[tuple[Goal, Step]], depth: int) -> Iterator[Line]:
        for aside, proof in goals:
            if not _is_routine(proof):
                yield from self.goal(aside, proof, depth, ["First we show "])


def _is_routine(step: Step) -> bool:
    return step.rule in (*_SILENT, "evident", "factor", "rewrite") and all(map(_is_routine, step.then))


def _looks_different(stated: Expr, rewritten: Expr) -> bool:
    before, after = (
        [n for n in subexpressions(tidy(term)) if n.op in FUNCTIONS] for term in (stated, rewritten)
    )
    return sorted(n.op for n in before) != sorted(n.op for n in after)


def explain(proof: Proof) -> list[Line]:
    teller, lines = _Teller(), list[Line]()
    goals = starting_goals(proof.claim, proof.vacuous)
    links = 1 if proof.vacuous else len(proof.claim.show.operators)
    for index, (goal, step) in enumerate(zip(goals, proof.steps, strict=True)):
        if len(goals) == 1:
            lines += [Line(0, ("No point meets the hypotheses.",))] * proof.vacuous
            rewritten = _tidied(goal, step)[0].target
            if rewritten.term is not ZERO and _looks_different(goal.target.term, rewritten.term):
                lines.append(Line(0, ("Simplified, the claim is ", shown(rewritten), ".")))
            lines += teller.steps(goal, step, 0)
        else:
            label = "For the formula to be defined, we need " if index < len(goals) - links else "We show "
            lines += teller.goal(goal, step, 0, [label])
    return lines
