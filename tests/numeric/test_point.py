import pytest
from flint import arb, ctx, fmpq

from derive.formula.text_reader import parse_expression as parse
from derive.numeric.point import Undecided, Undefined, decimal, value_at


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", fmpq(3, 10)),
        ("0^0", 1),
        ("0^(1/2)", 0),
        ("(-2)^(-3)", fmpq(-1, 8)),
        ("floor(-7/2) + ceil(-7/2)", -7),
        ("floor(pi) + ceil(e)", 6),
        ("binomial(3, 5)", 0),
        ("binomial(10^12, 2)", 10**12 * (10**12 - 1) // 2),
        ("factorial(20)", 2432902008176640000),
        ("min(3, 1/3, 2) + max(-1, abs(-2))", fmpq(7, 3)),
        ("sqrt(0)", 0),
    ],
)
def test_exact_values(text, expected):
    assert value_at(parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("1 + 0*log(0)", "log(0)"),
        ("(1/0)^0", "1/0"),
        ("0^(-1)", "0^(-1)"),
        ("0^(-pi)", "0^(-pi)"),
        ("(-8)^(1/3)", "(-8)^(1/3)"),
        ("(-1)^pi", "(-1)^pi"),
        ("sqrt(-1e-900)", "sqrt(-1e-900)"),
        ("gamma(-1/2)", "gamma(-1/2)"),
        ("factorial(1/2)", "factorial(1/2)"),
        ("binomial(3, -1)", "binomial(3, -1)"),
        ("min(0, log(1 - e))", "log(1 - e)"),
    ],
)
def test_undefined_part_is_named(text, part):
    with pytest.raises(Undefined) as raised:
        value_at(parse(text))
    assert raised.value.part is parse(part)


@pytest.mark.parametrize("text", ["9^9^9^9", "1/sin(pi)", "floor(log(27)/log(3))", "exp(exp(exp(10)))"])
def test_what_no_precision_settles_is_undecided(text):
    with pytest.raises(Undecided):
        value_at(parse(text))


def test_precision_rises_past_cancellation_and_is_restored():
    before = ctx.prec
    value = value_at(parse("(exp(x) - 1 - x)/x^2"), {"x": parse("1e-500")})
    assert abs(value - arb(0.5)) < 1e-15
    assert ctx.prec == before


@pytest.mark.parametrize(
    ("text", "down", "nearest", "up"),
    [
        ("2/3", "0.6666", "0.6667", "0.6667"),
        ("-pi", "-3.142", "-3.142", "-3.141"),
        ("100", "100", "100", "100"),
        ("0", "0", "0", "0"),
        ("0.99999", "0.9999", "1", "1"),
        ("sqrt(2)*1e-400", "1.414e-400", "1.414e-400", "1.415e-400"),
        ("factorial(10^12)", "1.403e11565705518103", "1.404e11565705518103", "1.404e11565705518103"),
    ],
)
def test_decimals_round_the_way_they_are_told(text, down, nearest, up):
    assert [decimal(parse(text), 4, way) for way in ("down", "nearest", "up")] == [down, nearest, up]
