"""The statements themselves, not just their algebra, on finite distributions with rational masses.

Probabilities and risks are exact fractions, the constants are those of the paper's model, and each
comparison with an irrational number is certified by Arb. Every check has perturbed twins, which must fail.
"""

import math
from collections import Counter
from fractions import Fraction as F
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from sympy import Rational, factorrat

from derive.classification import FiniteDistribution, hypercube_family, paper, two_point_family, vote_error
from derive.formula.reading import read_expression, read_relation
from derive.formula.tree import Relation
from derive.kernel.witness import is_true

HALF, EIGHTH = F(1, 2), F(1, 8)
ROUTES = ("textbook", "sharp")
SETTINGS = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def check(*strategies, twins, examples=40):
    """Make a test of a property, and one for each twin: keyword arguments under which it must fail."""

    def decorate(prop):
        @pytest.mark.parametrize(
            "twin", [{}, *twins], ids=lambda t: ",".join(f"twin:{k}={v}" for k, v in t.items()) or "holds"
        )
        def test(twin):
            @given(st.tuples(*strategies))
            def run(case):
                prop(*case, **twin)

            if not twin:
                settings(SETTINGS, max_examples=examples)(run)()
                return
            with pytest.raises(AssertionError):
                settings(SETTINGS, max_examples=2000, phases=[Phase.generate], report_multiple_bugs=False)(
                    run
                )()

        return test

    return decorate


@cache
def in_parameters(text, id, route, replaced):
    relation, statement = read_relation(text), paper.set(replaced)[id]
    return Relation(tuple(statement.formula(side, route) for side in relation.sides), relation.operators)


def true(text, id, route="sharp", /, replaced=(), **values):
    """Whether a relation in the statement's constants holds. `replaced` are constants to take as given."""
    relation = in_parameters(text, id, route, tuple(f"{name}=0..1" for name in replaced))
    return is_true(relation, {name.rstrip("_"): read_expression(value) for name, value in values.items()})


def fractions(denominator, low=0, high=None):
    return st.integers(low, denominator if high is None else high).map(lambda k: F(k, denominator))


SMALL, ANY_ETA = st.integers(1, 12), fractions(24)


def laws(size, weights=SMALL):
    return st.lists(weights, min_size=size, max_size=size).map(lambda w: [F(x, sum(w)) for x in w])


@st.composite
def distributions(draw, count=1, eta=ANY_ETA, most_cells=5):
    """Some distributions with one marginal."""
    cells = draw(st.integers(1, most_cells))
    masses, etas = draw(laws(cells)), st.lists(eta, min_size=cells, max_size=cells)
    return [FiniteDistribution(masses, draw(etas)) for _ in range(count)]


def rules(law):
    return product((0, 1), repeat=len(law.masses))


def margin(law, alpha, weak=False):
    """The distribution's own best constant. One that has none is discarded."""
    constant = law.margin_constant(alpha, weak=weak)
    assume(0 < constant < math.inf)
    return {"alpha": alpha, "C_M": constant}


ALPHAS = st.integers(1, 3)
ONE = distributions().map(lambda found: found[0])


@check(ONE, ALPHAS, twins=[{"factor": "5/4"}, {"weak": True}])
def test_equation_10_on_every_subset(law, alpha, factor="1", weak=False):
    at = margin(law, alpha, weak)
    for subset, route in product(rules(law), ROUTES):
        cells = [(mass, eta) for mass, eta, taken in zip(law.masses, law.eta, subset, strict=True) if taken]
        x, m = sum(mass * abs(2 * eta - 1) for mass, eta in cells), sum(mass for mass, _ in cells)
        assert true(f"x >= {factor}*c_M*m^kappa", "proposition-1", route, x=x, m=m, **at)


@check(ONE, twins=[{"slope": 1}])
def test_equation_12_for_every_rule(law, slope=2):
    least = min(map(law.risk, rules(law)))
    for rule in rules(law):
        cells = zip(law.masses, law.eta, rule, law.bayes_rule, strict=True)
        integral = sum(mass * slope * abs(eta - HALF) for mass, eta, label, best in cells if label != best)
        assert law.risk(rule) - least == integral == law.excess_risk(rule)


@check(ONE, ALPHAS, twins=[{"factor": "4/5"}, {"weak": True}])
def test_lemma_1_for_every_rule(law, alpha, factor="1", weak=False):
    at = margin(law, alpha, weak)
    for rule, route in product(rules(law), ROUTES):
        m, x = law.distance(rule, law.bayes_rule), law.excess_risk(rule)
        assert true(f"m <= {factor}*K*x^(1/kappa)", "lemma-1", route, m=m, x=x, **at)


