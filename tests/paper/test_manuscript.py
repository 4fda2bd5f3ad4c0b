import random
from pathlib import Path

import pytest

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.latex.printer import claim_to_latex
from derive.paper.manuscript.document import load_manuscript
from derive.solve.existence import EventualProblem, OrderProblem

EXAMPLE = Path(__file__).parents[2] / "checks" / "examples" / "manuscript.tex"


@pytest.fixture
def load(tmp_path):
    def load(text, **others):
        for name, content in {"paper": text, **others}.items():
            (tmp_path / f"{name}.tex").write_text(content, encoding="utf-8", newline="")
        return load_manuscript(tmp_path / "paper.tex").entries

    return load


def said(entries):
    return [f"error: {e.item.cause}" if isinstance(e.item, InputError) else str(e.item) for e in entries]


def marked(display, *comments):
    return "".join(f"% derive: {comment}\n" for comment in (*comments, "check c")) + display + "\n"


def aligned(body, environment="align"):
    return rf"\begin{{{environment}}}{body}\end{{{environment}}}"


def test_each_link_is_a_claim_with_its_line(load):
    body = "\n  p(1-p)\n &\\le p \\label{a} \\\\\n &< 1. \n"
    entries = load(marked(aligned(body), "given 0 < p < 1"))
    assert [(e.name, Path(e.file).name, e.line) for e in entries] == [
        ("c/1", "paper.tex", 5),
        ("c/2", "paper.tex", 6),
    ]
    assert said(entries) == ["p*(1 - p) <= p for 0 < p < 1", "p < 1 for 0 < p < 1"]


