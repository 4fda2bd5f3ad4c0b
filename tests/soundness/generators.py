"""Random formulas and claims, and near misses of true claims."""

import os
from contextlib import suppress
from fractions import Fraction
from functools import cache

from derive.formula.claim import Claim
from derive.formula.text_reader import parse_expression, parse_relation
from derive.formula.tree import (
    UNARY_FUNCTIONS,
    Expr,
    Relation,
    call,
    rational,
    replace,
    subexpressions,
    variable,
)
from derive.numeric.interval import INF, MINUS_INF, Interval, exact
from tests.soundness import oracle

_expression, _relation = cache(parse_expression), cache(parse_relation)

CONSTANTS = "0 1 1 1 2 2 3 4 1/2 1/3 3/2 -1 -2 e pi".split()  # noqa: SIM905
EXPONENTS = "2 2 2 3 4 -1 -1 -2 0 1/2 1/2 -1/2 1/3 2/3 3/2".split()  # noqa: SIM905
COMMON_FUNCTIONS = ("exp", "log", "sqrt", "abs")
RANGES = (
    "x > 0", "x > 0", "x >= 0", "x >= 0", "x >= 1", "x > 1", "0 < x < 1", "0 <= x <= 1", "0 < x <= 1",
    "x < 0", "x <= 0", "x != 0", "-1 <= x <= 1", "x > -1", "1 <= x <= 4", "-2 <= x < 0", "0 < x <= 1/2",
    "x^2 <= 4",
)  # fmt: skip
COUPLINGS = ("x <= y", "x < y", "x*y <= 1", "x + y <= 1", "x*y > 0", "abs(x) <= y", "x != y", "y == 2*x")

# "show | given; given", in which n and k are integers.
TRUE_CLAIMS = (
    "exp(x) >= 1 + x",
    "exp(x) > 1 + x | x != 0",
    "exp(x) <= 1 + x + x^2 | x <= 1",
    "exp(-x) <= 1 - x/2 | 0 <= x <= 1",
    "exp(-x) < 1/x | x > 0",
    "log(x) <= x - 1 | x > 0",
    "log(1 + x) >= x/(1 + x) | x > -1",
    "log(1 + x) >= x - x^2/2 | x >= 0",
    "x*log(x) >= x - 1 | x > 0",
    "x*log(x) < 0 | 0 < x < 1",
    "log(x) <= x^a/a | x > 0; a > 0",
    "log(x) < sqrt(x) | x > 0",
    "(1 + x)*log(1 + x) - x >= x^2/(2 + 2*x/3) | x >= 0",
    "x^a <= 1 | 0 <= x <= 1; a >= 0",
    "x^a <= x^b | x >= 1; a <= b",
    "x^a <= 1 + a*(x - 1) | x >= 0; 0 < a <= 1",
    "(x + y)^a <= x^a + y^a | x >= 0; y >= 0; 0 < a <= 1",
    "(x*y)^a == x^a*y^a | x > 0; y > 0",
    "x^x >= x | x > 0",
    "(1 - x)^n <= exp(-n*x) | 0 <= x <= 1; n >= 0",
    "(1 + x)^n >= 1 + n*x | x >= -1; n >= 0",
    "(1 + 1/n)^n < e | n >= 1",
    "2^n >= n + 1 | n >= 0",
    "n^2 >= n",
    "(-1)^n <= 1",
    "factorial(n) >= 2^(n - 1) | n >= 1",
    "binomial(n, k) <= 2^n | 0 <= k <= n",
    "gamma(x + 1) == x*gamma(x) | x > 0",
    "floor(x) > x/2 | x >= 1",
    "ceil(x) <= 2*x | x >= 1/2",
    "floor(x + n) == floor(x) + n",
    "ceil(n/k) <= (n + k - 1)/k | k >= 1",
    "n/2 >= k/2 + 1/2 | n > k",
    "floor(x) + floor(x + 1/2) == floor(2*x)",
    "gamma(x + y) <= x^y*gamma(x) | x > 0; 0 <= y <= 1",
    "sin(2*x) == 2*sin(x)*cos(x)",
    "sqrt(x*y) <= (x + y)/2 | x >= 0; y >= 0",
    "sqrt(x + y) <= sqrt(x) + sqrt(y) | x >= 0; y >= 0",
    "sqrt(x^2*y) == x*sqrt(y) | x >= 0; y >= 0",
    "log(x^2) == 2*log(x) | x > 0",
    "log(x*y) == log(x) + log(y) | x > 0; y > 0",
    "x + 1/x >= 2 | x > 0",
    "x/(1 + x) < 1 | x > -1",
    "1/x >= 1/y | 0 < x <= y",
    "(x^2 - 1)/(x - 1) == x + 1 | x != 1",
    "x*(1 - x) <= 1/4",
    "a*x - x^2 <= a^2/4",
    "x*y <= x*log(x) - x + exp(y) | x > 0",
    "abs(x + y) <= abs(x) + abs(y)",
    "max(x, y) <= x + y | x >= 0; y >= 0",
    "min(x, 1) <= 2*x/(1 + x) | x >= 0",
    "sin(x) <= x | x >= 0",
    "sin(x) > 0 | 0 < x < pi",
    "cos(x) >= 1 - x^2/2",
    "tan(x) >= x | 0 <= x < pi/2",
    "atan(x) < pi/2",
    "tanh(x) <= x | x >= 0",
    "cosh(x) <= exp(x^2/2)",
    "sinh(x) > x | x > 0",
    "erfc(x) <= exp(-x^2) | x >= 0",
    "erf(x) <= 2*x/sqrt(pi) | x >= 0",
)
_SWAPS = {
    "exp": "cosh", "log": "sqrt", "sqrt": "abs", "abs": "neg", "floor": "ceil", "ceil": "floor", "min": "max",
    "max": "min", "sin": "tan", "cos": "sin", "tan": "sin", "tanh": "sinh", "sinh": "tanh", "erf": "erfc",
    "neg": "abs", "add": "mul", "mul": "add", "div": "mul",
}  # fmt: skip
_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "<", "!=": ">="}


