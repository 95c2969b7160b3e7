"""Turns TeX into MathML, which browsers draw and screen readers speak."""

import re
from functools import lru_cache
from html import unescape
from typing import Final
from xml.etree.ElementTree import tostring

# The others can hold a link, or a style that the page's policy would refuse.
_ATTRIBUTES: Final = frozenset({
    "accent", "accentunder", "columnalign", "depth", "display", "displaystyle", "fence", "form",
    "height", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits",
    "rspace", "scriptlevel", "stretchy", "width",
})  # fmt: skip
# A few macros that use each other can expand without end.
_DEFINES: Final = re.compile(r"\\(def|let|(re)?new|provide|Declare)")


@lru_cache(maxsize=1024)
def mathml(tex: str, *, block: bool) -> str:
    """Return the MathML, or "" if the TeX cannot be read."""
    # Importing it reads a large table of symbols, which most processes never need.
    from latex2mathml.converter import convert_to_element

    if _DEFINES.search(tex):
        return ""
    try:
        math = convert_to_element(tex, display="block" if block else "inline")
        for element in math.iter():
            element.attrib = {k: v for k, v in element.attrib.items() if k in _ATTRIBUTES}
            element.text = element.text and unescape(element.text)
        return tostring(math, encoding="unicode")
    except Exception:  # its errors share no base class
        return ""
