"""The prose of a paper: plain text, with LaTeX mathematics between dollar signs."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

_MATHEMATICS = re.compile(r"\$(?=\S)([^$]+)(?<=\S)\$")
_WITHOUT_ARGUMENT = re.compile(
    r"\\(?!bar|hat|tilde|check|vec|dot |sqrt|.?frac|math|text|wide|over)[A-Za-z]+(?= )"
)
_MISSING = {"|": "‖", "ne": "≠", "mid": "|", "flat": "♭", "left": "", "right": ""}
_MISSING |= dict.fromkeys(("frac", "tfrac", "dfrac"), "(%s)/(%s)")


def pieces(prose: str) -> list[tuple[bool, str]]:
    """(whether it is mathematics, its text) for each stretch. A dollar sign without a partner is text."""
    return [(index % 2 == 1, piece) for index, piece in enumerate(_MATHEMATICS.split(prose)) if piece]


def plain(prose: str) -> str:
    """For a terminal."""
    return "".join(_unicode(piece) if is_mathematics else piece for is_mathematics, piece in pieces(prose))


def _unicode(latex: str) -> str:
    # The converter drops the space after a command, and braces, so that n^{1+r} would become n^1+r.
    prepared = _WITHOUT_ARGUMENT.sub(r"\g<0>{}", latex)
    while (bracketed := re.sub(r"([_^])\{([^{}]*)\}", r"\1(\2)", prepared)) != prepared:
        prepared = bracketed
    return " ".join(_converter().latex_to_text(prepared).split())


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    context = get_default_latex_context_db()
    context.add_context_category("missing", [MacroTextSpec(*pair) for pair in _MISSING.items()], prepend=True)
    # By default an unknown command would vanish.
    context.set_unknown_macro_spec(MacroTextSpec("", lambda node: f"\\{node.macroname}"))
    return LatexNodes2Text(context)