def claim_of(show, given=()):
    """The claim in which n and k are integers."""
    plain = Claim(show, given)
    return Claim(plain.show, plain.given, [name for name in plain.variables if name in ("n", "k")])


@cache
def written_claim(text):
    show, _, given = text.partition(" | ")
    return claim_of(show, given.split("; ") if given else ())


def formula(random, names, depth, functions=UNARY_FUNCTIONS):
    def part():
        return formula(random, names, depth - random.choice((1, 1, 2)), functions)

    if depth <= 0:
        return (
            variable(random.choice(names)) if random.random() < 0.7 else _expression(random.choice(CONSTANTS))
        )
    kind = random.choices(
        ("add", "subtract", "mul", "div", "root", "pow", "common", "any", "min", "max", "binomial"),
        (8, 8, 12, 6, 12, 5, 14, 6, 1, 1, 0.3 * ("factorial" in functions)),
    )[0]
    match kind:
        case "subtract":
            return part() - part()
        case "root":
            return part() ** _expression(random.choice(EXPONENTS))
        case "common" | "any":
            return call(random.choice(COMMON_FUNCTIONS if kind == "common" else functions), part())
    return call(kind, part(), part())


def hypotheses(random, names):
    given = [
        _relation(random.choice(RANGES)).replace({variable("x"): variable(name)})
        for name in names
        if random.random() < 0.85
    ]
    if len(names) > 1 and random.random() < 0.3:
        pair = dict(zip(map(variable, "xy"), map(variable, random.sample(names, 2)), strict=True))
        given.append(_relation(random.choice(COUPLINGS)).replace(pair))
    if random.random() < 0.15:
        given.append(random_relation(random, names, 2))
    return given


def random_names(random):
    return random.choice((["x"], ["x"], ["x", "y"], ["x", "y"], ["x", "n"], ["n"], ["x", "y", "n"]))


def random_relation(random, names, depth):
    operator = random.choice(("<", "<=", "<=", ">", ">=", ">=", ">=", "==", "!="))
    return Relation.of(
        formula(random, names, depth), operator, formula(random, names, random.randrange(depth))
    )


