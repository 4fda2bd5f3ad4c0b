from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli.check import command as check
from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.latex.printer import claim_to_latex
from tests.paper.manuscripts import aligned, marked, said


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
        (aligned(r"{rCl} a &<& b \IEEEnonumber \\ &=& c", "IEEEeqnarray"), ["a < b", "b == c"]),
        (aligned(r"[box=\fbox]{align} a &< b", "empheq"), ["a < b"]),
        (aligned(aligned("a &< b") + "and $x$\n\n" + aligned("c &< d"), "subequations"), ["a < b", "c < d"]),
        (aligned(r"We have $x$: \[ a < b \]", "lemma"), ["a < b"]),
        (r"\[ \text{and } a \le b, \quad c \le d \]", ["a <= b", "c <= d"]),
        (r"\[ a \le b \quad \text{(by Jensen)} \le c \]", ["a <= b", "b <= c"]),
        (r"\[ xy > 0 \text{ for } x > 0, \quad y > 0 \]", ["x*y > 0 for x > 0, y > 0"]),
        (r"\[ t > s \text{ where } t = 2, \quad s = 1 \]", ["t > s, where s = 1, t = 2"]),
        (aligned(r"a &< b \\ &< c, \quad b > 0"), ["a < b for b > 0", "b < c for b > 0"]),
        (r"\[ a < b \implies a < c \le d \]", ["a < c for a < b", "c <= d for a < b"]),
        (r"\[ a > 0, b > 0 \Rightarrow ab > 0 \]", ["a*b > 0 for a > 0, b > 0"]),
        (r"\[ a < b \implies ac < bc \text{ for } c > 0 \]", ["a*c < b*c for c > 0, a < b"]),
        (r"\[ a < b \iff c < d \]", ["c < d for a < b", "a < b for c < d"]),
        (aligned(r"&a < 3 \\ \Longleftarrow &a < 2 \\ ⇐ &a < 1"), ["a < 3 for a < 2", "a < 2 for a < 1"]),
        (aligned(r"x \tag{if $x > 1$} &< x^2 \\ y &< z \tag{A}"), ["x < x^2 for x > 1", "y < z"]),
        (r"\[ x < x^2 \quad \text{(as long as $x > 1$)} \]", ["x < x^2 for x > 1"]),
        (r"\[ x < x^2 \quad (\text{once } x > 1) \]", ["x < x^2 for x > 1"]),
        (r"\[ x < y \text{ for } x < 0 \text{ and for } x^2 < y \]", ["x < y for x < 0, x^2 < y"]),
        (r"\[ x < y \text{ since } x < 0 \text{ and } y > 0 \]", ["x < y"]),
        (r"\[ [\frac{a}{1-b}][\frac{b}{1-a}] > 0 \]", ["a/(1 - b)*(b/(1 - a)) > 0"]),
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
        (marked(r"\[ \implies a \le c \]"), "a statement on each side"),
        (marked(r"\[ a < b \implies a < c, \quad c < d \implies a < d \]"), "several formulas"),
        (marked(aligned(r"a &< b \\ &< c \\ \Rightarrow a &< c")), "would go unchecked"),
        (marked(r"\[ a < 0 \text{ since } b > 1 \implies b > 0 \]"), "after a reason"),
        (marked(aligned(r"a &< 0 && bc > 1 \implies bc > 0")), "several formulas"),
        (marked(r"\[ a \lesssim b \implies a \le b \]"), "before an arrow"),
        (marked(r"\[ a \le 0 \iff a \le t \quad \forall t > 0 \]"), "one side or to both"),
        (marked(r"\[ \Pr(A) < a \implies 0 < a \]"), "a probability"),
        (marked(r"\[ x^2 \le x \qquad (x^2 \le x) \]"), "'a reason' or 'a condition'"),
        (marked(r"\[ x^2 \le x \qquad (x \le 1) \]", "given x > 0"), "'a reason' or 'a condition'"),
        (marked(r"\[ x \ge 0 \qquad (x \ge 0) \]"), "a condition of itself"),
        (marked(r"\[ v \le p, \qquad v \le 1/8. \]", "let v = p*(1 - p)"), "a second claim"),
        (marked(r"\[ v \le p, \text{ where } v \le 1/8. \]", "let v = p*(1 - p)"), "a second claim"),
        (marked(r"\[ v := p^2 \le p, \quad v \le 0 \]"), "a second claim"),
        (marked(r"\[ t^2 \le t, \quad t \le 1/2 \]", "assume 0 < t < 1"), "a second claim"),
        (marked(r"\[ x^3 \le x, \quad x > 0, \ x^2 \le 1 \]"), "a second claim"),
        (marked(r"\[ x^3 > x \text{ for } x > 1, \quad x^2 > x \]"), "a second claim"),
        (
            marked(r"\[ x^3 > x \text{ for } x > 1 \text{ and } x^2 < 0 \text{ for } x < 9 \]"),
            "a second claim",
        ),
        (marked(r"\[ \forall x > 0, x^2 \le x, x^3 \le x \]"), "a second claim"),
        (marked(aligned(r"x^2 &\le 1, & x &\le 1")), "a second claim"),
        (marked(aligned(r"a &\le b && \text{(if $b$ is small)}")), "not understood"),
        (marked(aligned(r"a &\le b && \text{(holds with high probability)}")), "not understood"),
        (marked(r"\[ 2a = O(a) \]", "given O > 0"), "big-O"),
        (marked(r"\[ K(b) > 0 \]", "given K > 0"), "function's value"),
        (marked(r"\[ f(b)^2 > 0 \]", "given f > 0"), "function's value"),
        (marked(r"\[ x > 0 \]", r"given $\sigma$ < c_up"), "one syntax"),
        (marked(r"\[ x > 0 \]", r"given mu, $\sigma > 0$"), "one syntax"),
        (marked(r"\[ x > 0 \]", r"given $y > 0$, x > 0,5, z > 0"), "comma"),
        (marked(r"\[ n > 1 \]", "log base 2", "given log(n) > 1"), "the natural log"),
        (marked(r"\[ n > 1 \]", "log base 1"), "log base 2"),
        (marked(aligned("1 < 0", "mine") + r"\[ 2 > 0 \]"), "no display that derive knows"),
        (marked(aligned(r"\one", "mine") + r"\[ 2 > 0 \]"), r"before \end{mine}"),
        (marked(r"\beq 1 \leq 0 \eeq \[ 2 > 0 \]"), "no display that derive knows"),
        (marked("So $1 < 0$.\n\n" + r"\[ 2 > 0 \]"), "write 'inline'"),
        ("% derive: inline c\n" + r"\[ 1 < 0 \] and $2 > 0$", "write 'check'"),
        (marked(aligned(r"[left={1 +}]{align} 0 < 1", "empheq") + r"\[ 2 > 0 \]"), "options of empheq"),
        (marked(aligned("\\[ a > 0 \\]\n% derive: assume a > 1\n\\[ a > 1 \\]", "subequations")), "its own"),
        ("% dervie: check b\n" + r"\[ 2 < 1 \]", "begins '% dervie:'"),
        ("%% derive: check b\n" + r"\[ 2 < 1 \]", "begins '%% derive:'"),
        ("% drive: given x > 0\n" + marked(r"\[ x > 0 \]"), "begins '% drive:'"),
        (r"\subimport{absent/}{part}", "cannot find"),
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
        (marked(r"\[ \|x\| < \|y\| \]", r"term r = $\|x\|$", r"term r = $\|y\|$"), "another term"),
        (marked(r"\[ \|x\| < 1 \]", r"term r = $\|x\|$", r"term s = $\|x\|$"), "already has the name"),
        (marked(r"\[ r \ge 0 \]", r"term r = $\|x\|$", "assume r >= 0"), "also a variable"),
        ("% derive: assume m > 0\n\\section{A}" + marked(r"\[ f(x) > 0 \]", "term m = $f(x)$"), "outer"),
        (marked(r"\[ \sum_i a_i \cdot c > 0 \]", r"term S = $\sum_i a_i$"), "may belong to it"),
        (marked(r"\[ \frac1n\sum_i a_i |c| > 0 \]", r"term S = $\frac1n\sum_i a_i$"), "may belong to it"),
        (marked(r"\[ \max_i a_i - b_i > 0 \]", r"term S = $\max_i a_i$"), "may belong to it"),
        (marked(r"\[ \mathbb{E} X / Y > 0 \]", r"term m = $\mathbb{E} X$"), "may belong to it"),
        (marked(r"\[ x^2 > 0 \text{ for } x > 0 \text{ and } x^2 > 3x \]"), "a second claim"),
        (marked(r"\[ x^2 \ge 0 \text{ for all } x, y^2 < y \text{ for all } y > 0 \]"), "a second claim"),
        (marked(r"\[ x^2 > 0 \text{ for } x > 0 \text{ and if } x > 1, x^2 < x \]"), "a second claim"),
        (marked(r"\[ n^2 > 9 \text{ for $n$ large enough and } n^2 < n \]"), "a second claim"),
        (marked(r"\[ t^2 < t, \text{ where } t = 2/n < 1 \]"), "a second claim"),
        (marked(r"\[ t^2 < t, \text{ where } t = 2/n, \quad t < 1 \]"), "a second claim"),
        (marked(r"\[ a < b \text{ by (1)}, \quad b < a \]"), "part of the reason"),
        (marked(r"\[ a < b \text{ since } a < 0, \text{ and so } b < 0 \]"), "part of the reason"),
        (marked(r"\[ a < b \text{ by (1), if } a < 0 \]"), "part of the reason"),
        (marked(r"\[ a < b \quad \text{(case $a < 0$)} \]"), "not understood"),
        (marked(r"\[ a < b \footnote{Suppose $a < 0$.} \]"), "may hold a condition"),
        (marked(aligned(r"a &< b \intertext{By Lemma 2, for $b < 0$,} &< 0")), "may hold a condition"),
        (marked(aligned(r"a &< b \\ +c &< d")), "more of the line above"),
        (marked(r"\[ 2^n > 9 \quad \forall n \ge 1 \]", "assume n >= 4"), "'n >= 4' is assumed"),
        (marked(r"\[ n^2 \ge n \quad \forall n \ge 0 \]", "assume integer n"), "'n an integer' is assumed"),
        (marked(r"\[ x < 1 \quad \forall x \in [0, 2] \]", "assume x < y, y < 1"), "'x < y' is assumed"),
        (marked(r"\[ x = \pm 1 \]"), "both signs"),
        (marked(r"\[ [\frac n2][\frac{n-1}2] > 0 \]"), "integer part"),
        (marked(r"So\footnote{As \[ 1 > 0 \]} \[ 0 > 1 \]"), "side by side"),
        (marked(r"\ifarxiv \[ 1 > 0 \] \else \[ 0 > 1 \] \fi"), "side by side"),
        ("\\todo[inline]{\n% derive: assume x > 0\n}" + marked(r"\[ x > 0 \]"), "its display is not"),
        ("\\ifx\\a\\b\n% derive: given x > 0\n\\else" + marked(r"\[ x > 0 \]"), "its display is not"),
        (r"\iffalse" + marked(r"\[ x > 0 \]"), r"no \fi"),
        (r"\def\a{1}\def\b{\def\a{2}}\def\c{\b}\c" + marked(r"\[ \a > 1 \]"), r"redefined by \c"),
        (r"\def\a{1}\def\set#1{\def#1{2}}\set{\a}" + marked(r"\[ \a > 1 \]"), r"redefined by \set"),
        (r"\def\a{1}\ifthenelse{x}{\def\a{2}}{}" + marked(r"\[ \a > 1 \]"), "several definitions"),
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
        (r"\ifdefined\long \def\a{1}\else\def\a{2}\fi" + marked(r"\[ \a > 1 \]"), "several definitions"),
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


