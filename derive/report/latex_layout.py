"""Prose and formulas as LaTeX that compiles whatever the text, and that stays on the page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from derive.formula.latex.names import DECORATIONS, LETTERS, VARIANTS
from derive.formula.latex.printer import Notation, to_latex
from derive.formula.latex.text import UNICODE_COMMANDS, escape
from derive.formula.tree import Expr, Relation
from derive.paper.prose import pieces

# Shrinks what is wider than the line. Without graphicx it leaves it as it is.
FIT = r"""\providecommand{\derivefit}[1]{\begingroup\setbox0\hbox{$\displaystyle#1$}%
  \dimen0=\dimexpr\linewidth-\leftskip-2.5em\relax
  \ifdefined\resizebox\ifdim\wd0>\dimen0 \setbox0\hbox{\resizebox{\dimen0}{!}{\box0}}\fi\fi\box0\endgroup}"""

_WIDE = 30  # symbols; fewer fit on any line
_BREAK_BRACKETS = 70  # symbols between a pair of brackets
_MOST_SYMBOLS = 250  # in one unbreakable piece; more cannot be read once shrunk
_TOKEN = re.compile(
    r"\\(?:left|right)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)|\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\?.", re.S
)
_BREAKS = {"+", "-", "=", "<", ">", ",", r"\le", r"\ge", r"\ne", r"\cdot", r"\asymp", r"\quad", r"\qquad"}
_COMMANDS = {*LETTERS, *VARIANTS, *DECORATIONS.values(), *UNICODE_COMMANDS.values()} | set(
    r"""
    frac tfrac dfrac binom sqrt sum prod int iint oint lim limsup liminf sup inf max min arg log ln exp
    sin cos tan sinh cosh tanh arctan det dim deg ker gcd Pr bmod pmod left right middle big Big bigg Bigg
    bigl bigr Bigl Bigr biggl biggr langle rangle lvert rvert lVert rVert vert Vert mid leq geq neq
    leqslant geqslant ll gg sim simeq equiv propto cong prec succ preceq succeq subset subseteq supset
    supseteq notin ni not cup cap bigcup bigcap setminus emptyset varnothing triangle forall exists neg
    land lor implies iff mapsto gets rightarrow leftarrow Rightarrow Leftarrow Leftrightarrow
    leftrightarrow longrightarrow uparrow downarrow nearrow searrow partial nabla mp circ star bullet
    oplus otimes odot perp top bot dagger flat sharp prime dots ldots cdots colon quad qquad text textrm
    textit textbf mathrm mathit mathbf mathbb mathsf mathtt boldsymbol operatorname overline widehat
    widetilde vec dot ddot underbrace overset underset substack limits nolimits displaystyle textstyle
    lbrace rbrace backslash varpi varsigma aleph hbar Re Im , ; : ! | { } % & # _
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=1024)
def _nesting(token: str) -> int:
    fence = re.match(r"\\(left|right|begin|end)(?![A-Za-z])", token)
    return {"{": 1, "left": 1, "begin": 1, "}": -1, "right": -1, "end": -1}.get(
        fence[1] if fence else token, 0
    )


def _is_plain_mathematics(latex: str) -> bool:
    """Whether it is balanced and has only standard symbols, so that it cannot run code or break out."""
    opened = []
    for token in _TOKEN.findall(latex):
        if _nesting(token) > 0:
            opened.append(token == "{")
        elif _nesting(token) < 0 and (not opened or opened.pop() != (token == "}")):
            return False
    bare = re.sub(r"\\([A-Za-z]+|.)", lambda m: "x" if m[1] in _COMMANDS or m[1] == " " else "%", latex)
    malformed = re.search(r"[%$#&\\]|[^ -~\n]|[_^]\s*(?:[_^}]|$)|([_^])(?:\w|\{[^{}]*\})\1", bare)
    return not opened and not malformed


def usable_notation(notation: Notation) -> Notation:
    return {
        name: latex if _is_plain_mathematics(latex) else rf"\text{{{escape(latex)}}}"
        for name, latex in notation.items()
    }


@lru_cache(maxsize=1024)
def text(words: str) -> str:
    """Text that stays text. A word too long for a line may break anywhere."""
    return " ".join(
        escape(word) if len(word) <= _WIDE else r"\allowbreak{}".join(map(escape, re.findall(".{1,8}", word)))
        for word in re.split(r"\s+", words)
    )


def prose(source: str) -> str:
    """What stands between dollar signs is mathematics if it is plainly that, and otherwise text too."""
    return "".join(
        inline(" ".join(piece.split()))
        if marked and _is_plain_mathematics(piece)
        else text(f"${piece}$" if marked else piece)
        for marked, piece in pieces(source)
    )


def _symbols(tokens: Iterable[str]) -> int:
    return sum(token not in "{}^_ " for token in tokens)


def _with_breakable_brackets(tokens: list[str]) -> list[str]:
    """TeX cannot break between \\left and \\right, so a long pair gets a fixed size instead."""
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if _nesting(token) > 0:
            opened.append(index)
        elif _nesting(token) < 0 and opened:
            start = opened.pop()
            outermost = all(tokens[outer].startswith(r"\left") for outer in opened)
            if token.startswith(r"\right") and outermost and _symbols(tokens[start:index]) > _BREAK_BRACKETS:
                tokens[start] = tokens[start].replace(r"\left", r"\biggl")
                tokens[index] = token.replace(r"\right", r"\biggr")
    return tokens


def _unbreakable(latex: str) -> Iterator[tuple[list[str], str]]:
    """Each stretch within which no line can end, and the sign after it."""
    depth, stretch = 0, list[str]()
    for token in _with_breakable_brackets(_TOKEN.findall(latex)):
        depth += _nesting(token)
        if not depth and token in _BREAKS and _symbols(stretch) and stretch[-1] not in "^_(":
            yield stretch, token
            stretch = []
        else:
            stretch.append(token)
    yield stretch, ""


def _fitted(latex: str, style: str) -> str:
    if len(latex) <= _WIDE or _symbols(_TOKEN.findall(latex)) <= _WIDE:
        return f"${style}{latex}$"
    written = []
    for stretch, sign in _unbreakable(latex):
        if _symbols(stretch) > _MOST_SYMBOLS:
            return rf"\texttt{{{text(latex)}}}"
        piece = "".join(stretch)
        if _symbols(stretch) > _WIDE:
            piece = r" \derivefit{" + ("" if style else r"\textstyle ") + piece.strip() + "} "
        written.append(piece + sign + r"\allowbreak " * (sign in (",", r"\quad", r"\qquad")))
    return f"${style}{''.join(written)}$"


def inline(latex: str) -> str:
    return _fitted(latex, "")


def displayed(latex: str) -> str:
    """In the style of a display, but able to run over several lines."""
    return _fitted(latex, r"\displaystyle ")


def formula(part: Expr | Relation, notation: Notation) -> str:
    return inline(to_latex(part, notation))


def sentence(parts: Iterable[str | Expr | Relation], notation: Notation) -> str:
    return "".join(text(part) if isinstance(part, str) else formula(part, notation) for part in parts)
