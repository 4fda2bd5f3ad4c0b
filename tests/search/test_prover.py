import json
from pathlib import Path

import pytest

from derive import Claim, Verdict
from derive.kernel.proof import RULES, verify
from derive.search.decide import decide
from derive.search.explain import explain
from derive.search.partial import proved_part
from derive.search.prover import ProofSearch, find_proof

SECONDS = 60
SAVED = sorted((Path(__file__).parent / "saved").glob("*.json"))
KL = "kl = p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
UNIT = ["0 < p < 1", "0 < q < 1"]

TRUE = {
    "identity": Claim("n^(a/(1 + a))*n^(1/(1 + a)) == n", ["n > 0", "a > 0"]),
    "coefficient-beside-its-root": Claim("sqrt(2 + 2*sqrt(2)*x + x^2) == sqrt(2) + x", "x > 0"),
    "polynomial": Claim("(v + u^2)/(t + u)^2 >= v/(v + t^2)", ["t > 0", "v > 0", "u >= 0"]),
    "coefficients": Claim("(x + y)^3 >= x^2 + 2*x*y + 3", ["x >= 1", "y >= 1"]),
    "pinsker": Claim("kl >= 2*(p - q)^2", UNIT, let=KL),
    "bennett": Claim("(1 + u)*log(1 + u) - u >= u^2/(2 + 2*u/3)", "u >= 0"),
    "logs": Claim("H*(1 - r)^n <= d", ["0 < r < 1", "0 < d < 1", "H >= 1", "n >= log(H/d)/r"]),
    "curved-boundary": Claim("x^d >= 8", ["x >= 8^(1/d)", "d >= 1"], "d"),
    "young": Claim("a*b <= a^p/p + b^q/q", ["a >= 0", "b >= 0", "p > 1"], let="q = p/(p - 1)"),
    "jensen": Claim(
        "-p*log(p) - q*log(q) - r*log(r) <= log(3)", ["p > 0", "q > 0", "r > 0"], let="r = 1 - p - q"
    ),
    "concave": Claim("sin(x) >= 2*x/pi", "0 <= x <= pi/2"),
    "tangency": Claim("sin(x) <= x - x^3/6 + x^5/120", "x >= 0"),
    "limit-at-infinity": Claim("erfc(x) <= exp(-x^2)", "x >= 0"),
    "cancelling-infinities": Claim("log(1 + exp(x)) - x >= 1/(1 + exp(x))"),
    "rounding": Claim("K*m + T/sqrt(m) <= 3*K^(1/3)*T^(2/3)", "1 <= K <= T", let="m = ceil((T/K)^(2/3))"),
    "kinks": Claim("log(exp(a) + exp(b)) <= max(a, b) + log(2)"),
    "roots": Claim("sqrt(log(x + 2*y)) >= sqrt(log(x + y))", ["x >= 1", "y >= 0"]),
    "small-integers": Claim("n^(1/n) <= 3^(1/3)", "n >= 1", "n"),
    "parity": Claim("x^(2*n + 1) < 0", ["n >= 0", "x < 0"], "n"),
    "stirling": Claim("binomial(2*n, n) <= 4^n/sqrt(pi*n)", "n >= 1", "n"),
    "huge-factorial": Claim("factorial(10^12) > 1"),
    "bisection": Claim("x*erfc(-x/sqrt(2))/2 >= -0.17"),
    "repeated-part": Claim(
        "p <= q + sqrt(2*q*B) + 2*B",
        ["0 < q < p < 1", "K >= 0", "m >= 2", "q*log(q/p) + (1 - q)*log((1 - q)/(1 - p)) <= B"],
        let="B = (K + log(m))/(m - 1)",
    ),
    "ceiling-of-a-quotient": Claim("ceil(a/b) <= (a + b - 1)/b", "b >= 1", ["a", "b"]),
    "remainders": Claim("floor(x) + floor(x + 1/3) + floor(x + 2/3) == floor(3*x)"),
    "rounded-exponent": Claim("x <= c^ceil(log(x)/log(c)) < c*x", ["x > 0", "c > 1"]),
    "product-as-base": Claim("(g*(1 - t)/(1 - g*t))^(2*n) < 1", ["0 <= t <= 1", "0 <= g < 1", "n >= 1"]),
    "angle-sum": Claim("cos(3*x) == 4*cos(x)^3 - 3*cos(x)"),
    "gamma-chord": Claim("x^(1 - s) < gamma(x + 1)/gamma(x + s)", ["x > 0", "0 < s < 1"]),
    "stepwise": Claim("binomial(n, k) >= (n/k)^k", "1 <= k <= n", ["n", "k"]),
    "not-equal": Claim("exp(x) != 1 + x", "x != 0"),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved_saved_and_told(name):
    proof = find_proof(TRUE[name], SECONDS)
    assert proof
    assert verify(json.loads(json.dumps(proof.to_json()))).claim.show == TRUE[name].show
    assert all(str(line).endswith(".") for line in explain(proof))


@pytest.mark.parametrize(
    "claim",
    [
        Claim("kl >= 2.01*(p - q)^2", UNIT, let=KL),
        Claim("exp(x) > 1 + x"),
        Claim("x/x == 1"),
        Claim("sqrt(2 + 2*sqrt(2)*x + x^2) == sqrt(2 + sqrt(2)*x + x^2)", "x > 0"),
        Claim("n^(1/n) <= 3^(1/3)", "n >= 1"),
        Claim("ceil(a/b) <= (a + b - 1)/b", "b >= 1", "b"),
        Claim("ceil(a/b) <= (a + b - 2)/b", "b >= 1", ["a", "b"]),
        Claim("n/2 >= 1", "n/2 > 0", "n"),
        Claim("sqrt(n) >= 2", "sqrt(n) > 1", "n"),
        Claim("x^(1 - s) < gamma(x + 1)/gamma(x + s)", ["x > 0", "0 < s <= 1"]),
    ],
    ids=str,
)
def test_a_near_miss_is_not_proved_even_without_the_sampling_filter(claim):
    assert ProofSearch(claim, sampling_filter=False).run(0.5) is None


@pytest.mark.parametrize(
    "claim, verdict",
    [
        (Claim("log(x) <= x - 1", "x > 0"), Verdict.PROVED),
        (Claim("log(x) < x - 1", "x > 0"), Verdict.REFUTED),
        (Claim("log(x) <= x - 1", "x >= 0"), Verdict.UNDEFINED),
        (Claim("x > 0", ["x > 2", "exp(x) < 1 + x"]), Verdict.VACUOUS),
        (Claim("n > 5", ["n <= 0", "1/(1 + n) >= e"], "n"), Verdict.VACUOUS),
        (Claim("1 > 2", "2 > 3"), Verdict.VACUOUS),
        (Claim("m >= 2*n", ["n >= 1", "m >= 1", "n*(n + 1) == m^2"], ["n", "m"]), Verdict.VACUOUS),
    ],
)
def test_verdicts(claim, verdict):
    assert decide(claim, SECONDS).verdict == verdict


def test_a_claim_beyond_the_rules_is_tested_with_its_open_goal():
    result = decide(Claim("gamma(x)*gamma(1 - x) >= pi", "0 < x < 1"), 5)
    assert result.verdict == Verdict.TESTED
    assert result.points > 0
    assert "gamma" in result.open_goal


def test_the_proved_part_leaves_out_where_the_claim_fails():
    parts = proved_part(Claim("x^2 >= 1", "0 <= x <= 10"), None, SECONDS, 0)
    assert parts
    assert all(part.startswith("x >= ") for part in parts)


def rules_of(proof):
    return {step["rule"] for step in proof.to_json()["steps"]}


def test_hints_are_followed():
    lemma = Claim("kl >= 2*(p - q)^2", UNIT, let=KL, name="pinsker")
    used = Claim("abs(p - q) <= sqrt(c/2)", [*UNIT, "kl <= c"], let=KL, use=[lemma])
    assert "use" in rules_of(find_proof(used, SECONDS))
    split = Claim("x*erfc(-x/sqrt(2))/2 >= -0.17", split="x >= -3")
    assert str(explain(find_proof(split, SECONDS))[0]) == "Case x >= -3."
    substituted = Claim("x - 1 >= log(x)", "x > 0", substitute="x = exp(t)")
    assert "rewrite" in rules_of(find_proof(substituted, SECONDS))


def test_a_false_hint_proves_nothing():
    false_lemma = Claim("exp(x) >= 2 + x", name="false")
    assert find_proof(Claim("exp(y) >= 1.5 + y", use=[false_lemma]), 1) is None


def test_a_proof_reads_as_mathematics():
    lines = explain(find_proof(Claim("log(x) <= x - 1", "x > 0"), SECONDS))
    assert [str(line) for line in lines[:2]] == [
        "The gap's derivative in x has the sign of x - 1, so the gap is least at x = 1.",
        "There, the two sides are equal.",
    ]


def test_proofs_saved_in_format_1_still_replay_and_cover_every_rule():
    proofs = [verify(json.loads(path.read_text())) for path in SAVED]
    assert set().union(*map(rules_of, proofs)) == set(RULES)