@pytest.mark.parametrize(
    "reason",
    [
        r"& (w \ge 2)",
        r"\qquad (2w \ge 4, \ c = 1)",
        r"& (\|w\| \ge 2)",
        r"& (\text{choice of } \delta)",
        r"\;\; \text{(the sum telescopes)}",
        r"&& \text{monotonicity}",
        r"&& \text{first step of the recursion}",
        r"\\ & \qquad \text{(what we saw in (3))}",
    ],
)
def test_a_reason_is_never_assumed(load, reason):
    for rows in (rf"w^2 &\ge 2w {reason} \\ &\ge 4", rf"w^2 &\ge 2w \\ &\ge 4 {reason}"):
        assert said(load(marked(aligned(rows), "given w > 0"))) == [
            "w^2 >= 2*w for w > 0",
            "2*w >= 4 for w > 0",
        ]


@pytest.mark.parametrize(
    ("rows", "assumed"),
    [
        (r"a &< w & \mbox{ for $w > 2$ (so that $w > 1$)} \\ &< 2w \\ &< 3w", [True, False, False]),
        (r"a &< w \\ &< 2w \quad (\text{if } w > 2) \\ &< 3w", [False, True, False]),
        (r"a &< w \\ &< 2w \\ & \text{for } w > 2 \\ &< 3w", [False, True, False]),
        (r"a &< w \\ &< 2w \\ &< 3w \\ & \text{for } w > 2", [True, True, True]),
        (r"a &< w \\ &< 2w \\ &< 3w \quad \forall w > 2", [True, True, True]),
        (r"a &< w \\ &< 2w \\ &< 3w && \text{for } w > 2", [None, None, True]),
    ],
)
def test_a_condition_reaches_only_the_links_that_it_is_surely_about(load, rows, assumed):
    claims = said(load(marked(aligned(rows), "given w > 0")))
    assert [None if "whole chain" in claim else "w > 2" in claim for claim in claims] == assumed