def sup_distance(law, other):
    return max(abs(p - q) for p, q in zip(law.eta, other.eta, strict=True))


@check(distributions(2, fractions(8)), ALPHAS, twins=[{"factor": "99/100"}], examples=150)
def test_proposition_2_excess_risk_even_with_ties(pair, alpha, factor="1"):
    law, near = pair
    at = {
        "x": law.excess_risk(near.bayes_rule),
        "y": sup_distance(law, near),
        **margin(law, alpha, weak=True),
    }
    assert true(f"x <= {factor}*C_risk*y^(1 + alpha)", "proposition-2", **at)


@check(distributions(2, fractions(8)), ALPHAS, twins=[{"factor": "99/100"}, {"weak": True}], examples=150)
def test_proposition_2_distance(pair, alpha, factor="1", weak=False):
    law, near = pair
    at = {"m": law.distance(law.bayes_rule, near.bayes_rule), "y": sup_distance(law, near)}
    for route in ROUTES:
        assert true(
            f"m <= {factor}*C_distance*y^alpha", "proposition-2", route, **at, **margin(law, alpha, weak)
        )


@st.composite
def contests(draw):
    """A distribution and two rules, of which the first has the greater risk."""
    law = draw(ONE)
    two = st.lists(st.sampled_from(list(rules(law))), min_size=2, max_size=2, unique=True)
    worse, better = sorted(draw(two), key=law.risk, reverse=True)
    assume(law.risk(worse) > law.risk(better))
    return law, worse, better


def votes(law, worse, better):
    """The chances that one observation is an error of `worse` alone, and of `better` alone."""
    cells = zip(law.masses, law.eta, worse, better, strict=True)
    p = sum(mass * (1 - eta if label else eta) for mass, eta, label, other in cells if label != other)
    return p, law.distance(worse, better) - p


def law_of_the_sum(p, q, n):
    """The law of a sum of n terms that are 1 with chance p, -1 with chance q, and else 0."""
    scale = math.lcm(p.denominator, q.denominator)
    one, weights = (
        np.array([int(x * scale) for x in (q, 1 - p - q, p)], dtype=object),
        np.ones(1, dtype=object),
    )
    for _ in range(n):
        weights = np.convolve(weights, one)
    return {total: F(weight, scale**n) for total, weight in enumerate(weights, -n)}


@check(contests(), st.integers(1, 30), st.sampled_from([1, -1]), twins=[{"on_v": "1/4"}, {"on_u": "0"}])
def test_bernstein_against_exact_tails(contest, n, side, on_v="1", on_u="1"):
    p, q = votes(*contest)
    variance, tail = p + q - (p - q) ** 2, 0
    deviations = [(side * (F(total, n) - (p - q)), x) for total, x in law_of_the_sum(p, q, n).items() if x]
    for u, chance in sorted(deviations, reverse=True):
        tail += chance
        bound = f"exp(-n*u^2/({on_v}*c_v*v + {on_u}*c_u*u))"
        assert u <= 0 or true(f"x <= {bound}", "bernstein", x=tail, n=n, u=u, v=variance)


@check(contests(), st.integers(1, 60), ALPHAS, twins=[{"size": "5/4*n"}, {"power": 2}])
def test_chernoff_against_exact_tails(contest, n, alpha, size="n", power=1):
    law, worse, better = contest
    p, q = votes(*contest)
    at = {"x": sum(x for total, x in law_of_the_sum(p, q, n).items() if total <= 0), "p": p, "q": q, "n": n}
    # 1 - (sqrt(p) - sqrt(q))^2, in a form that stays rational at q = 0, where the bound is attained.
    chernoff = f"(1 - p - q + 2*sqrt(p*q))^({size})"
    assert true(f"x <= {chernoff} <= exp(-n*(p - q)^2/(2*(p + q)))", "bernstein", **at)
    at |= {"lambda_": law.excess_risk(worse), "d_bar": law.excess_risk(better), "B": 0, "r": 1, "epsilon": 1}
    at |= margin(law, alpha)
    assert true(f"x <= tail_at_radius^{power}", "theorem-1", replaced=("d_bar", "epsilon"), **at)


@check(ALPHAS, fractions(20, 1, 9), st.integers(1, 60), twins=[{"low": "3"}, {"high": "2/3"}])
def test_majority_vote_between_its_bounds(alpha, h, n, low="1", high="1"):
    p, q = votes(two_point_family(alpha, 2**alpha, h), (0, 1), (1, 1))
    chances = law_of_the_sum(p, q, n)
    error = sum(x for total, x in chances.items() if total < 0) + chances[0] / 2
    at = {"x": error, "alpha": alpha, "C_M": 2**alpha, "h": h, "n": n}
    assert true(f"{low}*least_error <= x <= {high}*greatest_error", "two-point", **at)


