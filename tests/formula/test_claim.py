import pickle
from decimal import Decimal

import numpy as np
import pytest
import sympy

from derive import Claim, InputError


def test_a_single_string_stands_for_a_list():
    assert Claim("t > n", "n > 0", "n", "t = 2*n") == Claim("t > n", ["n > 0"], ["n"], ["t = 2*n"])


def test_lets_are_written_out_but_kept():
    claim = Claim("b > 0", "a > 1", let=["a = x + 1", "b = a^2", "unused = y"])
    assert (str(claim.show), str(claim.conclusion)) == ("b > 0", "(x + 1)^2 > 0")
    assert [str(hypothesis) for hypothesis in claim.hypotheses] == ["x + 1 > 1"]
    assert claim.variables == ("x", "y")


def test_a_claim_is_a_value():
    claim = Claim("n^2 >= n", "n >= 0", "n", name="square")
    assert pickle.loads(pickle.dumps(claim)) == claim
    assert str(claim) == "n^2 >= n for n >= 0, n an integer"
    with pytest.raises(AttributeError):
        claim.name = "other"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"given": ["x > 0", "x <"]}, "given 2: column 4"),
        ({"let": ["a = b", "b = a"]}, "let 1: 'a' is circular"),
        ({"let": "x = x + 1"}, "circular"),
        ({"let": ["a = 1", "a = 2"]}, "let 2: 'a' is defined twice"),
        ({"let": "a < 1"}, "name = formula"),
        ({"let": "pi = 3"}, "'pi' is reserved"),
        ({"integer": "X"}, "integer: 'X' is in no formula; did you mean 'x'"),
        ({"integer": "x", "let": "x = 2"}, "defined by a let"),
        ({"given": [3]}, "given 1"),
        ({"given": None}, "given"),
        ({"let": ["a0 = x", *(f"a{i + 1} = a{i}*a{i}" for i in range(40))]}, "once written out"),
    ],
)
def test_errors_name_cause_and_place(arguments, message):
    with pytest.raises(InputError, match=message):
        Claim("x > 0", **arguments)


@pytest.mark.parametrize(
    ("assumptions", "conditions"),
    [
        ({}, ""),
        ({"real": True}, ""),
        ({"positive": True}, " for x > 0"),
        ({"positive": False}, " for x <= 0"),
        ({"nonzero": True}, " for x != 0"),
        ({"integer": True, "nonnegative": True}, " for x >= 0, x an integer"),
        ({"even": True}, " for floor(x/2) == x/2, x an integer"),
        ({"odd": True, "negative": True}, " for x < 0, floor(x/2) < x/2, x an integer"),
    ],
)
def test_what_a_sympy_symbol_assumes_is_a_hypothesis(assumptions, conditions):
    x = sympy.Symbol("x", **assumptions)
    assert str(Claim(sympy.Ge(sympy.atan(x), 1, evaluate=False))) == f"atan(x) >= 1{conditions}"


def test_assumptions_come_from_hypotheses_and_lets_and_are_stated_once():
    x, k = sympy.Symbol("x", positive=True), sympy.Symbol("k", integer=True)
    assert str(Claim("x < 3", (h for h in [x < 2, "x > 0"]))) == "x < 3 for x < 2, x > 0"
    assert str(Claim("k > 0", let={k: 2 * x})) == "k > 0 for floor(k) == k, x > 0, where k = 2*x"


@pytest.mark.parametrize(
    ("assumptions", "message"),
    [
        ({"prime": True}, "prime=True"),
        ({"rational": True}, "rational=True"),
        ({"imaginary": True}, "not real"),
    ],
)
def test_an_assumption_is_never_dropped(assumptions, message):
    with pytest.raises(InputError, match=message):
        Claim("y > 0", let={"y": sympy.Symbol("x", **assumptions)})


def test_two_symbols_of_one_name_are_refused():
    with pytest.raises(InputError, match="both named 'x'"):
        Claim(sympy.Symbol("x") > 1, sympy.Symbol("x", positive=True) > 2)


@pytest.mark.parametrize("given", ["x > 1, y > 2", "x > 1 and y > 2", "x > y and y > 2", "x, y > 0"])
def test_two_hypotheses_in_one_string_get_advice(given):
    with pytest.raises(InputError, match="separately"):
        Claim("x > 0", given)


@pytest.mark.parametrize("show", ["Γ(1 + x) > 0", "Gamma(1 + x) > 0", r"\Gamma\left(1 + x\right) > 0"])
def test_a_capital_gamma_is_not_both_variable_and_function(show):
    assert str(Claim(show).show) == "gamma(1 + x) > 0"
    with pytest.raises(InputError, match="a product or the gamma function"):
        Claim(show, given="Γ > 0")


@pytest.mark.parametrize(
    ("value", "text"),
    [(np.int64(-3), "-3"), (np.uint8(7), "7"), (np.float32(0.1), "0.1"), (Decimal("1E-7"), "1e-7")],
)
def test_numbers_of_other_types_are_read_as_they_print(value, text):
    assert Claim("x < k", let={"k": value}) == Claim("x < k", let={"k": text})


@pytest.mark.parametrize("value", [float("nan"), np.float32("nan"), Decimal("Infinity")])
def test_what_is_no_number_does_not_become_a_variable(value):
    with pytest.raises(InputError, match="finite number"):
        Claim("x < k", let={"k": value})
