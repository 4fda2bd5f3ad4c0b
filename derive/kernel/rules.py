"""The logical and algebraic rules. Each maps a goal to goals that together imply it, or raises ProofError."""

from __future__ import annotations

from fractions import Fraction

from derive.formula.claim import Claim
from derive.formula.tree import Expr, Relation, number, variable
from derive.kernel.context import Context, context
from derive.kernel.domain import Obligations, implied, is_trivial, with_domain
from derive.kernel.goal import FALSE, Fact, Goal, fact, facts_of, require
from derive.kernel.normal import normal, simplified
from derive.kernel.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    divide,
    factors,
    function,
    multiply,
    negate,
    product,
    substitute,
    subtract,
    summands,
)  # fmt: skip


def _assuming(goal: Goal, relation: Relation) -> Goal:
    return with_domain(goal, *relation.sides).assuming(*facts_of(relation))


def _establishing(goal: Goal, relation: Relation) -> list[Goal]:
    """Goals that say that the relation is defined and true."""
    obligations = Obligations(goal).defined(*relation.sides)
    return obligations.open + [obligations.goal.showing(f) for f in facts_of(relation)]


def admissible(claim: Claim) -> Goal:
    """The goal that no point is admissible."""
    goal = Goal((), FALSE, frozenset(claim.integer))
    # Simple bounds first: they make the domains of the others evident.
    for relation in sorted(claim.hypotheses, key=lambda r: len(r.variables) > 1):
        goal = _assuming(goal, relation)
    return goal


def goals_of(claim: Claim) -> list[Goal]:
    return _establishing(admissible(claim), claim.conclusion)


def evident(goal: Goal) -> list[Goal]:
    """Interval arithmetic shows the target, or that the hypotheses contradict each other."""
    require(is_trivial(goal), "it is not evident")
    return []


def _plainest_first(given: Fact) -> tuple[object, ...]:
    """Bounds on one variable come first, and the stronger of two before the weaker."""
    parts = dict(summands(given.term))
    constant = parts.pop(ONE, 0) / max(map(abs, parts.values()), default=1)
    strength = ("==", ">", ">=", "!=").index(given.operator)
    return len(given.term.variables), sum(m.size for m in parts), constant, given.term.order, strength


def simplify(goal: Goal) -> list[Goal]:
    """Bring the target and the hypotheses to normal form, and drop the hypotheses that are evident."""
    known, facts = context(goal), []
    for old in goal.hypotheses:
        sign = known.sign(old.term) if old.operator == "!=" else 0
        new = fact(simplified(old.term, known), (old.operator, ">", "<")[sign])
        # A hypothesis that becomes evident by its own strength is kept as it was.
        facts.append(old if not new.term.variables and known.shows(new) else new)
    facts.sort(key=_plainest_first)
    # The normal form may hide the sign of what is under a root or a logarithm, or divides.
    for needed in (f for old in (goal.target, *goal.hypotheses) for f in implied(old.term)):
        if sign := known.sign(needed.term):
            facts.append(fact(simplified(needed.term, known), ">" if sign > 0 else "<"))
    result = Goal((), fact(simplified(goal.target.term, known), goal.target.operator), goal.integers)
    for hypothesis in facts:
        result = with_domain(result, hypothesis.term)
        if not is_trivial(result.showing(hypothesis)):
            reduced = essential(hypothesis, context(result))
            shorter = min(hypothesis, reduced, key=lambda f: (len(f.term.variables), f.term.size))
            result = result if is_trivial(result.showing(reduced)) else result.assuming(shorter)
    return [with_domain(result, result.target.term)]


def essential(target: Fact, known: Context) -> Fact:
    """An equivalent fact: a product, less the factors that cannot change whether it holds."""
    kept: list[tuple[Expr, Fraction]] = []
    term = normal(target.term, known)
    for base, k in factors(term).items() if term is not ZERO else [(ZERO, ONE.value)]:
        sign = known.weak_sign(base) if k % 2 == 1 else 1
        nonzero = k < 0 or known.shows(Fact(base, "!="))
        if not target.is_inequality:
            kept += [] if nonzero else [(base, ONE.value)]
        elif sign and nonzero:
            kept.append((ONE if sign > 0 else MINUS_ONE, ONE.value))
        else:
            kept.append((base, Fraction(1 if k % 2 else 2)))
    return fact(product(kept), target.operator)


def factor(goal: Goal) -> list[Goal]:
    """Factor the target, and drop the factors of evident strict sign."""
    return [goal.showing(essential(goal.target, context(goal)))]


def scale(goal: Goal, divisor: Expr) -> list[Goal]:
    """Divide the target by a positive term."""
    obligations = Obligations(goal).defined(divisor)
    obligations.need([fact(divisor, ">")])
    return [
        *obligations.open,
        obligations.goal.showing(fact(divide(goal.target.term, divisor), goal.target.operator)),
    ]


def have(goal: Goal, step: Fact) -> list[Goal]:
    """Prove a fact, then assume it."""
    obligations = Obligations(goal).defined(step.term)
    return [*obligations.open, obligations.goal.showing(step), obligations.goal.assuming(step)]


def cases(goal: Goal, condition: Fact) -> list[Goal]:
    """A condition holds, or it does not."""
    obligations = Obligations(goal).defined(condition.term)
    return [*obligations.open, *(obligations.goal.assuming(f) for f in (condition, condition.negated()))]


