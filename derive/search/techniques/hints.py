"""The user's hints: earlier claims to use, cases to split on, and substitutions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, permutations

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, subexpressions, variable
from derive.kernel.context import context
from derive.kernel.goal import Goal, facts_of
from derive.kernel.terms import canonical, subtract
from derive.search.cloud import Cloud
from derive.search.draft import Draft, Move, start
from derive.search.techniques.roots import solutions

MAX_INSTANCES = 4


def _match(pattern: Expr, tree: Expr, values: dict[str, Expr]) -> bool:
    if pattern.op == "var":
        return values.setdefault(pattern.name, tree) is tree
    if not pattern.variables:
        return pattern is tree
    same_shape = pattern.op == tree.op and len(pattern.args) == len(tree.args)
    return same_shape and all(_match(p, t, values) for p, t in zip(pattern.args, tree.args, strict=True))


def _instances(lemma: Claim, claim: Claim, cloud: Cloud) -> Iterator[tuple[Expr, ...]]:
    """Values for the lemma's variables: by matching its largest parts, by name, then in any order."""
    trees = list(subexpressions(*[s for r in (claim.conclusion, *claim.hypotheses) for s in r.sides]))
    patterns = sorted((p for p in subexpressions(*lemma.conclusion.sides) if p.args), key=lambda p: -p.size)
    by_name = {name: variable(name) for name in claim.variables} | {
        name: claim.expand(Relation.of(body, "==", body)).sides[0] for name, body in claim.let
    }
    guesses = [by_name]
    for pattern in (p for p in patterns if p.op not in ("add", "mul", "neg", "div") or p.size > 6):
        for tree in trees:
            matched: dict[str, Expr] = {}
            if _match(pattern, tree, matched):
                guesses.append(by_name | matched)
    orders = islice(permutations(map(variable, claim.variables), len(lemma.variables)), 24)
    for values in [*guesses, *[dict(zip(lemma.variables, order, strict=True)) for order in orders]]:
        if set(lemma.variables) <= set(values):
            at = {variable(name): value for name, value in values.items()}
            premises = [f for given in lemma.hypotheses for f in facts_of(given.replace(at))]
            known = all(values[name].variables <= set(cloud.points) for name in lemma.variables)
            if known and all(cloud.allows(f) and cloud.defines(f.term) for f in premises):
                yield tuple(canonical(values[name]) for name in lemma.variables)


def _substituted(draft: Draft, name: str, body: Expr, cloud: Cloud) -> Draft:
    """`u = formula of the old variables`, or `x = formula of one new variable`."""
    goal, equation = draft.goal, subtract(variable(name), body)
    if name in goal.variables:
        new = sorted(body.variables - goal.variables)
        inverses = solutions(equation, new[0], context(goal), Cloud({})) if len(new) == 1 else []
        draft = draft.then("define", new[0], inverses[0]) if inverses else draft
        return draft.then("rewrite", variable(name), body)
    draft = draft.then("define", name, body)
    for old in sorted(body.variables):
        for value in solutions(equation, old, context(draft.goal), Cloud({}))[:1]:
            return draft.then("rewrite", variable(old), value)
    return draft


def hinted(claim: Claim, goal: Goal, cloud: Cloud) -> Iterator[Move]:
    drafts = [start(goal)]
    for lemma in claim.use:
        for values in list(dict.fromkeys(_instances(lemma, claim, cloud)))[:MAX_INSTANCES]:
            yield Move(start(goal).then("use", lemma, values), 0.1)
            used = drafts[0].then("use", lemma, values)
            drafts[0] = drafts[0] if used.refusal else used
    for draft in drafts:
        for condition in (f for relation in claim.split for f in facts_of(claim.expand(relation))):
            draft = draft.then("cases", condition)
        for name, body in claim.substitute:
            draft = _substituted(
                draft, name, canonical(claim.expand(Relation.of(body, "==", body)).sides[0]), cloud
            )
        if draft.applied:
            yield Move(draft, 0.02)
