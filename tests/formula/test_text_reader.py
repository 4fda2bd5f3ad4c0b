from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from derive import InputError
from derive.formula.limits import MAX_CHARACTERS, MAX_DEPTH
from derive.formula.text_reader import parse_expression, parse_relation
from derive.formula.tree import number, variable
from derive.numeric.point import value_at


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("0 ≤ α − λ ≥ 2×x·y", "0 <= alpha - lambda >= 2*x*y"),
        ("√x + √(1+x) ≠ x²", "sqrt(x) + sqrt(1 + x) != x^2"),
        ("x⁻¹ ⩽ ε", "x^(-1) <= epsilon"),
        ("ln(x) = x**2", "log(x) == x^2"),
        ("2x < 2(x+1)", "2*x < 2*(x + 1)"),
        ("(x+1)(x-1) < 2x^2", "(x + 1)*(x - 1) < 2*x^2"),
        ("0 < x < inf", "0 < x"),
        ("-inf < x <= 1", "x <= 1"),
        ("∞ > x > 0", "x > 0"),
        ("log2(x) < log10(x) + log(x, 3)", "log(x)/log(2) < log(x)/log(10) + log(x)/log(3)"),
        ("||x| - |y|| <= |x - y|", "abs(abs(x) - abs(y)) <= abs(x - y)"),
        ("n! >= 2^-n", "factorial(n) >= 2^(-n)"),
        ("n!=3", "n != 3"),
        ("n! != m!", "factorial(n) != factorial(m)"),
        ("Γ(x) < gamma(gamma) + gamma_function(γ)", "gamma(x) < gamma(gamma) + gamma(gamma)"),
        ("pᵢ*xᵢ < ϖ + αₙ", "p_i*x_i < varpi + alpha_n"),
        ("2e - 3 < 2e-3 + 1e−3 + 2e-x + 11e", "2*e - 3 < 0.002 + 0.001 + 2*e - x + 11*e"),
        ("|x|(1 + y) + |z| < 2|y| + |x|²", "abs(x)*(1 + y) + abs(z) < 2*abs(y) + abs(x)^2"),
        ("\ufeff x\u00a0<\r\n 1 ", "x < 1"),
        ("max(0,5) > .5", "max(0, 5) > 0.5"),
    ],
)
def test_input_as_it_is_typed(typed, plain):
    assert parse_relation(typed) == parse_relation(plain)


@pytest.mark.parametrize(
    ("text", "value"),
    [("-2^2", -4), ("2^2^3", 256), ("8/4/2", 1), ("8/4*2", 4), ("5 - 2 - 1", 2), ("2*-3", -6), ("4^-1*8", 2)],
)
def test_precedence(text, value):
    assert value_at(parse_expression(text)) == value


def test_decimals_are_exact():
    assert parse_expression("0.1") is number(Fraction(1, 10))
    assert parse_expression("1e-400") is number(Fraction(1, 10**400))


@pytest.mark.parametrize("name", ["lambda", "beta", "gamma", "N", "S", "E", "I", "O", "Q", "C_M", "c'"])
def test_a_name_is_a_variable_unless_it_is_called(name):
    assert parse_expression(name) is variable(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x < 0,5", "column 5: '0,5' has a comma"),
        ("max(x, 0,5) > 0", "column 8: '0,5' has a comma"),
        ("1 + lgo(x) < x", "column 5: unknown function 'lgo'.*did you mean 'log'"),
        ("x(1 - x) < 1", "column 1: unknown function 'x'"),
        ("γ(1−γ) ≥ 1", r"column 1: 'γ' is not a function; write a product as γ\*\(...\)$"),
        ("2𝛾(1 + x) ≥ 1", "column 2: '𝛾' is not a function"),
        ("β(1−β) ≤ 1/4", r"product as β\*\(...\)$"),
        ("n!=n*(n-1)!", "column 2: '!=' may be a factorial and '=', or 'not equal'"),
        ("eˣ > 0", "column 1: 'eˣ' has a raised letter"),
        ("2ᵏ > 0", "column 2: .* raised letter"),
        ("θ < ϑ", "column 5: .* one name or two"),
        ("1e-x < 1", "column 1: '1e' may hold a power of ten or the constant e"),
        ("x < 1e^-3", "column 5: '1e' may"),
        ("2e-3x < 1", "'2e-3x' may"),
        ("2.5e -3 < 1", "'2.5e -3' may"),
        ("2e−1 < 1", "'2e−1' may"),
        ("n < 1_000", "column 5: '1_000' is not a number"),
        ("n < max(1,000)", "'1,000' has a comma"),
        ("n < 1.5x10^3", "a name or a times sign"),
        ("|2|x-1|-1| >= 0", "column 3: these bars pair up in two ways"),
        ("|x|y|z| >= 0", "column 3: these bars pair up in two ways"),
        ("y|z| >= 0", r"column 2: an operator is missing before '\|'"),
        ("⟦x⟧ >= 0", "column 1: unexpected character '⟦'"),
        ("1/2x < 1", "column 3: a/bc may mean"),
        ("x y < 1", "column 3: an operator is missing"),
        ("log x < 1", "column 1: write log"),
        ("αβ < 1", "column 1: .*one name or a product"),
        ("(x + 1 < 2", "column 8: unexpected '<'"),
        ("1 < (x + 1", r"column 11: a '\)' is missing"),
        ("x <", "column 4: the formula ends too early"),
        ("x # 1", "column 3: unexpected character '#'"),
        ("exp(x, y) > 0", "column 1: exp takes 1"),
        ("min(x) > 0", "column 1: min takes at least 2"),
        ("x + 1", "expected a relation"),
        ("x + inf > 0", "inf may only be an open end"),
        ("x > inf", "inf may only be an open end"),
        ("__import__('os') > 0", "column 12: unexpected character"),
    ],
)
def test_errors_name_cause_and_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_relation(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(" * 100_000 + "x" + ")" * 100_000, "longer than"),
        ("x+" * MAX_CHARACTERS + "x", "longer than"),
        ("exp(" * (MAX_DEPTH + 1) + "x" + ")" * (MAX_DEPTH + 1), "nests more than"),
        ("-" * 10_000 + "x", "nests more than"),
        ("x^" * 10_000 + "x", "nests more than"),
        ("x/" * 10_000 + "x", "nests more than"),
        ("1e999999999999", "digits"),
        ("9" * 5000, "digits"),
    ],
    ids=lambda value: value[:8],
)
def test_limits_refuse_clearly(text, message):
    with pytest.raises(InputError, match=message):
        parse_expression(text)


def test_fuzzed_text_is_read_faithfully_or_refused():
    pieces = [
        *"xyα2e0.,()()|+-−*/^!<=≤√²⁻₁½'_ \n∞ⅷ٣𝛼\x00\ud800",
        "log(",
        "max(",
        "inf",
        "1e",
        "**",
        "pi",
        " < ",
    ]
    random, read = Random(0), 0
    for _ in range(20_000):
        text = "".join(random.choices(pieces, k=random.randint(1, 6))) + random.choice(["", " < 1"])
        relation = None
        with suppress(InputError):
            relation = parse_relation(text)
        if relation:
            read += 1
            assert parse_relation(str(relation)) == relation, text
    assert read > 500
