import pytest

from derive import Claim, InputError
from derive.paper.settings import apply_to_claim, read_settings


@pytest.mark.parametrize(
    ("typed", "hypotheses"),
    [
        ("a=1/20", ["a == 1/20"]),
        ("a = 1/2..4", ["1/2 <= a <= 4"]),
        ("α=0.5..1e3", ["0.5 <= alpha <= 1000"]),
        ("a=0<..<1", ["0 < a < 1"]),
        ("a=1..inf", ["a >= 1"]),
        ("a=0<..", ["a > 0"]),
        ("a=-inf..-1", ["a <= -1"]),
        ("a=-inf..inf", []),
        ("a=2..4/2", ["a == 2"]),
        ("k=2/a", ["k == 2/a"]),
    ],
)
def test_a_setting_reads_as_its_hypotheses(typed, hypotheses):
    (setting,) = read_settings([typed]).values()
    assert list(map(str, setting.relations)) == hypotheses
    assert read_settings([str(setting)]) == {setting.name: setting}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("a", "expected NAME=VALUE"),
        ("a=", "expected NAME=VALUE"),
        ("2=3", "not a name"),
        ("e=3", "reserved"),
        ("a=4..1", "empty"),
        ("a=1<..1", "empty"),
        ("a=1...2", "LOW..HIGH"),
        ("a=1..2..3", "LOW..HIGH"),
        ("a=0..b", "is a number"),
        ("a=1/0", "no real value"),
        ("a=log(-1)..2", "no real value"),
        ("a=0,5", "comma"),
        ("a=inf..inf", "open end"),
    ],
)
def test_a_bad_setting_names_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        read_settings([typed])


def test_one_name_cannot_have_two_settings():
    with pytest.raises(InputError, match="set twice"):
        read_settings(["a=1", "a=2"])


def test_python_values_and_pairs_are_read():
    settings = read_settings({"a": 0.1, "b": (1, float("inf")), "alpha": float("inf")})
    assert list(map(str, settings.values())) == ["a=0.1", "b=1..inf", "alpha=inf"]


def test_a_range_is_replaced_and_links_between_variables_stay():
    claim = apply_to_claim(read_settings(["y=2..3"]), Claim("x < 2", ["0 < x <= y <= 1", "y != 0"]))
    assert list(map(str, claim.given)) == ["0 < x", "x <= y", "2 <= y <= 3"]


def test_a_let_takes_a_value_or_becomes_a_variable():
    claim = Claim("c*x > 0", "x > 0", let="c = 2")
    assert str(apply_to_claim(read_settings(["c=3"]), claim).conclusion) == "3*x > 0"
    assert apply_to_claim(read_settings(["c=1..3"]), claim).variables == ("c", "x")


def test_a_claim_has_no_infinite_case():
    with pytest.raises(InputError, match=r"x=1\.\.inf"):
        apply_to_claim(read_settings(["x=inf"]), Claim("x > 0"))
