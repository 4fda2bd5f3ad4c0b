"""The names of variables, and the Greek letters that they spell."""

from __future__ import annotations

import re
import unicodedata

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta", "η": "eta",
    "θ": "theta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi",
    "ρ": "rho", "σ": "sigma", "τ": "tau", "υ": "upsilon", "φ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega",
    "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma",
    "Υ": "Upsilon", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
RESERVED = ("e", "pi", "inf")
_SPELLED = str.maketrans(GREEK | {"∆": "Delta"})
_LOWERED_LETTERS = re.compile("_?([ₐ-ₜᵢ-ᵪⱼ]+)")


def is_raised(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<super>")


def plain_letters(typed: str) -> str:
    """Without fonts. Unicode alone would turn pᵢ and ϖ into the constant pi."""
    return unicodedata.normalize("NFKC", _LOWERED_LETTERS.sub(r"_\1", typed).replace("ϖ", "varpi"))


def plain_name(typed: str) -> str:
    """One spelling for the ways a name is typed or pasted: α and 𝛼 are alpha, x₁ is x1, and xᵢ is x_i."""
    return str(typed) if typed.isascii() else plain_letters(typed).translate(_SPELLED)
