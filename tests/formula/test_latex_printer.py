import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.formula.claim import Claim
from derive.formula.latex.names import standard_name
from derive.formula.latex.printer import claim_to_latex, to_latex
from derive.formula.latex.reader import parse_latex_expression, parse_latex_relation
from derive.formula.latex.text import escape
from derive.formula.text_reader import parse_expression
from derive.formula.tree import NEGATED, PI, UNARY_FUNCTIONS, E, Expr, Relation, call, fold, number, variable

NAMES = re.findall(
    r"\S+",
    """x y d e_1 f h i l n E P T Gamma Delta alpha lambda_0 C_M c_up C_bar C_star theta_hat_n c' c_star'
    p1 eps gap log x_n_plus_1 x_i_j lambda_min lambda_plus F_cal ell é шаг_1 x_é x__y _x y_ KL2 x_to t_2n""",
)
NUMBERS = [
    0,
    1,
    2,
    10,
    1000,
    10**30,
    3 * 10**12,
    -2,
    *map(Fraction, ["1/2", "1/3", "-7/3", "1e-30", "2.5e-9"]),
]
leaves = st.sampled_from([*map(variable, NAMES), *map(number, NUMBERS * 2), E, PI])


def nodes(children):
    several = st.lists(children, min_size=2, max_size=3).map(tuple)
    return st.one_of(
        st.builds(Expr, st.sampled_from(["add", "mul", "mul", "mul", "min", "max"]), several),
        st.builds(call, st.sampled_from(["div", "div", "pow", "pow", "binomial"]), children, children),
        st.builds(call, st.sampled_from([*UNARY_FUNCTIONS, *["neg", "log", "abs"] * 4]), children),
    )


formulas = st.recursive(leaves, nodes, max_leaves=12)


def shape(expr):
    """A formula apart from how sums and products are grouped, where signs stand and how numbers look."""

    def step(node, args):
        signs, parts = [sign for sign, _ in args], [part for _, part in args]
        if node.op == "num":
            return (-1 if node.value < 0 else 1), (abs(node.value), ())
        if node.op == "neg":
            return -signs[0], parts[0]
        if node.op == "mul":
            coefficient, factors = Fraction(1), ()
            for size, rest in parts:
                coefficient, factors = coefficient * size, factors + rest
            return (-1) ** signs.count(-1), (coefficient, factors)
        if node.op == "div" and not parts[0][1] and not parts[1][1] and parts[1][0]:
            return signs[0] * signs[1], (parts[0][0] / parts[1][0], ())
        if node.op == "div":
            return signs[0] * signs[1], (1, (("div", *parts),))
        if node.op == "pow" and args[0] == (1, (10, ())) and parts[1] in [(k, ()) for k in range(40)]:
            return 1, (Fraction(10) ** (signs[1] * parts[1][0]), ())
        if node.op == "add":
            nested = [a[1][1][0][1:] if n.op == "add" else (a,) for n, a in zip(node.args, args, strict=True)]
            return 1, (1, (("add", *(term for terms in nested for term in terms)),))
        return 1, (1, ((node.op, standard_name(node.name), *args),))

    return fold(expr, step)


@settings(derandomize=True, max_examples=1200, deadline=None)
@given(formulas)
def test_a_printed_formula_reads_back(expr):
    assert shape(parse_latex_expression(to_latex(expr))) == shape(expr)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(formulas, min_size=3, max_size=3), st.lists(st.sampled_from([*NEGATED]), min_size=2, max_size=2)
)
def test_a_printed_relation_reads_back(sides, operators):
    back = parse_latex_relation(to_latex(Relation(tuple(sides), tuple(operators))))
    assert (list(back.operators), [*map(shape, back.sides)]) == (operators, [*map(shape, sides)])


@pytest.mark.parametrize("name", NAMES)
def test_a_name_reads_back(name):
    assert parse_latex_expression(to_latex(variable(name))) is variable(standard_name(name))


@pytest.mark.parametrize("text", ["p1 - p_1", "eps - epsilon", "x_n_hat - x_hat_n"])
def test_names_that_would_look_alike_stay_apart(text):
    assert parse_latex_expression(to_latex(parse_expression(text))) is parse_expression(text)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("n^(-(1 + alpha)/(2 + alpha + r))", r"n^{-\frac{1 + \alpha}{2 + \alpha + r}}"),
        ("C_M*c_up*lambda_0*C_bar", r"C_{M} c_{\mathrm{up}} \lambda_{0} \bar{C}"),
        ("theta_hat*p1*eps", r"\hat{\theta} p_{1} \varepsilon"),
        ("C_star^2 + c'^2", r"{C^{*}}^{2} + c'^{2}"),
        ("d*log(n)^2/n - log(n)*x", r"\frac{d \log^{2} n}{n} - \log(n) x"),
        ("2*3^n*x^(1/2)", r"2 \cdot 3^{n} x^{1/2}"),
        ("exp(-x/2)*(1 - x)", r"\exp\left(-\frac{x}{2}\right) (1 - x)"),
        ("max(abs(x), 1e-30)", r"\max\{|x|, 10^{-30}\}"),
    ],
)  # fmt: skip
def test_the_look_of_a_formula(text, latex):
    assert to_latex(parse_expression(text)) == latex


def test_a_claim_in_the_users_notation():
    claim = Claim("R^2 <= n*t", ["n >= 1"], ["n"], ["t = 2*R"])
    assert claim_to_latex(claim, {"R": r"\mathcal{R}^*"}) == (
        r"{\mathcal{R}^*}^{2} \le n t \quad \text{for } n \ge 1,\ n \in \mathbb{Z}"
        r" \quad \text{where } t = 2 \mathcal{R}^*"
    )


def test_text_stays_text():
    assert escape("50% a_b \\input{x}\n<中>") == (
        r"50\% a\_b \textbackslash{}input\{x\} \textless{}(U+4E2D)\textgreater{}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_every_name_and_character_compiles(tmp_path):
    text = escape("".join(map(chr, [*range(0x400), *range(0x2000, 0x2300)])).replace("(", " ("))
    powers = " ".join(f"${to_latex(variable(name) ** 2)}$" for name in NAMES)
    source = r"\documentclass{article}\usepackage{amsmath,amssymb}"
    source += rf"\begin{{document}}{text} {powers}\end{{document}}"
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert run.returncode == 0, run.stdout[-600:]
