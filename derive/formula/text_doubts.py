"""Plain text that the grammar would accept, but that its writer may well have meant otherwise."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from derive.errors import InputError
from derive.formula.names import plain_name
from derive.formula.tree import PI, E, Expr, Relation

# The spelling of the gamma function that no variable shares.
GAMMA_FUNCTION = "gamma_function"
_DECIMAL_COMMA = re.compile(r"(?<![\w.])[0-9]+,[0-9]+")
_MANTISSA = r"(?<![\w.])(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
# Each is refused, with the cause. {} stands for the text that was found.
_DOUBTFUL_NUMBERS = {
    rf"{_MANTISSA}[eE](?:[-+−]?[0-9]+[^\W\d²³¹⁰⁴-⁹]\w*|\s+[-+−][0-9]+|[-+−]\s+[0-9]+)"
    rf"|(?<![\w.])1(?:\.0*)?[eE](?![-+−]?[0-9]|\w)|(?<![\w.])[2-9][eE]−[0-9]+": (
        "'{}' may hold a power of ten or the constant e; write it as in 2*10^(-3) or 2*e - 3"
    ),
    rf"{_MANTISSA}_\w*": "'{}' is not a number; write its digits with nothing between them",
    rf"{_MANTISSA}\s*[xX]10(?!\w)": "the x in '{}' may be a name or a times sign; write '*'",
}
_DOUBTFUL_NUMBER = re.compile("|".join(f"({pattern})" for pattern in _DOUBTFUL_NUMBERS))
# Unicode counts each pair as one letter, and some papers as two.
_VARIANTS = ("θϑ", "φϕ", "ρϱ", "εϵ", "κϰ")
_GLUED_UNEQUAL = re.compile(r"(?<=[\w)'|])!=")
_BRACKET = r"\s*(\\(left|[bB]igg?l?)\s*)?\("
_COUNTING_NAMES = ("k", "m", "n")


def _error(cause: str, at: int) -> InputError:
    return InputError(cause, (f"column {at + 1}",))


def _factorial_or_unequal(at: int) -> InputError:
    return _error("'!=' may be a factorial and '=', or 'not equal'; write 'n! = m' or 'n != m'", at)


def _refuse_decimal_comma(text: str) -> None:
    """max(0,5) is fine, but max(x, 0,5) and log(0,5) may hold the number 0.5, and max(1,000) 1000."""
    for match in _DECIMAL_COMMA.finditer(text):
        before, after = text[: match.start()].rstrip(), text[match.end() :].lstrip()
        whole_list = re.search(r"(min|max|binomial)\s*\($", before[-20:]) and after.startswith(")")
        spaced_elsewhere = ", " in text
        among_arguments = before.count("(") > before.count(")") and not spaced_elsewhere
        padded = re.search(",0[0-9]", match[0])
        if padded or not (whole_list or (among_arguments and not match[0].startswith("0,"))):
            cause = f"'{match[0]}' has a comma; write a decimal with a point, or a space between arguments"
            raise _error(cause, match.start())


def refuse_doubtful_text(text: str) -> None:
    """What is doubtful in any formula, wherever it is written."""
    _refuse_decimal_comma(text)
    if number := _DOUBTFUL_NUMBER.search(text):
        cause = list(_DOUBTFUL_NUMBERS.values())[(number.lastindex or 1) - 1]
        raise _error(cause.format(number[0]), number.start())
    if (glued := _GLUED_UNEQUAL.search(text)) and re.search("!(?!=)", text):
        raise _factorial_or_unequal(glued.start())
    for usual, variant in ((pair[0], pair[1]) for pair in _VARIANTS):
        if usual in text and variant in text:
            raise _error(f"'{usual}' and '{variant}' may be one name or two; rename one", text.index(variant))


def refuse_called_variable(name: str, sources: Iterable[object]) -> None:
    """For a variable that is named gamma or Gamma: its name before a bracket has two readings."""
    # LaTeX's \gamma is never the function.
    start = r"(?<![A-Za-z_\\])" if name == "gamma" else r"(?<![A-Za-z_])"
    for text in (source for source in sources if isinstance(source, str)):
        if re.search(rf"{start}{name}{_BRACKET}", text.replace("Γ", "Gamma")):
            raise InputError(
                f"{name} is a variable, so {name}(...) may be a product or the gamma function; "
                f"write {name}*(...) or {GAMMA_FUNCTION}(...)"
            )


def refuse_doubtful_command(show: str, texts: Collection[str], integer: Collection[str]) -> None:
    """What a claim file's format settles, but someone who types one line cannot be taken to know."""
    for name in ("gamma", "Gamma"):
        as_variable = re.compile(rf"(?<![A-Za-z_]){name}(?![\w']|{_BRACKET})")
        if any(as_variable.search(plain_name(text)) for text in texts):
            refuse_called_variable(name, texts)
    counts = {*map(plain_name, integer), *_COUNTING_NAMES}
    for glued in _GLUED_UNEQUAL.finditer(show):
        operand = re.search(r"(?<![\w^.])([\w']+|\([^()]*\))$", show[: glued.start()][-200:])
        is_whole = operand and counts.issuperset(re.findall(r"[^\W\d][\w']*", plain_name(operand[0])))
        # No factorial is 0.
        if is_whole and show[glued.end() :].strip() != "0":
            raise _factorial_or_unequal(glued.start())


def constrained_constant(hypothesis: Relation) -> Expr | None:
    """e or pi, in a hypothesis such as 0 < e < 1, which takes it for a variable."""
    return None if hypothesis.variables else next((s for s in hypothesis.sides if s in (E, PI)), None)
