"""A claim about an order or a large n is typeset as stated, whatever constant was found."""

import pytest

import derive
from derive.paper.loading import papers_of
from derive.paper.runner import Options
from derive.report.html import html_report
from derive.report.mathml import mathml


@pytest.mark.parametrize(
    ("directive", "display", "typeset"),
    [
        ("large n", r"2^n \ge n^3", r"2^{n} \ge n^{3} \quad \text{for } n \text{ large enough}"),
        ("large n", r"n \le 100", r"n \le 100 \quad \text{for } n \text{ large enough}"),
        ("given n >= 1", r"n \asymp n^2", r"n \asymp n^{2}"),
        ("given n >= 1", r"n \gtrsim \log n", r"n \gtrsim \log n"),
        ("given n >= 1, a > 0", r"\log n \lesssim_{a} n^a", r"\log n \lesssim_{a} n^{a}"),
    ],
)
def test_the_claim_is_typeset_as_stated(tmp_path, directive, display, typeset):
    lines = [r"\begin{document}", f"% derive: {directive}", "% derive: check c", rf"\[ {display} \]"]
    (file := tmp_path / "m.tex").write_text("\n".join([*lines, r"\end{document}"]))
    assert rf"\shown{{$\displaystyle {typeset}$" in derive.latex(file)["paper.tex"]
    (paper,), outcomes = papers_of(file), derive.check(file)
    assert mathml(typeset, True) in html_report([(paper, outcomes, {})], Options(10, 0, None, None))
    assert typeset in outcomes[0].answer._repr_latex_()