def kl(first, second):
    """The divergence exactly: the coefficient of the logarithm of each prime."""
    coefficients = Counter()
    for p, q in zip(first, second, strict=True):
        for prime, power in factorrat(Rational(p / q)).items() if p else ():
            coefficients[prime] += p * power
    return {prime: coefficient for prime, coefficient in coefficients.items() if coefficient}


def as_formula(coefficients):
    return " + ".join(
        ["0", *(f"({coefficient})*log({prime})" for prime, coefficient in coefficients.items())]
    )


def squared_distance(law, other):
    return sum(mass * (p - q) ** 2 for mass, p, q in zip(law.masses, law.eta, other.eta, strict=True))


@check(distributions(2, fractions(24, 1, 23)), twins=[{"factor": "1/2"}])
def test_kl_is_below_chi_squared(pair, factor="1"):
    law, other = pair
    cells = zip(law.masses, law.eta, other.eta, strict=True)
    chi2 = sum(mass * (p - q) ** 2 / (q * (1 - q)) for mass, p, q in cells)
    divergence = as_formula(kl(law.outcomes, other.outcomes))
    assert law.chi_squared(other) == chi2
    assert true("abs(x - y) < 1e-12", "kl-chi2", x=divergence, y=law.kl(other))
    assert true(f"x <= {factor}*log(1 + y) <= y", "kl-chi2", x=divergence, y=chi2)


@check(distributions(2, fractions(40, 10, 30)), twins=[{"factor": "9/10"}, {"a": "1/3"}])
def test_kl_is_below_k_gamma_squared(pair, factor="1", a="1/4"):
    at = {"x": as_formula(kl(*(law.outcomes for law in pair))), "y": squared_distance(*pair), "a": a}
    for route in paper["kl-chi2"].routes:
        assert true(f"x <= {factor}*k*y", "kl-chi2", route, **at)


@check(
    distributions(2, fractions(8, 1, 7), most_cells=2),
    st.integers(1, 3),
    twins=[{"chi2_adds": True}, {"extra": 1}],
)
def test_divergences_of_samples(pair, n, chi2_adds=False, extra=0):
    law, other = pair
    first, second = ([math.prod(sample) for sample in product(one.outcomes, repeat=n)] for one in pair)
    assert kl(first, second) == {
        prime: (n + extra) * x for prime, x in kl(law.outcomes, other.outcomes).items()
    }
    chi2, of_samples = (
        law.chi_squared(other),
        sum((p - q) ** 2 / q for p, q in zip(first, second, strict=True)),
    )
    assert of_samples == (n * chi2 if chi2_adds else (1 + chi2) ** n - 1)


def least_worst_error(hypotheses):
    """An exact lower bound on every test's greatest error, which the best test attains to within 1e-6.

    It is the Bayes error under the least favourable prior, which a linear programme finds.
    """
    count, outcomes = len(hypotheses), len(hypotheses[0])
    table = np.array(hypotheses, dtype=float)
    rows = [
        np.append(np.eye(count)[j] * table[j, x], -np.eye(outcomes)[x]) for j, x in np.ndindex(table.shape)
    ]
    is_prior = np.append(np.ones(count), np.zeros(outcomes))
    best = linprog(1 - is_prior, A_ub=rows, b_ub=np.zeros(len(rows)), A_eq=[is_prior], b_eq=[1])
    prior = [F(max(weight, 0.0)) for weight in best.x[:count]]
    right = sum(max(w * law[x] for w, law in zip(prior, hypotheses, strict=True)) for x in range(outcomes))
    if abs(right / sum(prior) - best.fun) > 1e-6:
        raise ArithmeticError("the linear programme was not solved")
    return 1 - right / sum(prior)


@check(
    st.lists(laws(6, st.sampled_from([1, 2, 5, 1000])), min_size=3, max_size=5),
    twins=[{"factor": 9}, {"power": 0}],
)
def test_lemma_3_against_the_best_test(hypotheses, factor=1, power=3):
    null, *others = hypotheses
    chi = f"({' + '.join(as_formula(kl(other, null)) for other in others)})/{len(others)}"
    at = {"x": least_worst_error(hypotheses), "M": len(others), "chi": chi}
    assert true(f"x >= {factor}*p_0*min(1, M*exp(-{power}*chi))", "lemma-3", **at)


