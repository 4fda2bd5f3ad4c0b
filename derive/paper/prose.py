"""The prose of a paper: plain text, with LaTeX mathematics between dollar signs."""

from __future__ import annotations

import re

_MATHEMATICS = re.compile(r"\$(?=\S)([^$]+)(?<=\S)\$")


def pieces(prose: str) -> list[tuple[bool, str]]:
    """(whether it is mathematics, its text) for each stretch. A dollar sign without a partner is text."""
    return [(index % 2 == 1, piece) for index, piece in enumerate(_MATHEMATICS.split(prose)) if piece]


def plain(prose: str) -> str:
    """For a terminal."""
    return "".join(_unicode(piece) if is_mathematics else piece for is_mathematics, piece in pieces(prose))


def _unicode(latex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    # The converter drops braces, which would turn n^{1+r} into n^1+r.
    bracketed = latex
    while (inner := re.sub(r"([_^])\{([^{}]*)\}", r"\1(\2)", bracketed)) != bracketed:
        bracketed = inner
    return LatexNodes2Text(strict_latex_spaces=False).latex_to_text(bracketed)
