"""A rule applied with random arguments to a false goal must leave a false goal."""

from fractions import Fraction
from random import Random

import pytest

from derive.formula.claim import Claim
from derive.formula.tree import Relation, subexpressions
from derive.kernel.axioms import AXIOMS, Instance
from derive.kernel.goal import ProofError, fact
from derive.kernel.proof import RULES, starting_goals, subgoals
from derive.kernel.terms import ONE, ZERO, canonical
from derive.search.prover import find_proof
from tests.soundness import oracle
from tests.soundness.generators import TRUE_CLAIMS, formula, mutant, random_claim, seeds, written_claim

# The other rules must leave a goal that is false at the very point where theirs was.
MOVING = {"induction", "interior", "monotone", "concave", "critical"}
GRID = [Fraction(k, 8) for k in range(-40, 41)] + [
    Fraction(s * 3) ** k for s in (1, -1) for k in range(-9, 10)
]


@pytest.fixture(scope="module")
def false_goals():
    found = []
    for seed in seeds(260):
        random = Random(seed)
        goal = starting_goals(mutant(random) if seed % 3 else random_claim(random), False)[-1]
        if goal.variables and (point := oracle.counterexample(goal, random, 16)):
            found.append((goal, point))
    return found


def random_arguments(random, rule, goal):
    names = sorted(goal.variables)
    name = random.choice(names)
    parts = list(subexpressions(goal.target.term, *(h.term for h in goal.hypotheses)))

    def term():
        return (
            random.choice(parts)
            if random.random() < 0.5
            else canonical(formula(random, names, random.randrange(3)))
        )

    def end(*likely):
        return random.choice(
            (*likely, canonical(formula(random, [n for n in names if n != name] or ["z"], 0)))
        )

    def flag():
        return random.random() < 0.5

    def instance():
        axiom = random.choice(list(AXIOMS))
        return Instance(axiom, (term(), term()) if "b)" in AXIOMS[axiom][0] else (term(),))

    hypothesis = random.choice(goal.hypotheses or (goal.target,))
    lemma = written_claim(random.choice(TRUE_CLAIMS))
    ends = name, end(None, ZERO, ZERO, ONE), end(None, None, ZERO, ONE), (flag(), flag())
    return {
        "scale": (term(),),
        "have": (fact(term(), random.choice((">", ">=", "==", "!="))),),
        "cases": (fact(term(), random.choice((">", ">=", "==", "!="))),),
        "integer_cases": (term(),),
        "contrapose": (hypothesis,),
        "keep": (tuple(h for h in goal.hypotheses if flag()),),
        "through": (term(), flag()),
        "apply_increasing": (random.choice(("log", "exp")), random.choice((hypothesis, goal.target)), term()),
        "define": (random.choice(("u", "u", name)), term()),
        "rewrite": (term(), term()),
        "use": (lemma, tuple(term() for _ in lemma.variables)),
        "induction": (name, random.randrange(-1, 3)),
        "eliminate": (name,),
        "interior": (name, hypothesis),
        "monotone": (name, end(None, ZERO, ZERO, ONE), random.choice((-1, 0, 1, 1)), flag(), flag()),
        "concave": (*ends, random.choice((ONE, ONE, term()))),
        "critical": ends,
        "arithmetic": (tuple(instance() for _ in range(random.randrange(3))), "cells"),
        "bisect": (40, 53),
    }.get(rule, ())


def may_fail(goal, point):
    try:
        return oracle.goal_fails(goal, point)
    except oracle.Unsure:
        return True


def is_proved(goal):
    show, *given = (Relation.of(term, operator, ZERO) for term, operator in (goal.target, *goal.hypotheses))
    return find_proof(Claim(show, given, sorted(goal.integers & goal.variables)), 0.05) is not None


def leaves_a_false_goal(rule, arguments, left, point):
    point = dict.fromkeys("xyz", Fraction(1)) | point
    if rule == "define":
        try:
            point |= {arguments[0]: oracle.value(arguments[1], point)}
        except oracle.Unsure:
            return True
        except oracle.Undefined:
            left = left[:-1]
    if any(goal.variables <= set(point) and may_fail(goal, point) for goal in left):
        return True
    if rule not in MOVING:
        return False
    if any(may_fail(goal, point | {arguments[0]: x}) for goal in left for x in GRID):
        return True
    return not all(map(is_proved, left))


@pytest.mark.parametrize("rule", RULES)
def test_a_false_goal_stays_false(rule, false_goals):
    assert len(false_goals) > 50
    for index, (goal, point) in enumerate(false_goals):
        for attempt in range(4 if rule in ("monotone", "concave", "critical") else 1):
            arguments = random_arguments(Random(4 * index + attempt), rule, goal)
            try:
                left = subgoals(goal, rule, arguments)
            except ProofError:
                continue
            assert leaves_a_false_goal(rule, arguments, left, point), (goal, arguments, point)