def test_a_proved_row_shows_what_its_display_assumes(tmp_path):
    (tmp_path / "paper.tex").write_text(marked(r"\[ x^2 > x \quad (x > 1) \]"))
    assert "x^2 > x  [assuming x > 1]" in CliRunner().invoke(check, [str(tmp_path / "paper.tex")]).output


@pytest.mark.parametrize(
    "rows",
    [
        r"w &< w^2 && (w > 1) \\ &< 9",
        r"w &< w^2 \text{ since } w > 1 \\ &< 9",
        r"w &< w^2 \tag{since $w > 1$} \\ &< 9",
        r"w &\overset{w > 1}{<} w^2 \\ &< 9",
    ],
)
def test_a_row_names_the_reason_that_it_did_not_assume(load, rows):
    assert [e.assumed for e in load(marked(aligned(rows), "given w > 0"))] == [("nothing from 'w>1'",), ()]
    assert not any("nothing" in str(e.assumed) for e in load(marked(aligned(rows), "given w > 1")))


def test_a_first_rows_condition_is_not_silently_lost(load):
    display = aligned(r"w &< w^2 && \text{for } w > 1 \\ &< w^3")
    assert "whole chain" in said(load(marked(display)))[1]
    assert "nothing from" in load(marked(display, "given w > 0"))[1].assumed[0]


