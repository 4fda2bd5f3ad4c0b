"""Write a tree in the plain syntax, so that it reads back as itself."""

from __future__ import annotations

from decimal import Decimal, localcontext
from fractions import Fraction

from derive.formula.tree import Expr, fold

SUM, SIGNED, PRODUCT, POWER, ATOM = range(5)


def decimal_text(value: Fraction) -> str | None:
    """The exact decimal of a non-negative rational, if it has one."""
    digits = value.numerator.bit_length() + value.denominator.bit_length() + 1
    if pow(10, value.denominator.bit_length(), value.denominator):
        return None
    with localcontext(prec=digits):
        exact = (Decimal(value.numerator) / value.denominator).normalize()
    plain = f"{exact:f}"
    short = f"{exact:e}".replace("+", "")
    return short if len(plain) > len(short) + 3 else plain


def _number(value: Fraction) -> tuple[str, int]:
    sign, decimal = "-" if value < 0 else "", decimal_text(abs(value))
    if decimal is None:
        return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}", SIGNED if sign else PRODUCT
    return sign + decimal, SIGNED if sign else ATOM


def _at_least(level: int, printed: tuple[str, int]) -> str:
    return printed[0] if printed[1] >= level else f"({printed[0]})"


def to_text(expr: Expr) -> str:
    printed: dict[Expr, tuple[str, int]] = {}

    def step(node: Expr, args: list[tuple[str, int]]) -> tuple[str, int]:
        match node.op:
            case "num":
                return _number(node.value)
            case "var" | "const":
                return node.name, ATOM
            case "add":
                rest = (
                    f" - {_at_least(PRODUCT, printed[term.args[0]])}"
                    if term.op == "neg"
                    else f" + {_at_least(PRODUCT, printed[term])}"
                    for term in node.args[1:]
                )
                return _at_least(SIGNED, args[0]) + "".join(rest), SUM
            case "mul":
                first = _at_least(POWER if node.args[0].op == "mul" else PRODUCT, args[0])
                return "*".join([first, *(_at_least(POWER, a) for a in args[1:])]), PRODUCT
            case "div":
                return f"{_at_least(PRODUCT, args[0])}/{_at_least(POWER, args[1])}", PRODUCT
            case "neg":
                return f"-{_at_least(PRODUCT, args[0])}", SIGNED
            case "pow":
                return f"{_at_least(ATOM, args[0])}^{_at_least(ATOM, args[1])}", POWER
        return f"{node.op}({', '.join(text for text, _ in args)})", ATOM

    return fold(expr, step, printed)[0]