def random_claim(random):
    names = random_names(random)
    return claim_of(random_relation(random, names, random.choice((2, 2, 3))), hypotheses(random, names))


def touching_claim(random):
    """That a formula exceeds the least of its values at some admissible points: false, but only just."""
    while True:
        names = random_names(random)
        height, given = formula(random, names, random.choice((2, 2, 3))), hypotheses(random, names)
        found = []
        for point in oracle.points_of_claim(claim_of(Relation.of(height, ">", height), given), random, 16):
            with suppress(oracle.Undefined, oracle.Unsure):
                found.append((oracle.real(oracle.value(height, point)), point))
        if found and height.variables:
            _, lowest = min(found, key=lambda pair: pair[0])
            least = replace(height, {variable(name): rational(x) for name, x in lowest.items()})
            show = (">", least) if random.random() < 0.6 else (">=", least + Fraction(1, 10**9))
            return claim_of(Relation.of(height, *show), given)


def _mutated(random, relation):
    if random.random() < 0.35:
        operators = list(relation.operators)
        index = random.randrange(len(operators))
        operators[index] = _STRICTNESS[operators[index]]
        return Relation(relation.sides, tuple(operators))
    index = random.randrange(len(relation.sides))
    side = relation.sides[index]
    node = random.choice(list(subexpressions(side)))
    nudge = rational(random.choice((1, -1)) * Fraction(1, random.choice((1, 2, 10, 1000, 10**12))))
    changes = [node + nudge, node * (nudge + 1), -node, call("sqrt", node) ** 2, call("sqrt", node**2)]
    changes += [call("exp", call("log", node)), node * node / node]
    if node.op in _SWAPS:
        changes += [Expr(_SWAPS[node.op], node.args)] * 3
    changed = replace(side, {node: random.choice(changes)})
    return Relation((*relation.sides[:index], changed, *relation.sides[index + 1 :]), relation.operators)


def mutant(random):
    """A true claim with one small change to a constant, strictness, function, hypothesis or variable."""
    claim = written_claim(random.choice(TRUE_CLAIMS))
    show, given, dice = claim.show, list(claim.given), random.random()
    if dice < 0.1 and given:
        del given[random.randrange(len(given))]
    elif dice < 0.45 and given:
        index = random.randrange(len(given))
        given[index] = _mutated(random, given[index])
    elif dice < 0.6:
        change = {variable(random.choice(claim.variables)): formula(random, ["x", "n"], 1)}
        show, given = show.replace(change), [g.replace(change) if random.random() < 0.8 else g for g in given]
    else:
        show = _mutated(random, show)
    return claim_of(show, given)


_ENDS = "0 0 0 1 1 2 3 4 1/2 1/4 1/3 3/2 1461/1000 157/100 11/7 22/7 9 100 1e4 1e-9 1e-400 1e30"


def random_span(random):
    """A wide, tiny, signed, open or infinite interval, and some of its members."""
    low, high = sorted(
        random.choice((1, 1, -1)) * Fraction(end) for end in random.choices(_ENDS.split(), k=2)
    )
    if random.random() < 0.3:
        high = low + Fraction(random.choice(("0", "1e-20", "1e-3", "1/4", "1")))
    shares = (0, 1, Fraction(1, 2), Fraction(random.random()), Fraction(1, 10**12), 1 - Fraction(1, 10**12))
    members = [low + share * (high - low) for share in shares] + [
        Fraction(k) for k in (0, 1, -1, 2, int(high))
    ]
    span = Interval(exact(low), exact(high), *(low < high and random.random() < 0.4 for _ in "()"))
    if random.random() < 0.15:
        span, members = span._replace(high=INF), [*members, high + 1, high + 1000]
    if random.random() < 0.15:
        span, members = span._replace(low=MINUS_INF), [*members, low - 1, low - 1000]
    return span, [x for x in members if oracle.contains(span, x)]


def seeds(count):
    """`count` seeds, or for a long run SOUNDNESS_SCALE times as many."""
    return range(count * int(os.environ.get("SOUNDNESS_SCALE", "1")))