def test_a_comment_settles_a_footnote(load):
    assert said(load(marked(r"\[ a < 1 \footnote{Let $a < 0$.} \]", "given a < 0"))) == ["a < 1 for a < 0"]


@pytest.mark.parametrize("end", [r"\to 0 \text{ as } n \to \infty", r"\to 0 \quad (n \to \infty)", "= O(n)"])
def test_a_limit_or_an_order_costs_only_its_link(load, end):
    first, last = load(marked(rf"\[ a < 1/n {end} \]"))
    assert str(first.item) == "a < 1/n"
    assert isinstance(last.item, InputError)


def test_two_columns_are_two_claims(load):
    entries = load(marked(aligned(r"a &\le a + b, & b &\le 1."), "given b > 0"))
    assert said(entries) == ["a <= a + b for b > 0", "b <= 1 for b > 0"]


def test_one_unreadable_side_costs_only_its_links(load):
    entries = load(marked(r"\[ \mathbb{E} X \le a \le b \]"))
    assert [(e.name, isinstance(e.item, InputError)) for e in entries] == [("c/1", True), ("c/2", False)]


def test_a_printed_claim_reads_back(load):
    claim = Claim("K*(1 + t) <= n", ["0 < K <= 1", "n >= 2", "x != 0"], ["n"], ["t = exp(-x^2)"], "c")
    [entry] = load(marked(rf"\[ {claim_to_latex(claim)} \]"))
    assert entry.item == claim