@pytest.mark.parametrize(
    ("display", "claims"),
    [
        (r"$$a \le b$$", ["a <= b"]),
        (aligned(r"a &\le& b \nonumber\\ & & + c \\[2mm] &=& d", "eqnarray"), ["a <= b + c", "b + c == d"]),
        (aligned(r"a \le b \\ - c \le d", "multline*"), ["a <= b - c", "b - c <= d"]),
        (aligned(r"a &\le b \\ -c &\le d"), ["a <= b", "-c <= d"]),
        (aligned(r"a &\le b \\ &\quad - c \\ &\le d"), ["a <= b - c", "b - c <= d"]),
        (aligned(r"a \le b, \\ -c \le d", "gather"), ["a <= b", "-c <= d"]),
        (aligned(r"a &\le b & -c &\le d"), ["a <= b", "-c <= d"]),
        (aligned(r"a \le {} \\ \le b + \\ + c", "multline"), ["a <= b + c"]),
        (aligned(r"{2} a &\le b && \text{since $b>0$} \\ &\le c", "alignat"), ["a <= b", "b <= c"]),
        (r"\[\begin{split} a &\le \left(b \right. \\ &\left. + c\right) \end{split}\]", ["a <= b + c"]),
        (aligned(r"a &\le b \intertext{and so $x$} &\le c \quad (\text{Markov})"), ["a <= b", "b <= c"]),
        (r"\[ a \le b \quad\text{and}\quad c \le 1 \]", ["a <= b", "c <= 1"]),
        (r"\[ e^x \ge 1, \qquad x \ge 0. \]", ["e^x >= 1 for x >= 0"]),
        (r"\[ e^x \ge 1 \quad (x \ge 0) \]", ["e^x >= 1 for x >= 0"]),
        (r"\[ e^x \le 1 \quad -1 < x < 0 \]", ["e^x <= 1 for -1 < x < 0"]),
        (r"\[ xy \le 1 \text{ for all $x, y \in [0,1)$.} \]", ["x*y <= 1 for 0 <= x < 1, 0 <= y < 1"]),
        (r"\[ \forall x > 0: \quad x^2 > 0 \]", ["x^2 > 0 for x > 0"]),
        (r"\[ 2^n > n \quad \forall n \in \mathbb{N} \]", ["2^n > n for n >= 0, n an integer"]),
        (r"\[ k^2 \le n^2, \quad k = 1, \dots, n \]", ["k^2 <= n^2 for 1 <= k <= n, k an integer"]),
        (r"\[ t^2 \ge 0, \text{ where } t = s^2, s = a + b \]", ["t^2 >= 0, where s = a + b, t = s^2"]),
        (r"\[ \le a < b \]", ["a < b"]),
        (r"\[ a \le \frac12 \ \ \ (2) \]", ["a <= 1/2"]),
        (r"\[ k \le k^2 \text{ for $k=1,2,\dots$} \]", ["k <= k^2 for 1 <= k, k an integer"]),
        (r"\[ a^2 \ge 0, \quad b > 0 \]", ["a^2 >= 0", "b > 0"]),
        (r"\[ nx > 0 \text{ for integers $n>0$ and $x>0$} \]", ["n*x > 0 for n > 0, x > 0, n an integer"]),
        (r"\[ nx > 0 \text{ for $x>0$, integer $n$} \]", ["n*x > 0 for x > 0, n an integer"]),
        (r"\[ t := a^2 \ge 0 \]", ["a^2 >= 0"]),
        (r"\[ 0 \le a^2 < \infty \]", ["0 <= a^2"]),
        (aligned(r"y&>x \text{ if } x>1 \\ y&<x \text{ if } x<1"), ["y > x for x > 1", "y < x for x < 1"]),
    ],
)  # fmt: skip
def test_layouts(load, display, claims):
    assert said(load(marked(display))) == claims


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (marked(r"\[ a/bc \le 1 \]"), "'a/(b*c)' or 'a/b*c'"),
        (marked(r"\[ \risk \le 1 \]"), r"unknown macro \risk"),
        (marked(r"\[ V(t+1) \le 1 \]"), "the function V"),
        (marked(r"\[ E X \le 1 \]"), "E of what follows"),
        (marked(r"\[ x^T y \le 1 \]"), "a transpose"),
        (marked(r"\[ |e^{it}| \le 1 \]"), "imaginary"),
        (marked(r"\[ a \approx b \]"), "not a comparison"),
        (marked(r"\[ a \le b \implies a \le c \]"), "premise"),
        (marked(r"\[ a \le b \text{ with probability } p \]"), "'probability'"),
        (marked(r"\[ a \le C \text{ for some } C > 0 \]"), "'some'"),
        (marked(r"\[ a \le 1 \quad \text{Almost surely} \]"), "not understood"),
        (marked(r"\[ a \le n, \quad n \ge k \]"), "a second claim"),
        (marked(r"\[ x^2 \le 1 \quad \forall x \in S \]"), "not an interval"),
        (marked(aligned(r"a \le b \\ -c \le d", "gather")), "more of the line above"),
        (marked(aligned(r"a &\le b \\ & c")), "no relation"),
        (marked(aligned(r"a &= b & c &= d \\ &= x & &= y")), "of another"),
        (marked(r"\[ x^2 \le y \ x > 0 \]"), "turns round"),
        (marked(r"\[ a \overset{<}{(1 + a)} b < c \]"), "only on a relation"),
        (marked(r"\[ u \ast v = v \ast u \]"), "convolution"),
        (marked(r"\[ \Gamma(1 + x) > 0 \]", "given Gamma > 0"), "the gamma function"),
        (marked(r"\[ {\quad} > 0 \]"), "is missing"),
        (marked(r"\[ x^2 \le y \quad x \]"), "expected a relation"),
        (marked(r"\[ x^2 \le y \text{ otherwise} \]"), "not understood"),
        (marked(r"\[ x^2 \le y \quad \text{(Assume $x > 0$)} \]"), "not understood"),
        (marked(r"\[ ab \le a + b, \quad a + b = 1 \]"), "a second claim"),
        (marked(r"\[ x \le 0,5 \]"), "comma"),
        (marked(r"\[ \varepsilon > 0 \]", r"given $\epsilon > 0$"), "both be the variable epsilon"),
        (marked(r"\[ p \le q \]", "given 0 < p, q < 1"), "both between"),
        (marked(r"\[ x > 0 \]", "givn x > 1"), "did you mean 'given'"),
        (marked(r"\[ x > 0 \]", "assume x >"), "ends too early"),
        (marked(r"\[ n > 0 \]", "integer N"), "did you mean 'n'"),
        (marked(r"\[ a > 0 \]", "let a = b", "let b = a"), "circular"),
        (marked(r"\[ a > 0 \]", "depends a"), "'depends' needs"),
        (marked(r"\[ a := 1 \]"), "claims nothing"),
        (marked(r"\[ \mathbb{E} X^2 \ge 0 \]", r"term m = $\mathbb{E} X$"), "may belong to it"),
        (marked(r"\[ \sum_i (a_i) b \ge 0 \]", r"term S = $\sum_i (a_i)$"), "may belong to it"),
        (marked(r"\[ \|x\|_2 \ge 0 \]", r"term r = $\|x\|$"), "further script"),
        (marked(r"\[ \|x\| \ge r \]", r"term r = $\|x\|$"), "also a variable"),
        (marked("no display"), "no display follows"),
        (marked(r"\[ a > 0"), "never closed"),
        ("% derive: given x > 0\n", "no 'check' follows"),
        ("\\[\n% derive: check\n a > 0 \\]", "not inside it"),
        (r"\def\a{" + marked(r"\[ a > 0 \]"), "is missing"),
        (r"\input{absent}", "cannot find"),
        (r"\input{paper}", "inputs itself"),
        (r"\def\a{\a\a}" + marked(r"\[ \a > 0 \]"), "without end"),
        (r"\def\a#1{\a{#1#1}}" + marked(r"\[ \a x > 0 \]"), "without end"),
        (r"\def\a{\begin{center}\a}\a", "without end"),
        (r"\newif\iflong \iflong\def\a{1}\else\def\a{2}\fi" + marked(r"\[ \a > 1 \]"), "several definitions"),
        (r"\def\a(#1){#1}" + marked(r"\[ \a(x) > 0 \]"), "does not read"),
        (marked(r"\[" + "(" * 100_000 + r"\]"), "longer than"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals(load, text, message):
    entries = load(text)
    assert all(isinstance(entry.item, InputError) for entry in entries)
    assert message in entries[0].item.cause
    assert str(entries[0].item).startswith(f"{entries[0].file}:{entries[0].line}: ")


def test_one_unreadable_side_costs_only_its_links(load):
    entries = load(marked(r"\[ \mathbb{E} X \le a \le b \]"))
    assert [(e.name, isinstance(e.item, InputError)) for e in entries] == [("c/1", True), ("c/2", False)]


def test_a_name_is_used_once_and_defaults_to_the_label(load):
    entries = load(marked(r"\[a>0\]") * 2 + "% derive: check\n" + r"\[ a > 1 \label{eq:a} \]")
    assert [e.name for e in entries] == ["c", "c", "eq:a"]
    assert "already used" in said(entries)[1]


def test_directives_in_either_syntax(load):
    comments = ["given a, b > 0", r"given $0 < \varepsilon < 1$ and $n \geq 2$", "integer n",
                "let p1 = eps/2", r"let $\hat\theta = \frac{p_1}{a}$",
                r"let K = $\sqrt b$ % why"]  # fmt: skip
    assert said(load(marked(r"\[ K(1 + \hat\theta) > 0 \]", *comments))) == [
        "K*(1 + theta_hat) > 0 for a > 0, b > 0, 0 < epsilon < 1, n >= 2, n an integer, "
        "where K = sqrt(b), p_1 = epsilon/2, theta_hat = p_1/a"
    ]


def test_standing_assumptions_last_for_their_section_and_go_where_they_bear(load):
    text = r"""
% derive: assume y > 1
\section{A}
% derive: assume x > y
% derive: assume integer x
% derive: assume z > 0
\subsection{B}
% derive: given x < 9
% derive: check a
\[ x > 0 \]
% derive: check b
\[ x > 0 \]
\section*{C}
% derive: assume y < 2
% derive: forget
% derive: inline c
so $x > y$ and $y > 0$.
"""
    assert said(load(text)) == [
        "x > 0 for y > 1, x > y, x < 9, x an integer",
        "x > 0 for y > 1, x > y, x an integer",
        "x > y for y > 1",
    ]


def test_opaque_terms_match_whatever_their_layout(load):
    terms = [
        r"term m = $\E[X_{n}]$",
        r"term r = $\|\hat{w}\|_2$",
        r"term R = $R(f)$",
        r"term S = $\hat R(f)$",
    ]
    display = (
        r"\[ \mathbb E\left[ X_n \right]^2 \le \frac{\lVert\widehat w\rVert_{2}^2}{2} + \hat{R}(f) - R(f) \]"
    )
    text = r"\newcommand{\E}{\mathbb{E}}" + marked(display, *terms, r"given $\E[X_n] \le r$")
    assert said(load(text)) == ["m^2 <= r^2/2 + S - R for m <= r"]


def test_a_term_does_not_reach_out_of_an_argument(load):
    assert said(load(marked(r"\[ \frac{1}{R}(f) > 0 \]", "term r = $R(f)$"))) == ["1/R*f > 0"]


def test_a_printed_claim_reads_back(load):
    claim = Claim("K*(1 + t) <= n", ["0 < K <= 1", "n >= 2", "x != 0"], ["n"], ["t = exp(-x^2)"], "c")
    [entry] = load(marked(rf"\[ {claim_to_latex(claim)} \]"))
    assert entry.item == claim


def test_macros(load):
    text = r"""\documentclass{article}
\newcommand*\eps{\varepsilon} \def\half#1{\frac{#1}2} \newcommand{\pw}[2][2]{#2^{#1}}
\DeclareMathOperator{\erf}{erf} \DeclarePairedDelimiter{\abs}{\lvert}{\rvert} \providecommand{\eps}{1}
\let\oldsqrt\sqrt \renewcommand{\sqrt}[1]{\oldsqrt{#1}\,}
\def\be{\begin{equation}} \def\ee{\end{equation}}
\newcommand{\eq}[1]{\begin{align*}#1\end{align*}} \newcommand{\ab}{a+b}
\begin{document}
\begin{proof}\renewcommand{\eps}{\delta}
% derive: check a
\be \half\eps \le \pw{x} + \pw[3]y \ee
\end{proof}
% derive: check b
\eq{\abs*{\erf(\eps)} &\le \sqrt{2\ab}}
\end{document}
% derive: check after-the-end
"""
    assert said(load(text)) == ["delta/2 <= x^2 + y^3", "abs(erf(epsilon)) <= sqrt(2*a + b)"]


def test_what_tex_does_not_typeset_is_skipped(load):
    dead = marked(r"\[ dead > 0 \]")
    text = (
        f"\\iffalse\n{dead}\\fi \\begin{{verbatim}}\n{dead}\\end{{verbatim}}"
        + "5\\% \\verb|$$| \\url{a%b} $a$$b$\n"
        + "".join(f"% {line}\n" for line in dead.splitlines())
        + marked("\\[ a % + b\n > 0 \\]")
    )
    assert said(load(text)) == ["a > 0"]


def test_inputs_line_ends_and_pasted_characters(load):
    text = "\ufeff\\input macros\r\n% derive: assume 0 ≤ α\r\n\\include{приложение}\r\n"
    appendix = "\ufeff\r\n% derive: check шаг\r\n\\[ α² − \\one ≥ −1 \\]\r\n"
    [entry] = load(text, macros=r"\def\one{1}", приложение=appendix)
    assert (entry.name, Path(entry.file).name, entry.line) == ("шаг", "приложение.tex", 3)
    assert str(entry.item) == "alpha^2 - 1 >= -1 for 0 <= alpha"


def test_constants_and_thresholds(load):
    text = marked(r"\[ \log n \lesssim n^a \asymp_{a} (n+1)^a \]", "given n >= 1, a > 0", "depends a")
    text += "% derive: check d\n" + r"\[ a n \le n^2 \quad \text{for $a > 0$ and $n$ large enough} \]"
    text += "% derive: large n\n% derive: check e\n" + r"\[ 9 n \le n^2 \]"
    order, both_ways, *eventual = (entry.item for entry in load(text))
    assert (type(order), order.depends_on, order.both_ways, both_ways.both_ways) == (
        OrderProblem,
        ("a",),
        False,
        True,
    )
    assert str(order.setting.show) == "log(n) <= n^a"
    assert [(type(problem), problem.large) for problem in eventual] == [(EventualProblem, "n")] * 2


def test_a_manuscript_with_nothing_marked_is_an_error(load):
    with pytest.raises(InputError, match="derive init"):
        load(r"\[ a \le b \]")


def test_a_damaged_manuscript_never_crashes(load):
    text, draw = EXAMPLE.read_text(encoding="utf-8"), random.Random(0)
    pieces = [
        *"{}$&^_#%|,.()[]=\n",
        r"\\",
        r"\frac",
        r"\text{",
        r"\def",
        r"\end",
        r"\left",
        r"\in",
        r"\quad",
        "",
    ]
    for _ in range(60):
        characters = list(text)
        for _ in range(25):
            characters[draw.randrange(len(characters))] = draw.choice(pieces)
        assert all(entry.line for entry in load("% derive: givn\n" + "".join(characters)))