@cache
def code(b, share):
    """Sign vectors that differ in share*b places, taken greedily until there are more than 2^(b/8)."""
    words = [0]
    for word in range(2 ** min(b, 16)):
        if all((word ^ other).bit_count() >= share * b for other in reversed(words)):
            words.append(word)
        if (len(words) - 1) ** 8 >= 2**b:
            break
    return [[1 - 2 * (word >> place & 1) for place in range(b)] for word in words]


@check(st.integers(8, 40), twins=[{"share": F(3, 4)}])
def test_a_varshamov_gilbert_code(b, share=EIGHTH):
    words = code(b, share)
    assert (len(words) - 1) ** 8 >= 2**b
    for first, second in combinations(words, 2):
        assert sum(x != y for x, y in zip(first, second, strict=True)) >= share * b


@st.composite
def constructions(draw):
    """Parameters of the hypercube for which its masses and heights are rational."""
    alpha, root = draw(ALPHAS), draw(fractions(10, 1, 9))
    return {
        "alpha": alpha,
        "delta": root ** (1 + alpha),
        "C": draw(fractions(10, 1)),
        "c_2": draw(fractions(10, 1, 5)),
    }


def in_construction(text, **values):
    return true(text, "proposition-5", replaced=("C", "c_2"), a=F(1, 4), **values)


@check(constructions(), fractions(16, 1, 4), twins=[{"factor": "99/100"}, {"weak": False}], examples=20)
def test_margin_of_the_construction(at, h_0, factor="1", weak=True):
    law, tie_free = (hypercube_family([1, -1] * 4, **at, h_0=rise) for rise in (0, h_0))
    assert all(F(1, 4) <= eta <= F(3, 4) for eta in law.eta)
    constant = law.margin_constant(at["alpha"], weak=weak)
    assert constant < math.inf
    assert in_construction(f"x == {factor}*C_M", x=constant, **at)
    assert in_construction("x <= max(C_M, y^(-alpha))", x=tie_free.margin_constant(at["alpha"]), y=h_0, **at)


@check(
    constructions(),
    st.sampled_from([8, 11, 16, 24]),
    twins=[{"on_gamma": "99/100"}, {"on_s": "101/100"}, {"on_level": "101/100"}, {"on_c_4": "1/2"}],
    examples=12,
)
def test_distances_in_the_construction(at, b, on_gamma="1", on_s="1", on_level="1", on_c_4="1"):
    # The opposite of a word is the farthest from it.
    family = [hypercube_family(signs, **at) for signs in [*code(b, EIGHTH), [-1] * b]]
    root = F(round(10 * at["delta"] ** (1 / (1 + at["alpha"]))), 10)
    pairs = list(combinations(family, 2))
    gamma_squared = max(squared_distance(*pair) for pair in pairs)
    s = min(law.distance(law.bayes_rule, other.bayes_rule) for law, other in pairs)
    assert in_construction(f"x <= {on_gamma}*C*c_2^2*y^(2 + alpha)", x=gamma_squared, y=root, **at)
    assert in_construction(f"x >= {on_s}*C*y^alpha/8", x=s, y=root, **at)
    # Half way to another law's Bayes rule, a rule has the excess risk lambda.
    half_way = min(law.excess_risk(other.bayes_rule) for law, other in pairs) / 2
    assert in_construction(f"x >= {on_level}*lambda_0*delta", x=half_way, **at)
    divergence = as_formula(kl(family[-1].outcomes, family[0].outcomes))
    assert in_construction(f"3*x <= {on_c_4}*c_4*(lambda_0*delta)^theta", x=divergence, **at)


def with_ties(m, eta):
    """The law, and how often ERM picks the rule 0 over the Bayes rule 1 at n = 1/m^2, a tie counting half."""
    law = FiniteDistribution([1 - m, m], [eta, 1])
    return law, F(vote_error(*votes(law, (0, 0), (1, 1)), n=m**-2).low)


@check(
    st.integers(10**4, 10**7).map(lambda k: F(1, k)) | st.just(F(1, 10**4)), twins=[{"eta": F(5001, 10000)}]
)
def test_ties_break_theorem_1(m, eta=HALF):
    law, probability = with_ties(m, eta)
    at = {"alpha": 3, "C_M": 8, "B": 1, "r": HALF, "n": m**-2, "lambda_": m, "x": probability}
    assert law.excess_risk((0, 0)) >= m
    assert true("lambda >= D*lambda_n", "theorem-1", "textbook", **at)
    assert true("x > 0.158 > 0.0015 > tail", "theorem-1", "textbook", **at)
    assert law.margin_constant(3, weak=True) <= 8 < law.margin_constant(3)
