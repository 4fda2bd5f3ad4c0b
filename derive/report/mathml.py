"""Formulas and prose as HTML with MathML, which browsers typeset offline. A user's text stays text."""

from __future__ import annotations

from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from derive.paper.prose import pieces

# Leaves out those by which LaTeX could bring in a link, a style or a class.
_LAYOUT_ATTRIBUTES = {
    "accent", "columnalign", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant",
    "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width",
}  # fmt: skip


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
    if large:
        root.set("displaystyle", "true")
    return tostring(root, encoding="unicode", short_empty_elements=False)


def prose_html(prose: str) -> str:
    return "".join(
        mathml(piece) if is_mathematics else escape(piece) for is_mathematics, piece in pieces(prose)
    )
