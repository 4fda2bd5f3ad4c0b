"""Formulas and prose as HTML with MathML, which browsers typeset offline. A user's text stays text."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape, unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derive.paper.prose import pieces

# Leaves out those by which LaTeX could bring in a link, a style or a class.
_LAYOUT_ATTRIBUTES = {
    "accent", "columnalign", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant",
    "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width",
}  # fmt: skip


def _is_function_name(element: Element) -> bool:
    base = element[0] if element.tag in ("msub", "msup", "msubsup") else element
    return base.tag == "mi" and (base.text or "").isalpha() and len(base.text or "") > 1


def _ends_operand(element: Element) -> bool:
    return element.tag != "mo" or element.text in (")", "]", "}", "|", "!", "⌋", "⌉")


def _space_as_tex(row: Element) -> None:
    """Browsers set a slash, a bar and a sign as they do a plus, and run log x together."""
    spaced: list[Element] = []
    for before, element in pairwise([Element("mo"), *row]):
        is_sign = element.text == "−" and not _ends_operand(before)
        if element.tag == "mo" and (is_sign or element.text in ("/", "|", "‖")):
            element.attrib |= {"lspace": "0", "rspace": "0"}
        if (_is_function_name(before) and element.tag != "mo") or (
            _is_function_name(element) and _ends_operand(before)
        ):
            spaced.append(Element("mspace", width="0.167em"))
        spaced.append(element)
    row[:] = spaced


@lru_cache(maxsize=4096)
def mathml(latex: str, large: bool = False) -> str:
    """LaTeX that cannot be converted is shown as it was written."""
    try:
        root = convert_to_element(latex)
    except Exception:  # The converter's errors have no common base.
        return f"<code>{escape(latex)}</code>"
    for element in root.iter():
        # The converter keeps character references as text, and its own writer would let markup through.
        element.text = element.text and unescape(element.text)
        element.attrib = {key: value for key, value in element.items() if key in _LAYOUT_ATTRIBUTES}
    for row in [*root.iter("mrow")]:
        _space_as_tex(row)
    if large:
        root.set("displaystyle", "true")
    return tostring(root, encoding="unicode", short_empty_elements=False)


def prose_html(prose: str) -> str:
    text = "".join(mathml(piece) if is_formula else escape(piece) for is_formula, piece in pieces(prose))
    # A browser would start a line with the full stop that follows a formula.
    return re.sub(r"<math\b.*?</math>[.,;:)]*", r'<span class="unbroken">\g<0></span>', text)
