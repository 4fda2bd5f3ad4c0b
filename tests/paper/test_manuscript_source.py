import random
from pathlib import Path

import pytest

from derive.errors import InputError
from tests.paper.manuscripts import marked, said

EXAMPLE = Path(__file__).parents[2] / "checks" / "examples" / "manuscript.tex"


@pytest.mark.parametrize(
    "text",
    [
        r"\newif\iflong \iflong DEAD \else LIVE \fi",
        r"\newif\iflong \longtrue {\longfalse} \iflong \iffalse DEAD \fi LIVE \else DEAD \fi",
        r"\let\ifold\iffalse \ifold \newif\ifnew \ifx\a\b \else \fi DEAD \fi LIVE",
        "\\if0\nDEAD \\fi LIVE",
        r"\newcommand{\second}[2]{#2} \second{DEAD}{LIVE}",
        r"\footnote{Of $x$.} So {\small LIVE}",
    ],
)
def test_a_check_finds_the_branch_that_is_typeset(load, text):
    text = text.replace("DEAD", "\n% derive: assume a > 1\n\\[ a > 1 \\]").replace("LIVE", r"\[ a > 0 \]")
    assert said(load(marked(text))) == ["a > 0"]


@pytest.mark.parametrize(
    "definitions",
    [
        r"\def\a{3}{\global\long\def\a{1}}",
        r"\def\a{3}{\def\a{2}\gdef\a{1}}",
        r"\def\b{1}\edef\a{\b}\def\b{3}",
        r"\def\a{3}\expandafter\def\csname a\endcsname{1}",
        r"\def\a{1}\def\unused{\def\a{3}}",
    ],
)
def test_a_macro_has_the_value_that_tex_gives_it(load, definitions):
    assert said(load(definitions + marked(r"\[ x > \a \]"))) == ["x > 1"]


@pytest.mark.parametrize(
    "command",
    [r"\import{a/}{one}", r"\subimport*{a}{one.tex}", r"\subfile{a/one}", r"\inputfrom{a/}{one}",
     r"\InputIfFileExists{absent}{\input{absent}}{}\InputIfFileExists{a/b/three}{}{\input{absent}}"],
)  # fmt: skip
def test_every_way_to_bring_in_a_file(load, tmp_path, command):
    (tmp_path / "a" / "b").mkdir(parents=True)
    files = {
        "a/one": r"\subimport{b/}{two}",
        "a/b/two": r"\input{three}",
        "a/b/three": marked(r"\[ 2 < 1 \]"),
    }
    assert said(load(command, three=marked(r"\[ 0 < 1 \]"), **files)) == ["2 < 1"]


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
        + "".join(f"%{line}\n" for line in dead.splitlines())
        + "% note: check this\n"
        + marked("\\[ a % + b\n > 0 \\]")
    )
    assert said(load(text)) == ["a > 0"]


def test_inputs_line_ends_and_pasted_characters(load):
    text = "\ufeff\\input macros\r\n% derive: assume 0 ≤ α\r\n\\include{приложение}\r\n"
    appendix = "\ufeff\r\n% derive: check шаг\r\n\\[ α² − \\one ≥ −1 \\]\r\n"
    [entry] = load(text, macros=r"\def\one{1}", приложение=appendix)
    assert (entry.name, Path(entry.file).name, entry.line) == ("шаг", "приложение.tex", 3)
    assert str(entry.item) == "alpha^2 - 1 >= -1 for 0 <= alpha"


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