def integer_cases(goal: Goal, term: Expr) -> list[Goal]:
    """A whole number is at most 0 or at least 1."""
    require(context(goal).is_integer(term), "the term is not evidently an integer")
    obligations = Obligations(goal).defined(term)
    return [
        *obligations.open,
        *(obligations.goal.assuming(fact(t, ">=")) for t in (negate(term), subtract(term, ONE))),
    ]


def contrapose(goal: Goal, hypothesis: Fact) -> list[Goal]:
    """Suppose that the target fails, and refute a hypothesis."""
    require(hypothesis in goal.hypotheses, "there is no such hypothesis")
    rest = with_domain(goal.under(h for h in goal.hypotheses if h != hypothesis), hypothesis.term)
    return [
        (rest if goal.target == FALSE else rest.assuming(goal.target.negated())).showing(hypothesis.negated())
    ]


def keep(goal: Goal, hypotheses: tuple[Fact, ...]) -> list[Goal]:
    """Forget the other hypotheses."""
    require(set(hypotheses) <= set(goal.hypotheses), "there is no such hypothesis")
    weaker = goal.under(hypotheses)
    return [weaker._replace(integers=goal.integers & weaker.variables)]


def both_ways(goal: Goal) -> list[Goal]:
    """An equation is two inequalities."""
    require(goal.target.operator == "==", "the target is not an equation")
    return [goal.showing(fact(goal.target.term, operator)) for operator in (">=", "<=")]


def through(goal: Goal, lower: Expr, strict_first: bool) -> list[Goal]:
    """The target is at least `lower`, which is at least 0. For a strict target, one of the two is strict."""
    require(goal.target.is_inequality, "the target is not an inequality")
    obligations = Obligations(goal).defined(lower)
    first, second = (goal.target.operator, ">=") if strict_first else (">=", goal.target.operator)
    steps = fact(subtract(goal.target.term, lower), first), fact(lower, second)
    return [*obligations.open, *map(obligations.goal.showing, steps)]


def apply_increasing(goal: Goal, name: str, relation: Fact, left: Expr) -> list[Goal]:
    """Write the target or a hypothesis as `left` against the rest, and apply a function to both sides."""
    require(name in ("log", "exp", "square"), "the function is not log, exp or square")
    sides = left, subtract(left, relation.term)
    obligations = Obligations(goal).defined(left)
    obligations.need([fact(side, ">" if name == "log" else ">=") for side in sides if name != "exp"])
    images = [multiply(side, side) if name == "square" else function(name, side) for side in sides]
    applied = fact(subtract(*images), relation.operator)
    if relation in goal.hypotheses:
        return [*obligations.open, obligations.goal.assuming(applied)]
    require(relation == goal.target, "there is no such hypothesis")
    return [*obligations.open, obligations.goal.showing(applied)]


def _substituted(goal: Goal, replacements: dict[Expr, Expr]) -> Goal:
    target, *hypotheses = (
        fact(substitute(f.term, replacements), f.operator) for f in (goal.target, *goal.hypotheses)
    )
    return goal.under(hypotheses).showing(target)


def define(goal: Goal, name: str, term: Expr) -> list[Goal]:
    """Give a term a fresh name, and write the name wherever the term stands."""
    require(name not in goal.variables | term.variables | goal.integers, "the name is not fresh")
    obligations = Obligations(goal).defined(term)
    integers = goal.integers | {name} if context(goal).is_integer(term) else goal.integers
    named = _substituted(obligations.goal, {term: variable(name)})._replace(integers=integers)
    return [*obligations.open, named.assuming(fact(subtract(variable(name), term), "=="))]


def rewrite(goal: Goal, part: Expr, value: Expr) -> list[Goal]:
    """Prove that a variable or other part equals a value, and put the value in its place."""
    obligations = Obligations(goal).defined(part, value)
    equation = obligations.goal.showing(fact(subtract(part, value), "=="))
    return [*obligations.open, equation, _substituted(obligations.goal, {part: value})]


def use(goal: Goal, lemma: Claim, values: tuple[Expr, ...]) -> list[Goal]:
    """Prove a claim in general, and assume it with values for its variables, in alphabetical order."""
    require(len(values) == len(lemma.variables), "the lemma needs a value for each variable")
    replacements = dict(zip(map(variable, lemma.variables), values, strict=True))
    require(all(context(goal).is_integer(replacements[variable(n)]) for n in lemma.integer), "not an integer")
    obligations = Obligations(goal).defined(*values)
    premises = [
        g for given in lemma.hypotheses for g in _establishing(obligations.goal, given.replace(replacements))
    ]
    conclusion = _assuming(obligations.goal, lemma.conclusion.replace(replacements))
    return [*obligations.open, *premises, *goals_of(lemma), conclusion]


def induction(goal: Goal, name: str, start: int) -> list[Goal]:
    """On an integer from `start` on, without the hypotheses that mention it."""
    require(name in goal.integers, "the variable is not an integer")
    n, first = variable(name), number(start)
    from_start = fact(subtract(n, first), ">=")
    fixed = goal.under(h for h in goal.hypotheses if name not in h.term.variables)
    obligations = Obligations(fixed.assuming(from_start).showing(FALSE)).defined(goal.target.term)
    base, following = (_substituted(goal, {n: value}).target for value in (first, add(n, ONE)))
    step = obligations.goal.assuming(goal.target).showing(following)
    return [goal.showing(from_start), *obligations.open, fixed.showing(base), step]
