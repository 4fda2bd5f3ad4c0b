"""Write any text so that LaTeX takes it as text."""

from __future__ import annotations

import re
import unicodedata

from derive.formula.names import GREEK

UNICODE_COMMANDS = {
    "≤": "le", "⩽": "le", "≦": "le", "≥": "ge", "⩾": "ge", "≧": "ge", "≠": "ne", "≲": "lesssim",
    "≳": "gtrsim", "≍": "asymp", "×": "times", "·": "cdot", "⋅": "cdot", "∗": "ast", "÷": "div",
    "∞": "infty", "∨": "vee", "∧": "wedge", "⌈": "lceil", "⌉": "rceil", "⌊": "lfloor", "⌋": "rfloor",
    "∈": "in", "→": "to", "≈": "approx", "±": "pm", "∆": "Delta", "ℓ": "ell", "ϵ": "epsilon", "ϕ": "phi",
    **GREEK,
}  # fmt: skip
_ESCAPED = {
    **{c: "\\" + c for c in "&%$#_{}"},
    **{c: rf"\ensuremath{{\{command}}}" for c, command in UNICODE_COMMANDS.items()},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "`": r"\textasciigrave{}",
    "−": r"\ensuremath{-}", "√": r"\ensuremath{\surd}",
}  # fmt: skip
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


def _escaped(character: str) -> str:
    if character in _ESCAPED:
        return _ESCAPED[character]
    if character.isspace():
        return " "
    accented = ord(character) < 0x180 and _ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
    if " " < character <= "~" or accented or character in "ßæÆøØœŒłŁ–—‘’“”§…°²³¹":
        return character
    return f"(U+{ord(character):04X})"


def escape(text: str) -> str:
    """Text for pdflatex. A character that its standard fonts lack is shown by its code, as (U+4E2D)."""
    return "".join(map(_escaped, unicodedata.normalize("NFC", text)))


def spelled_out(name: str, font: str = "it") -> str:
    if name.isascii():
        return rf"\math{font}{{{escape(name)}}}"
    letters = "".join(
        c if c.isascii() else _escaped(c) if c not in _ESCAPED else f"(U+{ord(c):04X})" for c in name
    )
    return rf"\text{font}{{{letters.replace('_', escape('_'))}}}"
