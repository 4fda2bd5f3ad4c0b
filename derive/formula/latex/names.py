r"""How a name is written in LaTeX: theta_hat_n is \hat{\theta}_{n}."""

from __future__ import annotations

import re

from derive.formula.latex.text import spelled_out
from derive.formula.names import GREEK

LETTERS = frozenset(GREEK.values()) | {"ell"}
# Other spellings of a letter. They print as given here, and read back as the letter.
VARIANTS = {
    "eps": ("varepsilon", "epsilon"),
    **{f"var{name}": (f"var{name}", name) for name in ("epsilon", "phi", "theta", "rho", "sigma", "kappa")},
}
# A part of a name that decorates its letter, and the command for it.
DECORATIONS = {
    "cal": "mathcal", "frak": "mathfrak", "bar": "bar", "hat": "hat", "tilde": "tilde",
    "check": "check", "under": "underline",
}  # fmt: skip
MARKS = {"star": "*", "dagger": r"\dagger"}
# A part of a name that is a sign in its subscript: x_n_plus_1 is x_{n+1}.
INDEX_SIGNS = {"plus": "+", "minus": "-", "over": "/", "to": ":", "infty": r"\infty "}
_FUNCTION_LETTERS = frozenset("f g h o E F G H O P phi psi ell Gamma Theta Omega Phi Psi varphi".split())  # noqa: SIM905
_NUMBERED = re.compile(r"([A-Za-z]+)([0-9]+)")


def _is_letter(word: str) -> bool:
    return (len(word) == 1 and word.isascii() and word.isalpha()) or word in LETTERS or word in VARIANTS


def is_function_letter(name: str) -> bool:
    """Whether a bracket after this name would customarily hold its argument."""
    return re.split("[_']", name)[0] in _FUNCTION_LETTERS


def _parts(name: str) -> tuple[str, list[str], list[str], list[str], str]:
    """A name's letter or word, decorations, marks, subscripts and primes."""
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    base, *rest = stem.split("_")
    if not base or "" in rest:
        return stem, [], [], [], primes
    if (numbered := _NUMBERED.fullmatch(base)) and _is_letter(numbered[1]):
        base, rest = numbered[1], [numbered[2], *rest]
    index = [part for part in rest if part not in DECORATIONS and part not in MARKS]
    return base, [p for p in rest if p in DECORATIONS], [p for p in rest if p in MARKS], index, primes


def standard_name(name: str) -> str:
    """The name that this one's LaTeX reads back as: eps is epsilon, p1 is p_1, x_n_hat is x_hat_n."""
    base, decorations, marks, index, primes = _parts(name)
    parts = [base, *decorations, *marks, *index]
    return "_".join(VARIANTS[part][1] if part in VARIANTS else part for part in parts) + primes


def _word(word: str, font: str) -> str:
    if word in LETTERS or word in VARIANTS:
        return "\\" + (VARIANTS[word][0] if word in VARIANTS else word)
    if _is_letter(word) or re.fullmatch("[0-9]+[A-Za-z]?", word):
        return word
    return rf"\{word}" if word in ("min", "max") and font == "rm" else spelled_out(word, font)


def name_to_latex(name: str) -> str:
    base, decorations, marks, index, primes = _parts(name)
    text = _word(base, "it")
    for decoration in decorations:
        text = rf"\{DECORATIONS[decoration]}{{{text}}}"
    text += primes
    if marks:
        text += f"^{{{''.join(MARKS[mark] for mark in marks)}}}"
    subscript = ""
    for before, part in zip(["plus", *index], index, strict=False):
        comma = "" if {before, part} & {"plus", "minus", "over", "to"} else ","
        subscript += comma + (INDEX_SIGNS.get(part) or _word(part, "rm"))
    return f"{text}_{{{subscript.strip()}}}" if index else text
