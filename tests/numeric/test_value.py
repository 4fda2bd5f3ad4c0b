from decimal import Decimal
from fractions import Fraction

import pytest

from derive import InputError, evaluate


def test_rational_values_are_exact():
    assert evaluate("C*h^alpha", {"C": 4, "h": "1/3", "α": 2}) == Fraction(4, 9)


def test_other_values_are_decimals_of_any_size():
    assert evaluate("sqrt(2)") == Decimal("1.4142135623730950488")
    assert f"{evaluate('exp(-n)', {'n': 10**9}):.4e}" == "1.2495e-434294482"


@pytest.mark.parametrize(
    ("formula", "message"),
    [("x + 1", "'x' needs a number"), ("log(0)", "no real value"), ("exp(-10^30)", "too small")],
)
def test_no_value(formula, message):
    with pytest.raises(InputError, match=message):
        evaluate(formula)
