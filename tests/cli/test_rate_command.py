import json

import pytest
from click.testing import CliRunner

from derive.cli.rate import command

KERNEL = ["h^(2*beta) + 1/(n*h)", "--over", "h", "--given", "beta > 0"]


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (KERNEL, 0, "tuning: h ≍ n^(-1/(1 + 2*beta))"),
        ([*KERNEL, "--latex"], 0, r"n^{-\frac{2 \beta}{1 + 2 \beta}}"),
        ([*KERNEL, "--versus", "n^(-1/2)"], 0, "faster exactly when beta > 1/2"),
        (["x^2 = log(T)/T", "--over", "x", "--large", "T"], 0, "x ≍ T^(-1/2)*log(T)^(1/2)"),
        (["sin(h) + 1/n", "--over", "h"], 3, "outside the class"),
    ],
)
def test_output(arguments, status, shown):
    run = CliRunner().invoke(command, arguments)
    assert (run.exit_code, shown in run.output) == (status, True), run.output


def test_a_set_value_goes_into_the_exponent():
    run = CliRunner().invoke(command, [*KERNEL, "--set", "beta=2", "--json"])
    assert json.loads(run.output)["exponent"] == "-4/5"
