import pickle

import pytest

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
