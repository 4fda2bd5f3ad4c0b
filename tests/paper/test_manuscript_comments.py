from derive.solve.existence import EventualProblem, OrderProblem
from tests.paper.manuscripts import marked, said


def test_for_all_is_not_narrowed_by_standing_assumptions(load):
    standing = ("assume x > 0, y > 0", "assume integer x")
    [entry] = load(marked(r"\[ xy > 0 \quad \forall x \in [-1, 1] \]", *standing))
    assert str(entry.item) == "x*y > 0 for y > 0, -1 <= x <= 1"
    assert entry.assumed == ("-1 <= x <= 1", "nothing from 'x > 0'", "nothing from 'x an integer'")
    [entry] = load(marked(r"\[ x > 0 \quad \forall x \ge -1 \]", *standing, "integer x"))
    assert str(entry.item) == "x > 0 for x >= -1, x an integer"
    [entry] = load(marked(r"\[ x > 0 \text{ if } x < 9 \]", *standing))
    assert entry.assumed == ("x < 9", "x > 0", "x an integer")


def test_each_formula_of_a_comment_has_its_own_syntax(load):
    comments = [r"given $x \in [1, 2]$, mu > 0 and c_up < 1e-3; $k = 1, \dots, n$", "integer $n$, nu",
                r"let s = $\frac12$, t = 2*nu"]  # fmt: skip
    assert said(load(marked(r"\[ \mu x > s t \]", *comments))) == [
        "mu*x > s*t for 1 <= x <= 2, mu > 0, c_up < 0.001, 1 <= k <= n, "
        "k an integer, n an integer, nu an integer, where s = 1/2, t = 2*nu"
    ]


def test_a_number_may_multiply_a_bracketed_power_or_term(load):
    entries = load(marked(r"\[ K(a)^2 < K(b^s) \]", "term u = $b^s$", "given 0 < K, K^2 < 2"))
    assert said(entries) == ["K*a^2 < K*u for 0 < K, K^2 < 2"]


def test_the_base_of_log_lasts_for_its_section(load):
    display = "% derive: check\n" + r"\[ \log^2 n + \ln n < \log_3 n \]" + "\n"
    text = "\\section{A}\n% derive: log base 2\n\\subsection{B}\n" + display + "\\section{C}\n" + display
    assert said(load(text)) == [
        "(log(n)/log(2))^2 + log(n) < log(n)/log(3)",
        "log(n)^2 + log(n) < log(n)/log(3)",
    ]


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
