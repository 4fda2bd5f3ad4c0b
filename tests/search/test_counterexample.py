import pytest

from derive import Claim, Verdict
from derive.formula.text_reader import parse_expression
from derive.kernel.witness import certify
from derive.search.counterexample import find_counterexample
from derive.search.testing import holds_at

KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
FALSE = {
    "sliver": Claim("1 - exp(-1e12*(x - 0.7371)^2) >= 1/2", "0 < x < 1"),
    "narrow well": Claim("1 + x/100 - 2*exp(-1e14*(x - sqrt(7))^2) > 0", "0 <= x <= 10"),
    "one pair of integers": Claim("x^2 - 13*y^2 != 1", ["1 <= y <= 200", "x >= 1"], ["x", "y"]),
    "near a tie of integers": Claim(
        "abs(x^3 - y^2) >= sqrt(x)/4", ["2 <= x <= 6000", "x^3 != y^2"], ["x", "y"]
    ),
    "two equations": Claim(
        "p*x^3 + (1 - p)*y^3 <= 5", ["0 < p < 1", "p*x + (1 - p)*y == 0", "p*x^2 + (1 - p)*y^2 == 1"]
    ),
    "valley": Claim("100*(y - x^2)^2 + (1.7 - x)^2 + 100*(z - y^2)^2 >= 1e-6"),
    "near an equality": Claim(f"{KL} >= 2.000001*(p - q)^2", ["0 < p < 1", "0 < q < 1"]),
    "cancellation": Claim("cosh(x) <= exp(0.49999999999*x^2)"),
    "below doubles": Claim("log(1/x) <= 1000", "0 < x < 1"),
    "window below doubles": Claim("sqrt(log(1/x))*x^(1/10000) <= 42.8", "0 < x < 1"),
    "beside an end": Claim("log(1/(1 - p)) <= 2000*p", "0 < p < 1"),
    "above doubles": Claim("log(log(n)) <= 10", "n >= 3", "n"),
    "too long to write out": Claim("n > 10^5000", "n >= 10^5000", "n"),
    "odd and huge": Claim("floor(n/2)*ceil(n/2) >= n^2/4", "n >= 10^20", "n"),
    "large factorial": Claim("binomial(n, k) <= (2.718*n/k)^k", "1 <= k <= n", ["n", "k"]),
    "irrational tie": Claim("x*log(x) > -1/e", "x > 0"),
    "tie on a curve": Claim("a*x + b/x > 2*sqrt(a*b)", ["a > 7", "b > 13", "0 < x < 0.37"]),
    "tie at an optimum": Claim("x^a*log(1/x) < 1/(e*a)", ["0 < x < 1", "0 < a < 0.03"]),
    "tie on a circle": Claim("x + y < sqrt(2)", "x^2 + y^2 == 1"),
    "sphere": Claim("x + 2*y + 3*z <= 3.7416", "x^2 + y^2 + z^2 == 1"),
    "unsolved equation": Claim("x <= 0.99", "x^3 + x == 2"),
    "thin hypothesis": Claim("x < 0.2", ["abs(sin(5*x)*exp(x) - 1.2) < 1e-9", "0 < x < 1"]),
    "chain": Claim("0 <= x^2 <= x <= 2", "0 <= x <= 1.000001"),
    "unused let": Claim("x > 0", let="t = y + 1"),
}
UNDEFINED = {
    "1/(7*x - 3*y - 1)^2": ["x > 5", "y > 5"],
    "1/(x^2 - 3*x + 1)^2": ["0 < x < 3"],
    "sqrt(exp(x) - 1 - x - 0.50001*x^2)": ["x > 0"],
    "(1 - x*y)^a": ["0 < x < 1", "0 < y < 1.00001", "a > 0"],
    "sqrt(1000 - log(x))": ["x >= 1"],
}


@pytest.mark.parametrize("claim", FALSE.values(), ids=FALSE)
def test_hard_false_claims_are_refuted(claim):
    result = find_counterexample(claim, 60, 0, thorough=True)
    assert result.verdict == Verdict.REFUTED
    printed = {name: parse_expression(str(value)) for name, value in result.witness.items()}
    assert tuple(printed) == claim.variables
    assert certify(claim, printed)
    assert not holds_at(claim, printed)


@pytest.mark.parametrize(("formula", "given"), UNDEFINED.items())
def test_edges_of_definedness_are_found(formula, given):
    result = find_counterexample(Claim(f"{formula} >= 0", given), 60, 0, thorough=True)
    assert (result.verdict, result.undefined) == (Verdict.UNDEFINED, parse_expression(formula))


@pytest.mark.parametrize(
    ("claim", "witness", "sides"),
    [
        (Claim("x^2 >= x", "x > 0"), {"x": "1/2"}, ("0.25", "0.5")),
        (Claim("exp(x) > 1 + x"), {"x": "0"}, ("1", "1")),
        (Claim("x <= 1e6", "x > 0"), {"x": "2e6"}, ("2000000", "1000000")),
        (Claim("1 + x <= 1", "x == 1e-9"), {"x": "1e-9"}, ("1.000000001", "1")),
        (Claim("x^2 < 2", "0 <= x <= sqrt(2)"), {"x": "sqrt(2)"}, ("2", "2")),
        (Claim("pi <= 3.14"), {}, ("3.14159", "3.14")),
    ],
)
def test_witness_is_what_a_person_would_write(claim, witness, sides):
    result = find_counterexample(claim, 60, 0, thorough=False)
    assert {name: str(value) for name, value in result.witness.items()} == witness
    assert result.sides == sides


@pytest.mark.parametrize(
    "claim",
    [
        Claim(f"{KL} >= 2*(p - q)^2", ["0 < p < 1", "0 < q < 1"]),
        Claim("1 + exp(-x) > 1"),
        Claim("(-1)^n <= 1", integer="n"),
        Claim("x < 0", ["x > 1", "x^2 < 1"]),
        Claim("9^9^9^9 > factorial(10^12)"),
        Claim("x^x^x^x^x > 0", "x > 0"),
        Claim("x <= y", "abs(1 + " * 45 + "x" + ")" * 45 + " <= y"),
    ],
)
def test_true_claims_survive(claim):
    assert find_counterexample(claim, 0.4, 0, thorough=True) is None
